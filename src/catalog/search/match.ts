import type { Entry } from "./entries.ts";
import type { Concept, Terms, Wording } from "./terms.ts";

/** A wording as an operation has it. */
export interface Found {
  wording: Wording;
  /** Where its phrase stands in the question. */
  place: number;
  prominence: number;
  score: number;
}

/** What an operation has of a question: its best wording of each concept, by first term, so that none counts twice. */
export type Match = Map<string, Found>;

/** "Device by serial number" and "serial number of a device" differ only in their order. */
const OUT_OF_ORDER = 0.85;
/** A second name that the question says breaks the tie between operations that share their best one. */
const SECOND_NAME = 0.3;
/** What a path counts for as a name, beside the summary. */
const PATH_NAME = 0.6;

export function matchesOf(phrases: Concept[][], terms: Terms): Map<Entry, Match> {
  const matches = new Map<Entry, Match>();
  for (const [place, concepts] of phrases.entries()) {
    for (const concept of concepts) {
      bestWordings(concept, place, terms).forEach((found, entry) => {
        const match = matches.get(entry) ?? new Map<string, Found>();
        const term = found.wording.terms[0]!;
        if (found.score > (match.get(term)?.score ?? 0)) matches.set(entry, match.set(term, found));
      });
    }
  }
  return matches;
}

function bestWordings(concept: Concept, place: number, terms: Terms): Map<Entry, Found> {
  const best = new Map<Entry, Found>();
  for (const wording of concept) {
    const worth = wording.weight * Math.max(...wording.terms.map((term) => terms.rarity(term)));
    for (const [entry, prominence] of terms.holders(wording.terms)) {
      const score = worth * prominence;
      if (score > (best.get(entry)?.score ?? 0)) best.set(entry, { wording, place, prominence, score });
    }
  }
  return best;
}

/** Rewards a name that the question says in full, so that "alarms" prefers alarms to alarm definitions. */
export function fitOf({ summary, path, jobs }: Entry, match: Match, terms: Terms): number {
  const byTerm = new Map<string, Found>();
  for (const found of match.values()) for (const term of found.wording.terms) byTerm.set(term, found);
  const fit = (name: string[]) => {
    const said = name.reduce((sum, term) => sum + terms.rarity(term) * (byTerm.get(term)?.wording.weight ?? 0), 0);
    if (said === 0) return 0;
    const places = name.flatMap((term) => byTerm.get(term)?.place ?? []);
    const order = places.every((place, index) => place >= (places[index - 1] ?? 0)) ? 1 : OUT_OF_ORDER;
    return order * said * (said / name.reduce((sum, term) => sum + terms.rarity(term), 0)) ** 2;
  };
  const [best = 0, second = 0] = [Math.max(fit(summary), PATH_NAME * fit(path)), ...jobs.map(fit)].sort((a, b) =>
    b - a
  );
  return best + SECOND_NAME * second;
}
