import { Hono } from "hono";
import type { HttpDeps } from "../deps.ts";
import { showPlan, showPlans } from "./approvals.ts";
import { smallBody } from "./incoming.ts";
import { Reception } from "./require_sign_in.ts";

/** The pages for people. */
export function pageRoutes(deps: HttpDeps): Hono {
  const { runner } = deps;
  const reception = new Reception(deps);
  return new Hono().on(["GET", "POST"], "/approvals/:id?", smallBody, (context) => {
    // A link that is copied out of a sentence brings its punctuation along.
    const id = context.req.param("id")?.replace(/[.,;:)]+$/, "");
    return reception.receive(context, (visit) => id ? showPlan(runner, visit, id) : showPlans(runner, visit));
  });
}
