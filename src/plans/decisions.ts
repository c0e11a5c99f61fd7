/** The one place where plans are decided. The client's question, the terminal and the console only call it. */
import { type AuditDeps, Journal } from "../audit/mod.ts";
import { Failure, oneLine, type Owner, principalId, RISKS } from "../core/mod.ts";
import type { Policy } from "../gate/mod.ts";
import { movePlan, type PlanChange } from "../store/mod.ts";
import { getPlan, type Plan } from "./plan.ts";

const APPROVAL_MS = 15 * 60_000;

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
}

export type Decision = "approve" | "reject";

const RULES: Record<Decision, { from: Plan["status"][]; change(by: string, now: number): PlanChange }> = {
  approve: {
    from: ["pending"],
    change: (approver, now) => ({ status: "approved", approver, expiresAt: now + APPROVAL_MS }),
  },
  reject: { from: ["pending", "approved"], change: (by) => ({ status: "rejected", ending: `Rejected by ${by}` }) },
};

/** Why an owner may not make this decision, so that nobody is asked in vain. Ending a plan takes no person. */
export function obstacleTo(decision: Decision, { notAPerson, policy }: Decider, plan: Plan): string | undefined {
  if (!RULES[decision].from.includes(plan.status)) return `it is ${plan.status}`;
  if (decision === "reject") return undefined;
  // A connection that may not make such writes itself cannot clear the way for another of the same account.
  const ceiling = policy.layers.map((layer) => layer.ceiling).find((ceiling) =>
    ceiling && plan.steps.some(({ risk }) => RISKS.indexOf(risk) > RISKS.indexOf(ceiling.risk))
  );
  return notAPerson ?? ceiling?.reason;
}

/** Authorises, makes and audits a decision. Throws `INVALID` for a plan that is not theirs, else `POLICY_DENIED`. */
export async function decide(deps: AuditDeps, decider: Decider, planId: string, decision: Decision): Promise<void> {
  const { store, clock } = deps;
  const plan = await getPlan(store, planId, decider.isOwner);
  const by = oneLine(decider.name);
  const { from, change } = RULES[decision];
  const obstacle = obstacleTo(decision, decider, plan) ??
    (await movePlan(store, plan.id, from, change(by, clock.now())) ? undefined : "someone else has just decided");
  const error = obstacle && `Cannot ${decision} ${plan.id}: ${obstacle}`;
  const principal = { ...plan.owner, id: principalId(plan.owner), tenantLabel: plan.tenant };
  const facts = { tool: decision, client: decider.client, plan: plan.id, run: plan.runId, by };
  await new Journal(deps, facts, { principal }).finish(error ? "refused" : "ok", { error });
  if (error) throw new Failure("POLICY_DENIED", error);
}
