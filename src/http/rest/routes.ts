import { Hono } from "hono";
import { Failure, isSafeMethod } from "../../core/mod.ts";
import type { Caller } from "../../gate/mod.ts";
import { decide, getPlan, withSteps } from "../../plans/mod.ts";
import { type Connection, ownerTest } from "../../run/mod.ts";
import { RUNNING } from "../../store/mod.ts";
import { requireCaller } from "../middleware/require_caller.ts";
import { connectionPolicy } from "../middleware/connection_policy.ts";
import { CROSS_SITE, senderOf } from "../middleware/origin.ts";
import { connectionOf, type HttpDeps } from "../deps.ts";
import { serveFiles } from "./files.ts";
import { callOf } from "./request.ts";
import { errorResponse, failed, finished, passedOn, planResponse } from "./response.ts";

interface RestCall {
  connection: Connection;
  caller: Caller;
  siteUrl: string;
}

/** A browser adds cookies and remembered passwords to any page's request, so only ours may ask, and not for code. */
function isForeignToBrowser(request: Request, siteUrl: string): boolean {
  if (!/^(empty|document|image)$/.test(request.headers.get("sec-fetch-dest") ?? "empty")) return true;
  const sender = senderOf(request, siteUrl);
  return sender === "other page" || (sender === "address bar" && !isSafeMethod(request.method));
}

/** `/api/<platform path>`, `/plans` for the writes that it holds, and `/files`. */
export function restRoutes(deps: HttpDeps): Hono {
  const { runner } = deps;

  async function serve(
    request: Request,
    tool: string,
    answer: (call: RestCall) => Promise<Response>,
  ): Promise<Response> {
    if (isForeignToBrowser(request, deps.site.urlFor(request))) {
      return finished(errorResponse(403, "cross_site", { message: CROSS_SITE }));
    }
    try {
      const own = connectionPolicy(request.headers);
      const access = await requireCaller(deps, request, own, { scopes: ["mcp:tools:call"], calls: [tool] });
      const connection = connectionOf(deps, request, own, access);
      // Behind a proxy, the public address may be known only once the caller is.
      const siteUrl = deps.site.urlFor(request);
      return await answer({ connection, caller: access.caller, siteUrl }).catch(async (error) => {
        if (error instanceof Failure) await runner.record(connection, tool, error);
        throw error;
      });
    } catch (error) {
      if (error instanceof Failure) return finished(failed(deps, request, error));
      throw error;
    }
  }

  function servePlan(request: Request, id: string, tool: "plans" | "apply" | "stop"): Promise<Response> {
    return serve(request, tool, async ({ connection, siteUrl }) => {
      const plan = await getPlan(runner.deps.store, id, ownerTest(connection)).catch((error) => {
        if (error.code !== "INVALID") throw error;
        return error as Failure;
      });
      if (plan instanceof Failure) {
        const outcome = await runner.record(connection, tool, plan);
        return finished(errorResponse(404, "not_found", { message: plan.message }), outcome);
      }
      if (tool === "plans") return finished(planResponse(await withSteps(runner.deps.store, plan), siteUrl, 200));
      if (tool === "stop") {
        const { client, policy } = connection;
        const decider = {
          name: `${plan.user} by REST`,
          client,
          policy,
          notAPerson: "REST has no person",
          isOwner: ownerTest(connection),
        };
        // One that is not running is as stopped as it can be.
        await decide(runner.deps, decider, plan.id, { kind: "stop" }).catch((error) =>
          error.code === "POLICY_DENIED" || Promise.reject(error)
        );
      }
      const outcome = await runner.apply(connection, plan.id, { signal: request.signal });
      if (outcome.kind === "failed") return finished(failed(deps, request, outcome.failure), outcome);
      const { status } = outcome.plan;
      const httpStatus = status === "applied" || tool === "stop" ? 200 : RUNNING.includes(status) ? 202 : 409;
      return finished(planResponse(outcome.plan, siteUrl, httpStatus), outcome);
    });
  }

  return new Hono({ strict: false })
    .all("/api/*", ({ req: { raw: request } }) =>
      serve(request, "api", async ({ connection, caller, siteUrl }) => {
        const call = await callOf(runner, caller, connection.policy, request);
        const outcome = await runner.request(connection, "api", call, { signal: request.signal });
        if (outcome.kind === "failed") return finished(failed(deps, request, outcome.failure), outcome);
        if (outcome.kind === "held") return finished(planResponse(outcome.plan, siteUrl, 202), outcome);
        return finished(passedOn(outcome.response, caller, `${siteUrl}/api`), outcome);
      }))
    .all(
      "/files/:name?",
      ({ req }) =>
        serve(req.raw, "files", ({ connection, caller }) =>
          serveFiles(runner.deps.filesOf(caller.principal), req.raw, {
            store: deps.store,
            name: req.param("name"),
            filesUrl: connection.filesUrl!,
            record: (what, failure) => runner.record(connection, "files", failure, what),
          })),
    )
    .get("/plans/:id", ({ req }) => servePlan(req.raw, req.param("id"), "plans"))
    .post("/plans/:id/stop", ({ req }) => servePlan(req.raw, req.param("id"), "stop"))
    .post("/plans/:id/apply", ({ req }) => servePlan(req.raw, req.param("id"), "apply"));
}
