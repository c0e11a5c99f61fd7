import assert from "node:assert/strict";
import { join } from "node:path";
import { currentTokens } from "../src/auth/sso/token_keeper.ts";
import { getPlan } from "../src/plans/mod.ts";
import { startTenant } from "../src/simulator/mod.ts";
import { Store } from "../src/store/mod.ts";
import { connect } from "./support/agent.ts";
import { browser, openBrowser } from "./support/browser.ts";
import { devicesOf, restartAll } from "./support/fleet.ts";
import { approveInStore, stallRestart } from "./support/held_writes.ts";
import { CLIENT_SECRET, node, signInAtProvider, startProvider } from "./support/identity_provider.ts";
import { keyringPrograms, startKeyring } from "./support/keyring.ts";
import { testWith } from "./support/needs.ts";
import { authorization, post, refresh, register, statusWith, visitor } from "./support/oauth.ts";
import { freshDatabase, postgres } from "./support/postgres.ts";
import { cli, ROOT, scratch, spawn, startServer, until } from "./support/program.ts";

const WHO = `return (await cumulocity.request({ path: "/user/currentUser" })).userName`;
const signOnsIn = (store) => store.use(({ db }) => db.selectFrom("sign_ons").selectAll().execute());

testWith([browser, node, postgres], "people use a gateway of two replicas by single sign-on", async (t) => {
  await using database = await freshDatabase();
  await using tenant = await startTenant({ devices: 8 });
  await using provider = await startProvider(tenant);
  await using stack = new AsyncDisposableStack();
  const secret = "one key for both replicas";
  const env = { MC8YP_DATABASE_URL: database.url, MC8YP_SECRET_KEY: secret, MC8YP_SSO_CLIENT_SECRET: CLIENT_SECRET };
  const metadata = `${provider.issuer}/.well-known/openid-configuration`;
  const flags = ["--oauth", "--sso-issuer", metadata, "--sso-client-id", "gateway"];
  const start = async (...more) => stack.use(await startServer({ tenant, env, args: [...flags, ...more] }));
  const a = await start();
  const b = await start("--public-url", a.url);
  const { url } = a;
  await provider.set({ redirects: [await until(() => /allow the redirect (\S+\/sso\/callback)/.exec(a.stderr)?.[1])] });
  await using store = new Store({ databaseUrl: database.url, secret });
  await using chromium = await openBrowser();
  const { page } = chromium;
  await using callback = Deno.serve({ hostname: "127.0.0.1", port: 0, onListen() {} }, () => new Response("Connected"));
  const renewals = async () => (await provider.set()).renewals;

  async function signInAs(user, address) {
    await page.context().clearCookies();
    await page.goto(address);
    await page.getByRole("button", { name: "Sign in with single sign-on" }).press("Enter");
    await signInAtProvider(page, provider, user);
  }
  async function connectAs(user) {
    const [{ client_id }, redirect_uri] = [await register(url), `http://127.0.0.1:${callback.addr.port}/callback`];
    const { address, code_verifier } = authorization(url, client_id, { redirect_uri });
    await signInAs(user, address);
    await chromium.press("Allow");
    await page.waitForURL(/callback\?code=/);
    const code = new URL(page.url()).searchParams.get("code");
    const tokens = await post(url, "token", { grant_type: "authorization_code", client_id, code, code_verifier });
    const headers = { authorization: `Bearer ${tokens.access_token}` };
    const agents = await Array.fromAsync(
      [a, b],
      async ({ url }) => stack.use(await connect({ url: `${url}/mcp`, headers })),
    );
    return { ...tokens, client_id, agents };
  }
  const whoAt = (agents) => Promise.all(agents.map(async (agent) => (await agent.execute(WHO)).text));

  await page.goto(`${url}/connections`);
  await chromium.shoot("single_sign_on");
  const admin = await connectAs("admin");

  await t.step("the provider's token is what reaches the tenant, and nobody else", async () => {
    assert.deepEqual(await whoAt(admin.agents), ["admin", "admin"]);
    const sent = new Set(tenant.requests.map(({ headers }) => headers.get("authorization")));
    const [token, another] = provider.accessTokens;
    assert.deepEqual([[...sent], another], [[`Bearer ${token}`], undefined]);
    const remove = tenant.intercept(({ headers }) => Response.json({ echo: headers.get("authorization") }));
    const { all } = await admin.agents[0].execute(`return await cumulocity.request({ path: "/tenant/currentTenant" })`);
    remove();
    assert.match(all, /echo/);
    assert.ok(![all, a.stderr, JSON.stringify(await signOnsIn(store))].some((text) => text.includes(token)));
  });

  await t.step("when it ends, parallel calls on both replicas renew it once", async () => {
    for (let round = 0; round < 3; round++) {
      const before = await renewals();
      provider.endAccessTokens();
      assert.deepEqual(await whoAt([...admin.agents, ...admin.agents]), Array(4).fill("admin"));
      assert.equal(await renewals(), before + 1);
    }
  });

  await t.step("a provider that is down ends nothing", async () => {
    await provider.set({ isDown: true });
    provider.endAccessTokens();
    assert.match((await whoAt(admin.agents))[0], /Cannot renew the single sign-on/);
    assert.equal((await refresh(url, admin)).status, 503);
    await provider.set({ isDown: false });
    assert.deepEqual(await whoAt(admin.agents), ["admin", "admin"]);
  });

  await t.step("a second sign-in leaves the first connection working", async () => {
    await signInAs("admin", `${url}/connections`);
    await chromium.sees("Test client");
    provider.endAccessTokens();
    assert.deepEqual([await whoAt(admin.agents), (await signOnsIn(store)).length], [["admin", "admin"], 1]);
  });

  await t.step("someone whom the provider disables loses their connection at the next renewal", async () => {
    const operator = await connectAs("operator");
    await provider.set({ disabled: ["operator"] });
    provider.endAccessTokens();
    assert.equal((await refresh(b.url, operator)).error, "invalid_grant");
    await provider.set({ disabled: [] });
    assert.deepEqual([await statusWith(url, operator.access_token), (await signOnsIn(store)).length], [401, 1]);
  });

  await t.step("someone without an account on the tenant is told so, and so is one who cancels", async () => {
    await signInAs("stranger", `${url}/approvals`);
    await chromium.sees("did not accept its token");
    await page.reload();
    await chromium.sees("This sign-in is over");
    await page.context().clearCookies();
    await page.getByRole("link", { name: "Try again" }).click();
    await chromium.press("Sign in with single sign-on");
    await page.getByText("Cancel").click();
    await chromium.sees("Cannot sign you in: End-User aborted");
  });

  await t.step("the provider's answer signs in only the browser that asked", async () => {
    const { location } = await visitor().submit(`${url}/approvals`, { intent: "single-sign-on" });
    await page.context().clearCookies();
    await page.goto(location);
    await signInAtProvider(page, provider, "admin");
    await chromium.sees("begun in another browser");
  });

  await t.step("another replica goes on with a plan after its maker and the token have ended", async () => {
    const machines = devicesOf(tenant).slice(-3);
    const { plan } = await admin.agents[1].execute(restartAll(machines));
    await b.stop();
    const known = tenant.state.operations.length;
    const before = await renewals();
    provider.endAccessTokens();
    const stall = stallRestart(tenant, 2);
    await approveInStore(store, plan, "a person");
    await stall.reached;
    provider.endAccessTokens();
    stall.release();
    await until(async () => (await getPlan(store, plan)).status === "applied");
    const restarted = tenant.state.operations.slice(known).map(({ deviceId }) => deviceId);
    assert.deepEqual([restarted, await renewals()], [machines.map(({ id }) => id), before + 2]);
  });

  await t.step("a password still works, and cutting a person off erases their tokens", async () => {
    await page.goto(`${url}/connections`);
    await page.getByText("Use a password instead").click();
    await chromium.signIn(tenant.accounts.reader);
    await chromium.sees("No client is connected");
    assert.equal((await cli(["clients", "revoke", "--user", "admin"], { env })).code, 0);
    assert.deepEqual(await signOnsIn(store), []);
    assert.deepEqual(chromium.complaints.filter((text) => !text.includes("fonts.googleapis")), []);
  });
});

testWith([browser, node, ...keyringPrograms], "creds add --sso signs in by the device flow", async (t) => {
  await using keyring = await startKeyring();
  await using tenant = await startTenant({ devices: 4 });
  await using provider = await startProvider(tenant);
  await using chromium = await openBrowser();
  using folder = scratch();
  const here = { env: keyring.env, home: folder.path };
  await using store = new Store({ home: folder.path });
  const who = async (options = here) => {
    const { stdout, stderr } = await cli(["run", "-e", WHO], options);
    return stdout.trim() || stderr;
  };

  await t.step("the tenant's address is all that it needs", async () => {
    await using adding = spawn(["creds", "add", tenant.url, "--sso"], here);
    const [, address, code] = await until(() => /Open (\S+) .* code (\S+)\n/.exec(adding.stderr));
    await chromium.page.goto(address);
    await chromium.sees(code);
    await chromium.press("Continue");
    await signInAtProvider(chromium.page, provider, "operator");
    assert.equal(await adding.ended, 0, adding.stderr);
    assert.match((await cli(["creds", "list"], here)).stdout, /t100 +operator +yes/);
    assert.equal(await who(), "operator");
    assert.match((await cli(["doctor"], here)).stdout, /accepts operator of t100/);
  });

  await t.step("several programs share each renewal, and no file shows a token", async () => {
    for (const renewals of [1, 2]) {
      provider.endAccessTokens();
      assert.deepEqual(await Promise.all([who(), who(), who()]), Array(3).fill("operator"));
      assert.equal((await provider.set()).renewals, renewals);
    }
    const files = [...Deno.readDirSync(folder.path)].filter(({ isFile }) => isFile);
    const stored = files.map(({ name }) => new TextDecoder().decode(Deno.readFileSync(join(folder.path, name)))).join();
    for (const token of provider.accessTokens) assert.ok(!stored.includes(token));
  });

  await t.step("hours later it is renewed before it is sent, and an outage does not end a token early", async () => {
    const script = `import { listKeyringEntries } from "./src/store/mod.ts";
      console.log(JSON.stringify((await listKeyringEntries("mc8yp"))[0].entry));`;
    const { stdout } = await cli([], { ...here, cwd: ROOT, wrap: () => [Deno.execPath(), "eval", script] });
    let time = Date.now();
    const clock = { now: () => time };
    await using later = new Store({ home: folder.path, clock });
    const tokens = () => currentTokens({ store: later, clock }, JSON.parse(stdout).signOn);
    const first = await tokens();
    time = first.expiresAt - 30_000;
    await provider.set({ isDown: true });
    assert.equal((await tokens()).accessToken, first.accessToken);
    time += 5 * 3_600_000;
    await assert.rejects(tokens(), { code: "NETWORK" });
    await provider.set({ isDown: false });
    const renewed = new Set((await Promise.all([tokens(), tokens()])).map(({ accessToken }) => accessToken));
    assert.deepEqual([renewed.size, renewed.has(first.accessToken)], [1, false]);
    assert.equal(await who(), "operator");
  });

  await t.step("another data folder is named as the cause, and remove erases the tokens", async () => {
    assert.match(await who({ env: keyring.env }), /run MC8YP_HOME=.* creds add --sso/);
    assert.equal((await signOnsIn(store)).length, 1);
    assert.equal((await cli(["creds", "remove", tenant.url], here)).code, 0);
    assert.deepEqual(await signOnsIn(store), []);
  });

  await t.step("a client that may not use the flow, or a tenant with no provider, is named", async () => {
    const wrong = await cli(["creds", "add", tenant.url, "--sso", "--sso-client-id", "gateway"], here);
    assert.match(wrong.stderr, /as the client gateway: the provider did not accept the client's id/);
    await using plain = await startTenant({ devices: 4 });
    assert.match((await cli(["creds", "add", plain.url, "--sso"], here)).stderr, /names no identity provider: give/);
  });
});

Deno.test("single sign-on that cannot work does not start", async () => {
  const provider = ["--sso-issuer", "http://127.0.0.1:1", "--sso-client-id", "x"];
  const cases = [
    [provider.slice(0, 2), /needs both --sso-issuer and --sso-client-id/],
    [provider.with(1, "http://provider.invalid"), /must be https/],
    [[...provider, "--platform", "dc3"], /DC3 takes no tokens from an identity provider/],
  ];
  for (const [args, message] of cases) {
    const { code, stderr } = await cli(["serve", "--oauth", "--demo", "--port", "0", ...args]);
    assert.deepEqual([code, message.test(stderr)], [1, true], stderr);
  }
});
