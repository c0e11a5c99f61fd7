import type { Entry } from "./entries.ts";
import type { Phrase } from "./question.ts";
import { lookalikesOf, relativesOf } from "./spelling.ts";
import type { Vocabulary } from "./vocabulary.ts";

/** One way in which the documents may put a word of the question, and what it counts for. */
export interface Wording {
  terms: string[];
  weight: number;
}

/** A word of the question, or of what it means, and then its other wordings. An operation gets credit for one. */
export type Concept = [Wording, ...Wording[]];

/** What a term counts for, by where the operation has it. */
const FIELD_WEIGHTS = { path: 1, summary: 0.7, jobs: 0.7, kinds: 0.7, labels: 0.55, context: 0.35, details: 0.3 };
/** What a term counts for, by how the question leads to it. Each further meaning or name counts for less. */
const WEIGHTS = {
  meaning: 0.9,
  otherName: 0.95,
  nextName: 0.8,
  /** Another name that no operation has in a prominent place. */
  faintName: 0.6,
  kin: 0.5,
  relative: 0.7,
  lookalike: 0.8,
  /** Another name of a word that the API itself uses. */
  beside: 0.7,
  /** A meaning of such a word: where an API has containers, "container" does not stand for a device. */
  overruled: 0.4,
};
/**
 * A word that one operation happens to use must not outweigh the subject of the question. Jobs have many such words; in
 * a document alone a rare one says more.
 */
const RAREST_SHARE = { withJobs: 1 / 25, without: 1 / 60 };
/** An API that has a word in this share of its titles means it, and its other names are likelier other things. */
const IN_USE_SHARE = 1 / 100;

/** Which operations have which terms, and how a question's words lead to those. */
export class Terms {
  /** The terms of titles and jobs. */
  readonly prominent: string[];
  readonly #weights = new Map<string, Map<Entry, number>>();
  readonly #shares = new Map<string, number>();
  readonly #inJobs: Set<string>;
  readonly #vocabulary: Vocabulary;

  constructor(entries: readonly Entry[], vocabulary: Vocabulary) {
    for (const entry of entries) {
      const { details, context, labels, kinds, summary, path } = entry;
      const jobs = entry.jobs.flat();
      // The weightiest field comes last.
      for (const [field, terms] of Object.entries({ details, context, labels, kinds, jobs, summary, path })) {
        const weight = FIELD_WEIGHTS[field as keyof typeof FIELD_WEIGHTS];
        for (const term of terms) this.#weights.getOrInsertComputed(term, () => new Map()).set(entry, weight);
      }
      for (const term of new Set([...path, ...summary, ...jobs])) {
        this.#shares.set(term, this.share(term) + 1 / entries.length);
      }
    }
    this.prominent = [...this.#shares.keys()];
    this.#inJobs = new Set(entries.flatMap(({ jobs }) => jobs.flat()));
    this.#vocabulary = vocabulary;
  }

  has(term: string): boolean {
    return this.#weights.has(term);
  }

  share(term: string): number {
    return this.#shares.get(term) ?? 0;
  }

  rarity(term: string): number {
    return Math.log(
      1 + 1 / Math.max(this.share(term), this.#inJobs.size ? RAREST_SHARE.withJobs : RAREST_SHARE.without),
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
    // A platform that lists jobs has its own sayings too, and they use the API's words on purpose.
    const isOwnWord = this.#inJobs.size === 0 && terms.length === 1 && this.share(terms[0]!) > 0;
    const scale = isOwnWord ? WEIGHTS.overruled : 1;
    const meant = meanings.flatMap((meaning, place) =>
      // One word must not count double because it takes two to explain it.
      meaning.map((term) => this.#concept(term, scale * WEIGHTS.meaning ** (place + 1) / meaning.length ** 0.25))
    );
    const said = terms.map((term) => this.#concept(term, 1, meanings.length === 0));
    return [...said, ...meant].filter((concept) => concept.length > 1 || this.has(concept[0].terms[0]!));
  }

  #concept(term: string, weight: number, maySlip = false): Concept {
    // The platform has said where this word leads.
    if (this.#inJobs.has(term)) return [{ terms: [term], weight }];
    const isTitle = (name: string[]) =>
      name.every((term) => this.share(term) > 0) &&
      (name.length === 1 || [...this.holders(name)].some(([, weight]) => weight >= FIELD_WEIGHTS.summary));
    const names = this.#vocabulary.names.get(term) ?? [];
    const kin = this.#vocabulary.kin.get(term) ?? [];
    const faint = names.filter((name) => !isTitle(name) && name.every((term) => this.has(term)));
    const isStrange = maySlip && names.length + kin.length === 0 && !this.has(term);
    const scale = weight * (this.share(term) > IN_USE_SHARE ? WEIGHTS.beside : 1);
    const each = (terms: string[], share: number) => terms.map((other) => ({ terms: [other], weight: scale * share }));
    return [
      { terms: [term], weight },
      ...names.filter(isTitle)
        .map((terms, place) => ({ terms, weight: scale * WEIGHTS.otherName * WEIGHTS.nextName ** place })),
      ...faint.map((terms) => ({ terms, weight: scale * WEIGHTS.faintName })),
      ...kin.filter(isTitle).map((terms) => ({ terms, weight: scale * WEIGHTS.kin })),
      ...each(relativesOf(term, this.prominent), WEIGHTS.relative),
      ...isStrange ? each(lookalikesOf(term, this.prominent), WEIGHTS.lookalike) : [],
    ];
  }
}
