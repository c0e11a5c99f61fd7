import { Hono } from "hono";
import { messageOf, VERSION } from "../api/mod.ts";
import type { Front } from "./front.ts";
import { mcpRoute, rpcError } from "./mcp_route.ts";
import { pageRoutes } from "./pages.ts";
import { restRoutes } from "./rest_routes.ts";

export function createApp(front: Front, log: (message: string) => void): Hono {
  const app = new Hono({ strict: false });
  // Probes reach the container by its own address, and learn nothing.
  app.get("/health", (context) => context.json({ status: "UP", version: VERSION }));
  app.use(async (context, next) => {
    const refusal = front.site.refusalOf(context.req.raw);
    if (refusal) context.res = rpcError(403, refusal);
    else await next();
    front.metrics?.countResponse(context.req.path, context.res.status);
  });
  const { metrics } = front;
  if (metrics) app.get("/metrics", () => metrics.respond());
  const mcp = mcpRoute(front);
  app.post("/mcp", (context) => mcp(context.req.raw));
  app.all(
    "/mcp",
    () => rpcError(405, "This server keeps no sessions or streams: use POST", { headers: { allow: "POST" } }),
  );
  app.route("/", restRoutes(front));
  app.route("/", pageRoutes(front));
  if (front.routes) app.route("/", front.routes);
  app.onError((error) => {
    log(`Internal error: ${messageOf(error)}`);
    return rpcError(500, "Internal error", { code: -32603 });
  });
  return app;
}
