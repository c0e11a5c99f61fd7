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
  clients.command("revoke").description("end a client and all its tokens, at once").argument("<id>", "client_…")
    .action(run(async () => (await load()).revoke));
  clients.command("rotate-key").description("sign access tokens with a new key")
    .option("--now", "also refuse the tokens of earlier keys; clients then refresh")
    .action(run(async () => (await load()).rotate));
}
