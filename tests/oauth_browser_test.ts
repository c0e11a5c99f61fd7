import assert from "node:assert/strict";
import { UnauthorizedError } from "@modelcontextprotocol/sdk/client/auth.js";
import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { StreamableHTTPClientTransport } from "@modelcontextprotocol/sdk/client/streamableHttp.js";
import { startTenant } from "../src/simulator/mod.ts";
import { browser, openBrowser } from "./support/browser.ts";
import { devicesOf, restartAll } from "./support/fleet.ts";
import { restartsAt } from "./support/held_writes.ts";
import { testWith } from "./support/needs.ts";
import { authorization, register, statusWith, tokenFor } from "./support/oauth.ts";
import { cli, startServer } from "./support/program.ts";

testWith(browser, "the official SDK's client, knowing only /mcp, gets through login to a tool result", async (t) => {
  await using tenant = await startTenant({ devices: 8 });
  await using server = await startServer({ tenant, args: ["--oauth"] });
  await using chromium = await openBrowser();
  const { page } = chromium;
  const callback = Promise.withResolvers();
  await using listener = Deno.serve({ hostname: "127.0.0.1", port: 0, onListen() {} }, (request) => {
    callback.resolve({ query: new URL(request.url).searchParams, cookie: request.headers.get("cookie") });
    return new Response("Connected");
  });
  const redirectUrl = `http://127.0.0.1:${listener.addr.port}/callback`;
  const kept = {};
  const authProvider = {
    redirectUrl,
    clientMetadata: {
      client_name: "Plant assistant",
      redirect_uris: [redirectUrl],
      token_endpoint_auth_method: "none",
    },
    clientInformation: () => kept.client,
    saveClientInformation: (client) => kept.client = client,
    tokens: () => kept.tokens,
    saveTokens: (tokens) => kept.tokens = tokens,
    codeVerifier: () => kept.verifier,
    saveCodeVerifier: (verifier) => kept.verifier = verifier,
    redirectToAuthorization: (url) => page.goto(url.href),
  };
  const transport = () => new StreamableHTTPClientTransport(new URL(`${server.url}/mcp`), { authProvider });
  const client = new Client({ name: "test-client", version: "1.0" });
  await using _ = { [Symbol.asyncDispose]: () => client.close() };
  const execute = async (code) => (await client.callTool({ name: "execute", arguments: { code } })).content[0].text;
  const who = () => execute(`return (await cumulocity.request({ path: "/user/currentUser" })).userName`);
  const { totp } = tenant.accounts;

  await t.step("a person with a one-time code signs in and consents", async () => {
    const first = transport();
    await assert.rejects(new Client({ name: "test-client", version: "1.0" }).connect(first), UnauthorizedError);
    await chromium.signIn(totp);
    await chromium.sees("with the code from your authenticator app");
    await chromium.shoot("login_code");
    await chromium.signIn(totp, totp.code());
    await chromium.sees("Connect “Plant assistant”?");
    assert.match(await chromium.text(), /as totp-user on .*a program on this computer .*high-risk changes/);
    assert.ok(await page.getByLabel("Ask before each change").isChecked());
    await chromium.shoot("consent");
    await chromium.press("Allow");
    const { query, cookie } = await callback.promise;
    assert.equal(cookie, null, "the client must not get the cookie that approves");
    await first.finishAuth(query.get("code"));
    await client.connect(transport());
    assert.equal(await who(), "totp-user");
  });

  await t.step("the same login approves a plan, with no further session on the tenant", async () => {
    await page.goto(/http\S+\/approvals\/plan_\w+/.exec(await execute(restartAll(devicesOf(tenant).slice(0, 1))))[0]);
    await chromium.sees("Plant assistant");
    await chromium.press("Approve and apply");
    await chromium.sees("1 done");
    assert.deepEqual([restartsAt(tenant).length, tenant.state.sessions.size], [1, 1]);
  });

  await t.step("the client refreshes by itself when its token is refused", async () => {
    const before = kept.tokens.refresh_token;
    assert.equal((await cli(["clients", "rotate-key", "--now"], { home: server.home })).code, 0);
    assert.equal(await who(), "totp-user");
    assert.notEqual(kept.tokens.refresh_token, before);
  });

  await t.step("the person sees the connection and revokes it", async () => {
    await page.getByRole("link", { name: "Connections" }).click();
    await chromium.sees("Ask before each change");
    await chromium.shoot("connections");
    await chromium.press("Revoke");
    await chromium.sees("No client is connected");
    await assert.rejects(who(), /revoked/);
    assert.deepEqual(chromium.complaints, []);
  });
});

testWith(browser, "connections can be told apart, and a double click ends only one", async () => {
  await using tenant = await startTenant({ devices: 8 });
  await using server = await startServer({ tenant, args: ["--oauth", "--approver-role", "admins"] });
  await using chromium = await openBrowser();
  const { page } = chromium;
  const { url } = server;
  const { admin, operator, reader } = tenant.accounts;
  const name = "Claude Code";
  const own = await Array.fromAsync([1, 2, 3], () => tokenFor(url, admin, { name }));
  const others = [
    await tokenFor(url, operator, { name: "Cursor", consent: "allow-writes" }),
    await tokenFor(url, operator, { name }),
    await tokenFor(url, reader, { name }),
  ];
  const alive = (all) => Array.fromAsync(all, async ({ access_token }) => await statusWith(url, access_token) === 200);
  await using client = Deno.serve({ hostname: "127.0.0.1", port: 0, onListen() {} }, () => new Response("Connected"));

  const redirect_uri = `http://127.0.0.1:${client.addr.port}/callback`;
  await page.goto(authorization(url, (await register(url, { client_name: name })).client_id, { redirect_uri }).address);
  await chromium.signIn(admin);
  await chromium.sees("Also revoke the earlier “Claude Code”");
  await chromium.shoot("consent_again");
  await page.getByRole("button", { name: "Allow" }).dblclick();
  await page.waitForURL(/callback\?code=/);

  await page.goto(url);
  await chromium.shoot("home");
  await page.getByRole("link", { name: "Connections" }).last().click();
  await chromium.sees("Everyone else in the tenant");
  const cards = await page.locator("form.card").allInnerTexts();
  assert.equal(new Set(cards).size, 4);
  assert.match(cards[0], /from Chrome on \w+ at 127\.0\.0\.1/);
  await chromium.shoot("connections_approver");

  // The second click comes once the next page is there, as a person's does on a quick server.
  const { x, y } = await page.getByRole("button", { name: "Revoke" }).nth(1).boundingBox();
  await page.mouse.click(x + 10, y + 10);
  await chromium.sees("can send nothing more");
  await page.mouse.click(x + 10, y + 10);
  await page.reload();
  await chromium.sees("Your account has 3 connections");
  await chromium.shoot("revoked");
  assert.deepEqual(await alive(own), [true, true, false]);

  await page.getByRole("link", { name: "Back to the list" }).press("Enter");
  await page.getByRole("link", { name: "Cut off operator" }).press("Enter");
  await chromium.sees("This ends their 2 clients and 2 browser sessions");
  await chromium.shoot("cut_off");
  await page.getByRole("button", { name: "Cut off" }).press("Enter");
  await chromium.sees("operator has no client and no browser session");
  assert.deepEqual(await alive(others), [false, false, true]);
  assert.deepEqual(chromium.complaints, []);
});
