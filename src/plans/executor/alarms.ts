import { isStandIn, oneLine } from "../../core/mod.ts";
import type { Gate } from "../../gate/mod.ts";
import type { LiveStep, Progress } from "./progress.ts";

/** An alarm can be stored a while after the time that it is given. */
const OVERLAP_MS = 60_000;

/** Fails the items on whose devices an alarm has been raised since they were written to. All times are the platform's. */
export class AlarmWatch {
  #seenUntil = 0;

  constructor(readonly progress: Progress, readonly gate: Gate, readonly severity: string) {}

  /** Returns the steps that it has marked. */
  async look(steps: LiveStep[]): Promise<LiveStep[]> {
    const { progress, gate } = this;
    const deviceOf = ({ contents: { impact: { deviceId } }, outcome }: LiveStep): string | undefined =>
      isStandIn(deviceId) ? progress.creatorOf(deviceId!).outcome.createdId : deviceId ?? outcome.createdId;
    const written = steps.filter(({ status, outcome }) => outcome.alarmsFrom && status !== "withdrawn");
    if (written.length === 0) return [];
    const start = written.reduce((first, { outcome }) => Math.min(first, outcome.alarmsFrom!), Infinity);
    const since = Math.max(start, this.#seenUntil - OVERLAP_MS);
    const alarms = await gate.context.platform.alarms!.raisedSince(since, this.severity, gate.fetch);
    for (const { at } of alarms) this.#seenUntil = Math.max(this.#seenUntil, at);

    const byDevice = Map.groupBy(alarms.sort((a, b) => a.at - b.at), ({ deviceId }) => deviceId);
    const marked: LiveStep[] = [];
    for (const step of written) {
      const raised = byDevice.get(deviceOf(step) ?? "")?.filter(({ at }) => at >= step.outcome.alarmsFrom!);
      if (!raised?.length || step.outcome.alarm) continue;
      // Once a person has gone past these, only later ones count.
      const alarm = oneLine(`new ${raised[0]!.severity} alarm: ${raised[0]!.text}`, 300);
      await progress.amend(step, { alarm, alarmsFrom: raised.at(-1)!.at + 1 });
      marked.push(step);
    }
    return marked;
  }
}
