import { distance } from "fastest-levenshtein";
import { isStopWord, stem } from "./words.ts";

/** Among shorter words, one that differs by a letter is mostly another word. */
const MIN_LETTERS = 6;

/** Returns a function that mends one slip in a word: two letters swapped, or one missing or too many. */
export function speller(stems: string[], isInUse: (term: string) => boolean): (word: string) => string {
  const known = new Set(stems);
  return (typed) => {
    const word = typed.toLowerCase();
    const term = stem(word);
    if (word.length < 4 || known.has(term) || isStopWord(word) || isInUse(term)) return typed;
    for (let at = 1; at < word.length - 1; at++) {
      const swapped = word.slice(0, at) + word[at + 1] + word[at] + word.slice(at + 2);
      if (known.has(stem(swapped))) return swapped;
    }
    if (term.length < MIN_LETTERS) return typed;
    const isMeant = (other: string) =>
      other[0] === term[0] && other.length !== term.length && distance(other, term) === 1;
    const meant = stems.find(isMeant);
    // The ending tells an order from a report, and one from many.
    return meant ? meant + (/(?:ing|ed|s)$/.exec(word.slice(term.length))?.[0] ?? "") : typed;
  };
}
