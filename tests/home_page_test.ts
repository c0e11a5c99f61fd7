import assert from "node:assert/strict";
import { manifestFor } from "../src/platforms/cumulocity/microservice/manifest.ts";
import { startPlatform, startTenant } from "../src/simulator/mod.ts";
import { connect } from "./support/agent.ts";
import { visitor } from "./support/oauth.ts";
import { basic, startServer } from "./support/program.ts";

/** The settings on the page, by editor. */
async function settingsAt(address, headers) {
  const { status, html, text } = await visitor().open(address, { headers });
  assert.equal(status, 200);
  assert.match(text, /This is mc8yp, an MCP server/);
  const blocks = [...html.matchAll(/<section.*?<h2>(.*?)<\/h2>.*?<pre[^>]*><code>(.*?)<\/code>/gs)];
  return Object.fromEntries(blocks.map(([, editor, code]) => [editor, code.replaceAll("&quot;", '"')]));
}

/** Connects with Cursor's settings, filled in as the page says. */
async function whoWith({ Cursor }, login = "") {
  await using agent = await connect(JSON.parse(Cursor.replace("LOGIN", btoa(login))).mcpServers.mc8yp);
  return (await agent.execute(`return (await cumulocity.request({ path: "/user/currentUser" })).userName`)).text;
}

Deno.test("the first page gives settings that work, in each mode", async (t) => {
  await using tenant = await startTenant({ devices: 4 });
  const { reader } = tenant.accounts;

  await t.step("with each caller's own login", async () => {
    await using server = await startServer({ tenant });
    const settings = await settingsAt(server.url);
    assert.deepEqual(Object.keys(settings), ["Claude Code", "Cursor", "VS Code", "Codex", "Claude Desktop"]);
    for (const text of Object.values(settings)) assert.ok(text.includes(`${server.url}/mcp`) && text.includes("LOGIN"));
    assert.equal(await whoWith(settings, `${reader.user}:${reader.password}`), "reader");
  });

  await t.step("with --demo", async () => {
    await using server = await startServer({ args: ["--demo"] });
    assert.equal(await whoWith(await settingsAt(server.url)), "admin");
  });

  await t.step("with --oauth, under the public address and with no header", async () => {
    await using server = await startServer({
      tenant,
      args: ["--oauth", "--public-url", "https://gateway.invalid/iot"],
    });
    const settings = await settingsAt(server.url);
    const url = "https://gateway.invalid/iot/mcp";
    assert.deepEqual(JSON.parse(settings["VS Code"]), { servers: { mc8yp: { type: "http", url } } });
    assert.equal(settings["Claude Code"], `claude mcp add --transport http mc8yp ${url}`);
    assert.equal(settings["Claude Desktop, claude.ai and ChatGPT"], url);
  });

  await t.step("behind the microservice's proxy", async () => {
    await using platform = await startPlatform({ manifest: manifestFor("1.0.0"), tenants: [{ devices: 4 }] });
    await using server = await startServer({ env: { ...platform.env, HOST: "127.0.0.1" } });
    platform.routeTo(server.url);
    const [{ tenantId, accounts: { admin } }] = platform.tenants;
    const settings = await settingsAt(`${platform.url}/service/mc8yp-server/`, {
      authorization: basic(admin, tenantId),
    });
    assert.equal(await whoWith(settings, `${tenantId}/${admin.user}:${admin.password}`), "admin");
  });
});
