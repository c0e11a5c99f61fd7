import type { Flags } from "./flags.ts";
import type { Installation } from "./installation.ts";

/** All that a command is started with. */
export interface Invocation<Own = unknown> {
  flags: Flags & Own;
  /** The command's arguments. */
  args: string[];
  variables: Record<string, string | undefined>;
  installation: Installation;
}

/** Resolves with the exit code, or nothing for 0, when the command has ended. */
export type Action<Own = never> = (invocation: Invocation<Own>) => Promise<number | void>;

/** Makes a command's handler from a function that loads its action. */
export type Run = (load: () => Promise<Action>) => (...all: unknown[]) => Promise<void>;
