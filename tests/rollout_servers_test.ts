/** Rollouts across processes and platforms, and what tells people and bounds them. */
import assert from "node:assert/strict";
import { startTenant } from "../src/simulator/mod.ts";
import { principalId } from "../src/core/mod.ts";
import { listPlans } from "../src/plans/mod.ts";
import { spendHourly, Store } from "../src/store/mod.ts";
import { approve, connect, writesTo } from "./support/agent.ts";
import { put } from "./support/fleet.ts";
import { restartsAt, stallRestart } from "./support/held_writes.ts";
import { program, testWith } from "./support/needs.ts";
import { signedIn } from "./support/oauth.ts";
import { dc3Fixture, on, openApiFixture } from "./support/platform_fixtures.ts";
import { freshDatabase, postgres } from "./support/postgres.ts";
import { cli, inTerminal, scratch, startServer, until } from "./support/program.ts";
import { change, onlineDevices, operation, reported, rolloutOf } from "./support/rollouts.ts";

testWith(postgres, "a replica finishes the wave of one that was killed, and commands no device twice", async () => {
  await using database = await freshDatabase();
  await using tenant = await startTenant({ devices: 60, operationDelayMs: 20 });
  const env = { MC8YP_DATABASE_URL: database.url, MC8YP_SECRET_KEY: "one key for all the replicas of this test" };
  const devices = onlineDevices(tenant).slice(0, 40);
  await using doomed = await startServer({ tenant, env, args: ["--max-in-flight", "4"] });
  await using maker = await connect({ tenant, url: `${doomed.url}/mcp`, era: "modern", elicit: approve });
  const stall = stallRestart(tenant, 12);
  maker.execute(rolloutOf(devices, operation(), { waves: [3], maxFailures: 4 })).catch(() => {});
  await stall.reached;
  await doomed.stop("SIGKILL");
  stall.release();
  // In place of waiting for its lease to run out.
  await using store = new Store({ databaseUrl: database.url });
  const { id: plan } = await store.use(({ db }) =>
    db.updateTable("plans").set({ lease_until: 0 }).returning("id").executeTakeFirst()
  );

  await using successor = await startServer({ tenant, env });
  await until(() => restartsAt(tenant).length > 36, "the successor to go on unasked");
  await using agent = await connect({ tenant, url: `${successor.url}/mcp` });
  await reported(agent, plan, /run to its end[^]*× unknown: Its process stopped/);
  const steps = await agent.value(`return result("${plan}").map(({ status, deviceId }) => ({ status, deviceId }))`);
  const commanded = restartsAt(tenant);
  assert.equal(new Set(commanded).size, commanded.length);
  for (const { status, deviceId } of steps) {
    assert.ok(status === "unknown" || (status === "done" && commanded.includes(deviceId)), status);
  }
});

Deno.test("people are told when a plan waits, halts and ends, and a hook that hangs holds nothing up", async () => {
  const [messages, hang] = [[], Promise.withResolvers()];
  await using hook = Deno.serve({ hostname: "127.0.0.1", port: 0, onListen() {} }, async (request) => {
    messages.push(await request.json());
    return await hang.promise.then(() => new Response(null, { status: 500 }));
  });
  await using tenant = await startTenant({ operationDelayMs: 0 });
  const devices = onlineDevices(tenant).slice(0, 3);
  devices[0].name = "<!channel>";
  tenant.quirks.decideOperation = (_, { id }) => id === devices[0].id ? { status: "FAILED" } : undefined;
  await using agent = await connect({
    tenant,
    transport: "http",
    args: ["--notify", `127.0.0.1:${hook.addr.port}/s3cret`],
  });
  try {
    const { plan } = await agent.execute(rolloutOf(devices, operation(), { waves: [1] }));
    const link = `${agent.server.url}/approvals/${plan}`;
    const person = await signedIn(agent.server.url, tenant.accounts.admin);
    await person.submit(link, { intent: "approve" });
    await until(async () => /Halted in wave 1.*Wave 2.*2 not started/.test((await person.open(link)).text));
    assert.match((await person.open(link)).text, /Retry the failed items alone/);
    const { shown } = await person.open(link);
    await person.submit(link, { intent: "retry-alone" });
    assert.match((await person.submit(link, { intent: "retry", shown })).text, /Cannot retry/, "it is no double click");
    await until(() => messages.length === 3);
    assert.deepEqual(restartsAt(tenant), [devices[0].id, devices[0].id]);
    await person.submit(link, { intent: "skip" });
    await until(() => messages.length === 4);
    assert.deepEqual(messages.map(({ status }) => status), ["pending", "paused", "paused", "applied"]);
    assert.match(messages[0].text, /waits for approval: 3 writes, high risk/);
    assert.ok(messages.every(({ text, link: given }) => given === link && text.endsWith(link) && !text.includes("<")));
  } finally {
    hang.resolve();
  }
  await until(() => /--notify hook was not told.*500/.test(agent.server.stderr));
  assert.doesNotMatch(agent.server.stderr, /s3cret/);
});

Deno.test("a rollout whose credential has ended says how to go on, and does", async () => {
  await using tenant = await startTenant({ operationDelayMs: 0 });
  await using agent = await connect({ tenant, transport: "http", era: "modern", elicit: approve });
  const devices = onlineDevices(tenant).slice(0, 4);
  const before = tenant.state.operations.length;
  const renewed = { ...tenant.accounts.admin, password: "Another-password-1" };
  tenant.intercept(async (request, next) => {
    const response = await next();
    if (request.method === "PUT") tenant.state.users.get(renewed.user).password = renewed.password;
    return response;
  });
  const { text, plan } = await agent.execute(rolloutOf(devices, change({ a: 1 }) + operation(), { waves: [1] }));
  assert.match(
    text,
    /no longer accepts the owner's credential\. It goes on when the owner signs in again and applies it/,
  );
  await using later = await connect({ tenant, account: renewed, url: `${agent.server.url}/mcp` });
  await reported(later, plan, /^Applied/);
  assert.equal(tenant.state.operations.length - before, 4);
});

Deno.test("unasked writes have a budget across runs and processes", async (t) => {
  await using tenant = await startTenant();
  using home = scratch();
  const options = { tenant, home: home.path, args: ["--allow-writes", "--max-unasked-per-hour", "10"] };
  await using one = await connect(options);
  await using other = await connect(options);
  const devices = onlineDevices(tenant);

  await t.step("a rollout starts unasked only where every write would have, and never in a dry run", async () => {
    const script = rolloutOf(devices.slice(0, 4), change({ a: 1 }), { waves: [1] });
    for (
      const [code, more] of [[script, { dryRun: true }], [
        rolloutOf(devices.slice(0, 2), change({ a: 1 }) + operation()),
      ]]
    ) {
      assert.match((await one.execute(code, more)).text, /^NOT DONE/);
    }
    assert.match((await one.execute(rolloutOf(devices.slice(0, 11), change({ a: 1 })))).all, /^NOT DONE[^]*per-hour/);
    assert.deepEqual(writesTo(tenant), []);
    assert.match((await one.execute(script)).text, /^Applied plan_\w+, which needed no approval: 4 done/);
  });

  await t.step("runs that race get exactly what is left, and another user has their own", async () => {
    const edits = devices.slice(0, 5).map(({ id }) => put(id, { b: 1 })).join("");
    const results = await Promise.all([one, other, one, other].map((agent) => agent.execute(edits)));
    await one.execute(edits);
    assert.equal(writesTo(tenant).length, 10);
    assert.ok(results.some(({ all }) => /^NOT DONE[^]*10 medium-risk writes unasked in an hour/.test(all)));
    await using colleague = await connect({ ...options, account: tenant.accounts.operator });
    assert.equal((await colleague.execute(put(devices[0].id, { c: 1 }))).plan, undefined);
  });

  await t.step("it comes back after an hour", async () => {
    await using store = new Store({ home: home.path, clock: { now: () => Date.now() + 62 * 60_000 } });
    const name = `unasked ${principalId((await listPlans(store))[0].owner)}`;
    await using now = new Store({ home: home.path });
    assert.deepEqual([await spendHourly(now, name, 1, 10), await spendHourly(store, name, 10, 10)], [false, true]);
  });
});

testWith(program("script"), "a person at a terminal retries a rollout's failed items alone", async () => {
  await using tenant = await startTenant({ operationDelayMs: 0 });
  await using agent = await connect({ tenant, elicit: approve });
  const [devices, { home }] = [onlineDevices(tenant).slice(0, 4), agent];
  tenant.quirks.decideOperation = () => ({ status: "FAILED", failureReason: "Busy" });
  const { plan } = await agent.execute(rolloutOf(devices, operation(), { waves: [1] }));
  assert.match(
    (await cli(["plans", "show", plan], { home })).stdout,
    /in 2 waves[^]*Wave 1: 1 failed[^]*1 × failed.*Busy/,
  );
  tenant.quirks.decideOperation = undefined;
  const resume = (...flags) => inTerminal(["plans", "resume", plan, ...flags], [["[y/N]", "y"]], { tenant, home });
  assert.match((await resume("--failed-only")).screen, /the rest waits[^]*Wave 1: 1 done\s+Wave 2: 3 not started/);
  assert.equal(restartsAt(tenant).length, 2);
  assert.equal((await resume()).code, 0);
  assert.equal(restartsAt(tenant).length, 5);
});

Deno.test("a rollout writes points on DC3", async (t) => {
  await using fixture = dc3Fixture();
  const { plant } = fixture.server;
  await using agent = await connect({ ...on(fixture), elicit: approve });
  const setpoints = (state) =>
    plant.devices.filter(({ id }) => plant.statusOf.get(id) === state).flatMap((device) => {
      const point = plant.points.find((each) => each.profileId === device.profileId && each.rwFlag === "READ_WRITE");
      return point ? { deviceId: String(device.id), pointId: String(point.id), value: "1" } : [];
    });
  const [online, offline] = [setpoints("online").slice(0, 8), setpoints("offline")[0]];
  const run = (items, options) => {
    plant.commands.length = 0;
    return agent.execute(`await dc3.rollout(${JSON.stringify(items)}, (body) =>
      dc3.request({ method: "POST", path: "/api/v3/data/point_command/write", body }), ${JSON.stringify(options)})`);
  };

  await t.step("in waves, at a pace, within a window and with a soak", async () => {
    const now = Temporal.Now.plainTimeISO("UTC");
    const window = `${[-1, 1].map((hours) => now.add({ hours }).toString().slice(0, 5)).join("-")} UTC`;
    const start = Date.now();
    const { text } = await run(online, { waves: [1, "25%"], soak: "200ms", perMinute: 600, window, timeout: "1m" });
    assert.match(text, /^Applied[^]*Wave 1: 1 done\nWave 2: 2 done\nWave 3: 5 done/);
    assert.ok(plant.commands.length === 8 && Date.now() - start >= 800);
  });

  await t.step("a device that does not answer halts it, unless one failure is allowed", async () => {
    assert.match((await run([offline, ...online], { waves: [1] })).text, /Halted in wave 1[^]*TIMEOUT/);
    assert.equal(plant.commands.length, 1);
    assert.match((await run([offline, ...online], { waves: [1], maxFailures: 1 })).text, /Wave 2: 8 done/);
  });

  await t.step("haltOnAlarm is refused, since DC3's alerts could not keep it", async () => {
    assert.match((await run(online, { haltOnAlarm: "MAJOR" })).text, /cannot watch for alarms/);
    assert.equal(plant.commands.length, 0);
  });
});

Deno.test("a rollout on any OpenAPI service passes over a row that fails, and groups the reasons", async () => {
  await using fixture = openApiFixture();
  await using agent = await connect({ ...on(fixture), elicit: approve });
  fixture.server.intercept(async (request, next) => {
    const name = request.method === "POST" && (await request.clone().json()).name;
    return /7$/.test(name) ? Response.json({ detail: `${name} exists` }, { status: 409 }) : next();
  });
  const script = (options) =>
    `await api.rollout(Array.from({ length: 30 }, (_, n) => "SN-" + n), async (name) => {
      const { id } = await api.request({ method: "POST", path: "/orders", body: { name } });
      await api.request({ method: "PATCH", path: "/orders/{id}", params: { id }, body: { name: name + " ready" } });
    }, ${JSON.stringify(options)})`;
  const { text } = await agent.execute(script({ maxFailures: "100%" }));
  assert.match(text, /Wave 1: 27 done, 3 failed\n3 × failed: .*409.*… exists/);
  assert.equal(fixture.server.orders.filter(({ name }) => name.endsWith(" ready")).length, 27);
  assert.match(
    (await agent.execute(script({ haltOnAlarm: "MAJOR" }))).text,
    /cannot watch for alarms on this platform/,
  );
});

Deno.test("the demo shows a rollout that halts on its first wave", async () => {
  let told = 0;
  await using hook = Deno.serve({ hostname: "127.0.0.1", port: 0, onListen() {} }, () => (told++, new Response()));
  const { code, stdout } = await cli(["demo"], { env: { MC8YP_NOTIFY: `127.0.0.1:${hook.addr.port}` } });
  assert.equal(code, 0, stdout);
  assert.equal(told, 0, "the team's hook hears nothing of a tour");
  assert.match(stdout, /Halted in wave 1 of 3[^]*Wave 2: \d+ not started/);
});
