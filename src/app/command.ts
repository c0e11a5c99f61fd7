/** How a person starts this very installation, with this store, at a terminal. */
import { delimiter, dirname, join } from "node:path";
import { shellLine } from "../core/command.ts";
import { homeFolder } from "./installation.ts";
import type { Invocation } from "./invocation.ts";

const isWindows = Deno.build.os === "windows";

function realPath(path: string): string | undefined {
  try {
    return Deno.realPathSync(path);
  } catch {
    return undefined;
  }
}

/** The folders that npx and `npm run` add are not on the PATH of a terminal. */
function isOnPath(main: string, variables: Invocation["variables"]): boolean {
  const own = [main, join(dirname(main), "bin", "mc8yp.cjs"), join(dirname(main), "..", "bin", "mc8yp.cjs")];
  const folders = (variables.PATH ?? "").split(delimiter).filter((folder) => !folder.includes("node_modules"));
  const first = folders.values().map((folder) => realPath(join(folder, isWindows ? "mc8yp.exe" : "mc8yp"))).find(
    Boolean,
  );
  return first !== undefined && own.map(realPath).includes(first);
}

export function commandOf(
  { installation: { self }, variables }: Pick<Invocation, "installation" | "variables">,
): string {
  const main = self.at(-1)!;
  // Deno finds the settings beside the program by itself.
  const words = isOnPath(main, variables) ? ["mc8yp"] : self.length > 1 ? [self[0]!, "run", "-A", main] : self;
  // A client's settings may name a folder that the terminal's variables do not.
  if (!variables.MC8YP_HOME?.trim()) return shellLine(words);
  return shellLine(words, { MC8YP_HOME: realPath(homeFolder(variables)) ?? homeFolder(variables) });
}
