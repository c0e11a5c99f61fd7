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
  function addAlarm(type, text, fromHours, toHours) {
    const times = { time: ago(fromHours), firstOccurrenceTime: ago(fromHours), lastUpdated: ago(toHours ?? fromHours) };
    const alarm = fleet.raiseAlarm(deviceId, { type, text, severity: "MAJOR" });
    Object.assign(alarm, times, toHours && { status: "CLEARED" });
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

  await t.step("a log is fetched and its errors found", async () => {
    const { lines, errors } = await operate(await scriptsFor("recipe log", { logFile: "agent" }));
    assert.deepEqual([lines, errors.map((line) => line.slice(25))], [24 * 6 + 2, ["ERROR Disk is full", "ERROR Off"]]);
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
      "operation FAILED: No shell",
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

  await t.step("rollouts update firmware, software and configuration, and register devices", async () => {
    quirks.decideOperation = undefined;
    const run = async (words, given) => {
      const { all } = await agent.execute((await scriptsFor(words, given))[0]());
      assert.match(all, /^Applied[^]*Wave 1: \d+ done/);
      return all;
    };
    const pumps = devicesOf(tenant).filter(({ name }) => name.startsWith("Pump"));
    const [offline, ...online] = pumps;
    for (const { id } of pumps) fleet.setOnline(id, id !== offline.id);
    assert.ok(
      (await run("recipe firmware fleet", { name: "pump-firmware", version: "2.2.0", soak: "1ms" })).includes(
        offline.name,
      ),
    );
    assert.deepEqual(pumps.filter((pump) => pump.c8y_Firmware.version === "2.2.0"), online);

    const body = { name: "new-firmware", type: "c8y_Firmware", c8y_Filter: { type: "factory_Oven" } };
    await agent.execute(
      `await cumulocity.request(${JSON.stringify({ method: "POST", path: "/inventory/managedObjects", body })})`,
    );
    const [ofNoVersions] = await scriptsFor("recipe firmware fleet", {
      name: body.name,
      version: "2.2.0",
      soak: "1ms",
    });
    assert.match(
      (await agent.execute(ofNoVersions(), { dryRun: true })).all,
      /^new-firmware has no version 2.2.0/,
    );

    const deviceIds = online.map(({ id }) => id);
    state.operations.length = 0;
    for (const pump of online) pump.c8y_SupportedOperations.push("c8y_SoftwareUpdate");
    await run("recipe software", { deviceIds, name: "agent", version: "2", url: "https://example.com/agent" });
    await run("recipe configuration", { deviceIds, config: "interval=30" });
    const commands = state.operations.filter((each) => each.deviceId === deviceIds[3])
      .map((each) => Object.keys(each).find((key) => key.startsWith("c8y_")));
    assert.deepEqual(commands, ["c8y_SoftwareUpdate", "c8y_Configuration", "c8y_Restart"]);

    const rows = ["A", "B", "C"].map((serial) => ({ name: `Meter ${serial}`, serial }));
    await run("recipe bulk creation", { rows: rows.slice(1, 2) });
    const sheet = [...rows, { name: "Meter C again", serial: "C" }, { name: "Meter D", serial: "" }];
    assert.match(await run("recipe bulk creation", { rows: sheet }), /existing.*B\nrepeated.*C\n.*\n.*Meter D/);
    const meters = devicesOf(tenant).map(({ name }) => name).filter((name) => name.startsWith("Meter "));
    assert.deepEqual(meters.sort(), rows.map(({ name }) => name));
  });
});
