import type { CatalogHints } from "../types.ts";
import WEIGHTS from "./weights.json" with { type: "json" };

/** A number for each sign in `signs.ts`: how much of it an operation shows, or what it counts for. */
export type Signs = Record<string, number>;

export interface Weights {
  /** What a term counts for, by where the operation has it. */
  fields: Record<"path" | "summary" | "jobs" | "kinds" | "labels" | "context" | "details", number>;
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
    /** A meaning of such a word: where an API has containers, "container" does not stand for a device. */
    overruled: number;
    /** An API that has a word in this share of its titles means it, and its other names are likelier other things. */
    inUseShare: number;
    /** A word that one operation happens to use must not outweigh the subject of the question. */
    rarestShare: number;
  };
  /** Each multiplies a score by e to the power of weight times amount. A sign that is not named counts for nothing. */
  traits: Signs;
  signs: Signs;
  /** How far ahead of the second a clear first is. */
  clearLead: number;
}

/**
 * A platform's jobs say much that otherwise has to be guessed from the shape of its document. The weights for a document
 * alone were fitted together, and some mainly offset others.
 */
export function weightsFor({ purposes }: CatalogHints): Weights {
  return purposes ? WEIGHTS.withJobs : WEIGHTS.documentAlone;
}

export function factorOf(amounts: Signs, weights: Signs): number {
  let sum = 0;
  for (const name in weights) sum += weights[name]! * amounts[name]!;
  return Math.exp(sum);
}
