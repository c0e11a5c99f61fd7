export { createApp } from "./app.ts";
export type { Front } from "./front.ts";
export { Metrics } from "./metrics.ts";
export { RateLimit } from "./rate_limit.ts";
export { directSite, type Site } from "./site.ts";
