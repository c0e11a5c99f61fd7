import { callText, type CatalogHints, type Operation, plainText } from "../../../catalog/mod.ts";
import { EXAMPLE_OPTIONS } from "./examples.ts";
import TRAPS from "./traps.json" with { type: "json" };
import SAYINGS from "./vocabulary.json" with { type: "json" };
import SEARCH_PHRASES from "./search_phrases.json" with { type: "json" };

export const HINTS: CatalogHints = {
  client: "cumulocity",
  sayings: SAYINGS,
  // Search favours a phrase that a question says in full, and an operation that serves many purposes.
  purposes: ({ key }) => (SEARCH_PHRASES as Record<string, string>)[key],
  traps: ({ key, path }) => [
    ...Object.entries(TRAPS).flatMap(([keys, traps]) => keys.split("; ").includes(key) ? traps : []),
    ...path.startsWith("/user/{tenantId}/") ? ["`tenantId` is the `name` of GET /tenant/currentTenant."] : [],
  ],
  roles,
  isCollection,
  example(operation) {
    const options = EXAMPLE_OPTIONS[operation.key];
    return options && callText(operation, HINTS, [options]);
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
