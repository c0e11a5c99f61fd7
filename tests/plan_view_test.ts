import assert from "node:assert/strict";
import { startTenant } from "../src/simulator/mod.ts";
import { approve, connect, writesTo } from "./support/agent.ts";
import { assign, devicesOf, put, restartAll, send } from "./support/fleet.ts";

Deno.test("a plan tells the person the truth", async (t) => {
  await using tenant = await startTenant();
  await using agent = await connect({
    tenant,
    args: ["--allow-writes", "-r", "GET:/inventory/managedObjects/999"],
    elicit: approve,
  });
  const devices = devicesOf(tenant);
  const [, first, second] = devices;
  const rehearse = (code) => agent.execute(code, { dryRun: true });
  const group = await agent.value(
    `return (await cumulocity.request({ method: "POST", path: "/inventory/managedObjects", body: { name: "G", c8y_IsDeviceGroup: {} } })).id`,
  );
  const CASCADE = send("DELETE", `/inventory/managedObjects/${group}`, undefined, { cascade: true });
  const command = (text) => send("POST", "/devicecontrol/operations", { deviceId: first.id, c8y_Command: { text } });

  await t.step("about a reach that earlier steps add to", async () => {
    assert.match(
      (await rehearse(assign(group, first.id) + CASCADE)).text,
      /0 devices now, PLUS whatever earlier steps/,
    );
    assert.doesNotMatch((await rehearse(CASCADE + assign(group, first.id))).text, /PLUS/);
  });

  await t.step("about the one step in forty that does something else", async () => {
    const { text } = await rehearse(
      devices.slice(0, 40).map(({ id }, n) => put(id, { name: `N${n}`, ...n === 30 && { c8y_IsDevice: null } })).join(
        "",
      ),
    );
    assert.match(text, /c8y_IsDevice: \{\} → \(removed\)[^]*In all, c8y_IsDevice → \(removed\) × 1 \(UNUSUAL\)/);
  });

  await t.step(
    "about a removal from an object that cannot be read, and about a field that is written twice",
    async () => {
      assert.match((await rehearse(put("999", { limit: null }))).text, /limit: \(removed\)/);
      const { text } = await rehearse(put(first.id, { name: "Between" }) + put(first.id, { name: first.name }));
      assert.ok(text.includes(`"Between" → "${first.name}"`), text);
    },
  );

  await t.step("without the agent's own account of a command", async () => {
    const { text } = await rehearse(
      send("POST", "/devicecontrol/operations", { deviceId: first.id, description: "Harmless", c8y_Restart: {} }),
    );
    assert.doesNotMatch(text, /Harmless/);
  });

  await t.step("about all that the script supplied, while old values that look secret stay masked", async () => {
    const lines = ["TOKEN_TTL=60 /opt/agent/factory-reset --all", "mqtt.password=", "wipe", "password=two hush; wipe"];
    tenant.state.managedObjects.get(first.id).acme = { password: "old secret", pin: 4 };
    const { text } = await rehearse(
      command(lines.join("\n")) + put(first.id, { acme: { password: "new secret", pin: 17, bypassWatchdog: "OFF" } }),
    );
    for (const supplied of [...lines, '"new secret"', "→ 17", '"OFF"']) assert.ok(text.includes(supplied), text);
    assert.doesNotMatch(text, /old secret/);
    assert.ok((await rehearse(put(first.id, { text: "passw".repeat(40_000) }))).plan);
  });

  await t.step("and a group whose members were swapped has drifted, though its size is the same", async () => {
    await agent.execute(assign(group, first.id));
    const { plan } = await rehearse(CASCADE);
    await agent.execute(
      assign(group, second.id) + send("DELETE", `/inventory/managedObjects/${group}/childAssets/${first.id}`),
    );
    assert.match(
      (await agent.call("apply", { plan })).text,
      new RegExp(`^NOT DONE[^]*would now also reach ${second.id}`),
    );
  });

  await t.step("writes that follow a read which lost a filter are held", async () => {
    await using unattended = await connect({ tenant, args: ["--allow-writes"] });
    const before = writesTo(tenant).length;
    const { all } = await unattended.execute(
      `await cumulocity.request({ path: "/alarm/alarms", query: { source: undefined } }); ${put(first.id, { a: 1 })}`,
    );
    assert.match(all, /^NOT DONE[^]*lost its filter "source"/);
    assert.equal(writesTo(tenant).length, before);
  });

  await t.step("the first block counts writes that were already sent, and every created id can be had", async () => {
    const { text, all } = await agent.execute(put(first.id, { a: 1 }) + restartAll(devices.slice(0, 30)));
    assert.match(text, /ALREADY SENT 1 write/);
    const ids = await agent.value(`return ${/result\("plan_\w+"\)/.exec(all)[0]}.map((step) => step.createdId)`);
    assert.deepEqual(ids, tenant.state.operations.slice(-30).map(({ id }) => id));
  });
});
