import { Failure, messageOf, type Owner, principalId } from "../../core/mod.ts";
import { decide, getPlan, listPlans, withSteps } from "../../plans/mod.ts";
import type { Runner } from "../../run/mod.ts";
import { type HtmlPage, problemPage, seeOther } from "./layout.ts";
import { listPage, planPage } from "./plan_pages.ts";
import type { PageRequest } from "./require_sign_in.ts";

const CLIENT = "the approvals page";
/** A short plan is over by then, and a long one shows its progress. */
const APPLY_WAIT_MS = 2700;
const KINDS = ["approve", "retry", "skip", "stop", "reject"] as const;
const WAITING = ["pending", "paused", "stopped"];
const MAX_OPEN = 200;
const MAX_EARLIER = 20;

export async function showPlans({ deps: { store } }: Runner, visit: PageRequest): Promise<HtmlPage> {
  const owner = visit.access.caller.principal;
  const open = await listPlans(store, { owner, open: true, limit: MAX_OPEN });
  const recent = await listPlans(store, { owner, limit: open.length + MAX_EARLIER });
  return listPage(visit, open, recent.filter((plan) => !open.some(({ id }) => id === plan.id)));
}

export async function showPlan(runner: Runner, visit: PageRequest, id: string): Promise<HtmlPage | Response> {
  const { store } = runner.deps;
  const { access: { caller, policy }, form, base } = visit;
  const isOwner = (owner: Owner): boolean => principalId(owner) === caller.principal.id;
  const plan = await getPlan(store, id, isOwner).catch((error) => {
    if (error instanceof Failure && error.code === "INVALID") return error;
    throw error;
  });
  if (plan instanceof Failure) return problemPage(404, "No such plan", plan.message);

  let problem: string | undefined;
  if (form) {
    const kind = KINDS.find((each) => each === form.get("intent"));
    const decider = { name: `${caller.principal.user} on ${CLIENT}`, client: CLIENT, policy, isOwner };
    const refusal = kind &&
      await decide(runner.deps, decider, plan.id, { kind, shown: form.get("shown") ?? "" }).catch(messageOf);
    const connection = { policy, client: CLIENT, lends: {}, callers: () => Promise.resolve([caller]) };
    const outcome = await runner.apply(connection, plan.id, { deadline: runner.deps.clock.now() + APPLY_WAIT_MS });
    // A second click finds it decided, and only goes on to where it stands.
    problem = outcome.kind === "failed"
      ? outcome.failure.message
      : outcome.plan.status === plan.status && WAITING.includes(plan.status) && refusal || undefined;
    if (!problem) return seeOther(`${base}/approvals/${plan.id}`);
  }
  return planPage(visit, await withSteps(store, await getPlan(store, plan.id)), problem);
}
