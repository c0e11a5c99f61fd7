import { type Api, APIS, load, missingFor } from "./apis.ts";

export interface Accuracy {
  questions: number;
  /** The share of questions with an accepted operation first, and among the first three. */
  top1: number;
  top3: number;
}

async function accuracyOn(api: Api, set: "tuning" | "held_out", folder: string, every = 1): Promise<Accuracy> {
  const { catalog, questions: all } = await load(api, set, folder);
  const questions = all.filter((_, index) => index % every === 0);
  const places: number[] = [];
  for (const { question, accepted } of questions) {
    places.push((await catalog.search(question, 3)).findIndex(({ key }) => accepted.includes(key)));
  }
  const share = (count: number) => places.filter((place) => place >= 0 && place < count).length / questions.length;
  return { questions: questions.length, top1: share(1), top3: share(3) };
}

/**
 * Tune on these alone: a held-out question whose result has been looked at moves here. The held-out ones are only
 * reported, since a test on them would make them tuning data. `every` takes only each such question, to be quick.
 */
export const tuningAccuracy = (api: Api, folder: string, every = 1): Promise<Accuracy> =>
  accuracyOn(api, "tuning", folder, every);

/** Prints the accuracy as a Markdown table. */
export async function reportSearch(): Promise<void> {
  const folder = Deno.env.get("MC8YP_OPENAPI_DIR");
  if (!folder) return console.log("Search accuracy is not measured: MC8YP_OPENAPI_DIR is not set.");
  const percent = (share: number) => `${(share * 100).toFixed(1)}%`;
  console.log("| Held-out questions | Count | Right one first | Among the first three |\n|---|--:|--:|--:|");
  const missing = APIS.filter((api) => missingFor(api, folder));
  for (const api of APIS.filter((api) => !missing.includes(api))) {
    const { questions, top1, top3 } = await accuracyOn(api, "held_out", folder);
    console.log(`| ${api} | ${questions} | ${percent(top1)} | ${percent(top3)} |`);
  }
  for (const api of missing) console.log(`\n${api} is not measured: there is no ${missingFor(api, folder)}.`);
}
