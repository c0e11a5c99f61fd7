import assert from "node:assert/strict";
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { decode } from "@toon-format/toon";
import { decode as decodePng } from "fast-png";
import { startTenant } from "../src/simulator/mod.ts";
import { connect, writesTo } from "./support/agent.ts";
import { program, testWith } from "./support/needs.ts";
import { cli, inTerminal, scratch } from "./support/program.ts";

const OBJECTS = "/inventory/managedObjects";
const source = (value) => JSON.stringify(value);
const request = (call) => `await cumulocity.request(${source(call)})`;
const paginate = (call) => `cumulocity.paginate(${source(call)})`;
const idsOf = (call) => `return (await ${paginate(call)}.toArray()).map((item) => item.id)`;
const sortedIds = (items) => [...items].map(({ id }) => id).sort();
const pathOf = ({ url }) => new URL(url).pathname;
const pageOf = ({ url }) => Number(new URL(url).searchParams.get("currentPage") ?? 1);

/** The result of a script, with the requests for `path` that it caused. */
async function watch({ agent, tenant }, path, code) {
  const earlier = tenant.requests.length;
  const result = await agent.execute(code);
  return { ...result, sent: tenant.requests.slice(earlier).filter((each) => each.path === path) };
}

const intercepting = (tenant, interceptor) => ({ [Symbol.dispose]: tenant.intercept(interceptor) });

/** Replaces the tenant's alarms by `count` active ones, a minute apart. */
function resetAlarms({ state }, count) {
  const [model] = state.alarms.splice(0);
  for (let age = 1; age <= count; age++) {
    const time = new Date(Date.now() - age * 60_000).toISOString();
    state.alarms.push({ ...model, id: state.nextId(), type: `type${age}`, status: "ACTIVE", time });
  }
  return sortedIds(state.alarms);
}

Deno.test("paginate", async (t) => {
  await using tenant = await startTenant();
  await using agent = await connect({ tenant, args: ["--allow-writes", "--allow-secrets", "GET:/tenant/options"] });
  const { state } = tenant;
  const alarms = { path: "/alarm/alarms", query: { pageSize: 20 } };
  const run = (code) => watch({ agent, tenant }, alarms.path, code);

  await t.step("reads every kind of collection to its end", async () => {
    const objects = [...state.managedObjects.values()];
    const groups = objects.filter((object) => object.c8y_IsDeviceGroup);
    const [site, line, gateway] = ["Hamburg plant", "Hamburg line 1", "Gateway 001"]
      .map((name) => objects.find((object) => object.name === name).id);
    const children = (id, kind) => state.hierarchy.childrenOf(id, kind);
    const signals = (id) => state.sensors.filter((sensor) => sensor.source === id);
    const dateFrom = new Date(Date.now() - 3_600_000).toISOString();
    await agent.value(`for (const name of ["a", "b", "c"]) {
      await cumulocity.request({ method: "POST", path: "/inventory/binaries", body: { object: { name }, file: name } });
    }`);
    for (const id of [1, 2, 3]) {
      state.bulkOperations.push({
        id,
        status: "COMPLETED",
        startDate: dateFrom,
        operationPrototype: {},
        deviceIds: [],
      });
      state.auditRecords.push({ id: state.nextId(), type: "Alarm", time: dateFrom });
    }
    const users = [...state.users.values()];
    const paged = [
      [OBJECTS, state.managedObjects.size],
      ["/inventory/binaries", 3],
      [`${OBJECTS}/${line}/childAssets`, children(line, "childAssets").length],
      [`${OBJECTS}/${gateway}/childDevices`, children(gateway, "childDevices").length],
      ["/alarm/alarms", state.alarms.length],
      ["/event/events", state.events.length],
      [
        `/measurement/measurements?source=${gateway}&dateFrom=${dateFrom}`,
        tenant.measurements({ source: gateway }).filter(({ time }) => time >= dateFrom).toArray().length,
      ],
      ["/devicecontrol/operations", state.operations.length],
      ["/devicecontrol/bulkoperations", 3],
      ["/audit/auditRecords", state.auditRecords.length],
      ["/application/applications", state.applications.length],
      ["/retention/retentions", state.retentionRules.length],
      ["/tenant/options", state.options.length],
      ["/user/roles", state.groups[0].roles.length],
      ["/user/inventoryroles", state.inventoryRoles.length],
      ["/user/t100/users", users.length],
      ["/user/t100/groups", state.groups.length],
      ["/user/t100/groups/1/users", users.filter((user) => user.groups.includes(1)).length],
      ["/user/t100/groups/2/roles", state.groups[1].roles.length],
      ["/user/t100/users/admin/groups", 1],
      ["/service/dtm/assets", groups.length],
      [`/service/dtm/assets/${site}/subAssets`, children(site, "childAssets").length],
      [`/service/dtm/assets/${line}/linkedSeries`, children(line, "childAssets").flatMap(signals).length],
      ["/service/dtm/definitions/assets", 2],
    ];
    const whole = [
      [`/identity/globalIds/${gateway}/externalIds`, 1],
      [`${OBJECTS}/${gateway}/supportedSeries`, signals(gateway).length],
      [`${OBJECTS}/${gateway}/supportedMeasurements`, signals(gateway).length],
      ["/user/t100/users/site-user/roles/inventory", 1],
    ];
    const calls = [
      ...[...paged, ...whole].map(([path, count]) => [{ path }, count]),
      ...paged.map(([path, count]) => [{ path, query: { pageSize: Math.ceil(count / 3) } }, count]),
    ];
    for (const [call, count] of calls) {
      const counts = await agent.value(`const items = await ${paginate(call)}.toArray();
        return [items.length, new Set(items.map((item) => JSON.stringify(item))).size]`);
      assert.deepEqual(counts, [count, count], source(call));
    }
  });

  await t.step("a limit of one page takes one request and says so; no limit takes all", async () => {
    const ids = resetAlarms(tenant, 50);
    const onePage = await run(`return (${request(alarms)}).alarms.length`);
    assert.deepEqual([onePage.text, onePage.sent.length], ["20", 1]);
    assert.match(onePage.all, /one page of 20 items and more may exist/);
    const limited = await run(`return (await ${paginate({ ...alarms, limit: 20 })}.toArray()).length`);
    assert.deepEqual([limited.text, limited.sent.length], ["20", 1]);
    assert.match(limited.all, /limit of 20 items, so the list may be incomplete/);
    const all = await run(idsOf(alarms));
    assert.deepEqual(decode(all.text).sort(), ids);
    assert.ok(all.sent.length <= 9);
    assert.doesNotMatch(all.all, /incomplete|more may exist/);
  });

  await t.step("asks for no more pages after break", async () => {
    const { text, sent } = await run(`for await (const alarm of ${paginate(alarms)}) break;
      await new Promise((resolve) => setTimeout(resolve, 50)); return "left"`);
    assert.deepEqual([text, sent.length], ["left", 1]);
  });

  await t.step("stops after break where it fetches ahead, too", async () => {
    const code = `for await (const object of ${paginate({ path: OBJECTS, query: { pageSize: 2 } })}) break;
      await new Promise((resolve) => setTimeout(resolve, 50)); return "left"`;
    const { text, sent } = await watch({ agent, tenant }, OBJECTS, code);
    assert.equal(text, "left");
    assert.ok(sent.length <= 3, `${sent.length} requests`);
  });

  await t.step("a failed page is an error, never a short list", async () => {
    const failures = [
      () => Response.json({ message: "Database is down" }, { status: 500 }),
      () => new Response('{"alarms": [{"id": "1"', { headers: { "content-type": "application/json" } }),
      () => new Response("<html>Please wait</html>", { headers: { "content-type": "text/html" } }),
      () => Response.json({}),
    ];
    for (const fail of failures) {
      using _ = intercepting(tenant, (sent, next) => pageOf(sent) === 2 ? fail() : next());
      const result = await run(idsOf(alarms));
      assert.equal(result.isError, true, result.all);
    }
  });

  for (const limit of [undefined, 1000]) {
    await t.step(`alarms raised meanwhile neither repeat nor hide others (limit ${limit})`, async () => {
      const ids = resetAlarms(tenant, 150);
      using _ = intercepting(tenant, async (sent, next) => {
        // Lets a later page overtake this one, if it has been asked for.
        if (pageOf(sent) === 3) await new Promise((resolve) => setTimeout(resolve, 50));
        state.alarms.push({ ...state.alarms[0], id: state.nextId(), time: new Date().toISOString() });
        return next();
      });
      const seen = await agent.value(idsOf({ ...alarms, limit }));
      assert.deepEqual(seen.filter((id) => ids.includes(id)).sort(), ids);
    });
  }

  await t.step("a script that clears alarms while paging through the active ones clears them all", async () => {
    resetAlarms(tenant, 50);
    await agent.value(
      `for await (const { id } of ${paginate({ ...alarms, query: { status: "ACTIVE", pageSize: 20 } })}) {
      await cumulocity.request({ method: "PUT", path: "/alarm/alarms/" + id, body: { status: "CLEARED" } });
    }`,
    );
    assert.deepEqual(state.alarms.map(({ status }) => status), Array(50).fill("CLEARED"));
  });
});

Deno.test("paginate gives a user with only an inventory role all that they may see, across empty pages", async () => {
  await using tenant = await startTenant({ devices: 2500 });
  const { state, accounts: { siteUser } } = tenant;
  const below = (id) => [id, ...state.hierarchy.childrenOf(id, "childAssets").flatMap(below)];
  // Two lines, so far apart that whole scans between them find nothing.
  const lines = [...state.managedObjects.values()].filter(({ type }) => type === "c8y_DeviceSubgroup");
  const own = [lines[0], lines.at(-2)].map(({ id }) => id);
  state.users.get(siteUser.user).inventoryAssignments = own.map((managedObject, id) => (
    { id, managedObject, roles: [1] }
  ));
  const visible = own.flatMap(below);
  await using agent = await connect({ tenant, account: siteUser });
  for (const scanEnd of ["missing", "repeats", "advances"]) {
    tenant.quirks.scanEnd = scanEnd;
    for (const query of [{}, { pageSize: 30 }]) {
      assert.deepEqual((await agent.value(idsOf({ path: OBJECTS, query }))).sort(), visible.sort(), scanEnd);
    }
  }
  const alarms = state.alarms.filter((alarm) => visible.includes(alarm.source.id));
  assert.deepEqual((await agent.value(idsOf({ path: "/alarm/alarms" }))).sort(), sortedIds(alarms));
});

Deno.test("requests and results", async (t) => {
  await using tenant = await startTenant();
  // Every write may run, so that only the checks keep one back.
  await using agent = await connect({ tenant, transport: "http", args: ["--pre-approve", "/**"] });
  const deviceId = tenant.state.sensors[0].source;
  const OPERATIONS = "/devicecontrol/operations";

  async function assertRefused(code, path, reason) {
    const { isError, text, sent } = await watch({ agent, tenant }, path, code);
    assert.deepEqual([isError, sent], [true, []], `${code}\n${text}`);
    assert.match(text, reason);
  }
  const assertCallRefused = (call, reason) => assertRefused(request(call), call.path, reason);

  await t.step("a read with a slip for a valid filter is refused, naming that filter", async () => {
    await assertCallRefused({ path: OPERATIONS, query: { source: "42" } }, /deviceId.*Valid parameters:.*status/);
    await assertCallRefused({ path: "/alarm/alarms", query: { severty: "MAJOR" } }, /severity/);
    await assertCallRefused({ path: "/alarm/alarms", query: { deviceId } }, /source/);
    await assertRefused(idsOf({ path: "/event/events?datefrom=2026-01-01" }), "/event/events", /dateFrom/);
  });

  await t.step("a read with a filter that the documents lack is sent with a notice", async () => {
    const call = { path: "/alarm/alarms", query: { shiftLeader: "ann" } };
    const { isError, all, sent } = await watch({ agent, tenant }, call.path, `${request(call)}; return 1`);
    assert.deepEqual([isError, sent[0].query.get("shiftLeader")], [false, "ann"]);
    assert.match(all, /Notice: .*shiftLeader/);
  });

  await t.step("an empty list of ids is not answered with the whole inventory", async () => {
    const call = { path: OBJECTS, query: { ids: [] } };
    await assertCallRefused(call, /"ids" is an empty list/);
    await assertRefused(`await cumulocity.paginate(${JSON.stringify(call)}).toArray()`, OBJECTS, /empty list/);
  });

  await t.step("a write with an unknown, empty or undefined filter sends nothing", async () => {
    for (const value of ["undefined", "null", '""', "[]"]) {
      const query = `{ deviceId: ${value}, status: "FAILED" }`;
      const code = `await cumulocity.request({ method: "DELETE", path: "${OPERATIONS}", query: ${query} })`;
      await assertRefused(code, OPERATIONS, /deviceId/);
    }
    const remove = { method: "DELETE", path: "/alarm/alarms" };
    await assertCallRefused({ ...remove, query: { sorce: deviceId, status: "CLEARED" } }, /source/);
    await assertCallRefused({ ...remove, query: { shiftLeader: "ann", status: "CLEARED" } }, /shiftLeader/);
    await assertCallRefused(remove, /no filter/);
    const update = { ...remove, method: "PUT", body: { status: "CLEARED" } };
    await assertCallRefused({ ...update, query: { source: deviceId, type: "c8y_StorageAlarm" } }, /type/);
    assert.deepEqual(writesTo(tenant), []);
  });

  await t.step("a query that the tenant would misread is refused with the right form", async () => {
    const forms = [
      [{ q: "name eq 'Pump*'", type: "factory_Pump" }, /and type eq 'factory_Pump'/],
      [{ query: `id eq ${deviceId}` }, new RegExp(`id eq '${deviceId}'`)],
      [{ q: "creationTime gt '2026-01-01'" }, /creationTime\.date gt/],
      [{ q: "name eq 'Pump*' $orderby=name" }, /\$filter=name eq/],
      [{ pageSize: 5000 }, /paginate/],
    ];
    for (const [query, form] of forms) await assertCallRefused({ path: OBJECTS, query }, form);
  });

  await t.step("a 404 suggests operations for an unknown path, and none for an unknown id", async () => {
    assert.match((await agent.execute(request({ path: "/alarms" }))).text, /failed with 404.*GET \/alarm\/alarms/s);
    const { text } = await agent.execute(request({ path: `${OBJECTS}/1` }));
    assert.match(text, /^Cumulocity request failed with 404/);
    assert.doesNotMatch(text, /nearest/i);
  });

  await t.step("a count is a number, while a file of digits stays text", async () => {
    const counts = await agent.value(`return [${request({ path: "/alarm/alarms/count" })} + 1,
      ${request({ path: `${OBJECTS}/count` })} + 1]`);
    assert.deepEqual(counts, [tenant.state.alarms.length + 1, tenant.state.managedObjects.size + 1]);
    const upload = { method: "POST", path: "/inventory/binaries", body: { object: { name: "count" }, file: "5" } };
    const download = `return cumulocity.request({ path: "/inventory/binaries/" + (${request(upload)}).id })`;
    assert.equal(await agent.value(download), "5");
  });

  await t.step("one page of many is flagged, but not a whole list or a count", async () => {
    const noticeOf = async (query) =>
      (await agent.execute(`${request({ path: OBJECTS, query })}; return 1`)).all.match(/one page.*/)?.[0];
    assert.match(await noticeOf({}), /5 items and more may exist.*paginate/);
    assert.equal(await noticeOf({ pageSize: 2000 }), undefined);
    assert.equal(await noticeOf({ pageSize: 1, withTotalElements: true }), undefined);
  });

  await t.step("one page of CSV is flagged too", async () => {
    const csv = (query) =>
      agent.execute(`return ${request({ path: "/measurement/measurements", query, headers: { accept: "text/csv" } })}`);
    assert.match((await csv({ source: deviceId })).all, /Notice: .*one page.*paginate/);
    const dateFrom = new Date(Date.now() - 3_600_000);
    assert.doesNotMatch((await csv({ source: deviceId, dateFrom, pageSize: 2000 })).all, /one page/);
  });

  await t.step("a series that was cut off is flagged", async () => {
    const query = { source: deviceId, dateFrom: new Date(Date.now() - 27 * 864e5), dateTo: new Date() };
    const read = (query) => agent.execute(`${request({ path: "/measurement/measurements/series", query })}; return 1`);
    assert.match((await read(query)).all, /cut off at 5000 times.*aggregationType/);
    assert.doesNotMatch((await read({ ...query, aggregationType: "DAILY" })).all, /cut off/);
  });

  await t.step("a large value is cut by structure, and only its caller can read the whole", async () => {
    const cut = await agent.execute(
      "return { rows: Array.from({ length: 20000 }, (_, n) => ({ n, name: 'Row ' + n })), total: 20000 }",
    );
    const { rows, total } = decode(cut.text);
    assert.ok(cut.text.length <= 24_000 && rows.length > 100);
    assert.deepEqual([total, rows.at(-1).n], [20000, rows.length - 1]);
    assert.match(cut.all, /rows: showing the first [\d,]+ of 20,000/);
    const last = `return (await result("${cut.run}")).rows.at(-1).name`;
    for (const tool of ["execute", "query"]) assert.equal(await agent.value(last, tool), "Row 19999");
    await using other = await connect({ tenant, account: tenant.accounts.reader, url: `${agent.server.url}/mcp` });
    const denied = await other.execute(last);
    assert.equal(denied.isError, true);
    assert.doesNotMatch(denied.all, /Row 19999/);
  });

  await t.step("logs, errors and error bodies are bounded", async () => {
    using _ = intercepting(
      tenant,
      (sent, next) =>
        pathOf(sent) === "/event/events" ? Response.json({ message: "x".repeat(1e6) }, { status: 422 }) : next(),
    );
    const scripts = [
      ["for (let n = 0; n < 20000; n++) console.log('line', n); return 1", /line 0/],
      ["console.log('x'.repeat(1e6)); return 1", /xxx/],
      ["throw new Error('x'.repeat(1e6))", /xxx/],
      [request({ path: "/event/events" }), /^Cumulocity request failed with 422/],
    ];
    for (const [code, start] of scripts) {
      const { all } = await agent.execute(code);
      assert.match(all, start);
      assert.ok(all.length < 24_000, `${code}: ${all.length}`);
    }
  });

  await t.step("values that JSON lacks come out as what they were", async () => {
    const code = `const loop = { name: "loop" }; loop.self = loop; const twice = [1];
      return { date: new Date(0), map: new Map([["a", 1]]), set: new Set([1, 2]), big: 2n ** 64n,
        bytes: new Uint8Array([1, 2, 3]), missing: undefined, nan: NaN, loop, shared: { a: twice, b: twice } }`;
    const expected = {
      date: "1970-01-01T00:00:00.000Z",
      map: { a: 1 },
      set: [1, 2],
      big: "18446744073709551616",
      bytes: { byteLength: 3, base64: "AQID" },
      missing: null,
      nan: "NaN",
      loop: { name: "loop", self: "[Circular]" },
      shared: { a: [1], b: [1] },
    };
    assert.deepEqual(decode((await agent.execute(code)).text), expected);
    assert.deepEqual(JSON.parse((await agent.query(code)).text), expected);
    assert.match((await agent.execute("const forgotten = 1;")).text, /return/);
  });

  await t.step("a chart is a PNG in the result, and the same PNG in a file for mc8yp run", async () => {
    const code =
      `await chart({ title: "Alarms", series: [{ name: "Open", points: [["Lyon", 3], ["Porto", 5], ["Graz", 0 / 0]] }] });
      return "drawn"`;
    const { text, all, content } = await agent.execute(code);
    assert.match(all, /Notice: .*at Graz, is NaN/);
    const image = content.find(({ type }) => type === "image");
    assert.deepEqual([text, image.mimeType], ["drawn", "image/png"]);
    const png = Uint8Array.fromBase64(image.data);
    assert.ok(new Set(decodePng(png).data).size > 10);

    using folder = scratch();
    const { stdout, stderr } = await cli(["run", "-e", code], { tenant, cwd: folder.path });
    const [file] = readdirSync(folder.path);
    assert.equal(stdout.trim(), "drawn");
    assert.ok(stderr.includes(`Chart: ${file}`));
    assert.deepEqual(new Uint8Array(readFileSync(join(folder.path, file))), png);
  });
});

testWith(
  program("script"),
  "a long run reports progress to a client and on a terminal, but not into a pipe",
  async () => {
    await using tenant = await startTenant();
    await using agent = await connect({ tenant });
    const code = `${request({ path: "/tenant/currentTenant" })};
    await new Promise((resolve) => setTimeout(resolve, 2100)); return "finished"`;
    const messages = [];
    const [terminal, pipe] = await Promise.all([
      inTerminal(["run", "-e", code], [], { tenant }),
      cli(["run", "-e", code], { tenant }),
      agent.execute(code, {}, { onprogress: ({ message }) => messages.push(message) }),
    ]);
    assert.match(terminal.screen, /Running: 1 request \(\d+ s\)/);
    assert.ok(terminal.screen.includes("\r\x1b[Kfinished"), terminal.screen);
    assert.doesNotMatch(pipe.stdout + pipe.stderr, /Running/);
    assert.ok(messages.includes("Running: 1 request"), messages.join());
  },
);
