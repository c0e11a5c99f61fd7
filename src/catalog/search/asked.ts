import type { Question } from "./question.ts";
import type { Concept } from "./terms.ts";

/** The terms that some words lead to, each with how surely. */
export type Said = Map<string, number>;

/** A question in one API's terms. The examples are from "clear the battery alarms of a pump". */
export interface Asked extends Question {
  said: Said;
  /** "Clear". */
  verb: Said;
  /** The first phrase that the API knows, be it the verb. */
  first: Said;
  /** "Alarms": the last word of the first name. */
  head: Said;
  /** "Pump": what follows the first name. */
  rest: Said;
  /** How surely each phrase leads to any term. */
  worths: number[];
}

/** `concepts` has those of each of the question's phrases. */
export function askedIn(question: Question, concepts: Concept[][]): Asked {
  const { phrases, actions } = question;
  const known = (some: Concept[][]) => some.filter(({ length }) => length > 0);
  const start = phrases.findIndex(({ isVerb }, place) => !(isVerb && actions.length > 0) && concepts[place]!.length);
  const joint = phrases.findIndex(({ isJoint }, place) => place > start && isJoint);
  const end = joint < 0 ? phrases.length : joint;
  return {
    ...question,
    said: saidIn(concepts),
    verb: saidIn(concepts.filter((_, place) => phrases[place]!.isVerb)),
    first: saidIn(known(concepts).slice(0, 1)),
    head: saidIn(known(concepts.slice(start, end)).slice(-1)),
    rest: saidIn(concepts.slice(end)),
    worths: concepts.map((all) => Math.max(0, ...all.flat().map(({ weight }) => weight))),
  };
}

function saidIn(phrases: Concept[][]): Said {
  const lightestFirst = phrases.flat(2).sort((a, b) => a.weight - b.weight);
  return new Map(lightestFirst.flatMap(({ terms, weight }) => terms.map((term) => [term, weight] as const)));
}
