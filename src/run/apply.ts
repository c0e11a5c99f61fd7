import type { RequestRecord } from "../audit/mod.ts";
import { pause } from "../core/mod.ts";
import { MAX_LISTED_WRITES, type Result } from "../output/mod.ts";
import { applyClaimed, claimPlan, getPlan, type Plan, stepOutcomes } from "../plans/mod.ts";
import { keepResult } from "../store/mod.ts";
import { type CallContext, gateContextOf } from "./call.ts";

/** Sends the plan if it is approved. While another call is sending it, waits until `deadline`. */
export async function applyPlan(
  call: CallContext,
  plan: Plan,
  deadline: number,
): Promise<Extract<Result, { kind: "plan" }>> {
  const { deps, journal, signal } = call;
  const { store, clock } = deps;
  let sent: RequestRecord[] | undefined;
  if (plan.status === "approved" && await claimPlan(deps, plan, journal.id)) {
    const { length } = plan.steps;
    const onStep = (done: number): void => call.showProgress(() => `Applied ${done} of ${length} steps`);
    // From memory, since what has happened must be reported even when the store can no longer be written or read.
    plan = { ...plan, ...await applyClaimed(deps, plan, gateContextOf(call), onStep), applyId: journal.id };
    sent = journal.writes;
  }
  while (!sent && (plan = await getPlan(store, plan.id)).status === "applying" && clock.now() < deadline) {
    call.showProgress(() => "Another call is applying the plan");
    await pause(100, signal);
    signal.throwIfAborted();
  }
  const steps = await stepOutcomes(store, plan, sent);
  if (steps.length > MAX_LISTED_WRITES && plan.applyId && plan.status !== "applying") {
    const json = JSON.stringify(steps, ["status", "method", "target", "createdId", "deviceId"]);
    const notice = `result("${journal.id}") in a script lists every step, with the id that it created`;
    await keepResult(store, plan.owner, journal.id, json).then(() => call.notices.add(notice), () => {});
  }
  return { kind: "plan", plan, steps };
}
