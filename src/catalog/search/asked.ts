import type { Phrase, Question } from "./question.ts";
import type { Concept, Terms } from "./terms.ts";
import { isEnding } from "./verbs.ts";

/** The terms that some words lead to, each with how surely. */
export type Said = Map<string, number>;

/** A question in one API's terms. The examples are from "clear the battery alarms of a pump". */
export interface Asked extends Question {
  said: Said;
  /** "Clear". */
  verb: Said;
  /** "Alarms": the last word of the first name. */
  head: Said;
  /** "Battery": the rest of the first name. */
  before: Said;
  /** "Pump": what follows the first name. */
  rest: Said;
  /** "Alarms": whatever is in the plural. */
  plurals: Said;
  headIsPlural: boolean;
  /** How surely the head names one of the API's things, and how surely another word does. */
  headIsThing: number;
  restHasThing: number;
  /** The verb names a thing that is made, as "tag" and "restart" (a command) do. */
  verbIsThing: boolean;
  /** How surely it is an order to join two things, or to part them. */
  links: number;
  /** It is an order that something stop. */
  ends: boolean;
  /** How surely each phrase leads to any term. */
  worths: number[];
  /** And to one that stands in a title. */
  titled: number[];
}

interface Known extends Phrase {
  concepts: Concept[];
  /** How surely it names one of the API's things. */
  thing: number;
}

const SURELY = 0.5;
const PERHAPS = 0.3;

/** `concepts` has those of each of the question's phrases. */
export function askedIn(question: Question, concepts: Concept[][], terms: Terms): Asked {
  const phrases = question.phrases.map((phrase, place): Known => {
    const things = concepts[place]!.flat().filter((wording) => terms.isThing(wording.terms.at(-1)!));
    return { ...phrase, concepts: concepts[place]!, thing: Math.max(0, ...things.map(({ weight }) => weight)) };
  });
  const nouns = phrases.filter(({ isVerb }) => !isVerb);
  const isOrder = question.actions.length > 0 && !question.actions.includes("read");
  const { before, head, rest } = firstName(isOrder ? madeFirst(nouns) : nouns);
  const verbs = phrases.filter(({ isVerb }) => isVerb);
  const verb = saidIn(verbs);
  const thingIn = (some: Known[]) => Math.max(0, ...some.map(({ thing }) => thing));
  const joint = rest.findIndex(({ isDirection }) => isDirection);
  const direction = joint < 0 ? 0 : thingIn(rest.slice(joint));
  return {
    ...question,
    said: saidIn(phrases),
    verb,
    head: saidIn(head),
    before: saidIn(before),
    rest: saidIn(rest),
    headIsPlural: head.some(({ isPlural }) => isPlural),
    plurals: saidIn(nouns.filter(({ isPlural }) => isPlural)),
    headIsThing: thingIn(head),
    verbIsThing: isOrder && thingIn(verbs) >= PERHAPS,
    restHasThing: thingIn([...before, ...rest]),
    links: isOrder
      ? Math.max(direction, verb.get("assign") ?? 0, verb.get("unassign") ?? 0, +verbs.some(isLinking))
      : 0,
    ends: verbs.some((phrase) => [phrase.terms, ...phrase.meanings].flat().some(isEnding)),
    titled: concepts.map((all) =>
      Math.max(0, ...all.flat().filter((wording) => terms.share(wording.terms[0]!) > 0).map(({ weight }) => weight))
    ),
    worths: concepts.map((all) => Math.max(0, ...all.flat().map(({ weight }) => weight))),
  };
}

function isLinking({ terms, meanings }: Phrase): boolean {
  return [terms, ...meanings].some((meaning) => meaning.includes("assign") || meaning.includes("unassign"));
}

/** "Store the key as a secret" is about a secret, and "put it in a new group" about a group. */
function madeFirst(phrases: Known[]): Known[] {
  const at = phrases.findLastIndex(({ announces }) => announces);
  const made = phrases.slice(at + 1);
  if (at < 0 || !made.slice(0, 3).some(({ thing }) => thing >= SURELY)) return phrases;
  return [...made, phrases[at]!, ...phrases.slice(0, at)];
}

/** A name ends at a joint, or with a plural: "devices tagged as new" is about devices. */
function firstName(phrases: Known[]): Record<"before" | "head" | "rest", Known[]> {
  const counts = ({ concepts }: Known) => concepts.length > 0;
  const start = phrases.findIndex(counts);
  if (start < 0) return { before: [], head: [], rest: phrases };
  let head = start;
  for (let place = start + 1; place < phrases.length && !phrases[place]!.isJoint; place++) {
    if (phrases[place - 1]!.isPlural && !phrases[place]!.isPlural && place < phrases.length - 1) break;
    if (counts(phrases[place]!)) head = place;
  }
  return { before: phrases.slice(0, head), head: [phrases[head]!], rest: phrases.slice(head + 1) };
}

function saidIn(phrases: Known[]): Said {
  const said: Said = new Map();
  for (const { concepts } of phrases) {
    for (const { terms, weight } of concepts.flat()) {
      for (const term of terms) said.set(term, Math.max(weight, said.get(term) ?? 0));
    }
  }
  return said;
}
