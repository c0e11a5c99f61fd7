import { rephrase } from "./rephrase.ts";
import { type Action, ACTIONS, actionsOf, isPlainVerb } from "./verbs.ts";
import type { Vocabulary } from "./vocabulary.ts";
import { isPlural, isStopWord, splitWords, stem, tellingTerms } from "./words.ts";

export interface Phrase {
  terms: string[];
  /** The documents' terms for each thing that it can mean. */
  meanings: string[][];
  /** Which of the meanings are things to do. */
  doings: boolean[];
  /** It is the verb of an order. */
  isVerb: boolean;
  /** It is one that says no more than a method does. */
  isPlainVerb: boolean;
  isPlural: boolean;
  /** It is several words that together mean something else. */
  isIdiom: boolean;
  /** It is a word after which an order names what is to be made: "as a secret", "a new release". */
  announces: boolean;
  /** It is a word such as "to" or "from". */
  isDirection: boolean;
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
  wantsIds: boolean;
}

/** Words of the question from `start` up to `end`, and what the vocabulary has for them. */
interface Span {
  phrase: string;
  meanings: string[];
  start: number;
  end: number;
}

const WRITING: Action[] = ["create", "update"];
const ASKING = /^(what|which|who|whose|when|where|why|how|is|are|was|were|did|does|do|has|have|any)$/;
const INFLECTED = /([^e]ed|ing|[^s]s)$/;
/** What people say before the verb. */
const PREAMBLE =
  /^(?:(?:please|always|just|now|then|can|could|would|should|will|you|i|we|d|let (?:s|us|me(?! know))|s|us|me|help|like|want|need|try|to|how (?:do|to|can|would|should)|(?:is it possible|is there a way|endpoint|api) to|bulk|batch|mass|force(?= (?:install|start|update|delete|push|sync))|pre|re(?! enable| run)|\w{4,}(?<!p)ly) )*/;
const ABOUT_A_PERIOD =
  /\b(yesterday|today|overnight|last \w+|past|since|between|ago|history|this (morning|week|month|year)|hourly|daily)\b/i;
const SEARCHING = /\b(called|named|by (its )?(name|title|e-?mail)|search|find|look (up|for)|whose|that (are|have))\b/i;
const DIRECTION = /^(to|from|into|onto|in|on|off|out of|with|under)$/;
const ARTICLE = /^(an?|the|this|these|those|all|every|my|our)$/;
const CREATING =
  /\b(create|add|new|register|define|onboard|provision|enroll?|set up|make an?|build|invite|generate)\b/i;
const ALSO_NOUN = /^(register|load|schedule|run|link|issue|set|store|trigger|lock|block|patch|push|record|log)$/;
const ACTUATING = /^((turn|switch) (on|off)|start|stop|open|close)$/;
const ADJUSTING = /^(set|change|adjust|increase|decrease|raise|lower|reduce)$/;
const COUNTING = /\b(how many|count|number of)\b/i;
/** "Update history of a device" orders no update. */
const VERB_AS_NAME =
  /^(update|install|upgrade|run|import|write) (history|progress|logs?\b|results?|\w+s (sent|\w+ed) (?!as|with|to|in))/;

/** A wish that something end is an order too: "the fan shouldn't be in this group". */
const SHOULD_NOT =
  /\b(?:(?:should|must)(?:n t| not| no longer)|no longer (?:needs?|belongs?)|^(?:don t|do not|never) (?:let|allow))\b/;
/** A wish is an order: "new devices should get this release". */
const SHOULD = /(?<!that |which )\b(?:should|must)\b(?! i\b| we\b)/;
/** "Set up a new site" changes nothing that is there. */
const A_NEW_ONE = /^\w+ (?:\w+ )?(?:a new|another) /;

const MAX_PHRASE_WORDS = 4;
const MAX_QUESTION_CHARS = 400;

/** The stems of the words that mean something to `readQuestion`. */
export function understoodStems(vocabulary: Vocabulary): string[] {
  return [...[...vocabulary.meanings.keys()].flatMap((phrase) => phrase.split(" ")), ...[...ACTIONS.keys()].map(stem)];
}

export function readQuestion(question: string, vocabulary: Vocabulary, respell: (word: string) => string): Question {
  const typed = question.slice(0, MAX_QUESTION_CHARS);
  const text = rephrase(typed, vocabulary, respell);
  const words = splitWords(text);
  const clauses = text.split(/[,;:.?!](?:\s|$)/).map((clause) => wantedActions(splitWords(clause), vocabulary));
  const actions = [...new Set(clauses.flat())];
  const bare = withoutPreamble(words);
  const isOrder = !ASKING.test(bare[0]!) && orderIn(bare, vocabulary);
  const verbAt = isOrder ? words.length - bare.length : bare.length === 2 && actions.length ? words.length - 1 : -1;
  return {
    phrases: withCommands(splitPhrases(words, vocabulary)).map(({ phrase, meanings, start, end }) => ({
      terms: tellingTerms(phrase),
      meanings: meanings.map((meaning) => tellingTerms(meaning.replace(/^update /, ""))),
      doings: meanings.map((meaning) => ACTIONS.has(meaning.split(" ")[0]!)),
      isVerb: start <= verbAt && verbAt < end,
      isPlainVerb: start === verbAt && isPlainVerb(phrase),
      isIdiom: end - start > 1,
      announces: /^(as|new)$/.test(phrase),
      isPlural: isPlural(phrase),
      isDirection: DIRECTION.test(phrase),
      isJoint: meanings.length + tellingTerms(phrase).length === 0,
    })),
    isDescription: actions.length === 0 && words.includes("of"),
    actions,
    hasPeriod: ABOUT_A_PERIOD.test(typed),
    isSearch: SEARCHING.test(typed),
    wantsIds: /\b(ids|(several|multiple|many|batch|these) .*id)\b/i.test(typed),
    wantsNew: CREATING.test(text),
    wantsCount: COUNTING.test(typed),
    // An order that names no number is for one thing: "retire the old compressor".
    scope: scopeOf(words) ?? (actions.length > 0 && !actions.includes("read") ? "one" : undefined),
  };
}

function withoutPreamble(words: string[]): string[] {
  return words.join(" ").replace(PREAMBLE, "").split(" ");
}

/** "Start the motor" and "change the fan speed" are commands to equipment, and "start the rollout" is not. */
function withCommands(spans: Span[]): Span[] {
  const [verb, ...rest] = spans;
  const names = (meaning: string) => rest.some(({ meanings }) => meanings.includes(meaning));
  const isCommand = names("device") &&
    (ACTUATING.test(verb!.phrase) || ADJUSTING.test(verb!.phrase) && names("measurement"));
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
      // In "give a label a name", "label a" is no verb.
      const isMisread = ARTICLE.test(words[start - 1] ?? "") && ARTICLE.test(words[start + length - 1]!);
      if (meanings && !isMisread || length === 1) break;
    }
    const end = start + length;
    phrases.push({ phrase: words.slice(start, end).join(" "), meanings: meanings ?? [], start, end });
  }
  return phrases;
}

/** Only a verb in its bare form gives an order: "restart it" does, "restarted devices" and "who restarted it" do not. */
function orderIn(words: string[], vocabulary: Vocabulary): Action[] | undefined {
  if (VERB_AS_NAME.test(words.join(" "))) return undefined;
  // Documents say "removes the device".
  if (/s$/.test(words[0] ?? "") && /^(an?|the)$/.test(words[1] ?? "")) return actionsOf(words[0]);
  if (words.length === 0 || INFLECTED.test(words[0]!)) return undefined;
  const { meanings } = splitPhrases(words, vocabulary)[0]!;
  const meant = meanings.flatMap((meaning) => ACTIONS.get(meaning.split(" ")[0]!) ?? []);
  return meant.length > 0 ? meant : ACTIONS.get(words[0]!) ?? (opensWithVerb(words) ? WRITING : undefined);
}

function wantedActions(clause: string[], vocabulary: Vocabulary): Action[] {
  const words = withoutPreamble(clause);
  if (ASKING.test(words[0]!)) return ["read"];
  if (SHOULD_NOT.test(words.join(" "))) return ["update", "delete"];
  if (SHOULD.test(words.slice(1).join(" ")) && !orderIn(words, vocabulary)) return WRITING;
  // Keywords come in any order, as in "alarm delete".
  const actions = orderIn(words, vocabulary) ??
    (words.length === 2 && !ALSO_NOUN.test(words[1]!) ? orderIn(words.slice(1), vocabulary) : undefined) ?? [];
  return actions.includes("create") && A_NEW_ONE.test(words.join(" ")) ? ["create"] : actions;
}

/** A word before an article is a verb, as in "dim the lights"; there are few verbs for reading, and we know them. */
function opensWithVerb([first = "", second = ""]: string[]): boolean {
  return tellingTerms(first).length > 0 && ARTICLE.test(second);
}

/** Judged by the first noun phrase: "alarms of a device" asks for many. */
function scopeOf(words: string[]): Question["scope"] {
  if (words[0] === "who" && words[1] !== "am") return "many";
  for (const word of words.join(" ").replace(/\ba (?=list|table|report|count|summary)/, "").split(" ")) {
    if (/^(a|an|this|that|one|single|specific|particular|id|details?|\d+)$/.test(word)) return "one";
    if (/^(all|every|list|which|many|multiple|several|top)$/.test(word)) return "many";
    if (isPlural(word) && !isStopWord(word)) return "many";
  }
  if (words.length <= 3 && /^(get|fetch|retrieve|view)$/.test(words[0] ?? "")) return "one";
}
