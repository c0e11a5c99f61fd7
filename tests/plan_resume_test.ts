/** Plans that are interrupted or stopped, and who can make them go on. */
import assert from "node:assert/strict";
import { join } from "node:path";
import { DatabaseSync } from "node:sqlite";
import { getPlan } from "../src/plans/mod.ts";
import { startTenant } from "../src/simulator/mod.ts";
import { countSteps, Store } from "../src/store/mod.ts";
import { approve, connect, writesTo } from "./support/agent.ts";
import { put, restartAll, send } from "./support/fleet.ts";
import { approveInStore, restartsAt } from "./support/held_writes.ts";
import { program, testWith } from "./support/needs.ts";
import { post, signedIn, tokenFor } from "./support/oauth.ts";
import { atWrite, connectWithPerson, holdWrite, onlineDevices, YES } from "./support/plans.ts";
import { freshDatabase, postgres } from "./support/postgres.ts";
import { basic, cli, inTerminal, scratch, spawn, startServer, until } from "./support/program.ts";
import { operation, rolloutOf } from "./support/rollouts.ts";

async function startFleet(options) {
  const tenant = await startTenant({ devices: 12, operationDelayMs: 0, ...options });
  const devices = onlineDevices(tenant).slice(0, 6);
  return Object.assign(tenant, { ids: devices.map(({ id }) => id), script: restartAll(devices), devices });
}

const stepsOf = (t, tenant) => (name, work) => t.step(name, () => (tenant.requests.length = 0, work()));
const operationsSince = (tenant, count) => tenant.state.operations.slice(count).map(({ deviceId }) => deviceId);
const shown = async (plan, options) => JSON.parse((await cli(["plans", "show", plan, "--json"], options)).stdout);
const refusal = () => Response.json({ message: "No" }, { status: 422 });

/** Until it is disposed of, the store has no room for a stop. */
function refusingStops(home) {
  const database = new DatabaseSync(join(home, "mc8yp.db"), { timeout: 20_000 });
  database.exec(`create trigger no_room before update on plans when new.status = 'stopped'
    begin select raise(fail, 'database or disk is full'); end`);
  return { [Symbol.dispose]: () => (database.exec("drop trigger no_room"), database.close()) };
}

Deno.test("a mere interruption takes no person", async (t) => {
  await using tenant = await startFleet();
  await using agent = await connectWithPerson({ tenant });
  const { ids, script } = tenant;
  const step = stepsOf(t, tenant);

  await step("a 429 is waited out", async () => {
    const [{ plan }, before] = [await agent.plan(script), tenant.state.operations.length];
    atWrite(tenant, 3, () => new Response(null, { status: 429, headers: { "retry-after": "1" } }));
    assert.match((await agent.finish(plan, YES)).text, /^Applied.*6 done/);
    assert.deepEqual(operationsSince(tenant, before), ids);
  });

  await step("cancelling the call only stops the watching", async () => {
    const { plan } = await agent.plan(script);
    const [held, cancel] = [holdWrite(tenant, 2), new AbortController()];
    const call = agent.apply(plan, YES, { signal: cancel.signal });
    await held.reached;
    cancel.abort();
    await assert.rejects(call);
    held.release();
    await until(() => restartsAt(tenant).length === 6);
    assert.match((await agent.finish(plan)).text, /^Applied.*6 done/);
    assert.deepEqual(restartsAt(tenant), ids);
  });

  await step("a read that stalls holds up no call and no stop, and nothing is written when it returns", async () => {
    const { plan } = await agent.plan(put(ids[0], { late: true }));
    const stalled = Promise.withResolvers();
    const remove = tenant.intercept((request, next) =>
      request.url.includes(ids[0]) ? stalled.promise.then(next) : next()
    );
    await using hasty = await connectWithPerson({ tenant, home: agent.home, args: ["--timeout", "2"] });
    await until(async () => /still being applied/.test((await hasty.apply(plan, YES)).text));
    assert.match((await agent.call("apply", { plan, stop: true })).text, /is stopped.*Stopped by admin/);
    assert.equal((await cli(["plans", "reject", plan], { home: agent.home })).code, 0);
    remove();
    stalled.resolve();
    assert.match((await hasty.finish(plan, YES)).text, /has ended, and will send nothing more[^]*1 not sent/);
    assert.deepEqual(writesTo(tenant), []);
  });

  await step("a credential that has ended is tried no further, and the next apply goes on", async () => {
    const { plan } = await agent.plan(script);
    const user = tenant.state.users.get("admin");
    const before = tenant.state.operations.length;
    atWrite(tenant, 3, (_request, next) => (user.enabled = false, next()));
    assert.match((await agent.apply(plan, YES)).text, /is interrupted.*no longer accepts the owner's credential/);
    assert.ok(tenant.requests.filter(({ user }) => !user).length <= 1);
    const records = JSON.parse((await cli(["audit", "--json", "--run", plan], { home: agent.home })).stdout);
    assert.equal(records.filter(({ tool }) => tool === "send").length, 1);
    user.enabled = true;
    await using later = await connectWithPerson({ tenant, home: agent.home });
    assert.match((await later.finish(plan)).text, /^Applied.*6 done/);
    assert.deepEqual([operationsSince(tenant, before), later.questions], [ids, []]);
  });
});

Deno.test("rehearsing, asking and applying share one clock", async () => {
  await using tenant = await startFleet();
  const answer = Promise.withResolvers();
  await using agent = await connect({ tenant, args: ["--timeout", "4"], elicit: () => answer.promise });
  await until(async () => !(await agent.execute("1")).isError);
  // With a clock of its own, the question would still be waiting when the client gives up.
  const { plan, all } = await agent.execute(tenant.script, {}, { timeout: 30_000 });
  assert.match(all, /^NOT DONE: 6 writes[^]*a yes there still counts/);
  answer.resolve(approve());
  await until(() => restartsAt(tenant).length === 6, "the late yes to be followed");
  await until(async () => (await agent.call("apply", { plan })).text.startsWith("Applied"));
  assert.deepEqual(restartsAt(tenant), tenant.ids);
});

testWith(program("script"), "anyone stops a plan, and a person makes it go on", async (t) => {
  await using tenant = await startFleet();
  await using agent = await connectWithPerson({ tenant });
  const { ids, script } = tenant;
  const { home } = agent;
  const step = stepsOf(t, tenant);
  const resume = (plan, answer, ...flags) =>
    inTerminal(["plans", "resume", plan, ...flags], [["[y/N]", answer]], { tenant, home });
  async function stopped(stop) {
    const { plan } = await agent.plan(script);
    const held = holdWrite(tenant, 2);
    const applying = agent.apply(plan, YES);
    await held.reached;
    const stopping = stop(plan);
    await until(async () => (await shown(plan, { home })).status === "stopped");
    held.release();
    await Promise.all([applying, stopping]);
    assert.match((await agent.apply(plan)).text, /is stopped[^]*4 not sent/);
    assert.deepEqual(restartsAt(tenant), ids.slice(0, 2));
    return plan;
  }

  await step("in the client", async () => {
    const plan = await stopped((plan) => agent.call("apply", { plan, stop: true }));
    await using alone = await connect({ tenant, home });
    assert.match((await alone.call("apply", { plan })).text, /Only a person can make it go on.*plans resume/);
    assert.match((await agent.finish(plan, YES)).text, /^Applied.*6 done/);
    assert.deepEqual(restartsAt(tenant), ids);
  });

  await step("at a terminal", async () => {
    const plan = await stopped((plan) => cli(["plans", "stop", plan], { home }));
    assert.match((await cli(["plans", "resume", plan], { tenant, home, stdin: "y\n" })).stderr, /not a terminal/);
    assert.equal((await resume(plan, "n")).code, 1);
    assert.equal(writesTo(tenant).length, 2);
    assert.equal((await resume(plan, "y")).code, 0);
    assert.deepEqual(restartsAt(tenant), ids);
  });

  for (const isFull of [false, true]) {
    await step(`Ctrl-C ends the sending${isFull ? ", even if the stop cannot be stored" : ""}`, async () => {
      const { plan } = await agent.plan(script);
      await using store = new Store({ home });
      await approveInStore(store, plan, "a person");
      using _full = isFull ? refusingStops(home) : undefined;
      const held = holdWrite(tenant, 2);
      await using sending = spawn(["plans", "resume", plan], { tenant, home });
      await held.reached;
      sending.process.kill("SIGINT");
      await until(async () => /NOT stopped/.test(sending.stderr) || (await getPlan(store, plan)).status === "stopped")
        .finally(held.release);
      assert.equal(await sending.ended, 1);
      assert.match(
        sending.stderr,
        isFull ? /disk is full[^]*is interrupted[^]*4 not sent/ : /is stopped[^]*4 not sent/,
      );
      assert.deepEqual(restartsAt(tenant), ids.slice(0, 2));
    });
  }

  await step("plans stop withdraws what a stop with no credential had to leave pending", async () => {
    const away = tenant.devices.slice(0, 2);
    for (const { id } of away) tenant.fleet.setOnline(id, false);
    const { plan } = await agent.plan(rolloutOf(away, operation()));
    await using store = new Store({ home });
    await approveInStore(store, plan, "a person");
    await using sending = spawn(["plans", "resume", plan], { tenant, home });
    await until(async () => (await countSteps(store, plan)).waiting === 2);
    await sending.stop("SIGKILL");
    await store.use(({ db }) => db.updateTable("plans").set({ lease_until: 0 }).where("id", "=", plan).execute());
    const stop = async (options) => (await cli(["plans", "stop", plan], { home, ...options })).stderr;
    assert.match(await stop(), /is stopped[^]*2 commands have NOT been withdrawn[^]*plans stop/);
    assert.match(await stop({ tenant }), /is stopped[^]*Wave 1: 2 withdrawn\n$/);
    assert.deepEqual(tenant.state.operations.slice(-2).map(({ status }) => status), ["FAILED", "FAILED"]);
    for (const { id } of away) tenant.fleet.setOnline(id, true);
  });

  await step("at a terminal, a failed step is retried or skipped", async () => {
    const [{ plan }, before] = [await agent.plan(script), tenant.state.operations.length];
    atWrite(tenant, 2, refusal);
    await agent.finish(plan, YES);
    atWrite(tenant, 3, refusal);
    assert.match((await resume(plan, "y")).screen, /Retry 1 troubled step[^]*is paused.*Step 4/);
    assert.match((await resume(plan, "y", "--skip")).screen, /Skip 1 troubled step[^]*1 skipped/);
    assert.deepEqual(operationsSince(tenant, before), ids.toSpliced(3, 1));
  });

  await step("a yes to trouble that has since been dealt with does not count for the next", async () => {
    const { plan } = await agent.plan(script);
    atWrite(tenant, 2, refusal);
    await agent.finish(plan, YES);
    async function elicit() {
      atWrite(tenant, 2, async (_request, next) => (await next(), new Response(null, { status: 504 })));
      await agent.finish(plan, YES);
      return { action: "accept", content: { approve: true, skip: false } };
    }
    await using slow = await connect({ tenant, home, elicit, era: "modern" });
    assert.match((await slow.call("apply", { plan })).all, /is paused[^]*has changed since it was shown/);
    assert.deepEqual(restartsAt(tenant), [ids[0], ids[1], ids[1], ids[2]]);
  });

  await step("after SIGTERM on stdio, plans resume goes on without a question", async () => {
    await using doomed = await connectWithPerson({ tenant, home });
    const { plan } = await doomed.plan(script.replace(/}$/, "; await new Promise((go) => setTimeout(go, 300)) }"));
    atWrite(tenant, 2, (_request, next) => (Deno.kill(doomed.pid, "SIGTERM"), next()));
    await doomed.apply(plan, YES).catch(() => {});
    await until(async () => (await shown(plan, { home })).status === "interrupted");
    assert.ok(restartsAt(tenant).length < 6);
    assert.equal((await cli(["plans", "resume", plan], { tenant, home })).code, 0);
    assert.deepEqual(restartsAt(tenant), ids);
  });
});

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
