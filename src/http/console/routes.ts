import { Hono } from "hono";
import type { ConsoleDeps } from "../deps.ts";
import { activityRoutes } from "./activity/routes.ts";
import { showPlan, showPlans } from "./approvals/handlers.ts";
import { smallBody } from "../middleware/body.ts";
import { requireSignIn } from "./require_sign_in.ts";
import { CALLBACK_PATH, returnFromProvider } from "./single_sign_on.ts";

/** The pages that every console has, on a server and on the person's own machine. */
export function pageRoutes(deps: ConsoleDeps): Hono {
  const routes = new Hono().route("/", activityRoutes(deps));
  if (deps.singleSignOn) routes.get(CALLBACK_PATH, ({ req }) => returnFromProvider(deps, req.raw));
  return routes.on(["GET", "POST"], "/approvals/:id?", smallBody, (context) => {
    // A link that is copied out of a sentence brings its punctuation along.
    const id = context.req.param("id")?.replace(/[.,;:)]+$/, "");
    return requireSignIn(deps, context, (page) => id ? showPlan(deps, page, id) : showPlans(deps, page));
  });
}
