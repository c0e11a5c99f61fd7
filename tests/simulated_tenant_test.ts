import assert from "node:assert/strict";
import { setTimeout as sleep } from "node:timers/promises";
import { basic, plainClient } from "../src/simulator/cumulocity/_test_client.ts";
import { startTenant } from "../src/simulator/mod.ts";
import { totpCode } from "../src/simulator/totp.ts";

const NOW = "2026-03-01T00:00:00Z";
const vnd = (resource) => `application/vnd.com.nsn.cumulocity.${resource}+json`;

async function start(options) {
  const tenant = await startTenant({ now: NOW, operationDelayMs: 2, ...options });
  const as = (account) => plainClient(tenant.url, { authorization: basic(tenant.accounts[account], "t100") });
  const objects = () => [...tenant.state.managedObjects.values()];
  const named = (name) => objects().find((object) => object.name === name);
  return { ...tenant, as, send: as("admin"), objects, named };
}

async function until(isDone) {
  while (!await isDone()) await sleep(5);
}

const ids = (records) => records.map(({ id }) => id);
const nextPage = (page) => page.next && new URL(page.next).searchParams.get("currentPage");

Deno.test("a seed and a time give one fleet, of the size asked for", async () => {
  await using a = await start({ devices: 23 });
  await using b = await start({ devices: 23 });
  await using other = await start({ devices: 23, seed: 2 });
  const contents = (tenant) => [tenant.objects(), tenant.state.alarms, tenant.measurements().take(50).toArray()];
  assert.deepEqual(contents(a), contents(b));
  assert.notDeepEqual(contents(a), contents(other));
  assert.equal(a.objects().filter((object) => object.c8y_IsDevice).length, 23);
});

Deno.test("a fleet of 100,000 devices pages to its end and counts its measurements", async () => {
  await using tenant = await start({ devices: 100_000 });
  const path = "/inventory/managedObjects?fragmentType=c8y_IsDevice&pageSize=9999&currentPage=50&withTotalPages=true";
  const { body } = await tenant.send(`GET ${path}`);
  assert.deepEqual([body.managedObjects.length, body.statistics.totalPages, body.next], [2000, 50, undefined]);
  const measurements = await tenant.send("GET /measurement/measurements?withTotalElements=true");
  assert.ok(measurements.body.statistics.totalElements > 1e9);
});

Deno.test("pages default to five items, link to another host and have a next even when empty", async () => {
  await using tenant = await start();
  const first = (await tenant.send("GET /alarm/alarms")).body;
  assert.deepEqual([first.alarms.length, first.prev], [5, undefined]);
  assert.equal(new URL(first.next).hostname, "t100.cumulocity.invalid");
  const empty = (await tenant.send("GET /alarm/alarms?currentPage=999")).body;
  assert.deepEqual([empty.alarms, nextPage(empty)], [[], "1000"]);
  assert.equal((await tenant.send("GET /alarm/alarms?pageSize=0")).body.alarms.length, 1);
  assert.equal((await tenant.send("GET /alarm/alarms?pageSize=ten")).status, 422);
  assert.equal((await tenant.send("GET /user/t100/groups")).body.next, undefined);
  const byName = (await tenant.send("GET /application/applicationsByName/cockpit")).body;
  assert.equal(new URL(byName.next).pathname, "/application/applications");
});

Deno.test("an inventory-role user pages by scan offset, through empty pages, over one site", async () => {
  await using tenant = await start({ devices: 5000 });
  const { state, accounts } = tenant;
  const line = tenant.objects().findLast(({ type }) => type === "c8y_DeviceSubgroup");
  state.users.get(accounts.siteUser.user).inventoryAssignments[0].managedObject = line.id;
  const sizes = [];
  const seen = [];
  for (let position = "1"; position;) {
    const { body } = await tenant.as("siteUser")(`GET /inventory/managedObjects?pageSize=20&currentPage=${position}`);
    sizes.push(body.managedObjects.length);
    seen.push(...ids(body.managedObjects));
    position = nextPage(body);
  }
  assert.deepEqual(sizes, [0, 0, 0, 0, 0, 20, 20, 11, 0]);
  assert.deepEqual(seen, [...state.hierarchy.subtreeOf(line.id)]);
});

Deno.test("each account can do what its roles allow, and a change of roles shows at once", async () => {
  await using tenant = await start();
  const [own, foreign] = [tenant.named("Baker's oven").id, tenant.named("Gateway 006").id];
  const statuses = async (account) => {
    const send = tenant.as(account);
    const answers = [
      await send("GET /alarm/alarms"),
      await send(`GET /inventory/managedObjects/${foreign}`),
      await send(`PUT /inventory/managedObjects/${own}`, { note: "x" }),
      await send("POST /devicecontrol/operations", { deviceId: foreign, c8y_Restart: {} }),
      await send("PUT /user/t100/users/nobody", { firstName: "No" }),
      await send("GET /inventory/managedObjects/1"),
    ];
    return answers.map(({ status }) => status);
  };
  assert.deepEqual(await statuses("admin"), [200, 200, 200, 201, 200, 404]);
  assert.deepEqual(await statuses("operator"), [200, 200, 200, 403, 403, 404]);
  assert.deepEqual(await statuses("reader"), [200, 200, 403, 403, 403, 404]);
  assert.deepEqual(await statuses("siteUser"), [200, 403, 200, 403, 403, 404]);
  assert.deepEqual(await statuses("nobody"), [403, 403, 403, 403, 403, 404]);
  assert.deepEqual((await tenant.as("nobody")("GET /inventory/managedObjects")).body.managedObjects, []);
  tenant.state.users.get("nobody").roles.push("ROLE_INVENTORY_ADMIN");
  assert.deepEqual(await statuses("nobody"), [403, 403, 200, 403, 403, 404]);
});

Deno.test("one-time codes agree with RFC 6238", () => {
  assert.equal(totpCode("12345678901234567890", 1_111_111_109_000), "081804");
});

Deno.test("a TOTP user gets a token only with the code, and a sixth login ends the first", async () => {
  await using tenant = await start();
  const { user: username, password, code } = tenant.accounts.totp;
  const send = plainClient(tenant.url, {});
  const logIn = (more) =>
    send("POST /tenant/oauth/token", new URLSearchParams({ grant_type: "PASSWORD", username, password, ...more }));
  const whoIs = (token) => send("GET /user/currentUser", undefined, { authorization: `Bearer ${token}` });
  assert.match((await tenant.as("totp")("GET /user/currentUser")).body.message, /TFA TOTP code required/);
  assert.match((await logIn()).body.message, /TFA TOTP code required/);
  assert.match((await logIn({ password: "wrong" })).body.message, /Bad credentials/);
  assert.equal((await logIn({ tfa_code: "abcdef" })).status, 401);
  const token = (await logIn({ tfa_code: code() })).body.access_token;
  assert.equal((await whoIs(token)).body.userName, username);
  for (let login = 0; login < 5; login++) await logIn({ tfa_code: code() });
  assert.match((await whoIs(token)).body.message, /User has been logged out/);
});

Deno.test("the query language filters and orders, with the platform's refusals and silent misreadings", async () => {
  await using tenant = await start();
  const all = tenant.objects();
  const [oven, site, line] = ["Baker's oven", "Hamburg plant", "Hamburg line 1"].map(tenant.named);
  Object.assign(oven, { load: 3.5, label: "a (b)" });
  const find = async (query, more = "") => {
    const path = `/inventory/managedObjects?pageSize=2000&query=${encodeURIComponent(query)}${more}`;
    const { status, body } = await tenant.send(`GET ${path}`);
    return status === 200 ? ids(body.managedObjects) : status;
  };
  const where = (test) => ids(all.filter(test));
  const gateways = where(({ type }) => type === "factory_Gateway");
  const expected = {
    "name eq 'Baker''s oven'": [oven.id],
    "name eq 'baker*'": [oven.id],
    "name eq 'B.ker*'": [oven.id],
    "name eq 'baker''s oven'": [],
    "label eq 'a \\(b\\)'": [oven.id],
    "load gt 3.2d": [oven.id],
    "load gt 3.2": [],
    [`id eq '${oven.id}'`]: [oven.id],
    [`id eq ${oven.id}`]: [],
    "has(name)": [],
    "hasany(load,c8y_Address)": where((object) => object.load || object.c8y_Address),
    "c8y_SupportedOperations eq 'c8y_LogfileRequest'": gateways,
    "has(load) or has(c8y_IsDevice) and not (type eq 'factory_*')": [oven.id],
    [`bygroupid(${site.id})`]: where(({ name }) => name.startsWith("Hamburg line")),
    [`isinhierarchyof(${line.id})`]: ids(all.slice(3, 9)),
    "creationTime.date gt '2025-06-01T00:00:00Z'": where(({ creationTime }) => creationTime > "2025-06"),
    "creationTime gt '2020-01-01T00:00:00Z'": [],
    "$filter=type eq 'factory_Gateway' $orderby=name desc": gateways.toReversed(),
    [`$filter=_id gt '${oven.id}' $orderby=_id asc`]: where(({ id }) => +id > +oven.id).sort((a, b) => a - b),
    "name eq 'Baker's oven'": 422,
    "name ne 'x'": 422,
    "has(a) AND has(b)": 422,
    "not name eq 'x'": 422,
    "a/b eq 1": 422,
  };
  for (const [query, result] of Object.entries(expected)) assert.deepEqual(await find(query), result, query);
  assert.equal((await find("has(load) $orderby=name")).length, all.length);
  assert.deepEqual(await find("has(load)", "&type=other"), [oven.id]);
});

Deno.test("media types decide whether a write happens and whether it has a body", async () => {
  await using tenant = await start();
  const { send, state } = tenant;
  const before = state.managedObjects.size;
  const create = (headers) => send("POST /inventory/managedObjects", { name: "New" }, headers);
  const summary = ({ status, body }) => [status, body];
  assert.deepEqual(summary(await create({ "content-type": "text/plain" })), [415, ""]);
  assert.deepEqual(summary(await create({ accept: "text/html" })), [406, ""]);
  assert.equal(state.managedObjects.size, before);
  const silent = await create({ accept: "*/*" });
  assert.deepEqual(summary(silent), [201, ""]);
  assert.ok(silent.headers.get("location").endsWith(`/${tenant.named("New").id}`));
  assert.equal((await create()).headers.get("content-type"), `${vnd("managedobject")};charset=UTF-8;ver=0.9`);

  const withCharset = { accept: "application/json;charset=UTF-8" };
  assert.equal((await send("GET /devicecontrol/operations", undefined, withCharset)).status, 406);
  assert.equal((await send("GET /alarm/alarms", undefined, withCharset)).status, 200);
  const identify = (headers) =>
    send(`POST /identity/globalIds/${tenant.named("New").id}/externalIds`, { type: "t", externalId: "a?b#c" }, headers);
  assert.deepEqual(summary(await identify()), [406, ""]);
  assert.equal((await identify({ accept: vnd("externalid") })).status, 201);
  assert.equal((await identify({ accept: vnd("externalid") })).status, 409);
});

Deno.test("other spellings of a path or method reach the same operation", async () => {
  await using tenant = await start();
  const { send } = tenant;
  for (const path of ["//alarm//alarms/", "/alarm/%61larms", "/alarm;x=1/alarms"]) {
    assert.equal((await send(`GET ${path}`)).body.alarms.length, 5, path);
    assert.equal(tenant.requests.at(-1).path, path);
  }
  assert.equal((await send("GET /alarm/Alarms")).status, 404);
  assert.equal((await send("DELETE /alarm/alarms/1")).status, 405);
  const lookUp = (value) => send(`GET /identity/externalIds/c8y_OpcUaNode/${value}`);
  assert.equal((await lookUp(encodeURIComponent("ns=2;s=Line 1/Pump"))).status, 200);
  assert.equal((await lookUp("ns=2;s=Line%201%2FPump")).status, 404);
  await send(`POST /inventory/managedObjects/${tenant.named("Baker's oven").id}`, {}, { "x-http-method": "DELETE" });
  assert.equal(tenant.named("Baker's oven"), undefined);
});

Deno.test("an update replaces only the fragments sent, and a bulk update keeps what came before a failure", async () => {
  await using tenant = await start();
  const oven = tenant.named("Baker's oven");
  const path = `/inventory/managedObjects/${oven.id}`;
  await tenant.send(`PUT ${path}`, { c8y_Firmware: { version: "9" }, c8y_Hardware: null });
  assert.deepEqual([oven.c8y_Firmware, oven.c8y_Hardware, oven.name], [{ version: "9" }, undefined, "Baker's oven"]);
  assert.equal((await tenant.send(`PUT ${path}`, (await tenant.send(`GET ${path}`)).body)).status, 422);
  const managedObjects = [{ id: oven.id, name: "Renamed" }, { id: "1", name: "Missing" }];
  const { status, body } = await tenant.send("PUT /inventory/managedObjects", { managedObjects });
  assert.deepEqual([status, body.bulkRequest, oven.name], [404, { failedIndex: 1 }, "Renamed"]);
});

Deno.test("deleting a group takes its subgroups, and with cascade its devices and their data", async () => {
  await using tenant = await start();
  const { state, send, named } = tenant;
  await send(`DELETE /inventory/managedObjects/${named("Hamburg plant").id}`);
  assert.deepEqual([named("Hamburg line 1"), state.managedObjects.size], [undefined, 70]);
  const doomed = state.hierarchy.subtreeOf(named("Lyon plant").id);
  await send(`DELETE /inventory/managedObjects/${named("Lyon plant").id}?cascade=true`);
  assert.equal(state.managedObjects.size, 45);
  assert.deepEqual(state.events.filter(({ source }) => doomed.has(source.id)), []);
  assert.deepEqual(state.auditRecords.map(({ type, user }) => `${type} ${user}`), Array(2).fill("Inventory admin"));
});

Deno.test("the body's type chooses between linking one child, linking several and creating one", async () => {
  await using tenant = await start();
  const [parent, a, b] = ["Porto plant", "Gateway 001", "Gateway 006"].map((name) => tenant.named(name).id);
  const add = (type, body) =>
    tenant.send(`POST /inventory/managedObjects/${parent}/childAdditions`, body, { "content-type": type });
  assert.equal((await add("application/json", { name: "Manual" })).status, 422);
  await add("application/json", { managedObject: { id: a } });
  await add(vnd("managedobjectreferencecollection"), { references: [{ managedObject: { id: b } }] });
  await add(vnd("managedobject"), { name: "Manual" });
  assert.deepEqual(tenant.state.hierarchy.childrenOf(parent, "childAdditions"), [a, b, tenant.named("Manual").id]);
});

Deno.test("bulk changes ignore the filters that the platform ignores", async () => {
  await using tenant = await start();
  const { state, send } = tenant;
  const listed = (await send("GET /devicecontrol/operations?source=1&pageSize=100")).body.operations;
  assert.deepEqual(ids(listed), ids(state.operations));
  await send("DELETE /devicecontrol/operations?source=1");
  assert.deepEqual(state.operations, []);

  assert.equal((await send("GET /alarm/alarms/count?severity=MAJOR,MINOR")).body, "0");
  assert.equal((await send("DELETE /alarm/alarms?type=c8y_PressureAlarm")).status, 422);
  await send("PUT /alarm/alarms?resolved=false&type=c8y_PressureAlarm", { status: "CLEARED" });
  assert.deepEqual(new Set(state.alarms.map(({ status }) => status)), new Set(["CLEARED"]));

  const source = tenant.named("Baker's oven").id;
  const count = (filter) => tenant.measurements({ source, ...filter }).toArray().length;
  const before = count();
  const remove = (more) => send(`DELETE /measurement/measurements?source=${source}&dateFrom=2026-02-10&${more}`);
  assert.equal((await remove("dateTo=2026-02-10T00:30:00Z")).status, 422);
  await remove("dateTo=2026-02-11&fragmentType=c8y_Power");
  assert.equal(count(), before - 288);
  await remove("dateTo=2026-02-11&valueFragmentType=c8y_Power");
  assert.equal(count(), before - 2 * 288);
});

Deno.test("alarms merge while open, and a site's alarms are found through its assets", async () => {
  await using tenant = await start();
  const { state, send, accounts: { siteUser } } = tenant;
  const alarm = { source: { id: tenant.named("Baker's oven").id }, type: "x", text: "x", severity: "MINOR", time: NOW };
  const [first, second] = [await send("POST /alarm/alarms", alarm), await send("POST /alarm/alarms", alarm)];
  assert.deepEqual([second.body.id, second.body.count], [first.body.id, 2]);
  const site = state.hierarchy.subtreeOf(siteUser.siteId);
  const expected = state.alarms.filter(({ source, status }) => site.has(source.id) && status !== "CLEARED");
  const query = `source=${siteUser.siteId}&withSourceAssets=true&resolved=false&status=CLEARED&pageSize=100`;
  const { body } = await send(`GET /alarm/alarms?${query}`);
  assert.deepEqual(ids(body.alarms), ids(expected.sort((a, b) => b.time.localeCompare(a.time))));
  assert.equal((await send("GET /alarm/alarms?dateFrom=2026-02-01T10:00")).status, 422);
});

Deno.test("series keep the newest 5000 times, and aggregate by the UTC calendar", async () => {
  await using tenant = await start();
  const source = tenant.named("Baker's oven").id;
  const series = async (query) =>
    (await tenant.send(`GET /measurement/measurements/series?source=${source}&dateTo=${NOW}&${query}`)).body;
  const raw = await series("dateFrom=2026-01-01");
  const times = Object.keys(raw.values);
  assert.deepEqual([raw.truncated, times.length, times[0]], [true, 5000, "2026-02-28T23:55:00.000Z"]);

  const fromMs = Date.parse("2026-02-28T06:00:00Z");
  const values = tenant.measurements({ source, fragment: "c8y_Temperature", fromMs })
    .map((measurement) => measurement.c8y_Temperature.T.value).toArray();
  const functions = "aggregationInterval=1d&aggregationFunction=max&aggregationFunction=count";
  assert.deepEqual(await series(`dateFrom=2026-02-28T06:00:00Z&series=c8y_Temperature.T&${functions}`), {
    values: { "2026-02-28T00:00:00.000Z": [{ max: Math.max(...values), count: 18 * 12 }] },
    series: [{ type: "c8y_Temperature", name: "T", unit: "°C" }],
    truncated: false,
  });
});

Deno.test("posted measurements take their place in time among the computed ones, and export as CSV", async () => {
  await using tenant = await start();
  const { id } = Object.assign(tenant.named("Baker's oven"), { name: 'Oven, "big"' });
  const reading = (time, value) => ({ source: { id }, type: "m", time, c8y_Power: { active: { value, unit: "kW" } } });
  const batch = { measurements: [reading("2026-02-10T01:02:00+01:00", 1), reading("2026-02-10T00:07:00Z", 2)] };
  const post = (body, headers) => tenant.send("POST /measurement/measurements", body, headers);
  assert.equal((await post(batch)).status, 422);
  assert.equal((await post(reading(NOW, "3"))).status, 422);
  assert.equal((await post(batch, { "content-type": vnd("measurementcollection") })).body.measurements.length, 2);
  const query = `source=${id}&valueFragmentType=c8y_Power&dateFrom=2026-02-10&revert=false&pageSize=4`;
  const { body } = await tenant.send(`GET /measurement/measurements?${query}`, undefined, { accept: "text/csv" });
  const lines = body.trim().split("\r\n");
  assert.deepEqual(lines.slice(1).map((line) => line.slice(14, 16)), ["00", "02", "05", "07"]);
  assert.equal(lines[4], `2026-02-10T00:07:00Z,${id},"Oven, ""big""",c8y_Power.active,2,kW`);
});

Deno.test("available devices carry out the operations they support, and stale ones leave them pending", async () => {
  await using tenant = await start();
  const oven = tenant.named("Baker's oven");
  const stale = tenant.objects().find((object) => object.c8y_Availability?.status === "UNAVAILABLE");
  const queue = ({ id }, command) => tenant.send("POST /devicecontrol/operations", { deviceId: id, ...command });
  assert.equal((await queue(tenant.named("Lyon plant"), { c8y_Restart: {} })).status, 422);
  await queue(stale, { c8y_Restart: {} });
  await queue(oven, { c8y_Dance: {} });
  assert.equal((await queue(oven, { c8y_Firmware: { version: "3.0.0" } })).body.status, "PENDING");
  await until(() => oven.c8y_Firmware.version === "3.0.0");
  assert.deepEqual(tenant.state.operations.slice(-3).map(({ status }) => status), ["PENDING", "FAILED", "SUCCESSFUL"]);
});

Deno.test("a bulk operation reaches each device of its group once, unless it is cancelled", async () => {
  await using tenant = await start();
  const groupId = tenant.named("Hamburg line 1").id;
  const bulk = { groupId, startDate: NOW, creationRamp: 0.001, operationPrototype: { c8y_Restart: {} } };
  const path = "/devicecontrol/bulkoperations";
  const later = (await tenant.send(`POST ${path}`, { ...bulk, startDate: "2026-03-02T00:00:00Z" })).body;
  await tenant.send(`DELETE ${path}/${later.id}`);
  const { id } = (await tenant.send(`POST ${path}`, bulk)).body;
  await until(async () => (await tenant.send(`GET ${path}/${id}`)).body.generalStatus === "SUCCESSFUL");
  const reached = tenant.state.operations.filter(({ bulkOperationId }) => bulkOperationId);
  assert.deepEqual(reached.map(({ deviceId }) => deviceId), tenant.state.hierarchy.childrenOf(groupId, "childAssets"));
  assert.equal((await tenant.send(`GET ${path}/${later.id}`)).body.generalStatus, "CANCELED");
});

Deno.test("an event holds one attachment, which comes back unchanged and by range", async () => {
  await using tenant = await start();
  const path = `/event/events/${tenant.state.events[0].id}/binaries`;
  const attach = () => tenant.send(`POST ${path}`, "line 1\r\nline 2", { "content-type": "text/plain" });
  assert.deepEqual([(await attach()).status, (await attach()).status], [201, 409]);
  const { body, headers } = await tenant.send(`GET ${path}`);
  assert.deepEqual([body, headers.get("content-type")], ["line 1\r\nline 2", "text/plain"]);
  assert.equal((await tenant.send(`GET ${path}`, undefined, { range: "bytes=8-11" })).body, "line");
});

Deno.test("requests are recorded with their caller, and interceptors can replace or wrap answers", async () => {
  await using tenant = await start();
  const remove = tenant.intercept(async (request, next) =>
    (await request.json()).name === "No" ? new Response(null, { status: 503 }) : next()
  );
  const create = async (name) => (await tenant.as("operator")("POST /inventory/managedObjects?a=1", { name })).status;
  assert.deepEqual([await create("No"), await create("Yes")], [503, 201]);
  remove();
  assert.equal(await create("No"), 201);
  const [{ method, path, query, body, user }] = tenant.requests;
  assert.deepEqual(
    [tenant.requests.length, method, path, query.get("a"), new TextDecoder().decode(body), user],
    [3, "POST", "/inventory/managedObjects", "1", '{"name":"No"}', "operator"],
  );
});

Deno.test("added services are listed with their manifests and serve their documents", async () => {
  const document = { openapi: "3.0.3", paths: {} };
  const handler = (request, { user }) => Response.json({ path: new URL(request.url).pathname, user });
  const applications = [{ name: "energy", contextPath: "kwh", document, handler }, { name: "idle" }];
  await using tenant = await start({ applications });
  const { body } = await tenant.send("GET /application/applications?tenant=t100&type=MICROSERVICE");
  assert.deepEqual(body.applications.map(({ name }) => name), ["dtm", "maintenance", "energy", "idle"]);
  assert.deepEqual((await tenant.send(`GET /service/kwh/${body.applications[2].manifest.openApiSpec}`)).body, document);
  assert.deepEqual((await tenant.send("GET /service/energy/a/b")).body, { path: "/a/b", user: "admin" });
  assert.equal((await tenant.send("GET /service/idle/a")).body.error, "microservice/Not Found");
});
