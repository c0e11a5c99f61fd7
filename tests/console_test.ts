/** The console in each setting: on stdio, for other people, behind the platform's proxy, on DC3 and over replicas. */
import assert from "node:assert/strict";
import { join } from "node:path";
import { manifestFor } from "../src/platforms/cumulocity/microservice/manifest.ts";
import { startPlatform, startTenant } from "../src/simulator/mod.ts";
import { Store } from "../src/store/mod.ts";
import { approve, connect, writesTo } from "./support/agent.ts";
import { browser, openBrowser } from "./support/browser.ts";
import { put, restartAll } from "./support/fleet.ts";
import { restartsAt, stallRestart } from "./support/held_writes.ts";
import { program, testWith } from "./support/needs.ts";
import { post, signedIn, visitor } from "./support/oauth.ts";
import { onlineDevices } from "./support/plans.ts";
import { dc3Fixture, on } from "./support/platform_fixtures.ts";
import { freshDatabase, postgres } from "./support/postgres.ts";
import { cli, inTerminal, scratch, spawn, startServer, until } from "./support/program.ts";

const linkIn = ({ text }) => /http\S+\/approvals\/plan_\w+/.exec(text)[0];
const ticketIn = (text) => /http\S+\/sign-in\S+/.exec(text)?.[0];
/** Runs a line as a person would: in a shell, at a terminal, with none of the client's variables. */
const typed = (line, options) =>
  spawn([], { wrap: () => ["script", "-qec", line, "/dev/null"], ...options, env: { MC8YP_HOME: undefined } });

testWith([browser, program("script")], "on stdio a person approves in the browser", async (t) => {
  await using tenant = await startTenant({ devices: 8 });
  await using agent = await connect({ tenant });
  await using chromium = await openBrowser();
  const { page } = chromium;
  const devices = onlineDevices(tenant);
  const held = await agent.execute(restartAll(devices.slice(0, 2)));
  const link = linkIn(held);

  await t.step("the link alone shows nothing, and neither does another account or an agent's endpoint", async () => {
    await page.goto(link);
    await chromium.signIn(tenant.accounts.operator);
    await chromium.sees("not the account with which this machine's agent works");
    const { origin } = new URL(link);
    for (const path of ["/mcp", "/api/alarm/alarms"]) assert.equal((await visitor().open(origin + path)).status, 404);
  });

  await t.step("the owner's password opens it, and the server sends the plan with no further call", async () => {
    await chromium.signIn(tenant.accounts.admin);
    await chromium.press("Approve and apply");
    await chromium.sees("2 done");
    assert.equal(restartsAt(tenant).length, 2);
    await chromium.follow("Its script and run");
    await chromium.sees("c8y_Restart");
    await chromium.follow("Activity");
    await chromium.sees("Restart device × 2");
  });

  await t.step("no credential reaches the store, not even for an undo", async () => {
    await page.goto(linkIn(await agent.execute(put(devices[0].id, { a: 1 }))));
    await chromium.press("Approve and apply");
    await chromium.press("Undo…");
    await chromium.sees("Undo: Approve 1 write?");
    await using store = new Store({ home: agent.home });
    const kept = await store.use(async ({ db }) => [
      ...await db.selectFrom("plans").select("id").where("credential", "is not", null).execute(),
      ...await db.selectFrom("logins").select("id").execute(),
    ]);
    assert.deepEqual(kept, []);
    await chromium.press("Sign out");
    await chromium.sees("Without a password");
  });

  await t.step("the command in the result works as it stands, and its address signs in once", async () => {
    const next = await agent.execute(restartAll(devices.slice(2, 3)));
    const [, line] = /they run `([^`]+)`/.exec(next.text);
    await using terminal = typed(`${line} --no-browser`);
    assert.equal(await terminal.ended, 0, terminal.stdout);
    await page.goto(ticketIn(terminal.stdout));
    await chromium.sees("Approve 1 write?");
    assert.equal((await visitor().open(ticketIn(terminal.stdout))).status, 403);

    await using other = typed(/without a browser, `([^`]+)`/.exec(next.text)[1].replace("approve", "reject"));
    assert.equal(await other.ended, 0, other.stdout);
    await chromium.sees("Rejected by");
  });

  await t.step("a pipe gets no address, and one from another store does not sign in", async () => {
    const piped = await cli(["console", link], { home: agent.home });
    assert.match(piped.stderr, /this is not a terminal/);
    assert.equal(ticketIn(piped.stderr + piped.stdout), undefined);
    const { screen } = await inTerminal(["console", link, "--no-browser"], []);
    assert.match((await visitor().open(ticketIn(screen))).text, /same MC8YP_HOME/);
  });

  await t.step("by itself the command serves a console, with the terminal's credential", async () => {
    await agent.execute(restartAll(devices.slice(3, 4)));
    const wrap = (line) => ["script", "-qec", `exec ${line.join(" ")}`, "/dev/null"];
    await using own = spawn(["console", "--no-browser"], { tenant, home: agent.home, wrap });
    await page.goto(await until(() => own.stdout.includes("Ctrl-C") && ticketIn(own.stdout)));
    await chromium.follow("Restart device × 1");
    await chromium.press("Approve and apply");
    await chromium.sees("1 done");
    await own.type("\x03");
    assert.equal(await own.ended, 0);
    assert.deepEqual(chromium.complaints, []);
  });
});

Deno.test("commands are called mc8yp only where that is this installation", async () => {
  const { commandOf } = await import("../src/app/command.ts");
  using folder = scratch();
  const [own, other] = ["my tools/own", "other/mc8yp"].map((name) => join(folder.path, name));
  for (const file of [own, other]) {
    await Deno.mkdir(join(file, ".."));
    await Deno.writeTextFile(file, "");
  }
  await Deno.symlink(own, join(folder.path, "mc8yp"));
  const commandWith = (PATH) => commandOf({ installation: { self: [own] }, variables: { PATH } });
  assert.equal(commandWith(folder.path), "mc8yp");
  assert.equal(commandWith(`${join(other, "..")}:${folder.path}`), `'${own}'`);
});

for (const [transport, era] of [["stdio", "legacy"], ["stdio", "modern"], ["http", "modern"]]) {
  Deno.test(`a client that only opens links gets the outcome in the same call (${transport}, ${era})`, async () => {
    await using tenant = await startTenant({ devices: 4 });
    const [device] = onlineDevices(tenant);
    let [answer, opened] = ["decline"];
    const elicit = (question) => (opened = question, { action: answer, content: { approve: true } });
    await using agent = await connect({ tenant, transport, era, elicit, elicitMode: "url" });
    const { text, plan } = await agent.execute(restartAll([device]));
    assert.match(text, /^NOT DONE.*held for approval/);
    assert.match(opened.url, RegExp(`^http://127.0.0.1:\\d+/approvals/${plan}$`));

    const { url } = opened;
    [answer, opened] = ["accept"];
    const applying = agent.call("apply", { plan });
    await until(() => opened);
    const person = await signedIn(new URL(url).origin, tenant.accounts.admin);
    assert.deepEqual(restartsAt(tenant), []);
    await person.submit(url, { intent: "approve" });
    assert.match((await applying).text, /approved by admin on the approvals page/);
    assert.deepEqual(restartsAt(tenant), [device.id]);
  });
}

testWith(browser, "on the gateway, other people approve", async (t) => {
  await using tenant = await startTenant({ devices: 8 });
  const { admin, operator, reader } = tenant.accounts;
  await using server = await startServer({ tenant, args: ["--oauth", "--approver-role", "operators", "--two-person"] });
  await using chromium = await openBrowser();
  const { url, home } = server;
  const { page } = chromium;
  const devices = onlineDevices(tenant);
  async function jobOf(account) {
    const client = JSON.parse((await cli(["clients", "add", "Night job"], { tenant, account, home })).stdout);
    const { access_token } = await post(url, "token", { ...client, grant_type: "client_credentials" });
    return connect({ url: `${url}/mcp`, headers: { authorization: `Bearer ${access_token}` } });
  }
  await using job = await jobOf(admin);
  const held = await job.execute(restartAll(devices.slice(0, 2)));
  const link = linkIn(held);

  await t.step("the owner cannot approve a high-risk plan, and a colleague without the role sees none", async () => {
    assert.match(held.text, /needs a holder of the approver role other than admin/);
    const [owner, colleague] = [await signedIn(url, admin), await signedIn(url, reader)];
    assert.doesNotMatch((await owner.open(link)).html, /value="approve"/);
    assert.match((await owner.submit(link, { intent: "approve" })).text, /Cannot approve.*other than admin/);
    assert.equal((await colleague.open(link)).status, 404);
    assert.match((await colleague.open(`${url}/approvals`)).text, /Nothing is waiting/);
    assert.deepEqual(restartsAt(tenant), []);
    const modest = linkIn(await job.execute(put(devices[0].id, { a: 1 })));
    await owner.submit(modest, { intent: "approve" });
    await until(async () => /1 done/.test((await owner.open(modest)).text));
  });

  await t.step(
    "a holder of the role, who may control no device, approves, and the plan goes out as its owner",
    async () => {
      await page.goto(`${url}/approvals`);
      await chromium.signIn(operator);
      await chromium.sees("admin · Night job");
      await chromium.shoot("approver_list");
      await chromium.follow("Restart device × 2");
      await chromium.press("Approve and apply");
      await chromium.sees("2 done");
      assert.deepEqual([
        ...new Set(writesTo(tenant).filter(({ path }) => /operations/.test(path)).map(({ user }) => user)),
      ], ["admin"]);
      assert.match((await job.call("apply", { plan: held.plan })).text, /^Applied.*approved by operator/);
      assert.equal(await page.getByRole("button", { name: "Undo…" }).count(), 0);
      await chromium.follow("Activity");
      await chromium.sees("Export CSV");
      assert.match(await chromium.text(), /Restart device × 2.*Night job/);
    },
  );

  await t.step("the role does not let its holder approve their own, on the page or at a terminal", async () => {
    await using own = await jobOf(operator);
    const held = await own.execute(restartAll(devices.slice(0, 1)));
    await page.goto(linkIn(held));
    await chromium.sees("You cannot approve it");
    assert.match((await cli(["plans", "approve", held.plan], { tenant, home })).stderr, /other than operator/);
    await chromium.press("Reject");
    await chromium.sees("Rejected by operator");
    assert.deepEqual(chromium.complaints, []);
  });

  await t.step("--two-person without a role is refused", async () => {
    assert.match((await cli(["serve", "--port", "0", "--two-person"], { tenant })).stderr, /without --approver-role/);
  });
});

Deno.test("under --two-person a client does not ask its user about a high-risk plan", async () => {
  await using tenant = await startTenant({ devices: 4 });
  const args = ["--approver-role", "operators", "--two-person"];
  await using agent = await connect({ tenant, transport: "http", era: "modern", args, elicit: approve });
  const [device] = onlineDevices(tenant);
  assert.match((await agent.execute(restartAll([device]))).text, /^NOT DONE/);
  assert.match((await agent.execute(put(device.id, { a: 1 }))).text, /^Applied/);
  assert.deepEqual(restartsAt(tenant), []);
});

testWith(browser, "behind the microservice's proxy, each tenant's own approvers decide", async () => {
  const manifest = manifestFor("1.0.0");
  await using platform = await startPlatform({ manifest, tenants: [{ devices: 8 }, { devices: 4 }] });
  await using server = await startServer({ env: { ...platform.env, HOST: "127.0.0.1" } });
  await using chromium = await openBrowser();
  const { page } = chromium;
  platform.routeTo(server.url);
  const [north, south] = platform.tenants;
  for (const { tenantId } of [north, south]) platform.setSetting(tenantId, "approver-role", "operators");
  platform.setSetting(north.tenantId, "two-person", "yes");
  const url = `${platform.url}/service/${manifest.contextPath}/mcp`;
  await using agent = await connect({ tenant: north, account: north.accounts.admin, url });
  const devices = onlineDevices(north).slice(0, 3);
  const link = linkIn(await agent.execute(restartAll(devices) + put(devices[0].id, { a: 1 })));
  const visitAs = (tenant, account) => chromium.logInAt(platform, tenant, account).then(() => page.goto(link));

  await visitAs(south, south.accounts.operator);
  await chromium.sees("No such plan");
  await chromium.follow("Approvals");
  await chromium.sees("Nothing is waiting");
  await visitAs(north, north.accounts.admin);
  await chromium.sees("You cannot approve it");
  await visitAs(north, north.accounts.operator);
  await page.getByText("Every step, in order").click();
  await page.getByLabel("Search the steps").fill(devices[1].name);
  await chromium.press("Search");
  await chromium.follow("Leave these out");
  await chromium.press("Approve 3 of 4 and apply");
  await chromium.sees("3 done 1 skipped");
  assert.deepEqual(restartsAt(platform), [devices[0].id, devices[2].id]);
  await visitAs(north, north.accounts.admin);
  await chromium.press("Undo…");
  await chromium.sees("Undo: Approve 1 write?");
  assert.deepEqual(chromium.complaints, []);
});

testWith(browser, "on DC3 the page names points and devices, and the odd value is left out", async () => {
  await using fixture = dc3Fixture({ devices: 4 });
  await using agent = await connect(on(fixture));
  await using chromium = await openBrowser();
  const { plant } = fixture.server;
  const [deviceId, pointId] = [plant.devices[0].id, plant.points[2].id].map(String);
  const write = (value) =>
    `await dc3.request({ method: "POST", path: "/api/v3/data/point_command/write", body: ${
      JSON.stringify({ deviceId, pointId, value })
    } });`;
  await chromium.page.goto(linkIn(await agent.execute(["62", "62", "6.2", "62", "62"].map(write).join(""))));
  await chromium.signIn(plant.accounts.admin);
  await chromium.sees("5 cannot be undone");
  assert.match(await chromium.text(), /Unusual value → "6\.2": 4 others get "62" Pump-01.*SpeedSetpoint/);
  await chromium.follow("Leave out");
  await chromium.press("Approve 4 of 5 and apply");
  await chromium.sees("4 done 1 skipped");
  assert.equal(fixture.server.requests.filter(({ path }) => path.endsWith("/write")).length, 4);
  await chromium.follow("Activity");
  await chromium.sees("Export CSV");
  assert.match(await chromium.text(), /Write point.*Pump-01/);
});

testWith([browser, postgres], "a plan that one replica sends is watched, stopped and resumed at another", async () => {
  await using database = await freshDatabase();
  await using tenant = await startTenant({ devices: 8 });
  const env = { MC8YP_DATABASE_URL: database.url, MC8YP_SECRET_KEY: "one key for both replicas of this test" };
  await using stack = new AsyncDisposableStack();
  const args = ["--approver-role", "operators"];
  const [a, b] = await Promise.all([1, 2].map(async () => stack.use(await startServer({ tenant, args, env }))));
  const { admin, operator } = tenant.accounts;
  await using agent = await connect({ url: `${a.url}/mcp`, tenant, account: admin });
  await using chromium = await openBrowser();
  const devices = onlineDevices(tenant).slice(0, 4);
  const held = await agent.execute(restartAll(devices));
  await chromium.page.goto(`${b.url}/approvals/${held.plan}`);
  await chromium.signIn(operator);
  await chromium.sees("Approve 4 writes?");

  const stall = stallRestart(tenant, 2);
  await (await signedIn(a.url, admin)).submit(linkIn(held), { intent: "approve" });
  await chromium.sees("1 of 4 steps sent");
  await chromium.press("Stop");
  await chromium.sees("Stopped by operator");
  stall.release();
  await chromium.sees("2 done");
  await a.stop();
  assert.equal(restartsAt(tenant).length, 2);
  await chromium.press("Go on");
  await chromium.sees("4 done");
  assert.deepEqual(restartsAt(tenant), devices.map(({ id }) => id));
});
