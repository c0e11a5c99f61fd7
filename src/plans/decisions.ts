/** The one place where plans are decided. The client's question, the terminal, REST and the console only call it. */
import { hash } from "node:crypto";
import { type AuditDeps, Journal } from "../audit/mod.ts";
import { Failure, oneLine, type Owner, principalId, RISKS } from "../core/mod.ts";
import type { Policy } from "../gate/mod.ts";
import { HELD_UP, insertDecision, movePlan, type PlanChange, type PlanStatus } from "../store/mod.ts";
import { getPlan, isToWithdraw, type Plan, type PlanDetail, withSteps } from "./plan.ts";
import { needsSecondPerson } from "./review/summary.ts";

/** Someone who wants to decide, as one way of asking has come to know them. */
export interface Decider {
  /** Who and where, such as `ann at a terminal`. */
  readonly name: string;
  /** The program or page, for the audit. */
  readonly client: string;
  /** Why no answer from here can be taken for a person's, if that is so. */
  readonly notAPerson?: string;
  /** The limits of the connection that they come by. */
  readonly policy: Policy;
  isOwner(owner: Owner): boolean | Promise<boolean>;
  /** Who they are, if they hold the approver role. They then decide for everyone in their own tenant. */
  readonly approver?: Owner;
}

const isSecondPerson = ({ approver }: Decider, owner: Owner): boolean =>
  approver?.url === owner.url && approver.tenantId === owner.tenantId && approver.user !== owner.user;

/** For `getPlan`. */
export const maySee = (decider: Decider) => (owner: Owner): boolean | Promise<boolean> =>
  isSecondPerson(decider, owner) || decider.isOwner(owner);

/** Whatever lets a plan send carries `shown`: the `versionOf` the plan that the person was looking at. */
export type Decision =
  | { kind: "approve"; shown: string; leaveOut?: number[] }
  /** Goes on with a plan that is held up, and sends its troubled steps again or leaves them out. */
  | { kind: "retry" | "skip"; shown: string; /** For a rollout's retry: it then pauses again. */ failedOnly?: boolean }
  | { kind: "stop" }
  | { kind: "reject" };

const FROM: Record<Decision["kind"], readonly PlanStatus[]> = {
  approve: ["pending"],
  retry: HELD_UP,
  skip: HELD_UP,
  stop: ["pending", "approved", "applying", "interrupted"],
  reject: ["pending", "approved", "interrupted", ...HELD_UP],
};

const troubledIn = ({ steps }: PlanDetail): number[] =>
  steps.filter((step) => step.isTrouble).map(({ number }) => number);

/** Differs between any two plans, and whenever a yes would come to mean something else. */
export const versionOf = (plan: PlanDetail): string =>
  hash("sha256", JSON.stringify([plan.id, plan.revision, troubledIn(plan)])).slice(0, 16);

/** Why someone who sees the plan may not make this decision, so that nobody is asked in vain. Anyone may stop or end a plan. */
export function obstacleTo(kind: Decision["kind"], decider: Decider, plan: Plan): string | undefined {
  const { notAPerson, policy } = decider;
  if (!FROM[kind].includes(plan.status)) return `it is ${plan.status}`;
  if (kind === "reject" && plan.rollouts && plan.startedAt && !HELD_UP.includes(plan.status)) {
    return "stop it first, which withdraws what is pending";
  }
  if (kind === "stop" || kind === "reject") return undefined;
  // A connection that may not make such writes itself cannot clear the way for another of the same account.
  const ceiling = policy.layers.map((layer) => layer.ceiling)
    .find((ceiling) => ceiling && RISKS.indexOf(plan.risk) > RISKS.indexOf(ceiling.risk));
  // The rule counts if it held when the plan was made, or holds now.
  const twoPerson = plan.twoPerson || policy.layers.some((layer) => layer.twoPerson);
  const second = needsSecondPerson({ ...plan, twoPerson }) && !isSecondPerson(decider, plan.owner)
    ? `it is high risk, so it needs a holder of the approver role other than ${oneLine(plan.user)}, on the console`
    : undefined;
  return second ?? notAPerson ?? ceiling?.reason;
}

/** The change, or why there is none. */
async function changeFor(
  { store }: AuditDeps,
  plan: Plan,
  decision: Decision,
  by: string,
): Promise<PlanChange | string> {
  if (decision.kind === "stop" || decision.kind === "reject") {
    if (!plan.startedAt) return { status: "rejected", ending: `Rejected by ${by}` };
    if (decision.kind === "stop") return { status: "stopped", ending: `Stopped by ${by}` };
    // No executor works on a plan that has ended.
    const isWithdrawing = plan.rollouts && plan.holder && (await withSteps(store, plan)).steps.some(isToWithdraw);
    return isWithdrawing
      ? "its pending commands are still being withdrawn, so try again in a moment"
      : { status: "ended", ending: `Ended by ${by}` };
  }
  const detail = await withSteps(store, plan);
  if (versionOf(detail) !== decision.shown) return "it has changed since it was shown, so look at it again";
  const directive = decision.kind === "approve" ? { skip: decision.leaveOut } : {
    [decision.kind]: troubledIn(detail),
    only: decision.failedOnly && plan.rollouts ? troubledIn(detail) : undefined,
  };
  return { status: "approved", approver: by, directive };
}

/** Authorises, makes and audits a decision. Throws `INVALID` for a plan that is not theirs, else `POLICY_DENIED`. */
export async function decide(deps: AuditDeps, decider: Decider, planId: string, decision: Decision): Promise<void> {
  const { store } = deps;
  const { kind } = decision;
  const by = oneLine(decider.name);
  const unstored = (cause: Failure): never => {
    const isStop = kind === "stop" && cause.code === "STORE";
    throw isStop ? new Failure("STORE", `The plan is NOT stopped, so try again. ${cause.message}`, { cause }) : cause;
  };
  for (;;) {
    const plan = await getPlan(store, planId, maySee(decider)).catch(unstored);
    const change = obstacleTo(kind, decider, plan) ?? await changeFor(deps, plan, decision, by);
    const error = typeof change === "string" ? `Cannot ${kind} ${plan.id}: ${change}` : undefined;
    const principal = { ...plan.owner, id: principalId(plan.owner), tenantLabel: plan.tenant };
    const facts = { tool: kind, client: decider.client, plan: plan.id, run: plan.runId, by };
    // Begun first, so that the audit has a decision before what an executor does about it.
    const journal = new Journal(deps, facts, { principal });
    // Someone else has just moved it, so it is judged anew.
    if (typeof change !== "string" && !await movePlan(store, plan, change).catch(unstored)) continue;
    await journal.finish(error ? "refused" : "ok", { error });
    if (typeof change === "string") throw new Failure("POLICY_DENIED", error!);
    const steps = change.directive?.retry ?? change.directive?.skip;
    const failedOnly = change.directive?.only && true;
    for (const sink of deps.sinks) sink.onPlan?.(plan.id, change.status);
    return await insertDecision(store, plan.id, plan.revision + 1, { decision: kind, by, steps, failedOnly });
  }
}
