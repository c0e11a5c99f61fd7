import { type Lore, type Operation, plainText } from "../../catalog/mod.ts";

export const LORE: Lore = {
  client: "cumulocity",
  roles,
  isCollection: ({ method, parameters }) => method === "GET" && parameters.some(({ name }) => name === "currentPage"),
};

/** The documents name roles only in prose: core in a section of its own, DTM in a sentence. */
function roles({ raw }: Operation): string | undefined {
  const description = typeof raw.description === "string" ? raw.description : "";
  const found = /Required roles<\/h5>([^]*?)<\/section>|Required user roles?:(.*)/i.exec(description);
  return found ? plainText(found[1] ?? found[2]!).replace(/[`*]/g, "").replace(/\s+/g, " ").trim() : undefined;
}
