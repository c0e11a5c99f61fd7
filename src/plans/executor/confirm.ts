import { amendWrite } from "../../audit/mod.ts";
import { oneLine } from "../../core/mod.ts";
import type { Gate } from "../../gate/mod.ts";
import type { Confirmation } from "../../platforms/mod.ts";
import { rolloutAt } from "../rollout/items.ts";
import { showDuration } from "../rollout/options.ts";
import type { LiveStep, Progress } from "./progress.ts";
import { sideBySide } from "./side_by_side.ts";
import { withdraw } from "./withdraw.ts";

/** After this a plain plan's step stays `sent`. The device can still carry it out. */
const WATCH_MS = 3_600_000;

type Ending = Omit<Confirmation, "status"> & { status: Confirmation["status"] | "sent" };

/** How a rollout's step ends when its device has had its time. */
async function timedOut(progress: Progress, gate: Gate, step: LiveStep, timeoutMs: number): Promise<Ending> {
  const late = `within ${showDuration(timeoutMs)}`;
  if (await withdraw(progress, gate, step.outcome.ticket!)) {
    return { status: "failed", text: `no report ${late}, so it was withdrawn` };
  }
  const [report] = await gate.context.platform.queue!.poll([step.outcome.ticket!], gate.read);
  if (!report) return { status: "unknown", text: `no report ${late}, and it could not be withdrawn` };
  return report.lacks ? { ...report, status: "failed" } : report;
}

/** Asks the platform about the steps that wait for a device, and records what it says. Returns those that have ended. */
export async function confirm(progress: Progress, gate: Gate): Promise<LiveStep[]> {
  const { deps: { store, clock }, plan } = progress.lease;
  const waiting = progress.steps.filter(({ status }) => status === "waiting");
  if (waiting.length === 0) return [];
  const reports = await gate.context.platform.queue!.poll(waiting.map(({ outcome }) => outcome.ticket!), gate.read);
  const ended: LiveStep[] = [];
  await sideBySide(gate, [...waiting.entries()], async ([index, step]) => {
    const { ticket: _, ...outcome } = step.outcome;
    const rollout = rolloutAt(plan.rollouts, step.number);
    let ending: Ending | undefined = rollout && reports[index]?.lacks ? undefined : reports[index];
    if (!ending && clock.now() - outcome.sentAt! > (rollout?.timeoutMs ?? WATCH_MS)) {
      ending = rollout
        ? await timedOut(progress, gate, step, rollout.timeoutMs)
        : { status: "sent", text: "still queued after an hour; it is no longer watched" };
    }
    if (!ending) return;
    const { status, result, text, lacks } = ending;
    const note = oneLine(lacks ? `${text}, but ${lacks}` : text, 400);
    await amendWrite(store, outcome.place!, { status, note });
    await progress.set(step, status, { ...outcome, note, result, endedAt: clock.now() });
    ended.push(step);
  });
  return ended;
}
