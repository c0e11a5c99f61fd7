import { Hono } from "hono";
import type { HttpDeps } from "../deps.ts";
import { activityRoutes } from "./activity/routes.ts";
import { showPlan, showPlans } from "./approvals.ts";
import { homePage } from "./home_page.ts";
import { respond } from "./layout.ts";
import { smallBody } from "../middleware/body.ts";
import { requireSignIn } from "./require_sign_in.ts";
import { CALLBACK_PATH, returnFromProvider } from "./single_sign_on.ts";

/** The pages for people. */
export function pageRoutes(deps: HttpDeps): Hono {
  const { runner } = deps;
  const routes = new Hono().get("/", ({ req }) => respond(homePage(deps, req.raw)));
  routes.route("/", activityRoutes(deps));
  if (deps.singleSignOn) routes.get(CALLBACK_PATH, ({ req }) => returnFromProvider(deps, req.raw));
  return routes.on(["GET", "POST"], "/approvals/:id?", smallBody, (context) => {
    // A link that is copied out of a sentence brings its punctuation along.
    const id = context.req.param("id")?.replace(/[.,;:)]+$/, "");
    return requireSignIn(deps, context, (page) => id ? showPlan(runner, page, id) : showPlans(runner, page));
  });
}
