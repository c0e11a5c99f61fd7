/** What can keep a rollout from running as it is shown, as far as that is known before approval. */
import { showTime } from "../../core/mod.ts";
import type { Credential } from "../../platforms/mod.ts";
import type { ShownStep } from "../plan.ts";
import { wavesOf } from "./items.ts";
import type { Rollout } from "./options.ts";
import { nextOpen } from "./window.ts";

/** Starts are counted by the minute, which spares a look at the calendar for each item. */
const MINUTE_MS = 60_000;

/** When the rollouts end if they begin `now`, each device takes all its time, and requests take none. */
function latestEnd(rollouts: Rollout[], steps: ShownStep[], now: number, until: number): number {
  let time = now;
  for (const rollout of rollouts) {
    const { window, perMinute, timeoutMs, soakMs, haltOnAlarm, waitMs = 0 } = rollout;
    const lengthOf = (item: ShownStep[]): number =>
      item.reduce((sum, { isCommand, waitMs = 0 }) => sum + waitMs + (isCommand ? timeoutMs : 0), 0);
    const waves = wavesOf(rollout, steps, ({ item }) => item);
    time += waitMs;
    for (const [index, items] of waves.entries()) {
      for (let left = items.length; left > 0 && time <= until; left -= perMinute ?? Infinity) {
        if (window) time = nextOpen(window, time);
        if (perMinute && left > perMinute) time += MINUTE_MS;
      }
      time += items.reduce((most, item) => Math.max(most, lengthOf(item)), 0);
      if (haltOnAlarm || index < waves.length - 1) time += soakMs;
    }
  }
  return time;
}

/** `isLent` is set on a server, which goes on with a plan by itself. */
export function rolloutWarnings(
  rollouts: Rollout[],
  steps: ShownStep[],
  { credential: { expiresAt, password }, isLent, now }: { credential: Credential; isLent: boolean; now: number },
): string[] {
  const untended = steps.some(({ item, isCommand }) => item && isCommand)
    ? ", and commands that are pending neither time out nor are withdrawn"
    : "";
  const lastsBeyond = (time: number): boolean => rollouts.length > 0 && latestEnd(rollouts, steps, now, time) > time;
  return [
    !isLent && lastsBeyond(now + MINUTE_MS) &&
    `The rollout runs only while this mc8yp process does. If that exits, nothing more is sent${untended}, until the next apply or plans resume.`,
    expiresAt !== undefined && !password && lastsBeyond(expiresAt) &&
    `The owner's login ends at ${
      showTime(expiresAt)
    }, and the rollout can take longer. From then on nothing more is sent${untended}, until they sign in again.`,
  ].filter((warning) => warning !== false);
}
