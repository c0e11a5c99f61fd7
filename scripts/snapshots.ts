/** The official OpenAPI documents that a build carries. Nothing here downloads. */
import { existsSync } from "node:fs";
import { mkdir, readFile, writeFile } from "node:fs/promises";
import { dirname, join, resolve } from "node:path";
import process from "node:process";
import { parseDocument } from "../src/catalog/mod.ts";
import { homeFolder } from "../src/app/installation.ts";
import { listSnapshots, SPECS } from "../src/platforms/cumulocity/specs/snapshots.ts";

export const ALL_SNAPSHOTS: string[] = [...SPECS, "dtm"];

const REMEDY = "Run `deno task start specs pull`, or set MC8YP_OPENAPI_DIR to a folder with core/<spec>.json and " +
  "dtm/release.json; then run `deno task build`";

/** Where a snapshot lies within a build. */
export const snapshotFile = (name: string): string =>
  name === "dtm" ? join("openapi", "dtm", "release.json") : join("openapi", "core", `${name}.json`);

/** Copies, without white space, the snapshots that a checkout would use. */
export async function copySnapshots(build: string): Promise<void> {
  const named = process.env.MC8YP_OPENAPI_DIR?.trim();
  const places = { folder: named ? resolve(named) : undefined, cache: join(homeFolder(process.env), "openapi") };
  await mkdir(join(build, "openapi"));
  for (const { name, family, path } of await listSnapshots({ ...places, download: false })) {
    if (!path) continue;
    const bytes = await readFile(path);
    // A damaged document fails the build, and not each user's first call.
    await parseDocument(bytes, { source: path, family });
    const copy = join(build, snapshotFile(name));
    await mkdir(dirname(copy), { recursive: true });
    await writeFile(copy, JSON.stringify(JSON.parse(new TextDecoder().decode(bytes))));
  }
}

/** Says which of these snapshots the build lacks and how to get them, if it lacks any. */
export function lackOf(names: string[], build: string): string | undefined {
  const missing = names.filter((name) => !existsSync(join(build, snapshotFile(name))));
  if (missing.length > 0) return `the build lacks the official OpenAPI documents ${missing.join(", ")}. ${REMEDY}`;
}
