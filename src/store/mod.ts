export * from "./audit.ts";
export * from "./results.ts";
export type { Tables } from "./schema.ts";
export { Store, type StoreOptions } from "./store.ts";
