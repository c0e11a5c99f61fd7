import type { CatalogHints, Operation, Ranking } from "../types.ts";
import { askedIn } from "./asked.ts";
import { entriesOf } from "./entries.ts";
import { fitOf, type Match, matchesOf } from "./match.ts";
import { type Question, readQuestion, understoodStems } from "./question.ts";
import { signsOf, suitability, traitsOf } from "./signs.ts";
import { speller } from "./spelling.ts";
import { Terms } from "./terms.ts";
import { varied } from "./variety.ts";
import { vocabularyWith } from "./vocabulary.ts";
import { factorOf, weightsFor } from "./weights.ts";

/** Only so many, the best by their words and their method, are looked at closely. */
const CANDIDATES = 80;
/** A first that has less than this share of the question's phrases is a guess. */
const WEAK_SHARE = 0.3;

/**
 * Returns a function that ranks the operations for a question in plain words.
 * The score is our own, because BM25 rewards repetition and short texts, and neither means anything here.
 */
export function indexOperations(operations: readonly Operation[], hints: CatalogHints): (words: string) => Ranking {
  const vocabulary = vocabularyWith(hints.sayings);
  const weights = weightsFor(hints);
  const entries = entriesOf(operations, hints);
  const terms = new Terms(entries, vocabulary, weights);
  const priors = new Map(entries.map((entry) => [entry, factorOf(traitsOf(entry, terms), weights.traits)]));
  const respell = speller([...terms.prominent, ...understoodStems(vocabulary)], (term) => terms.has(term));

  return (words) => {
    const question = readQuestion(words, vocabulary, respell);
    const concepts = question.phrases.map((phrase) => terms.conceptsOf(phrase));
    const asked = askedIn(question, concepts);
    const ranked = [...matchesOf(concepts, terms)]
      .map(([entry, match]) => {
        const score = [...match.values()].reduce((sum, { score }) => sum + score, 0);
        return { entry, match, score, promise: score * priors.get(entry)! * suitability(entry, asked) };
      })
      .sort((a, b) => b.promise - a.promise)
      .slice(0, CANDIDATES)
      .map(({ entry, match, score }) => {
        const factor = priors.get(entry)! * factorOf(signsOf(entry, match, asked), weights.signs);
        return { entry, match, score: (score + fitOf(entry, match, terms)) * factor };
      })
      .sort((a, b) => b.score - a.score || a.entry.operation.path.length - b.entry.operation.path.length);
    const [first, second] = ranked;
    const isWeak = !first || shareOf(question, first.match) < WEAK_SHARE;
    return {
      operations: varied(ranked).map(({ operation }) => operation),
      match: isWeak ? "weak" : first.score >= weights.clearLead * (second?.score ?? 0) ? "clear" : "close",
    };
  };
}

/** How much of the question the match explains, from 0 to 1. */
function shareOf({ phrases }: Question, match: Match): number {
  const byPhrase = Map.groupBy(match.values(), ({ place }) => place).values();
  const explained = byPhrase.map((all) =>
    Math.max(...all.map(({ wording, prominence }) => wording.weight * prominence))
  );
  const telling = phrases.filter(({ terms, meanings }) => [terms, ...meanings].flat().some((term) => /\D/.test(term)));
  return explained.reduce((sum, share) => sum + share, 0) / Math.max(telling.length, 1);
}
