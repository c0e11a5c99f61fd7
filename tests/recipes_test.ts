/** Runs the recipes as an agent gets them. */
import assert from "node:assert/strict";
import { startTenant } from "../src/simulator/mod.ts";
import { approve, connect } from "./support/agent.ts";
import { devicesOf } from "./support/fleet.ts";
import { until } from "./support/program.ts";

const HOUR_MS = 3_600_000;
const ago = (hours) => new Date(Date.now() - hours * HOUR_MS).toISOString();

Deno.test("the recipes", async (t) => {
  await using tenant = await startTenant({ operationDelayMs: 0, firmwareRepository: true });
  await using agent = await connect({ tenant, elicit: approve });
  const { state, fleet, quirks } = tenant;
  const [{ id: deviceId }] = devicesOf(tenant);
  for (const records of [state.alarms, state.events, state.operations]) records.length = 0;

  async function scriptsFor(words, given) {
    const [first] = (await agent.query(`docs(${JSON.stringify(words)})`)).text.split("\n\n## ");
    assert.match(first, /^## .*Recipe/);
    return [...first.matchAll(/```js\n(.*?)```/gs)].map(([, code]) => (more) =>
      `const { ${Object.keys({ deviceId, ...given, ...more })} } = ${
        JSON.stringify({ deviceId, ...given, ...more })
      };\n${code}`
    );
  }
  function addAlarm(type, text, fromHours, toHours, source = deviceId) {
    const times = { time: ago(fromHours), firstOccurrenceTime: ago(fromHours), lastUpdated: ago(toHours ?? fromHours) };
    const alarm = fleet.raiseAlarm(source, { type, text, severity: "MAJOR" });
    if (toHours) {
      const changes = [{ attribute: "status", previousValue: "ACTIVE", newValue: "CLEARED" }];
      state.auditRecords.push({
        id: state.nextId(),
        type: "Alarm",
        source: { id: alarm.id },
        time: ago(toHours),
        changes,
      });
    }
    return Object.assign(alarm, times, toHours && { status: "CLEARED" });
  }
  function addObject(fields, parent) {
    const object = { id: state.nextId(), creationTime: ago(1), lastUpdated: ago(1), ...fields };
    state.managedObjects.set(object.id, object);
    if (parent) state.hierarchy.link(parent.id, "childAdditions", object.id);
    return object;
  }
  async function operate([start, finish]) {
    const { plan } = await agent.execute(start());
    const operationId = await agent.value(`return result("${plan}")[0].createdId`);
    return await agent.value(finish({ operationId }));
  }

  await t.step("are not in the guide, which names them", async () => {
    const { text } = await agent.query('docs("guide")');
    assert.deepEqual([text.includes("## Recipe"), text.includes('docs("recipe downtime")')], [false, true]);
  });

  await t.step("downtime is unknown to an account that sees only other devices' alarms", async () => {
    const [script] = await scriptsFor("recipe downtime");
    assert.equal((await agent.value(script())).uptimePercent, 100);
    const account = tenant.accounts.siteUser;
    Object.assign(state.users.get(account.user), { roles: ["ROLE_INVENTORY_READ"] }).inventoryAssignments[0]
      .managedObject = devicesOf(tenant)[1].id;
    addAlarm("c8y_Wear", "Worn", 1, undefined, devicesOf(tenant)[1].id);
    await using restricted = await connect({ tenant, account });
    assert.equal(await restricted.value('return cumulocity.request({ path: "/alarm/alarms/count" })'), 1);
    assert.match(await restricted.value(script()), /^Unknown: this account/);
  });

  await t.step("downtime counts the part of each outage that lies in the week", async () => {
    for (const [from, to] of [[300, 290], [170, 165], [50, 48], [1]]) {
      addAlarm("c8y_UnavailabilityAlarm", "Off", from, to);
    }
    addAlarm("c8y_StorageAlarm", "Disk is full", 5, 4);
    const [script] = await scriptsFor("recipe downtime");
    const { outages, downMinutes, uptimePercent } = await agent.value(script());
    assert.deepEqual([outages, downMinutes, uptimePercent.toFixed(1)], [3, (3 + 2 + 1) * 60, "96.4"]);
    const unmonitored = devicesOf(tenant).at(-1);
    delete unmonitored.c8y_RequiredAvailability;
    assert.match(await agent.value(script({ deviceId: unmonitored.id })), /^Unknown/);
  });

  await t.step(
    "downtime holds for a new device, a cleared alarm of a silent one, and alarms that overlap",
    async () => {
      const [script] = await scriptsFor("recipe downtime");
      async function downtimeOf({ id }, ...spans) {
        for (const [from, to] of spans) addAlarm("c8y_UnavailabilityAlarm", "Off", from, to, id);
        const { outages, downMinutes, uptimePercent } = await agent.value(script({ deviceId: id }));
        return [outages, downMinutes / 60, Math.round(uptimePercent)];
      }
      const [young, silent, edited] = devicesOf(tenant).filter(({ type }) => type === "factory_Oven");
      young.creationTime = ago(10);
      silent.c8y_Availability = { status: "UNAVAILABLE", lastMessage: ago(84.5) };
      assert.deepEqual(await downtimeOf(young), [0, 0, 100]);
      assert.deepEqual(await downtimeOf(young, [6, 1]), [1, 5, 50]);
      assert.deepEqual(await downtimeOf(silent, [84, 83]), [1, 84, 50]);
      assert.deepEqual(await downtimeOf(edited, [127, 1], [100, 1]), [1, 126, 25]);
    },
  );

  await t.step("an outage ends when its alarm was cleared, not when it was last edited", async () => {
    const { id } = devicesOf(tenant).findLast(({ type }) => type === "factory_Pump");
    const [[downtime], [timeline]] = await Promise.all(
      ["recipe downtime", "recipe timeline"].map((words) => scriptsFor(words, { deviceId: id })),
    );
    for (const [from, to] of [[400, 300], [30, 28]]) {
      addAlarm("c8y_UnavailabilityAlarm", "Off", from, to, id).lastUpdated = ago(1);
    }
    const { downMinutes, caution } = await agent.value(downtime());
    assert.deepEqual([downMinutes, caution], [120, undefined]);
    const hoursAgo = ({ time, kind }) => [Math.round((Date.now() - Date.parse(time)) / HOUR_MS), kind];
    assert.deepEqual((await agent.value(timeline())).map(hoursAgo), [[30, "MAJOR alarm"], [28, "alarm cleared"]]);

    state.auditRecords.pop();
    assert.match((await agent.value(downtime())).caution, /may have ended earlier/);
    assert.deepEqual(hoursAgo((await agent.value(timeline())).at(-1)), [1, "alarm cleared, at the latest"]);
  });

  await t.step("a log is fetched and its errors found, and one that is cut short or empty says so", async () => {
    const scripts = await scriptsFor("recipe log", { logFile: "agent" });
    const { lastErrors, ...counts } = await operate(scripts);
    assert.deepEqual(counts, { lines: 24 * 6 + 2, isCutShort: false, errors: 2 });
    assert.deepEqual(lastErrors.map((line) => line.slice(25)), ["ERROR Disk is full", "ERROR Off"]);
    for (const [length, isCutShort] of [[1000, true], [0, false]]) {
      state.files.get(state.events.at(-1).id).bytes = new TextEncoder().encode("ERROR\n".repeat(length));
      const { lastErrors: _, ...counts } = await agent.value(scripts[1]({ operationId: state.operations.at(-1).id }));
      assert.deepEqual(counts, { lines: length, isCutShort, errors: length });
    }
  });

  await t.step("a command gives its output, or the device's reason for failing", async () => {
    const scripts = await scriptsFor("recipe command", { command: "df -h" });
    assert.equal(await operate(scripts), "OK");
    assert.equal(state.operations.at(-1).c8y_Command.text, "df -h");
    quirks.decideOperation = () => ({ status: "FAILED", failureReason: "No shell" });
    assert.deepEqual(await operate(scripts), { status: "FAILED", reason: "No shell" });
  });

  await t.step("a timeline has the week's alarms, events and operations in order", async () => {
    const [script] = await scriptsFor("recipe timeline");
    assert.deepEqual((await agent.value(script())).map(({ kind, text }) => `${kind}: ${text}`), [
      ...["Off", "Off", "Disk is full"].flatMap((text) => [`MAJOR alarm: ${text}`, `alarm cleared: ${text}`]),
      "MAJOR alarm: Off",
      "operation SUCCESSFUL: Fetch log",
      "event: agent.log",
      "operation SUCCESSFUL: df -h",
      "operation FAILED: df -h: No shell",
    ]);

    const { id } = devicesOf(tenant).find(({ type }) => type === "factory_Conveyor");
    Object.assign(addAlarm("c8y_Jam", "Jam", 500, undefined, id), { count: 40, time: ago(2), lastUpdated: ago(2) });
    addAlarm("c8y_Wear", "Worn", 400, undefined, id);
    state.operations.push({ id: "1", deviceId: id, status: "PENDING", creationTime: ago(3), c8y_Restart: {} });
    assert.deepEqual((await agent.value(script({ deviceId: id }))).map(({ kind, text }) => `${kind}: ${text}`), [
      "MAJOR alarm: Jam",
      "MAJOR alarm: Worn",
      "operation PENDING: c8y_Restart",
      "alarm, last of 40 times: Jam",
    ]);
  });

  await t.step("are found by plain words too", async () => {
    for (
      const words of ["downtime of a device", "fetch a device's log file", "run a shell command", "device timeline"]
    ) {
      assert.ok((await scriptsFor(words)).length > 0, words);
    }
  });

  await t.step("firmware goes from a file into the repository and onto the device", async () => {
    quirks.decideOperation = undefined;
    await agent.execute('await files.save("a.bin", "the image")');
    const given = { name: "gateway-firmware", version: "9.0", fileName: "a.bin", deviceIds: [deviceId] };
    const [script] = await scriptsFor("recipe upload firmware", given);
    const { plan } = await agent.execute(script());
    await until(() => agent.value(`return result("${plan}").every(({ status }) => status === "done")`));
    const { version, url } = state.managedObjects.get(deviceId).c8y_Firmware;
    assert.deepEqual([version, new TextDecoder().decode(state.files.get(url.split("/").at(-1)).bytes)], [
      "9.0",
      "the image",
    ]);
  });

  await t.step("no firmware is planned unless one image is meant", async () => {
    const entry = (name, type = "factory_Oven") => addObject({ name, type: "c8y_Firmware", c8y_Filter: { type } });
    const image = (parent, more) =>
      addObject({ c8y_Firmware: { version: "2.2.0", url: "https://example.com/a" }, ...more }, parent);
    entry("bare");
    for (const parent of [entry("twin"), entry("twin"), entry("untyped", "")]) image(parent);
    image(entry("patched"), { c8y_Patch: { dependency: "2.1.0" } });
    for (const parent of Array(2).fill(entry("doubled"))) image(parent);
    const given = { version: "2.2.0", soak: "1ms", fileName: "a.bin", deviceIds: [deviceId] };
    const [[toFleet], [upload]] = [
      await scriptsFor("recipe firmware fleet", given),
      await scriptsFor("recipe upload firmware", given),
    ];
    for (
      const [script, name, reason] of [
        [toFleet, "bare", /^bare has 0 images of version 2.2.0/],
        [toFleet, "doubled", /^doubled has 2 images/],
        [toFleet, "twin", /^Expected one firmware twin, and found the ids \[\d+,\d+\]/],
        [toFleet, "*-firmware", /^Expected one firmware/],
        [toFleet, "patched", /^2.2.0 is only a patch for 2.1.0/],
        [toFleet, "untyped", /^untyped names no type of device/],
        [upload, "twin", /^Expected one firmware/],
        [upload, "oven-firmware", /^oven-firmware has a version 2.2.0 already/],
      ]
    ) assert.match((await agent.execute(script({ name }), { dryRun: true })).all, reason);
  });

  await t.step("rollouts update firmware, software and configuration, and register devices", async () => {
    quirks.decideOperation = undefined;
    const run = async (words, given) => {
      const { all } = await agent.execute((await scriptsFor(words, given))[0]());
      assert.match(all, /^Applied[^]*Wave 1: \d+ done/);
      return all;
    };
    const pumps = devicesOf(tenant).filter(({ name }) => name.startsWith("Pump"));
    const [offline, newer, other, unsupported, ...online] = pumps;
    for (const { id } of pumps) fleet.setOnline(id, id !== offline.id);
    newer.c8y_Firmware.version = "2.10.0-beta";
    other.c8y_Firmware.name = "bootloader";
    unsupported.c8y_SupportedOperations = [];
    online[0].c8y_Firmware.version = "2.2.0-beta";
    delete online[1].c8y_IsDevice;
    delete online[2].c8y_Firmware;
    const report = await run("recipe firmware fleet", { name: "pump-firmware", version: "2.2.0", soak: "1ms" });
    for (const [why, { name }] of Object.entries({ offline, seemsNewer: newer, otherFirmware: other, unsupported })) {
      assert.ok(report.includes(`${name},${why}`), report);
    }
    assert.deepEqual(pumps.filter((pump) => pump.c8y_Firmware.version === "2.2.0"), online);

    const deviceIds = [...online, online[3]].map(({ id }) => id);
    state.operations.length = 0;
    for (const pump of online) pump.c8y_SupportedOperations.push("c8y_SoftwareUpdate");
    await run("recipe software", { deviceIds, name: "agent", version: "2", url: "https://example.com/agent" });
    await run("recipe configuration", { deviceIds, config: "interval=30" });
    const commands = state.operations.filter((each) => each.deviceId === deviceIds[3])
      .map((each) => Object.keys(each).find((key) => key.startsWith("c8y_")));
    assert.deepEqual(commands, ["c8y_SoftwareUpdate", "c8y_Configuration", "c8y_Restart"]);

    const rows = ["A", "B", "C"].map((serial) => ({ name: `Meter ${serial}`, serial }));
    await run("recipe bulk creation", { rows: rows.slice(1, 2) });
    const sheet = [...rows, { name: "Meter C again", serial: "C " }, { name: "Meter D", serial: " " }, { serial: "E" }];
    assert.match(await run("recipe bulk creation", { rows: sheet }), /existing.*B\nrepeated.*C\n.*\n.*Meter D/);
    const meters = devicesOf(tenant).map(({ name }) => name).filter((name) => !name || name.startsWith("Meter "));
    assert.deepEqual(meters.sort(), rows.map(({ name }) => name));
  });
});
