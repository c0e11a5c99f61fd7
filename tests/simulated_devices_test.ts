import assert from "node:assert/strict";
import { setTimeout as sleep } from "node:timers/promises";
import { basic, plainClient } from "../src/simulator/cumulocity/_test_client.ts";
import { startTenant } from "../src/simulator/mod.ts";
import { cli } from "./support/program.ts";

const NOW = "2026-03-01T00:00:00Z";
const HOUR_MS = 3_600_000;
const RESTART = { c8y_Restart: {} };

async function start(options) {
  const tenant = await startTenant({ now: NOW, operationDelayMs: 0, ...options });
  const send = plainClient(tenant.url, { authorization: basic(tenant.accounts.admin) });
  const devices = tenant.state.managedObjects.values().filter((object) => object.c8y_IsDevice).toArray();
  const online = devices.filter((device) => device.c8y_Availability.status === "AVAILABLE");
  async function queue({ id: deviceId }, command) {
    const { id } = (await send("POST /devicecontrol/operations", { deviceId, ...command })).body;
    return tenant.state.operations.find((operation) => operation.id === id);
  }
  async function ended(operation) {
    while (/PENDING|EXECUTING/.test(operation.status)) await sleep(2);
    return operation;
  }
  const run = async (device, command) => await ended(await queue(device, command));
  const openAlarms = ({ id }) => tenant.state.alarms.filter((a) => a.source.id === id && a.status !== "CLEARED");
  return { ...tenant, send, online, queue, ended, run, openAlarms };
}

Deno.test("a living fleet reports, changes its alarms and drops out, alike for one seed", async () => {
  const life = { reportEveryMs: HOUR_MS, alarmEveryMs: HOUR_MS, outageEveryMs: 10 * HOUR_MS, outageMs: HOUR_MS };
  await using a = await start({ life });
  await using b = await start({ life });
  const summary = ({ online, state }) => ({
    signals: online.map((device) => device.c8y_Mobile.rssi),
    offline: online.filter((device) => device.c8y_Connection.status === "DISCONNECTED").map(({ id }) => id),
    cleared: state.alarms.filter(({ status }) => status === "CLEARED").length,
    alarms: state.alarms.length,
  });
  const before = summary(a);
  for (const { fleet } of [a, b]) fleet.live(1000 * HOUR_MS);
  const after = summary(a);
  assert.deepEqual(after, summary(b));
  assert.notDeepEqual(after.signals, before.signals);
  assert.ok(after.cleared > before.cleared && after.alarms > before.alarms);
  assert.ok(after.offline.length > 0 && after.offline.length <= 6);
});

Deno.test("a device that reports keeps the rest of its fragment, and goes on measuring", async () => {
  await using tenant = await start({ life: { reportEveryMs: 60_000 } });
  const { id } = tenant.online[0];
  await tenant.send(`PUT /inventory/managedObjects/${id}`, { c8y_Mobile: { apn: "new" } });
  tenant.state.now = () => Date.parse(NOW) + HOUR_MS;
  const { body } = await tenant.send(`GET /inventory/managedObjects/${id}`);
  assert.deepEqual([body.c8y_Mobile.apn, typeof body.c8y_Mobile.rssi], ["new", "number"]);
  assert.equal(tenant.measurements({ source: id, series: "T", fromMs: Date.parse(NOW) }).toArray().length, 12);
});

Deno.test("a device that comes back picks up what is still pending, and not what was withdrawn", async () => {
  await using tenant = await start();
  const [device, other] = tenant.online;
  const isSilent = () => tenant.openAlarms(device).some(({ type }) => type === "c8y_UnavailabilityAlarm");
  tenant.fleet.setOnline(device.id, false);
  const [withdrawn, kept] = [await tenant.queue(device, RESTART), await tenant.queue(device, RESTART)];
  await tenant.run(other, RESTART);
  assert.deepEqual([kept.status, isSilent()], ["PENDING", true]);
  await tenant.send(`PUT /devicecontrol/operations/${withdrawn.id}`, { status: "FAILED" });
  tenant.fleet.setOnline(device.id, true);
  assert.deepEqual([(await tenant.ended(kept)).status, withdrawn.status, isSilent()], ["SUCCESSFUL", "FAILED", false]);
});

Deno.test("the seed decides which operations fail, in any order of requests, and a test can overrule it", async () => {
  await using a = await start({ operationFailureRate: 0.3, operationJitterMs: 3, latencyJitterMs: 3 });
  await using b = await start({ operationFailureRate: 0.3 });
  const statuses = (tenant, devices) => Promise.all(devices.map(async (d) => (await tenant.run(d, RESTART)).status));
  const first = await statuses(a, a.online);
  assert.deepEqual(first, (await statuses(b, b.online.toReversed())).reverse());
  assert.deepEqual(new Set(first), new Set(["SUCCESSFUL", "FAILED"]));

  const [stuck, refusing] = a.online;
  a.quirks.decideOperation = (_, { id }) =>
    id === stuck.id ? { status: "PENDING" } : { status: "FAILED", failureReason: "Door open" };
  const waiting = await a.queue(stuck, RESTART);
  assert.deepEqual([(await a.run(refusing, RESTART)).failureReason, waiting.status], ["Door open", "PENDING"]);
});

Deno.test("bad firmware from the repository fails, or installs and raises an alarm until it is replaced", async () => {
  const badFirmware = { "2.2.1": "alarms", "2.3.0-beta": "fails" };
  await using tenant = await start({ firmwareRepository: true, badFirmware });
  const pump = tenant.online.find(({ type }) => type === "factory_Pump");
  const query = "type eq 'c8y_Firmware' and c8y_Filter.type eq 'factory_Pump'";
  const [{ id, name }] = (await tenant.send(`GET /inventory/managedObjects?query=${query}`)).body.managedObjects;
  const { references } = (await tenant.send(`GET /inventory/managedObjects/${id}/childAdditions?pageSize=20`)).body;
  const versions = references.map(({ managedObject }) => managedObject.c8y_Firmware);
  async function install(version) {
    const c8y_Firmware = { name, ...versions.find((each) => each.version === version) };
    const { status } = await tenant.run(pump, { c8y_Firmware });
    return [status, pump.c8y_Firmware.version, tenant.openAlarms(pump).find((a) => /Watchdog/.test(a.type))?.severity];
  }
  assert.deepEqual(await install("2.2.1"), ["SUCCESSFUL", "2.2.1", "MAJOR"]);
  assert.deepEqual(await install("2.3.0-beta"), ["FAILED", "2.2.1", "MAJOR"]);
  assert.deepEqual(await install("2.2.0"), ["SUCCESSFUL", "2.2.0", undefined]);
  assert.equal((await tenant.send(`GET ${new URL(pump.c8y_Firmware.url).pathname}`)).body, "pump-firmware 2.2.0\n");
});

Deno.test("a gateway uploads the lines of its log that were asked for, with an error for each alarm", async () => {
  await using tenant = await start({ alarmHistory: true });
  const [gateway] = tenant.online;
  const asked = { logFile: "agent", dateFrom: "2026-01-01", dateTo: NOW, searchText: "ERROR", maximumLines: 3 };
  const { file } = (await tenant.run(gateway, { c8y_LogfileRequest: asked })).c8y_LogfileRequest;
  const { alarms } = (await tenant.send(`GET /alarm/alarms?source=${gateway.id}&pageSize=3`)).body;
  const expected = alarms.reverse().map(({ time, text }) => `${time} ERROR ${text}`);
  assert.deepEqual((await tenant.send(`GET ${new URL(file).pathname}`)).body.trim().split("\n"), expected);
  assert.equal((await tenant.run(gateway, { c8y_LogfileRequest: { ...asked, logFile: "other" } })).status, "FAILED");
});

Deno.test("a bulk registration answers 201 with its failed rows, and replaces a known device's password", async () => {
  await using tenant = await start();
  const form = new FormData();
  const rows = [
    '007;Secret-007;"Pump; new";Lyon plant/Hall 9',
    "007;Secret-008;;",
    "8;short;;",
    "GW-100001;Secret-009;;",
  ];
  form.set("file", new Blob([["ID;CREDENTIALS;NAME;PATH", ...rows].join("\r\n")]));
  const { status, body } = await tenant.send("POST /devicecontrol/bulkNewDeviceRequests", form);
  assert.deepEqual([status, body.numberOfAll, body.numberOfCreated, body.numberOfSuccessful], [201, 4, 1, 2]);
  assert.deepEqual(body.failedCreationList.map(({ deviceId }) => deviceId), ["007", "8"]);
  assert.equal(tenant.state.users.get("device_GW-100001").password, "Secret-009");
  const { id } = (await tenant.send("GET /identity/externalIds/c8y_Serial/007")).body.managedObject;
  const names = [...tenant.state.hierarchy.lineageOf(id)].map((each) => tenant.state.managedObjects.get(each).name);
  assert.deepEqual(names, ["Pump; new", "Hall 9", "Lyon plant"]);
});

Deno.test("--demo-devices sets the size of the demo's fleet", async () => {
  const code = `(await cumulocity.paginate({ path: "/inventory/managedObjects", query: { q: "has(c8y_Mobile)" } })
    .toArray()).length`;
  assert.equal((await cli(["run", "--demo-devices", "123", "-e", code])).stdout.trim(), "123");
});
