import assert from "node:assert/strict";
import { join } from "node:path";
import { countTokens } from "gpt-tokenizer/encoding/o200k_base";
import { connect } from "./support/agent.ts";
import { ROOT, startServer } from "./support/program.ts";

const SUITE = "npm:@modelcontextprotocol/conformance@0.1.16";
/** The others expect the suite's own fixtures, capabilities that this server does not declare, or a session id. */
const FOR_ANY_SERVER = [
  "server-initialize",
  "ping",
  "tools-list",
  "resources-list",
  "prompts-list",
  "dns-rebinding-protection",
];

Deno.test("the server keeps to the protocol and to its budget", async (t) => {
  await using server = await startServer({ args: ["--demo"] });
  const url = `${server.url}/mcp`;

  await t.step("passes the conformance scenarios that apply to any server", async () => {
    const { stdout, stderr } = await new Deno.Command(Deno.execPath(), {
      args: [
        ...["run", "--config", join(ROOT, "deno.json"), "--allow-read", "--allow-env", "--allow-sys"],
        ...[`--allow-net=${new URL(url).host}`, SUITE, "server", "--url", url],
      ],
      cwd: server.home,
      env: { NO_COLOR: "1" },
    }).output();
    // Its exit code says nothing of single scenarios.
    const output = new TextDecoder().decode(stdout) + new TextDecoder().decode(stderr);
    for (const name of FOR_ANY_SERVER) assert.match(output, new RegExp(` ${name}: [1-9]\\d* passed, 0 failed`));
  });

  await t.step("the tools take under 700 tokens, and with the instructions at most 900", async () => {
    await using agent = await connect({ url });
    const [{ tools }, instructions] = [await agent.client.listTools(), agent.client.getInstructions()];
    const tokens = countTokens(JSON.stringify({ tools })) + countTokens(instructions);
    assert.ok(tokens <= 900 && tokens - countTokens(instructions) < 700, `${tokens} tokens`);
    for (const text of [instructions, ...tools.map((tool) => tool.description)]) assert.ok(text.length <= 2048, text);
  });
});
