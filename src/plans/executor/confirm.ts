import { amendWrite } from "../../audit/mod.ts";
import { oneLine } from "../../core/mod.ts";
import type { Gate } from "../../gate/mod.ts";
import type { LiveStep, Progress } from "./progress.ts";

/** After this a step stays `sent`. The device can still carry it out. */
const WATCH_MS = 3_600_000;

/** Asks the platform about the steps that wait for a device, and records what it says. Returns those that have ended. */
export async function confirm(progress: Progress, gate: Gate): Promise<LiveStep[]> {
  const { store, clock } = progress.lease.deps;
  const waiting = progress.steps.filter(({ status }) => status === "waiting");
  if (waiting.length === 0) return [];
  const reports = await gate.context.platform.queue!.poll(waiting.map(({ outcome }) => outcome.ticket!), gate.read);
  for (const [index, step] of waiting.entries()) {
    const { ticket: _, ...outcome } = step.outcome;
    const late = {
      status: "sent",
      text: "still queued after an hour; it is no longer watched",
      result: undefined,
    } as const;
    const report = reports[index] ?? (clock.now() - outcome.sentAt! > WATCH_MS ? late : undefined);
    if (!report) continue;
    const { status, result } = report;
    const note = oneLine(report.text, 400);
    await amendWrite(store, outcome.place!, { status, note });
    await progress.set(step, status, { ...outcome, note, result });
  }
  return waiting.filter(({ status }) => status !== "waiting");
}
