import { Hono } from "hono";
import type { LocalSessions } from "../../auth/local_sessions.ts";
import type { ConsoleDeps } from "../deps.ts";
import { sessionCookies } from "../middleware/session_cookie.ts";
import { filesPage } from "./files.ts";
import { problemPage, respond, seeOther } from "./layout.ts";
import { pageRoutes } from "./routes.ts";

const USED_UP = "This link works once, within two minutes, and only for a server with the same MC8YP_HOME and database";

/** The console by itself, for a process on the person's own machine. It serves no agent. */
export function localConsole(deps: ConsoleDeps & { local: LocalSessions }, report: (error: Error) => void): Hono {
  const { site, local } = deps;
  return new Hono({ strict: false })
    .use(async (context, next) => {
      const refusal = site.refusalOf(context.req.raw);
      return refusal ? respond(problemPage(403, "Cannot show this page", refusal)) : await next();
    })
    .get("/", ({ req }) => seeOther(`${site.urlFor(req.raw)}/approvals`))
    .get("/sign-in", async ({ req }) => {
      const base = site.urlFor(req.raw);
      const opened = await local.redeem(req.query("ticket") ?? "", base);
      if (!opened) return respond(problemPage(403, "Not signed in", USED_UP));
      return seeOther(base + opened.path, sessionCookies(base, opened.cookie));
    })
    .route("/", filesPage(deps))
    .route("/", pageRoutes(deps))
    .onError((error) => {
      report(error);
      return respond(problemPage(500, "Cannot show this page", "Internal error"));
    });
}
