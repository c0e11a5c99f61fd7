/** `deno task docs`: writes the script reference that agents get to `docs/reference.md`. */
import { cumulocityPlatform } from "../src/platforms/cumulocity/mod.ts";
import { scriptReference } from "../src/run/mod.ts";

export const REFERENCE_FILE = new URL("../docs/reference.md", import.meta.url);

export function referencePage(): string {
  const platform = cumulocityPlatform({ snapshots: { cache: "", download: false } });
  return `<!-- Written by \`deno task docs\` from src/run/guide.ts and src/run/capabilities/. -->

# Script reference

Agents get this text in their guide. On other platforms the client is \`dc3\` or \`api\` in place of \`cumulocity\`.

${scriptReference(platform).replace(/^## .*/gm, "$&\n")}
`;
}

if (import.meta.main) await Deno.writeTextFile(REFERENCE_FILE, referencePage());
