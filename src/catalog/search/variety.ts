import type { Entry } from "./entries.ts";

/** What a score loses for each better hit that is alike in this way. */
const LIKENESSES: [cost: number, keyOf: (entry: Entry) => string][] = [
  [0.3, ({ subject }) => subject],
  // Such as PUT and PATCH of one object, or two versions of one list.
  [1, ({ object, ending, owners, actions, scope }) => `${object} ${ending} ${owners} ${actions[0]} ${scope}`],
];
/** Further down, a likeness must not put what hardly matches before what does. */
const MAX_COUNTED = 3;

/** Reorders hits, given best first, so that variants of one guess do not fill the first places. The first stays. */
export function varied(hits: readonly { entry: Entry; score: number }[]): Entry[] {
  const seen = new Map<string, number>();
  return hits.map(({ entry, score }) => {
    for (const [kind, [cost, keyOf]] of LIKENESSES.entries()) {
      const key = `${kind} ${keyOf(entry)}`;
      const before = seen.get(key) ?? 0;
      seen.set(key, before + 1);
      // A platform lists jobs for the operations that people tell apart.
      if (entry.jobs.length === 0) score -= cost * Math.min(before, MAX_COUNTED);
    }
    return { entry, score };
  }).sort((a, b) => b.score - a.score).map(({ entry }) => entry);
}
