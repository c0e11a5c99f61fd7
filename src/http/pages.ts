import { Hono } from "hono";
import type { Front } from "./front.ts";
import { showPlan, showPlans } from "./pages/approvals.ts";
import { smallBody } from "./pages/incoming.ts";
import { Reception } from "./pages/reception.ts";

/** The pages for people. */
export function pageRoutes(front: Front): Hono {
  const { runner } = front;
  const reception = new Reception(front);
  return new Hono().on(["GET", "POST"], "/approvals/:id?", smallBody, (context) => {
    // A link that is copied out of a sentence brings its punctuation along.
    const id = context.req.param("id")?.replace(/[.,;:)]+$/, "");
    return reception.receive(context, (visit) => id ? showPlan(runner, visit, id) : showPlans(runner, visit));
  });
}
