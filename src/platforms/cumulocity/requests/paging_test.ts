import assert from "node:assert/strict";
import { outlineOf, queryValue } from "../../../core/mod.ts";
import { resolveReference } from "../../../catalog/mod.ts";
import { officialDocuments, OPENAPI_DIR, testWith } from "../../../../tests/support/needs.ts";
import { connect, platform, prepared } from "../_testing.ts";
import { COLLECTIONS } from "./collections.ts";
import { cumulocityPlatform } from "../mod.ts";
import { SPECS } from "../specs/snapshots.ts";

const idsOf = (items) => items.map(({ id }) => id).sort();
const pageOf = (request, body) => ({ request, headers: new Headers(), outline: outlineOf(body) });

function propertiesOf(spec, reference) {
  const { allOf = [], properties } = resolveReference(spec, reference ?? {});
  return Object.assign({}, ...allOf.map((part) => propertiesOf(spec, part)), properties);
}

testWith(officialDocuments, "every paged collection of every snapshot is known, under its document's key", async () => {
  for (const spec of SPECS) {
    const official = cumulocityPlatform({ snapshots: { spec, folder: OPENAPI_DIR, cache: "", download: false } });
    let count = 0;
    for (const { method, path, parameters, raw, document } of (await official.catalog()).catalog.operations) {
      if (method !== "GET") continue;
      const [content] = Object.values(resolveReference(document.spec, raw.responses["200"]).content ?? {});
      const properties = propertiesOf(document.spec, content?.schema);
      if (!properties.next && !parameters.some(({ name }) => name === "currentPage")) continue;
      const collection = COLLECTIONS.find({ method, path });
      assert.ok(collection?.isPaged, `${spec} ${path}`);
      assert.ok(!collection.key || collection.key in properties, `${spec} ${path} has no ${collection.key}`);
      count++;
    }
    assert.ok(count > 40, `${spec} has ${count}`);
  }
});

Deno.test("a limit of one page takes one request, and no limit reads all in a finite number", async () => {
  await using plant = await connect({ devices: 100 });
  plant.tenant.state.alarms.length = 50;
  const call = { path: "/alarm/alarms", query: { pageSize: 20 } };
  const limited = await plant.walk(call, 20);
  assert.deepEqual([limited.items.length, plant.tenant.requests.length], [20, 1]);
  assert.ok(limited.turns[0].next);
  assert.deepEqual(limited.turns[0].ahead, []);
  const all = await plant.walk(call);
  assert.deepEqual(idsOf(all.items), idsOf(plant.tenant.state.alarms));
  // Three pages, an empty one, and one more pass for alarms that have recurred.
  assert.equal(all.turns.length, 5);
});

Deno.test("a user with only inventory roles gets all that is visible, however the scan ends", async () => {
  await using plant = await connect({ devices: 1500, as: "siteUser" });
  const { state, accounts, quirks } = plant.tenant;
  // Hidden objects, then a visible one: the scan passes through empty pages to reach it.
  for (let id = 1; id <= 2500; id++) state.managedObjects.set(`${id}`, { ...plant.groups[1], id: `${id}` });
  state.hierarchy.link(accounts.siteUser.siteId, "childAssets", "2500");
  for (quirks.scanEnd of ["missing", "repeats", "advances"]) {
    const { items, turns } = await plant.walk({ path: "/inventory/managedObjects", query: { pageSize: 100 } });
    assert.deepEqual(idsOf(items), [...state.hierarchy.subtreeOf(accounts.siteUser.siteId)].sort());
    assert.deepEqual(turns.flatMap(({ ahead = [] }) => ahead), []);
  }
});

function turnsOf(call, limit, statistics) {
  const { request, operation } = prepared(call);
  const pager = platform.pager(request, operation, limit);
  let next = pager.first;
  return Array.from({ length: 5 }, () => {
    const [pageSize, currentPage] = ["pageSize", "currentPage"].map((name) => +(queryValue(next, name) ?? 1));
    const link = `https://t1.elsewhere.invalid/application/applications?currentPage=${currentPage + 1}`;
    const page = pageOf(next, { applications: Array(pageSize), next: link, statistics });
    const turn = pager.turn({ ...page, joins: true });
    next = turn.next;
    return turn;
  });
}

Deno.test("only the position is taken from a link that names another host and has lost the filter", () => {
  const [{ next }] = turnsOf({ path: "/application/applicationsByOwner/t1?pageSize=10" });
  assert.equal(next.path, "/application/applicationsByOwner/t1");
  assert.deepEqual(next.query, [["pageSize", "9"], ["currentPage", "2"]]);
});

Deno.test("fetching ahead ramps up to eight pages, and stops at the limit and at a known total", () => {
  const call = { path: "/service/orders/list?pageSize=10" };
  const lastAhead = (turns) => turns.map(({ ahead }) => ahead.length && +queryValue(ahead.at(-1), "currentPage"));
  const counts = (path) => turnsOf({ path }).map(({ ahead }) => ahead.length);
  assert.deepEqual(counts("/application/applications"), [1, 3, 7, 8, 8]);
  assert.deepEqual(counts("/event/events"), [0, 3, 7, 8, 8]);
  assert.deepEqual(lastAhead(turnsOf(call, 55)), [3, 6, 6, 6, 0]);
  assert.deepEqual(lastAhead(turnsOf(call, undefined, { totalPages: 6 })), [3, 6, 6, 6, 0]);
});

Deno.test("a list whose pages never join is an error, never a short list", () => {
  const pager = platform.pager(prepared({ path: "/event/events" }).request, undefined, undefined);
  let next = pager.first;
  assert.throws(() => {
    while (next) {
      const currentPage = +(queryValue(next, "currentPage") ?? 1);
      const link = `https://t1.invalid/?currentPage=${currentPage + 1}`;
      ({ next } = pager.turn(pageOf(next, { events: Array(+queryValue(next, "pageSize")), next: link })));
    }
  }, /changed too much/);
});

Deno.test("pages are as large as the limit and the tenant allow", () => {
  const sizeOf = (path, limit) =>
    queryValue(platform.pager(prepared({ path }).request, undefined, limit).first, "pageSize");
  assert.equal(sizeOf("/event/events"), "2000");
  assert.equal(sizeOf("/event/events?pageSize=9000"), "2000");
  assert.equal(sizeOf("/event/events", 7), "7");
  assert.equal(sizeOf("/event/events?pageSize=20&currentPage=3", 7), "20");
  assert.equal(sizeOf("/identity/globalIds/1/externalIds"), undefined);
});

Deno.test("what is not a page is an error, never a short list", () => {
  const pagerFor = (call) => platform.pager(prepared(call).request, prepared(call).operation, undefined);
  assert.throws(() => pagerFor({ path: "/inventory/managedObjects/1" }), { code: "INVALID" });
  assert.throws(() => pagerFor({ path: "/measurement/measurements", headers: { accept: "text/csv" } }), /only JSON/);
  for (
    const [path, body] of [
      ["/alarm/alarms", "<html>"],
      ["/alarm/alarms", { alarms: [1], next: "https://t1.invalid/alarm/alarms?cursor=a" }],
      ["/service/orders/list", { orders: [1], cursor: "a" }],
    ]
  ) {
    const pager = pagerFor({ path });
    assert.throws(() => pager.turn(pageOf(pager.first, body)), /not a page/);
  }
});

Deno.test("one page read alone is remarked on, until the last page withdraws the remark", async () => {
  await using plant = await connect();
  plant.tenant.state.alarms.length = 12;
  const remarkOn = async (path) => {
    const { request, operation } = prepared({ path });
    return platform.remarkOn(pageOf(request, await plant.request({ path })), operation);
  };
  const first = await remarkOn("/alarm/alarms");
  assert.match(first.text, /one page of 5 items and more may exist/);
  assert.deepEqual(await remarkOn("/alarm/alarms?currentPage=3"), { topic: first.topic });
  assert.deepEqual(await remarkOn("/alarm/alarms?pageSize=12&withTotalPages=true"), { topic: first.topic });
  assert.notEqual((await remarkOn("/alarm/alarms?status=ACTIVE")).topic, first.topic);
  assert.equal(await remarkOn("/alarm/alarms?pageSize=1&withTotalElements=true"), undefined);
  assert.equal(await remarkOn(`/inventory/managedObjects/${plant.devices[0].id}`), undefined);
});

Deno.test("a series that was cut off is remarked on", () => {
  const { request } = prepared({ path: "/measurement/measurements/series?source=1" });
  const values = Object.fromEntries(Array.from({ length: 100 }, (_, time) => [`t${time}`, []]));
  assert.match(platform.remarkOn(pageOf(request, { values, series: [], truncated: true })).text, /aggregationType/);
  assert.equal(platform.remarkOn(pageOf(request, { values, series: [], truncated: false })), undefined);
});
