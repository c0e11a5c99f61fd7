import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import type { Catalog } from "../../src/catalog/mod.ts";
import { termsOf } from "../../src/catalog/search/words.ts";
import { cumulocityPlatform } from "../../src/platforms/cumulocity/mod.ts";
import { dc3Platform } from "../../src/platforms/dc3/mod.ts";
import { openApiPlatform } from "../../src/platforms/openapi/mod.ts";
import type { Platform } from "../../src/platforms/platform.ts";
import { readDocumentFiles } from "../../src/platforms/shared/documents/read.ts";

export interface Question {
  question: string;
  /** Any of these operations answers it. */
  accepted: string[];
}

/** Makers' documents, in `real/`. */
const PUBLISHED = {
  hawkBit: "hawkbit.json",
  InfluxDB: "influxdb.yml",
  ThingsBoard: "thingsboard.json",
  ChirpStack: "chirpstack.json",
  AAS: "aas",
  Gitea: "gitea.json",
  Traccar: "traccar.yaml",
};
export type Api = "Cumulocity" | "DC3" | keyof typeof PUBLISHED;
export const APIS = ["Cumulocity", "DC3", ...Object.keys(PUBLISHED)] as Api[];

/** The file that the folder lacks for this API, if any. */
export function missingFor(api: Api, folder: string): string | undefined {
  if (api === "Cumulocity" || api === "DC3") return;
  const file = join("real", PUBLISHED[api]);
  return existsSync(join(folder, file)) ? undefined : file;
}

async function platformOf(api: Api, folder: string): Promise<Platform> {
  if (api === "Cumulocity") return cumulocityPlatform({ snapshots: { folder, cache: "", download: false } });
  if (api === "DC3") return dc3Platform(await readDocumentFiles([join(folder, "dc3")]));
  return openApiPlatform(await readDocumentFiles([join(folder, "real", PUBLISHED[api])]), { url: "http://127.0.0.1" });
}

function questionsOf(api: Api, set: "tuning" | "held_out"): Question[] {
  const file = new URL(`../questions/${set}/${api.toLowerCase()}.json`, import.meta.url);
  return existsSync(file) ? JSON.parse(readFileSync(file, "utf8")) : [];
}

/** Two writers can hit on the same words, and such a question has been tuned on after all. */
function heldOutOf(api: Api): Question[] {
  const wordsOf = ({ question }: Question): string => [...new Set(termsOf(question))].sort().join(" ");
  const tuned = new Set(questionsOf(api, "tuning").map(wordsOf));
  return questionsOf(api, "held_out").filter((question) => !tuned.has(wordsOf(question)));
}

/** An API's catalog and its model-labelled questions. Throws when a label names no operation. */
export async function load(
  api: Api,
  set: "tuning" | "held_out",
  folder: string,
): Promise<{ catalog: Catalog; questions: Question[] }> {
  const questions = set === "tuning" ? questionsOf(api, set) : heldOutOf(api);
  const { catalog } = await (await platformOf(api, folder)).catalog();
  const unknown = questions.flatMap(({ accepted }) => accepted)
    .find((key) => catalog.find(key)?.key !== key);
  if (unknown) throw new Error(`Cannot measure search on ${api}: the label "${unknown}" names no operation`);
  return { catalog, questions };
}
