export * from "./concurrency.ts";
export * from "./failure.ts";
export * from "./http.ts";
export * from "./json.ts";
export * from "./path_table.ts";
export * from "./request.ts";
export * from "./text.ts";
export * from "./version.ts";
