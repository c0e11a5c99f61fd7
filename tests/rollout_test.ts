import assert from "node:assert/strict";
import { writesTo } from "./support/agent.ts";
import { put } from "./support/fleet.ts";
import { restartsAt } from "./support/held_writes.ts";
import { cli, until } from "./support/program.ts";
import { change, onlineDevices, operation, reported, rolloutOf, team } from "./support/rollouts.ts";

const idsOf = (devices) => devices.map(({ id }) => id);
const firmware = (version) => ({ c8y_Firmware: { name: "fw", version, url: "https://example.com/fw" } });

Deno.test("a rollout goes in waves, and halts by itself", async (t) => {
  await using world = await team();
  const { tenant, agent, questions, lastOperationOf } = world;
  const devices = onlineDevices(tenant).slice(0, 20);
  const failing = (bad) =>
    tenant.quirks.decideOperation = (_, device) =>
      idsOf(bad).includes(device.id) ? { status: "FAILED", failureReason: `Disk full on ${device.name}` } : undefined;

  await t.step("no wave begins before the devices of the last have confirmed", async () => {
    const open = [];
    const remove = tenant.intercept(async (request, next) => {
      const response = await next();
      const earlier = devices.slice(0, restartsAt(tenant).length > 7 ? 7 : restartsAt(tenant).length > 2 ? 2 : 0);
      if (request.method === "POST") {
        open.push(...earlier.filter((each) => lastOperationOf(each).status !== "SUCCESSFUL"));
      }
      return response;
    });
    const { text } = await agent.send(rolloutOf(devices, operation(), { waves: [2, "25%"] })).finally(remove);
    assert.match(
      questions.at(-1),
      /Rollout of 20 items, in 3 waves of 2, 5, 13\.\nFirst wave: .*, .*\.\nIt halts at the first/,
    );
    assert.match(text, /^Applied[^]*Wave 1: 2 done\nWave 2: 5 done\nWave 3: 13 done/);
    assert.deepEqual([open, restartsAt(tenant).toSorted()], [[], idsOf(devices).toSorted()]);
    assert.deepEqual(restartsAt(tenant).slice(0, 2).toSorted(), idsOf(devices.slice(0, 2)).toSorted());
  });

  await t.step("a bad first wave halts it; a person skips its failures, and their items' other writes", async () => {
    failing(devices.slice(0, 2));
    const { text, plan, isError } = await agent.send(
      rolloutOf(devices, operation() + change({ restarted: 1 }), { waves: [2], maxFailures: 1 }),
    );
    assert.match(text, /^NOT DONE.*Halted in wave 1 of 2: 2 items failed, with 1 allowed/);
    assert.match(text, /Wave 1: 2 failed\nWave 2: 18 not started\n2 × failed: the device reports: Disk full on …/);
    assert.deepEqual([isError, writesTo(tenant).length], [true, 2]);
    await agent.decide(plan, true);
    await reported(agent, plan, /^Finished[^]*Wave 1: 2 skipped\nWave 2: 18 done/);
    assert.deepEqual(devices.map(({ restarted }) => restarted), [undefined, undefined, ...Array(18).fill(1)]);
    assert.equal(restartsAt(tenant).length, 20);
  });

  await t.step("failures that are allowed end only their items, which can be retried alone", async () => {
    failing([devices[5], devices[9]]);
    const { text, plan } = await agent.send(
      rolloutOf(devices, operation(), { maxFailures: "10%" }) + put(devices[0].id, { after: "rollout" }),
    );
    assert.match(text, /run to its end, but 2 steps failed[^]*Wave 1: 18 done, 2 failed/);
    assert.equal(devices[0].after, "rollout");
    failing([]);
    assert.match((await agent.decide(plan, false)).text, /^Applied[^]*Wave 1: 20 done/);
    assert.deepEqual(restartsAt(tenant).slice(20).toSorted(), idsOf([devices[5], devices[9]]).toSorted());
  });

  await t.step("a share of failures is of the waves begun, so it does not excuse a first wave", async () => {
    failing(devices.slice(0, 2));
    const { text } = await agent.send(rolloutOf(devices, operation(), { waves: [2], maxFailures: "10%" }));
    assert.match(questions.at(-1), /more than 10% of the waves begun have failed: 0 in the first wave, 2 in all/);
    assert.match(text, /Halted in wave 1/);
  });

  await t.step("a wave does not run to its end once it has halted", async () => {
    failing(devices);
    const { text } = await agent.send(rolloutOf(devices, operation(), { perMinute: 120 }));
    assert.match(text, /Halted in wave 1[^]*not started/);
    failing([]);
  });

  await t.step("a device that does not report in time fails, and its operation is withdrawn", async () => {
    tenant.fleet.setOnline(devices[1].id, false);
    const { plan } = await agent.send(
      rolloutOf([devices[1], devices[2]], operation(), { waves: [1], timeout: "0.3s" }),
    );
    await reported(agent, plan, /Halted in wave 1[^]*no report within 300ms, so it was withdrawn/);
    assert.deepEqual([lastOperationOf(devices[1]).status, restartsAt(tenant)], ["FAILED", [devices[1].id]]);
  });

  await t.step("what is pending at a halt is withdrawn, and sent again only when a person goes on", async () => {
    failing([devices[0]]);
    const { text, plan } = await agent.send(rolloutOf(devices.slice(0, 2), operation()));
    assert.match(text, /Wave 1: 1 failed, 1 withdrawn/);
    tenant.fleet.setOnline(devices[1].id, true);
    assert.equal(lastOperationOf(devices[1]).failureReason, "Withdrawn by its rollout");
    assert.match((await agent.decide(plan, true)).text, /Wave 1: 1 skipped, 1 done/);
    assert.match(questions.at(-1), /Going on sends the withdrawn steps again/);
    failing([]);
  });

  await t.step("so is what is pending at a stop; a device that had it all the same gets no second", async () => {
    tenant.fleet.setOnline(devices[1].id, false);
    const sending = agent.send(rolloutOf(devices.slice(1, 3), operation(), { waves: [1] }));
    await until(() => restartsAt(tenant).length);
    const [{ id: plan }] = JSON.parse((await cli(["plans", "list", "--json"], { home: agent.home })).stdout);
    await agent.call("apply", { plan, stop: true });
    await sending;
    await reported(agent, plan, /is stopped[^]*Wave 1: 1 withdrawn/);
    assert.equal(lastOperationOf(devices[1]).status, "FAILED");
    Object.assign(lastOperationOf(devices[1]), { status: "SUCCESSFUL", failureReason: undefined });
    assert.match((await agent.decide(plan)).text, /^Applied/);
    assert.deepEqual(restartsAt(tenant), idsOf(devices.slice(1, 3)));
    tenant.fleet.setOnline(devices[1].id, true);
  });
});

Deno.test("a rollout watches its devices", async (t) => {
  await using world = await team({ devices: 300, badFirmware: { "6.6": "alarms" } });
  const { tenant, agent } = world;
  const all = onlineDevices(tenant);
  const devices = all.slice(0, 6);

  await t.step("firmware is done when the device shows the version", async () => {
    assert.match((await agent.send(rolloutOf(devices, operation(firmware("5.0")), { waves: [1] }))).text, /^Applied/);
    const remove = tenant.intercept((_, next) => (devices[0].c8y_Firmware.version = "5.0", next()));
    const { plan } = await agent.send(rolloutOf(devices, operation(firmware("5.1")), { waves: [1], timeout: "2s" }));
    await reported(agent, plan, /Halted in wave 1[^]*reports success, but it shows firmware 5\.0/).finally(remove);
    assert.equal(restartsAt(tenant).length, 1);
  });

  await t.step("a new alarm fails its item, and an older or milder one does not", async () => {
    const options = { waves: [2], haltOnAlarm: "major", soak: "200ms" };
    tenant.fleet.raiseAlarm(devices[0].id, { type: "old", severity: "CRITICAL", text: "From before" });
    const remove = tenant.intercept((_, next) => {
      tenant.fleet.raiseAlarm(devices[1].id, { type: "mild", severity: "MINOR", text: "Mild" });
      return next();
    });
    assert.match((await agent.send(rolloutOf(devices, operation(), options)).finally(remove)).text, /^Applied/);
    const { text, plan } = await agent.send(
      rolloutOf(devices.slice(1), operation(firmware("6.6")), { ...options, waves: [1] }),
    );
    assert.match(text, /Halted in wave 1[^]*1 × new MAJOR alarm/);
    assert.equal(restartsAt(tenant).length, 1);
    await agent.decide(plan, false);
    await reported(agent, plan, /Halted in wave 2[^]*Wave 1: 1 done/);
    assert.equal(restartsAt(tenant).filter((id) => id === devices[1].id).length, 1);
  });

  await t.step("an alarm during the soak keeps the next wave back", async () => {
    const sending = agent.send(
      rolloutOf(all.slice(10, 14), change({ mode: 1 }), { waves: [1], haltOnAlarm: "MAJOR", soak: "1h" }),
    );
    await until(() => all[10].mode);
    tenant.fleet.raiseAlarm(all[10].id, { type: "hot", severity: "CRITICAL", text: "Overheating" });
    await reported(agent, (await sending).plan, /Halted in wave 1[^]*new CRITICAL alarm: Overheating/);
    assert.equal(writesTo(tenant).length, 1);
  });

  await t.step("the soak, the pace and an item's own wait are kept", async () => {
    const times = [];
    const remove = tenant.intercept((request, next) => (request.method === "PUT" && times.push(Date.now()), next()));
    const gaps = async (...rollout) => {
      times.length = 0;
      assert.match((await agent.send(rolloutOf(...rollout))).text, /^Applied/);
      return times.at(-1) - times[0];
    };
    assert.ok(await gaps(devices.slice(0, 2), change({ a: 1 }), { waves: [1], soak: "400ms" }) >= 400);
    assert.ok(await gaps(devices, change({ a: 2 }), { perMinute: 300 }) >= 600);
    const wait = "await new Promise((resolve) => setTimeout(resolve, 300));";
    assert.ok(await gaps(devices.slice(0, 1), change({ a: 3 }) + wait + change({ b: 3 })) >= 300);
    remove();
  });

  await t.step("items start only within the window", async () => {
    const now = Temporal.Now.zonedDateTimeISO("Asia/Tokyo");
    const window = (from, to) =>
      `${[from, to].map((hours) => now.add({ hours }).toPlainTime().toString().slice(0, 5)).join("–")} asia/tokyo`;
    assert.match((await agent.send(rolloutOf(devices, change({ a: 4 }), { window: window(-1, 22) }))).text, /^Applied/);
    const { text } = await agent.send(rolloutOf(devices, change({ a: 5 }), { window: window(1, -1) }));
    assert.match(text, /still being applied \(Wave 1 of 1 waits for \d\d:\d\d-\d\d:\d\d Asia\/Tokyo, from /);
    assert.deepEqual(writesTo(tenant), []);
  });

  await t.step("hundreds are watched in few requests", async () => {
    assert.match((await agent.send(rolloutOf(all, operation()))).text, /^Applied/);
    assert.ok(tenant.requests.filter(({ method }) => method === "GET").length < all.length / 2);
  });
});

Deno.test("a rollout is rehearsed", async (t) => {
  await using world = await team({}, ["--max-requests", "30"]);
  const { tenant, agent, questions } = world;
  const devices = onlineDevices(tenant).slice(0, 30);

  await t.step("each item has its own reads and ids, and one with no write is in no wave", async () => {
    const { text } = await agent.send(rolloutOf(
      devices,
      `
      const { name } = await cumulocity.request({ path: "/inventory/managedObjects/" + id });
      if (id === "${devices[0].id}") return;
      await new Promise((resolve) => setTimeout(resolve, id % 7));
      const part = await cumulocity.request({ method: "POST", path: "/inventory/managedObjects", body: { name: "Part of " + name } });
      await cumulocity.request({ method: "PUT", path: "/inventory/managedObjects/" + id, body: { part: part.id } });`,
      { waves: [1] },
    ));
    assert.match(text, /^Applied[^]*Wave 1: 1 done\nWave 2: 28 done/);
    assert.ok(questions.at(-1).includes(`First wave: ${devices[1].name}.`), questions.at(-1));
    for (const { name, part } of devices.slice(1)) {
      assert.equal(tenant.state.managedObjects.get(part).name, `Part of ${name}`);
    }
  });

  await t.step("its undo goes in the same waves", async () => {
    const { run } = await agent.send(rolloutOf(devices, change({ limit: 9 }), { waves: [3], maxFailures: 2 }));
    assert.match(
      (await agent.send(`await cumulocity.undo("${run}")`)).text,
      /^Applied[^]*Wave 1: 3 done\nWave 2: 27 done/,
    );
    assert.match(questions.at(-1), /more than 2 items have failed[^]*This is the undo of/);
    assert.ok(devices.every(({ limit }) => limit === undefined));
  });

  await t.step("what it could not keep makes no plan, and says why", async () => {
    const two = devices.slice(0, 2);
    const wrong = (options) => rolloutOf(two, operation(), options);
    const check = `await new Promise((resolve) => setTimeout(resolve, 5));
      await cumulocity.paginate({ path: "/devicecontrol/operations", query: { deviceId: "${two[0].id}" } }).toArray();`;
    const create = `cumulocity.request({ method: "POST", path: "/inventory/managedObjects", body: { name: "x" } })`;
    const scripts = [
      [wrong({ wave: [5] }), /no option "wave"\. They are { waves, maxFailures/],
      [wrong({ waves: 5 }), /waves is 5, and must be \[5, "25%"\]/],
      [wrong({ waves: [0] }), /must be \[5, "25%"\]/],
      [wrong({ maxFailures: 0.02 }), /must be 3 or "2%"/],
      [wrong({ timeout: 60 }), /must be "1h"/],
      [wrong({ soak: "ten" }), /must be "10m"/],
      [wrong({ haltOnAlarm: true }), /one of CRITICAL, MAJOR, MINOR, WARNING/],
      [wrong({ perMinute: 0 }), /a number above 0/],
      [wrong({ window: "22:00-05:00" }), /with the time zone/],
      [wrong({ window: "22:00-25:00 UTC" }), /with the time zone/],
      [`await cumulocity.rollout(5, () => {})`, /The form is rollout\(items/],
      [
        `await cumulocity.rollout(Array(31).fill(1), () => {})`,
        /may have 30 items \(--max-requests\), and these have 31/,
      ],
      [rolloutOf(two, `${operation()} if (id === "${two[1].id}") null.x`), /for items\[1\] of the rollout/],
      [`try { ${rolloutOf(two, `${operation()} null.x`)} } catch {}`, /No plan was made: the work of/],
      [rolloutOf(two, operation() + rolloutOf(two, operation())), /began inside another/],
      [
        `let made; ${
          rolloutOf(
            two,
            `const { id: shared } = await (made ??= ${create}); ${put("1", { a: 1 }).replace("1}", "shared}")}`,
          )
        }`,
        /id that another item creates/,
      ],
      [rolloutOf(two, operation() + check + change({ a: 1 })), /next write goes only when the device has confirmed/],
      [`const id = "${two[0].id}"; ${operation()} ${check} ${operation()}`, /Use cumulocity\.rollout\(/],
    ];
    for (const [script, reason] of scripts) {
      const { text, plan } = await agent.execute(script);
      assert.match(text, reason);
      assert.equal(plan, undefined, text);
    }
  });
});
