import assert from "node:assert/strict";
import { encode } from "gpt-tokenizer/encoding/o200k_base";
import { connect, platform } from "../_testing.ts";

const AsyncFunction = (async () => {}).constructor;

Deno.test("the execute tool's text stays within its share of the tool list", () => {
  assert.ok(encode(platform.agentGuide.execute).length <= 110);
});

Deno.test("each recipe of the guide gives the fleet's true answer", async () => {
  await using plant = await connect();
  const { state } = plant.tenant;
  const plain = (value) => JSON.parse(JSON.stringify(value));
  const cumulocity = {
    request: ({ body, ...call }) => plant.request({ ...plain(call), json: body }),
    paginate: (call) => ({ toArray: async () => (await plant.walk(call)).items }),
    filter: (texts, ...values) => String.raw(texts, ...plain(values).map(platform.quote)),
  };
  const isActive = ({ status }) => status === "ACTIVE";
  const deviceId = state.sensors.find(({ source, signal }) =>
    signal.fragment === "c8y_Temperature" &&
    state.alarms.some((alarm) => alarm.source.id === source && isActive(alarm))
  ).source;
  const [find, count, peak, change] = platform.agentGuide.guide.matchAll(/```js\n(.*?)```/gs)
    .map(([, code]) => () => new AsyncFunction("cumulocity", "deviceId", code)(cumulocity, deviceId));

  const pumps = plant.devices.map(({ name }) => name).filter((name) => /pump/i.test(name));
  assert.ok(pumps.length > 5);
  assert.deepEqual((await find()).map(([, name]) => name), pumps.sort());
  const serious = state.alarms.filter(({ status, severity }) =>
    status !== "CLEARED" && /CRITICAL|MAJOR/.test(severity)
  );
  assert.equal(await count(), serious.length);
  const week = plant.tenant.measurements({ source: deviceId })
    .filter(({ time, c8y_Temperature }) => c8y_Temperature && Date.parse(time) >= Date.now() - 7 * 864e5);
  assert.equal(await peak(), Math.max(...week.map(({ c8y_Temperature }) => c8y_Temperature.T.value)));
  for (const sensor of state.sensors) sensor.toMs = Date.now() - 8 * 864e5;
  assert.equal(await peak(), "No readings");
  assert.equal(await change(), "PENDING");
  assert.deepEqual(state.alarms.filter((alarm) => alarm.source.id === deviceId && isActive(alarm)), []);
});
