import process from "node:process";
import { Command, CommanderError } from "commander";
import { Failure, messageOf } from "../api/failure.ts";
import { VERSION } from "../api/version.ts";
import { defineAccessCommands } from "./access_commands.ts";
import { addFlags, numberFrom, repeatable } from "./flags.ts";
import { defineGatewayCommands } from "./gateway/commands.ts";
import { installationOf } from "./installation.ts";
import type { Invocation, Run } from "./invocation.ts";
import { exitCodeOf, log } from "./output.ts";

/** Each command's module is loaded only when it runs. */
function defineCommands(program: Command, run: Run): void {
  program.action(run(async () => (await import("./stdio.ts")).stdio));
  program.command("serve").description("serve MCP at POST /mcp")
    .option("--host <host>", "address to listen on (or HOST; default: 127.0.0.1)")
    .option("--port <port>", "port to listen on (or PORT, SERVER_PORT; default: 3000)")
    .option("--public-url <url>", "the address that callers use, for links")
    .addOption(repeatable("--allowed-host <name>", "a further host name to answer to"))
    .option(
      "--rate-limit <count>",
      "calls of one caller in a minute, or 0 for no limit (default: 1200, and none where only this machine can call)",
      numberFrom(0, { whole: true }),
    )
    .option("--oauth", "be an OAuth gateway: callers bring its tokens, and no password")
    .action(run(async () => (await import("./serve.ts")).serve));
  program.command("demo").description("take a short tour of a simulated tenant")
    .action(run(async () => (await import("./demo.ts")).demo));
  program.command("run").description("run one script, from a file or from standard input").argument("[file]")
    .option("-e, --eval <code>", "the script itself")
    .option("--json", "print the value as JSON")
    .option("--dry-run", "hold every write")
    .action(run(async () => (await import("./run.ts")).runScript));

  const plans = program.command("plans").description("see, approve and reject held writes");
  plans.command("list", { isDefault: true }).description("list open plans").option(
    "--all",
    "also those that have ended",
  ).option("--json")
    .action(run(async () => (await import("./plans.ts")).list));
  plans.command("show").description("show every step").argument("[id]").option("--json")
    .action(run(async () => (await import("./plans.ts")).show));
  plans.command("approve").description("show a plan and ask y/N").argument("[id]")
    .action(run(async () => (await import("./plans.ts")).approve));
  plans.command("reject").description("end a plan without sending it").argument("[id]")
    .action(run(async () => (await import("./plans.ts")).reject));
  program.command("undo").description("make the plan that takes back a run's writes").argument("<run>")
    .action(run(async () => (await import("./run.ts")).undo));
  program.command("audit").description("show the record of tool calls")
    .option("--since <time>", "an ISO date or time (UTC unless it has a zone), or an age such as 2h or 7d")
    .option("--until <time>", "likewise")
    .option("--user <name>").option("--run <id>").option("--device <id>")
    .option("--limit <count>", "the newest so many", numberFrom(1, { whole: true }), 100)
    .option("--json")
    .action(run(async () => (await import("./audit.ts")).audit));

  const creds = program.command("creds").description("keep logins in the system's keyring");
  creds.command("add").description("check a login and save it").argument("[url]").option("--user <name>").option(
    "--tenant <id>",
  )
    .action(run(async () => (await import("./creds.ts")).add));
  creds.command("list").description("list saved logins").option("--json")
    .action(run(async () => (await import("./creds.ts")).list));
  creds.command("remove").description("forget a login").argument("[url]")
    .action(run(async () => (await import("./creds.ts")).remove));
  const specs = program.command("specs").description("the official OpenAPI documents");
  specs.command("pull").description("download all, or those named").argument("[names...]")
    .action(run(async () => (await import("./specs.ts")).pull));
  specs.command("list").description("show which are at hand").option("--json")
    .action(run(async () => (await import("./specs.ts")).list));
  program.command("policy").description("check the policy").command("explain")
    .description("say what the policy flags make of a request").argument("<method>").argument("<path>")
    .action(run(async () => (await import("./policy.ts")).explain));
  program.command("doctor").description("check the set-up, and say what to do about each failure")
    .action(run(async () => (await import("./doctor.ts")).doctor));
  defineAccessCommands(program, run);
  defineGatewayCommands(program, run);
}

export async function main(argv: string[], mainUrl: string): Promise<never> {
  const program = new Command("mc8yp").description(
    "MCP server for industrial IoT platforms. With no command it serves over stdio.",
  )
    .configureHelp({ showGlobalOptions: true }).exitOverride();
  addFlags(program);
  program.version(VERSION, "-v, --version");
  let exitCode = 0;
  defineCommands(program, (load) => async (...all) => {
    const command = all.at(-1) as Command;
    const variables = process.env;
    const invocation = {
      flags: command.optsWithGlobals(),
      args: command.args,
      variables,
      installation: installationOf(mainUrl, variables),
    };
    exitCode = await (await load())(invocation as Invocation<never>) ?? 0;
  });
  try {
    await program.parseAsync(argv, { from: "user" });
  } catch (error) {
    if (error instanceof CommanderError) Deno.exit(error.exitCode);
    log(error instanceof Failure || !(error instanceof Error) ? messageOf(error) : error.stack!);
    exitCode = exitCodeOf(error);
  }
  Deno.exit(exitCode);
}
