import { isStopWord, splitWords, stem, termsOf } from "./words.ts";

export type Action = "read" | "create" | "update" | "delete";

export interface Question {
  /** Its own terms that the vocabulary does not explain, those that it does, and the documents' terms for those. */
  plainTerms: string[];
  explainedTerms: string[];
  synonyms: string[][];
  /** Both kinds of term, in the order in which they were said. */
  sequence: string[];
  /** What the asker wants done; empty when the words do not say. */
  actions: Action[];
  scope?: "one" | "many";
}

/** Stemmed phrases, and the documents' words for them. */
export type Vocabulary = Map<string, string>;

const VERBS: [Action[], string][] = [
  [
    ["read"],
    "get list show find retrieve fetch read search query view see display look lookup check count tell " +
    "download export browse inspect compare plot chart graph return summarize summarise calculate identify " +
    "pull trace sum total rank sort filter review analyze analyse describe explain print dump",
  ],
  [
    ["create"],
    "create add new make post insert upload register send submit generate define issue import assign " +
    "attach link bind connect grant copy clone duplicate start run execute trigger schedule publish subscribe invite " +
    "simulate backfill declare produce provide enter",
  ],
  [
    ["update"],
    "update change edit modify patch rename replace overwrite adjust correct fix mark reset enable disable " +
    "activate deactivate toggle lock unlock block unblock suspend increase decrease extend reduce reschedule",
  ],
  [["create", "update"], "set put write save store configure move place give turn enforce allow"],
  [
    ["delete"],
    "delete remove drop purge erase wipe destroy discard clean prune unassign detach unlink unbind " +
    "revoke dispose uninstall unsubscribe unregister deregister",
  ],
  [["update", "delete"], "cancel stop abort clear reject withdraw"],
];
const ACTIONS = new Map(VERBS.flatMap(([actions, verbs]) => verbs.split(" ").map((verb) => [verb, actions])));

/** Words that say no more than the method does, or nothing. */
const UNTELLING = new Set(termsOf(
  "get list show find retrieve fetch view see display look tell return create add make delete remove change edit " +
    "modify give what which who whose when where why how me my all every each one up out not no yet still now " +
    "today yesterday tonight ago since before after between per most only top other another whether use more without",
));
const WRITING: Action[] = ["create", "update"];
const ASKING = /^(what|which|who|whose|when|where|why|how|is|are|was|were|did|does|do|has|have|any)$/;
/** What people say before the verb. */
const PREAMBLE =
  /^(?:(?:please|just|now|then|can|could|would|should|will|you|i|we|d|let|s|us|me|help|like|want|need|try|to|how (?:do|to|can|would|should)|(?:is it possible|is there a way|endpoint|api) to|bulk|batch|mass|\w{4,}(?<!p)ly) )*/;
/** A span of time is a filter's value, and names no operation. */
const PERIOD =
  /\b(?:last|past|previous|this|next) (?:\w+ )?(?:minute|hour|day|night|week|weekend|month|quarter|year)s?\b/gi;

/** A verb that stands apart from its particle, as in "take the sensor out". */
const SPLIT_VERB = /\b(take|throw|call|roll|log|sign|shut|clear)((?: [\w'-]+){1,4}?) (out|away|off|down)\b/gi;
/** Whatever was done, the question is about who did it. */
const WHO_DID = /\bwho (?:has |last )?(?=\w+ed\b)/gi;
/** A wish that something end is an order too: "the fan shouldn't be in this group". */
const SHOULD_NOT = /\b(?:(?:should|must)(?:n t| not| no longer)|no longer (?:needs?|belongs?))\b/;
/** The means is the order: "free space by deleting a file". */
const BY_DOING = /\bby (creat|delet|remov|updat|chang|disabl|enabl|renam)ing\b/gi;
const EMAIL = /\b[\w.+-]+@[\w.-]*\w/g;
/** A capitalised word where a person would stand: "what can Jane see", "give Tom a role", "Anna's password". */
const PERSON = /(?<=\b(?:can|may|does|did|[Gg]ive|[Gg]rant|[Ll]et) )[A-Z][a-z]+(?= [a-z])|\b[A-Z][a-z]+(?=['’]s )/g;
/** Equipment goes by labels such as "GW-07". */
const LABEL = /\b[A-Z]{1,4}-\d+\b/g;

const ENGLISH = {
  "how many": "count",
  "number of": "count",
  "get rid of": "delete",
  "give me": "get",
  "give us": "get",
  "set up": "create",
  "take away": "delete",
  "take off": "delete",
  "take out": "delete",
  "throw away": "delete",
  "throw out": "delete",
  "call off": "cancel",
};
const MAX_PHRASE_WORDS = 4;
const MAX_QUESTION_CHARS = 400;

export function prepareVocabulary(entries: Record<string, string> = {}): Vocabulary {
  const phrases = Object.entries({ ...ENGLISH, ...entries });
  return new Map(phrases.map(([phrase, meaning]) => [splitWords(phrase).map(stem).join(" "), meaning]));
}

/** The actions that a verb stands for, as in "delete" or "removes". */
export function actionsOf(verb = ""): Action[] | undefined {
  return ACTIONS.get(verb) ?? ACTIONS.get(verb.replace(/s$/, ""));
}

/** The distinct terms that can tell one operation from another. */
export function tellingTerms(text: string): string[] {
  return [...new Set(termsOf(text))].filter((term) => !UNTELLING.has(term));
}

/** The stems of the words that mean something to `readQuestion`. */
export function understoodStems(vocabulary: Vocabulary): string[] {
  return [...[...vocabulary.keys()].flatMap((phrase) => phrase.split(" ")), ...[...ACTIONS.keys()].map(stem)];
}

export function readQuestion(question: string, vocabulary: Vocabulary, respell: (word: string) => string): Question {
  const text = explainNames(question.slice(0, MAX_QUESTION_CHARS), vocabulary).replace(/\b[a-z]+\b/gi, respell)
    .replace(PERIOD, "").replace(BY_DOING, ", $1e").replace(SPLIT_VERB, "$1 $3$2").replace(WHO_DID, "who did ");
  const words = splitWords(text);
  const phrases = splitPhrases(words, vocabulary);
  const termsIn = (texts: string[]) => tellingTerms(texts.join(" "));
  const clauses = text.split(/[,;:.?!](?:\s|$)/).map((clause) => wantedActions(splitWords(clause), vocabulary));
  return {
    plainTerms: termsIn(phrases.filter(({ meaning }) => !meaning).map(({ phrase }) => phrase)),
    explainedTerms: termsIn(phrases.filter(({ meaning }) => meaning).map(({ phrase }) => phrase)),
    synonyms: phrases.map(({ meaning }) => tellingTerms(meaning)),
    sequence: termsIn(phrases.flatMap(({ phrase, meaning }) => [phrase, meaning])),
    actions: [...new Set(clauses.flat())],
    scope: scopeOf(words),
  };
}

/** A name says nothing to the documents, but its kind does. */
function explainNames(text: string, vocabulary: Vocabulary): string {
  const isOrdinary = (word: string) => tellingTerms(word).length === 0 || vocabulary.has(stem(word.toLowerCase()));
  return text.replace(EMAIL, "someone").replace(PERSON, (name) => isOrdinary(name) ? name : `${name} someone`)
    .replace(LABEL, "$& equipment");
}

/** Takes the longest known phrase at each place. */
function splitPhrases(words: string[], vocabulary: Vocabulary): { phrase: string; meaning: string }[] {
  const stems = words.map(stem);
  const phrases = [];
  for (let start = 0, length; start < words.length; start += length) {
    let meaning;
    for (length = Math.min(MAX_PHRASE_WORDS, words.length - start);; length--) {
      meaning = vocabulary.get(stems.slice(start, start + length).join(" "));
      if (meaning !== undefined || length === 1) break;
    }
    phrases.push({ phrase: words.slice(start, start + length).join(" "), meaning: meaning ?? "" });
  }
  return phrases;
}

/** Only a verb in its bare form gives an order: "restart it" does, "restarted devices" and "who restarted it" do not. */
function wantedActions(clause: string[], vocabulary: Vocabulary): Action[] {
  const orderIn = (words: string[]) => {
    if (words.length === 0 || /([^e]ed|ing|[^s]s)$/.test(words[0]!)) return undefined;
    const [meantVerb = ""] = splitPhrases(words, vocabulary)[0]!.meaning.split(" ");
    return ACTIONS.get(meantVerb) ?? ACTIONS.get(words[0]!) ?? (opensWithVerb(words) ? WRITING : undefined);
  };
  const words = clause.join(" ").replace(PREAMBLE, "").split(" ");
  if (ASKING.test(words[0]!)) return ["read"];
  if (SHOULD_NOT.test(words.join(" "))) return ["update", "delete"];
  // Keywords come in any order, as in "alarm delete".
  return orderIn(words) ?? (words.length === 2 ? orderIn(words.slice(1)) : undefined) ?? [];
}

/** A word before an article is a verb, as in "dim the lights"; there are few verbs for reading, and we know them. */
function opensWithVerb([first = "", second = ""]: string[]): boolean {
  return tellingTerms(first).length > 0 && /^(an?|the|this|these|those|all|every|my|our)$/.test(second);
}

/** Judged by the first noun phrase: "alarms of a device" asks for many. */
function scopeOf(words: string[]): Question["scope"] {
  for (const word of words.join(" ").replace(/\ba (?=list|table|report|count|summary)/, "").split(" ")) {
    if (/^(a|an|this|that|one|single|specific|details?|\d+)$/.test(word)) return "one";
    if (/^(all|every|list|which|many|multiple|several|top)$/.test(word)) return "many";
    if (/..[^sui]s$/.test(word) && !isStopWord(word)) return "many";
  }
}
