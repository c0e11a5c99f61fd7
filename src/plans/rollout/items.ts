/** An item has no state of its own: it is as far as its steps are. */
import type { Rollout } from "./options.ts";

/** The rollout's items in their waves, each as its steps. Others move up for those that the approver has left out. */
export function wavesOf<Step>(rollout: Rollout, steps: Step[], itemOf: (step: Step) => number | undefined): Step[][][] {
  const byItem = Map.groupBy(steps.slice(rollout.first - 1, rollout.last), itemOf);
  byItem.delete(undefined);
  const items = [...byItem].sort(([a], [b]) => a! - b!).map(([, item]) => item);
  let start = 0;
  return rollout.sizes.map((size) => items.slice(start, start += size)).filter(({ length }) => length);
}

export const rolloutAt = (rollouts: Rollout[] = [], step: number): Rollout | undefined =>
  rollouts.find(({ first, last }) => first <= step && step <= last);
