import QuickLRU from "quick-lru";

const STOP_WORDS = new Set(
  (`a an the of to for from in on at by with as and or is are was were be been being am do does did has have had ` +
    `it its this that these those there their them they i we you our your please can could would should will ` +
    `want need s t so if than then into about any some just also via using given existing specific`).split(" "),
);

/** Lower-case words; `childDevices` and `c8y_Restart` come apart, and LoRaWAN, LwM2M and IoT do not. */
export function splitWords(text: string): string[] {
  return /[^\0-~]/.test(text)
    ? text.replace(/(\p{Ll})(?=\p{Lu})(?<!\b(?:Lo|LoRa|Lw|Io))/gu, "$1 ").toLowerCase().match(
      /\p{sc=Han}|[\p{L}\p{N}]+/gu,
    ) ?? []
    // The same for ASCII, several times as fast.
    : text.replace(/([a-z])(?=[A-Z])(?<!\b(?:Lo|LoRa|Lw|Io))/g, "$1 ").toLowerCase().match(/[a-z\d]+/g) ?? [];
}

/**
 * Takes off English inflection and British spelling, so that "acknowledged" meets "acknowledge", though not a "reading" the verb "read".
 * The result need not be a word.
 */
export function stem(word: string): string {
  if (/^(id|note|reading|setting|building|warning)s?$/.test(word)) return word.replace(/s$/, "");
  if (word.length <= 3) return word;
  return word
    .replace(/(?<=...[iy])s(?=ations?$|e[sd]?$|ing$)/, "z")
    .replace(/ie[sd]$/, "y")
    .replace(/(?<![su])s$/, "")
    .replace(/(?<=[aeiouy].*)(?:ing|(?<!e)ed)$/, "")
    .replace(/(?<=..)([^aeiousl])\1$/, "$1")
    .replace(/(?<=...)e$/, "");
}

/** Of several words, the last counts. */
export function isPlural(words: string): boolean {
  return /\w\w[^sui]s$/.test(words);
}

export function isStopWord(word: string): boolean {
  return STOP_WORDS.has(word);
}

/** Documents use few words many times, and stemming them is most of the time that an index takes to build. */
const stems = new QuickLRU<string, string>({ maxSize: 10_000 });

function rememberedStem(word: string): string {
  let known = stems.get(word);
  if (known === undefined) stems.set(word, known = stem(word));
  return known;
}

/** The stems that a text is searched by. */
export function termsOf(text: string): string[] {
  return splitWords(text).filter((word) => !isStopWord(word)).map(rememberedStem);
}

/** Words that say no more than the method does, or nothing. */
const UNTELLING = new Set(termsOf(
  "get list show find retrieve fetch view see display look tell return create add make delete remove edit " +
    "modify give what which who whose when where why how me my all every each one up out not no yet still now " +
    "today yesterday tonight ago since before after between per most only other another whether use more without new",
));

/** The distinct terms that can tell one operation from another. */
export function tellingTerms(text: string): string[] {
  const terms = new Set<string>();
  for (const word of splitWords(text)) {
    const term = isStopWord(word) ? undefined : rememberedStem(word);
    if (term && !UNTELLING.has(term)) terms.add(term);
  }
  return [...terms];
}
