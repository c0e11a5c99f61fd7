import type { Vocabulary } from "./vocabulary.ts";
import { isStopWord, splitWords, stem, tellingTerms } from "./words.ts";

export type Action = "read" | "create" | "update" | "delete";

export interface Phrase {
  terms: string[];
  /** The documents' terms for each thing that it can mean. */
  meanings: string[][];
  /** It stands where the verb of an order would. */
  isVerb: boolean;
  /** It is a word such as "of" or "the", which ends a name. */
  isJoint: boolean;
}

export interface Question {
  /** In the order in which they were said. */
  phrases: Phrase[];
  /** What the asker wants done; empty when the words do not say. */
  actions: Action[];
  scope?: "one" | "many";
  /** It only names a thing, as "temperature of the freezer" does. */
  isDescription: boolean;
  hasPeriod: boolean;
  /** It picks things by a name or a property. */
  isSearch: boolean;
  wantsNew: boolean;
  wantsCount: boolean;
}

/** Words of the question from `start` up to `end`, and what the vocabulary has for them. */
interface Span {
  phrase: string;
  meanings: string[];
  start: number;
  end: number;
}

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
  [["create", "update"], "set put write save store configure move place give turn enforce allow let keep"],
  [
    ["delete"],
    "delete remove drop purge erase wipe destroy discard clean prune unassign detach unlink unbind " +
    "revoke dispose uninstall unsubscribe unregister deregister",
  ],
  [["update", "delete"], "cancel stop abort clear reject withdraw end terminate"],
];
const ACTIONS = new Map(VERBS.flatMap(([actions, verbs]) => verbs.split(" ").map((verb) => [verb, actions])));

const WRITING: Action[] = ["create", "update"];
const ASKING = /^(what|which|who|whose|when|where|why|how|is|are|was|were|did|does|do|has|have|any)$/;
const INFLECTED = /([^e]ed|ing|[^s]s)$/;
/** What people say before the verb. */
const PREAMBLE =
  /^(?:(?:please|just|now|then|can|could|would|should|will|you|i|we|d|let (?:s|us|me(?! know))|s|us|me|help|like|want|need|try|to|how (?:do|to|can|would|should)|(?:is it possible|is there a way|endpoint|api) to|bulk|batch|mass|\w{4,}(?<!p)ly) )*/;
/** A span of time is a filter's value, and names no operation. */
const PERIOD =
  /\b(?:last|past|previous|this|next) (?:\w+ )?(?:minute|hour|day|night|week|weekend|month|quarter|year)s?\b/gi;
const ABOUT_A_PERIOD =
  /\b(yesterday|today|overnight|last \w+|past|since|between|ago|history|this (morning|week|month|year)|hourly|daily)\b/i;
const SEARCHING = /\b(called|named|by (its )?(name|title|e-?mail)|search|find|look (up|for)|whose|that (are|have))\b/i;
const CREATING =
  /\b(create|add|new|register|define|onboard|provision|enroll?|set up|make an?|build|invite|generate)\b/i;
const ACTUATING = /^((turn|switch) (on|off)|start|stop|open|close)$/;
const COUNTING = /\b(how many|count|number of)\b/i;
/** "Update history of a device" orders no update. */
const VERB_AS_NAME = /^(update|install|upgrade|run|import) (history|progress|logs?|results?) (of|for) /;

/** A verb that stands apart from its particle, as in "take the sensor out". */
const SPLIT_VERB =
  /\b(take|throw|call|roll|log|sign|shut|clear|turn|switch)((?: [\w'-]+){1,4}?) (out|away|off|down|on$)\b/gi;
/** Whatever was done, the question is about who did it. */
const WHO_DID = /\bwho (?:has |last )?(?=\w+ed\b)/gi;
/** A wish that something end is an order too: "the fan shouldn't be in this group". */
const SHOULD_NOT = /\b(?:(?:should|must)(?:n t| not| no longer)|no longer (?:needs?|belongs?))\b/;
/** "Make the project public" and "make logins expire" change what is there. "Make the lamp blink" is a command. */
const MAKE_SO =
  /\bmake(?= (?!(?:an?|new|another|the) )\w+ \w| the .* (?:public|private|default|only|\w+(?:ble|ive|ed))\b)/gi;
/** "Set up a new site" changes nothing that is there. */
const A_NEW_ONE = /^\w+ (?:\w+ )?(?:a new|another) /;
/** The means is the order: "free space by deleting a file". */
const BY_DOING = /\bby (creat|delet|remov|updat|chang|disabl|enabl|renam)ing\b/gi;
const GIVEN_NAME = /\b(?:called|named|titled) (?:"[^"]*"|\S+)/g;
const EMAIL = /\b[\w.+-]+@[\w.-]*\w/g;
/** A capitalised word where a person would stand: "what can Jane see", "give Tom a role", "Anna's password". */
const PERSON = /(?<=\b(?:can|may|does|did|[Gg]ive|[Gg]rant|[Ll]et) )[A-Z][a-z]+(?= [a-z])|\b[A-Z][a-z]+(?=['’]s )/g;
/** Equipment goes by labels such as "GW-07". */
const LABEL = /\b[A-Z]{1,4}-\d+\b/g;

const IP_ADDRESS = /\b\d{1,3}(?:\.\d{1,3}){3}\b/g;

const MAX_PHRASE_WORDS = 4;
const MAX_QUESTION_CHARS = 400;

/** The actions that a verb stands for, as in "delete" or "removes". */
export function actionsOf(verb = ""): Action[] | undefined {
  return ACTIONS.get(verb) ?? ACTIONS.get(verb.replace(/s$/, ""));
}

/** The stems of the words that mean something to `readQuestion`. */
export function understoodStems(vocabulary: Vocabulary): string[] {
  return [...[...vocabulary.meanings.keys()].flatMap((phrase) => phrase.split(" ")), ...[...ACTIONS.keys()].map(stem)];
}

export function readQuestion(question: string, vocabulary: Vocabulary, respell: (word: string) => string): Question {
  const typed = question.slice(0, MAX_QUESTION_CHARS);
  const text = explainNames(typed, vocabulary).replace(/\b[a-z]+\b/gi, respell)
    .replace(PERIOD, "").replace(BY_DOING, ", $1e").replace(SPLIT_VERB, "$1 $3$2").replace(WHO_DID, "who did ")
    .replace(MAKE_SO, "edit");
  const words = splitWords(text);
  const clauses = text.split(/[,;:.?!](?:\s|$)/).map((clause) => wantedActions(splitWords(clause), vocabulary));
  const actions = [...new Set(clauses.flat())];
  const bare = withoutPreamble(words);
  const verbAt = ASKING.test(bare[0]!) || INFLECTED.test(bare[0]!) ? -1 : words.length - bare.length;
  return {
    phrases: withCommands(splitPhrases(words, vocabulary)).map(({ phrase, meanings, start, end }) => ({
      terms: tellingTerms(phrase),
      meanings: meanings.map(tellingTerms),
      isVerb: start <= verbAt && verbAt < end,
      isJoint: meanings.length + tellingTerms(phrase).length === 0,
    })),
    isDescription: actions.length === 0 && words.includes("of"),
    actions,
    hasPeriod: ABOUT_A_PERIOD.test(typed),
    isSearch: SEARCHING.test(typed),
    wantsNew: CREATING.test(typed),
    wantsCount: COUNTING.test(typed),
    // An order that names no number is for one thing: "retire the old compressor".
    scope: scopeOf(words) ?? (actions.length > 0 && !actions.includes("read") ? "one" : undefined),
  };
}

function withoutPreamble(words: string[]): string[] {
  return words.join(" ").replace(PREAMBLE, "").split(" ");
}

/** A name says nothing to the documents, but its kind does. */
function explainNames(text: string, vocabulary: Vocabulary): string {
  const isOrdinary = (word: string) =>
    tellingTerms(word).length === 0 || vocabulary.meanings.has(stem(word.toLowerCase()));
  return text.replace(GIVEN_NAME, "by name").replace(EMAIL, "someone").replace(
    PERSON,
    (name) => isOrdinary(name) ? name : `${name} someone`,
  )
    .replace(LABEL, "$& equipment").replace(IP_ADDRESS, "ip");
}

/** "Start the motor" is a command to equipment, and "start the rollout" is not. */
function withCommands(spans: Span[]): Span[] {
  const [verb, ...rest] = spans;
  const isCommand = ACTUATING.test(verb?.phrase ?? "") && rest.some(({ meanings }) => meanings.includes("device"));
  return isCommand ? [{ ...verb!, meanings: [...new Set(["write operation", ...verb!.meanings])] }, ...rest] : spans;
}

/** Takes the longest known phrase at each place. */
function splitPhrases(words: string[], vocabulary: Vocabulary): Span[] {
  const stems = words.map(stem);
  const phrases = [];
  for (let start = 0, length; start < words.length; start += length) {
    let meanings;
    for (length = Math.min(MAX_PHRASE_WORDS, words.length - start);; length--) {
      meanings = vocabulary.meanings.get(stems.slice(start, start + length).join(" "));
      if (meanings || length === 1) break;
    }
    const end = start + length;
    phrases.push({ phrase: words.slice(start, end).join(" "), meanings: meanings ?? [], start, end });
  }
  return phrases;
}

/** Only a verb in its bare form gives an order: "restart it" does, "restarted devices" and "who restarted it" do not. */
function wantedActions(clause: string[], vocabulary: Vocabulary): Action[] {
  const orderIn = (words: string[]) => {
    if (VERB_AS_NAME.test(words.join(" "))) return undefined;
    // Documents say "removes the device".
    if (/s$/.test(words[0] ?? "") && /^(an?|the)$/.test(words[1] ?? "")) return actionsOf(words[0]);
    if (words.length === 0 || INFLECTED.test(words[0]!)) return undefined;
    const { meanings } = splitPhrases(words, vocabulary)[0]!;
    const meant = meanings.flatMap((meaning) => ACTIONS.get(meaning.split(" ")[0]!) ?? []);
    return meant.length > 0 ? meant : ACTIONS.get(words[0]!) ?? (opensWithVerb(words) ? WRITING : undefined);
  };
  const words = withoutPreamble(clause);
  if (ASKING.test(words[0]!)) return ["read"];
  if (SHOULD_NOT.test(words.join(" "))) return ["update", "delete"];
  // Keywords come in any order, as in "alarm delete".
  const actions = orderIn(words) ?? (words.length === 2 ? orderIn(words.slice(1)) : undefined) ?? [];
  return actions.includes("create") && A_NEW_ONE.test(words.join(" ")) ? ["create"] : actions;
}

/** A word before an article is a verb, as in "dim the lights"; there are few verbs for reading, and we know them. */
function opensWithVerb([first = "", second = ""]: string[]): boolean {
  return tellingTerms(first).length > 0 && /^(an?|the|this|these|those|all|every|my|our)$/.test(second);
}

/** Judged by the first noun phrase: "alarms of a device" asks for many. */
function scopeOf(words: string[]): Question["scope"] {
  if (words[0] === "who" && words[1] !== "am") return "many";
  for (const word of words.join(" ").replace(/\ba (?=list|table|report|count|summary)/, "").split(" ")) {
    if (/^(a|an|this|that|one|single|specific|details?|\d+)$/.test(word)) return "one";
    if (/^(all|every|list|which|many|multiple|several|top)$/.test(word)) return "many";
    if (/..[^sui]s$/.test(word) && !isStopWord(word)) return "many";
  }
}
