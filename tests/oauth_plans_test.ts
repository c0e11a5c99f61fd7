import assert from "node:assert/strict";
import { getPlan } from "../src/plans/mod.ts";
import { startTenant } from "../src/simulator/mod.ts";
import { countSteps, Store } from "../src/store/mod.ts";
import { connect } from "./support/agent.ts";
import { approveInStore, restartsAt, stallRestart } from "./support/held_writes.ts";
import { post, signedIn, tokenFor } from "./support/oauth.ts";
import { cli, startServer, until } from "./support/program.ts";
import { onlineDevices, operation, rolloutOf } from "./support/rollouts.ts";

Deno.test("a rollout on the gateway outlasts the token that it began with", async (t) => {
  await using tenant = await startTenant({ devices: 20, operationDelayMs: 20 });
  const messages = [];
  await using hook = Deno.serve(
    { hostname: "127.0.0.1", port: 0, onListen() {} },
    async (request) => (messages.push(await request.json()), new Response()),
  );
  await using server = await startServer({ tenant, args: ["--oauth", "--notify", `127.0.0.1:${hook.addr.port}`] });
  await using store = new Store({ home: server.home });
  const account = tenant.accounts.totp;
  const devices = onlineDevices(tenant).slice(0, 3);
  await using agent = await connect({
    url: `${server.url}/mcp`,
    headers: (await tokenFor(server.url, account)).headers,
  });

  /** Ends the present tokens while the second device's restart is on its way. Gives the plan once it has `status`. */
  async function loseToken(meanwhile, status) {
    const { plan } = await agent.execute(rolloutOf(devices, operation(), { waves: [1, 1] }));
    tenant.requests.length = 0;
    const stall = stallRestart(tenant, 2);
    await approveInStore(store, plan, "a person");
    await stall.reached;
    const tokens = [...tenant.state.sessions.keys()];
    await meanwhile();
    for (const token of tokens) tenant.state.sessions.delete(token);
    stall.release();
    await until(async () => (await getPlan(store, plan)).status === status, `the plan to be ${status}`);
    return await getPlan(store, plan);
  }

  await t.step("the approver is told when the rollout can outlast the login", async () => {
    const told = async (options) =>
      /login ends at \d.*neither time out/.test((await agent.execute(rolloutOf(devices, operation(), options))).text);
    assert.deepEqual([await told({ timeout: "1m" }), await told({ timeout: "1m", waves: [1], soak: "30d" })], [
      false,
      true,
    ]);
  });

  await t.step("it goes on by itself if its owner has signed in since", async () => {
    await loseToken(() => signedIn(server.url, account), "applied");
    assert.deepEqual(restartsAt(tenant), devices.map(({ id }) => id));
  });

  await t.step("otherwise it says why it waits, and the owner takes it up", async () => {
    const { id, ending, hasCredential } = await loseToken(() => {}, "interrupted");
    assert.match(ending, /no longer accepts the owner's credential/);
    assert.deepEqual([hasCredential, restartsAt(tenant).length], [false, 2]);
    await using again = await connect({
      url: `${server.url}/mcp`,
      headers: (await tokenFor(server.url, account)).headers,
    });
    assert.match((await again.call("apply", { plan: id })).text, /is stopped.*its login has ended/);
    await (await signedIn(server.url, account)).submit(`${server.url}/approvals/${id}`, { intent: "retry" });
    await until(async () => (await getPlan(store, id)).status === "applied");
    assert.deepEqual(restartsAt(tenant), devices.map(({ id }) => id));
  });

  await t.step("revoking its connection withdraws what is pending, and its login is then used no more", async () => {
    const { headers, client_id, refresh_token: token } = await tokenFor(server.url, tenant.accounts.admin);
    await using own = await connect({ url: `${server.url}/mcp`, headers });
    for (const { id } of devices) tenant.fleet.setOnline(id, false);
    const { plan } = await own.execute(rolloutOf(devices, operation()));
    await approveInStore(store, plan, "a person");
    await until(async () => (await countSteps(store, plan)).waiting === 3);
    const operations = tenant.state.operations.slice(-3);
    operations[0].status = "EXECUTING";
    await post(server.url, "revoke", { client_id, token });
    await until(async () => !(await getPlan(store, plan)).holder, "the server to stop watching");
    assert.deepEqual(operations.map(({ status }) => status), ["EXECUTING", "FAILED", "FAILED"]);
    const { stdout } = await cli(["plans", "show", plan], { home: server.home });
    assert.ok(stdout.includes(`(command ${operations[0].id})\nThose that no device has begun`), stdout);
    const { steps } = await until(() => messages.find((each) => each.plan === plan && each.status === "stopped"));
    assert.deepEqual(steps, { sent: 1, withdrawn: 2 });
  });
});

Deno.test("a bound client's plan goes on when the client gives back its token", async () => {
  await using tenant = await startTenant({ devices: 20, operationDelayMs: 20 });
  await using server = await startServer({ tenant, args: ["--oauth", "--pre-approve", "POST:/devicecontrol/**"] });
  const { url, home } = server;
  await using store = new Store({ home });
  const bound = JSON.parse((await cli(["clients", "add", "Job", "--allow-writes"], { tenant, home })).stdout);
  const { access_token: token } = await post(url, "token", { ...bound, grant_type: "client_credentials" });
  await using agent = await connect({ url: `${url}/mcp`, headers: { authorization: `Bearer ${token}` } });
  const devices = onlineDevices(tenant).slice(0, 3);
  const stall = stallRestart(tenant, 1);
  const running = agent.execute(rolloutOf(devices, operation(), { waves: [1, 1] }));
  await stall.reached;
  await post(url, "revoke", { ...bound, token });
  stall.release();
  const [id] = /plan_\w+/.exec((await running).all);
  await until(async () => ["applied", "interrupted"].includes((await getPlan(store, id)).status));
  assert.deepEqual(restartsAt(tenant), devices.map(({ id }) => id));
});

Deno.test("revoking a client stops its plan, even one that another client has applied", async () => {
  await using tenant = await startTenant({ devices: 20, operationDelayMs: 20 });
  await using server = await startServer({ tenant, args: ["--oauth"] });
  const { url, home } = server;
  await using store = new Store({ home });
  const [maker, other] = await Array.fromAsync([1, 2], () => tokenFor(url, tenant.accounts.admin));
  await using making = await connect({ url: `${url}/mcp`, headers: maker.headers });
  await using watching = await connect({ url: `${url}/mcp`, headers: other.headers });
  const { plan } = await making.execute(rolloutOf(onlineDevices(tenant).slice(0, 3), operation(), { waves: [1, 1] }));
  const credentialOf = async () =>
    (await store.use(({ db }) => db.selectFrom("plans").select("credential").executeTakeFirstOrThrow())).credential;
  const first = await credentialOf();
  const stall = stallRestart(tenant, 1);
  await approveInStore(store, plan, "a person");
  const applying = watching.call("apply", { plan });
  await stall.reached;
  await until(async () => await credentialOf() !== first);
  await post(url, "revoke", { client_id: maker.client_id, token: maker.refresh_token });
  stall.release();
  assert.match((await applying).text, /is stopped.*revoked/);
  assert.equal(restartsAt(tenant).length, 1);
});
