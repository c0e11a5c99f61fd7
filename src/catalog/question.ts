import { isStopWord, splitWords, stem, termsOf } from "./words.ts";

export type Action = "read" | "create" | "update" | "delete";

/** One word or known phrase of a question. */
export interface Concept {
  terms: string[];
  /** The documents' terms for it. */
  synonyms: string[];
}

export interface Question {
  concepts: Concept[];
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
    "download export browse inspect compare plot chart graph return summarize summarise calculate",
  ],
  [
    ["create"],
    "create add new make post insert upload register send submit generate define issue import assign " +
    "attach link bind connect grant copy clone duplicate start run execute trigger schedule publish subscribe invite",
  ],
  [
    ["update"],
    "update change edit modify patch rename replace overwrite adjust correct fix mark reset enable disable " +
    "activate deactivate turn toggle lock unlock block unblock suspend increase decrease extend reduce reschedule",
  ],
  [["create", "update"], "set put write save store configure move give"],
  [
    ["delete"],
    "delete remove drop purge erase wipe destroy discard clean prune unassign detach unlink unbind " +
    "revoke uninstall unsubscribe unregister deregister",
  ],
  [["update", "delete"], "cancel stop abort clear reject"],
];
const ACTIONS = new Map(VERBS.flatMap(([actions, verbs]) => verbs.split(" ").map((verb) => [verb, actions])));

/** Verbs that say no more than the method does. */
const PLAIN_VERBS = new Set(
  termsOf("get list show find retrieve fetch view see display look tell return create add make delete remove"),
);
const ASKING = /^(what|which|who|whose|when|where|why|how|is|are|was|were|did|does|do|has|have|any)$/;
/** What people say before the verb. */
const PREAMBLE =
  /^(?:(?:please|just|now|can|could|would|should|will|you|i|we|d|let|s|us|me|help|like|want|wanna|need|try|to|how (?:do|to|can|would|should)|(?:is it possible|is there a way|way|endpoint|api) to|bulk|batch|mass|\w{4,}(?<!p)ly) )*/;
const FILLER = new Set(termsOf("what which who whose when where why how me my all every each one up out not no"));

const ENGLISH = { "how many": "count total", "number of": "count total", "get rid of": "delete", "set up": "create" };
const MAX_PHRASE_WORDS = 4;
const MAX_WORDS = 40;

export function prepareVocabulary(entries: Record<string, string> = {}): Vocabulary {
  const phrases = Object.entries({ ...ENGLISH, ...entries });
  return new Map(phrases.map(([phrase, meaning]) => [splitWords(phrase).map(stem).join(" "), meaning]));
}

/** The actions that a verb stands for, as in "Delete" or "Removes". */
export function actionsOf(verb = ""): Action[] | undefined {
  return ACTIONS.get(verb) ?? ACTIONS.get(verb.replace(/s$/, ""));
}

/** The terms that tell one operation from another. */
export function tellingTerms(text: string): string[] {
  return termsOf(text).filter((term) => !PLAIN_VERBS.has(term) && !FILLER.has(term));
}

export function readQuestion(text: string, vocabulary: Vocabulary): Question {
  const words = splitWords(text.slice(0, 1000)).slice(0, MAX_WORDS).join(" ").replace(PREAMBLE, "").split(" ");
  const phrases = splitPhrases(words, vocabulary);
  const concepts = phrases.map(({ phrase, meaning }) => ({
    terms: tellingTerms(phrase),
    synonyms: tellingTerms(meaning),
  }));
  return { concepts, actions: wantedActions(words, phrases[0]?.meaning ?? ""), scope: scopeOf(words) };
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
function wantedActions(words: string[], firstMeaning: string): Action[] {
  const [first = ""] = words;
  if (ASKING.test(first)) return ["read"];
  const meant = /(ed|ing|[^s]s)$/.test(first) ? undefined : ACTIONS.get(splitWords(firstMeaning)[0] ?? "");
  const late = words.find((word) => /^(create|update|delete|remove|list)$/.test(word));
  return meant ?? ACTIONS.get(first) ?? (words.length <= 3 ? actionsOf(late) : undefined) ?? [];
}

/** Judged by the first noun phrase: "alarms of a device" asks for many. */
function scopeOf(words: string[]): Question["scope"] {
  for (const word of words) {
    if (/^(a|an|this|that|one|single|specific|details?|\d+)$/.test(word)) return "one";
    if (/^(all|every|list|which|many|multiple|several)$/.test(word)) return "many";
    if (/..[^sui]s$/.test(word) && !isStopWord(word)) return "many";
  }
}
