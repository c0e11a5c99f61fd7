/** `deno task guest`: bundles what scripts see into one file, which is committed so that a checkout needs no build. */
import { readFileSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { deno, ROOT, sha256, task } from "./tools.ts";

const ENTRY = join(ROOT, "src/sandbox/guest/mod.ts");
const BUNDLE = join(ROOT, "src/sandbox/guest/bundle.min.ts");

/** Git may check files out with Windows line ends. */
const read = (file: string): string => readFileSync(file, "utf8").replaceAll("\r\n", "\n");

/** The bundle's first line. Its hash covers this script, and every module that the guest imports more than types of. */
function firstLine(): string {
  const modules = new Set([ENTRY]);
  for (const file of modules) {
    for (const [, path] of read(file).matchAll(/^(?:import|export) (?!type )(?:[^;]*? from )?"(\.[^"]+)"/gm)) {
      modules.add(join(dirname(file), path!));
    }
  }
  const sources = [import.meta.filename!, ...modules].map(read).join("\0");
  return `// Written by \`deno task guest\` from sources with the hash ${sha256(new TextEncoder().encode(sources))}\n`;
}

export function checkGuest(): void {
  if (!read(BUNDLE).startsWith(firstLine())) throw new Error("The guest's bundle is stale: run `deno task guest`");
}

if (import.meta.main) {
  await task(async () => {
    const module = await deno(["bundle", "--quiet", "--minify", ENTRY]);
    // As a function's body, the modules' variables and the bridge are out of a script's reach.
    const body = module.replace(/export\{([\w$]+) as default\};\s*$/, "return $1");
    if (body === module) throw new Error("Cannot bundle the guest: mod.ts must have a default export and no other");
    // A module, since below node_modules an import of text needs the read permission that the Worker lacks.
    writeFileSync(BUNDLE, `${firstLine()}export default ${JSON.stringify(`"use strict";(bridge)=>{${body}}`)};\n`);
  });
}
