/** The vendor's own client library, run against the simulated tenant. */

import assert from "node:assert/strict";
import { Buffer } from "node:buffer";
import { BasicAuth, Client, QueriesUtil } from "@c8y/client";
import { startTenant } from "../src/simulator/mod.ts";

async function start() {
  // This client asks for plain JSON when it creates an external id.
  const tenant = await startTenant({ externalIdNeedsVendorType: false, operationDelayMs: Infinity });
  const client = await Client.authenticate({ tenant: tenant.tenantId, ...tenant.accounts.admin }, tenant.url);
  return { ...tenant, client };
}

Deno.test("the official client logs in, pages through the inventory and runs its own queries", async () => {
  await using tenant = await start();
  const { client, state } = tenant;
  assert.equal((await client.user.current()).data.userName, "admin");
  assert.equal((await client.tenant.current()).data.name, "t100");

  const ids = [];
  for (let page = await client.inventory.list({ pageSize: 20 }); page.data.length; page = await page.paging.next()) {
    ids.push(...page.data.map(({ id }) => id));
  }
  assert.deepEqual(ids, [...state.managedObjects.keys()]);

  const filter = { __and: [{ __has: "c8y_IsDevice" }, { __not: { type: "factory_Pump" } }, { name: "Baker's oven" }] };
  const query = new QueriesUtil().buildQuery({ __filter: filter, __orderby: [{ name: 1 }] });
  assert.deepEqual((await client.inventory.list({ query })).data.map(({ name }) => name), ["Baker's oven"]);

  const stranger = new Client(new BasicAuth({ user: "admin", password: "wrong" }), tenant.url);
  await assert.rejects(stranger.user.current(), ({ res }) => res.status === 401);
});

Deno.test("the official client takes a device through its life", async () => {
  await using tenant = await start();
  const { client, state, accounts: { siteUser: { siteId } } } = tenant;
  const fragments = { name: "Press", c8y_IsDevice: {}, com_cumulocity_model_Agent: {} };
  const { id } = (await client.inventory.create(fragments)).data;
  assert.equal((await client.inventory.update({ id, name: "Press 2" })).data.name, "Press 2");
  await client.inventory.childAssetsAdd(id, siteId);
  assert.ok((await client.inventory.childAssetsList(siteId, { pageSize: 100 })).data.some((child) => child.id === id));
  const motor = (await client.inventory.childDevicesCreate({ name: "Motor" }, id)).data;
  assert.deepEqual(state.hierarchy.childrenOf(id, "childDevices"), [motor.id]);

  const serial = { type: "c8y_Serial", externalId: "PR-1" };
  await client.identity.create({ ...serial, managedObject: { id } });
  assert.equal((await client.identity.detail(serial)).data.managedObject.id, id);

  const report = { source: { id }, type: "test", text: "Jam", time: "2026-01-05T10:00:00.000Z" };
  const alarm = (await client.alarm.create({ ...report, severity: "MAJOR" })).data;
  assert.equal((await client.alarm.update({ id: alarm.id, status: "CLEARED" })).data.status, "CLEARED");
  await client.event.create(report);
  assert.deepEqual((await client.event.list({ source: id })).data.map(({ text }) => text), ["Jam"]);
  await client.measurement.create({ ...report, c8y_Force: { F: { value: 7, unit: "kN" } } });
  const series = await client.measurement.listSeries({ source: id, dateFrom: "2026-01-05", dateTo: "2026-01-06" });
  assert.deepEqual(series.data.values, { [report.time]: [{ min: 7, max: 7 }] });
  const operation = (await client.operation.create({ deviceId: id, c8y_Restart: {} })).data;
  assert.equal((await client.operation.update({ id: operation.id, status: "FAILED" })).data.status, "FAILED");
  assert.equal((await client.audit.list({ source: operation.id })).data.length, 2);

  await client.inventory.delete(id, { cascade: true });
  await assert.rejects(client.inventory.detail(motor.id), ({ res }) => res.status === 404);
});

Deno.test("the official client stores files and manages users and options", async () => {
  await using tenant = await start();
  const { client, state } = tenant;
  const bytes = Buffer.from([0, 255, 13, 10]);
  const file = (await client.inventoryBinary.create(bytes, { name: "image.bin", type: "application/x-image" })).data;
  assert.deepEqual(Buffer.from(await (await client.inventoryBinary.download(file.id)).arrayBuffer()), bytes);

  const user = (await client.user.create({ userName: "ann", password: "Long-enough-1", email: "a@b.example" })).data;
  await client.userGroup.addUserToGroup(2, user.self);
  assert.deepEqual(state.users.get("ann").groups, [2]);

  await client.options.tenant.create({ category: "a", key: "b", value: "c" });
  assert.equal((await client.options.tenant.detail({ category: "a", key: "b" })).data.value, "c");
  assert.equal((await client.application.listByName("cockpit")).data[0].contextPath, "cockpit");
});
