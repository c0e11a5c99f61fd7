import { Hono } from "hono";
import { VERSION } from "../core/mod.ts";
import type { HttpDeps } from "./deps.ts";
import { mcpRoute, rpcError } from "./mcp/route.ts";
import { filesPage } from "./console/files.ts";
import { homePage } from "./console/home_page.ts";
import { respond } from "./console/layout.ts";
import { pageRoutes } from "./console/routes.ts";
import { restRoutes } from "./rest/routes.ts";

export function createRoutes(deps: HttpDeps, report: (error: Error) => void): Hono {
  const app = new Hono({ strict: false });
  // Probes reach the container by its own address. They restart what is down, which would not mend a database's outage.
  app.get("/health", (context) => {
    if (!deps.store.hasOldKey) return context.json({ status: "UP", version: VERSION });
    return context.json({ status: "DOWN", version: VERSION, reason: "Restart it with the store's new key" }, 503);
  });
  app.use(async (context, next) => {
    const refusal = deps.site.refusalOf(context.req.raw);
    if (refusal) context.res = rpcError(403, refusal);
    else await next();
    deps.metrics.countResponse(context.req.path, context.res.status);
  });
  app.get("/metrics", () => deps.metrics.respond());
  const mcp = mcpRoute(deps);
  app.post("/mcp", (context) => mcp(context.req.raw));
  const onlyPost = () =>
    rpcError(405, "This server keeps no sessions or streams: use POST", { headers: { allow: "POST" } });
  app.all("/mcp", onlyPost);
  app.route("/", filesPage(deps));
  app.route("/", restRoutes(deps));
  app.get("/", ({ req }) => respond(homePage(deps, req.raw)));
  app.route("/", pageRoutes(deps));
  if (deps.routes) app.route("/", deps.routes(deps));
  app.onError((error) => {
    report(error);
    return rpcError(500, "Internal error", { code: -32603 });
  });
  return app;
}
