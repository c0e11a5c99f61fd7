import assert from "node:assert/strict";
import { encode } from "gpt-tokenizer/encoding/o200k_base";
import { Random } from "../src/simulator/random.ts";
import { startTenant } from "../src/simulator/mod.ts";
import { connect } from "./support/agent.ts";
import { devicesOf } from "./support/fleet.ts";
import { cli } from "./support/program.ts";

/** The overview, after checking what it costs. */
async function overviewOf(tenant, options) {
  await using agent = await connect({ tenant, ...options });
  await agent.value("return 1");
  const earlier = tenant.requests.length;
  const overview = await agent.value("await cumulocity.overview(); return await cumulocity.overview()");
  const requests = tenant.requests.slice(earlier).filter(({ path }) =>
    !/^\/(application|tenant|user|service)/.test(path)
  );
  assert.ok(requests.length <= 22, `${requests.length} requests`);
  const { text } = await agent.execute("await cumulocity.overview()");
  for (const shown of [text, JSON.stringify(overview)]) assert.ok(encode(shown).length < 1500, shown);
  return overview;
}

const countsByType = (devices) =>
  Object.fromEntries([...Map.groupBy(devices, ({ type }) => type)].map(([type, each]) => [type, each.length]));
const countsIn = ({ kinds }) => Object.fromEntries(kinds.map(({ type, count }) => [type, count]));

Deno.test("the overview of a small tenant is its truth", async () => {
  await using tenant = await startTenant();
  const devices = devicesOf(tenant);
  delete devices[0].c8y_RequiredAvailability;
  devices[1].c8y_RequiredAvailability.responseInterval = -30;
  const overview = await overviewOf(tenant);
  assert.equal(overview.availabilityNotMonitored, 2);
  const open = tenant.state.alarms.filter(({ status }) => status !== "CLEARED");
  assert.deepEqual(countsIn(overview), countsByType(devices));
  assert.deepEqual([overview.devices, overview.unavailable, overview.openAlarms], [60, 4, open.length]);
  const [gateway, , oven] = overview.kinds;
  assert.equal(oven.series, "c8y_Temperature.T (°C), c8y_Power.active (kW)");
  const newest = devices.filter(({ type, c8y_Firmware }) => type === oven.type && c8y_Firmware.version === "2.1.0");
  assert.ok(oven.firmware.includes(`2.1.0 ×${newest.length}`));
  assert.deepEqual([gateway.operations, oven.operations], ["c8y_LogfileRequest", ""]);
  assert.match(overview.eachKindAlsoHas.operations, /^c8y_Restart, /);
  assert.match(overview.sites, /^Hamburg plant \(\d+\), Lyon plant \(\d+\), Porto plant \(\d+\)$/);
  const hot = open.filter(({ type }) => type === "c8y_TemperatureAlarm");
  assert.ok(overview.alarmTypes.includes(`c8y_TemperatureAlarm CRITICAL ×${hot.length}`));
  assert.doesNotMatch(overview.sampled, /kinds are|alarm/);
});

Deno.test("a large tenant's overview says where it sampled, and gives no count of a sample", async () => {
  await using tenant = await startTenant({ devices: 8000 });
  const devices = devicesOf(tenant);
  for (const device of devices.slice(-300)) device.type = "Baker's (new) meter";
  const overview = await overviewOf(tenant);
  assert.deepEqual(countsIn(overview), countsByType(devices));
  assert.match(overview.sampled, /kinds are from 1,000 devices.*alarm types are of the newest 500/);
  assert.doesNotMatch(JSON.stringify(overview), /×/);
});

Deno.test("the overview stays small with hundreds of kinds and long names that are codes", async () => {
  await using tenant = await startTenant({ devices: 1500 });
  const random = new Random(1);
  const code = () => Array.from({ length: 80 }, () => random.pick([..."0a1B2c3D4e5F_温度"])).join("");
  const types = Array.from({ length: 300 }, code);
  for (const object of tenant.state.managedObjects.values()) {
    const commands = { c8y_SupportedOperations: [code(), code()], c8y_Firmware: { version: code() }, [code()]: {} };
    Object.assign(object, { name: code(), type: random.pick(types), ...commands });
  }
  for (const report of [...tenant.state.alarms, ...tenant.state.events]) report.type = code();
  const overview = await overviewOf(tenant);
  assert.ok(overview.kinds.length > 0);
  assert.match(overview.otherKinds, /\d{3} more$/);
});

Deno.test("the overview holds only what the account and the policy allow, and says what is missing", async () => {
  await using tenant = await startTenant();
  const { siteUser } = tenant.accounts;
  const overview = await overviewOf(tenant, { account: siteUser, args: ["--restrict", "/event/**"] });
  assert.deepEqual([overview.devices, overview.unreadable], ["at least 20", "events"]);
  assert.match(overview.sites, /^Hamburg plant \(\d+\)$/);
  assert.equal(overview.eventTypes, undefined);
});

Deno.test("a platform without an overview offers none", async () => {
  const { stdout } = await cli(["run", "--demo", "--platform", "dc3", "-e", "typeof dc3.overview"]);
  assert.equal(stdout.trim(), "undefined");
});
