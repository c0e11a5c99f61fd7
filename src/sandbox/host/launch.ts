import { REUSED, WORKER_BYTES } from "../protocol.ts";

/** How to start this same program as a sandbox. `cli/` knows, since it depends on how the program was installed. */
export interface Launch {
  command: string;
  /** The runtime's own arguments and the sandbox's module. Absent in a compiled binary, which has them built in. */
  runtime?: { flags: string[]; main: string };
  /** The child's whole environment. */
  variables: Record<string, string>;
}

/** The hidden command that makes the program a sandbox. */
const SANDBOX_COMMAND = "__sandbox";

export function launchArguments({ runtime }: Launch, maxRunBytes: number, isReused: boolean): string[] {
  const own = [SANDBOX_COMMAND, String(maxRunBytes + WORKER_BYTES), ...isReused ? [REUSED] : []];
  // A binary's flags are the server's: they ban code from strings too, but their heap limit is far above a run's, so
  // the watchdog on resident memory alone ends a run that takes too much.
  if (!runtime) return own;
  const v8Flags = [
    // Below the limit, so that garbage is collected before the watchdog counts it.
    `--max-old-space-size=${Math.floor(maxRunBytes * 0.85 / 2 ** 20)}`,
    // Room for a Worker to start with no collection, and for a large page to be parsed.
    "--min-semi-space-size=4",
    "--max-semi-space-size=16",
    "--disallow-code-generation-from-strings",
  ];
  const flags = ["--quiet", "--no-prompt", "--unstable-worker-options", `--v8-flags=${v8Flags.join(",")}`];
  return ["run", ...flags, ...runtime.flags, runtime.main, ...own];
}
