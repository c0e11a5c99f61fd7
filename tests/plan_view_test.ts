import assert from "node:assert/strict";
import { startTenant } from "../src/simulator/mod.ts";
import { approve, connect, writesTo } from "./support/agent.ts";
import { assign, devicesOf, groupOf, put, restartAll, send } from "./support/fleet.ts";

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

Deno.test("a plan can be judged from its summary", async (t) => {
  await using tenant = await startTenant({ devices: 300 });
  const questions = [];
  await using agent = await connect({
    tenant,
    args: ["--allow-writes"],
    elicit: ({ message }) => (questions.push(message), { action: "cancel" }),
  });
  const { operations } = tenant.state;
  const devices = devicesOf(tenant);
  const rehearse = async (code) => (await agent.execute(code, { dryRun: true })).text;
  const setAll = (valueOf) => rehearse(devices.map(({ id }, n) => put(id, valueOf(n))).join(""));
  const unusualIn = (text) => text.match(/^UNUSUAL: .*/gm) ?? [];
  const operate = ({ id }, command) => send("POST", "/devicecontrol/operations", { deviceId: id, ...command });
  const cascade = (id) => send("DELETE", `/inventory/managedObjects/${id}`, undefined, { cascade: true });

  await t.step("the one wrong value in 300 is named first, whatever the devices had before", async () => {
    devices.forEach((device, n) => device.interval = n < 5 ? 11 + n : 30);
    const text = await setAll((n) => ({ interval: n === 187 ? 6000 : 60 }));
    assert.deepEqual(unusualIn(text), [
      `UNUSUAL: interval → 6000: 299 others get 60. ${devices[187].name} (${devices[187].id}) in step 188`,
    ]);
    assert.match(text, /In all, interval → 6000 × 1 \(UNUSUAL\), 60 × 299/);
  });

  await t.step("so is one among values that all differ, and a plain series has none", async () => {
    for (
      const [odd, usual, words] of [
        ["undefined", (n) => `Unit ${n}`, /"undefined": it looks like a missing value/],
        ["Unit 5", (n) => `Unit ${n}`, /"Unit 5": each of the others gets a value of its own/],
        ["Unit ", (n) => `Unit ${n}`, /"Unit ": the others look like "Unit \d+"/],
        [4000, (n) => 40 + n % 30, /4000: most others get \d+ to \d+/],
        ["45", (n) => 40 + n % 30, /"45": the others get a number/],
      ]
    ) {
      const found = unusualIn(await setAll((n) => ({ label: n === 187 ? odd : usual(n) })));
      assert.equal(found.length, 1, found.join("\n"));
      assert.match(found[0], words);
      assert.match(found[0], /step 188/);
    }
    assert.deepEqual(
      unusualIn(await setAll((n) => ({ label: `Unit ${n}`, slot: n, mode: ["a", "b", "c"][n % 3] }))),
      [],
    );
  });

  await t.step("many values with one fault are one finding", async () => {
    const [found, another] = unusualIn(await setAll((n) => ({ label: `undefined ${n}` })));
    assert.match(found, /"undefined 0" and 299 more values: it looks like a missing value/);
    assert.equal(another, undefined);
  });

  await t.step("a restart names its sites and groups, from a few requests", async () => {
    const before = tenant.requests.length;
    const text = await rehearse(restartAll(devices));
    assert.match(text, /Touches 300 devices\n( {2}\w+ plant: 75 \(\w+ line \d+: 5, .*\n){4}/);
    assert.ok(tenant.requests.length - before < 10, `${tenant.requests.length - before} requests`);
  });

  await t.step("deletes name the devices that they reach, and count each once", async () => {
    const line = groupOf(tenant, devices[0].id);
    const text = await rehearse(cascade(line) + cascade(groupOf(tenant, line)) + cascade(devices[0].id));
    assert.match(text, /Touches 75 devices[^]*3 writes cannot be undone[^]*reaches 16 groups, 75 devices ·/);
    assert.ok(text.split("Devices reached: ")[1].includes(`${devices[1].name} (${devices[1].id})`), text);
  });

  await t.step("a firmware step shows what is installed, and who is offline, pending or newer", async () => {
    const pumps = devices.filter(({ type }) => type.endsWith("Pump")).slice(0, 4);
    const c8y_Firmware = { name: "pump-firmware", version: "2.9.0", url: "u" };
    for (const pump of pumps) Object.assign(pump, { c8y_Firmware: { ...c8y_Firmware, version: "1.8.2" } });
    pumps[0].c8y_Availability = { status: "UNAVAILABLE" };
    pumps[1].c8y_Firmware.version = "2.10.0";
    operations.push({ ...operations[0], id: "999001", deviceId: pumps[2].id, status: "PENDING", c8y_Firmware });
    const text = await rehearse(pumps.map((pump) => operate(pump, { c8y_Firmware })).join(""));
    assert.deepEqual(unusualIn(text).map((line) => line.replace(/\. .* in /, ": ")), [
      "UNUSUAL: The device is offline: step 1",
      "UNUSUAL: The device has newer firmware than this: step 2",
      "UNUSUAL: The device has such an operation pending already: step 3",
    ]);
    assert.match(text, /installed: pump-firmware 1\.8\.2/);
  });

  await t.step("what was only shown around a step is no conflict", async () => {
    await using approving = await connect({
      tenant,
      elicit: () => (Object.assign(devices[1], { name: "Renamed", c8y_Firmware: { version: "9" } }), approve()),
    });
    const { text } = await approving.execute(operate(devices[1], { c8y_Firmware: { version: "3" } }));
    assert.match(text, /1\. (sent|done): POST/);
  });

  await t.step("a software list says what it removes", async () => {
    devices[2].c8y_SoftwareList = [{ name: "agent", version: "1" }, { name: "vpn", version: "4" }];
    const text = await rehearse(operate(devices[2], { c8y_SoftwareList: [{ name: "agent", version: "2" }] }));
    assert.match(text, /installed: agent 1\n +REMOVES all software that is not in this list: vpn 4/);
  });

  await t.step("a grant names its roles, and a group that the plan has yet to make", async () => {
    const text = await rehearse(
      `const { id } = ${send("POST", "/inventory/managedObjects", { name: "Graz", c8y_IsDeviceGroup: {} })}
      await cumulocity.request({ method: "POST", path: "/user/${tenant.tenantId}/users/reader/roles/inventory",
        body: { managedObject: id, roles: [{ id: 2 }] } });` +
        send("POST", `/user/${tenant.tenantId}/groups/1/users`, {
          user: { self: `/user/${tenant.tenantId}/users/reader` },
        }),
    );
    assert.match(text, /user: reader\n +role: Reader \(READ on all\)\n +on: Graz, and all below it/);
    assert.match(text, /global role: admins/);
    assert.doesNotMatch(text.split("Provisional")[0], /new_mc8yp/);
  });

  await t.step("a bulk registration shows its rows, and whose password it replaces", async () => {
    const known = devices[3].c8y_Hardware.serialNumber;
    const data = `ID;CREDENTIALS;NAME\r\nNEW-1;first-secret;Saw 1\r\n${known};second-secret;Old\r\n`;
    const text = await rehearse(
      send("POST", "/devicecontrol/bulkNewDeviceRequests", { file: { filename: "a.csv", type: "text/csv", data } }),
    );
    assert.match(text, /UNUSUAL: It replaces the passwords of devices that are registered already/);
    assert.ok(text.includes(`registered already (1): ${known}\n`), text);
    assert.match(text, /row 1: ID=NEW-1, CREDENTIALS=\(12 characters\), NAME=Saw 1/);
    const fromFile = await rehearse(`await files.save("new.csv", ${JSON.stringify(data)});
      await cumulocity.request({ method: "POST", path: "/devicecontrol/bulkNewDeviceRequests", body: { file: files.ref("new.csv") } })`);
    assert.ok(fromFile.includes(`registered already (1): ${known}\n`), fromFile);
  });

  await t.step("a change at the end of a long value is seen, and so is the end of a long command", async () => {
    devices[4].config = `${"x".repeat(5000)} mode=on`;
    const text = await rehearse(
      put(devices[4].id, { config: `${"x".repeat(5000)} mode=off` }) +
        operate(devices[4], { c8y_Command: { text: `${"true; ".repeat(2000)}reboot` } }),
    );
    assert.match(text, /x mode=on" → "x+…x+ mode=off"/);
    assert.match(text, /true; reboot"\}[^]*All of it: http/);
  });

  await t.step("the client's question says what the run has sent already", async () => {
    await agent.execute(put(devices[5].id, { a: 1 }) + put(devices[6].id, { a: 1 }) + restartAll([devices[5]]));
    assert.match(questions.at(-1), /ALREADY SENT 2 writes that needed no approval: Update object × 2/);
  });

  await t.step("a tenant that fails to say where devices are still gets a plan, which says so", async () => {
    const remove = tenant.intercept((request, next) =>
      request.url.includes("withParents") ? new Response("Broken", { status: 500 }) : next()
    );
    const text = await rehearse(restartAll([devices[0]]));
    remove();
    assert.match(text, /UNUSUAL: The platform did not say where the device is/);
  });
});
