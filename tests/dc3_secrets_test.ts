import assert from "node:assert/strict";
import { approve, connect } from "./support/agent.ts";
import { dc3Fixture, on } from "./support/platform_fixtures.ts";
import { scratch } from "./support/program.ts";
import { writeFiles } from "./support/small_api.ts";

const PATH = "/api/v3/manager/driver_attribute_config";
const read = (path = PATH) => `await dc3.request({ path: "${path}/get_by_id", query: { id: 7 } })`;
const update = (body) => `await dc3.request({ method: "POST", path: "${PATH}/update", body: ${body} });`;

Deno.test("a device's password in its driver's settings on DC3", async (t) => {
  await using fixture = dc3Fixture();
  let row = { id: "7", attributeId: "3", deviceId: "5", configValue: "hunter2", remark: "Old" };
  fixture.server.intercept(async (request, next) => {
    if (!request.url.includes("_attribute_config/")) return next();
    if (request.method === "POST") row = await request.json();
    const data = request.url.includes("/point_") ? { ...row, pointId: "9", configValue: "40001" } : row;
    return Response.json({ ok: true, code: "R200", message: "OK", data });
  });
  await using agent = await connect({ ...on(fixture), elicit: approve });

  await t.step("is masked, and a point's address is not", async () => {
    const { all } = await agent.execute(`return [${read()}, ${read(PATH.replace("driver", "point"))}]`);
    assert.match(all, /40001[^]*configValue are masked/);
    assert.doesNotMatch(all, /hunter2/);
  });

  await t.step("stays through an update that sends the mask back or leaves it out", async () => {
    for (const [remark, rest] of [["Whole", `...${read()}`], ["Part", 'id: "7"']]) {
      const { all } = await agent.execute(update(`{ ${rest}, remark: "${remark}" }`));
      assert.deepEqual([row.remark, row.configValue], [remark, "hunter2"], all);
      assert.doesNotMatch(all, /hunter2/);
    }
  });

  await t.step("cannot be copied to a field that is shown", async () => {
    const { all } = await agent.execute(update(`{ id: "7", remark: (${read()}).configValue }`));
    assert.match(all, /stands for a secret/);
    assert.equal(row.remark, "Part");
  });

  await t.step("can be replaced, with no undo", async () => {
    const { run } = await agent.execute(update('{ id: "7", configValue: "another" }'));
    assert.equal(row.configValue, "another");
    assert.match((await agent.execute(`await dc3.undo("${run}")`)).all, /irreversible/);
  });

  await t.step("is shown where the operator allows it, whose overlay can exclude a call too", async () => {
    using folder = scratch();
    const actions = [{ target: "$.paths['/point/get_by_id'].get", remove: true }];
    writeFiles(folder.path, { "ours.json": { overlay: "1.0.0", actions } });
    const flags = ["--allow-secrets", `*:${PATH}/**`, "--overlay", `${folder.path}/ours.json`];
    await using allowed = await connect(on(fixture, ...flags));
    assert.equal((await allowed.value(`return ${read()}`)).configValue, "another");
    assert.match((await allowed.execute(read("/api/v3/manager/point"))).all, /x-mc8yp-exclude/);
  });
});
