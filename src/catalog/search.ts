import MiniSearch from "minisearch";
import { isSafeMethod } from "../api/mod.ts";
import { type Action, actionsOf, prepareVocabulary, type Question, readQuestion, tellingTerms } from "./question.ts";
import { listOf, textOf } from "./references.ts";
import type { Lore, Operation } from "./types.ts";
import { splitWords } from "./words.ts";

interface Entry {
  operation: Operation;
  actions: Action[];
  /** The terms of its path, of its summary, and of each job that it serves. */
  names: string[][];
  isEveryday: boolean;
}

/** Scores by position in the list of operations. */
type Scores = Map<number, number>;

const FIELD_BOOSTS = { name: 1, jobs: 1, context: 0.3 };
/** A word's presence counts; how often it is repeated, and how long the field is, hardly do. */
const BM25 = { k: 0.4, b: 0.3, d: 0 };
const SYNONYM_WEIGHT = 0.9;
const MISSPELLING_WEIGHT = 0.8;
const CANDIDATES = 80;

/** Returns a function that ranks the operations for a question in plain words. */
export function indexOperations(operations: readonly Operation[], lore: Lore): (words: string) => Operation[] {
  const vocabulary = prepareVocabulary(lore.vocabulary);
  const index = new MiniSearch({
    fields: Object.keys(FIELD_BOOSTS),
    tokenize: (terms) => terms.split(" "),
    processTerm: (term) => term,
    searchOptions: { boost: FIELD_BOOSTS, bm25: BM25 },
  });
  const operationsWith = new Map<string, number>();
  const entries = operations.map((operation, id): Entry => {
    const jobs = lore.purposes?.(operation)?.split(/[;,]/) ?? [];
    const names = [operation.path.replace(/\{[^}]*\}/g, ""), operation.summary, ...jobs].map(distinctTerms);
    const [name, jobTerms] = [names.slice(0, 2), names.slice(2)].map((part) => [...new Set(part.flat())].join(" "));
    index.add({ id, name, jobs: jobTerms, context: distinctTerms(contextOf(operation)).join(" ") });
    for (const term of new Set(names.flat())) operationsWith.set(term, (operationsWith.get(term) ?? 0) + 1);
    return { operation, actions: actionsDoneBy(operation), names, isEveryday: jobs.length > 0 };
  });
  const rarity = (term: string) => Math.log(1 + operations.length / (operationsWith.get(term) ?? 1));

  // Holds only terms of the index, so it cannot grow without bound.
  const known = new Map<string, Scores>();
  function scoresOf(term: string, mayBeMisspelt: boolean): Scores {
    const search = (options?: object) => index.search(term, options);
    // Rarity is judged over all fields together, so that a common word cannot pass for rare in one of them.
    const scaled = (hits: ReturnType<typeof search>, weight: number): Scores =>
      new Map(hits.map(({ id, score, terms, match }) => {
        const boost = Math.max(...match[terms[0]!]!.map((field) => FIELD_BOOSTS[field as keyof typeof FIELD_BOOSTS]));
        return [id, weight * boost * rarity(terms[0]!) * (0.8 + 0.2 * score / hits[0]!.score)];
      }));
    const exact = known.get(term) ?? scaled(search(), 1);
    if (exact.size > 0) known.set(term, exact);
    if (exact.size > 0 || !mayBeMisspelt || term.length < 5) return exact;
    return scaled(search({ fuzzy: term.length > 8 ? 2 : 1, prefix: true }), MISSPELLING_WEIGHT);
  }

  return (words) => {
    const question = readQuestion(words, vocabulary);
    const weights = termWeights(question);
    const totals: Scores = new Map();
    for (const [term, { weight, isUnexplained }] of weights) {
      for (const [id, score] of scoresOf(term, isUnexplained)) totals.set(id, (totals.get(id) ?? 0) + weight * score);
    }
    /** How much of one of its names the question says, so that "alarms" prefers alarms to alarm definitions. */
    const fit = (name: string[]) => {
      let [said, whole] = [0, 0];
      for (const term of name) {
        said += rarity(term) * (weights.get(term)?.weight ?? 0);
        whole += rarity(term);
      }
      return said && said * (said / whole) ** 2;
    };
    return [...totals]
      .map(([id, score]) => ({ entry: entries[id]!, score, factor: likelihood(entries[id]!, question) }))
      .sort((a, b) => b.score * b.factor - a.score * a.factor)
      .slice(0, CANDIDATES)
      .map(({ entry, score, factor }) => ({ entry, score: (score + Math.max(...entry.names.map(fit))) * factor }))
      .sort((a, b) => b.score - a.score)
      .map(({ entry }) => entry.operation);
  };
}

function distinctTerms(text: string): string[] {
  return [...new Set(tellingTerms(text))];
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

/** A term counts once, however many words of the question lead to it. */
function termWeights({ concepts }: Question): Map<string, { weight: number; isUnexplained: boolean }> {
  const weights = new Map<string, { weight: number; isUnexplained: boolean }>();
  for (const term of concepts.flatMap(({ synonyms }) => synonyms)) {
    weights.set(term, { weight: SYNONYM_WEIGHT, isUnexplained: false });
  }
  for (const { terms, synonyms } of concepts) {
    for (const term of terms) weights.set(term, { weight: 1, isUnexplained: synonyms.length === 0 });
  }
  return weights;
}

/** How likely the operation is to be meant, apart from its words. */
function likelihood({ operation, actions, isEveryday }: Entry, question: Question): number {
  const isOrder = question.actions.some((action) => action !== "read");
  let factor = isEveryday ? 1.25 : 1;
  if (question.actions.length === 0) factor *= actions.includes("read") ? 1 : 0.7;
  else if (!question.actions.some((action) => actions.includes(action))) {
    factor *= isOrder && !actions.includes("read") && !actions.includes("delete") ? 0.6 : 0.4;
  }
  if (question.scope && operation.method !== "POST") {
    if (operation.path.endsWith("}") !== (question.scope === "one")) factor *= 0.88;
  }
  return operation.raw.deprecated === true ? factor * 0.8 : factor;
}
