import MiniSearch, { type SearchResult } from "minisearch";
import { isSafeMethod } from "../../core/mod.ts";
import type { Action, Question } from "./question.ts";
import { actionsOf, prepareVocabulary, readQuestion, tellingTerms, understoodStems } from "./question.ts";
import { listOf, textOf } from "../parse/references.ts";
import { speller } from "./spelling.ts";
import type { CatalogHints, Operation } from "../types.ts";
import { splitWords } from "./words.ts";

interface Entry {
  operation: Operation;
  actions: Action[];
  /** The terms of its summary, and of each job that it serves. */
  names: string[][];
  /** How many jobs the platform lists for it: the more, the more often it is wanted. */
  jobCount: number;
}

/** What a term counts for, by where the operation has it. */
const FIELD_WEIGHTS: Record<string, number> = { title: 1, jobs: 0.7, context: 0.3 };
/** What a term counts for, by how the question leads to it. */
const WEIGHTS = { said: 1, synonym: 0.9, misspelt: 0.8 };
/** A word that one operation happens to use must not outweigh the subject of the question. */
const RAREST_SHARE = 1 / 25;
/** "Device by serial number" and "serial number of a device" differ only in their order. */
const OUT_OF_ORDER = 0.85;
/** A second name that the question says breaks the tie between operations that share their best one. */
const SECOND_NAME = 0.3;
/** The power of its number of jobs by which an operation's score grows. */
const POPULARITY = 0.1;
const CANDIDATES = 80;

/**
 * Returns a function that ranks the operations for a question in plain words.
 * The score is our own, because BM25 rewards repetition and short texts, and neither means anything here.
 */
export function indexOperations(operations: readonly Operation[], hints: CatalogHints): (words: string) => Operation[] {
  const vocabulary = prepareVocabulary(hints.vocabulary);
  const index = new MiniSearch({
    fields: Object.keys(FIELD_WEIGHTS),
    tokenize: (terms) => terms.split(" "),
    processTerm: (term) => term,
  });
  const uses = new Map<string, number>();
  const entries = operations.map((operation, id): Entry => {
    const path = tellingTerms(operation.path.replace(/\{[^}]*\}/g, ""));
    const summary = tellingTerms(operation.summary);
    const jobs = hints.purposes?.(operation)?.split(";").map(tellingTerms) ?? [];
    const context = tellingTerms(contextOf(operation));
    index.add({ id, title: [...path, ...summary].join(" "), jobs: jobs.flat().join(" "), context: context.join(" ") });
    for (const term of new Set([path, summary, ...jobs].flat())) uses.set(term, (uses.get(term) ?? 0) + 1);
    const names = [summary.length > 0 ? summary : path, ...jobs];
    return { operation, actions: actionsDoneBy(operation), names, jobCount: jobs.length };
  });
  const rarity = (term: string) => Math.log(1 + 1 / Math.max((uses.get(term) ?? 0) / operations.length, RAREST_SHARE));

  // Keeps only terms of the index, so it cannot grow without bound.
  const knownHits = new Map<string, SearchResult[]>();
  function hitsOf(term: string): SearchResult[] {
    const hits = knownHits.get(term) ?? index.search(term);
    if (hits.length > 0) knownHits.set(term, hits);
    return hits;
  }

  const respell = speller([...uses.keys(), ...understoodStems(vocabulary)], (term) => hitsOf(term).length > 0);

  /** A word that no operation has may be the beginning of one that they do, or a worse slip than `respell` mends. */
  function corrected(term: string): [string, number][] {
    const near = term.length < 6 ? [] : index.search(term, { fuzzy: term.length > 8 ? 2 : 1, prefix: true });
    const meant = near[0]?.terms[0];
    return meant ? [[meant, WEIGHTS.misspelt]] : [];
  }

  /** A term counts once, at its best weight, however many words lead to it. */
  function weigh({ plainTerms, explainedTerms, synonyms }: Question): Map<string, number> {
    const weighted = [
      ...plainTerms.filter((term) => hitsOf(term).length === 0).flatMap(corrected),
      // One word must not count double because it takes two to explain it.
      ...synonyms.flatMap((terms) => terms.map((term) => [term, WEIGHTS.synonym / terms.length ** 0.25] as const)),
      ...[...plainTerms, ...explainedTerms].map((term) => [term, WEIGHTS.said] as const),
    ];
    return new Map(weighted.sort((a, b) => a[1] - b[1]));
  }

  return (words) => {
    const question = readQuestion(words, vocabulary, respell);
    const weights = weigh(question);
    const scores = new Map<number, number>();
    for (const [term, weight] of weights) {
      for (const { id, match } of hitsOf(term)) {
        const fieldWeight = Math.max(...match[term]!.map((field) => FIELD_WEIGHTS[field]!));
        scores.set(id, (scores.get(id) ?? 0) + weight * fieldWeight * rarity(term));
      }
    }
    /** Rewards a name that the question says in full, so that "alarms" prefers alarms to alarm definitions. */
    const fit = (name: string[]) => {
      const said = name.reduce((sum, term) => sum + rarity(term) * (weights.get(term) ?? 0), 0);
      const places = name.map((term) => question.sequence.indexOf(term)).filter((place) => place >= 0);
      const order = places.every((place, index) => place >= (places[index - 1] ?? 0)) ? 1 : OUT_OF_ORDER;
      return said && order * said * (said / name.reduce((sum, term) => sum + rarity(term), 0)) ** 2;
    };
    const bestFit = ({ names }: Entry) => {
      const [best = 0, second = 0] = names.map(fit).sort((a, b) => b - a);
      return best + SECOND_NAME * second;
    };
    return [...scores]
      .map(([id, score]) => ({ entry: entries[id]!, score, factor: likelihood(entries[id]!, question) }))
      .sort((a, b) => b.score * b.factor - a.score * a.factor)
      .slice(0, CANDIDATES)
      .map(({ entry, score, factor }) => ({ ...entry, score: (score + bestFit(entry)) * factor }))
      .sort((a, b) => b.score - a.score || a.operation.path.length - b.operation.path.length)
      .map(({ operation }) => operation);
  };
}

function contextOf({ raw, path, parameters }: Operation): string {
  const filters = parameters.filter((parameter) => parameter.in === "query").map(({ name }) => name);
  const opening = textOf(raw.description).slice(0, 160).split("<section")[0];
  return [...listOf(raw.tags), textOf(raw.operationId), path, opening, ...filters].join(" ");
}

/** Some APIs do everything by POST, so there the summary's verb counts. */
function actionsDoneBy({ method, summary }: Operation): Action[] {
  if (isSafeMethod(method)) return ["read"];
  if (method === "DELETE") return ["delete"];
  const said = actionsOf(splitWords(summary)[0]);
  return method === "POST" ? said ?? ["create", "update"] : ["update", ...said ?? []];
}

/** How likely the operation is to be meant, apart from its words. */
function likelihood({ operation, actions, jobCount }: Entry, question: Question): number {
  const isWrongScope = question.scope !== undefined && operation.method !== "POST" &&
    operation.path.endsWith("}") !== (question.scope === "one");
  return agreement(question.actions, actions) * (isWrongScope ? 0.88 : 1) * (1 + jobCount) ** POPULARITY *
    (operation.raw.deprecated === true ? 0.8 : 1);
}

function agreement(wanted: Action[], done: Action[]): number {
  if (wanted.length === 0) return done.includes("read") ? 1 : done.includes("delete") ? 0.5 : 0.7;
  if (wanted.some((action) => done.includes(action))) return 1;
  // People say "update the firmware" of what the API does by creating something.
  const changes = (actions: Action[]) => actions.includes("create") || actions.includes("update");
  return changes(wanted) && changes(done) ? 0.65 : 0.35;
}
