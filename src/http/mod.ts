export { createApp } from "./app.ts";
export type { Front } from "./front.ts";
export { directSite, type Site } from "./site.ts";
