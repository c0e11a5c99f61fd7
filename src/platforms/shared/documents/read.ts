import { Failure, isObject, messageOf } from "../../../core/mod.ts";
import { parseTree } from "../../../catalog/mod.ts";
import type { DocumentFile } from "../document_files.ts";
import { objectAt } from "../values.ts";
import { bundle } from "./bundle.ts";
import { type Access, locationOf, locatorFor, readSource, sourcesAt } from "./sources.ts";

const REFERS_OUTSIDE = /\$ref["']?\s*:\s*["']?[^#"'\s]/;

/** Puts the file's name before whatever goes wrong. A platform that is down stays a failure of the network. */
async function about<Value>(what: string, work: () => Promise<Value>): Promise<Value> {
  try {
    return await work();
  } catch (cause) {
    const code = cause instanceof Failure ? cause.code : "INVALID";
    throw new Failure(code, `Cannot use the ${what}: ${messageOf(cause)}`, { cause });
  }
}

const hasPaths = (tree: unknown): boolean =>
  isObject(tree) && ("openapi" in tree || "swagger" in tree) && Object.keys(objectAt(tree, "paths")).length > 0;

/** Each path is a file, a folder of them, or a URL on the platform. A file that is only another's part is left out. */
export async function readDocumentFiles(
  paths: readonly string[],
  { overlays = [], ...access }: Access & { overlays?: readonly string[] } = {},
): Promise<DocumentFile[]> {
  const parts = new Map<string, Promise<unknown>>();
  const parse = async (source: string) => parseTree(await readSource(source, access), source);
  const read = (location: string) => parts.getOrInsertComputed(location, () => parse(location));
  const seen = new Set(await Promise.all(overlays.map(locationOf)));

  const found = [];
  for (const path of paths) {
    const sources = await about(`OpenAPI document ${path}`, async () => {
      const inside = await sourcesAt(path);
      if (inside.length === 0) throw new Error("the folder holds no .json, .yaml or .yml file");
      return inside;
    });
    for (const source of sources) {
      const location = await locationOf(source);
      if (source !== path && seen.has(location)) continue;
      seen.add(location);
      const load = async () => {
        const bytes = await readSource(source, access);
        // Most documents need neither step, and are then not parsed here.
        const needsWork = overlays.length > 0 || REFERS_OUTSIDE.test(new TextDecoder().decode(bytes));
        const tree = needsWork ? await parseTree(bytes, source) : undefined;
        const whole = isObject(tree) &&
          await bundle(tree, location, { locate: await locatorFor(location, paths), read });
        return { source, location, bytes, ...whole };
      };
      found.push(await about(`OpenAPI document ${source}`, load));
    }
  }
  const documents = [];
  for (const each of new Map(found.map((each) => [each.location, each])).values()) {
    const isPart = parts.has(each.location) && !await read(each.location).then(hasPaths, () => true);
    if (!isPart) documents.push(each);
  }

  const targets = documents.flatMap(({ source, spec }) => spec ? { source, spec } : []);
  if (overlays.length > 0) {
    const { applyOverlay, watchRemovals } = await import("./overlay.ts");
    const watches = targets.map(({ spec }) => watchRemovals(spec));
    for (const source of overlays) {
      const remarks = await about(`overlay ${source}`, async () => applyOverlay(await parse(source), targets));
      documents[0]?.remarks?.push(...remarks.map((remark) => `The overlay ${source}: ${remark}`));
    }
    for (const excludeRemoved of watches) excludeRemoved();
  }
  return documents.map(({ source, bytes, spec, remarks }) => (
    { source, remarks, bytes: spec ? new TextEncoder().encode(JSON.stringify(spec)) : bytes }
  ));
}
