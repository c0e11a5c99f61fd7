import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import type { Catalog } from "../src/catalog/mod.ts";
import { cumulocityPlatform } from "../src/platforms/cumulocity/mod.ts";
import { dc3Platform } from "../src/platforms/dc3/mod.ts";
import { openApiPlatform } from "../src/platforms/openapi/mod.ts";
import type { Platform } from "../src/platforms/platform.ts";
import { readDocumentFiles } from "../src/platforms/shared/documents/read.ts";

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

/** Makers' documents, in `real/`. Each API has its model-labelled questions in `questions/`, under its name in lower case. */
const PUBLISHED = {
  hawkBit: "hawkbit.json",
  InfluxDB: "influxdb.yml",
  ThingsBoard: "thingsboard.json",
  AAS: "aas",
  Gitea: "gitea.json",
  Traccar: "traccar.yaml",
};
type Api = "Cumulocity" | "DC3" | keyof typeof PUBLISHED;

async function platformOf(api: Api, folder: string): Promise<Platform> {
  if (api === "Cumulocity") return cumulocityPlatform({ snapshots: { folder, cache: "", download: false } });
  if (api === "DC3") return dc3Platform(await readDocumentFiles([join(folder, "dc3")]));
  return openApiPlatform(await readDocumentFiles([join(folder, "real", PUBLISHED[api])]), { url: "http://127.0.0.1" });
}

async function accuracyOn(api: Api, set: "tuning" | "held_out", folder: string): Promise<Accuracy> {
  const file = new URL(`questions/${set}/${api.toLowerCase()}.json`, import.meta.url);
  const questions: Question[] = JSON.parse(readFileSync(file, "utf8"));
  const { catalog }: { catalog: Catalog } = await (await platformOf(api, folder)).catalog();
  const unknown = questions.flatMap(({ accepted }) => accepted).find((key) => catalog.find(key)?.key !== key);
  if (unknown) throw new Error(`Cannot measure search on ${api}: the label "${unknown}" names no operation`);
  const places: number[] = [];
  for (const { question, accepted } of questions) {
    places.push((await catalog.search(question, 3)).findIndex(({ key }) => accepted.includes(key)));
  }
  const share = (count: number) => places.filter((place) => place >= 0 && place < count).length / questions.length;
  return { questions: questions.length, top1: share(1), top3: share(3) };
}

/**
 * Tune on these alone: a held-out question whose result has been looked at moves here. The held-out ones are only
 * reported, since a test on them would make them tuning data.
 */
export const tuningAccuracy = (api: Api, folder: string): Promise<Accuracy> => accuracyOn(api, "tuning", folder);

/** Prints the accuracy as a Markdown table. Throws when a label names no operation. */
export async function reportSearch(): Promise<void> {
  const folder = Deno.env.get("MC8YP_OPENAPI_DIR");
  if (!folder) return console.log("Search accuracy is not measured: MC8YP_OPENAPI_DIR is not set.");
  const percent = (share: number) => `${(share * 100).toFixed(1)}%`;
  console.log("| Held-out questions | Count | Right one first | Among the first three |\n|---|--:|--:|--:|");
  const missing = Object.entries(PUBLISHED).filter(([, file]) => !existsSync(join(folder, "real", file)));
  for (const api of ["Cumulocity", "DC3", ...Object.keys(PUBLISHED)] as Api[]) {
    if (missing.some(([name]) => name === api)) continue;
    const { questions, top1, top3 } = await accuracyOn(api, "held_out", folder);
    console.log(`| ${api} | ${questions} | ${percent(top1)} | ${percent(top3)} |`);
  }
  for (const [api, file] of missing) console.log(`\n${api} is not measured: there is no real/${file}.`);
}
