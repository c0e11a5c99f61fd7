import type { Command } from "commander";
import type { Run } from "../invocation.ts";

/** The client of a running server. */
export function defineGatewayCommands(program: Command, run: Run): void {
  const config = program.command("config").description("settings of the gateway's client");
  config.command("set").description("set gateway URL").argument("<key>").argument("<value>")
    .action(run(async () => (await import("./config.ts")).set));
  config.command("get").description("show the gateway's address").argument("[key]")
    .action(run(async () => (await import("./config.ts")).get));

  const auth = program.command("auth").description("log in to the gateway");
  auth.command("login").description("log in with the browser, or as a client that the operator added")
    .option("--oauth", "use OAuth, which is the only way")
    .option("--client-id <id>", "from mc8yp clients add")
    .option("--client-secret <secret>", "its secret (or MC8YP_CLIENT_SECRET; else it is asked for)")
    .option("--scope <scopes>", "ask for these only")
    .option("--no-browser", "print the address without opening it")
    .action(run(async () => (await import("./auth.ts")).login));
  auth.command("status").description("show the login, and whether the gateway accepts it").option("--json")
    .action(run(async () => (await import("./auth.ts")).status));
  auth.command("logout").description("revoke the login and forget it")
    .action(run(async () => (await import("./auth.ts")).logout));

  const tools = program.command("tools").description("the gateway's MCP tools");
  tools.command("list").description("list them").option("--json")
    .action(run(async () => (await import("./tools.ts")).list));
  tools.command("call").description("call one").argument("<name>")
    .option("--args <json>", "its input: a JSON object, @FILE, or - for standard input").option("--json")
    .action(run(async () => (await import("./tools.ts")).call));
  program.command("api").description("send a REST request through the gateway; --header adds a header")
    .argument("<method>").argument("<path>")
    .option("--body <body>", "the text itself, @FILE, or - for standard input; JSON unless a header says otherwise")
    .option("--json")
    .action(run(async () => (await import("./api.ts")).api));
}
