import type { Command } from "commander";
import type { Run } from "./invocation.ts";

/** The operator's commands for the OAuth gateway. */
export function defineAccessCommands(_program: Command, _run: Run): void {}
