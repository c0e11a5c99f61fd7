import type { Entry } from "./entries.ts";
import type { Phrase } from "./question.ts";
import { lookalikesOf, relativesOf } from "./spelling.ts";
import type { Vocabulary } from "./vocabulary.ts";
import type { Weights } from "./weights.ts";

/** One way in which the documents may put a word of the question, and what it counts for. */
export interface Wording {
  terms: string[];
  weight: number;
}

/** A word of the question, or of what it means, and then its other wordings. An operation gets credit for one. */
export type Concept = [Wording, ...Wording[]];

/** Which operations have which terms, and how a question's words lead to those. */
export class Terms {
  /** The terms of titles and jobs. */
  readonly prominent: string[];
  readonly #weights = new Map<string, Map<Entry, number>>();
  readonly #shares = new Map<string, number>();
  readonly #things: Set<string>;
  readonly #inJobs: Set<string>;
  readonly #vocabulary: Vocabulary;
  readonly #words: Weights["words"];
  readonly #inTitle: number;

  constructor(entries: readonly Entry[], vocabulary: Vocabulary, { fields, words }: Omit<Weights, "signs">) {
    const lightestFirst = (Object.keys(fields) as (keyof typeof fields)[]).sort((a, b) => fields[a] - fields[b]);
    for (const entry of entries) {
      const { summary, path } = entry;
      const jobs = entry.jobs.flat();
      for (const field of lightestFirst) {
        for (const term of field === "jobs" ? jobs : entry[field]) {
          this.#weights.getOrInsertComputed(term, () => new Map()).set(entry, fields[field]);
        }
      }
      for (const term of new Set([...path, ...summary, ...jobs])) {
        this.#shares.set(term, this.share(term) + 1 / entries.length);
      }
    }
    this.#inTitle = Math.min(fields.summary, fields.path, fields.jobs);
    for (const holders of this.#weights.values()) {
      // What most descriptions say, such as who may call, tells nothing.
      const telling = (1 - Math.log(holders.size) / Math.log(entries.length + 20)) ** words.boilerplate;
      for (const [entry, weight] of holders) if (weight < this.#inTitle) holders.set(entry, weight * telling);
    }
    this.#things = new Set(entries.filter(({ actions }) => actions.includes("read")).map(({ subject }) => subject));
    this.prominent = [...this.#shares.keys()];
    this.#inJobs = new Set(entries.flatMap(({ jobs }) => jobs.flat()));
    this.#vocabulary = vocabulary;
    this.#words = words;
  }

  has(term: string): boolean {
    return this.#weights.has(term);
  }

  /** Whether some read gives it. */
  isThing(term: string): boolean {
    return this.#things.has(term);
  }

  share(term: string): number {
    return this.#shares.get(term) ?? 0;
  }

  rarity(term: string): number {
    return Math.log(
      1 + 1 / Math.max(this.share(term), this.#words.rarestShare),
    );
  }

  /** The operations that have all the terms, each with the weight of the least prominent. */
  holders([first = "", ...others]: string[]): Iterable<[Entry, number]> {
    const all = this.#weights.get(first) ?? new Map<Entry, number>();
    if (others.length === 0) return all;
    return all.entries().map(([entry, weight]): [Entry, number] => [
      entry,
      Math.min(weight, ...others.map((term) => this.#weights.get(term)?.get(entry) ?? 0)),
    ]).filter(([, weight]) => weight > 0);
  }

  /** Only those that some operation has. */
  conceptsOf({ terms, meanings, doings, isVerb, isPlainVerb, isIdiom }: Phrase): Concept[] {
    const isOwnWord = terms.length === 1 && this.share(terms[0]!) > 0;
    const scale = isOwnWord ? this.#words.overruled : 1;
    const meant = meanings.flatMap((meaning, place) => {
      const role = doings[place] === isVerb ? 1 : isVerb ? this.#words.nounAsVerb : this.#words.verbAsNoun;
      // One word must not count double because it takes two to explain it.
      const weight = scale * role * this.#words.meaning ** (place + 1) / meaning.length ** 0.25;
      return meaning.map((term) => this.#concept(term, weight));
    });
    const own = isPlainVerb ? this.#words.plainVerb : isIdiom ? this.#words.inIdiom : 1;
    const said = terms.map((term) => this.#concept(term, own, meanings.length === 0));
    return [...said, ...meant].filter((concept) => concept.length > 1 || this.has(concept[0].terms[0]!));
  }

  #concept(term: string, weight: number, maySlip = false): Concept {
    const isTitle = (name: string[]) =>
      name.every((term) => this.share(term) > 0) &&
      (name.length === 1 || [...this.holders(name)].some(([, weight]) => weight >= this.#inTitle));
    const names = this.#vocabulary.names.get(term) ?? [];
    const kin = this.#vocabulary.kin.get(term) ?? [];
    const faint = names.filter((name) => !isTitle(name) && name.every((term) => this.has(term)));
    const isStrange = maySlip && names.length + kin.length === 0 && !this.has(term);
    const { beside, besideJobs, inUseShare } = this.#words;
    const scale = weight * (this.#inJobs.has(term) ? besideJobs : this.share(term) > inUseShare ? beside : 1);
    const each = (terms: string[], share: number) => terms.map((other) => ({ terms: [other], weight: scale * share }));
    return [
      { terms: [term], weight },
      ...names.filter(isTitle)
        .map((terms, place) => ({ terms, weight: scale * this.#words.otherName * this.#words.nextName ** place })),
      ...faint.map((terms) => ({ terms, weight: scale * this.#words.faintName })),
      ...kin.filter(isTitle).map((terms) => ({ terms, weight: scale * this.#words.kin })),
      ...each(relativesOf(term, this.prominent), this.#words.relative),
      ...isStrange ? each(lookalikesOf(term, this.prominent), this.#words.lookalike) : [],
    ];
  }
}
