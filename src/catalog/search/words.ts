const STOP_WORDS = new Set(
  (`a an the of to for from in on at by with as and or is are was were be been being am do does did has have had ` +
    `it its this that these those there their them they i we you our your please can could would should will ` +
    `want need s t so if than then into about any some just also via using given existing specific`).split(" "),
);

/** Lower-case words; `childDevices` and `c8y_Restart` come apart. */
export function splitWords(text: string): string[] {
  return text.replace(/(\p{Ll})(?=\p{Lu})/gu, "$1 ").toLowerCase().match(/\p{sc=Han}|[\p{L}\p{N}]+/gu) ?? [];
}

/**
 * Takes off English inflection, so that "acknowledged" meets "acknowledge", though not a "reading" the verb "read".
 * The result need not be a word.
 */
export function stem(word: string): string {
  if (/^(id|reading|setting|building|warning)s?$/.test(word)) return word.replace(/s$/, "");
  if (word.length <= 3) return word;
  return word
    .replace(/ie[sd]$/, "y")
    .replace(/(?<![su])s$/, "")
    .replace(/(?<=[aeiouy].*)(?:ing|(?<!e)ed)$/, "")
    .replace(/(?<=..)([^aeiousl])\1$/, "$1")
    .replace(/(?<=...)e$/, "");
}

export function isStopWord(word: string): boolean {
  return STOP_WORDS.has(word);
}

/** The stems that a text is searched by. */
export function termsOf(text: string): string[] {
  return splitWords(text).filter((word) => !isStopWord(word)).map(stem);
}
