import assert from "node:assert/strict";
import { SCOPES } from "../src/auth/mod.ts";
import { insertSession, putCredential, Store } from "../src/store/mod.ts";
import { connect } from "./support/agent.ts";
import { post, refresh, signedIn, statusWith, tokenFor, visitor } from "./support/oauth.ts";
import { TOKENS } from "./support/orders_api.ts";
import { dc3Fixture, on, openApiFixture } from "./support/platform_fixtures.ts";
import { cli, scratch, startServer, until } from "./support/program.ts";

/** A held rename, approved on the page, and then a client without a person. */
async function goThroughGateway(fixture, { url, home }, account) {
  const { client, list, rename } = fixture;
  const tokens = await tokenFor(url, account);
  assert.equal(tokens.scope, SCOPES.join(" "));
  await using agent = await connect({ url: `${url}/mcp`, headers: tokens.headers });
  const { plan } = await agent.execute(
    `const [item] = await ${client}.paginate(${list}).toArray(), name = "Renamed"; await ${client}.request(${rename})`,
  );
  assert.ok(!fixture.names().includes("Renamed"));
  await (await signedIn(url, account)).submit(`${url}/approvals/${plan}`, { intent: "approve" });
  assert.match((await agent.call("apply", { plan })).text, /^Applied/);
  assert.ok(fixture.names().includes("Renamed"));
  assert.equal((await refresh(url, tokens)).status, 200);
  const sent = JSON.stringify(fixture.server.requests.map(({ headers }) => [...headers]));
  assert.ok(!sent.includes(tokens.access_token));

  const added = await cli(["clients", "add", "Job", ...fixture.args], { env: fixture.env, home });
  const bound = await post(url, "token", { ...JSON.parse(added.stdout), grant_type: "client_credentials" });
  assert.equal(await statusWith(url, bound.access_token), 200);
}

Deno.test("the gateway serves DC3, with scopes from its permissions", async () => {
  await using fixture = dc3Fixture({ devices: 6 });
  await using server = await startServer(on(fixture, "--oauth"));
  assert.match(await until(() => /.*unasked.*/.exec(server.stderr)?.[0]), /"Run unasked: medium-risk.*widest OAuth/);
  const { admin, viewer } = fixture.server.plant.accounts;
  assert.equal((await visitor().signIn(`${server.url}/approvals`, { ...admin, password: "wrong" })).status, 403);
  await goThroughGateway(fixture, server, admin);
  const { scope, headers } = await tokenFor(server.url, viewer, { consent: "allow-writes" });
  assert.ok(!scope.includes("high"));
  const send = async (path) => {
    const response = await fetch(`${server.url}/api/api/v3/manager/device/${path}`, { method: "POST", headers });
    return [response.status, (await response.json()).error];
  };
  assert.deepEqual([await send("list"), await send("delete?id=1")], [[200, undefined], [403, "policy_denied"]]);
});

Deno.test("the gateway serves an API that takes tokens, which people give as their password", async () => {
  await using fixture = openApiFixture();
  await using server = await startServer(on(fixture, "--oauth"));
  const { url } = server;
  const refused = await visitor().signIn(`${url}/approvals`, { user: "ada", password: "wrong" });
  assert.match(refused.text, /give yours as the password/);
  await goThroughGateway(fixture, server, { user: "ada", password: TOKENS.ada });

  const bob = await tokenFor(url, { user: "ada", password: TOKENS.bob });
  const session = await (await fetch(`${url}/api/session`, { headers: bob.headers })).json();
  assert.equal(session.account.name, "bob");
  const { stdout } = await cli(["clients", "list", "--json"], { home: server.home });
  assert.deepEqual(JSON.parse(stdout).find(({ id }) => id === bob.client_id).accounts, ["bob (ask)"]);

  const earlier = await tokenFor(url, { user: "ada", password: TOKENS.ada });
  await signedIn(url, { user: "ada", password: TOKENS.adaAgain });
  assert.equal(await statusWith(url, earlier.access_token), 401, "no connection moves to a token with other rights");
  for (const token of Object.values(TOKENS)) assert.ok(!server.stderr.includes(token));
});

Deno.test("a server erases the credentials of sessions that lapsed while it was down", async () => {
  using home = scratch();
  await using store = new Store({ home: home.path });
  await insertSession(store, "hash", "login_1", Date.now() - 1);
  await putCredential(store, { id: "login_1", credential: { password: "old" } });
  await using fixture = openApiFixture();
  await using _server = await startServer({ ...on(fixture), home: home.path });
  await until(async () => (await store.use(({ db }) => db.selectFrom("logins").select("id").execute())).length === 0);
});
