import assert from "node:assert/strict";
import { startTenant } from "../src/simulator/mod.ts";
import { approve, connect } from "./support/agent.ts";
import { assign, devicesOf, put, restartAll, send } from "./support/fleet.ts";

Deno.test("undo", async (t) => {
  await using tenant = await startTenant({ devices: 200, operationDelayMs: Infinity });
  await using agent = await connect({ tenant, args: ["--allow-writes"], elicit: approve });
  const devices = devicesOf(tenant);
  const snapshot = () =>
    structuredClone([...tenant.state.managedObjects.values()].map((object) => ({ ...object, lastUpdated: undefined })));
  const undo = (run) => agent.execute(`await cumulocity.undo("${run}")`);

  await t.step("an edit of 200 objects, half sent unasked and half approved, is undone to the same state", async () => {
    const before = snapshot();
    const { run, all } = await agent.execute(
      `await Promise.all(${JSON.stringify(devices.map(({ id }) => id))}.map((id) =>
      cumulocity.request({ method: "PUT", path: "/inventory/managedObjects/" + id, body: { name: "N" + id, c8y_Hardware: null, added: { a: 1 } } }))); 0`,
    );
    assert.match(all, /100 done[^]*100 done/);
    assert.equal(snapshot().filter(({ added }) => added).length, 200);
    await undo(run);
    assert.deepEqual(snapshot(), before);
  });

  await t.step("writes to one object, and to one that the run created, are undone in turn", async () => {
    const before = snapshot();
    const { run } = await agent.execute(
      `await Promise.all([1, 2, 3].map((n) => cumulocity.request({ method: "PUT", path: "/inventory/managedObjects/${
        devices[0].id
      }", body: { name: "V" + n } })));
      const { id } = await cumulocity.request({ method: "POST", path: "/inventory/managedObjects", body: { name: "A" } });
      await cumulocity.request({ method: "PUT", path: "/inventory/managedObjects/" + id, body: { name: "B" } }); 0`,
    );
    assert.doesNotMatch((await undo(run)).all, /cannot be undone/);
    assert.deepEqual(snapshot(), before);
  });

  await t.step("a later change is kept, a pending operation is cancelled, and what stays is listed", async () => {
    const [a, b] = structuredClone(devices.slice(0, 2));
    const { run } = await agent.execute(
      `${put(a.id, { name: "Mine" })} ${put(b.id, { name: "Mine" })} ${restartAll([a])}
      await cumulocity.request({ method: "DELETE", path: "/event/events", query: { source: "${a.id}" } })`,
    );
    tenant.state.managedObjects.get(a.id).name = "Theirs";
    const { all } = await undo(run);
    assert.match(all, /2 writes cannot be undone:\n.*DELETE.*irreversible\n.*name changed since/);
    assert.deepEqual([a, b].map(({ id }) => tenant.state.managedObjects.get(id).name), ["Theirs", b.name]);
    assert.equal(tenant.state.operations.at(-1).status, "FAILED");
    await using stranger = await connect({ tenant, home: agent.home, account: tenant.accounts.operator });
    assert.match((await stranger.execute(`cumulocity.undo("${run}")`)).text, /No write of yours/);
  });

  const create = async (body) => {
    const { run, text } = await agent.execute(`(${send("POST", "/inventory/managedObjects", body).slice(0, -1)}).id`);
    return { run, id: text };
  };

  await t.step("a creation is not undone once others have built on it", async () => {
    const [edited, parent, used, child] = [
      await create({ name: "A" }),
      await create({ name: "B", c8y_IsDeviceGroup: {} }),
      await create({ name: "C" }),
      await create({ name: "D", c8y_IsDeviceGroup: {} }),
    ];
    const event = { source: { id: used.id }, time: new Date(), type: "t", text: "x" };
    await agent.execute(
      put(edited.id, { notes: "theirs" }) + assign(parent.id, child.id) + send("POST", "/event/events", event),
    );
    for (
      const [{ run, id }, reason] of [[edited, /notes changed since/], [parent, /gained childAssets/], [
        used,
        /gained events/,
      ]]
    ) {
      assert.match((await undo(run)).all, reason);
      assert.ok(tenant.state.managedObjects.has(id));
    }
  });

  await t.step("nor when that happens while the undo waits for approval, or cannot be ruled out", async () => {
    const { run, id } = await create({ name: "E" });
    await using blind = await connect({ tenant, home: agent.home, args: ["-r", "/event/**"] });
    assert.match((await blind.execute(`await cumulocity.undo("${run}")`)).all, /its events cannot be read/);
    const { plan } = await agent.execute(`await cumulocity.undo("${run}")`, { dryRun: true });
    await agent.execute(put(id, { notes: "theirs" }));
    assert.match((await agent.call("apply", { plan })).text, /^NOT DONE[^]*notes changed since/);
    assert.ok(tenant.state.managedObjects.has(id));
  });

  await t.step("a group that the run both made and filled is removed again", async () => {
    const { run, text } = await agent.execute(
      `const { id } = ${send("POST", "/inventory/managedObjects", { name: "F", c8y_IsDeviceGroup: {} })}
      ${assign("ID", devices[3].id).replace("/ID/", '/" + id + "/')} id`,
    );
    await undo(run);
    assert.deepEqual([text, devices[3].id].map((id) => tenant.state.managedObjects.has(id)), [false, true]);
  });

  await t.step("an attachment is removed, unless it has been replaced", async () => {
    for (const [index, isReplaced] of [false, true].entries()) {
      const event = tenant.state.events.at(-1 - index);
      const { run } = await agent.execute(send("POST", `/event/events/${event.id}/binaries`, "first"));
      if (isReplaced) await agent.execute(send("PUT", `/event/events/${event.id}/binaries`, "the second"));
      await undo(run);
      assert.equal("c8y_IsBinary" in event, isReplaced);
    }
  });

  await t.step("a large integer goes back as a number, and a plan's id names its run", async () => {
    const { id } = devices[5];
    tenant.state.managedObjects.get(id).sim = { iccid: 8949020000123457000 };
    const { plan } = await agent.execute(put(id, { sim: null }), { dryRun: true });
    await agent.call("apply", { plan });
    await undo(plan);
    assert.deepEqual(tenant.state.managedObjects.get(id).sim, { iccid: 8949020000123457000 });
  });
});
