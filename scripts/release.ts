/** What `compile`, `pack` and `package` begin with. */
import { existsSync } from "node:fs";
import { mkdir } from "node:fs/promises";
import { join } from "node:path";
import { Option } from "commander";
import { VERSION } from "../src/core/version.ts";
import { SPECS } from "../src/platforms/cumulocity/specs/snapshots.ts";
import { lackOf } from "./snapshots.ts";
import { deno, DIST, OUT } from "./tools.ts";

export const specOption = (): Option =>
  new Option("--spec <names...>", "the core snapshots").choices(SPECS).default([...SPECS], "all");

export const releaseName = (spec: string): string => `mc8yp-core-${spec}-dtm-v${VERSION}`;

/** Throws unless `dist/` is a build of this version that has these core snapshots and DTM's. */
export async function prepareRelease(specs: readonly string[]): Promise<void> {
  const main = join(DIST, "mc8yp.js");
  if (!existsSync(main) || (await deno(["run", "-A", main, "--version"])).trim() !== VERSION) {
    throw new Error(`Cannot make a package: dist/ holds no build of version ${VERSION}. Run \`deno task build\``);
  }
  const lack = lackOf([...specs, "dtm"], DIST);
  if (lack) throw new Error(`Cannot make a package: ${lack}`);
  await mkdir(OUT, { recursive: true });
}
