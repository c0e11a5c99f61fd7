import { type Command, Option } from "commander";
import { defineAccessCommands, defineGatewayCommands } from "./define_gateway.ts";
import { JSON_FLAG, numberFrom, repeatable } from "../../app/flags.ts";
import type { Run } from "../../app/invocation.ts";

function defineRunning(program: Command, run: Run): void {
  program.action(run(async () => (await import("./stdio.ts")).stdio));
  program.command("serve").description("serve MCP over HTTP, at POST /mcp")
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
    .option(
      "--approver-role <role>",
      "its holders see their tenant's plans, activity and connections, and can decide and revoke",
    )
    .option("--two-person", "a high-risk plan needs a holder of that role other than its owner")
    .option("--sso-issuer <url>", "let people sign in to the pages through this OpenID provider")
    .option("--sso-client-id <id>", "this server's client there (its secret, if any: MC8YP_SSO_CLIENT_SECRET)")
    .option("--sso-scope <scopes>", "what to ask it for (default: openid profile email offline_access)")
    .action(run(async () => (await import("../../app/serve.ts")).serve));
  program.command("demo").description("take a short tour of a simulated tenant")
    .action(run(async () => (await import("./demo.ts")).demo));
  program.command("run").description("run one script against the platform")
    .argument("[file]", "JavaScript or TypeScript (default: standard input)")
    .option("-e, --eval <code>", "the script itself, in place of a file")
    .option(...JSON_FLAG)
    .addOption(repeatable("--arg <name=value>", "give the script args.name, as text (repeatable)"))
    .option("--dry-run", "hold every write")
    .action(run(async () => (await import("./run.ts")).runScript));
}

function defineSetUp(program: Command, run: Run): void {
  const creds = program.command("creds").description("keep logins in the system's keyring");
  creds.command("add").description("check a login and save it; asks for what you leave out")
    .argument("[url]", "the platform's address, such as acme.cumulocity.com")
    .option("--user <name>", "the account's name")
    .option("--tenant <id>", "the tenant's id, where the address does not tell it")
    .option("--sso", "sign in through the tenant's identity provider, in a browser on any machine")
    .option("--sso-issuer <url>", "the provider (default: the one on the tenant's login page)")
    .option("--sso-client-id <id>", "a public client there that may use the device flow (default: the tenant's own)")
    .option("--sso-scope <scopes>", "what to ask it for (default: what the tenant does, and offline_access)")
    .action(run(async () => (await import("./creds.ts")).add));
  creds.command("list").description("list saved logins, without their secrets").option(...JSON_FLAG)
    .action(run(async () => (await import("./creds.ts")).list));
  creds.command("remove").description("forget a login").argument("[url]", "the platform's address")
    .action(run(async () => (await import("./creds.ts")).remove));
  program.command("doctor").description("check the set-up, and say how to mend it")
    .action(run(async () => (await import("./doctor.ts")).doctor));
  program.command("store").description("look after the store").command("change-key")
    .summary("encrypt the store under a new key")
    .description(
      "Encrypt the store under a new key. A key in the data folder is replaced. For one in a variable, put the new " +
        "key in MC8YP_SECRET_KEY and the present one in MC8YP_OLD_SECRET_KEY. It can be interrupted and run again.",
    )
    .option("--skip-unreadable", "go on though the present key does not open some values")
    .action(run(async () => (await import("./store.ts")).change));
  const specs = program.command("specs").description("download or list Cumulocity's OpenAPI documents");
  specs.command("pull").description("download the official documents")
    .argument("[names...]", "as specs list shows them (default: all)")
    .action(run(async () => (await import("./specs.ts")).pull));
  specs.command("list").description("show which documents are at hand").option(...JSON_FLAG)
    .action(run(async () => (await import("./specs.ts")).list));
  program.command("policy").description("try out the policy flags").command("explain")
    .description("say whether a request would run, be held or be blocked; sends nothing")
    .argument("<method>", "such as DELETE").argument("<path>", "such as /inventory/managedObjects/42")
    .action(run(async () => (await import("./policy.ts")).explain));
}

function defineWrites(program: Command, run: Run): void {
  const planId = ["[id]", "plan_… (default: the only open plan)"] as const;
  const plans = program.command("plans").description("see, approve, stop and resume held writes");
  plans.command("list", { isDefault: true }).description("list open plans")
    .option("--all", "also those that have ended").option(...JSON_FLAG)
    .action(run(async () => (await import("./plans.ts")).list)).allowExcessArguments();
  plans.command("show").description("show every step of a plan, and the text of its files").argument(...planId)
    .option(...JSON_FLAG)
    .addOption(
      new Option("--file <name>", "write one of its files, by name or SHA-256, to standard output").conflicts("json"),
    )
    .action(run(async () => (await import("./plans.ts")).show));
  plans.command("approve").description("show a plan and ask y/N; needs a terminal").argument(...planId)
    .action(run(async () => (await import("./plans.ts")).approve));
  plans.command("stop").description("stop a plan between two steps").argument(...planId)
    .action(run(async () => (await import("./plans.ts")).stop));
  plans.command("resume").description("go on with a plan that is held up, and retry its troubled steps; asks y/N")
    .argument(...planId)
    .option("--skip", "leave the troubled steps out, with those that need them")
    .addOption(new Option("--failed-only", "retry a rollout's failed items, and then pause again").conflicts("skip"))
    .action(run(async () => (await import("./plans.ts")).resume));
  plans.command("reject").description("end a plan, so that it sends nothing more").argument(...planId)
    .action(run(async () => (await import("./plans.ts")).reject));
  program.command("console").description("open the local console in the browser, signed in; needs a terminal")
    .argument("[link]", "a page of a running server's console (default: serve one until Ctrl-C)")
    .option("--no-browser", "print the address without opening it")
    .action(run(async () => (await import("./console.ts")).openConsole));
  program.command("undo").description("make the plan that takes back a run's writes")
    .argument("<run>", "run_…, from a result or from mc8yp audit")
    .action(run(async () => (await import("./run.ts")).undo));
  program.command("audit").description("show the record of tool calls")
    .option("--since <time>", "an ISO date or time (local unless it has a zone), or an age such as 2h or 7d")
    .option("--until <time>", "a time or an age, as for --since, or the last day")
    .option("--user <name>", "only this account's calls")
    .option("--client <name>", "only calls from clients with this in their name")
    .option("--outcome <outcome>", "only runs that ended so, such as done, partial, failed, refused or rejected")
    .option("--changes", "only runs that wrote or made a plan")
    .option("--run <id>", "one run in full, with its script and requests")
    .option("--unseal", "with --json, also scripts, errors and bodies, which may hold secrets")
    .option("--device <device>", "only calls that concern the device with this id or name")
    .option(
      "--keep-days <days>",
      "set how long this store keeps records, even if that is shorter than before",
      numberFrom(1),
    )
    .option("--limit <count>", "how many of the newest to show", numberFrom(1, { whole: true }), 100)
    .option(...JSON_FLAG)
    .action(run(async () => (await import("./audit.ts")).audit));
}

/** Each command's module is loaded only when it runs. */
export function defineCommands(program: Command, run: Run): void {
  defineRunning(program.commandsGroup("Running:"), run);
  defineSetUp(program.commandsGroup("Setting up:"), run);
  defineWrites(program.commandsGroup("Writes:"), run);
  defineAccessCommands(program.commandsGroup("The OAuth gateway (serve --oauth) and its client:"), run);
  defineGatewayCommands(program, run);
  // Last, since later commands would inherit its heading.
  program.commandsGroup("Setting up:").helpCommand("help [command]", "show a command's flags");
}
