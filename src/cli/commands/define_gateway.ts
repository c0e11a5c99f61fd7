import type { Command } from "commander";
import { JSON_FLAG } from "../../app/flags.ts";
import type { Run } from "../../app/invocation.ts";

/** The operator's commands for the OAuth gateway. */
export function defineAccessCommands(program: Command, run: Run): void {
  const load = () => import("./clients.ts");
  const clients = program.command("clients").description("manage who can connect to your gateway");
  clients.command("add").argument("<name>", "shown on approval pages and in the audit")
    .summary("add a client that acts as an account, with no person at it")
    .description(
      "Add a client that acts as a platform account, with no person at it, and print its secret once. Its writes " +
        "are held for approval; --read-only refuses them, and --allow-writes lets those of medium risk run.",
    )
    .option("--user <name>", "ask for this account's password, in place of taking a login from the environment")
    .option("--tenant <id>", "the tenant's id, where the address does not tell it")
    .option("--scope <scopes>", "separated by spaces or commas (default: all that the account's roles allow)")
    .option(...JSON_FLAG)
    .action(run(async () => (await load()).add));
  clients.command("list").description("list clients and who has connected them").option(...JSON_FLAG)
    .action(run(async () => (await load()).list));
  clients.command("revoke").description("end a client and all its tokens, or all that one person has, at once")
    .argument("[id]", "client_…, or grant_… for one person's connection")
    .option("--user <name>", "cut this person off: all their clients, browser sessions and plans")
    .option("--tenant <id>", "their tenant's id, where several have a user of that name")
    .action(run(async () => (await load()).revoke));
  clients.command("rotate-key").description("sign access tokens with a new key")
    .option("--now", "also refuse the tokens of earlier keys; clients then refresh")
    .action(run(async () => (await load()).rotate));
}

/** The client of a running server. */
export function defineGatewayCommands(program: Command, run: Run): void {
  const config = program.command("config").description("choose the gateway for auth, tools and api");
  config.command("set").description("set the gateway's address").argument("<key>", "gateway")
    .argument("<value>", "such as https://mcp.example.com")
    .action(run(async () => (await import("../remote/config.ts")).set));
  config.command("get").description("show the gateway's address").argument("[key]", "gateway")
    .action(run(async () => (await import("../remote/config.ts")).get));

  const auth = program.command("auth").description("log in to the gateway, or out");
  auth.command("login").description("log in with the browser, or as a client that the operator added")
    .option("--oauth", "use OAuth, which is the only way")
    .option("--client-id <id>", "from mc8yp clients add")
    .option("--client-secret <secret>", "its secret (or MC8YP_CLIENT_SECRET; else it is asked for)")
    .option("--scope <scopes>", "ask for these only")
    .option("--no-browser", "print the address without opening it")
    .action(run(async () => (await import("../remote/auth.ts")).login));
  auth.command("status").description("show the login, and whether the gateway accepts it").option(...JSON_FLAG)
    .action(run(async () => (await import("../remote/auth.ts")).status));
  auth.command("logout").description("revoke the login and forget it")
    .action(run(async () => (await import("../remote/auth.ts")).logout));

  const tools = program.command("tools").description("list and call the gateway's MCP tools");
  tools.command("list").description("list the tools that your login can use").option(...JSON_FLAG)
    .action(run(async () => (await import("../remote/tools.ts")).list));
  tools.command("call").description("call a tool").argument("<name>", "such as query or execute")
    .option("--args <json>", "its input: a JSON object, @FILE, or - for standard input").option(...JSON_FLAG)
    .action(run(async () => (await import("../remote/tools.ts")).call));
  program.command("api").summary("send a REST request through the gateway")
    .description('Send a REST request through the gateway. --header "Name: value" adds a header.')
    .argument("<method>", "such as GET").argument("<path>", "the platform's own, such as /alarm/alarms?status=ACTIVE")
    .option("--body <body>", "the text itself, @FILE, or - for standard input; JSON unless a header says otherwise")
    .option(...JSON_FLAG)
    .action(run(async () => (await import("../remote/api.ts")).api));
}
