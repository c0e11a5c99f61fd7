import { type RequestRecord, writesOf } from "../../audit/mod.ts";
import { type Clock, Failure, messageOf } from "../../core/mod.ts";
import { Gate, type GateContext } from "../../gate/mod.ts";
import { movePlan, type PlanChange, planSecret, type Store } from "../../store/mod.ts";
import { findDrift } from "./drift.ts";
import type { Plan, PlanSecret } from "../plan.ts";
import { inspectAll } from "../review/review.ts";
import { withCurrentStandIns, withRealIds } from "./real_ids.ts";
import { findUndoDrift } from "../undo.ts";

type PlanDeps = { store: Store; clock: Clock };

const HEARTBEAT_MS = 1000;
/** An apply that has been silent this long is taken for dead. It is never resumed, so no step can be sent twice. */
const SILENCE_MS = 8000;

/** Takes an approved plan for the call `applyId`. Of any number of callers and processes, one gets `true`. */
export function claimPlan({ store, clock }: PlanDeps, plan: Plan, applyId: string): Promise<boolean> {
  return movePlan(store, plan.id, ["approved"], { status: "applying", applyId, expiresAt: clock.now() + SILENCE_MS });
}

/**
 * Sends a claimed plan's steps in order, and stops at the first that fails. When it cannot even begin, it throws and
 * leaves the plan approved.
 */
export async function applyClaimed(
  { store, clock }: PlanDeps,
  plan: Plan,
  context: GateContext,
  onStep: (done: number) => void,
): Promise<PlanChange> {
  const lost = new AbortController();
  let heardAt = 0;
  const beat = async (): Promise<void> => {
    const now = clock.now();
    const alive = await movePlan(store, plan.id, ["applying"], {
      status: "applying",
      expiresAt: now + SILENCE_MS,
    });
    if (alive) heardAt = now;
    else lost.abort(new Failure("CANCELLED", "The apply was silent for so long that it was given up"));
  };
  const timer = setInterval(() => beat().catch(() => {}), HEARTBEAT_MS);
  let ending: PlanChange = { status: "approved", expiresAt: plan.expiresAt };
  try {
    const { steps: stored, layers } = (await planSecret<PlanSecret>(store, plan.id))!;
    const steps = withCurrentStandIns(stored);
    const policy = { ...context.policy, layers: [...context.policy.layers, ...layers] };
    const gate = new Gate({ ...context, policy, signal: AbortSignal.any([context.signal, lost.signal]) });
    const admissions = await Promise.all(steps.map(({ request }) => gate.admit(request)));
    const drift = findDrift(admissions, steps.map(({ impact }) => impact), await inspectAll(gate, admissions));
    drift.push(...await findUndoDrift(store, gate, steps.flatMap(({ undoes }) => undoes ?? [])));
    if (drift.length) return ending = { status: "drifted", ending: drift.join("\n") };

    const realIds = new Map<string, string | undefined>();
    for (const [index, { request, standIn }] of steps.entries()) {
      try {
        // No step leaves when others may be about to give this apply up for dead.
        if (clock.now() - heardAt > SILENCE_MS / 4) await beat();
        const response = await gate.send(await gate.admit(withRealIds(request, realIds)), { approver: plan.approver });
        realIds.set(standIn, context.platform.writes.createdId(response));
        onStep(index + 1);
      } catch (error) {
        return ending = {
          status: "stopped",
          ending: `Step ${index + 1}: ${context.journal.hideSecrets(messageOf(error))}`,
        };
      }
    }
    return ending = { status: "applied" };
  } finally {
    clearInterval(timer);
    await movePlan(store, plan.id, ["applying"], ending).catch((error) =>
      context.journal.problems.add(messageOf(error))
    );
  }
}

/** What became of each step, from the records that were made before and after it was sent. */
export async function stepOutcomes(store: Store, plan: Plan, sent?: RequestRecord[]): Promise<RequestRecord[]> {
  // Steps are recorded one after another, so the records are those of the first steps.
  sent ??= plan.applyId ? (await writesOf(store, plan.owner, plan.applyId)).map(({ record }) => record) : [];
  return plan.steps.map(({ method, target, risk, kind, deviceId }, index) =>
    sent[index] ?? { method, target, risk, kind, deviceId, rule: "", status: "not sent" } as RequestRecord
  );
}
