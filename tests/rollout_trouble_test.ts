/** Rollouts when the platform, the time or the script is awkward. */
import assert from "node:assert/strict";
import { decide } from "../src/plans/mod.ts";
import { Store } from "../src/store/mod.ts";
import { restartsAt } from "./support/held_writes.ts";
import { until } from "./support/program.ts";
import { change, onlineDevices, operation, reported, rolloutOf, team } from "./support/rollouts.ts";

const isLook = ({ method, url }) => method === "GET" && url.includes("/devicecontrol/operations");
const wait = "await new Promise((resolve) => setTimeout(resolve, 5));";
const measure = `await cumulocity.request({ path: "/measurement/measurements", query: { source: id } });`;

Deno.test("a rollout on a platform that is in trouble", async (t) => {
  await using world = await team({}, ["--timeout", "4"]);
  const { tenant, agent, lastOperationOf } = world;
  const devices = onlineDevices(tenant).slice(0, 20);
  const failing = (...bad) =>
    tenant.quirks.decideOperation = (_, { id }) =>
      bad.some((each) => each.id === id) ? { status: "FAILED" } : undefined;

  await t.step("says before approval that on stdio it ends with the process", async () => {
    const { text } = await agent.execute(rolloutOf(devices, operation()), { dryRun: true });
    assert.match(text, /runs only while this mc8yp process does.*neither time out nor are withdrawn/);
  });

  await t.step("starts no more items while it cannot see how the earlier ones went", async () => {
    failing(...devices);
    let refused = 0;
    const remove = tenant.intercept((request, next) =>
      isLook(request) && restartsAt(tenant).length ? (refused++, new Response(null, { status: 500 })) : next()
    );
    const sending = agent.send(rolloutOf(devices, operation(), { perMinute: 120 }));
    await until(() => refused > 1);
    const before = restartsAt(tenant).length;
    await until(() => refused > 3);
    remove();
    await reported(agent, (await sending).plan, /Halted in wave 1/);
    assert.equal(restartsAt(tenant).length, before);
  });

  await t.step("sends each command once when some are turned away", async () => {
    failing();
    let count = 0;
    const earlier = tenant.state.operations.length;
    const remove = tenant.intercept((request, next) =>
      request.method === "POST" && [3, 4, 11].includes(++count) ? new Response(null, { status: 429 }) : next()
    );
    const { plan } = await agent.send(rolloutOf(devices, operation(), { waves: [2] }));
    await reported(agent, plan, /^Applied[^]*Wave 2: 18 done/).finally(remove);
    assert.equal(tenant.state.operations.length - earlier, 20);
  });

  const [bad, ...away] = devices.slice(0, 3);
  for (const { id } of away) tenant.fleet.setOnline(id, false);
  const refusingWithdrawal = (answer) =>
    tenant.intercept((request, next) =>
      request.method === "PUT" && request.url.endsWith(`/${lastOperationOf(away[1])?.id}`) && answer() || next()
    );

  await t.step("finishes a withdrawal that was interrupted", async () => {
    failing(bad);
    let count = 0;
    const remove = refusingWithdrawal(() => count++ === 0 && new Response(null, { status: 500 }));
    const { plan } = await agent.send(rolloutOf([bad, ...away], operation()));
    assert.match(await reported(agent, plan, /Halted/).finally(remove), /Wave 1: 1 failed, 2 withdrawn\n/);
  });

  await t.step("says so when a command could not be withdrawn", async () => {
    const remove = refusingWithdrawal(() => new Response(null, { status: 403 }));
    const { plan } = await agent.send(rolloutOf([bad, ...away], operation()));
    const text = await reported(agent, plan, /Halted/).finally(remove);
    assert.ok(text.includes(`1 command has NOT been withdrawn, and can still be carried out: ${away[1].name}`), text);
  });

  await t.step("names what is like a command whose answer was a 500, and touches none of it", async () => {
    const [device] = away;
    const colleagues = (fields) => {
      const operation = { id: tenant.state.nextId(), deviceId: device.id, creationTime: new Date().toISOString() };
      tenant.state.operations.push({ ...operation, status: "PENDING", ...fields });
    };
    /** `meanwhile` happens at the tenant in place of an answer. */
    async function unanswered(name, meanwhile, options) {
      const remove = tenant.intercept(async (request, next) =>
        request.method === "POST" ? (remove(), await meanwhile(next), new Response(null, { status: 500 })) : next()
      );
      const { plan } = await agent.send(rolloutOf([device], operation({ [name]: {} }), options));
      const text = await reported(agent, plan, /is paused/);
      assert.deepEqual(tenant.requests.filter(({ method }) => method === "PUT"), []);
      return /may be pending.*NOT withdrawn. Look on the platform: (.*)/.exec(text)?.[1];
    }
    const withLast = () => `${device.name} (pending and like it: ${lastOperationOf(device).id})`;
    assert.equal(await unanswered("acme_A", () => colleagues({ acme_A: {} })), withLast());
    assert.equal(await unanswered("acme_B", (store) => store(), { maxFailures: 1 }), withLast());
    assert.equal(await unanswered("acme_C", () => colleagues({ acme_C: {}, acme_D: {} })), device.name);
  });

  await t.step("cannot be ended before its pending commands are withdrawn", async () => {
    const [reached, released] = [Promise.withResolvers(), Promise.withResolvers()];
    const stall = tenant.intercept(async ({ method }, next) => {
      const response = await next();
      if (method === "PUT") await (reached.resolve(), released.promise);
      return response;
    });
    const { plan } = await agent.send(rolloutOf(away, operation()));
    await until(() => restartsAt(tenant).length === 2);
    const stopping = agent.call("apply", { plan, stop: true });
    await reached.promise;
    await using store = new Store({ home: agent.home });
    const decider = { name: "Ann", client: "a test", policy: { layers: [] }, isOwner: () => true };
    const end = () => decide({ store, clock: Date, sinks: [] }, decider, plan, { kind: "reject" });
    await assert.rejects(end(), /still being withdrawn/).finally(released.resolve);
    await stopping;
    await reported(agent, plan, /2 withdrawn/).finally(stall);
    await end();
  });

  await t.step("halts when a step before it fails", async () => {
    const script = `const id = "${bad.id}"; ${operation()}` +
      rolloutOf(devices.slice(3), operation(), { perMinute: 60, maxFailures: 5 });
    const text = await reported(agent, (await agent.send(script)).plan, /is paused/);
    assert.match(text, /Step 1: failed[^]*not started/);
  });

  await t.step("keeps its pace for items that are retried", async () => {
    const some = devices.slice(3, 6);
    failing(...some);
    const { plan } = await agent.send(
      rolloutOf(some, change({ paced: 1 }) + operation(), { perMinute: 100, maxFailures: "100%" }),
    );
    await reported(agent, plan, /run to its end/);
    failing();
    const start = Date.now();
    await agent.decide(plan, false);
    await reported(agent, plan, /^Applied/);
    assert.ok(Date.parse(lastOperationOf(some[2]).creationTime) - start >= 1200);
  });

  await t.step("does not take a command that nobody reports on for a success", async () => {
    const transient = operation().replace("body:", `headers: { "X-Cumulocity-Processing-Mode": "TRANSIENT" }, body:`);
    const { plan } = await agent.send(rolloutOf(devices.slice(3, 6), transient, { waves: [1] }));
    await reported(agent, plan, /Halted in wave 1[^]*no report on it/);
    assert.equal(restartsAt(tenant).length, 1);
  });
});

Deno.test("what a rollout's script does and its plan cannot is put to a person", async (t) => {
  await using world = await team({ devices: 120 }, ["--allow-writes"]);
  const { tenant, agent } = world;
  const devices = onlineDevices(tenant).slice(0, 3);
  const walk = `await cumulocity.paginate({ path: "/alarm/alarms", query: { source: id } }).toArray();`;
  const inspect = `await cumulocity.request({ path: "/inventory/managedObjects/" + id });`;
  const many = onlineDevices(tenant).slice(0, 80);
  const cases = {
    "a check after an item's last write": [rolloutOf(devices, change({ a: 1 }) + measure), /After an item's last/],
    "the same by pages": [rolloutOf(devices, change({ a: 1 }) + walk), /After an item's last/],
    "a wait after it": [rolloutOf(devices, change({ a: 1 }) + wait), /does not keep that wait/],
    "a wait before its first": [rolloutOf(devices, wait + change({ a: 1 })), /does not keep that wait/],
    "a late item's read of what an earlier rollout changes": [
      rolloutOf(many.slice(-1), change({ a: 1 })) +
      rolloutOf(many, `if (id === "${many.at(-1).id}") ${inspect} ${change({ b: 1 })}`),
      /the plan does not ask again/,
    ],
  };
  for (const [name, [script, warning]] of Object.entries(cases)) {
    await t.step(name, async () => {
      const { text } = await agent.execute(script, { dryRun: true });
      assert.match(text, warning);
      if (!name.startsWith("a late")) assert.match((await agent.execute(script)).text, /^NOT DONE/);
    });
  }
  await t.step("reads before an item's first write are no condition", async () => {
    assert.match((await agent.execute(rolloutOf(many, inspect + walk + change({ c: 1 })))).text, /^Applied/);
  });
});

Deno.test("the undo of a rollout", async (t) => {
  await using world = await team({ devices: 120 });
  const { tenant, agent, questions } = world;
  const devices = onlineDevices(tenant).slice(0, 60);
  const undo = (run) => agent.execute(`await cumulocity.undo("${run}")`);
  const done = async (script) => {
    const { plan, run } = await agent.send(script);
    await reported(agent, plan, /^Applied/);
    tenant.requests.length = 0;
    return run;
  };

  await t.step("lists its steps as it sends them, gives each reason once, and reads in bulk", async () => {
    const { plan, all } = await undo(await done(rolloutOf(devices, change({ a: 1 }) + operation(), { waves: [2] })));
    assert.ok(tenant.requests.length < 20, `${tenant.requests.length} requests`);
    assert.match(all, /60 × Restart device: the device has carried it out/);
    const steps = await agent.value(`return result("${plan}").map((step) => step.deviceId)`);
    assert.deepEqual(steps, devices.map(({ id }) => id));
  });

  await t.step("puts firmware back, but not over a later version, and not twice", async () => {
    const some = devices.slice(0, 3);
    const firmware = (version) => ({ name: "fw", version, url: `https://example.com/${version}` });
    for (const device of some) device.c8y_Firmware = firmware("1.0");
    const run = await done(rolloutOf(some, operation({ c8y_Firmware: firmware("2.0") }), { waves: [1] }));
    some[2].c8y_Firmware = firmware("3.0");
    await done(`await cumulocity.undo("${run}")`);
    assert.match(questions.at(-1), /in 2 waves of 1, 1[^]*c8y_Firmware.version changed since/);
    assert.deepEqual(some.map(({ c8y_Firmware }) => c8y_Firmware.version), ["1.0", "1.0", "3.0"]);
    assert.equal((await undo(run)).plan, undefined);
  });

  await t.step("is refused while the rollout goes on", async () => {
    const { run } = await agent.send(rolloutOf(devices, change({ b: 1 }), { waves: [1], soak: "1h" }));
    assert.match((await undo(run)).text, /is still going on. Stop it first/);
  });
});
