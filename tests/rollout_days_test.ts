/** Rollouts that last for days, by an executor whose clock the test sets. */
import assert from "node:assert/strict";
import { pause } from "../src/core/mod.ts";
import { callerFor, DEFAULT_LIMITS, parsePolicy } from "../src/gate/mod.ts";
import { getPlan } from "../src/plans/mod.ts";
import { nextOpen, parseWindow } from "../src/plans/rollout/window.ts";
import { cumulocityPlatform } from "../src/platforms/cumulocity/mod.ts";
import { Runner } from "../src/run/mod.ts";
import { Store } from "../src/store/mod.ts";
import { writesTo } from "./support/agent.ts";
import { approveInStore, restartsAt } from "./support/held_writes.ts";
import { until } from "./support/program.ts";
import { change, onlineDevices, operation, rolloutOf, team } from "./support/rollouts.ts";

Deno.test("a rollout lasts for days", async (t) => {
  await using world = await team();
  const { tenant, agent } = world;
  await using store = new Store({ home: agent.home });
  const devices = onlineDevices(tenant).slice(0, 3);
  const platform = cumulocityPlatform({ snapshots: { folder: import.meta.dirname, download: false } });
  const caller = callerFor(platform, { url: tenant.url, tenantId: tenant.tenantId, ...tenant.accounts.admin });
  let now;
  const clock = { now: () => now++, sleep: (timeMs, signal) => pause(Math.min(timeMs, 20), signal) };
  const at = (time) => now = Date.parse(time);

  async function approved(script) {
    const { plan } = await agent.execute(script);
    await approveInStore(store, plan, "Ann");
    tenant.requests.length = 0;
    return plan;
  }
  async function serving(plan) {
    const { executor } = new Runner({ platform, store, clock, limits: DEFAULT_LIMITS, sinks: [] }).deps;
    await executor.take(await getPlan(store, plan), { caller, client: "a test", policy: () => parsePolicy("us", {}) });
    return { [Symbol.asyncDispose]: () => executor.close() };
  }
  function stands(plan, pattern) {
    let last;
    return until(async () => {
      const { status, ending } = await getPlan(store, plan);
      return pattern.test(last = `${status}: ${ending}`);
    }, { toString: () => `${pattern} in ${last}` });
  }
  const window = "22:00-05:00 Europe/Berlin";

  await t.step("and keeps its window across a change of the clocks", async () => {
    at("2027-03-27T12:00Z");
    const plan = await approved(rolloutOf(devices, operation(), { window, waves: [1], soak: "6h" }));
    await using _server = await serving(plan);
    await stands(plan, /Wave 1 of 2 waits for .* from 2027-03-27 21:00:00 UTC/);
    at("2027-03-27T21:00Z");
    await stands(plan, /is watched until 2027-03-28 03:00/);
    // The day before, this was 04:01 in Berlin.
    at("2027-03-28T03:01Z");
    await stands(plan, /Wave 2 of 2 waits for .* from 2027-03-28 20:00:00 UTC/);
    assert.equal(restartsAt(tenant).length, 1);
    at("2027-03-28T20:00Z");
    await stands(plan, /^applied/);
  });

  await t.step("and an item that the night left half done waits for the next", async () => {
    at("2027-04-01T02:00Z");
    const plan = await approved(rolloutOf(devices.slice(0, 1), change({ a: 1 }) + operation(), { window }));
    const remove = tenant.intercept(({ method }, next) =>
      method === "POST" ? new Response("", { status: 429 }) : next()
    );
    {
      await using _server = await serving(plan);
      await until(() => restartsAt(tenant).length);
    }
    remove();
    tenant.requests.length = 0;
    at("2027-04-01T10:00Z");
    await using _server = await serving(plan);
    await stands(plan, /waits for 22:00/);
    assert.deepEqual(writesTo(tenant), []);
  });

  await t.step("and one bad answer after days of waiting does not pause it", async () => {
    at("2027-05-01T00:00Z");
    tenant.fleet.setOnline(devices[0].id, false);
    const plan = await approved(rolloutOf(devices.slice(0, 1), operation(), { timeout: "7d" }));
    await using _server = await serving(plan);
    // The next look can be half a minute away, and readings alone would take minutes to move the clock so far.
    const ticker = setInterval(() => now += 200, 20);
    using _ticking = { [Symbol.dispose]: () => clearInterval(ticker) };
    for (const day of ["2027-05-03", "2027-05-05"]) {
      await stands(plan, /waits for its devices/);
      at(day);
      await new Promise((resolve) => {
        const remove = tenant.intercept(() => (remove(), resolve(), new Response(null, { status: 500 })));
      });
      const seen = tenant.requests.length;
      await until(() => tenant.requests.length > seen + 1);
    }
    await stands(plan, /waits for its devices/);
    tenant.fleet.setOnline(devices[0].id, true);
    await stands(plan, /^applied/);
    assert.equal(writesTo(tenant).length, 1);
  });
});

Deno.test("a window follows the clocks of its place when they change", () => {
  const opening = (window, now) => new Date(nextOpen(parseWindow(window), Date.parse(now))).toISOString().slice(5, 16);
  const night = "22:00-05:00 Europe/Berlin";
  assert.equal(opening(night, "2027-03-27T12:00Z"), "03-27T21:00");
  assert.equal(opening(night, "2027-03-28T02:59Z"), "03-28T02:59");
  assert.equal(opening(night, "2027-03-28T03:00Z"), "03-28T20:00");
  assert.equal(opening(night, "2027-10-31T03:59Z"), "10-31T03:59");
  assert.equal(opening(night, "2027-10-31T04:00Z"), "10-31T21:00");
  // That night has no such hour.
  assert.equal(opening("02:00-03:00 Europe/Berlin", "2027-03-28T01:00Z"), "03-29T00:00");
});
