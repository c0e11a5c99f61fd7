/** Each step stands for something that a real DC3 was seen to do, and that the simulator does too. */
import assert from "node:assert/strict";
import { dc3Platform } from "../src/platforms/dc3/mod.ts";
import { connect } from "./support/agent.ts";
import { dc3Fixture, on } from "./support/platform_fixtures.ts";

const call = (path, body) => JSON.stringify({ method: "POST", path: `/api/v3/${path}`, body });
const post = (path, body) => `dc3.request(${call(path, body)})`;
const list = (path, body) => `(await dc3.paginate(${call(path, body)}).toArray())`;

Deno.test("DC3's lists and filters give right answers", async (t) => {
  await using fixture = dc3Fixture({ devices: 250 });
  const { server, server: { plant } } = fixture;
  await using agent = await connect(on(fixture));
  const [deviceId, pointId] = [plant.devices[0].id, plant.points[2].id].map(String);

  await t.step("each device comes once, although all were made together and more arrive during the walk", async () => {
    const names = fixture.names();
    const remove = server.intercept(async (request, next) => {
      const response = await next();
      if (request.url.endsWith("/device/list")) {
        plant.devices.unshift({ ...plant.devices[0], id: plant.nextId(), deviceName: "Newcomer" });
      }
      return response;
    });
    const walk = agent.value(`return ${list("manager/device/list")}.map((each) => each.deviceName)`);
    assert.deepEqual(await walk.finally(remove), names);
  });
  await t.step("the script's own order comes first", async () => {
    await agent.execute(post("manager/device/list", { page: { orders: [{ column: "id", asc: true }] } }));
    assert.deepEqual(JSON.parse(new TextDecoder().decode(server.requests.at(-1).body)).page.orders, [
      { column: "id", asc: true },
      { column: "create_time", asc: false },
    ]);
  });
  await t.step("a driver's states are said to stop at 20", async () => {
    const query = `{ driver_id: "${plant.drivers[0].id}" }`;
    const { all } = await agent.execute(
      `Object.keys(await dc3.request({ path: "/api/v3/data/device/status/list_by_driver_id", query: ${query} })).length`,
    );
    assert.match(all, /^20\n[^]*only the newest 20 devices.*INCOMPLETE/);
  });
  await t.step("every way to write one moment selects the same values", async () => {
    const from = Temporal.Now.instant().subtract({ hours: 2 }).round("hour").add({ minutes: 5 });
    const local = from.toZonedDateTimeISO("Asia/Shanghai").toPlainDateTime().toString();
    const forms = [from.toString(), from.toString({ timeZone: "-05:00" }), local, `${local.replace("T", " ")}.000`];
    for (const createTimeFrom of forms) {
      const values = list("data/point_value/list", { deviceId, pointId, createTimeFrom });
      const oldest = await agent.value(`return ${values}.at(-1).createTime`);
      assert.equal(oldest, `${local.slice(0, 13).replace("T", " ")}:10:00.000`, createTimeFrom);
    }
  });
  await t.step("a filter that DC3 would ignore is not sent", async () => {
    const count = server.requests.length;
    for (
      const [action, body, words] of [
        ["latest", { deviceId, pointId }, /ignore pointId here, and answer for every point/],
        ["latest", {}, /without a device/],
        ["list", { deviceId, rangeKey: "1h" }, /ignore this rangeKey.*rangeHours/],
        ["list", { deviceId, page: { endTime: 1 } }, /ignore page.endTime/],
        ["list", { deviceId, createTimeFrom: "yesterday" }, /createTimeFrom is a time such as/],
      ]
    ) assert.match((await agent.execute(post(`data/point_value/${action}`, body))).text, words);
    assert.equal(server.requests.length, count);
  });
});

Deno.test("a list whose page is a number gets one, since DC3 fails without it", async () => {
  const json = (properties) => ({ content: { "application/json": { schema: { type: "object", properties } } } });
  const operation = {
    requestBody: json({ page: { type: "integer" }, size: { type: "integer" } }),
    responses: { 200: json({ ok: {}, data: {} }) },
    "x-dc3-ai": { riskLevel: "LOW" },
  };
  const spec = { openapi: "3.1.0", paths: { "/point_command_history/list": { post: operation } } };
  const platform = await dc3Platform([{ source: "data.json", bytes: new TextEncoder().encode(JSON.stringify(spec)) }]);
  const [found] = (await platform.catalog()).catalog.operations;
  const { body } = platform.shape({ method: "POST", path: found.path, query: [], headers: {} }, found);
  assert.deepEqual(JSON.parse(body.text), { page: 1, size: 20 });
});

Deno.test("the login takes the bare salt of release 2026.9", async () => {
  await using fixture = dc3Fixture({ generation: "B", devices: 1 });
  const { server } = fixture;
  server.intercept((request, next) => request.url.endsWith("/salt") ? new Response(crypto.randomUUID()) : next());
  const { accounts } = await dc3Platform([]);
  assert.equal((await accounts.signIn({ url: server.url, ...server.plant.accounts.admin })).user, "dc3");
});

Deno.test("a day of calls with a wrong password stays below the five failures that lock an account", async () => {
  await using fixture = dc3Fixture({ devices: 1 });
  const { url, requests } = fixture.server;
  const authorizer = (await dc3Platform([])).accounts.authorizer({ url, user: "dc3", password: "outdated" });
  const [realNow, start] = [Date.now, Date.now()];
  try {
    for (let minute = 0; minute < 24 * 60; minute++) {
      Date.now = () => start + minute * 60_000;
      await assert.rejects(authorizer.headers(), /did not accept/);
    }
  } finally {
    Date.now = realNow;
  }
  assert.equal(requests.filter(({ path }) => path.endsWith("/generate")).length, 4);
});
