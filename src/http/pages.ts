import { Hono } from "hono";
import { forgetLapsedAccess } from "../store/mod.ts";
import type { Front } from "./front.ts";
import { showPlan, showPlans } from "./pages/approvals.ts";
import { smallBody } from "./pages/incoming.ts";
import { Reception } from "./pages/reception.ts";

const TIDY_EVERY_MS = 10 * 60_000;

/** The pages for people. */
export function pageRoutes(front: Front): Hono {
  const { runner } = front;
  const reception = new Reception(front);
  // Nothing that has lapsed is honoured, so a round that fails only leaves its rows to the next.
  Deno.unrefTimer(setInterval(() => forgetLapsedAccess(runner.store).catch(() => {}), TIDY_EVERY_MS));
  return new Hono().on(["GET", "POST"], "/approvals/:id?", smallBody, (context) => {
    // A link that is copied out of a sentence brings its punctuation along.
    const id = context.req.param("id")?.replace(/[.,;:)]+$/, "");
    return reception.receive(context, (visit) => id ? showPlan(runner, visit, id) : showPlans(runner, visit));
  });
}
