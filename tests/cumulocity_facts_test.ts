/** Where Cumulocity's documents say more than its schemas do. */
import assert from "node:assert/strict";
import { startTenant } from "../src/simulator/mod.ts";
import { approve, connect, writesTo } from "./support/agent.ts";
import { devicesOf, send } from "./support/fleet.ts";
import { cli } from "./support/program.ts";

const get = (path, query) => `return ${send("GET", path, undefined, query)}`;
const named = ({ state }, name) => state.managedObjects.values().find((object) => object.name === name);
const LAST_DAY = { dateFrom: new Date(Date.now() - 864e5), dateTo: new Date() };
const SERIES = "/measurement/measurements/series";

Deno.test("Cumulocity as it is", async (t) => {
  await using tenant = await startTenant({ devices: 600, operationDelayMs: Infinity });
  await using agent = await connect({ tenant, args: ["--pre-approve", "/**"] });
  const { state } = tenant;
  const [oven, site] = [named(tenant, "Baker's oven"), named(tenant, "Hamburg plant")];

  await t.step("our event, alarm or measurement is no sign of life from an offline device", async () => {
    const device = devicesOf(tenant).find(({ c8y_Availability }) => c8y_Availability.status === "UNAVAILABLE");
    const before = structuredClone(device.c8y_Availability);
    const report = { source: { id: device.id }, type: "note", text: "Checked", severity: "MINOR", time: new Date() };
    const paths = ["/event/events", "/alarm/alarms", "/measurement/measurements"];
    await agent.value(paths.map((path) => send("POST", path, report)).join(""));
    assert.deepEqual(device.c8y_Availability, before);
    await cli(["run", "-e", get("/alarm/alarms")], { tenant, env: { C8Y_APPLICATION_KEY: " ours " } });
    assert.equal(tenant.requests.at(-1).headers.get("x-cumulocity-application-key"), "ours");

    const { user, password } = tenant.accounts.admin;
    const headers = { authorization: `Basic ${btoa(`${user}:${password}`)}`, "content-type": "application/json" };
    await (await fetch(tenant.url + paths[0], { method: "POST", headers, body: JSON.stringify(report) })).bytes();
    assert.equal(device.c8y_Availability.status, "AVAILABLE");
  });

  await t.step("a device's one-time password is masked, and its request can still be accepted", async () => {
    const path = "/devicecontrol/newDeviceRequests";
    state.deviceRequests.push({ id: "PU-9", status: "PENDING_ACCEPTANCE", enrollmentToken: 'one-"time"-secret' });
    for (
      const code of [get(path), get(`${path}/PU-9`), `return ${send("PUT", `${path}/PU-9`, { status: "ACCEPTED" })}`]
    ) {
      const { all, isError } = await agent.execute(code);
      assert.deepEqual([isError, /PU-9/.test(all), /-secret/.test(all)], [false, true, false], all);
    }
    assert.equal(state.deviceRequests[0].status, "ACCEPTED");
    assert.match((await agent.execute(get("/devicecontrol%2FnewDeviceRequests"))).text, /--allow-secrets/);

    // An answer this long would go straight to the file.
    state.deviceRequests.push({ id: "x".repeat(2 ** 21) });
    const saved = await agent.value(`await cumulocity.request({ path: "${path}", saveAs: "requests.json" });
      return JSON.parse(files.text("requests.json")).newDeviceRequests[0].enrollmentToken`);
    assert.equal(saved, "[redacted credential]");
    const copy = await agent.execute(send("POST", path, { id: "PU-10", enrollmentToken: saved }));
    assert.match(copy.text, /Nothing was sent: it would store the text/);
    state.deviceRequests.pop();
  });

  await t.step("an attachment that is not UTF-8 is not misread in silence", async () => {
    const path = `/event/events/${state.events[0].id}/binaries`;
    const file = `{ filename: "a.txt", type: "text/plain", data: Uint8Array.of(71, 114, 246) }`;
    await agent.value(`await cumulocity.request({ method: "POST", path: "${path}", body: { file: ${file} } })`);
    assert.match((await agent.execute(get(path))).all, /is not UTF-8, so characters were lost. Give saveAs/);
    const exact = await agent.value(`await cumulocity.request({ path: "${path}", saveAs: "a.txt" });
      return files.text("a.txt", { encoding: "windows-1252" })`);
    assert.equal(exact, "Grö");
  });

  await t.step("an alarm that maintenance mode drops is not said to be done", async () => {
    const device = named(tenant, "Pump 002");
    device.c8y_RequiredAvailability = { responseInterval: -1 };
    const alarm = { source: { id: device.id }, type: "leak", text: "Leak", severity: "MAJOR", time: new Date() };
    const { all } = await agent.execute(send("POST", "/alarm/alarms", alarm));
    assert.match(all, /dropped the alarm, since its device is in maintenance/);
    assert.ok(state.alarms.every(({ type }) => type !== "leak"));
  });

  await t.step("a plan says when there are too many pending operations to find a device's", async () => {
    const { length } = state.operations;
    for (let id = 0; id < 10_000; id++) state.operations.push({ id: `${id}`, deviceId: "1", status: "PENDING" });
    const restarts = devicesOf(tenant).slice(0, 2)
      .map(({ id }) => send("POST", "/devicecontrol/operations", { deviceId: id, c8y_Restart: {} }));
    const { all } = await agent.call("execute", { code: restarts.join(""), dryRun: true });
    state.operations.length = length;
    assert.match(all, /too many pending operations/);
  });

  await t.step("a failed row of a bulk registration does not give its password back", async () => {
    const file = { filename: "a.csv", type: "text/csv", data: "ID,CREDENTIALS\nbad id,Sheet's-secret" };
    const call = { method: "POST", path: "/devicecontrol/bulkNewDeviceRequests", body: { file } };
    const { all } = await agent.execute(
      `return await cumulocity.request({ ...${
        JSON.stringify(call)
      }, headers: { "content-type": "multipart/form-data" } })`,
    );
    assert.deepEqual([/bad id/.test(all), /-secret/.test(all)], [true, false], all);
  });

  await t.step("calls that answer with secrets are refused, and the platform's plain options are not", async () => {
    for (
      const code of [
        send("POST", "/service/remoteaccess/keypair/generate", {}),
        send("PUT", "/tenant/loginOptions/OAUTH2", {}),
        send("PUT", "/tenant/loginOptions/OAUTH2/restrict", {}),
        get("/tenant/options/factory"),
        get("/tenant/options/access.control/../factory"),
      ]
    ) assert.match((await agent.execute(code)).text, /--allow-secrets|"\.\."/, code);
    const path = "/tenant/options/measurement.series.latestvalue";
    await agent.value(send("PUT", path, { "c8y_Temperature.T": "" }));
    assert.deepEqual(await agent.value(get(path)), { "c8y_Temperature.T": "" });
    assert.equal((await agent.value(get("/tenant/options/access.control/allow.origin"))).value, "*");
  });

  await t.step("an average by aggregationType is refused with the form that gives one", async () => {
    const query = { source: oven.id, ...LAST_DAY, aggregationFunction: "avg" };
    const { text } = await agent.execute(get(SERIES, { ...query, aggregationType: "HOURLY" }));
    assert.match(text, /aggregationInterval: "1h"/);
    const { values } = await agent.value(get(SERIES, { ...query, aggregationInterval: "1h" }));
    assert.deepEqual(Object.keys(Object.values(values)[0][0]), ["avg"]);
  });

  await t.step("a series that the device lacks is named, with those that it has", async () => {
    const query = { source: oven.id, ...LAST_DAY };
    const list = { path: "/measurement/measurements", query: { ...query, valueFragmentType: "c8y_Heat" } };
    for (
      const code of [
        get(SERIES, { ...query, series: ["c8y_Temperature.T", "c8y_Heat.T"] }),
        `return await cumulocity.paginate(${JSON.stringify(list)}).toArray()`,
      ]
    ) {
      assert.match(
        (await agent.execute(code)).all,
        /Notice: .*no series "c8y_Heat.*c8y_Temperature.T, c8y_Power.active/,
      );
    }
    const early = { ...query, dateFrom: "2001-01-01", dateTo: "2001-01-02", valueFragmentType: "c8y_Power" };
    assert.doesNotMatch((await agent.execute(get(list.path, early))).all, /Notice/);
  });

  await t.step("an empty answer about a group, or about no object at all, says so", async () => {
    const source = site.id;
    const quiet = devicesOf(tenant).filter(({ id }) => state.alarms.every((alarm) => alarm.source.id !== id));
    const ofQuiet = quiet.map(({ id }) => send("GET", "/alarm/alarms", undefined, { source: id })).join("\n");
    for (
      const code of [
        get("/alarm/alarms/count", { source }),
        get("/event/events", { source }),
        `${ofQuiet} return await cumulocity.paginate({ path: "/alarm/alarms", query: { source: "${source}" } }).toArray()`,
      ]
    ) {
      assert.match(
        (await agent.execute(code)).all,
        /Notice: Hamburg plant .* is a group.*withSourceAssets: true and withSourceDevices: true/,
        code,
      );
    }
    assert.match((await agent.execute(get("/alarm/alarms", { source: "OV-100003" }))).all, /"OV-100003" is not the id/);
    assert.match((await agent.execute(get("/alarm/alarms", { source: "7" }))).all, /"7" is not the id/);
    assert.doesNotMatch((await agent.execute(ofQuiet)).all, /Notice/);
    const whole = await agent.execute(get("/alarm/alarms/count", { source, withSourceAssets: true }));
    assert.ok(Number(whole.text) > 0 && !whole.all.includes("Notice"));
  });

  await t.step("an alarm count that stops at 100 says so", async () => {
    await using siteUser = await connect({ tenant, account: tenant.accounts.siteUser });
    const saved = await siteUser.execute(`cumulocity.request({ path: "/alarm/alarms/count", saveAs: "count.txt" })`);
    assert.match(saved.all, /stops at 100/);
    await using byTools = await connect({ tenant, account: tenant.accounts.siteUser, args: ["--tools", "catalog"] });
    assert.match((await byTools.call("get_alarm_alarms_count", {})).all, /^100\n[^]*stops at 100/);
    const { text, all } = await siteUser.execute(get("/alarm/alarms/count"));
    assert.deepEqual([text, /Notice: .*stops at 100/.test(all)], ["100", true]);
    assert.doesNotMatch((await agent.execute(get("/alarm/alarms/count"))).all, /Notice/);
  });

  await t.step("bulk operations are listed by several statuses", async () => {
    const path = "/devicecontrol/bulkoperations";
    const bulk = {
      groupId: site.id,
      startDate: "2100-01-01",
      creationRamp: 1,
      operationPrototype: { c8y_Restart: {} },
    };
    await agent.value(send("POST", path, bulk).repeat(3) + send("DELETE", `${path}/1`));
    state.bulkOperations[1].status = "COMPLETED";
    const query = { generalStatus: ["SCHEDULED", "CANCELED"], withDeleted: true };
    const { text, all } = await agent.execute(
      `return (await cumulocity.paginate(${JSON.stringify({ path, query })}).toArray()).map(({ id }) => id).join()`,
    );
    assert.deepEqual([text, all.includes("Notice")], ["1,3", false]);
  });

  await t.step("a delete that the tenant must refuse is not sent", async () => {
    const sent = writesTo(tenant).length;
    for (const path of ["/alarm/alarms", "/event/events", "/measurement/measurements"]) {
      assert.match((await agent.execute(send("DELETE", path, undefined, { type: "a" }))).text, /a source or a date/);
    }
    assert.equal(writesTo(tenant).length, sent);
  });
});

Deno.test("--allow-writes holds what hides alarms, publishes an object or points devices at a file", async () => {
  await using tenant = await startTenant({ firmwareRepository: true });
  await using agent = await connect({ tenant, args: ["--allow-writes"] });
  const objects = "/inventory/managedObjects";
  const [oven, firmware] = ["Baker's oven", "oven-firmware"].map((name) => `${objects}/${named(tenant, name).id}`);
  const version = `${objects}/${tenant.state.hierarchy.childrenOf(firmware.split("/").at(-1), "childAdditions")[0]}`;
  const url = "https://files.invalid/a.bin";
  const interval = (responseInterval) => ({ c8y_RequiredAvailability: { responseInterval } });
  const upload = (more) => ({ object: { name: "a.txt", type: "text/plain", ...more }, file: "a" });
  for (
    const [isHeld, method, path, body] of [
      [true, "PUT", oven, interval(-1)],
      [true, "PUT", oven, interval(0)],
      [true, "PUT", oven, interval("-30")],
      [true, "PUT", version, { c8y_Firmware: { version: "1.8.2", url } }],
      [true, "PUT", version, { c8y_Software: { url } }],
      [true, "PUT", version, { url }],
      [true, "PUT", version, { c8y_DeviceProfile: { software: [{ url }] } }],
      [true, "POST", `${firmware}/childAdditions`, { type: "c8y_FirmwareBinary", c8y_Firmware: { version: "9", url } }],
      [true, "POST", `${oven}/childAdditions`, { name: "Notes", c8y_Global: {} }],
      [true, "POST", objects, { name: "Notes", c8y_Global: {} }],
      [true, "POST", "/inventory/binaries", upload({ c8y_Global: {} })],
      [false, "PUT", oven, interval(10)],
      [false, "PUT", oven, { c8y_Firmware: { version: "2" }, manual: { url } }],
      [false, "POST", `${oven}/childAdditions`, { name: "Notes" }],
      [false, "POST", "/inventory/binaries", upload()],
    ]
  ) {
    const sent = writesTo(tenant).length;
    const { plan, all } = await agent.execute(send(method, path, body));
    assert.deepEqual([Boolean(plan), writesTo(tenant).length - sent], [isHeld, isHeld ? 0 : 1], all);
  }
});

Deno.test("an attachment is undone, unless it has been replaced", async () => {
  await using tenant = await startTenant();
  await using agent = await connect({ tenant, elicit: approve });
  const [kept, replaced] = tenant.state.events;
  const attach = ({ id }) => send("POST", `/event/events/${id}/binaries`, "Größe");
  const { run } = await agent.execute(attach(kept) + attach(replaced));
  replaced.c8y_IsBinary.length++;
  await agent.execute(`await cumulocity.undo("${run}")`);
  assert.deepEqual([...tenant.state.files.keys()], [replaced.id]);
});
