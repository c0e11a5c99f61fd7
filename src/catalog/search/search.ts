import { objectOf, textOf } from "../parse/references.ts";
import type { CatalogHints, Operation, Ranking } from "../types.ts";
import { askedIn } from "./asked.ts";
import { entriesOf, type Entry } from "./entries.ts";
import { type Match, matchesOf } from "./match.ts";
import { type Question, readQuestion, understoodStems } from "./question.ts";
import { signsOf, suitability } from "./signs.ts";
import { speller } from "./spelling.ts";
import { Terms } from "./terms.ts";
import { varied } from "./variety.ts";
import { vocabularyWith } from "./vocabulary.ts";
import { scoreOf, type Signs, WEIGHTS, type Weights } from "./weights.ts";

export interface Candidate {
  entry: Entry;
  match: Match;
  signs: Signs[];
}

/** Only so many, the best by their words and their method, are looked at closely. */
const CANDIDATES = 50;
/** A first that has less than this share of the question's phrases is a guess. */
const WEAK_SHARE = 0.27;
const HANDICAP = 0.5;
/** A clear first is this many times as likely as the second. */
const CLEAR_ODDS = 3;

/**
 * Returns a function that ranks the operations for a question in plain words.
 * The score is our own, because BM25 rewards repetition and short texts, and neither means anything here.
 */
export function indexOperations(operations: readonly Operation[], hints: CatalogHints): (words: string) => Ranking {
  const candidatesFor = indexCandidates(operations, hints, WEIGHTS);
  return (words) => {
    const { question, candidates } = candidatesFor(words);
    const ranked = candidates.map(({ entry, match, signs }) => {
      const score = scoreOf(signs, WEIGHTS.signs) - handicapOf(entry, question);
      return { entry, match, score };
    })
      .sort((a, b) => b.score - a.score || a.entry.operation.path.length - b.entry.operation.path.length);
    const [first, second] = ranked;
    const isWeak = !first || shareOf(question, first.match) < WEAK_SHARE;
    return {
      operations: varied(ranked).map(({ operation }) => operation),
      match: isWeak ? "weak" : !second || first.score - second.score >= Math.log(CLEAR_ODDS) ? "clear" : "close",
    };
  };
}

/** Returns a function that gives the operations which may answer a question, each with its signs not yet weighed. */
export function indexCandidates(
  operations: readonly Operation[],
  hints: CatalogHints,
  weights: Omit<Weights, "signs">,
): (words: string) => { question: Question; candidates: Candidate[] } {
  const vocabulary = vocabularyWith(hints.sayings);
  const entries = entriesOf(operations, hints);
  const terms = new Terms(entries, vocabulary, weights);
  const respell = speller([...terms.prominent, ...understoodStems(vocabulary)], (term) => terms.has(term));
  // "ThingsBoard" is neither a thing nor a board.
  const titles = [...new Set(operations.map(({ document }) => textOf(objectOf(document.spec.info).title)))];
  const products = new Set(titles.join(" ").match(/\b\w+[a-z][A-Z]\w*/g)?.map((name) => name.toLowerCase()));

  return (words) => {
    const question = readQuestion(
      words.replace(/\w+/g, (word) => products.has(word.toLowerCase()) ? "it" : word),
      vocabulary,
      respell,
    );
    const concepts = question.phrases.map((phrase) => terms.conceptsOf(phrase));
    const asked = askedIn(question, concepts, terms);
    const promising = [...matchesOf(concepts, terms)]
      .map(([entry, match]) => {
        let score = 0;
        for (const found of match.values()) score += found.score;
        // Among those that have the same words, a short name is likelier to have no others.
        const plainness = entry.jobs.length > 0 ? 1 : 0.93 ** entry.path.length;
        return { entry, match, score, promise: score * plainness * suitability(entry, asked) };
      })
      .sort((a, b) => b.promise - a.promise)
      .slice(0, CANDIDATES);
    const best = Math.max(...promising.map(({ score }) => score));
    const candidates = promising.map(({ entry, match }) => ({
      entry,
      match,
      signs: signsOf(entry, match, asked, terms, best),
    }));
    return { question, candidates };
  };
}

/** What labels cannot teach, since they accept either: a successor comes first, and "clear" rather keeps than deletes. */
function handicapOf({ isDeprecated, actions }: Entry, question: Question): number {
  const mayKeep = question.actions.includes("update") && !actions.includes("update") && actions.includes("delete");
  return HANDICAP * (+isDeprecated + +mayKeep);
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
