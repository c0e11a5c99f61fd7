import { existsSync } from "node:fs";
import { delimiter, join, resolve } from "node:path";

const named = Deno.env.get("MC8YP_OPENAPI_DIR");

/** The folder with the official documents, when there is one. */
export const OPENAPI_DIR = named && existsSync(join(named, "core", "release.json")) ? resolve(named) : undefined;

export function findProgram(name) {
  return (Deno.env.get("PATH") ?? "").split(delimiter).map((folder) => join(folder, name)).find(existsSync);
}

/** Something a test needs: `missing` is the reason to skip it. */
export const officialDocuments = { missing: OPENAPI_DIR ? undefined : "MC8YP_OPENAPI_DIR has no official documents" };
export const makersDocuments = {
  missing: OPENAPI_DIR && existsSync(join(OPENAPI_DIR, "real")) ? undefined : "MC8YP_OPENAPI_DIR has no folder real",
};
export const program = (name) => ({ missing: findProgram(name) ? undefined : `${name} is not installed` });
export const variable = (name) => ({ missing: Deno.env.get(name) ? undefined : `${name} is not set` });

/** A test that is reported as skipped, with the reason, where something it needs is missing. */
export function testWith(needs, name, fn) {
  const missing = [needs].flat().map((need) => need.missing).filter(Boolean);
  Deno.test({
    name: missing.length ? `${name} (skipped: ${missing.join("; ")})` : name,
    ignore: missing.length > 0,
    fn,
  });
}
