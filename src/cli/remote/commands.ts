import type { Command } from "commander";
import { JSON_FLAG } from "../../app/flags.ts";
import type { Run } from "../../app/invocation.ts";

/** The client of a running server. */
export function defineGatewayCommands(program: Command, run: Run): void {
  const config = program.command("config").description("choose the gateway for auth, tools and api");
  config.command("set").description("set the gateway's address").argument("<key>", "gateway")
    .argument("<value>", "such as https://mcp.example.com")
    .action(run(async () => (await import("./config.ts")).set));
  config.command("get").description("show the gateway's address").argument("[key]", "gateway")
    .action(run(async () => (await import("./config.ts")).get));

  const auth = program.command("auth").description("log in to the gateway, or out");
  auth.command("login").description("log in with the browser, or as a client that the operator added")
    .option("--oauth", "use OAuth, which is the only way")
    .option("--client-id <id>", "from mc8yp clients add")
    .option("--client-secret <secret>", "its secret (or MC8YP_CLIENT_SECRET; else it is asked for)")
    .option("--scope <scopes>", "ask for these only")
    .option("--no-browser", "print the address without opening it")
    .action(run(async () => (await import("./auth.ts")).login));
  auth.command("status").description("show the login, and whether the gateway accepts it").option(...JSON_FLAG)
    .action(run(async () => (await import("./auth.ts")).status));
  auth.command("logout").description("revoke the login and forget it")
    .action(run(async () => (await import("./auth.ts")).logout));

  const tools = program.command("tools").description("list and call the gateway's MCP tools");
  tools.command("list").description("list the tools that your login can use").option(...JSON_FLAG)
    .action(run(async () => (await import("./tools.ts")).list));
  tools.command("call").description("call a tool").argument("<name>", "such as query or execute")
    .option("--args <json>", "its input: a JSON object, @FILE, or - for standard input").option(...JSON_FLAG)
    .action(run(async () => (await import("./tools.ts")).call));
  program.command("api").summary("send a REST request through the gateway")
    .description('Send a REST request through the gateway. --header "Name: value" adds a header.')
    .argument("<method>", "such as GET").argument("<path>", "the platform's own, such as /alarm/alarms?status=ACTIVE")
    .option("--body <body>", "the text itself, @FILE, or - for standard input; JSON unless a header says otherwise")
    .option(...JSON_FLAG)
    .action(run(async () => (await import("./api.ts")).api));
}
