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
    const parts = word.length > 8 && partsOf(word, (part) => part.length > 3 && isInUse(part));
    if (parts) return parts.join(" ");
    const isMeant = (other: string) =>
      other[0] === term[0] && other.length !== term.length && distance(other, term) === 1;
    const meant = stems.find(isMeant);
    // The ending tells an order from a report, and one from many.
    return meant ? meant + (/(?:ing|ed|s)$/.exec(word.slice(term.length))?.[0] ?? "") : typed;
  };
}

/** The known words that one such as `deviceprofiles` is made of, if it is. */
export function partsOf(word: string, isKnown: (term: string) => boolean): string[] | undefined {
  if (isKnown(stem(word))) return [word];
  for (let end = Math.min(word.length - 3, 20); end >= 3 && word.length < 40; end--) {
    const rest = isKnown(stem(word.slice(0, end))) && partsOf(word.slice(end), isKnown);
    if (rest) return [word.slice(0, end), ...rest];
  }
}

/** The terms that share its root, as "activation" does with "activate". */
export function relativesOf(term: string, terms: readonly string[]): string[] {
  if (term.length < MIN_LETTERS - 1) return [];
  const rootOf = (word: string) => word.slice(0, Math.max(MIN_LETTERS, word.length - 1));
  const root = rootOf(term);
  return terms.filter((other) =>
    other !== term && other.length >= MIN_LETTERS && (other.startsWith(root) || term.startsWith(rootOf(other)))
  );
}

/** What a word that nothing knows may have been, after a worse slip than `speller` mends. */
export function lookalikesOf(term: string, terms: readonly string[]): string[] {
  if (term.length < MIN_LETTERS) return [];
  return terms.filter((other) => other[0] === term[0] && distance(other, term) <= (term.length > 8 ? 2 : 1));
}
