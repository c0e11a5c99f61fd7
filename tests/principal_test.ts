import assert from "node:assert/strict";
import { startTenant } from "../src/simulator/mod.ts";
import { approve, connect } from "./support/agent.ts";
import { devicesOf, put } from "./support/fleet.ts";
import { scratch } from "./support/program.ts";

async function tokenOf(tenant) {
  const { user: username, password } = tenant.accounts.admin;
  const body = new URLSearchParams({ grant_type: "PASSWORD", username, password });
  const { access_token } = await (await fetch(`${tenant.url}/tenant/oauth/token`, { method: "POST", body })).json();
  return { C8Y_TOKEN: access_token, C8Y_TENANT: undefined, C8Y_USER: undefined, C8Y_PASSWORD: undefined };
}

Deno.test("a person is one principal however they log in", async (t) => {
  await using tenant = await startTenant();
  using folder = scratch();
  const [device] = devicesOf(tenant);
  const { name } = device;
  async function execute(code, options) {
    await using agent = await connect({ tenant, home: folder.path, elicit: approve, ...options });
    return await agent.execute(code);
  }
  async function writeAndUndo(writer, undoer, between) {
    const { run } = await execute(put(device.id, { name: "Changed" }), { env: writer });
    assert.equal(device.name, "Changed");
    await between?.(run);
    await execute(`await cumulocity.undo("${run}")`, { env: undoer });
    assert.equal(device.name, name);
  }

  await t.step(
    "with and without C8Y_TENANT, and nobody else is",
    () =>
      writeAndUndo({ C8Y_TENANT: undefined }, {}, async (run) => {
        const { text } = await execute(`await cumulocity.undo("${run}")`, { account: tenant.accounts.operator });
        assert.match(text, /^No write of yours/);
      }),
  );

  await t.step("with a token that has been replaced", async () => {
    await writeAndUndo(await tokenOf(tenant), await tokenOf(tenant));
  });

  await t.step("even if the platform would not say who they were at the time", async () => {
    const remove = tenant.intercept((request, next) =>
      request.url.endsWith("/user/currentUser") ? new Response(null, { status: 503 }) : next()
    );
    await writeAndUndo({ C8Y_TENANT: undefined }, {}, remove);
  });
});
