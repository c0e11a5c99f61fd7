export * from "./audit.ts";
export * from "./keyring.ts";
export * from "./plans.ts";
export * from "./results.ts";
export type { Tables } from "./schema.ts";
export { Store, type StoreOptions } from "./store.ts";
