/** Takes a rollout's commands back from devices that have not begun them, so that none acts on one next week. */
import { amendWrite } from "../../audit/mod.ts";
import { Failure, type JsonObject, oneLine, PlatformError } from "../../core/mod.ts";
import type { Gate } from "../../gate/mod.ts";
import { rolloutAt } from "../rollout/items.ts";
import type { LiveStep, Progress } from "./progress.ts";
import { withRealIds } from "./real_ids.ts";
import { sideBySide } from "./side_by_side.ts";

const NOTE = "withdrawn before the device had begun it";
/** The times between which the platform can have stored a command: before it left, by the clocks' error, and after. */
const STORED_MS = { before: 1000, afterAnswer: 30_000, most: 10 * 60_000 };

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

export const isUnanswered = ({ status, outcome }: LiveStep): boolean => status === "unknown" && Boolean(outcome.leftAt);

/** Looks for the command of a step that got no sure answer, and says what has become of it. */
async function takeBack(progress: Progress, gate: Gate, step: LiveStep): Promise<{ text: string; isKept?: true }> {
  const { leftAt, sentAt } = step.outcome as Required<LiveStep["outcome"]>;
  const request = withRealIds(step.contents.request, (standIn) => progress.creatorOf(standIn).outcome);
  const alike = await gate.context.platform.queue!.pendingLike!(request, gate.fetch).catch((error) => {
    const isFinal = error instanceof PlatformError
      ? [400, 403, 404].includes(error.status)
      : error.code === "POLICY_DENIED";
    if (!isFinal) throw error;
  });
  if (!alike) return { text: "it could not be looked for", isKept: true };
  const now = progress.lease.deps.clock.now();
  const [from, to] = [leftAt - STORED_MS.before, Math.min(sentAt + STORED_MS.afterAnswer, leftAt + STORED_MS.most)];
  const found = alike.filter(({ id, ageMs }) =>
    from <= now - ageMs && now - ageMs <= to && !progress.steps.some(({ outcome }) => outcome.createdId === id)
  );
  if (found.length === 0) return { text: "no command like it was pending afterwards" };
  const ids = oneLine(found.map(({ id }) => id).join(", "));
  // Of several, one may be a colleague's.
  return found.length === 1 && await withdraw(progress, gate, found[0]!.ticket)
    ? { text: `a command like it (${ids}) was pending, and has been withdrawn` }
    : { text: `a command like it (${ids}) was pending, and has NOT been withdrawn`, isKept: true };
}

/** Such a step stays unknown, since what is found is only like its command. Those younger than `ageMs` are left. */
export async function withdrawUnanswered(progress: Progress, gate: Gate, ageMs = 0): Promise<void> {
  const now = progress.lease.deps.clock.now();
  const due = progress.steps.filter((step) => isUnanswered(step) && (!ageMs || now - step.outcome.leftAt! >= ageMs));
  await sideBySide(gate, due, async (step) => {
    const { text, isKept } = await takeBack(progress, gate, step);
    await progress.amend(step, { leftAt: undefined, isKept, note: `${step.outcome.note}; ${text}` });
  });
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
  await withdrawUnanswered(progress, gate);
}

/** When a person has said to go on. A device may have had the command before it was withdrawn: it gets no second. */
export async function reopenWithdrawn(progress: Progress, gate: Gate, steps: LiveStep[]): Promise<void> {
  await sideBySide(gate, steps.filter(({ status }) => status === "withdrawn"), async (step) => {
    const isStill = await gate.context.platform.queue!.withdrawal!(step.outcome.ticket!, gate.read) === "withdrawn";
    await (isStill ? progress.set(step, "not sent", { isAgain: true }) : progress.set(step, "waiting"));
  });
}
