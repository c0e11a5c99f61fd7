/** What a server does with an approved plan when nobody is there, or when things have changed. */
import assert from "node:assert/strict";
import { Store } from "../src/store/mod.ts";
import { approve, connect, writesTo } from "./support/agent.ts";
import { put, send } from "./support/fleet.ts";
import { approveInStore, restartsAt } from "./support/held_writes.ts";
import { testWith } from "./support/needs.ts";
import { post, signedIn, tokenFor } from "./support/oauth.ts";
import { atWrite, connectWithPerson, holdWrite, YES } from "./support/plans.ts";
import { freshDatabase, postgres } from "./support/postgres.ts";
import { basic, scratch, startServer, until } from "./support/program.ts";
import { operationsSince, refusingStops, shown, startFleet, stepsOf } from "./support/resuming.ts";
import { operation, rolloutOf } from "./support/rollouts.ts";

Deno.test("a server goes on by itself", async (t) => {
  await using tenant = await startFleet();
  using folder = scratch();
  await using stack = new AsyncDisposableStack();
  const { ids, script } = tenant;
  const home = folder.path;
  const step = stepsOf(t, tenant);
  let server = stack.use(await startServer({ tenant, home }));
  const headers = { authorization: basic(tenant.accounts.admin, tenant.tenantId) };
  const agent = () => connectWithPerson({ tenant, url: `${server.url}/mcp`, era: "modern" });
  async function rest(path, method = "POST") {
    const response = await fetch(`${server.url}/plans/${path}`, { method, headers });
    return { code: response.status, ...await response.json() };
  }

  await step("but not after a stop by REST, which cannot make it go on either", async () => {
    await using own = await agent();
    const { plan } = await own.plan(script);
    const held = holdWrite(tenant, 2);
    const applying = own.apply(plan, YES);
    await held.reached;
    const stopping = rest(`${plan}/stop`);
    await until(async () => (await rest(plan, "GET")).plan.status === "stopped");
    held.release();
    assert.equal((await stopping).code, 200);
    await applying;
    assert.equal((await rest(`${plan}/apply`)).code, 409);
    assert.deepEqual(restartsAt(tenant), ids.slice(0, 2));

    const person = await signedIn(server.url, tenant.accounts.admin);
    await person.submit(`${server.url}/approvals/${plan}`, { intent: "retry" });
    await until(async () => (await rest(plan, "GET")).plan.status === "applied");
    assert.deepEqual(restartsAt(tenant), ids);
  });

  await step("and a stop that could not be stored is never reported as made", async () => {
    await using own = await agent();
    const { plan } = await own.plan(script);
    const held = holdWrite(tenant, 2);
    const applying = own.apply(plan, YES);
    await held.reached;
    try {
      using _full = refusingStops(home);
      const { code, message } = await rest(`${plan}/stop`);
      assert.deepEqual([code, /disk is full/.test(message)], [503, true], message);
      const { text, isError } = await own.call("apply", { plan, stop: true });
      assert.ok(isError && /NOT stopped[^]*disk is full/.test(text), text);
    } finally {
      held.release();
    }
    await applying;
    assert.match((await own.finish(plan)).text, /^Applied/);
  });

  await step("a rollout is followed, stopped and withdrawn by REST, and after a crash by its owner", async () => {
    await using own = await agent();
    const away = ids.slice(0, 2);
    for (const id of away) tenant.fleet.setOnline(id, false);
    const { plan, text } = await own.plan(rolloutOf(ids.map((id) => ({ id })), operation(), { waves: [2] }));
    assert.doesNotMatch(text, /runs only while|login ends/);
    assert.equal((await rest(`${plan}/apply`)).code, 409);
    let person = await signedIn(server.url, tenant.accounts.admin);
    const page = () => `${server.url}/approvals/${plan}`;
    const statuses = ({ writes }) => writes.slice(0, 3).map(({ status }) => status).join();
    const reaches = (wanted) => until(async () => statuses(await rest(plan, "GET")) === wanted, wanted);
    await person.submit(page(), { intent: "approve" });
    await reaches("sent,sent,not sent");
    assert.match((await rest(plan, "GET")).message, /Wave 1: 2 under way\nWave 2: \d+ not started/);
    assert.equal((await rest(`${plan}/stop`)).code, 200);
    await reaches("withdrawn,withdrawn,not sent");
    assert.equal((await rest(`${plan}/apply`)).code, 409);

    await person.submit(page(), { intent: "retry" });
    await reaches("sent,sent,not sent");
    await server.stop("SIGKILL");
    await using store = new Store({ home });
    // As when its connection is revoked while no server runs.
    await store.use(({ db }) =>
      db.updateTable("plans").set({ granted_by: "gone", lease_until: 0 }).where("id", "=", plan).execute()
    );
    server = stack.use(await startServer({ tenant, home }));
    const pending = tenant.state.operations.slice(-2);
    const { message } = await rest(plan, "GET");
    assert.ok(pending.every(({ id }) => message.includes(`(command ${id})`)), message);
    assert.match(message, /Its owner withdraws them with apply/);
    person = await signedIn(server.url, tenant.accounts.admin);
    assert.match((await person.open(page())).text, /Withdraw\s*Go on/);
    const [, intent] = /value="([\w-]+)">Withdraw/.exec((await person.open(page())).html);
    await person.submit(page(), { intent });
    await reaches("withdrawn,withdrawn,not sent");
    assert.deepEqual(pending.map(({ status }) => status), ["FAILED", "FAILED"]);

    // Withdraw, in a tab that has not seen a colleague's Go on, must not be what sends the commands again.
    await approveInStore(store, plan, "a colleague", "retry");
    assert.match((await person.submit(page(), { intent })).text, /Nothing was done/);
    assert.deepEqual(tenant.state.operations.slice(-2), pending);
    await person.submit(page(), { intent: "stop" });
    for (const id of away) tenant.fleet.setOnline(id, true);
  });

  await step("after a restart, with no caller, and then forgets the credential", async () => {
    const own = await agent();
    const { plan } = await own.plan(script);
    const before = tenant.state.operations.length;
    const remove = tenant.intercept((request, next) =>
      request.method === "POST" && writesTo(tenant).length > 2 ? new Response(null, { status: 429 }) : next()
    );
    const applying = own.apply(plan, YES).catch(() => {});
    await until(() => writesTo(tenant).length > 2);
    await own[Symbol.asyncDispose]();
    assert.equal(await server.stop(), 0);
    await applying;
    remove();
    server = stack.use(await startServer({ tenant, home }));
    await until(async () => (await shown(plan, { home })).status === "applied");
    assert.deepEqual(operationsSince(tenant, before), ids);
    await using store = new Store({ home });
    const kept = () =>
      store.use(({ db }) => db.selectFrom("plans").where("credential", "is not", null).select("id").execute());
    await until(async () => (await kept()).length === 0);
  });
});

Deno.test("revoking the connection stops its plan, and ends one that is pending", async () => {
  await using tenant = await startFleet();
  await using server = await startServer({ tenant, args: ["--oauth"] });
  const { url, home } = server;
  const { headers, client_id, refresh_token: token } = await tokenFor(url, tenant.accounts.admin);
  await using agent = await connectWithPerson({ url: `${url}/mcp`, headers, era: "modern" });
  const [running, pending] = [await agent.plan(tenant.script), await agent.plan(put(tenant.ids[0], { a: 1 }))];
  atWrite(tenant, 2, async (_request, next) => (await post(url, "revoke", { client_id, token }), next()));
  await agent.apply(running.plan, YES);
  const { status, ending, holder } = await until(async () => {
    const plan = await shown(running.plan, { home });
    return !plan.holder && plan;
  });
  assert.deepEqual([status, ending, holder], [
    "stopped",
    "The connection that made it has been revoked, or its login has ended",
    undefined,
  ]);
  assert.equal((await shown(pending.plan, { home })).status, "rejected");
  assert.deepEqual(restartsAt(tenant), tenant.ids.slice(0, 2));
});

testWith(postgres, "a plan outlasts a restart of its database", async () => {
  await using database = await freshDatabase();
  await using tenant = await startFleet();
  const env = { MC8YP_DATABASE_URL: database.url, MC8YP_SECRET_KEY: "a key that is long enough for this test" };
  await using agent = await connectWithPerson({ tenant, env, transport: "http", era: "modern" });
  const { plan } = await agent.plan(tenant.script);
  tenant.intercept(async (request, next) => (request.method === "POST" && await database.disconnect(), next()));
  await agent.apply(plan, YES);
  await until(async () => /^Applied.*6 done/.test((await agent.apply(plan)).text));
  assert.deepEqual(restartsAt(tenant), tenant.ids);
});

Deno.test("a fresh server does not send an approved plan to a service that it disables by its short name", async () => {
  const handler = () => Response.json({});
  await using tenant = await startFleet({
    applications: [{ name: "payroll", contextPath: "payroll-service", handler }],
  });
  await using first = await connectWithPerson({ tenant });
  const { plan } = await first.plan(tenant.script + send("POST", "/service/payroll-service/runs", {}));
  await using strict = await connectWithPerson({ tenant, home: first.home, args: ["-d", "payroll"] });
  assert.match((await strict.apply(plan, YES)).text, /^Request blocked[^]*payroll/);
  assert.deepEqual(writesTo(tenant), []);
  assert.match((await first.finish(plan)).text, /^Applied.*7 done/);
});

Deno.test("a client that answers without repeating itself can run the same script again", async () => {
  await using tenant = await startFleet();
  await using agent = await connect({ tenant, era: "modern", elicit: approve });
  await agent.execute(put(tenant.ids[0], { forgotten: true }), { dryRun: true });
  const [first, second] = [await agent.execute(tenant.script), await agent.execute(tenant.script)];
  assert.notEqual(first.plan, second.plan);
  assert.deepEqual(restartsAt(tenant), [...tenant.ids, ...tenant.ids]);
});

Deno.test("a step that the checks have come to refuse is named, and does not leave the plan half sent", async () => {
  const parameters = [{ name: "line", in: "query", schema: { type: "string" } }];
  const paths = { "/orders": { delete: { parameters, responses: { 204: { description: "Gone" } } } } };
  const document = { openapi: "3.0.3", info: { title: "Orders", version: "1" }, paths };
  await using tenant = await startFleet({ applications: [{ name: "shop", document }] });
  await using first = await connectWithPerson({ tenant });
  const { plan } = await first.plan(tenant.script + send("DELETE", "/service/shop/orders", undefined, { line: "2" }));
  parameters[0].name = "lineId";
  await using later = await connectWithPerson({ tenant, home: first.home });
  const { text, isError } = await later.apply(plan, YES);
  assert.match(text, /^Step 7: [^]*lineId/);
  assert.deepEqual([isError, writesTo(tenant)], [true, []]);
});
