import assert from "node:assert/strict";
import { manifestFor } from "../src/platforms/cumulocity/microservice/manifest.ts";
import { startPlatform, startTenant } from "../src/simulator/mod.ts";
import { Store } from "../src/store/mod.ts";
import { connect, writesTo } from "./support/agent.ts";
import { devicesOf, put, restartAll } from "./support/fleet.ts";
import { approveInStore, restartsAt, stallRestart } from "./support/held_writes.ts";
import { authorization, post, REDIRECT, refresh, register, signedIn, statusWith } from "./support/oauth.ts";
import { tokenFor, visitor } from "./support/oauth.ts";
import { basic, cli, scratch, startServer, until } from "./support/program.ts";

const WHO = `return (await cumulocity.request({ path: "/user/currentUser" })).userName`;
const idsIn = ({ html }) => [...html.matchAll(/name="revoke" value="(\w+)"/g)].map(([, id]) => id);
const failedLogins = (tenant) => tenant.requests.filter(({ user, headers }) => !user && headers.has("authorization"));

/** An account of its own for each step, with the operator's rights. */
function newAccount(tenant, user) {
  const password = `${user}-Password`;
  tenant.state.users.set(user, { ...tenant.state.users.get("operator"), userName: user, password });
  return { user, password };
}

Deno.test("access to the gateway ends when it should, and only then", async (t) => {
  await using tenant = await startTenant({ devices: 8 });
  await using server = await startServer({ tenant, args: ["--oauth", "--approver-role", "Admins"] });
  const { url, home } = server;
  await using store = new Store({ home });
  const page = `${url}/connections`;
  const [machine] = devicesOf(tenant);
  const agentWith = ({ headers }) => connect({ url: `${url}/mcp`, headers });
  const boss = await signedIn(url, tenant.accounts.admin);
  async function lastRecordOf(user, tool) {
    const records = JSON.parse((await cli(["audit", "--user", user, "--json"], { home })).stdout);
    return (await cli(["audit", "--run", records.findLast((record) => record.tool === tool)?.id ?? "none"], { home }))
      .stdout;
  }

  await t.step("a script that is running when its connection is revoked sends nothing more", async () => {
    const account = newAccount(tenant, "runner");
    await using agent = await agentWith(await tokenFor(url, account, { consent: "allow-writes" }));
    const person = await signedIn(url, account);
    const [revoke] = idsIn(await person.open(page));
    let sentByThen;
    const remove = tenant.intercept(async (request, next) => {
      if (request.method === "PUT" && writesTo(tenant).length === 3) {
        await person.submit(page, { revoke });
        sentByThen = tenant.requests.length;
      }
      return next();
    });
    tenant.requests.length = 0;
    const { all } = await agent.execute(`let refusal;
      for (let turn = 0; turn < 20; turn++) {
        try { ${put(machine.id, { turn: "TURN" }).replace('"TURN"', "turn")} } catch (error) { refusal = error.message }
        await cumulocity.request({ path: "/alarm/alarms" }).catch(() => {});
      }
      return refusal`);
    remove();
    assert.match(all, /this connection has been revoked/);
    assert.deepEqual([writesTo(tenant).length, tenant.requests.length], [3, sentByThen]);
  });

  await t.step("a changed password costs two failed logins, and ends the connection for good", async () => {
    const account = newAccount(tenant, "mover");
    const tokens = await tokenFor(url, account);
    await using agent = await agentWith(tokens);
    assert.equal((await agent.execute(WHO)).text, "mover");
    const user = tenant.state.users.get("mover");
    user.password = "Another password";
    tenant.requests.length = 0;
    await agent.execute(
      `for (let i = 0; i < 17; i++) await cumulocity.request({ path: "/alarm/alarms" }).catch(() => {})`,
    )
      .catch(() => {});
    for (let call = 0; call < 17; call++) await assert.rejects(agent.execute(WHO), /revoked/);
    assert.ok([1, 2].includes(failedLogins(tenant).length), `${failedLogins(tenant).length} failed logins`);
    user.password = account.password;
    assert.equal((await refresh(url, tokens)).error, "invalid_grant");
    await using again = await agentWith(await tokenFor(url, account));
    assert.equal((await again.execute(WHO)).text, "mover", "a new sign-in need not wait");
    assert.equal(await statusWith(url, tokens.access_token), 401);
  });

  await t.step("one service's 401 ends nothing", async () => {
    await using agent = await agentWith(await tokenFor(url, newAccount(tenant, "caller")));
    const remove = tenant.intercept((request, next) =>
      request.url.includes("/alarm/") ? new Response(null, { status: 401 }) : next()
    );
    assert.match((await agent.execute(`await cumulocity.request({ path: "/alarm/alarms" })`)).text, /401/);
    remove();
    assert.equal((await agent.execute(WHO)).text, "caller");
  });

  await t.step("someone who may write through an inventory role can, and the tenant judges the rest", async () => {
    const { siteUser } = tenant.accounts;
    await using agent = await agentWith(await tokenFor(url, siteUser, { consent: "allow-writes" }));
    const isAtSite = ({ id }) => tenant.state.hierarchy.lineageOf(id).has(siteUser.siteId);
    const [own, foreign] = [devicesOf(tenant).find(isAtSite), devicesOf(tenant).find((each) => !isAtSite(each))];
    await agent.execute(put(own.id, { note: "mine" }));
    assert.equal(tenant.state.managedObjects.get(own.id).note, "mine");
    assert.match((await agent.execute(put(foreign.id, { note: "mine" }))).all, /403/);
  });

  await t.step(
    "a new consent takes the place of the client's earlier one, and a refusal says how to get more",
    async () => {
      const account = newAccount(tenant, "doubter");
      const wide = await tokenFor(url, account, { consent: "allow-writes" });
      const other = await tokenFor(url, tenant.accounts.reader, { clientId: wide.client_id });
      const narrow = await tokenFor(url, account, { consent: "read-only", clientId: wide.client_id });
      const statuses = await Array.fromAsync(
        [wide, narrow, other],
        ({ access_token }) => statusWith(url, access_token),
      );
      assert.deepEqual(statuses, [401, 200, 200]);
      await using agent = await agentWith(narrow);
      assert.match((await agent.execute(put(machine.id, { note: "x" }))).text, /read-only.*signs this client in again/);
    },
  );

  await t.step("a client that has registered anew can take its namesake along, if the person says so", async () => {
    const account = newAccount(tenant, "twin");
    const [first, stranger] = [await tokenFor(url, account), await tokenFor(url, account, { name: "Another" })];
    const person = await signedIn(url, account);
    const { address } = authorization(url, (await register(url)).client_id);
    assert.match(
      (await person.open(address)).text,
      /Also revoke the earlier “Test client”, with its plans ?Ask before each change/,
    );
    await person.submit(address, { intent: "allow", consent: "read-only", "end-namesakes": "on" });
    assert.deepEqual([await statusWith(url, first.access_token), await statusWith(url, stranger.access_token)], [
      401,
      200,
    ]);
  });

  await t.step("Allow, sent twice, makes one connection, whichever code reaches the client", async () => {
    const person = await signedIn(url, newAccount(tenant, "clicker"));
    const { client_id } = await register(url);
    for (const reaches of [0, 1]) {
      const { address, code_verifier } = authorization(url, client_id);
      const fields = { intent: "allow", consent: "ask", token: (await person.open(address)).token };
      const replies = await Promise.all([1, 2].map(() => person.submit(address, fields)));
      const code = new URL(replies[reaches].location).searchParams.get("code");
      const form = { grant_type: "authorization_code", client_id, code, code_verifier, redirect_uri: REDIRECT };
      const { access_token } = await post(url, "token", form);
      await person.submit(address, fields);
      assert.equal(await statusWith(url, access_token), 200);
      assert.equal(idsIn(await person.open(page)).length, 1);
    }
  });

  await t.step("a consent form that is sent again after Revoke brings no revoked token back", async () => {
    const person = await signedIn(url, newAccount(tenant, "returner"));
    const { client_id } = await register(url);
    const { address, code_verifier } = authorization(url, client_id);
    const fields = { intent: "allow", consent: "ask", token: (await person.open(address)).token };
    const code = new URL((await person.submit(address, fields)).location).searchParams.get("code");
    const tokens = await post(url, "token", { grant_type: "authorization_code", client_id, code, code_verifier });
    await person.submit(page, { revoke: idsIn(await person.open(page))[0] });
    await person.submit(address, fields);
    assert.equal(await statusWith(url, tokens.access_token), 401);
    assert.equal((await refresh(url, { ...tokens, client_id })).error, "invalid_grant");
  });

  await t.step("clients add and revoke are in the audit of each person concerned", async () => {
    const [account, colleague] = [newAccount(tenant, "lender"), newAccount(tenant, "sharer")];
    const bound = JSON.parse((await cli(["clients", "add", "Job"], { tenant, account, home })).stdout);
    const added = await lastRecordOf("lender", "add client");
    assert.ok(added.includes(`Added Job (${bound.client_id})`) && !added.includes(bound.client_secret), added);
    await cli(["clients", "revoke", bound.client_id], { home });
    assert.match(await lastRecordOf("lender", "revoke"), /at a terminal[^]*Revoked Job/);
    const { client_id } = await tokenFor(url, account, { name: "Shared" });
    await tokenFor(url, colleague, { clientId: client_id });
    await cli(["clients", "revoke", client_id], { home });
    for (const user of ["lender", "sharer"]) assert.match(await lastRecordOf(user, "revoke"), /Revoked Shared/);
  });

  await t.step("only an approver sees others' connections, and revokes one", async () => {
    const [ann, bob] = [newAccount(tenant, "ann"), newAccount(tenant, "bob")];
    const [kept, ended] = [await tokenFor(url, ann), await tokenFor(url, ann, { name: "Ann's <laptop>" })];
    const [revoke] = idsIn(await (await signedIn(url, ann)).open(page));
    const peer = await signedIn(url, bob);
    for (const fields of [{ revoke }, { "cut-off": "ann" }]) {
      assert.match((await peer.submit(page, fields)).text, /Nothing was done/);
    }
    assert.doesNotMatch((await peer.open(`${page}?person=ann`)).text, /laptop|Cut off/);
    assert.match((await boss.open(page)).text, /ann 2 clients and 3 browser sessions.*Ann&#39;s &lt;laptop&gt;/);
    await boss.submit(page, { revoke });
    assert.deepEqual([await statusWith(url, kept.access_token), await statusWith(url, ended.access_token)], [200, 401]);
  });

  const ways = {
    "on the page": (user) => boss.submit(page, { "cut-off": user }),
    "with clients revoke --user": async (user) => {
      const { code, stderr } = await cli(["clients", "revoke", "--user", ` t100/${user.toUpperCase()}`], { home });
      assert.equal(code, 0, stderr);
      assert.match(stderr, /3 clients and 3 browser sessions/);
    },
  };
  for (const [index, [way, cutOff]] of Object.entries(ways).entries()) {
    await t.step(`a person is cut off ${way}, with all their clients and sessions`, async () => {
      const account = newAccount(tenant, `leaver${index}`);
      const logins = async () => (await store.use(({ db }) => db.selectFrom("logins").select("id").execute())).length;
      const before = await logins();
      const first = await tokenFor(url, account);
      const colleague = await tokenFor(url, tenant.accounts.admin, { clientId: first.client_id });
      const bound = JSON.parse((await cli(["clients", "add", "Job"], { tenant, account, home })).stdout);
      const ask = () => post(url, "token", { ...bound, grant_type: "client_credentials" });
      const [all, person] = [[first, await tokenFor(url, account), await ask()], await signedIn(url, account)];
      await cutOff(account.user);
      for (const { access_token } of all) assert.equal(await statusWith(url, access_token), 401);
      assert.deepEqual([(await refresh(url, first)).status, (await ask()).status], [400, 401]);
      assert.match((await person.open(page)).text, /Sign in/);
      assert.equal(await logins(), before);
      assert.equal(await statusWith(url, colleague.access_token), 200);
      assert.match(await lastRecordOf(index ? account.user : "admin", "revoke"), RegExp(`Cut off ${account.user}`));
    });
  }

  const planRow = (id) =>
    store.use(({ db }) => db.selectFrom("plans").selectAll().where("id", "=", id).executeTakeFirstOrThrow());
  const endings = {
    "revoking its connection": async ({ person }) => person.submit(page, { revoke: idsIn(await person.open(page))[0] }),
    "a narrower consent": ({ account, tokens }) =>
      tokenFor(url, account, { clientId: tokens.client_id, consent: "read-only" }),
    "cutting its owner off": async ({ account, running }) => {
      // As for a plan that was made on a page.
      await store.use(({ db }) =>
        db.updateTable("plans").set({ granted_by: null }).where("id", "=", running).execute()
      );
      await boss.submit(page, { "cut-off": account.user });
    },
  };
  for (const [index, [way, end]] of Object.entries(endings).entries()) {
    await t.step(`a plan is stopped, and its credential erased, by ${way}`, async () => {
      const account = newAccount(tenant, `planner${index}`);
      tenant.state.users.get(account.user).groups = [1];
      const [tokens, person] = [await tokenFor(url, account), await signedIn(url, account)];
      await using agent = await agentWith(tokens);
      const script = restartAll(devicesOf(tenant).slice(-4));
      const [{ plan: pending }, { plan: running }] = [await agent.execute(script), await agent.execute(script)];
      await tokenFor(url, account, { clientId: tokens.client_id });
      for (const id of [pending, running]) {
        assert.ok((await planRow(id)).credential, "the same consent again ends nothing");
      }
      tenant.requests.length = 0;
      const stall = stallRestart(tenant, 2);
      await approveInStore(store, running, "a person");
      await stall.reached;
      await end({ account, tokens, person, running });
      const rows = [await planRow(pending), await planRow(running)];
      stall.release();
      assert.deepEqual(rows.map(({ status, credential }) => [status, credential]), [["rejected", null], [
        "stopped",
        null,
      ]]);
      await until(async () => !(await planRow(running)).holder);
      assert.equal(restartsAt(tenant).length, 2);
    });
  }

  await t.step("clients revoke names what it cannot find, and wants one thing to revoke", async () => {
    const unknown = await cli(["clients", "revoke", "--user", "anne"], { home });
    assert.deepEqual([unknown.code, /Nobody called "anne".*admin, ann,/.test(unknown.stderr)], [1, true]);
    for (const args of [[], ["client_1", "--user", "ann"]]) {
      assert.match((await cli(["clients", "revoke", ...args], { home })).stderr, /either a client's id or --user/);
    }
  });

  await t.step("people and approvers revoke while the platform is down, and nothing else opens", async () => {
    const [own, other] = [newAccount(tenant, "own"), newAccount(tenant, "other")];
    const tokens = [await tokenFor(url, own), await tokenFor(url, other)];
    const person = await signedIn(url, own);
    const remove = tenant.intercept(() => new Response(null, { status: 503 }));
    // It has never heard from the platform.
    await using fresh = await startServer({ tenant, home, args: ["--oauth", "--approver-role", "Admins"] });
    const cookieFor = (visiting) => ({
      cookie: visiting.cookie().replaceAll(new URL(url).port, new URL(fresh.url).port),
    });
    const open = (visiting, path) => visitor().open(fresh.url + path, { headers: cookieFor(visiting) });
    async function submit(visiting, fields) {
      const body = new URLSearchParams({ ...fields, token: (await open(visiting, "/connections")).token });
      const headers = { ...cookieFor(visiting), origin: fresh.url };
      await visitor().open(`${fresh.url}/connections`, { method: "POST", headers, body });
    }
    const shown = await open(person, "/connections");
    assert.match(shown.text, /does not answer/);
    assert.equal(idsIn(shown).length, 1);
    assert.equal((await open(person, "/approvals")).status, 503);
    await submit(person, { revoke: idsIn(shown)[0] });
    await submit(boss, { "cut-off": "other" });
    remove();
    for (const { access_token } of tokens) assert.equal(await statusWith(url, access_token), 401);
  });

  await t.step("a wrong password is said in our words", async () => {
    const { status, text } = await visitor().signIn(page, { user: "admin", password: "Not this one" });
    assert.equal(status, 403);
    assert.match(text, /Cumulocity did not accept the user name and password\. Check/);
    assert.doesNotMatch(text, /Bad credentials|Unauthorized/);
  });
});

for (const transport of ["http", "stdio"]) {
  Deno.test(`without OAuth, calls with an old password make no storm of failed logins: ${transport}`, async () => {
    await using tenant = await startTenant({ devices: 4 });
    await using agent = await connect({ tenant, transport });
    assert.equal((await agent.execute(WHO)).text, "admin");
    tenant.state.users.get("admin").password = "Another password";
    let last;
    for (let call = 0; call < 17; call++) last = await agent.execute(WHO).then(({ text }) => text, String);
    assert.match(last, /So that the account is not locked/);
    assert.ok([1, 2].includes(failedLogins(tenant).length), `${failedLogins(tenant).length} failed logins`);
    if (transport === "stdio") return;
    const headers = { authorization: basic({ user: "admin", password: "Another password" }, "t100") };
    await using updated = await connect({ url: `${agent.server.url}/mcp`, headers });
    assert.equal((await updated.execute(WHO)).text, "admin");
  });
}

Deno.test("a demo gateway keeps its logins over a restart", async () => {
  using home = scratch();
  const start = (port) => startServer({ home: home.path, args: ["--oauth", "--demo", "--port", port] });
  const admin = { user: "admin", password: "admin-Pass-t100" };
  await using first = await start("0");
  const [tokens, person] = [await tokenFor(first.url, admin), await signedIn(first.url, admin)];
  await first.stop();
  await using second = await start(new URL(first.url).port);
  await using agent = await connect({ url: `${second.url}/mcp`, headers: tokens.headers });
  assert.equal((await agent.execute(WHO)).text, "admin");
  assert.equal((await refresh(second.url, tokens)).status, 200);
  assert.match((await person.open(`${second.url}/connections`)).text, /Test client/);
});

Deno.test("an approver sees and cuts off only their own tenant's people, and the audit says so", async () => {
  await using platform = await startPlatform({
    manifest: manifestFor("1.0.0"),
    tenants: [{ devices: 4 }, { devices: 4 }],
  });
  await using server = await startServer({ args: ["--oauth", "--url", platform.url, "--approver-role", "admins"] });
  const { url, home } = server;
  const page = `${url}/connections`;
  const [north, south] = platform.tenants;
  const login = ({ tenantId, accounts }, name) => ({ ...accounts[name], user: `${tenantId}/${name}` });
  const near = await tokenFor(url, login(north, "operator"), { name: "Near" });
  const far = await tokenFor(url, login(south, "operator"), { name: "Far" });
  assert.match((await cli(["clients", "revoke", "--user", "operator"], { home })).stderr, /Several people .* --tenant/);
  const [revoke] = idsIn(await (await signedIn(url, login(south, "operator"))).open(page));

  const boss = await signedIn(url, login(north, "admin"));
  assert.deepEqual((await boss.open(page)).text.match(/Near|Far/g), ["Near"]);
  for (const fields of [{ revoke }, { "cut-off": "operator" }]) await boss.submit(page, fields);
  assert.deepEqual([await statusWith(url, near.access_token), await statusWith(url, far.access_token)], [401, 200]);
  const [{ id }, another] = JSON.parse((await cli(["audit", "--user", "admin", "--json"], { home })).stdout);
  assert.equal(another, undefined);
  assert.match((await cli(["audit", "--run", id], { home })).stdout, /Cut off operator/);
});

Deno.test("telling who is calling reads nothing that the rules deny", async () => {
  await using tenant = await startTenant({ devices: 4 });
  const account = tenant.accounts.siteUser;
  const args = ["--restrict", "/event/**"];
  await using gateway = await startServer({ tenant, args: ["--oauth", ...args] });
  await using agent = await connect({
    url: `${gateway.url}/mcp`,
    headers: (await tokenFor(gateway.url, account)).headers,
  });
  assert.equal((await agent.execute(WHO)).text, account.user);
  for (const transport of ["http", "stdio"]) {
    await using direct = await connect({ tenant, account, transport, args });
    assert.equal((await direct.execute(WHO)).text, account.user);
  }
  assert.match((await cli(["doctor", ...args], { tenant, account })).stdout, /accepts/);
  assert.deepEqual(tenant.requests.map(({ path }) => path).filter((path) => path.startsWith("/event")), []);
});
