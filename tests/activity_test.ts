import assert from "node:assert/strict";
import { parse } from "csv-parse/sync";
import { beginWrite, saveCall, settleOutcomes } from "../src/audit/mod.ts";
import { manifestFor } from "../src/platforms/cumulocity/microservice/manifest.ts";
import { startPlatform, startTenant } from "../src/simulator/mod.ts";
import { Store } from "../src/store/mod.ts";
import { connect, writesTo } from "./support/agent.ts";
import { browser, openBrowser } from "./support/browser.ts";
import { devicesOf, groupOf, put, restartAll, send } from "./support/fleet.ts";
import { stallRestart } from "./support/held_writes.ts";
import { testWith } from "./support/needs.ts";
import { signedIn, visitor } from "./support/oauth.ts";
import { freshDatabase, postgres } from "./support/postgres.ts";
import { cli, scratch, startServer, until } from "./support/program.ts";

const MARKUP = `<img src=x onerror="alert(1)">`;
const FORMULA = `=HYPERLINK("x","y")`;
const SECRETS = /old-secret|kept-secret|new-secret/;
const runsIn = ({ html }) => [...html.matchAll(/href="[^"]*\/activity\/(run_\w+)/g)].map(([, id]) => id);
const read = ({ id }) => `await cumulocity.request({ path: "/inventory/managedObjects/${id}" });`;

async function checkActivity(t, databaseUrl) {
  await using tenant = await startTenant();
  using home = scratch();
  const options = { tenant, home: home.path, env: { MC8YP_DATABASE_URL: databaseUrl, TZ: "UTC" } };
  const args = ["--allow-writes", "--approver-role", "Admins", "-r", "/audit/**"];
  await using server = await startServer({ ...options, args });
  await using store = new Store({ home: home.path, databaseUrl });
  await using chromium = await openBrowser({ timezoneId: "Asia/Tokyo" });
  const { page } = chromium;
  const { admin, operator } = tenant.accounts;
  const agentOf = (account) =>
    connect({ tenant, account, url: `${server.url}/mcp`, headers: { "user-agent": "test-client 1.0" } });
  await using agent = await agentOf(admin);
  await using colleague = await agentOf(operator);
  const [boss, worker] = await Promise.all([admin, operator].map((account) => signedIn(server.url, account)));
  const activity = `${server.url}/activity`;
  const found = async (fields, person = boss) =>
    runsIn(await person.open(`${activity}?${new URLSearchParams(fields)}`));
  const latest = async () => (await found({}))[0];
  const ran = (by, script) => by.execute(script).then(latest);
  const [pump, fan, oven, press, mixer] = devicesOf(tenant);
  Object.assign(pump, { name: FORMULA, acme_Link: { interval: 60, password: "old-secret", token: "kept-secret" } });
  fan.name = MARKUP;

  const decided = async (script, intent) => {
    const { plan } = await agent.execute(script);
    if (intent) await boss.submit(`${server.url}/approvals/${plan}`, { intent });
    return latest();
  };
  const runs = {
    read: await ran(agent, read(oven)),
    refused: await ran(agent, `await cumulocity.request({ path: "/audit/auditRecords" })`),
    failed: await ran(agent, "null.x"),
    partial: await ran(agent, put(press.id, { note: "Oiled" }) + "null.x"),
    rejected: await decided(restartAll([mixer]), "reject"),
    pending: await decided(restartAll([mixer, oven, press, fan])),
    approved: await decided(
      `await cumulocity.request({ method: "DELETE", path: "/inventory/managedObjects/${mixer.id}" })`,
      "approve",
    ),
    theirs: await ran(colleague, put(oven.id, { note: "Cleaned" })),
    unasked: await ran(
      agent,
      `const link = (${read(pump).slice(0, -1)}).acme_Link;
      await cumulocity.request({ method: "PUT", path: "/inventory/managedObjects/${pump.id}",
        body: { acme_Link: { ...link, interval: 30, password: "new-" + "secret" } } });\n` +
        put(fan.id, { name: "Fan 1" }),
    ),
  };
  await agent.query("1");
  await until(async () => (await found({ outcome: "done" })).includes(runs.approved));
  const named = (ids) => ids.map((id) => Object.keys(runs).find((name) => runs[name] === id) ?? id).join(" ");

  await t.step("every run is listed with what became of it, and tenant text stays text", async () => {
    await page.goto(activity);
    await chromium.signIn(admin);
    await chromium.sees("Times are in Asia/Tokyo");
    assert.equal(named(await found({})), Object.keys(runs).reverse().join(" "));
    const text = await chromium.text();
    assert.match(
      text,
      /Update object × 2 Done =HYPERLINK.*sent unasked.* Waiting .* and 1 more.* Rejected.* Partly done.* Failed.* Refused.* No writes/,
    );
    assert.match(text, /approved by admin on the approvals page/);
    assert.ok(text.includes(MARKUP), text);
    assert.equal(await page.locator("img").count(), 0);
    await chromium.shoot("activity");
  });

  await t.step("each filter narrows it, on the page and in mc8yp audit, also once outcomes are stored", async () => {
    const expected = [
      [{ outcome: "done" }, "unasked theirs approved"],
      ...["partial", "rejected", "pending", "refused", "failed"].map((outcome) => [{ outcome }, outcome]),
      [{ outcome: "ok" }, "read"],
      [{ user: " OPERATOR" }, "theirs"],
      [{ device: oven.name.toUpperCase() }, "theirs pending read"],
      [{ device: oven.id, show: "change" }, "theirs pending"],
      [{ device: oven.id, user: "admin", outcome: "ok" }, "read"],
      [{ device: mixer.name }, "approved pending rejected"],
      [{ device: MARKUP }, "unasked pending"],
      [{ device: "fan 1" }, "unasked pending"],
      [{ client: "TEST-client", outcome: "failed" }, "failed"],
      [{ client: "another" }, ""],
    ];
    for (const _ of ["by their plans", "as stored"]) {
      for (const [fields, names] of expected) assert.equal(named(await found(fields)), names, JSON.stringify(fields));
      await settleOutcomes(store);
    }
    const { stdout } = await cli(["audit", "--client", "test", "--outcome", "Done", "--user", "admin"], options);
    assert.deepEqual(stdout.match(/run_\w+/g), [runs.approved, runs.unasked]);
    assert.match(stdout, /execute +held +done +admin on the approvals page/);
    const wrong = await boss.open(`${activity}?from=yesterday`);
    assert.deepEqual([wrong.status, /Cannot read the day/.test(wrong.text)], [400, true]);
  });

  await t.step("without the role nobody sees another's, and nobody sees another tenant's", async () => {
    const call = { id: "run_abroad", at: Date.now(), client: "test-client 1.0", tool: "execute", status: "failed" };
    await saveCall(store, { url: tenant.url, tenantId: "t2", user: "admin" }, { ...call, requests: [] }, [oven.id]);
    for (const fields of [{}, { device: oven.name }, { client: "test" }, { outcome: "done" }]) {
      assert.equal(named(await found(fields, worker)), "theirs");
      assert.ok(!(await found(fields)).includes(call.id));
    }
    assert.deepEqual(await found({ user: "admin" }, worker), []);
    assert.deepEqual([...new Set((await worker.open(`${activity}/export.csv`)).html.match(/run_\w+/g))], [runs.theirs]);
    assert.equal((await worker.open(`${activity}/${runs.unasked}`)).status, 404);
    assert.equal((await boss.open(`${activity}/${call.id}`)).status, 404);
    assert.doesNotMatch((await visitor().open(`${activity}/export.csv`)).html, /run_/);
    const theirs = await boss.open(`${activity}/${runs.theirs}`);
    assert.match(theirs.text, /Only operator can undo it.*Cleaned/);
    assert.match((await boss.submit(`${activity}/${runs.theirs}`, { undo: "run" })).text, /not your run/);
  });

  await t.step("the export has each changed value, with no formula and no secret", async () => {
    const [download] = await Promise.all([page.waitForEvent("download"), page.getByText("Export CSV").click()]);
    const csv = await Deno.readTextFile(await download.path());
    const rows = parse(csv, { columns: true, bom: true });
    assert.equal(named([...new Set(rows.map(({ run }) => run))]), Object.keys(runs).reverse().join(" "));
    assert.deepEqual(rows.slice(0, 3).map(({ device, field, before, after }) => [device, field, before, after]), [
      [`'${FORMULA}`, "acme_Link.interval", "60", "30"],
      [`'${FORMULA}`, "acme_Link.password", '"[redacted]"', '"[redacted]"'],
      [MARKUP, "name", JSON.stringify(MARKUP), '"Fan 1"'],
    ]);
    assert.equal(rows.find(({ run }) => run === runs.approved).approver, "admin on the approvals page");
    assert.doesNotMatch(csv, SECRETS);
  });

  await t.step("a run is found and undone by keyboard, and shows its script, before and after", async () => {
    await page.getByLabel("Device").focus();
    await page.keyboard.type("Fan 1\n");
    await chromium.sees("Clear filters");
    await page.getByRole("link", { name: "Update object × 2" }).press("Enter");
    await chromium.sees("Only those to Fan 1");
    assert.doesNotMatch(await chromium.text(), /acme_Link\.interval/);
    await page.getByRole("link", { name: "Show all" }).press("Enter");
    await chromium.sees("acme_Link.interval");
    assert.match(
      await chromium.text(),
      /acme_Link.interval 60 → 30 acme_Link.password "\[redacted\]".*Script const link =/,
    );
    assert.doesNotMatch(await page.content(), SECRETS);
    await chromium.shoot("activity_run");
    await page.setViewportSize({ width: 380, height: 720 });
    await page.emulateMedia({ colorScheme: "dark" });
    assert.equal(await page.evaluate("document.documentElement.scrollWidth"), 380);
    await chromium.shoot("activity_run_phone_dark");

    const sent = writesTo(tenant).length;
    const clicks = await Promise.all([1, 2, 3].map(() => boss.submit(`${activity}/${runs.unasked}`, { undo: "run" })));
    await page.getByRole("button", { name: "Undo this run" }).press("Enter");
    await page.waitForURL(/approvals\/plan_/);
    assert.deepEqual(clicks.map(({ location }) => location), Array(3).fill(page.url()));
    assert.equal(writesTo(tenant).length, sent);
    await boss.submit(page.url(), { intent: "approve" });
    await until(async () => /Undo: Update object × 2 Done/.test((await boss.open(`${activity}/${runs.unasked}`)).text));
    const objects = tenant.state.managedObjects;
    assert.deepEqual([objects.get(pump.id).acme_Link.password, objects.get(fan.id).name], ["old-secret", MARKUP]);
    assert.doesNotMatch((await boss.open(`${activity}/${await latest()}`)).html, SECRETS);
    assert.equal((await boss.submit(`${activity}/${runs.unasked}`, { undo: "run" })).location, page.url());
    press.note = "Changed by hand";
    const refused = await boss.submit(`${activity}/${runs.partial}`, { undo: "run" });
    assert.match(refused.text, /No plan was made.*note changed since/);

    await page.getByRole("link", { name: "Activity" }).click();
    await chromium.sees("Times are in Asia/Tokyo");
    assert.equal(await page.evaluate("document.documentElement.scrollWidth"), 380);
    await chromium.shoot("activity_phone_dark");
    assert.deepEqual(chromium.complaints, []);
  });

  await t.step("one change is undone alone, but never under a later change of the same run", async () => {
    const objects = tenant.state.managedObjects;
    const notes = () => [oven, fan].map(({ id }) => objects.get(id).note);
    const run = await ran(
      agent,
      put(oven.id, { note: "A" }) + put(fan.id, { note: "B" }) + put(oven.id, { note: "C" }),
    );
    const buttons = page.getByRole("button", { name: "Undo this change" });
    await page.goto(`${activity}/${run}?zone=UTC`);
    await buttons.first().click();
    await chromium.sees("note changed since");
    await buttons.nth(1).dblclick();
    await page.waitForURL(/approvals\/plan_/);
    await boss.submit(page.url(), { intent: "approve" });
    await until(() => notes()[1] === undefined);
    assert.deepEqual(notes(), ["C", undefined]);
    await page.goto(`${activity}/${run}?zone=UTC`);
    assert.deepEqual([await buttons.count(), await page.locator("dt", { hasText: "Undo" }).count()], [2, 1]);
    await page.setViewportSize({ width: 1000, height: 720 });
    await chromium.shoot("activity_one_undone");
  });

  await t.step(
    "a run names the devices that it changes, and is found by those that it reaches in a group",
    async () => {
      await ran(agent, [pump, oven, press].map(read).join("") + put(fan.id, { note: "Read the others" }));
      assert.match((await boss.open(activity)).text, /\d\d Update object Done &lt;img[^,]*&gt; admin in/);
      const group = groupOf(tenant, oven.id);
      const operation = { groupId: group, startDate: "2099-01-01T00:00:00Z", creationRamp: 1 };
      const run = await decided(
        send("POST", "/devicecontrol/bulkoperations", { ...operation, operationPrototype: { c8y_Restart: {} } }),
        "approve",
      );
      const device = new URLSearchParams({ device: oven.name });
      assert.equal((await found(device))[0], run);
      await until(async () =>
        /Only those to.* Bulk operation/.test((await boss.open(`${activity}/${run}?${device}`)).text)
      );
      assert.match((await boss.open(`${activity}/export.csv?${device}`)).html, RegExp(`${run}.*Bulk operation`));
    },
  );

  await t.step("an undo waits for the run's plan to rest, and does not stand for what that sends later", async () => {
    const objects = tenant.state.managedObjects;
    const { plan } = await agent.execute(put(oven.id, { early: 1 }) + restartAll([press]) + put(fan.id, { late: 1 }));
    const [run, address] = [`${activity}/${await latest()}`, `${server.url}/approvals/${plan}`];
    const undo = async () => {
      const { location } = await boss.submit(run, { undo: "run" });
      await boss.submit(location, { intent: "approve" });
    };
    await undo();
    await until(() => objects.get(oven.id).early === undefined);
    const stall = stallRestart(tenant, 1);
    await Promise.all([boss.submit(address, { intent: "approve" }), stall.reached]);
    assert.match((await boss.submit(run, { undo: "run" })).text, /is still going on. Stop it first/);
    stall.release();
    await until(async () => /2 done/.test((await boss.open(address)).text));
    const { text } = await boss.open(run);
    assert.deepEqual(text.match(/Undo this \w+/g), ["Undo this run", "Undo this change", "Undo this change"]);
    await undo();
    await until(() => objects.get(fan.id).late === undefined);
  });

  await t.step("an undo also waits for the write that a stopped plan still has on its way", async () => {
    const { plan } = await agent.execute(put(oven.id, { first: 1 }) + restartAll([press, fan]));
    const address = `${server.url}/approvals/${plan}`;
    const stall = stallRestart(tenant, 1);
    await Promise.all([boss.submit(address, { intent: "approve" }), stall.reached]);
    await boss.submit(address, { intent: "stop" });
    const { text } = await boss.submit(address, { intent: "end-and-undo" });
    stall.release();
    assert.match(text, /No undo was made.*still on its way/);
    const location = await until(async () => (await boss.submit(address, { intent: "undo" })).location);
    await boss.submit(location, { intent: "reject" });
  });

  await t.step("a run that has not ended has all its writes, and is not under way for ever", async () => {
    const owner = { url: tenant.url, tenantId: tenant.tenantId, user: "crash" };
    const record = { method: "PUT", target: "/a", kind: "Update object", rule: "", status: "done" };
    const call = { id: "run_cut", at: Date.now(), client: "cron", tool: "execute", status: "running", requests: [] };
    await saveCall(store, owner, call, [], { writes: [{ ...record, status: "not sent" }] });
    for (const seq of [0, 1, 2]) await beginWrite(store, { callId: call.id, runId: call.id, seq, owner }, record);
    const listed = async (outcome) => (await boss.open(`${activity}?user=crash&outcome=${outcome}`)).text;
    await settleOutcomes(store);
    assert.match(await listed("running"), /Update object × 3 Under way/);
    const at = Date.now() - 3_600_000;
    await store.use(({ db }) => db.updateTable("writes").set({ at }).where("call_id", "=", call.id).execute());
    for (const _ of ["by its writes", "as stored"]) {
      assert.match(await listed("partial"), /Update object × 3 Partly done/);
      assert.match(await listed("running"), /No run matches/);
      await settleOutcomes(store);
    }
  });

  await t.step("only --unseal shows a secret in an argument, an error or an old value", async () => {
    const script = `const { acme_Link } = ${read(pump)} /* ${"long ".repeat(100)} */ throw JSON.stringify(acme_Link)`;
    await cli(["run", "--arg", "password=new-secret", "-e", script], options);
    const run = await latest();
    const audit = async (...flags) => (await cli(["audit", ...flags], options)).stdout;
    const [{ text }, printed] = [await boss.open(`${activity}/${run}`), await audit("--run", run)];
    assert.match(text, /password=\[redacted\].*interval/);
    assert.ok(printed.includes(script), printed);
    const history = JSON.stringify(await agent.value("return history({ limit: 1 })"));
    assert.doesNotMatch(text + printed + history + await audit("--json", "--run", runs.unasked), SECRETS);
    const today = new Date(Date.now() - 3_600_000).toISOString().slice(0, 10);
    const last = new Date().toISOString().slice(0, 10);
    assert.match(await audit("--json", "--unseal", "--run", run, "--since", today, "--until", last), /new-secret/);
  });

  await t.step("pages have each run of a day once, and a day is the reader's", async () => {
    const at = Date.parse(`${new Date(Date.now() - 5 * 86_400_000).toISOString().slice(0, 10)}T20:00Z`);
    const [day, next] = [at, at + 86_400_000].map((time) => new Date(time).toISOString().slice(0, 10));
    const ids = Array.from({ length: 120 }, (_, index) => `run_${1000 + index}`);
    for (const [index, id] of ids.entries()) {
      const call = { id, at: at + (index >> 5), client: "cron", tool: "execute", status: "ok", requests: [] };
      await saveCall(store, { url: tenant.url, tenantId: tenant.tenantId, user: "night" }, call, []);
    }
    await page.goto(`${activity}?from=${next}&to=${next}`);
    await chromium.sees("Times are in Asia/Tokyo");
    const seen = [];
    for (const _ of [1, 2]) {
      seen.push(...runsIn({ html: await page.content() }));
      await page.goto(await page.getByRole("link", { name: "Older" }).getAttribute("href"));
    }
    assert.deepEqual([...seen, ...runsIn({ html: await page.content() })], ids.toReversed());
    assert.deepEqual(await found({ from: day, to: day, zone: "Asia/Tokyo" }), []);
    assert.equal((await found({ from: day, to: day })).length, 50);
  });
}

testWith(browser, "the activity page, in SQLite", (t) => checkActivity(t));

testWith([browser, postgres], "the activity page, in PostgreSQL", async (t) => {
  await using database = await freshDatabase();
  await checkActivity(t, database.url);
});

testWith(browser, "behind the microservice's proxy a run is found, exported and undone", async () => {
  const manifest = manifestFor("1.0.0");
  await using platform = await startPlatform({ manifest, tenants: [{ devices: 8 }] });
  await using server = await startServer({ env: { ...platform.env, HOST: "127.0.0.1" } });
  await using chromium = await openBrowser();
  platform.routeTo(server.url);
  const [{ page }, [tenant], base] = [chromium, platform.tenants, `${platform.url}/service/${manifest.contextPath}`];
  await using agent = await connect({ tenant, url: `${base}/mcp` });
  const [{ id, name }] = devicesOf(tenant);
  const { plan } = await agent.execute(put(id, { name: "Renamed" }));
  const { user: username, password } = tenant.accounts.admin;
  const form = { grant_type: "PASSWORD", username, password };
  const login = await fetch(`${platform.url}/tenant/oauth?tenant_id=${tenant.tenantId}`, {
    method: "POST",
    body: new URLSearchParams(form),
  });
  const cookies = login.headers.getSetCookie().map((line) => line.split(/[=;]/));
  await page.context().addCookies(cookies.map(([name, value]) => ({ name, value, url: platform.url })));
  const approveFor = async (name) => {
    await page.getByRole("button", { name: /^Approve/ }).click();
    await chromium.sees("1 done");
    assert.equal(tenant.state.managedObjects.get(id).name, name);
  };
  await page.goto(`${base}/approvals/${plan}`);
  await approveFor("Renamed");
  await page.goto(`${base}/activity?zone=UTC`);
  await page.getByLabel("Device").fill(name);
  await chromium.press("Filter");
  await chromium.sees("Clear filters");
  const [download] = await Promise.all([page.waitForEvent("download"), page.getByText("Export CSV").click()]);
  assert.match(await Deno.readTextFile(await download.path()), /done,,name,.*Renamed/);
  await page.getByRole("link", { name: "Update object" }).click();
  await chromium.press("Undo this change");
  await approveFor(name);
  assert.deepEqual(chromium.complaints, []);
});
