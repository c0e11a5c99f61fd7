import type { Catalog } from "../src/catalog/mod.ts";
import { cumulocityPlatform } from "../src/platforms/cumulocity/mod.ts";
import labelled from "./search_questions.json" with { type: "json" };

interface Question {
  question: string;
  /** Any of these operations answers it. */
  accepted: string[];
}

export interface Accuracy {
  questions: number;
  /** The share of questions with an accepted operation first, and among the first three. */
  top1: number;
  top3: number;
}

async function accuracyOn(catalog: Catalog, questions: Question[]): Promise<Accuracy> {
  const places: number[] = [];
  for (const { question, accepted } of questions) {
    places.push((await catalog.search(question, 3)).findIndex(({ key }) => accepted.includes(key)));
  }
  const share = (count: number) => places.filter((place) => place >= 0 && place < count).length / questions.length;
  return { questions: questions.length, top1: share(1), top3: share(3) };
}

/**
 * The labels are for a catalog of the core `release` and DTM documents. Tune on `tuning` alone: a held-out question
 * whose result has been looked at moves there. A model wrote both the questions and the vocabulary, so people's own
 * words may fare worse than even `heldOut`. That half is only reported: a test on it would make it tuning data.
 */
export const tuningAccuracy = (catalog: Catalog): Promise<Accuracy> => accuracyOn(catalog, labelled.tuning);

/** Prints the accuracy as a Markdown table. Throws when a label names no operation. */
export async function reportSearch(): Promise<void> {
  const folder = Deno.env.get("MC8YP_OPENAPI_DIR");
  const { catalog, notice } = await cumulocityPlatform({ snapshots: { folder, cache: "", download: false } }).catalog();
  if (notice) return console.log("Search accuracy is not measured: MC8YP_OPENAPI_DIR has no official documents.");
  const unknown = [...labelled.tuning, ...labelled.heldOut].flatMap(({ accepted }) => accepted)
    .find((key) => catalog.find(key)?.key !== key);
  if (unknown) throw new Error(`Cannot measure search: the label "${unknown}" names no operation`);

  const [tuning, heldOut] = [await tuningAccuracy(catalog), await accuracyOn(catalog, labelled.heldOut)];
  const percent = (share: number) => `${(share * 100).toFixed(1)}%`;
  console.log("| Model-labelled questions | Count | Right one first | Among the first three |\n|---|--:|--:|--:|");
  for (const [name, { questions, top1, top3 }] of [["Tuned on", tuning], ["Held out", heldOut]] as const) {
    console.log(`| ${name} | ${questions} | ${percent(top1)} | ${percent(top3)} |`);
  }
}
