import SHARED from "./vocabulary.json" with { type: "json" };
import { splitWords, stem, tellingTerms } from "./words.ts";

/**
 * `vocabulary.json` serves every platform. Its `sayings` are what operators say, under a word that documents use; a
 * meaning that begins with a verb also says which method is wanted, as in "reboot the pump". Its `names` are what
 * other documents call the same thing, the likeliest first. Each line of its `kin` is words that are often, but less
 * surely, used for each other.
 */
export interface Vocabulary {
  /** Stemmed phrases, and what each can mean. */
  meanings: Map<string, string[]>;
  /** A term, and the terms of each other name for it. */
  names: Map<string, string[][]>;
  /** A term, and the terms of each word that shares a line of `kin` with it. */
  kin: Map<string, string[][]>;
}

function meaningsIn(sayings: Record<string, string>): Map<string, string[]> {
  const meanings = new Map<string, string[]>();
  for (const [meaning, phrases] of Object.entries(sayings)) {
    for (const phrase of phrases.split(", ")) {
      meanings.getOrInsert(splitWords(phrase).map(stem).join(" "), []).push(meaning);
    }
  }
  return meanings;
}

function kinIn(lines: string[]): Map<string, string[][]> {
  const kin = new Map<string, string[][]>();
  for (const line of lines) {
    const words = line.split(", ").map(tellingTerms);
    for (const word of words.filter(({ length }) => length === 1)) {
      kin.getOrInsert(word[0]!, []).push(...words.filter((other) => other !== word));
    }
  }
  return kin;
}

const KIN = kinIn(SHARED.kin);
const MEANINGS = meaningsIn(SHARED.sayings);
const NAMES = new Map(
  Object.entries(SHARED.names).map(([word, names]) => [stem(word), names.split(", ").map(tellingTerms)]),
);

/** Where a platform has a saying too, its meaning takes the place of the shared ones. */
export function vocabularyWith(ownSayings: Record<string, string> = {}): Vocabulary {
  return { meanings: new Map([...MEANINGS, ...meaningsIn(ownSayings)]), names: NAMES, kin: KIN };
}
