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
  readonly #inJobs: Set<string>;
  readonly #vocabulary: Vocabulary;
  readonly #words: Weights["words"];
  readonly #inTitle: number;

  constructor(entries: readonly Entry[], vocabulary: Vocabulary, { fields, words }: Weights) {
    for (const entry of entries) {
      const { details, context, labels, kinds, summary, path } = entry;
      const jobs = entry.jobs.flat();
      for (const [field, terms] of Object.entries({ details, context, labels, kinds, jobs, summary, path })) {
        const weight = fields[field as keyof typeof fields];
        for (const term of terms) {
          const holders = this.#weights.getOrInsertComputed(term, () => new Map());
          holders.set(entry, Math.max(weight, holders.get(entry) ?? 0));
        }
      }
      for (const term of new Set([...path, ...summary, ...jobs])) {
        this.#shares.set(term, this.share(term) + 1 / entries.length);
      }
    }
    this.prominent = [...this.#shares.keys()];
    this.#inJobs = new Set(entries.flatMap(({ jobs }) => jobs.flat()));
    this.#vocabulary = vocabulary;
    this.#words = words;
    this.#inTitle = fields.summary;
  }

  has(term: string): boolean {
    return this.#weights.has(term);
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
  conceptsOf({ terms, meanings }: Phrase): Concept[] {
    const isOwnWord = terms.length === 1 && this.share(terms[0]!) > 0;
    const scale = isOwnWord ? this.#words.overruled : 1;
    const meant = meanings.flatMap((meaning, place) =>
      // One word must not count double because it takes two to explain it.
      meaning.map((term) => this.#concept(term, scale * this.#words.meaning ** (place + 1) / meaning.length ** 0.25))
    );
    const said = terms.map((term) => this.#concept(term, 1, meanings.length === 0));
    return [...said, ...meant].filter((concept) => concept.length > 1 || this.has(concept[0].terms[0]!));
  }

  #concept(term: string, weight: number, maySlip = false): Concept {
    // The platform has said where this word leads.
    if (this.#inJobs.has(term)) return [{ terms: [term], weight }];
    const isTitle = (name: string[]) =>
      name.every((term) => this.share(term) > 0) &&
      (name.length === 1 || [...this.holders(name)].some(([, weight]) => weight >= this.#inTitle));
    const names = this.#vocabulary.names.get(term) ?? [];
    const kin = this.#vocabulary.kin.get(term) ?? [];
    const faint = names.filter((name) => !isTitle(name) && name.every((term) => this.has(term)));
    const isStrange = maySlip && names.length + kin.length === 0 && !this.has(term);
    const scale = weight * (this.share(term) > this.#words.inUseShare ? this.#words.beside : 1);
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
