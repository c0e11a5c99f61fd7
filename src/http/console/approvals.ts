import { Failure, messageOf, type Owner, principalId, within } from "../../core/mod.ts";
import { decide, getPlan, listPlans, type Plan, stepOutcomes } from "../../plans/mod.ts";
import type { Runner } from "../../run/mod.ts";
import { findCalls } from "../../audit/mod.ts";
import { type HtmlPage, problemPage, seeOther } from "./layout.ts";
import { listPage, planPage } from "./plan_pages.ts";
import type { PageRequest } from "./require_sign_in.ts";

const CLIENT = "the approvals page";
/** A short plan is over by then, and a long one shows its progress. */
const APPLY_WAIT_MS = 700;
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

  if (form) {
    const intent = form.get("intent");
    if (intent !== "approve" && intent !== "reject") return seeOther(`${base}/approvals/${plan.id}`);
    const decider = { name: `${caller.principal.user} on ${CLIENT}`, client: CLIENT, policy, isOwner };
    const refusal = await decide(runner.deps, decider, plan.id, intent).catch(messageOf);
    // A second click finds it decided, and only goes on to where it stands.
    if (refusal && (await getPlan(store, id)).status === "pending") return planPage(visit, plan, { problem: refusal });
    if (intent === "approve") {
      const problem = await beginApply(runner, visit, plan);
      if (problem) return planPage(visit, await getPlan(store, plan.id), { problem });
    }
    return seeOther(`${base}/approvals/${plan.id}`);
  }
  if (plan.status === "approved" && plan.applyId) {
    const [attempt] = await findCalls(store, { run: plan.applyId, limit: 1 });
    return planPage(visit, plan, { problem: attempt?.error });
  }
  const hasBegun = ["applying", "applied", "stopped", "interrupted"].includes(plan.status);
  return planPage(visit, plan, { outcomes: hasBegun ? await stepOutcomes(store, plan) : undefined });
}

/** Returns once the apply is over or under way, with the reason if it could not begin. It outlives the request. */
async function beginApply(runner: Runner, { access }: PageRequest, { id }: Plan): Promise<string | undefined> {
  const connection = { policy: access.policy, client: CLIENT, callers: () => Promise.resolve([access.caller]) };
  const applying = runner.apply(connection, id);
  do {
    const outcome = await within(APPLY_WAIT_MS, applying);
    if (outcome) return outcome.kind === "failed" ? outcome.failure.message : undefined;
  } while ((await getPlan(runner.deps.store, id)).status === "approved");
}
