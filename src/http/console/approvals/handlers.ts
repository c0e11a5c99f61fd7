/** What `/approvals` shows and does. */
import { listCalls } from "../../../audit/mod.ts";
import { Failure, messageOf, principalId } from "../../../core/mod.ts";
import { decide, type Decider, type Decision, getPlan, leaveOut, listPlans } from "../../../plans/mod.ts";
import { maySee, type Plan, withSteps } from "../../../plans/mod.ts";
import { countSteps, HELD_UP } from "../../../store/mod.ts";
import type { ConsoleDeps } from "../../deps.ts";
import { undo } from "../activity/undo.ts";
import { type HtmlPage, problemPage, seeOther } from "../layout.ts";
import { CLIENT, type PageRequest } from "../require_sign_in.ts";
import { showAttachment } from "./attachments.ts";
import { listPage } from "./list_page.ts";
import { planPage } from "./plan_page.ts";

/** A short plan is over by then, and a long one shows its progress. */
const APPLY_WAIT_MS = 1200;
const MAX_OPEN = 200;
const MAX_EARLIER = 20;

const unchanged = (): Response => new Response(null, { status: 204 });

export async function showPlans({ store }: ConsoleDeps, visit: PageRequest): Promise<HtmlPage | Response> {
  const { access: { caller: { principal }, isApprover }, form } = visit;
  const whose = isApprover ? { tenantOf: principal } : { owner: principal };
  const open = await listPlans(store, { ...whose, open: true, limit: MAX_OPEN });
  const recent = await listPlans(store, { ...whose, limit: open.length + MAX_EARLIER });
  const state = [...open, ...recent].map(({ id, status }) => id.slice(-4) + status[0] + status[2]).join("");
  if (form?.get("state") === state) return unchanged();
  return { ...listPage(visit, open, recent.filter((plan) => !open.some(({ id }) => id === plan.id))), state };
}

function deciderAt({ access: { caller: { principal }, policy, isApprover } }: PageRequest): Decider {
  return {
    name: `${principal.user} on ${CLIENT}`,
    client: CLIENT,
    policy,
    isOwner: (owner) => principalId(owner) === principal.id,
    approver: isApprover ? principal : undefined,
  };
}

async function decisionIn({ store }: ConsoleDeps, form: URLSearchParams, plan: Plan): Promise<Decision | undefined> {
  const [kind, shown] = [form.get("intent"), form.get("shown") ?? ""];
  if (kind === "stop" || kind === "reject") return { kind };
  if (kind === "undo") return HELD_UP.includes(plan.status) ? { kind: "reject" } : undefined;
  if (kind === "retry" || kind === "skip") return { kind, shown };
  if (kind === "retry-alone") return { kind: "retry", shown, failedOnly: true };
  if (kind !== "approve") return undefined;
  if (!form.has("out")) return { kind, shown };
  const { numbers } = leaveOut((await withSteps(store, plan)).steps, form.getAll("out"));
  return { kind, shown, leaveOut: [...numbers].sort((a, b) => a - b) };
}

/** Why the decision was not made, unless the very same one just was, as by a double click. */
async function refusalOf(deps: ConsoleDeps, decider: Decider, id: string, decision: Decision): Promise<string | void> {
  const refusal = await decide(deps.runner.deps, decider, id, decision).catch(messageOf);
  if (!refusal) return;
  const plan = await withSteps(deps.store, await getPlan(deps.store, id));
  // The other request may have moved the plan, and have yet to note its decision.
  if (plan.decisions.length < plan.revision && plan.approver === decider.name) return;
  const { decision: kind, by, steps = [] } = plan.decisions.at(-1) ?? {};
  const isSame = kind === decision.kind && by === decider.name &&
    (decision.kind !== "approve" || String(steps) === String(decision.leaveOut ?? []));
  return isSame ? undefined : refusal;
}

/** Leads to the plan that takes this one's run back. It sends no write. */
async function undoRunOf({ store, runner }: ConsoleDeps, visit: PageRequest, plan: Plan): Promise<Response | string> {
  const [run] = await listCalls(store, { scope: plan.owner, run: plan.runId, least: "call", limit: 1 });
  if (!run) return "The record of its run is no longer kept";
  return undo(runner, visit, run).then((path) => seeOther(visit.base + path), messageOf);
}

/** Returns where to go next, or why the click came to nothing. */
async function act(deps: ConsoleDeps, visit: PageRequest, decider: Decider, plan: Plan): Promise<Response | string> {
  const { runner, clock } = deps;
  const decision = await decisionIn(deps, visit.form!, plan);
  const refusal = decision && await refusalOf(deps, decider, plan.id, decision);
  if (refusal) return refusal;
  // Anyone else only decides: the plan is sent with the credential that its owner has lent to it.
  if (await decider.isOwner(plan.owner)) {
    if (visit.form!.get("intent") === "undo") return undoRunOf(deps, visit, plan);
    const outcome = await runner.apply(visit.connection, plan.id, { deadline: clock.now() + APPLY_WAIT_MS });
    if (outcome.kind === "failed") return outcome.failure.message;
  }
  return seeOther(`${visit.base}/approvals/${plan.id}`);
}

export async function showPlan(deps: ConsoleDeps, visit: PageRequest, id: string): Promise<HtmlPage | Response> {
  const { store } = deps;
  const { form } = visit;
  const decider = deciderAt(visit);
  let plan = await getPlan(store, id, maySee(decider)).catch((error) => {
    if (error instanceof Failure && error.code === "INVALID") return error;
    throw error;
  });
  if (plan instanceof Failure) return problemPage(404, "No such plan", plan.message);
  const query = new URL(visit.request.url).searchParams;
  if (query.has("file")) return showAttachment(store, visit, await withSteps(store, plan), query);

  const problem = form?.has("intent") ? await act(deps, visit, decider, plan) : undefined;
  if (problem instanceof Response) return problem;
  if (problem) plan = await getPlan(store, id);
  const state = JSON.stringify([plan.status, plan.revision, plan.ending, await countSteps(store, plan.id)]);
  if (!problem && form?.get("state") === state) return unchanged();
  return { ...await planPage(store, visit, decider, await withSteps(store, plan), problem), state };
}
