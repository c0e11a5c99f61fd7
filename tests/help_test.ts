import assert from "node:assert/strict";
import { Command } from "commander";
import { defineCommands } from "../src/cli/commands/define.ts";
import { cli } from "./support/program.ts";

Deno.test("every command, argument and flag is explained", () => {
  const program = new Command();
  defineCommands(program, () => () => {});
  const below = (command) => command.commands.flatMap((each) => [each, ...below(each)]);
  assert.ok(below(program).length > 30);
  for (const command of below(program)) {
    assert.ok(command.description(), command.name());
    for (const part of [...command.options, ...command.registeredArguments]) {
      assert.ok(part.description, `${command.name()} ${part.name()}`);
    }
  }
});

Deno.test("the help says where to begin, and a command's help keeps to its own flags", async () => {
  assert.match((await cli(["--help"])).stdout, /Getting started:[^]*\n {2}serve [^]*--read-only[^]*--max-requests/);
  const { stdout } = await cli(["creds", "add", "--help"]);
  assert.match(stdout, /--tenant <id> +the tenant's id[^]*--platform/);
  assert.doesNotMatch(stdout, /--max-requests/);
});

Deno.test("an unknown command is named, with the nearest one", async () => {
  for (
    const [args, message] of [
      [["Serv"], /unknown command 'Serv'\nDid you mean mc8yp serve\?/],
      [["acme.example"], /unknown command 'acme.example'\nSee mc8yp --help/],
      [["plans", "aprove", "plan_1"], /unknown command 'aprove'\nDid you mean mc8yp plans approve\?/],
    ]
  ) {
    const { code, stderr } = await cli(args);
    assert.equal(code, 1);
    assert.match(stderr, message);
  }
});

Deno.test("a login refuses a limit that it would not keep", async () => {
  const { code, stderr } = await cli(["auth", "login", "--oauth", "--read-only"]);
  assert.equal(code, 1);
  assert.match(stderr, /Cannot keep policy flags in a login/);
});
