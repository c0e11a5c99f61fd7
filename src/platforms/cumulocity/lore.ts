import { callText, type Lore, type Operation, plainText } from "../../catalog/mod.ts";
import { EXAMPLE_OPTIONS } from "./lore_examples.ts";
import { trapsOf } from "./traps.ts";
import { VOCABULARY } from "./vocabulary.ts";
import { JOBS } from "./vocabulary_jobs.ts";

export const LORE: Lore = {
  client: "cumulocity",
  vocabulary: VOCABULARY,
  purposes: ({ key }) => JOBS[key],
  traps: ({ key, path }) => [
    ...trapsOf(key),
    ...path.startsWith("/user/{tenantId}/") ? ["`tenantId` is the `name` of GET /tenant/currentTenant."] : [],
  ],
  roles,
  isCollection,
  example(operation) {
    const options = EXAMPLE_OPTIONS[operation.key];
    return options && callText(operation, LORE, [options]);
  },
};

function isCollection({ method, parameters }: Operation): boolean {
  return method === "GET" && parameters.some(({ name }) => name === "currentPage");
}

/** The documents name roles only in prose: core in a section of its own, DTM in a sentence. */
function roles({ raw }: Operation): string | undefined {
  const description = typeof raw.description === "string" ? raw.description : "";
  const found = /Required roles<\/h5>([^]*?)<\/section>|Required user roles?:(.*)/i.exec(description);
  return found ? plainText(found[1] ?? found[2]!).replace(/[`*]/g, "").replace(/\s+/g, " ").trim() : undefined;
}
