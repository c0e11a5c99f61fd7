/** `paginate` on lists that change between any two requests. */
import assert from "node:assert/strict";
import { setTimeout as sleep } from "node:timers/promises";
import { Random } from "../src/simulator/random.ts";
import { startTenant } from "../src/simulator/mod.ts";
import { connect } from "./support/agent.ts";
import { devicesOf } from "./support/fleet.ts";

const OBJECTS = "/inventory/managedObjects";

/** Walks while `change` runs before each request, and compares with what `matching` gave all the time. */
async function assertWhole({ tenant, agent }, call, { matching, change, idOf = "item.id" }) {
  const random = new Random(call.query.pageSize);
  let throughout = new Set(matching().map(({ id }) => id));
  const remove = tenant.intercept(async (_, next) => {
    // Pages that were asked for together are read in any order.
    await sleep(random.between(0, 4));
    change(random);
    throughout = throughout.intersection(new Set(matching().map(({ id }) => id)));
    return next();
  });
  const ids = await agent.value(
    `return (await cumulocity.paginate(${JSON.stringify(call)}).toArray()).map((item) => ${idOf})`,
  ).finally(remove);
  assert.ok(throughout.size > 2 * call.query.pageSize, `only ${throughout.size} items stayed`);
  const missed = [...throughout.difference(new Set(ids))];
  assert.deepEqual({ missed, repeated: ids.length - new Set(ids).size }, { missed: [], repeated: 0 });
  return ids;
}

const times = (count, act) => (random) => Array.from({ length: random.between(0, count) }, () => act(random));

Deno.test("a scan loses no item when the hidden objects before it are deleted, or says that it may have", async () => {
  await using tenant = await startTenant({ devices: 20, recordRequests: false });
  await using agent = await connect({ tenant, account: tenant.accounts.siteUser });
  const { state: { managedObjects, hierarchy }, accounts: { siteUser } } = tenant;
  async function walk(deletedAt) {
    const hidden = [];
    for (const { id, type } of managedObjects.values()) if (/^(far|hidden)$/.test(type)) managedObjects.delete(id);
    for (let index = 1; index <= 9000; index++) {
      const id = String(1e9 + index);
      managedObjects.set(id, { id, type: index % 250 ? "hidden" : "far", isNew: {} });
      if (index % 250) hidden.push(id);
      else hierarchy.link(siteUser.siteId, "childAssets", id);
    }
    let requests = 0;
    const remove = tenant.intercept((_, next) => {
      for (const id of hidden.splice(0, deletedAt(++requests))) managedObjects.delete(id);
      return next();
    });
    const call = `{ path: "${OBJECTS}", query: { fragmentType: "isNew", pageSize: 50 } }`;
    return await agent.execute(`(await cumulocity.paginate(${call}).toArray()).length`).finally(remove);
  }
  assert.equal((await walk(() => 0)).all, "36");
  assert.equal((await walk((request) => request === 3 ? 700 : 0)).all, "36");
  const { all } = await walk(() => 400);
  assert.match(all, /^36$|may be incomplete/);
  assert.match((await walk(() => 30)).all, /^36\n.*may be incomplete/);
});

for (const [account, scanEnd] of [["admin"], ["siteUser", "missing"], ["siteUser", "advances"]]) {
  Deno.test(`paginate gives each item that matched throughout once, as ${account} ${scanEnd ?? ""}`, async (t) => {
    const now = "2026-03-01T00:00:00Z";
    await using tenant = await startTenant({ devices: 900, now, scanEnd, recordRequests: false });
    await using agent = await connect({
      tenant,
      account: tenant.accounts[account],
      args: ["--max-result-chars=99999"],
    });
    const { state, fleet, accounts } = tenant;
    const own = state.hierarchy.subtreeOf(accounts.siteUser.siteId);
    const isVisible = (id) => account === "admin" || own.has(id);
    const devices = () => devicesOf(tenant).filter(({ id }) => isVisible(id));
    const pageSize = account === "admin" ? 100 : 10;
    const walk = (path, query, options) =>
      assertWhole({ tenant, agent }, { path, query: { ...query, pageSize } }, options);

    await t.step("alarms that clear, recur and arrive", async () => {
      const active = () => state.alarms.filter(({ status }) => status === "ACTIVE");
      await walk("/alarm/alarms", { status: "ACTIVE" }, {
        matching: () => active().filter(({ source }) => isVisible(source.id)),
        change: times(20, (random) => {
          const { source: { id }, type, severity, text } = random.pick(active());
          if (random.between(0, 2)) fleet.clearAlarm(id, type);
          else fleet.raiseAlarm(id, { type: random.pick([type, type, "new"]), severity, text });
        }),
      });
    });

    await t.step("events that arrive at any time, and go", async () => {
      await walk("/event/events", {}, {
        matching: () => state.events.filter(({ source }) => isVisible(source.id)),
        change: times(8, (random) => {
          const [event] = state.events.splice(random.between(0, state.events.length), random.between(0, 2));
          if (!event) state.events.push({ ...random.pick(state.events), id: state.nextId() });
        }),
      });
    });

    await t.step("devices in order of name, while they are renamed", async () => {
      await walk(OBJECTS, { q: "$filter=has(c8y_Hardware) $orderby=name" }, {
        matching: devices,
        change: times(8, (random) => {
          const lastUpdated = new Date(state.now()).toISOString();
          Object.assign(random.pick(devices()), { name: random.pick(["A", "M", "Z"]), lastUpdated });
        }),
      });
    });

    await t.step("devices of which many are deleted at once, in the tenant's order", async () => {
      const order = devices().map(({ id }) => id);
      let requests = 0;
      const ids = await walk(OBJECTS, { fragmentType: "c8y_IsDevice" }, {
        matching: devices,
        change() {
          const doomed = ++requests === 4 ? 250 : 1;
          for (const { id } of devicesOf(tenant).slice(0, doomed)) state.managedObjects.delete(id);
        },
      });
      assert.deepEqual(ids, order.filter((id) => ids.includes(id)));
    });

    if (account !== "admin") return;
    await t.step("the members of a group, while some leave it", async () => {
      const group = accounts.siteUser.siteId;
      for (const { id } of devices()) state.hierarchy.link(group, "childDevices", id);
      const members = () => state.hierarchy.childrenOf(group, "childDevices");
      await walk(`${OBJECTS}/${group}/childDevices`, {}, {
        matching: () => members().map((id) => ({ id })),
        change: times(5, (random) => state.hierarchy.unlink(group, "childDevices", random.pick(members()))),
        idOf: "item.managedObject.id",
      });
    });
  });
}
