import { createHash } from "node:crypto";
import type { Catalog } from "../src/catalog/mod.ts";
import labelled from "./search_questions.json" with { type: "json" };

export interface Question {
  question: string;
  /** Any of these operations answers it. */
  accepted: string[];
}

type QuestionSet = "tuning" | "heldOut" | "later";

export interface Accuracy {
  questions: number;
  /** The share of questions with an accepted operation first, and among the first three. */
  top1: number;
  top3: number;
}

const digest = ({ question }: Question) => createHash("sha256").update(question).digest("hex");
const shuffled = labelled.questions.toSorted((a, b) => digest(a) < digest(b) ? -1 : 1);

/**
 * Split by a hash, so that nobody chose. Tune on `tuning` alone, and do not look at which of `heldOut` fail.
 * One model wrote both the questions and the vocabulary, so even `heldOut` flatters the search. `later` was written
 * after the vocabulary, in looser words, and is the fairer figure: never tune on it either.
 */
export const QUESTIONS: Record<QuestionSet, Question[]> = {
  tuning: shuffled.slice(0, shuffled.length / 2),
  heldOut: shuffled.slice(shuffled.length / 2),
  later: labelled.later,
};

/** The labels are for a catalog of the core `release` and DTM documents. */
export async function searchAccuracy(catalog: Catalog): Promise<Record<QuestionSet, Accuracy>> {
  return {
    tuning: await accuracyOn(catalog, QUESTIONS.tuning),
    heldOut: await accuracyOn(catalog, QUESTIONS.heldOut),
    later: await accuracyOn(catalog, QUESTIONS.later),
  };
}

export async function accuracyOn(catalog: Catalog, questions: Question[]): Promise<Accuracy> {
  const places: number[] = [];
  for (const { question, accepted } of questions) {
    places.push((await catalog.search(question, 3)).findIndex(({ key }) => accepted.includes(key)));
  }
  const share = (count: number) => places.filter((place) => place >= 0 && place < count).length / questions.length;
  return { questions: questions.length, top1: share(1), top3: share(3) };
}
