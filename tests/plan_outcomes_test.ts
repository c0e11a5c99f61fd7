/** What a plan says: to the approver before it is sent, and to the agent afterwards. */
import assert from "node:assert/strict";
import { globSync, readFileSync } from "node:fs";
import { startTenant } from "../src/simulator/mod.ts";
import { approve, connect, writesTo } from "./support/agent.ts";
import { put, restartAll, send } from "./support/fleet.ts";
import { restartsAt } from "./support/held_writes.ts";
import { atWrite, connectWithPerson, onlineDevices, RETRY, SKIP, YES } from "./support/plans.ts";
import { cli, until } from "./support/program.ts";

const OPERATIONS = "/devicecontrol/operations";
const command = ({ id }, text) => send("POST", OPERATIONS, { deviceId: id, c8y_Command: { text } });
const sleep = (timeMs) => `await new Promise((resolve) => setTimeout(resolve, ${timeMs}));`;
const loginPage = () => new Response("<html>Please sign in</html>", { headers: { "content-type": "text/html" } });

Deno.test("a plan's outcomes are honest", async (t) => {
  const rows = [{ site: "Hamburg", total: 7 }];
  const applications = [{ name: "reports", handler: () => Response.json({ rows }) }];
  await using tenant = await startTenant({ devices: 20, operationDelayMs: 0, applications });
  await using agent = await connectWithPerson({ tenant });
  const devices = onlineDevices(tenant);
  const step = (name, work) => t.step(name, () => (tenant.requests.length = 0, work()));
  const outcomeOf = async (code, answer) => {
    const { plan } = await agent.plan(code);
    if (answer) atWrite(tenant, 1, answer);
    return { ...await agent.finish(plan, YES), statuses: await agent.statuses(plan) };
  };

  await step("one service's 401 fails its step, and does not count as the end of the credential", async () => {
    const { text, statuses } = await outcomeOf(
      restartAll(devices.slice(0, 2)),
      () => new Response(null, { status: 401 }),
    );
    assert.deepEqual(statuses, ["failed", "not sent"], text);
  });

  await step("a proxy's login page is neither a success nor an empty list", async () => {
    const { text, statuses } = await outcomeOf(restartAll(devices.slice(0, 3)), loginPage);
    assert.match(text, /is paused[^]*web page/);
    assert.deepEqual(statuses, ["unknown", "not sent", "not sent"]);
    const remove = tenant.intercept(loginPage);
    const read = await agent.execute(`(await cumulocity.request({ path: "/alarm/alarms" })).alarms?.length ?? 0`);
    remove();
    assert.ok(read.isError && /web page/.test(read.text), read.text);
  });

  await step("a write that is answered 500 may have been stored, and is not sent again unasked", async () => {
    const broken = async (_request, next) => (await next(), new Response(null, { status: 500 }));
    const { plan, statuses } = await outcomeOf(restartAll(devices.slice(0, 2)), broken);
    assert.deepEqual(statuses, ["unknown", "not sent"]);
    assert.match((await agent.finish(plan, YES)).text, /^Finished.*1 unknown.*1 done/);
    assert.match(agent.questions.at(-1).message, /TWICE/);
    assert.deepEqual(restartsAt(tenant), [devices[0].id, devices[1].id]);
  });

  await step("whatever comes of its retry, the report says that the first try may have happened", async () => {
    const { plan } = await outcomeOf(restartAll(devices.slice(0, 1)), () => new Response(null, { status: 504 }));
    atWrite(tenant, 1, () => new Response(null, { status: 422 }));
    assert.match((await agent.finish(plan, RETRY)).text, /1\. failed.*an earlier try may have happened/);
    assert.match((await agent.finish(plan, SKIP)).text, /1\. skipped.*an earlier try may have happened/);
  });

  await step("a delete that is answered 202 is done only once its target is gone", async () => {
    const { id } = devices.pop();
    const { plan } = await agent.plan(send("DELETE", `/inventory/managedObjects/${id}`));
    atWrite(tenant, 1, () => new Response(null, { status: 202 }));
    assert.match((await agent.apply(plan, YES)).text, /^Sent plan_.*1 sent \(not confirmed yet\)/);
    tenant.state.managedObjects.delete(id);
    assert.match((await agent.finish(plan)).text, /^Applied[^]*it is gone/);
  });

  await step("failures inside a 207, or a bulk registration's 201, are failures", async () => {
    const mixed = () => Response.json({ results: [{ status: 201 }, { status: 409 }] }, { status: 207 });
    const batch = await outcomeOf(send("POST", "/service/reports/batch", { items: [1, 2] }), mixed);
    assert.match(batch.text, /1\. failed.*parts of it failed \(409\)/);
    const registration = await outcomeOf(
      send("POST", "/devicecontrol/bulkNewDeviceRequests", {
        file: { filename: "new.csv", type: "text/csv", data: "ID;CREDENTIALS\nnew-1;Long-enough-1\nnew-2;" },
      }),
      () => {
        const failedCreationList = [{ deviceId: "new-2", failureReason: "No credentials" }];
        return Response.json({ numberOfAll: 2, numberOfFailed: 1, failedCreationList }, { status: 201 });
      },
    );
    assert.match(registration.text, /1\. failed.*1 of 2 rows failed.*new-2: No credentials/);
  });

  await step("the platform's answer reaches the agent, in the report and in result()", async () => {
    const { text, plan } = await outcomeOf(send("POST", "/service/reports/query", { sql: "select 1" }));
    assert.ok(text.includes(JSON.stringify({ rows })), text);
    assert.deepEqual((await agent.steps(plan))[0].answer, { rows });
  });

  await step("an operation is done when its device says so, and the report names the device", async () => {
    const device = devices.find((each) => each.c8y_SupportedOperations.includes("c8y_Command"));
    tenant.quirks.decideOperation = () => ({ status: "PENDING" });
    const { plan } = await agent.plan(command(device, "uptime"));
    const { text } = await agent.apply(plan, YES);
    tenant.quirks.decideOperation = undefined;
    assert.ok(text.includes(`1. sent: POST ${OPERATIONS} on ${device.name}`) && !/\bdone\b/.test(text), text);
    Object.assign(tenant.state.operations.at(-1), { status: "SUCCESSFUL", c8y_Command: { result: "up 3 days" } });
    assert.match((await agent.finish(plan)).text, /^Applied[^]*up 3 days/);
    const [{ status, device: name, result }] = await agent.steps(plan);
    assert.deepEqual([status, name, result.c8y_Command.result], ["done", device.name, "up 3 days"]);
  });

  await step("a device's failure pauses the plan, and a retry sends only that step again", async () => {
    const three = devices.slice(3, 6);
    tenant.quirks.decideOperation = ({ deviceId }) =>
      deviceId === three[2].id ? { status: "FAILED", failureReason: "Low battery" } : undefined;
    const { plan, text } = await outcomeOf(restartAll(three));
    tenant.quirks.decideOperation = undefined;
    assert.match(text, /is paused[^]*3\. failed.*the device reports: Low battery/);
    assert.match((await agent.finish(plan, RETRY)).text, /^Applied.*3 done/);
    assert.deepEqual(restartsAt(tenant), [...three, three[2]].map(({ id }) => id));
  });

  await step("a failed creation takes the steps that need its id with it, and no others", async () => {
    const { plan } = await outcomeOf(
      `const group = ${send("POST", "/inventory/managedObjects", { name: "Line 9", c8y_IsDeviceGroup: {} })}
      const part = await cumulocity.request({ method: "POST", path: "/inventory/managedObjects", body: { line: group.id } });
      ${put(devices[0].id, { visited: true })}
      await cumulocity.request({ method: "PUT", path: "/inventory/managedObjects/" + part.id, body: { name: "Part" } });`,
      () => Response.json({ message: "No" }, { status: 422 }),
    );
    assert.match((await agent.finish(plan, SKIP)).text, /^Finished[^]*2\. skipped.*result of step 1[^]*of step 2/);
    assert.deepEqual(await agent.statuses(plan), ["skipped", "skipped", "done", "skipped"]);
    assert.equal(writesTo(tenant).length, 2);
  });

  await step("a plan says which of its steps were already sent in the last day", async () => {
    const some = devices.slice(8, 11);
    assert.doesNotMatch((await agent.plan(restartAll(some))).text, /ALREADY SENT/);
    await outcomeOf(restartAll(some.slice(1)));
    assert.match((await agent.plan(restartAll(some))).text, /2 steps \(2, 3\) of 3 were ALREADY SENT in the last day/);
  });

  await step("an applied run's value is not called provisional, and has the real ids", async () => {
    await using eager = await connect({ tenant, elicit: approve });
    const { all } = await eager.execute(
      `const { id } = ${send("POST", "/inventory/managedObjects", { name: "N" })} id`,
    );
    assert.match(all, new RegExp(`^Applied[^]*\\n"?${[...tenant.state.managedObjects.keys()].at(-1)}"?$`));
    assert.doesNotMatch(all, /Provisional|new_mc8yp/);
  });

  await step("undoing a bulk operation withdraws its pending operations, and says what stays", async () => {
    tenant.quirks.decideOperation = () => ({ status: "PENDING" });
    const startDate = new Date().toISOString();
    const bulk = { groupId: tenant.accounts.siteUser.siteId, startDate, creationRamp: 0.001 };
    const { plan, run } = await agent.plan(
      send("POST", "/devicecontrol/bulkoperations", { ...bulk, operationPrototype: { c8y_Restart: {} } }),
    );
    await agent.apply(plan, YES);
    await until(() => tenant.state.bulkOperations.at(-1).status === "COMPLETED");
    const [finished, ...pending] = tenant.state.operations.filter(({ bulkOperationId }) => bulkOperationId);
    finished.status = "SUCCESSFUL";
    const undo = await agent.plan(`await cumulocity.undo("${run}")`);
    assert.match(undo.text, /This is the undo of run_.*1 device had begun or finished it/);
    assert.match((await agent.finish(undo.plan, YES)).text, /^Applied/);
    assert.deepEqual(new Set(pending.map(({ status }) => status)), new Set(["FAILED"]));
    assert.equal(finished.status, "SUCCESSFUL");
  });
});

Deno.test("the approver reads all that the script supplied, and no condition of it vanishes", async (t) => {
  await using tenant = await startTenant({ devices: 20, operationDelayMs: 0 });
  await using agent = await connectWithPerson({ tenant });
  const devices = onlineDevices(tenant);
  const [device] = devices;

  await t.step("texts that look like secrets are shown, unless they come from the platform", async () => {
    device.setup = { password: "the-old-one" };
    const texts = ["TOKEN_TTL=60 /opt/agent/factory-reset --all", "mqtt.password=\nreboot=now"];
    const setup = { password: "the-new-one", pin: 17, bypassWatchdog: "OFF" };
    const { plan } = await agent.plan(texts.map((text) => command(device, text)).join("") + put(device.id, { setup }));
    await agent.apply(plan);
    const { stdout } = await cli(["plans", "show", plan], { home: agent.home });
    for (const shown of [agent.questions.at(-1).message, stdout]) {
      for (const part of [texts[0], "reboot=now", "the-new-one", "17", '"OFF"']) assert.ok(shown.includes(part), part);
      assert.ok(!shown.includes("the-old-one"));
    }
  });

  await t.step("passwords in commands are sealed in the store, and the script is kept whole", async () => {
    const lines = ["mysql -pHunter2x", "curl -u ann:Hunter2x host", "sshpass -p Hunter2x ssh host"];
    const code = `// first pass\n${lines.map((line) => command(device, line)).join("\n")}`;
    tenant.quirks.decideOperation = ({ c8y_Command }) => ({
      status: "FAILED",
      failureReason: `No: ${c8y_Command.text}`,
    });
    const { plan, run } = await agent.plan(code);
    await agent.finish(plan, YES);
    tenant.quirks.decideOperation = undefined;
    const audit = async (...args) => (await cli(["audit", ...args], { home: agent.home })).stdout;
    const files = globSync(`${agent.home}/mc8yp.db*`).map((file) => readFileSync(file, "latin1"));
    assert.deepEqual(
      [...files, await audit(), await audit("--json")].filter((text) => /Hunter2x/.test(text)).length,
      0,
    );
    assert.equal(JSON.parse(await audit("--json", "--unseal", "--run", run))[0].script, code);
  });

  await t.step("a script that catches its errors is told that the plan will not", async () => {
    const tries = devices.slice(0, 3).map((each) => `try { ${restartAll([each])} } catch { failed.push(1) }`);
    const { plan, all } = await agent.plan(`const failed = []; ${tries.join("")} return { failed }`);
    assert.match(all, /handles errors itself.*pauses at the first step that fails[^]*Provisional/);
    atWrite(tenant, 2, () => new Response(null, { status: 422 }));
    await agent.finish(plan, YES);
    await agent.finish(plan, SKIP);
    assert.deepEqual(await agent.statuses(plan), ["done", "skipped", "done"]);
  });

  await t.step("a hand-made canary is refused, even if the script catches that", async () => {
    const { text, plan, isError } = await agent.execute(`${restartAll(devices.slice(0, 5))} ${sleep(20)}
      const { operations } = await cumulocity.request({ path: "${OPERATIONS}", query: { status: "FAILED" } });
      try { ${restartAll(devices.slice(5, 12))} } catch {}`);
    assert.match(text, /No plan was made.*waits, reads/);
    assert.deepEqual([plan, isError], [undefined, true]);
  });

  await t.step("a decision that rests on an outdated read is shown", async () => {
    const { text } = await agent.plan(`${put(device.id, { mode: "a" })}
      const { mode } = ${send("GET", `/inventory/managedObjects/${device.id}`)}
      if (mode !== "a") { ${restartAll([device])} }`);
    assert.match(text, /Before step 2 the script read GET \/inventory/);
  });

  await t.step("a wait between writes is shown and kept, even when the step after it is left out", async () => {
    const { plan, text } = await agent.plan(
      `const { id } = ${send("POST", "/inventory/managedObjects", {})} ${put(device.id, { valve: "open" })} ${
        sleep(400)
      }
      await cumulocity.request({ method: "PUT", path: "/inventory/managedObjects/" + id, body: { a: 1 } }); ${
        sleep(400)
      }
      ${put(device.id, { valve: "shut" })}`,
    );
    assert.match(text, /after a wait of 0\.4 s/);
    atWrite(tenant, 1, () => new Response(null, { status: 422 }));
    await agent.finish(plan, YES);
    const times = [];
    const remove = tenant.intercept((request, next) => (request.method === "PUT" && times.push(Date.now()), next()));
    await agent.finish(plan, SKIP).finally(remove);
    assert.ok(times.length === 2 && times[1] - times[0] >= 790, String(times));
  });
});

Deno.test("a loop of read and write that runs out of time is told of a better way", async () => {
  await using tenant = await startTenant({ devices: 4 });
  await using agent = await connect({ tenant, args: ["--timeout", "4"] });
  const [{ id }] = onlineDevices(tenant);
  await until(async () => !(await agent.execute("1")).isError);
  const { all } = await agent.execute(
    `for (;;) { ${send("GET", `/inventory/managedObjects/${id}`)} ${put(id, { a: 1 })} ${sleep(50)} }`,
  );
  assert.match(all, /took longer than 4 s[^]*(paginate|rollout)/);
});
