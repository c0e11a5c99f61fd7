export { createRoutes } from "./routes.ts";
export type { HttpDeps } from "./deps.ts";
export { Metrics, toolLabel } from "./middleware/metrics.ts";
export { RateLimit } from "./middleware/rate_limit.ts";
export { directSite, type Site } from "./middleware/site.ts";
export { CALLBACK_PATH } from "./console/single_sign_on.ts";
