/** What `/approvals` shows and does. */
import { hash } from "node:crypto";
import { listCalls } from "../../../audit/mod.ts";
import { Failure, messageOf, principalId } from "../../../core/mod.ts";
import { decide, type Decider, type Decision, type DecisionRecord, getPlan, leaveOut } from "../../../plans/mod.ts";
import { listPlans, maySee, type Plan, type PlanDetail, versionOf, withSteps } from "../../../plans/mod.ts";
import { countSteps, HELD_UP, OPEN } from "../../../store/mod.ts";
import type { ConsoleDeps } from "../../deps.ts";
import { undo } from "../activity/undo.ts";
import { type HtmlPage, problemPage, seeOther } from "../layout.ts";
import { CLIENT, type PageRequest } from "../require_sign_in.ts";
import { showAttachment } from "./attachments.ts";
import { listPage } from "./list_page.ts";
import { planPage } from "./plan_page.ts";

/** A short plan is over by then, and a long one shows its progress. */
const APPLY_WAIT_MS = 1200;
const MAX_OPEN = 500;
const MAX_EARLIER = 20;
/** The same decision of the same person within this time is taken for a double click. */
const REPEAT_MS = 10_000;
/** For another request to note the decision by which it has just moved the plan. */
const NOTING_MS = 300;

/** A page's state has the minute in it, since its times are such as `in 5 minutes`. */
const stateOf = ({ clock }: ConsoleDeps, ...facts: unknown[]): string =>
  hash("sha256", JSON.stringify([Math.floor(clock.now() / 60_000), facts]));

const unchanged = (): Response => new Response(null, { status: 204 });

export async function showPlans(deps: ConsoleDeps, visit: PageRequest): Promise<HtmlPage | Response> {
  const { store } = deps;
  const { access: { caller: { principal }, isApprover }, form } = visit;
  const whose = isApprover ? { tenantOf: principal } : { owner: principal };
  const open = await listPlans(store, { ...whose, open: true, limit: MAX_OPEN + 1 });
  const recent = await listPlans(store, { ...whose, limit: open.length + MAX_EARLIER });
  const earlier = recent.filter(({ status }) => !OPEN.includes(status)).slice(0, MAX_EARLIER);
  const state = stateOf(deps, [...open, ...earlier].map(({ id, status }) => id + status));
  if (form?.get("state") === state) return unchanged();
  return { ...listPage(visit, open.slice(0, MAX_OPEN), earlier, open.length > MAX_OPEN), state };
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
  if (kind === "end-and-undo") return OPEN.includes(plan.status) ? { kind: "reject" } : undefined;
  if (kind === "retry" || kind === "skip") return { kind, shown };
  if (kind === "retry-alone") return { kind: "retry", shown, failedOnly: true };
  if (kind !== "approve") return undefined;
  if (!form.has("out")) return { kind, shown };
  const { numbers } = leaveOut((await withSteps(store, plan)).steps, form.getAll("out"));
  return { kind, shown, leaveOut: [...numbers].sort((a, b) => a - b) };
}

function isSame({ decision: kind, steps = [], failedOnly }: DecisionRecord, decision: Decision): boolean {
  if (kind !== decision.kind) return false;
  if (decision.kind === "approve") return String(steps) === String(decision.leaveOut ?? []);
  return decision.kind !== "retry" || failedOnly === decision.failedOnly;
}

/** Why the decision was not made, unless the very same one just was, as by a double click. */
async function refusalOf(deps: ConsoleDeps, decider: Decider, id: string, decision: Decision): Promise<string | void> {
  const { store, clock } = deps;
  const read = async (): Promise<PlanDetail> => withSteps(store, await getPlan(store, id));
  const refusal = await decide(deps.runner.deps, decider, id, decision).catch(messageOf);
  if (!refusal) return;
  let plan = await read();
  if (plan.decisions.length < plan.revision) plan = await clock.sleep(NOTING_MS).then(read);
  const last = plan.decisions.at(-1);
  const isRepeat = last?.by === decider.name && clock.now() - last.at < REPEAT_MS && isSame(last, decision);
  return isRepeat ? undefined : refusal;
}

/** Leads to the plan that takes this one's run back. It sends no write. */
async function undoRunOf({ store, runner }: ConsoleDeps, visit: PageRequest, plan: Plan): Promise<Response | string> {
  const [run] = await listCalls(store, { scope: plan.owner, run: plan.runId, least: "call", limit: 1 });
  if (!run) return "The record of its run is no longer kept";
  return undo(runner, visit, run)
    .then((path) => seeOther(visit.base + path), (error) => `No undo was made.\n${messageOf(error)}`);
}

/** Returns where to go next, or why the click came to nothing. */
async function act(deps: ConsoleDeps, visit: PageRequest, decider: Decider, plan: Plan): Promise<Response | string> {
  const [{ runner, clock, store }, form] = [deps, visit.form!];
  const decision = await decisionIn(deps, form, plan);
  // In a tab that is behind, Reject would end for good a plan that is half sent, and Withdraw would send the rest.
  const endsMidway = decision?.kind === "reject" && plan.startedAt && OPEN.includes(plan.status);
  const isBehind = endsMidway
    ? form.get("shown") !== versionOf(await withSteps(store, plan))
    : form.get("intent") === "withdraw" && !HELD_UP.includes(plan.status);
  if (isBehind) return "Nothing was done: the plan has gone on since it was shown, so look at it again";
  const refusal = decision && await refusalOf(deps, decider, plan.id, decision);
  if (refusal) return refusal;
  // Anyone else only decides: the plan is sent with the credential that its owner has lent to it.
  if (await decider.isOwner(plan.owner)) {
    if (["undo", "end-and-undo"].includes(form.get("intent")!)) return undoRunOf(deps, visit, plan);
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
  const state = stateOf(deps, plan.status, plan.revision, plan.ending, !plan.holder, await countSteps(store, plan.id));
  if (!problem && form?.get("state") === state) return unchanged();
  return { ...await planPage(store, visit, decider, await withSteps(store, plan), problem), state };
}
