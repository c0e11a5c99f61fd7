import type { Command } from "commander";
import type { Run } from "./invocation.ts";

/** The operator's commands for the OAuth gateway. */
export function defineAccessCommands(program: Command, run: Run): void {
  const load = () => import("./clients.ts");
  const clients = program.command("clients").description("the OAuth gateway's clients");
  clients.command("add").argument("<name>")
    .description("bind a client to a platform account; --read-only or --allow-writes says how far it may go")
    .option("--user <name>", "ask for this account's password, in place of taking a login from the environment")
    .option("--tenant <id>")
    .option("--scope <scopes>", "separated by spaces or commas (default: all that the account's roles allow)")
    .option("--json")
    .action(run(async () => (await load()).add));
  clients.command("list").description("list clients and who has connected them").option("--json")
    .action(run(async () => (await load()).list));
  clients.command("revoke").description("end a client and all its tokens, at once").argument("<id>")
    .action(run(async () => (await load()).revoke));
  clients.command("rotate-key").description("sign access tokens with a new key")
    .option("--now", "also refuse the tokens of earlier keys; clients then refresh")
    .action(run(async () => (await load()).rotate));
}
