/**
 * Writes a shell script that stands in for a compiled binary where none can be made: the bundle, with a binary's
 * permissions and flags, told that it is one. So its sandboxes too are this script, with the same flags.
 */
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { binaryFlags } from "../binary_flags.ts";
import { DIST } from "../tools.ts";

const script = Deno.args[0]!;
const entry = `${script}.js`;
await Deno.writeTextFile(
  entry,
  `Deno.build = { ...Deno.build, standalone: true };
Deno.execPath = () => ${JSON.stringify(script)};
await import(${JSON.stringify(pathToFileURL(join(DIST, "mc8yp.js")))});`,
);
const words = [Deno.execPath(), "run", "--config", join(DIST, "deno.json"), ...binaryFlags(), entry];
await Deno.writeTextFile(script, `#!/bin/sh\nexec ${words.map((word) => `'${word}'`).join(" ")} "$@"\n`, {
  mode: 0o755,
});
