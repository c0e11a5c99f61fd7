import { rolloutAt } from "../rollout/items.ts";
import type { Rollout } from "../rollout/options.ts";
import type { LiveStep, Progress } from "./progress.ts";

/** What goes in order with others of its sort: one step, or a whole rollout. */
interface Turn {
  /** How long the script waited before it. */
  waitMs?: number;
  steps: LiveStep[];
  rollout?: Rollout;
}

export const turnOf = (step: LiveStep): Turn => ({ waitMs: step.contents.waitMs, steps: [step] });

export function turnsOf({ steps, lease: { plan } }: Progress): Turn[] {
  return steps.flatMap((step): Turn | [] => {
    const rollout = rolloutAt(plan.rollouts, step.number);
    if (!rollout) return turnOf(step);
    const { first, last, waitMs } = rollout;
    return first === step.number ? { rollout, waitMs, steps: steps.slice(first - 1, last) } : [];
  });
}

/**
 * Each turn with the time from which it may go, worked out when the one before has been taken. The wait before a turn
 * that sends nothing still lies between the two that do.
 */
export function* withDueTimes(turns: Turn[]): Generator<[Turn, dueAt: number]> {
  let dueAt = 0;
  for (const turn of turns) {
    yield [turn, dueAt += turn.waitMs ?? 0];
    dueAt = turn.steps.reduce((last, { outcome }) => Math.max(last, outcome.sentAt ?? 0), 0) || dueAt;
  }
}
