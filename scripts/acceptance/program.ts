/** Uses an installed command as a new user would: `program.ts [--embeds release,dtm] -- COMMAND...`. Needs a keyring. */
import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { once } from "node:events";
import { text } from "node:stream/consumers";
import { parseArgs } from "node:util";
import { StdioClientTransport } from "@modelcontextprotocol/sdk/client/stdio.js";
import { VERSION } from "../../src/core/version.ts";
import { startTenant } from "../../src/simulator/mod.ts";
import { scratchFolder } from "../tools.ts";
import { openSession, step, useTools } from "./session.ts";

const { values: { embeds = "" }, positionals: [command, ...leading] } = parseArgs({
  options: { embeds: { type: "string" } },
  allowPositionals: true,
});

using home = scratchFolder();
await using tenant = await startTenant();
const inherited = Object.entries(Deno.env.toObject()).filter(([name]) => !/^(C8Y|MC8YP)_/.test(name));
// An empty module cache, so that the package can rely on nothing that the checkout has fetched.
const env = { ...Object.fromEntries(inherited), MC8YP_HOME: `${home.path}/state`, DENO_DIR: `${home.path}/cache` };

async function mc8yp(args: string[], { input = "", exitCode = 0 } = {}): Promise<string> {
  const child = spawn(command!, [...leading, ...args], { env, cwd: home.path });
  child.stdin.end(input);
  const [stdout, stderr, [code]] = await Promise.all([text(child.stdout), text(child.stderr), once(child, "exit")]);
  assert.equal(code, exitCode, `mc8yp ${args.join(" ")} exited with ${code}\n${stdout}${stderr}`);
  return stdout;
}

await step("it prints its version", async () => assert.equal((await mc8yp(["--version"])).trim(), VERSION));
await step("the demo runs to its end", async () => assert.match(await mc8yp(["demo"]), /Connect your own client/));
await step(`it holds the snapshots [${embeds}], and uses the first`, async () => {
  const listed: { name: string; origin?: string; selected: boolean }[] = JSON.parse(
    await mc8yp(["specs", "list", "--json"]),
  );
  const held = listed.filter(({ origin }) => origin === "embedded");
  assert.equal(held.map(({ name }) => name).join(), embeds);
  assert.ok(held[0]?.selected ?? true);
});

const { user, password } = tenant.accounts.admin;
const add = ["creds", "add", tenant.url, "--user", user];
await step("a wrong password ends with exit code 3", () => mc8yp(add, { input: "wrong\n", exitCode: 3 }));
await step("a login is saved in the keyring", () => mc8yp(add, { input: `${password}\n` }));
try {
  await step("doctor finds no fault", () => mc8yp(["doctor"]));
  await step("a script runs from the terminal", async () => assert.match(await mc8yp(["run", "-e", "6 * 7"]), /42/));
  const transport = new StdioClientTransport({ command: command!, args: leading, env, cwd: home.path, stderr: "pipe" });
  await using session = await openSession(transport);
  await useTools(session);
} finally {
  await step("the login is removed", () => mc8yp(["creds", "remove", tenant.url]));
}
