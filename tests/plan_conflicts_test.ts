/** Plans on a tenant where others go on working. */
import assert from "node:assert/strict";
import { startTenant } from "../src/simulator/mod.ts";
import { writesTo } from "./support/agent.ts";
import { devicesOf, put, send } from "./support/fleet.ts";
import { atWrite, connectWithPerson, RETRY, SKIP, YES } from "./support/plans.ts";
import { basic } from "./support/program.ts";

/** Reads the devices, and sends each one's whole fragment back with these values in it. */
const setIn = (devices, fragment, values) =>
  `const ids = new Set(${JSON.stringify(devices.map(({ id }) => id))});
  for await (const device of cumulocity.paginate({ path: "/inventory/managedObjects", query: { fragmentType: "c8y_IsDevice" } })) {
    if (!ids.has(device.id)) continue;
    const body = { ${fragment}: { ...device.${fragment}, ...${JSON.stringify(values)} } };
    await cumulocity.request({ method: "PUT", path: "/inventory/managedObjects/" + device.id, body });
  }`;

function withLimits(devices) {
  for (const device of devices) device.limits = { interval: 60, max: 100 };
  return devices;
}

Deno.test("each step is checked as it is sent", async (t) => {
  await using tenant = await startTenant({ devices: 60 });
  await using agent = await connectWithPerson({ tenant });
  const devices = devicesOf(tenant);
  const step = (name, work) => t.step(name, () => (tenant.requests.length = 0, work()));
  const raise = (type, severity = "MAJOR") => tenant.fleet.raiseAlarm(devices[0].id, { type, severity, text: type });

  await step("a neighbouring value that is edited during the apply stays", async () => {
    const { plan } = await agent.plan(setIn(withLimits(devices), "limits", { interval: 30 }));
    atWrite(tenant, 5, (_request, next) => (devices.at(-1).limits.max = 55, next()));
    assert.match((await agent.finish(plan, YES)).text, /^Applied.*: 60 done/);
    assert.deepEqual(devices.at(-1).limits, { interval: 30, max: 55 });
    assert.deepEqual(devices[0].limits, { interval: 30, max: 100 });
  });

  await step("so does one that is edited between the script's read and the plan", async () => {
    const [device] = withLimits(devices);
    const remove = tenant.intercept(async (request, next) => {
      const response = await next();
      if (request.url.includes("fragmentType")) device.limits = { interval: 60, max: 55 };
      return response;
    });
    const { plan, text } = await agent.plan(setIn([device], "limits", { interval: 30 })).finally(remove);
    assert.doesNotMatch(text, /limits\.max/);
    await agent.finish(plan, YES);
    assert.deepEqual(device.limits, { interval: 30, max: 55 });
  });

  await step("devices that report all the time are no obstacle, and keep what they reported", async () => {
    for (const device of devices) device.c8y_Mobile = { apn: "old", rssi: -1 };
    const { plan } = await agent.plan(setIn(devices, "c8y_Mobile", { apn: "new" }));
    for (const { id } of devices) tenant.fleet.reportSignal(id, -77);
    assert.match((await agent.finish(plan, YES)).text, /^Applied.*: 60 done/);
    assert.deepEqual(new Set(devices.map(({ c8y_Mobile: { apn, rssi } }) => apn + rssi)), new Set(["new-77"]));
  });

  await step("an edit of the same value is a conflict, which a person skips or overrules", async () => {
    const four = withLimits(devices.slice(0, 4));
    const { plan } = await agent.plan(setIn(four, "limits", { interval: 30 }));
    [four[0].limits.interval, four[1].limits.interval, four[2].limits.interval] = [30, 45, 50];
    const { text, isError } = await agent.finish(plan, YES);
    assert.match(text, /is paused[^]*2\. conflict.* on .*Pump 002.*limits\.interval was 60 and is now 45/);
    assert.deepEqual([isError, writesTo(tenant)], [true, []]);

    // Where the client gives no choice, no edit is overwritten.
    assert.match((await agent.finish(plan, YES)).text, /is paused[^]*3\. conflict.*is now 50/);
    four[2].limits.interval = 51;
    assert.match((await agent.finish(plan, RETRY)).text, /3\. conflict.*is now 51/, "a retry covers what was shown");
    assert.match((await agent.finish(plan, RETRY)).text, /^Finished/);
    assert.deepEqual(await agent.statuses(plan), ["unchanged", "skipped", "done", "done"]);
    assert.deepEqual(four.map(({ limits }) => limits.interval), [30, 45, 30, 30]);
  });

  await step("an edit of what the plan itself has created is kept too", async () => {
    const { plan } = await agent.plan(`const body = { name: "Fresh", limits: { interval: 60, max: 100 } };
      const { id, limits } = await cumulocity.request({ method: "POST", path: "/inventory/managedObjects", body });
      const path = "/inventory/managedObjects/" + id;
      await cumulocity.request({ method: "PUT", path, body: { limits: { ...limits, interval: 30 } } });
      await cumulocity.request({ method: "PUT", path, body: { name: "Mine" } });`);
    const fresh = () => tenant.state.managedObjects.values().toArray().at(-1);
    atWrite(tenant, 1, async (_request, next) => {
      const response = await next();
      Object.assign(fresh(), { name: "Theirs", limits: { interval: 60, max: 55 } });
      return response;
    });
    assert.match((await agent.finish(plan, YES)).text, /3\. conflict.*name was "Fresh" and is now "Theirs"/);
    assert.deepEqual([fresh().name, fresh().limits], ["Theirs", { interval: 30, max: 55 }]);
  });

  await step("so is its new name, where the plan goes on to delete it", async () => {
    for (const name of ["Scratch", "IN PRODUCTION"]) {
      const { plan } = await agent.plan(`const body = { name: "Scratch" };
        const { id } = await cumulocity.request({ method: "POST", path: "/inventory/managedObjects", body });
        await cumulocity.request({ method: "DELETE", path: "/inventory/managedObjects/" + id });`);
      tenant.requests.length = 0;
      atWrite(tenant, 1, async (_request, next) => {
        const response = await next();
        tenant.state.managedObjects.values().toArray().at(-1).name = name;
        return response;
      });
      assert.match(
        (await agent.finish(plan, YES)).text,
        name === "Scratch" ? /^Applied/ : /2\. conflict.*IN PRODUCTION/,
      );
    }
  });

  await step("an alarm that has cleared itself is unchanged, and the others are cleared", async () => {
    const alarms = ["a", "b", "c"].map((type) => raise(type));
    const { plan } = await agent.plan(
      alarms.map(({ id }) => send("PUT", `/alarm/alarms/${id}`, { status: "CLEARED" })).join(""),
    );
    tenant.fleet.clearAlarm(devices[0].id, "b");
    assert.match((await agent.finish(plan, YES)).text, /^Applied.*2 done, 1 unchanged/);
    assert.deepEqual([alarms.map(({ status }) => status), writesTo(tenant).length], [Array(3).fill("CLEARED"), 2]);
  });

  await step("a write by filter reaches nothing that came after it was shown", async () => {
    const shown = [raise("first"), raise("second")];
    const { plan } = await agent.plan(send("PUT", "/alarm/alarms", { status: "CLEARED" }, { status: "ACTIVE" }));
    tenant.fleet.clearAlarm(devices[0].id, "first");
    const late = [raise("late", "CRITICAL")];
    const remove = tenant.intercept((_request, next) => (late.push(raise(`late ${late.length}`)), next()));
    assert.match((await agent.finish(plan, YES).finally(remove)).text, /^Applied/);
    assert.equal(shown[1].status, "CLEARED");
    assert.ok(late.length > 2 && late.every(({ status }) => status === "ACTIVE"));
  });

  await step("nor an old record that has come to match it", async () => {
    const acknowledged = Object.assign(raise("seen"), { status: "ACKNOWLEDGED" });
    raise("unseen");
    const { plan } = await agent.plan(send("PUT", "/alarm/alarms", { status: "CLEARED" }, { status: "ACTIVE" }));
    acknowledged.status = "ACTIVE";
    assert.match((await agent.finish(plan, YES)).text, new RegExp(`conflict.*also reach ${acknowledged.id}`));
    assert.deepEqual(writesTo(tenant), []);
  });

  await step("a delete is not sent once its target has been renamed, and is needless once it is gone", async () => {
    const [renamed, gone] = devices.splice(-2);
    const paths = [renamed, gone].map(({ id }) => `/inventory/managedObjects/${id}`);
    const { plan } = await agent.plan(paths.map((path) => send("DELETE", path)).join(""));
    renamed.name = "IN PRODUCTION";
    const headers = { authorization: basic(tenant.accounts.admin, tenant.tenantId) };
    assert.equal((await fetch(tenant.url + paths[1], { method: "DELETE", headers })).status, 204);
    assert.match((await agent.finish(plan, YES)).text, /1\. conflict.*is now "IN PRODUCTION"/);
    await agent.finish(plan, SKIP);
    assert.deepEqual(await agent.statuses(plan), ["skipped", "unchanged"]);
    assert.ok(tenant.state.managedObjects.has(renamed.id));
  });

  await step("an update whose target is gone is a conflict", async () => {
    const gone = devices.pop();
    const { plan } = await agent.plan(put(gone.id, { name: "Other" }));
    tenant.state.managedObjects.delete(gone.id);
    assert.match((await agent.finish(plan, YES)).text, /1\. conflict.*is gone/);
  });

  await step("an undo keeps a neighbouring edit, and stops at an edit of its own value", async () => {
    const three = withLimits(devices.slice(0, 3));
    const { plan, run } = await agent.plan(setIn(three, "limits", { interval: 30 }));
    await agent.finish(plan, YES);
    three[2].limits.max = 55;
    const undo = await agent.plan(`await cumulocity.undo("${run}")`);
    assert.match(undo.text, new RegExp(`This is the undo of ${run}`));
    [three[1].limits.max, three[0].limits.interval] = [66, 45];
    assert.match((await agent.finish(undo.plan, YES)).text, /3\. conflict.*interval was 30 and is now 45/);
    assert.deepEqual(three.map(({ limits }) => Object.values(limits)), [[45, 100], [60, 66], [60, 55]]);
  });
});

Deno.test("a write that needs no approval", async (t) => {
  await using tenant = await startTenant({ devices: 4 });
  await using agent = await connectWithPerson({ tenant, args: ["--allow-writes"] });
  const [device] = devicesOf(tenant);
  async function afterTheRead(edit, code) {
    const remove = tenant.intercept(async (request, next) => {
      const response = await next();
      if (request.url.includes("fragmentType")) Object.assign(device.limits, edit);
      return response;
    });
    withLimits([device]);
    return await agent.execute(code).finally(remove);
  }

  await t.step("does not undo a neighbour's edit", async () => {
    assert.match((await afterTheRead({ max: 55 }, setIn([device], "limits", { interval: 30 }))).all, /1 done/);
    assert.deepEqual(device.limits, { interval: 30, max: 55 });
  });

  await t.step("is refused where its own value has changed since the script read it", async () => {
    const { text, isError } = await afterTheRead({ interval: 45 }, setIn([device], "limits", { interval: 30 }));
    assert.match(text, /someone has changed it.*limits\.interval was 60 and is now 45/);
    assert.deepEqual([isError, device.limits], [true, { interval: 45, max: 100 }]);
  });
});

for (const args of [[], ["--allow-writes"]]) {
  Deno.test(`the mask for the caller's own password is never stored (${args[0] ?? "approved"})`, async () => {
    await using tenant = await startTenant({ devices: 4 });
    const password = tenant.state.users.get("admin").password = "a-long-password-of-the-caller";
    const account = { user: "admin", password };
    await using agent = await connectWithPerson({ tenant, account, args });
    const [device] = devicesOf(tenant);
    device.uplink = { login: password, url: `mqtt://admin:${password}@broker`, interval: 60 };
    const before = structuredClone(device.uplink);
    const results = [];
    async function write(code) {
      results.push(await agent.execute(code));
      if (results.at(-1).plan) results.push(await agent.finish(results.at(-1).plan, YES));
      return results.at(-1);
    }

    const { run } = await write(setIn([device], "uplink", { interval: 30 }));
    assert.deepEqual(device.uplink, { ...before, interval: 30 });
    await write(`await cumulocity.undo("${run}")`);
    assert.deepEqual(device.uplink, before);

    const path = `/inventory/managedObjects/${device.id}`;
    const { all } = await write(`const { uplink } = await cumulocity.request({ path: "${path}" });
      await cumulocity.request({ method: "PUT", path: "${path}", body: { copy: uplink.login } })`);
    assert.match(all, /it would store the text/);
    assert.equal(device.copy, undefined);
    assert.ok(!JSON.stringify([results, agent.questions]).includes(password));
  });
}
