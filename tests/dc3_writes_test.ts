/** Each step stands for something that a real DC3 was seen to do, and that the simulator does too. */
import assert from "node:assert/strict";
import { approve, connect } from "./support/agent.ts";
import { dc3Fixture, on } from "./support/platform_fixtures.ts";

const post = (path, body) => `await dc3.request(${JSON.stringify({ method: "POST", path: `/api/v3/${path}`, body })});`;

/** `meanwhile` runs between the question and the yes. */
async function workshop(options, ...args) {
  const fixture = dc3Fixture({ devices: 4, ...options });
  const { plant } = fixture.server;
  const self = { fixture, plant, questions: [], meanwhile() {} };
  const elicit = ({ message }) => (self.questions.push(message), self.meanwhile(), approve());
  const agent = await connect({ ...on(fixture, ...args), elicit });
  return Object.assign(self, {
    run: async (code) => (await agent.execute(code)).all,
    write: (point, value, device = plant.devices[0]) =>
      post("data/point_command/write", { deviceId: String(device.id), pointId: String(point.id), value }),
    update: (fields) => post("manager/device/update", { id: String(plant.devices[0].id), ...fields }),
    [Symbol.asyncDispose]: () => agent[Symbol.asyncDispose]().finally(() => fixture[Symbol.asyncDispose]()),
  });
}

Deno.test("a DC3 point is written only with what it can take", async (t) => {
  await using shop = await workshop();
  const { plant, questions, run, write } = shop;
  const [pressure, , setpoint] = plant.points;

  await t.step("nobody is asked about a write that must fail", async () => {
    assert.match(await run(write(pressure, "abc")), /Nothing was sent: the point Pressure \(\d+\) is read-only/);
    assert.match(
      await run(write(setpoint, "1", plant.devices[1])),
      /device Oven-02 \(\d+\) has no point SpeedSetpoint/,
    );
    for (
      const [type, values, words] of [
        ["DOUBLE", ["abc", "1,5", "62 rpm", "0x10", "", true, [1]], /takes a number such as 21.5, and not "/],
        ["FLOAT", ["1e39"], /takes a number/],
        ["SHORT", ["1.5", "32768", "-32769"], /takes a whole number from -32768 to 32767/],
        ["BOOLEAN", ["on", "2"], /takes true, false, 1 or 0/],
      ]
    ) {
      setpoint.pointTypeFlag = type;
      for (const value of values) assert.match(await run(write(setpoint, value)), words, `${type} ${value}`);
    }
    assert.deepEqual([questions, plant.commands], [[], []]);
    setpoint.pointTypeFlag = "SHORT";
    assert.match(await run([" 32767 ", "-32768", "1e2", 7].map((value) => write(setpoint, value)).join("")), /4 done/);
  });
  await t.step("a write is planned when an earlier step makes it possible", async () => {
    plant.devices[0].enableFlag = "DISABLE";
    assert.match(await run(write(setpoint, "5")), /device Pump-01 \(\d+\) is disabled/);
    assert.match(await run(shop.update({ enableFlag: "ENABLE" }) + write(setpoint, "5")), /2 done/);
    assert.match(
      questions.at(-1),
      /It fails unless an earlier step mends this: the device Pump-01 \(\d+\) is disabled/,
    );
  });
  await t.step("the approver sees what a scaled point will read, and a new scale is a conflict", async () => {
    Object.assign(setpoint, { multiple: 0.10000000149011612, baseValue: 5 });
    shop.meanwhile = () => setpoint.multiple = 0.1;
    assert.match(await run(write(setpoint, "62")), /1 done/);
    assert.match(questions.at(-1), /to the raw value "62", which reads as 11.2 rpm/);
    shop.meanwhile = () => setpoint.multiple = 10;
    assert.match(await run(write(setpoint, "63")), /conflict[^]*multiple was 0.1 and is now 10/);
  });
  await t.step("a scale keeps every digit that DC3 has of it", async () => {
    [setpoint.multiple, setpoint.baseValue, shop.meanwhile] = [1, 1234567.5, () => {}];
    await run(write(setpoint, "1"));
    assert.match(questions.at(-1), /which reads as 1234568\.5 rpm/);
  });
  await t.step("a new scale is undone, though DC3 shows it with other digits", async () => {
    const rescale = (multiple) => post("manager/point/update", { id: String(setpoint.id), multiple });
    setpoint.multiple = 0.1;
    const look = `await dc3.request({ path: "/api/v3/manager/point/get_by_id", query: { id: "${setpoint.id}" } });`;
    const done = await run(look + rescale(0.3) + rescale("0.123456789"));
    assert.equal(setpoint.multiple, 0.12345679, done);
    const undone = await run(`await dc3.undo("${/run_\w+/.exec(done)[0]}")`);
    assert.equal(setpoint.multiple, 0.1, undone);
  });
  await t.step("a point that has become read-only since the approval is not written", async () => {
    const count = plant.commands.length;
    shop.meanwhile = () => setpoint.rwFlag = "READ_ONLY";
    assert.match(await run(write(setpoint, "64")), /failed[^]*is read-only/);
    assert.equal(plant.commands.length, count);
  });
});

Deno.test("DC3's refusals under status 500 are failures, and not writes that may have happened", async () => {
  await using shop = await workshop({ account: "guest" }, "--pre-approve", "/**");
  const { plant, run, write } = shop;
  const denied = await run(shop.update({ remark: "Mine" }));
  assert.match(denied, /failed with 403: Access Denied/);
  plant.accounts.guest.permissions = ["dc3-center-data:point_command:list"];
  const refused = await run(write(plant.points[0], "1"));
  assert.match(refused, /failed with 422: Point is not writable/);
  assert.doesNotMatch(denied + refused, /may or may not|unknown/);
});

for (const generation of ["A", "B"]) {
  Deno.test(`an update on generation ${generation} keeps what it does not name`, async () => {
    await using shop = await workshop({ generation });
    const { fixture, plant: { devices: [device] }, run, update } = shop;
    device.deviceExt = { type: "site", version: 1, remark: null, content: { keep: "hall 1" } };
    const later = { ...device.deviceExt, content: { keep: "hall 2" } };
    shop.meanwhile = () => Object.assign(device, { deviceExt: later, version: device.version + 1 });
    // A row of a list has no extension, and DC3 erases one that is left out.
    const renamed = await run(
      `const [item] = await dc3.paginate(${fixture.list}).toArray(), name = "Spare"; await dc3.request(${fixture.rename})`,
    );
    assert.deepEqual([device.deviceName, device.deviceExt], ["Spare", later]);
    assert.doesNotMatch(renamed, /Answer to step/);

    shop.meanwhile = () => {};
    assert.match(await run(update({ remark: "Checked" }) + update({ enableFlag: "DISABLE" })), /2 done/);
    await run(`await dc3.undo("${/run_\w+/.exec(renamed)[0]}")`);
    const { deviceName, remark, enableFlag, deviceExt } = device;
    assert.deepEqual([deviceName, remark, enableFlag, deviceExt], ["Pump-01", "Checked", "DISABLE", later]);
  });
}

Deno.test("a change that DC3 would answer with success and not make is refused", async () => {
  await using shop = await workshop();
  const { plant, questions, run, update } = shop;
  for (const remark of ["", null]) assert.match(await run(update({ remark })), /DC3 cannot empty remark/);
  assert.match(await run(update({ deviceCode: "other" })), /DC3 never changes deviceCode/);
  assert.deepEqual(questions, []);

  delete plant.devices[0].remark;
  plant.devices[0].driverId = plant.drivers[0].id = 7n;
  await run(update({ remark: "New", driverId: "7" }));
  assert.match(questions[0], /IRREVERSIBLE[^]*"remark" is empty on one side/);
  assert.doesNotMatch(questions[0], /driverId: /);
});

Deno.test("a statusUri that is no path of the data service is not followed", async () => {
  await using shop = await workshop({ generation: "B" }, "--pre-approve", "/**");
  const { server } = shop.fixture;
  server.intercept(async (request, next) => {
    const response = await next();
    if (!request.url.endsWith("/write")) return response;
    return Response.json({ ...await response.json(), statusUri: `${server.url}/elsewhere` }, { status: 202 });
  });
  assert.match(await shop.run(shop.write(shop.plant.points[2], "1")), /what followed is not known/);
  assert.ok(!server.requests.some(({ path }) => path.includes("elsewhere")));
});

Deno.test("a rollout halts by what drivers report, even where DC3 has overwritten the status with SENT", async () => {
  await using shop = await workshop({ devices: 9 });
  const { plant, questions, fixture: { server } } = shop;
  server.intercept(async (request, next) => {
    const response = await next();
    if (!request.url.includes("get_by_command_id")) return response;
    const answer = await response.json();
    return Response.json({ ...answer, data: { ...answer.data, status: "SENT" } });
  });
  const pumps = plant.devices.filter(({ profileId }) => profileId === plant.profiles[0].id).map(({ id }) => id);
  plant.statusOf.set(pumps[2], "fault");
  const report = await shop.run(`await dc3.rollout(${JSON.stringify(pumps.map(String))}, (deviceId) => dc3.request({
    method: "POST", path: "/api/v3/data/point_command/write", body: { deviceId, pointId: "${
    plant.points[2].id
  }", value: "9" },
  }), { waves: [1, 2] })`);
  assert.match(report, /Halted in wave 2 of 3[^]*2 done, 1 failed, 2 not sent[^]*Device write returned false/);
  assert.deepEqual(plant.commands.map(({ deviceId }) => deviceId).sort(), pumps.slice(0, 3));
  assert.doesNotMatch(questions[0], /to confirm|withdrawn/);
});
