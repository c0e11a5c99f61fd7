import process from "node:process";
import { Command, CommanderError } from "commander";
import { commandOf } from "../app/command.ts";
import { startsAs } from "../core/command.ts";
import { Failure, messageOf } from "../core/failure.ts";
import { VERSION } from "../core/version.ts";
import { defineCommands } from "./commands/define.ts";
import { addFlags, withNoMcpValue } from "../app/flags.ts";
import { configureHelp, refuseUnknownCommand } from "./help.ts";
import { installationOf } from "../app/installation.ts";
import type { Invocation } from "../app/invocation.ts";
import { exitCodeOf, log } from "../core/terminal.ts";

export async function main(argv: string[], mainUrl: string): Promise<never> {
  const program = new Command("mc8yp").description(
    "Gives an AI agent the REST API of Cumulocity, IoT DC3 or any OpenAPI platform, under your policy. " +
      "With no command it is an MCP server on stdio.",
  ).exitOverride();
  configureHelp(program);
  addFlags(program);
  program.version(VERSION, "-v, --version", "show the version");
  let exitCode = 0;
  defineCommands(program, (load) => async (...all) => {
    const command = all.at(-1) as Command;
    // A default command is handed any word that names no other.
    if (command.args.length && !command.registeredArguments.length) {
      await refuseUnknownCommand(command.parent ?? command, command.args[0]!);
    }
    const variables = process.env;
    const invocation = {
      flags: command.optsWithGlobals(),
      args: command.args,
      variables,
      installation: installationOf(mainUrl, variables),
    };
    // A server's callers are elsewhere, and must not learn its paths.
    if (command.name() !== "serve") startsAs(() => commandOf(invocation));
    exitCode = await (await load())(invocation as Invocation<never>) ?? 0;
  });
  // Last, so that no command inherits it.
  program.allowExcessArguments();
  try {
    await program.parseAsync(withNoMcpValue(argv, program.commands.map((command) => command.name())), { from: "user" });
  } catch (error) {
    if (error instanceof CommanderError) Deno.exit(error.exitCode);
    log(error instanceof Failure || !(error instanceof Error) ? messageOf(error) : error.stack!);
    exitCode = exitCodeOf(error);
  }
  Deno.exit(exitCode);
}
