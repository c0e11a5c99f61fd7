import FITTED from "./weights.json" with { type: "json" };

/** A number for each sign in `signs.ts`: how much of it an operation shows, or what it counts for. */
export type Signs = Record<string, number>;

export interface Weights {
  /** What a term counts for, by where the operation has it. */
  fields: Record<"path" | "summary" | "jobs" | "kinds" | "labels" | "context" | "details" | "fields", number>;
  /** What a term counts for, by how the question leads to it. Each further meaning or name counts for less. */
  words: {
    meaning: number;
    otherName: number;
    nextName: number;
    /** Another name that no operation has in a prominent place. */
    faintName: number;
    kin: number;
    relative: number;
    lookalike: number;
    /** Another name of a word that the API itself uses. */
    beside: number;
    /** Another name of a word that the platform's jobs have. */
    besideJobs: number;
    /** A meaning of such a word: where an API has containers, "container" does not stand for a device. */
    overruled: number;
    /** A verb such as "change", where the API has it as a noun. */
    plainVerb: number;
    /** A word of a saying, such as "log" in "log in". */
    inIdiom: number;
    /** A meaning that is a thing to do, of a word that is not the verb; and the reverse. */
    verbAsNoun: number;
    nounAsVerb: number;
    /** How fast a word of the descriptions loses weight as more operations have it. */
    boilerplate: number;
    /** An API that has a word in this share of its titles means it, and its other names are likelier other things. */
    inUseShare: number;
    /** A word that one operation happens to use must not outweigh the subject of the question. */
    rarestShare: number;
  };
  /** A score is the sum of weight times amount, and the logarithm of the odds that the operation is the one. */
  signs: Signs;
}

/** `bench/search/fit.ts` writes them. They are fitted together, and some mainly offset others. */
export const WEIGHTS: Weights = FITTED;

export function scoreOf(groups: Signs[], weights: Signs): number {
  let sum = 0;
  for (const amounts of groups) for (const name in amounts) sum += amounts[name]! * (weights[name] ?? 0);
  return sum;
}
