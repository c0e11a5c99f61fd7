/** Takes a rollout's commands back from devices that have not begun them, so that none acts on one next week. */
import { amendWrite } from "../../audit/mod.ts";
import { Failure, type JsonObject } from "../../core/mod.ts";
import type { Gate } from "../../gate/mod.ts";
import { rolloutAt } from "../rollout/items.ts";
import type { LiveStep, Progress } from "./progress.ts";
import { sideBySide } from "./side_by_side.ts";

const NOTE = "withdrawn before the device had begun it";

/** Returns whether the command is withdrawn now. */
export async function withdraw({ lease: { plan } }: Progress, gate: Gate, ticket: JsonObject): Promise<boolean> {
  const withdrawal = await gate.context.platform.queue!.withdrawal?.(ticket, gate.read);
  if (!withdrawal || withdrawal === "withdrawn") return Boolean(withdrawal);
  try {
    const admission = await gate.admit(withdrawal.call, { internal: true });
    await gate.send(admission, { approver: plan.approver ?? "the rollout's rules", basis: withdrawal.basis });
    return true;
  } catch (error) {
    // The device has just begun, or the rules or the platform do not let us.
    const isFinal = ["INVALID", "POLICY_DENIED"].includes((error as Failure).code) ||
      [403, 404, 409, 422].includes((error as { status: number }).status);
    if (error instanceof Failure && isFinal) return false;
    throw error;
  }
}

/** At a halt or a stop. */
export async function withdrawPending(progress: Progress, gate: Gate): Promise<void> {
  const { deps: { store }, plan } = progress.lease;
  const waiting = progress.steps.filter(({ status, number }) =>
    status === "waiting" && rolloutAt(plan.rollouts, number)
  );
  await sideBySide(gate, waiting, async (step) => {
    if (!await withdraw(progress, gate, step.outcome.ticket!)) {
      return progress.set(step, "waiting", { ...step.outcome, isKept: true });
    }
    await amendWrite(store, step.outcome.place!, { status: "failed", note: NOTE });
    await progress.set(step, "withdrawn", { ...step.outcome, note: NOTE });
  });
}

/** When a person has said to go on. A device may have had the command before it was withdrawn: it gets no second. */
export async function reopenWithdrawn(progress: Progress, gate: Gate, steps: LiveStep[]): Promise<void> {
  await sideBySide(gate, steps.filter(({ status }) => status === "withdrawn"), async (step) => {
    const isStill = await gate.context.platform.queue!.withdrawal!(step.outcome.ticket!, gate.read) === "withdrawn";
    await (isStill ? progress.set(step, "not sent", { isAgain: true }) : progress.set(step, "waiting"));
  });
}
