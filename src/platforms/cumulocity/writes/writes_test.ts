import assert from "node:assert/strict";
import { connect, platform, prepared } from "../_testing.ts";

const OBJECTS = "/inventory/managedObjects";
const time = "2026-03-01T08:00:00Z";

/** Fails unless the tenant is as the write left it. */
async function undo(plant, { calls, left }) {
  const state = left && await plant.gate.read(left.read);
  if (left) assert.equal(state !== undefined, left.fields !== undefined);
  for (const [field, value] of Object.entries(left?.fields ?? {})) assert.deepEqual(state[field] ?? null, value);
  for (const call of calls) await plant.send(call);
}

Deno.test("an update shows before and after, and its undo restores the object with no read-only field", async () => {
  await using plant = await connect();
  const device = plant.devices[1];
  const original = structuredClone(device);
  const json = { id: device.id, name: "Renamed", type: device.type, c8y_Notes: "New", c8y_Firmware: null };
  const { impact, inverse } = await plant.write({ method: "PUT", path: `${OBJECTS}/${device.id}`, json });
  assert.deepEqual(impact, {
    kind: "Update object",
    sends: "fields",
    deviceName: "Pump 002",
    deviceId: device.id,
    reversibility: "reversible",
    changes: [
      { field: "name", before: original.name, after: "Renamed" },
      { field: "type", before: original.type, after: original.type },
      { field: "c8y_Notes", after: "New" },
      { field: "c8y_Firmware", before: original.c8y_Firmware, after: null },
    ],
  });
  assert.deepEqual(Object.keys(JSON.parse(inverse.calls[0].body.text)), ["name", "c8y_Notes", "c8y_Firmware"]);
  await undo(plant, inverse);
  assert.deepEqual({ ...device, lastUpdated: "" }, { ...original, lastUpdated: "" });
});

Deno.test("an acknowledged alarm is named with its device, and can be made active again", async () => {
  await using plant = await connect();
  const alarm = plant.tenant.state.alarms.find(({ status }) => status === "ACTIVE");
  const call = { method: "PUT", path: `/alarm/alarms/${alarm.id}`, json: { status: "ACKNOWLEDGED" } };
  const { impact, inverse } = await plant.write(call);
  assert.deepEqual([impact.deviceId, impact.detail], [alarm.source.id, alarm.text]);
  await undo(plant, inverse);
  assert.equal(alarm.status, "ACTIVE");
});

Deno.test("an update whose before-image cannot be read is irreversible, and says why", async () => {
  await using plant = await connect({ restrict: ["GET:/inventory/**"] });
  const call = { method: "PUT", path: `${OBJECTS}/${plant.devices[0].id}`, json: { name: "Renamed" } };
  const { impact, inverse } = await plant.write(call);
  assert.deepEqual([impact.reversibility, inverse], ["irreversible", undefined]);
  assert.match(impact.note, /could not be read/);
});

Deno.test("creates, links and unlinks are each undone", async () => {
  await using plant = await connect();
  const { state } = plant.tenant;
  const [site, line] = [plant.groups[0].id, state.hierarchy.childrenOf(plant.groups[0].id, "childAssets")[0]];
  const [member, other] = state.hierarchy.childrenOf(line, "childAssets");
  const references = [member, other].map((id) => ({ managedObject: { id } }));
  const snapshot = () =>
    JSON.stringify([
      [...state.managedObjects.keys()],
      [site, line].map((id) => state.hierarchy.childrenOf(id, "childAssets").sort()),
      state.externalIds.map(({ externalId, managedObjectId }) => externalId + managedObjectId).sort(),
      [...state.users.values(), ...state.groups].map(({ groups = [], roles }) => [...groups, ...roles].sort()),
      [state.events.length, state.files.size, state.retentionRules.map(({ maximumAge }) => maximumAge)],
    ]);
  const original = snapshot();
  const file = { kind: "form", parts: [{ name: "file", text: "hello" }] };
  for (
    const [method, path, json, body] of [
      ["POST", OBJECTS, { name: "New", c8y_IsDevice: {} }],
      ["POST", `${OBJECTS}/${site}/childAssets`, { name: "New line" }],
      ["POST", `${OBJECTS}/${site}/childAssets`, references[0]],
      ["POST", `${OBJECTS}/${site}/childAssets`, { references }],
      ["DELETE", `${OBJECTS}/${line}/childAssets/${member}`],
      ["DELETE", `${OBJECTS}/${line}/childAssets`, { references }],
      ["POST", "/event/events", { source: { id: member }, type: "test", text: "Hello", time, identifier: "1" }],
      ["POST", `/event/events/${state.events[0].id}/binaries`, undefined, { kind: "text", text: "hello" }],
      ["POST", "/inventory/binaries", undefined, file],
      ["POST", `/identity/globalIds/${member}/externalIds`, { type: "test", externalId: "a;b/c" }],
      ["DELETE", `/identity/externalIds/c8y_OpcUaNode/${encodeURIComponent("ns=2;s=Line 1/Pump")}`],
      ["POST", "/retention/retentions", { dataType: "EVENT", maximumAge: 5 }],
      ["PUT", "/retention/retentions/1", { maximumAge: 5 }],
      ["POST", "/user/t100/groups/1/users", { user: { self: `${plant.tenant.url}/user/t100/users/reader` } }],
      ["DELETE", "/user/t100/groups/2/users/reader"],
      ["POST", "/user/t100/groups/2/roles", { role: { self: `${plant.tenant.url}/user/roles/ROLE_ALARM_ADMIN` } }],
      ["DELETE", "/user/t100/groups/2/roles/ROLE_ALARM_READ"],
    ]
  ) {
    const { inverse } = await plant.write({ method, path, json, body });
    assert.notEqual(snapshot(), original, `${method} ${path}`);
    await undo(plant, inverse);
    assert.equal(snapshot(), original, `${method} ${path}`);
  }
  const relinked = await plant.write({ method: "POST", path: `${OBJECTS}/${line}/childAssets`, json: references[0] });
  assert.deepEqual(relinked.inverse, { calls: [] });
});

Deno.test("creating, updating and assigning an asset are undone", async () => {
  await using plant = await connect();
  const { hierarchy, managedObjects } = plant.tenant.state;
  const path = "/service/dtm/assets";
  // The simulated DTM only reads, so its calls go to the inventory that it stands on.
  plant.tenant.intercept(async (request, next) => {
    if (!request.url.includes(path)) return next();
    const { method, headers } = request;
    const url = request.url.replace(path, OBJECTS).replace("subAssets", "childAssets");
    const [, children, id] = method === "POST" && /(.*childAssets)\/(\d+)$/.exec(url) || [];
    const body = id ? JSON.stringify({ managedObject: { id } }) : await request.text() || undefined;
    const sent = { authorization: headers.get("authorization"), accept: "application/json" };
    return fetch(children ?? url, { method, body, headers: { ...sent, "content-type": "application/json" } });
  });
  const create = (name) => plant.write({ method: "POST", path, json: { name, type: "building" } });
  const [hall, room] = [await create("Hall"), await create("Room")];
  const id = hall.answer.id;
  const renamed = await plant.write({ method: "PUT", path: `${path}/${id}`, json: { name: "Shed" } });
  const assigned = await plant.write({ method: "POST", path: `${path}/${id}/subAssets/${room.answer.id}` });
  assert.deepEqual(hierarchy.childrenOf(id, "childAssets"), [room.answer.id]);
  await undo(plant, assigned.inverse);
  await undo(plant, renamed.inverse);
  assert.deepEqual([hierarchy.childrenOf(id, "childAssets"), managedObjects.get(id).name], [[], "Hall"]);
  await undo(plant, hall.inverse);
  assert.equal(managedObjects.has(id), false);
});

Deno.test("a new alarm is undone by clearing it, and one that only raised a count is not", async () => {
  await using plant = await connect();
  const json = { source: { id: plant.devices[0].id }, type: "test", text: "Hot", severity: "MAJOR", time, alarm: {} };
  const call = { method: "POST", path: "/alarm/alarms", json };
  const first = await plant.write(call);
  const repeat = await plant.write(call);
  assert.deepEqual([repeat.impact.kind, repeat.inverse], ["Repeat open alarm", undefined]);
  // As when someone raises the same alarm between the look and the write.
  assert.equal(platform.writes.inverse(prepared(call).request, first.impact, await plant.send(call)), undefined);
  await assert.rejects(undo(plant, first.inverse), { code: "ERR_ASSERTION" });

  const other = await plant.write({ ...call, json: { ...json, type: "other" } });
  await undo(plant, other.inverse);
  assert.equal(plant.tenant.state.alarms.find(({ id }) => id === other.answer.id).status, "CLEARED");
});

Deno.test("a restart takes no read to inspect, and is cancelled while it is pending", async () => {
  await using plant = await connect({ operationDelayMs: Infinity });
  const deviceId = plant.devices[0].id;
  const call = (more) => ({
    method: "POST",
    path: "/devicecontrol/operations",
    json: { deviceId, description: "Harmless check", c8y_Restart: {}, ...more },
  });
  assert.deepEqual(await plant.inspect(call()), {
    kind: "Restart device",
    deviceId,
    changes: [{ field: "c8y_Restart", after: {} }],
    reversibility: "cancellable",
  });
  const disguised = await plant.inspect(call({ c8y_Command: { text: "halt" } }));
  assert.deepEqual([disguised.kind, disguised.changes[1].after], ["Send operation", { text: "halt" }]);
  assert.deepEqual(plant.tenant.requests, []);

  const { inverse } = await plant.write(call());
  assert.deepEqual(inverse.left.fields, { status: "PENDING" });
  await undo(plant, inverse);
  assert.equal(plant.tenant.state.operations.at(-1).status, "FAILED");
});

Deno.test("the reach of a write by filter is what the write then changes", async () => {
  await using plant = await connect();
  const { state } = plant.tenant;
  const source = plant.devices[1].id;
  const [{ signal }] = state.sensors.filter((sensor) => sensor.source === source);
  const site = { source: plant.groups[0].id, withSourceAssets: true };
  const active = () => state.alarms.filter(({ status }) => status === "ACTIVE").length;
  const measurements = () => plant.tenant.measurements({ source }).toArray().length;
  for (
    const [method, path, query, size, json] of [
      ["PUT", "/alarm/alarms", { ...site, status: "ACTIVE" }, active, { status: "CLEARED" }],
      ["DELETE", "/alarm/alarms", site, () => state.alarms.length],
      ["DELETE", "/event/events", { source }, () => state.events.length],
      ["DELETE", "/devicecontrol/operations", { status: "SUCCESSFUL" }, () => state.operations.length],
      ["DELETE", "/measurement/measurements", { source, fragmentType: signal.fragment }, measurements],
    ]
  ) {
    const before = size();
    const { impact } = await plant.write({ method, path, query, json });
    assert.ok(size() < before, path);
    assert.deepEqual(impact.reach, { [path.split("/")[2]]: before - size() });
    assert.equal(impact.reversibility, "irreversible");
  }
});

Deno.test("the reach of deleting an object counts its subgroups, and with cascade all below it", async () => {
  await using plant = await connect();
  const { managedObjects } = plant.tenant.state;
  for (
    const [{ id }, query, noun] of [
      [plant.groups[0], { cascade: true }, "objects"],
      [plant.groups[1], {}, "groups"],
      [plant.devices[5], {}, "devices"],
    ]
  ) {
    const before = managedObjects.size;
    const { impact } = await plant.write({ method: "DELETE", path: `${OBJECTS}/${id}`, query });
    assert.equal(impact.reach[noun], before - managedObjects.size, noun);
  }
});

Deno.test("the reach of a bulk operation is the devices that then get an operation", async () => {
  await using plant = await connect({ operationDelayMs: 0 });
  const startDate = new Date(Date.now() + 50).toISOString();
  const json = { groupId: plant.groups[0].id, startDate, creationRamp: 0.001, operationPrototype: { c8y_Restart: {} } };
  const { impact, inverse, answer } = await plant.write({
    method: "POST",
    path: "/devicecontrol/bulkoperations",
    json,
  });
  assert.deepEqual([impact.kind, impact.reach], ["Bulk operation: restart device", { devices: 20 }]);
  assert.equal(answer.progress.all, 20);
  assert.deepEqual(inverse.calls, [{ method: "DELETE", path: `/devicecontrol/bulkoperations/${answer.id}` }]);
});

Deno.test("a reach that the tenant will not count is unknown, not zero", async () => {
  await using plant = await connect({ as: "siteUser" });
  const source = plant.tenant.accounts.siteUser.siteId;
  const reachOf = async (path) => (await plant.inspect({ method: "DELETE", path })).reach;
  assert.deepEqual(await reachOf(`/event/events?source=${source}`), { events: null });
  assert.deepEqual(await reachOf(`${OBJECTS}/${source}`), { groups: null });
});

Deno.test("writes to something that the plan will create have an impact without a read", async () => {
  const id = "new_mc8yp_ab12cd_3";
  for (
    const [method, path, json] of [
      ["PUT", `${OBJECTS}/${id}`, { name: "Later" }],
      ["POST", `${OBJECTS}/${id}/childAssets`, { managedObject: { id: "1" } }],
      ["POST", "/alarm/alarms", { source: { id }, type: "test" }],
    ]
  ) {
    const impact = await platform.writes.inspect(prepared({ method, path, json }).request, assert.fail, undefined);
    assert.equal(impact.reversibility, "reversible", path);
  }
});

Deno.test("a stand-in answer has the stand-in's id only where something is created", () => {
  const standIn = (method, path, json) => platform.writes.standIn(prepared({ method, path, json }).request, "new_a_1");
  assert.deepEqual(standIn("POST", "/devicecontrol/operations", { deviceId: "1" }), {
    status: 201,
    body: { deviceId: "1", id: "new_a_1", status: "PENDING" },
  });
  assert.deepEqual(standIn("PUT", `${OBJECTS}/1`, { name: "a" }), { status: 200, body: { name: "a", id: "1" } });
  assert.equal(standIn("POST", `${OBJECTS}/1/childAssets`, { managedObject: { id: "2" } }).body, undefined);
  assert.deepEqual(standIn("DELETE", `${OBJECTS}/1`), { status: 204 });
});

Deno.test("the names of 500 devices take three requests", async () => {
  await using plant = await connect({ devices: 500 });
  const names = await platform.writes.names([...plant.devices.map(({ id }) => id), "new_a_1"], plant.gate.read);
  assert.deepEqual(names, new Map(plant.devices.map(({ id, name }) => [id, name])));
  assert.equal(plant.tenant.requests.length, 3);
});

Deno.test("a held write affects the reads that would show it, and no others", () => {
  const rename = { method: "PUT", path: `${OBJECTS}/1`, json: { name: "a" } };
  const raise = { method: "POST", path: "/alarm/alarms", json: { source: { id: "1" } } };
  for (
    const [write, path, expected] of [
      [rename, `${OBJECTS}/1`, true],
      [rename, OBJECTS, true],
      [rename, "/service/dtm/assets/1", true],
      [rename, `${OBJECTS}/2/childAssets`, true],
      [rename, `${OBJECTS}/2`, false],
      [rename, "/alarm/alarms", false],
      [raise, "/alarm/alarms/count?source=1", true],
      [raise, "/alarm/alarms?source=2", false],
      [{ method: "DELETE", path: `${OBJECTS}/1` }, "/event/events", true],
    ]
  ) assert.equal(platform.writes.affects(prepared(write).request, prepared({ path }).request), expected, path);
});
