import assert from "node:assert/strict";
import * as fc from "fast-check";
import { beginWrite, listCalls, saveCall, settleOutcomes, writesOf } from "../src/audit/mod.ts";
import { forgetOldRecords, insertPlan, insertSteps, Store } from "../src/store/mod.ts";
import { testWith } from "./support/needs.ts";
import { freshDatabase, postgres } from "./support/postgres.ts";

const DAY_MS = 86_400_000;
const ownerOf = (tenantId, user) => ({ url: "https://a.example", tenantId, user });
const callOf = (id, at, more) => ({ id, at, client: "c", tool: "execute", status: "ok", requests: [], ...more });
const writeTo = (deviceId, status = "done") => ({ method: "PUT", target: "/", risk: "medium", status, deviceId });
const maybe = (...values) => fc.option(fc.constantFrom(...values), { nil: undefined, freq: 2 });

/** What a call did, and the outcome that follows. */
const KINDS = {
  ok: {},
  failed: { call: { status: "failed" } },
  done: { writes: ["done"] },
  partial: { writes: ["done", "failed"] },
  unknown: { writes: ["done", "unknown"] },
  pending: { call: { status: "held" } },
};

async function checkSearch(t, databaseUrl) {
  const clock = { time: Date.now(), now: () => clock.time };
  await using store = new Store({ databaseUrl, clock });
  const start = clock.time;

  await t.step("paging with any filter gives what a plain look at every call gives", async () => {
    const calls = (await fc.sample(
      fc.record({
        tenant: fc.constantFrom("t1", "t2"),
        user: fc.constantFrom("ann", "Ann", "bob"),
        client: fc.constantFrom("Editor 1", "Editor 2", "cron"),
        outcome: fc.constantFrom("ok", "ok", ...Object.keys(KINDS)),
        devices: fc.subarray(["1", "2", "1%"], { minLength: 1 }),
      }),
      { numRuns: 200, seed: 1 },
    )).map((call, index) => ({ ...call, id: `run_${1000 + index}`, at: start + (index >> 2) }));
    clock.time += 1000;
    for (const { id, at, tenant, user, client, outcome, devices } of calls) {
      const [owner, { call, writes = [] }] = [ownerOf(tenant, user), KINDS[outcome]];
      const plan = outcome === "pending" ? id.replace("run", "plan") : undefined;
      if (plan) await insertPlan(store, plan, owner, { runId: id }, {});
      const sent = writes.map((status) => writeTo(devices[0], status));
      await saveCall(store, owner, callOf(id, at, { client, plan, ...call }), devices, { writes: sent });
    }
    const filters = fc.record({
      scope: maybe(ownerOf("t1"), ownerOf("t1", "ann")),
      user: maybe("ANN", "bob"),
      client: maybe("editor", "cron"),
      outcome: maybe(...Object.keys(KINDS)),
      devices: maybe(["1"], ["2", "1%"], []),
      least: maybe("run", "change"),
      since: maybe(start + 10),
      until: maybe(start + 40),
      limit: fc.constantFrom(3, 20),
    });
    let matches = 0;
    for (const filter of await fc.sample(filters, { numRuns: 120, seed: 1 })) {
      const { scope, user, client, outcome, devices, least, since = 0, until = Infinity, limit } = filter;
      const expected = calls.filter((call) =>
        (!scope || (call.tenant === scope.tenantId && call.user === (scope.user ?? call.user))) &&
        (!user || call.user.toLowerCase() === user.toLowerCase()) && call.client.toLowerCase().includes(client ?? "") &&
        call.outcome === (outcome ?? call.outcome) && (!devices || devices.some((id) => call.devices.includes(id))) &&
        (least !== "change" || !["ok", "failed"].includes(call.outcome)) && call.at >= since && call.at < until
      );
      const found = [];
      while (found.length % limit === 0) {
        const page = await listCalls(store, { ...filter, before: found.at(-1) });
        if (page.length === 0) break;
        found.push(...page);
      }
      assert.deepEqual(found.map(({ id }) => id), expected.map(({ id }) => id).reverse(), JSON.stringify(filter));
      matches += found.length;
    }
    assert.ok(matches > 500, `${matches} matches`);
  });

  const scope = ownerOf("t3", "ann");
  const write = (seq) => beginWrite(store, { callId: "run_send", runId: "run_slow", seq, owner: scope }, writeTo("9"));
  const setPlan = (values) =>
    store.use(({ db }) => db.updateTable("plans").set(values).where("id", "=", "plan_slow").execute());
  const setStep = (number, status) =>
    store.use(({ db }) => db.updateTable("steps").set({ status }).where("number", "=", number).execute());

  await t.step("a run is also found on the days on which its plan wrote, with the plan's outcome", async () => {
    await saveCall(store, scope, callOf("run_slow", clock.time, { status: "held", plan: "plan_slow" }), []);
    await insertSteps(store, "plan_slow", Array(50).fill({ shown: {}, secret: {} }));
    await insertPlan(store, "plan_slow", scope, { runId: "run_slow" }, {});
    for (let seq = 0; seq < 49; seq++) await write(seq);
    clock.time += 2 * DAY_MS;
    await write(49);
    await setPlan({ status: "stopped", expires_at: clock.time + DAY_MS });
    await setStep(1, "done");
    const outcomeOn = async (day, more) => {
      const span = { since: start + day * DAY_MS, until: start + (day + 1) * DAY_MS };
      return (await listCalls(store, { scope, least: "run", limit: 5, ...span, ...more }))[0]?.outcome;
    };
    await settleOutcomes(store);
    assert.deepEqual(await Array.fromAsync([0, 1, 2], (day) => outcomeOn(day)), ["paused", undefined, "paused"]);
    await setPlan({ status: "ended", expires_at: clock.time });
    await settleOutcomes(store);
    assert.equal(await outcomeOn(2, { devices: ["9"], outcome: "partial" }), "partial");
    assert.equal(await outcomeOn(2, { devices: ["1"] }), undefined);
  });

  await t.step("trimming keeps a run's writes together, and in the end leaves nothing", async () => {
    const tables = ["calls", "call_devices", "writes", "plans", "steps"];
    const counts = () =>
      Array.fromAsync(
        tables,
        async (table) => (await store.use(({ db }) => db.selectFrom(table).selectAll().execute())).length,
      );
    clock.time = start + 91 * DAY_MS;
    await forgetOldRecords(store);
    assert.deepEqual([await counts(), (await writesOf(store, scope, "run_slow")).length], [[0, 0, 50, 0, 0], 50]);
    clock.time += 2 * DAY_MS;
    await forgetOldRecords(store);
    assert.deepEqual(await counts(), [0, 0, 0, 0, 0]);
  });
}

Deno.test("the audit's search, in SQLite", (t) => checkSearch(t));

testWith(postgres, "the audit's search, in PostgreSQL", async (t) => {
  await using database = await freshDatabase();
  await checkSearch(t, database.url);
});
