/** All that differs between a checkout, a bundle and a compiled binary. */
import { homedir } from "node:os";
import { dirname, join } from "node:path";
import { fileURLToPath } from "node:url";
import type { Launch } from "../sandbox/mod.ts";

export interface Installation {
  /** The command and arguments that start this program. */
  self: string[];
  launch: Launch;
  /** The folder of the snapshots that a build carries. */
  embedded?: string;
}

type Variables = Record<string, string | undefined>;

/** What the runtime needs to start and to find its cache of modules, and the zone of the scripts' clock. */
const RUNTIME_VARIABLES = ["DENO_DIR", "XDG_CACHE_HOME", "HOME", "LOCALAPPDATA", "SystemRoot", "TZ"];

const SANDBOX_VARIABLES = {
  DENO_NO_UPDATE_CHECK: "1",
  DENO_NO_PACKAGE_JSON: "1",
  NO_COLOR: "1",
  // glibc would otherwise keep freed memory for each thread, about 3 MB in all.
  MALLOC_ARENA_MAX: "1",
};

export function installationOf(
  mainUrl: string,
  variables: Variables,
  isCompiled = Deno.build.standalone,
): Installation {
  const main = fileURLToPath(mainUrl);
  const root = dirname(main);
  const command = Deno.execPath();
  const passed = RUNTIME_VARIABLES.flatMap((name) => variables[name] ? [[name, variables[name]]] : []);
  const launch = {
    command,
    variables: { ...Object.fromEntries(passed), ...SANDBOX_VARIABLES },
  };
  const embedded = join(root, "openapi");
  if (isCompiled) return { self: [command], launch, embedded };

  const isBundle = main.endsWith(".js");
  const child = isBundle ? join(root, "child.js") : join(root, "src", "sandbox", "child", "child.ts");
  const config = ["--config", join(root, "deno.json")];
  const modules = isBundle ? ["--no-config", "--no-lock", "--no-npm", "--no-remote"] : config;
  // The child may read the program itself, to load its Worker. A comma in a path is written twice.
  const flags = [...modules, `--allow-read=${root.replaceAll(",", ",,")}`];
  return {
    self: [command, "run", "-A", ...config, `--env-file=${join(root, "runtime.env")}`, main],
    launch: { ...launch, runtime: { flags, main: child } },
    embedded,
  };
}

/** Where state lives. */
export function homeFolder(variables: Variables, os: string = Deno.build.os): string {
  const named = variables.MC8YP_HOME?.trim();
  // A client's settings file is not read by a shell.
  if (named) return named.replace(/^~(?=$|[/\\])/, homedir);
  if (os === "windows") return join(variables.LOCALAPPDATA || join(homedir(), "AppData", "Local"), "mc8yp");
  if (os === "darwin") return join(homedir(), "Library", "Application Support", "mc8yp");
  return join(variables.XDG_DATA_HOME || join(homedir(), ".local", "share"), "mc8yp");
}
