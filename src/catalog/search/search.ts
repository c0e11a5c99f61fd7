import type { CatalogHints, Operation, Ranking } from "../types.ts";
import { entriesOf, type Entry } from "./entries.ts";
import { type Action, type Question, readQuestion, understoodStems } from "./question.ts";
import { speller } from "./spelling.ts";
import { type Concept, Terms, type Wording } from "./terms.ts";
import { varied } from "./variety.ts";
import { vocabularyWith } from "./vocabulary.ts";

/** "Device by serial number" and "serial number of a device" differ only in their order. */
const OUT_OF_ORDER = 0.85;
/** A second name that the question says breaks the tie between operations that share their best one. */
const SECOND_NAME = 0.3;
/** What a path counts for as a name, beside the summary. */
const PATH_NAME = 0.6;
/** The gain of an operation whose subject is what the question names first: "alarms of a device" is about alarms. */
const ON_TOPIC = 0.3;
/** What is left for each word of an operation's name, and of its summary, that the question does not lead to. */
const UNSAID = { name: 0.87, summary: 0.96 };
/** The gain for having several of the question's phrases prominently, as a power of their number. */
const BREADTH = 0.3;
const PROMINENT = 0.6;
const CANDIDATES = 80;
/** How far ahead of the second a clear first is. */
const CLEAR_LEAD = 1.15;
/** A first that has less than this share of the question's phrases is a guess. */
const WEAK_SHARE = 0.3;

/** A wording as an operation has it. */
interface Found {
  wording: Wording;
  /** Where its phrase stands in the question. */
  place: number;
  prominence: number;
  score: number;
}

/** What an operation has of a question: its best wording of each concept, by first term, so that none counts twice. */
type Match = Map<string, Found>;

/**
 * Returns a function that ranks the operations for a question in plain words.
 * The score is our own, because BM25 rewards repetition and short texts, and neither means anything here.
 */
export function indexOperations(operations: readonly Operation[], hints: CatalogHints): (words: string) => Ranking {
  const vocabulary = vocabularyWith(hints.sayings);
  const entries = entriesOf(operations, hints);
  const terms = new Terms(entries, vocabulary);
  const priors = new Map(entries.map((entry) => [entry, priorOf(entry, terms)]));
  const respell = speller([...terms.prominent, ...understoodStems(vocabulary)], (term) => terms.has(term));

  return (words) => {
    const question = readQuestion(words, vocabulary, respell);
    const concepts = question.phrases.map((phrase) => terms.conceptsOf(phrase));
    const phrases = concepts.filter(({ length }) => length > 0);
    const verb = weightsOf(concepts[question.phrases.findIndex(({ isVerb }) => isVerb)]?.flat() ?? []);
    const said = weightsOf(phrases.flat(2));
    const topic = weightsOf(phrases[0]?.flat() ?? []);
    const ranked = [...matchesOf(phrases, terms)]
      .map(([entry, match]) => ({
        entry,
        match,
        score: [...match.values()].reduce((sum, { score }) => sum + score, 0),
        factor: priors.get(entry)! * likelihood(entry, question, verb) * coverage(entry, match, said) *
          (1 + ON_TOPIC * (topic.get(entry.subject) ?? 0)),
      }))
      .sort((a, b) => b.score * b.factor - a.score * a.factor)
      .slice(0, CANDIDATES)
      .map(({ entry, match, score, factor }) => ({
        entry,
        match,
        score: (score + fitOf(entry, match, terms)) * factor,
      }))
      .sort((a, b) => b.score - a.score || a.entry.operation.path.length - b.entry.operation.path.length);
    const [first, second] = ranked;
    const isWeak = !first || shareOf(question, first.match) < WEAK_SHARE;
    return {
      operations: varied(ranked).map(({ operation }) => operation),
      match: isWeak ? "weak" : first.score >= CLEAR_LEAD * (second?.score ?? 0) ? "clear" : "close",
    };
  };
}

function weightsOf(wordings: Wording[]): Map<string, number> {
  const lightestFirst = wordings.toSorted((a, b) => a.weight - b.weight);
  return new Map(lightestFirst.flatMap(({ terms, weight }) => terms.map((term) => [term, weight] as const)));
}

function matchesOf(phrases: Concept[][], terms: Terms): Map<Entry, Match> {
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
function fitOf({ summary, path, jobs }: Entry, match: Match, terms: Terms): number {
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

/** Prefers an operation that has much of the question and little else. Jobs say what one is for better than its path. */
function coverage({ path, summary, jobs }: Entry, match: Match, said: Map<string, number>): number {
  const places = new Set<number>();
  for (const { place, prominence } of match.values()) if (prominence >= PROMINENT) places.add(place);
  const breadth = (1 + places.size) ** BREADTH;
  if (jobs.length > 0) return breadth;
  const unsaid = (name: string[]) => name.filter((term) => !said.has(term)).length;
  // A long path costs nothing where the question says the whole summary.
  const inName = summary.length > 0 ? Math.min(unsaid(path), unsaid(summary)) : unsaid(path);
  return breadth * UNSAID.name ** inName * UNSAID.summary ** unsaid(summary);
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

/** People most want what serves many jobs, what the API has much of, and a short path with few ids. */
function priorOf({ operation, jobs, path, parents, subject }: Entry, terms: Terms): number {
  return (1 + jobs.length) ** 0.1 * (terms.share(subject) + 0.001) ** 0.03 * 0.98 ** (path.length + parents) *
    (operation.raw.deprecated === true ? 0.8 : 1);
}

/** How well the operation suits what the asker wants done, and to how many. */
function likelihood(entry: Entry, question: Question, verb: Map<string, number>): number {
  // The API's own verb counts whatever its method: "export" may be a POST, and "unlock" a DELETE.
  const suits = Math.max(agreement(question.actions, entry.actions), ...entry.verbs.map((own) => verb.get(own) ?? 0));
  return suits * scopeAgreement(question.scope, entry);
}

function scopeAgreement(wanted: Question["scope"], { scope, isMainList, parents }: Entry): number {
  const gain = wanted === "many" && isMainList ? 1.4 : 1;
  if (!wanted || !scope || scope === wanted) return gain;
  // The one that was named may be the parent: "temperature of a sensor".
  return gain * (wanted === "one" && parents > 0 ? 0.85 : 0.7);
}

function agreement(wanted: Action[], done: Action[]): number {
  if (wanted.length === 0) return done.includes("read") ? 1 : done.includes("delete") ? 0.5 : 0.6;
  if (wanted.some((action) => done.includes(action))) return 1;
  // People say "update the firmware" of what the API does by creating something.
  const changes = (actions: Action[]) => actions.includes("create") || actions.includes("update");
  return changes(wanted) && changes(done) ? 0.65 : 0.3;
}
