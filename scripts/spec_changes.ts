/** `spec_changes.ts BEFORE NOW`: prints, as Markdown, how two folders of snapshots differ. Silent when they do not. */
import { readFile } from "node:fs/promises";
import { isDeepStrictEqual } from "node:util";
import { parseDocument } from "../src/catalog/mod.ts";
import { listSnapshots } from "../src/platforms/cumulocity/specs/snapshots.ts";

const MAX_LISTED = 40;

async function readSnapshots(folder: string): Promise<Map<string, Record<string, unknown>>> {
  const specs = new Map();
  for (const { name, family, path } of await listSnapshots({ folder, cache: folder, download: false })) {
    if (path) specs.set(name, (await parseDocument(await readFile(path), { source: path, family })).spec);
  }
  return specs;
}

function operationsIn({ paths }: Record<string, unknown>): Map<string, unknown> {
  const entries = Object.entries(paths as Record<string, object>).flatMap(([path, item]) =>
    Object.entries(item).filter(([key]) => /^(get|put|post|delete|options|head|patch|trace)$/.test(key))
      .map(([method, operation]) => [`${method.toUpperCase()} ${path}`, operation] as const)
  );
  return new Map(entries);
}

function listed(title: string, names: string[]): string[] {
  if (names.length === 0) return [];
  // In a code span, a path can mention nobody and link nowhere.
  const lines = names.slice(0, MAX_LISTED).map((name) => `- \`${name.replace(/[`\r\n]/g, " ")}\``);
  return [`${title} (${names.length}):\n${lines.join("\n")}`];
}

const before = await readSnapshots(Deno.args[0]!);
for (const [name, spec] of await readSnapshots(Deno.args[1]!)) {
  const earlier = before.get(name);
  if (!earlier || isDeepStrictEqual(earlier, spec)) continue;
  const [was, is] = [operationsIn(earlier), operationsIn(spec)];
  const changes = [
    ...listed("Added, and perhaps missing from the risk table", [...is.keys()].filter((key) => !was.has(key))),
    ...listed("Removed", [...was.keys()].filter((key) => !is.has(key))),
    ...listed("Changed", [...is.keys()].filter((key) => was.has(key) && !isDeepStrictEqual(was.get(key), is.get(key)))),
  ];
  console.log(`## ${name}\n\n${changes.join("\n\n") || "Only shared parts, such as schemas or prose, changed."}\n`);
}
