import assert from "node:assert/strict";
import { getPlan } from "../src/plans/mod.ts";
import { startTenant } from "../src/simulator/mod.ts";
import { insertPlan, Store } from "../src/store/mod.ts";
import { connect } from "./support/agent.ts";
import { browser, openBrowser } from "./support/browser.ts";
import { devicesOf, groupOf, put, restartAll, send } from "./support/fleet.ts";
import { restartsAt, stallRestart } from "./support/held_writes.ts";
import { testWith } from "./support/needs.ts";
import { signedIn, visitor } from "./support/oauth.ts";
import { basic, cli, until } from "./support/program.ts";

const isOnline = (device) => device.c8y_Availability.status === "AVAILABLE";
const MARKUP = `<img src=x onerror="alert(1)">`;

testWith(browser, "a person judges and approves plans in Chromium", async (t) => {
  await using tenant = await startTenant({ devices: 40 });
  await using agent = await connect({ tenant, transport: "http" });
  await using chromium = await openBrowser();
  const { page } = chromium;
  const machines = devicesOf(tenant).filter(isOnline);
  const open = async (script) => {
    const held = await agent.execute(script);
    await page.goto(/http\S+\/approvals\/plan_\w+/.exec(held.text)[0]);
    return held;
  };
  machines[1].name = MARKUP;
  const oldName = machines[30].name;
  const { plan } = await open(
    restartAll(machines.slice(0, 24)) + put(machines[30].id, { name: "Press 7", note: "in \u202eservice" }) +
      `await cumulocity.request({ method: "DELETE", path: "/alarm/alarms", query: { source: "${machines[5].id}" } });`,
  );

  await t.step("the agent's link leads through the login to the plan", async () => {
    await chromium.shoot("login");
    await chromium.signIn({ user: "admin", password: "wrong" });
    await chromium.sees("did not accept");
    await chromium.shoot("login_refused");
    await chromium.signIn(tenant.accounts.admin);
    await chromium.sees("Approve 26 writes?");
    await chromium.shoot("plan");
    assert.equal(await page.evaluate("document.cookie"), "");
  });

  await t.step("the plan shows devices, changes and what cannot be undone, with tenant data as text", async () => {
    const text = await chromium.text();
    for (
      const words of [tenant.url, "× 24", `${MARKUP} (${machines[1].id})`, oldName, "Press 7", "in \\u202eservice"]
    ) {
      assert.ok(text.includes(words), `${words} in ${text}`);
    }
    assert.match(text, /IRREVERSIBLE.*cancellable while pending.*reversible.*1 write cannot be undone/);
    assert.match(text, /26 writes 25 devices 1 cannot be undone.*Where Hamburg plant \d+/);
    assert.equal(await page.locator("img").count(), 0);
    await page.getByText("Every step, in order").click();
    assert.equal(await page.locator(".steps > li:visible").count(), 26);
    await page.setViewportSize({ width: 380, height: 720 });
    await page.emulateMedia({ colorScheme: "dark" });
    assert.equal(await page.evaluate("document.documentElement.scrollWidth"), 380);
    await page.getByText("Every step, in order").click();
    await chromium.shoot("plan_phone_dark");
    await page.setViewportSize({ width: 1000, height: 720 });
    await page.emulateMedia({ colorScheme: "light" });
  });

  await t.step("another site's page can neither frame it nor submit its form", async () => {
    const address = page.url();
    const token = await page.locator("[name=token]").last().inputValue();
    const body = `<iframe src="${address}"></iframe><form method="post" action="${address}">
      <input name="token" value="${token}"><button name="intent" value="approve">Win</button></form>`;
    await using other = Deno.serve(
      { hostname: "127.0.0.1", port: 0, onListen() {} },
      () => new Response(body, { headers: { "content-type": "text/html" } }),
    );
    assert.deepEqual(chromium.complaints, []);
    await page.goto(`http://127.0.0.1:${other.addr.port}`);
    assert.equal(await page.frames()[1].locator("[name=intent]").count(), 0);
    await chromium.press("Win");
    await chromium.sees("Nothing was done");
    assert.deepEqual(restartsAt(tenant), []);
    await page.goto(address);
    chromium.complaints.length = 0;
  });

  await t.step("one button approves and applies it, showing progress and then the outcome", async () => {
    const stall = stallRestart(tenant, 10);
    await chromium.press("Approve and apply");
    await chromium.sees("9 of 26 steps sent");
    await chromium.shoot("applying");
    stall.release();
    await chromium.sees("26 done");
    await chromium.shoot("applied");
    assert.deepEqual(restartsAt(tenant), machines.slice(0, 24).map(({ id }) => id));
    assert.match(
      (await agent.call("apply", { plan })).text,
      /^Applied plan_\w+, approved by admin on the approvals page/,
    );
    assert.equal(restartsAt(tenant).length, 24);
  });

  await t.step("a rejected plan sends nothing, and the agent is told", async () => {
    const { plan } = await open(restartAll(machines.slice(0, 1)));
    await chromium.press("Reject");
    await chromium.sees("Rejected by admin");
    assert.match((await agent.call("apply", { plan })).text, /^NOT DONE. Rejected by admin/);
    assert.equal(restartsAt(tenant).length, 24);
  });

  await t.step("the person reads each file that the script wrote or saved, and the agent is shown none", async () => {
    const upload = (file) =>
      `await cumulocity.request({ method: "POST", path: "/inventory/binaries", body: { file: ${file} } });`;
    const { all } = await open(
      upload(JSON.stringify({ filename: "pump.conf", data: `password=hush\r\n${MARKUP}\r\n\u202emode=wipe\r\n` })) +
        `await files.save("long.txt", "line\\n".repeat(9000) + "the last line");` + upload('files.ref("long.txt")') +
        upload('{ filename: "fw.bin", data: new Uint8Array([0, 1, 2, 255]) }'),
    );
    assert.doesNotMatch(all, /hush|last line/);
    assert.match(all, /WHAT ITS FILES HOLD: http/);
    const address = page.url();
    const shown = await page.locator("#files").innerText();
    assert.ok(shown.includes(`password=hush\n${MARKUP}\n\\u202emode=wipe`), shown);
    assert.match(shown, /fw\.bin[^]*4 bytes, SHA-256 3d1f57c9[^]*It is not text/);
    await chromium.shoot("plan_files");
    const [saved] = await Promise.all([page.waitForEvent("download"), page.getByText("Download").last().click()]);
    assert.deepEqual([saved.suggestedFilename(), ...Deno.readFileSync(await saved.path())], ["fw.bin", 0, 1, 2, 255]);
    await chromium.follow("Read long.txt");
    await chromium.sees("the last line");
    const file = page.url();
    const asAgent = await fetch(`${file}&download`, { headers: { authorization: basic(tenant.accounts.admin) } });
    assert.doesNotMatch(await asAgent.text(), /last line/);
    await page.goto(address);
    await chromium.press("Reject");
    await chromium.sees("Rejected by admin");
    await page.goto(file);
    await chromium.sees("kept only until the plan ends");
  });

  await t.step("a plan that pauses says at which step and why", async () => {
    await open(restartAll(machines.slice(0, 3)));
    let count = 0;
    const remove = tenant.intercept((request, next) =>
      request.method === "POST" && ++count === 2
        ? Response.json({ message: "Device is locked" }, { status: 422 })
        : next()
    );
    await chromium.press("Approve and apply");
    await chromium.sees("Paused.");
    remove();
    assert.match(await chromium.text(), /1 failed 1 not sent.*2\. failed: .*Device is locked/);
    await chromium.shoot("paused");
    await chromium.press("Skip and go on");
    await chromium.sees("2 done 1 skipped");
  });

  await t.step(
    "by keyboard alone a person searches, leaves out a device and a kind, and approves the rest",
    async () => {
      const [first, second, third] = machines.slice(10);
      await open(
        [first, second, third].map((each) => put(each.id, { a: 1 }) + put(each.id, { b: 2 })).join("") +
          restartAll([first]),
      );
      const choose = async (name) => {
        for (let tabs = 0; await page.evaluate("document.activeElement.innerText") !== name; tabs++) {
          assert.ok(tabs < 100, `${name} cannot be reached`);
          await page.keyboard.press("Tab");
        }
        await page.keyboard.press("Enter");
      };
      await choose("Leave out");
      await chromium.sees("Approve 6 of 7");
      await page.keyboard.press("Tab");
      await page.getByLabel("Search the steps").focus();
      await page.keyboard.type(` ${second.name.toUpperCase()} \n`);
      await chromium.sees("2 steps of 7");
      await choose("Leave out device");
      await chromium.sees("Left out: 3 steps");
      await page.reload();
      const restarts = restartsAt(tenant).length;
      await choose("Approve 4 of 7 and apply");
      await chromium.sees("4 done 3 skipped");
      assert.match(await chromium.text(), /leaving out 3 steps.* 4 writes 2 devices/);
      assert.deepEqual([first, second, third].map(({ id }) => tenant.state.managedObjects.get(id).b), [
        2,
        undefined,
        2,
      ]);
      assert.equal(restartsAt(tenant).length, restarts);
    },
  );

  await t.step("a double click on Undo leads to one plan, which puts the values back", async () => {
    await page.getByRole("button", { name: "Undo…" }).dblclick();
    await chromium.sees("Undo: Approve 4 writes?");
    await chromium.press("Approve and apply");
    await chromium.sees("4 done");
    assert.equal(tenant.state.managedObjects.get(machines[10].id).b, undefined);
  });

  await t.step("progress leaves the focus and a half-typed search alone, and Stop stops", async () => {
    await open(restartAll(machines.slice(0, 6)));
    const [early, late] = [stallRestart(tenant, 2), stallRestart(tenant, 4)];
    const before = restartsAt(tenant).length;
    await chromium.press("Approve and apply");
    await chromium.sees("1 of 6 steps sent");
    await page.getByLabel("Search the steps").pressSequentially("Pu");
    early.release();
    await chromium.sees("3 of 6 steps sent");
    assert.equal(await page.evaluate("document.activeElement.value"), "Pu");
    await chromium.press("Stop");
    await chromium.sees("Stopped by admin");
    assert.equal(await page.locator(".bar:visible").count(), 0);
    late.release();
    await page.getByRole("link", { name: "4 done" }).waitFor();
    assert.equal(restartsAt(tenant).length - before, 4);
    await chromium.press("Go on");
    await chromium.sees("6 done");
  });

  await t.step("a tab drops its own choice once another has approved, and counts only what is sent", async () => {
    await open(restartAll(machines.slice(0, 4)));
    const [address, stall] = [page.url(), stallRestart(tenant, 2)];
    await page.goto(`${address}?out=step:1&out=step:2`);
    await chromium.sees("Left out: 2 steps");
    await using store = new Store({ home: agent.home });
    const row = { expires_at: Date.now() + 600_000, ending: "Makes the page look again before the next minute" };
    await store.use(({ db }) => db.updateTable("plans").set(row).where("id", "=", address.split("/").at(-1)).execute());
    await chromium.sees(/Expires in (10|\d) minutes/);
    const other = await signedIn(agent.server.url, tenant.accounts.admin);
    await other.submit(address, { intent: "approve", out: "step:4" });
    await page.getByRole("link", { name: "1 sending" }).waitFor();
    await chromium.sees("1 of 3 steps sent");
    assert.match(await chromium.text(), /3 writes 3 devices/);
    assert.doesNotMatch(await chromium.text(), /Left out: /);
    stall.release();
    await chromium.sees("3 done");
  });

  await t.step("the list has what waits above what has ended, until the person signs out", async () => {
    await open(put(machines[2].id, { name: "Mixer" }));
    await page.getByRole("link", { name: "Approvals" }).click();
    await chromium.sees("Earlier");
    assert.match(await chromium.text(), /To decide.*Waiting.*Earlier.*Applied.*Rejected.*Applied/i);
    await chromium.shoot("list");
    await chromium.press("Sign out");
    await chromium.sees("User name");
    assert.deepEqual(chromium.complaints, []);
  });
});

Deno.test("only the plan's owner, signed in and on our own page, can approve", async (t) => {
  await using tenant = await startTenant({ devices: 210 });
  await using agent = await connect({ tenant, transport: "http" });
  const { url } = agent.server;
  const { admin, operator, reader } = tenant.accounts;
  const machines = devicesOf(tenant);
  const hold = async (script) => `${url}/approvals/${(await agent.execute(script)).plan}`;
  const address = await hold(restartAll(machines.slice(0, 2)));
  const owner = await signedIn(url, admin);
  const approve = { intent: "approve" };

  await t.step("an agent's Basic header neither shows nor approves a plan", async () => {
    const headers = { authorization: basic(admin, tenant.tenantId), "sec-fetch-site": "same-origin" };
    const { token } = await owner.open(address);
    assert.doesNotMatch((await visitor().open(address, { headers })).text, /plan_/);
    assert.equal((await visitor().submit(address, { ...approve, token }, headers)).status, 403);
  });

  await t.step("another user's plan is as good as missing", async () => {
    const other = await signedIn(url, operator);
    const list = await other.open(`${url}/approvals`);
    assert.match(list.text, /Nothing is waiting/);
    const own = await connect({ url: `${url}/mcp`, tenant, account: operator });
    const { token } = await other.open(`${url}/approvals/${(await own.execute(put(machines[0].id, { a: 1 }))).plan}`);
    await own[Symbol.asyncDispose]();
    assert.equal((await other.open(address)).status, 404);
    assert.equal((await other.submit(address, { ...approve, token })).status, 404);
    assert.equal((await owner.submit(address, { ...approve, token })).status, 403);
  });

  await t.step("a form without its token or its origin, and a mere link, do nothing", async () => {
    assert.equal((await owner.submit(address, { ...approve, token: "" })).status, 403);
    for (const headers of [{}, { origin: "http://127.0.0.1:1" }, { origin: url, "sec-fetch-site": "same-site" }]) {
      assert.equal((await owner.submit(address, approve, headers)).status, 403);
    }
    assert.match((await owner.open(`${address}?intent=approve`)).text, /Approve 2 writes\?/);
    assert.deepEqual(restartsAt(tenant), []);
  });

  await t.step("a link works with a slash or a comma after it", async () => {
    for (const end of ["/", ","]) assert.match((await owner.open(address + end)).text, /Approve 2 writes\?/);
  });

  await t.step("a double click applies it once", async () => {
    const { token, shown } = await owner.open(address);
    const body = new URLSearchParams({ ...approve, token, shown });
    await Promise.all([1, 2].map(() => owner.open(address, { method: "POST", body, headers: { origin: url } })));
    await until(async () => /2 done/.test((await owner.open(address)).text));
    assert.equal(restartsAt(tenant).length, 2);
  });

  await t.step("a second tab that wanted to leave a step out is told that it came too late", async () => {
    const address = await hold(put(machines[6].id, { a: 1 }) + put(machines[7].id, { a: 1 }));
    const { shown } = await owner.open(address);
    assert.equal((await owner.submit(address, approve)).status, 303);
    assert.match(
      (await owner.submit(address, { ...approve, shown, out: "step:2" })).text,
      /Cannot approve plan_\w+: it is/,
    );
  });

  await t.step("in a tab that is behind, Reject ends no plan that has begun, and End and undo… ends it", async () => {
    const address = await hold(put(machines[11].id, { a: 1 }) + put(machines[12].id, { name: "Planned" }));
    const { shown } = await owner.open(address);
    tenant.state.managedObjects.get(machines[12].id).name = "Changed by hand";
    await owner.submit(address, approve);
    await until(async () => /Paused/.test((await owner.open(address)).text));
    assert.match((await owner.submit(address, { intent: "reject", shown })).text, /Paused.*Nothing was done/);
    assert.equal((await owner.submit(address, { intent: "end-and-undo", shown })).location, null);
    const { location } = await owner.submit(address, { intent: "end-and-undo" });
    assert.match((await owner.open(location)).text, /Undo: Approve 1 write\?/);
    assert.match((await owner.open(address)).text, /Ended\./);
  });

  await t.step("the link to the devices in no group leads to their steps", async () => {
    const loose = { id: "77", name: "Spare", c8y_IsDevice: {}, owner: "admin" };
    tenant.state.managedObjects.set(loose.id, loose);
    const address = await hold(put(machines[13].id, { note: "in no group" }) + put(loose.id, { a: 1 }));
    assert.ok((await owner.open(address)).html.includes("?q=in+no+group"));
    assert.match((await owner.open(`${address}?q=in+no+group`)).text, /1 step of 2.* 2 Spare \(77\)/);
  });

  await t.step("what needs a step that is left out goes with it, and a group's reach is not hidden", async () => {
    const { id } = machines[8];
    const address = await hold(
      `const { id } = ${send("POST", "/inventory/managedObjects", { name: "G" })}
      await cumulocity.request({ method: "PUT", path: "/inventory/managedObjects/" + id, body: { a: 1 } });` +
        put(id, { a: 1 }) +
        send("DELETE", `/inventory/managedObjects/${groupOf(tenant, id)}`, undefined, { cascade: true }),
    );
    const { text } = await owner.open(`${address}?out=step:1&out=device:${id}`);
    assert.match(text, /Left out: 3 steps.*1 of them only for needing.*Step 4 still reaches .* through a group/);
  });

  await t.step("the page does not grow with the plan, and plans that are alike can be told apart", async () => {
    const rename = (count) =>
      hold(machines.slice(0, count).map((each, n) => put(each.id, { name: `Unit ${n}` })).join(""));
    const [some, many] = [await owner.open(await rename(60)), await owner.open(await rename(210))];
    assert.ok(many.html.length < 1.1 * some.html.length && many.html.length < 100_000, String(many.html.length));
    await hold(machines.slice(0, 60).map((each) => put(each.id, { interval: 30 })).join(""));
    const { text } = await owner.open(`${url}/approvals`);
    assert.match(text, /× 60 interval → 30 · 60 devices · \w+ plant.*× 210 name · 210 devices.*× 60 name · 60 devices/);
  });

  await t.step("the end of a long value is marked, and all of a very long one can be read", async () => {
    tenant.state.managedObjects.get(machines[9].id).config = `${"x".repeat(500)}=on`;
    const long = `${"a".repeat(3000)}MIDDLE${"b".repeat(3000)}`;
    const page = await owner.open(await hold(put(machines[9].id, { config: `${"x".repeat(500)}=off`, long })));
    assert.match(page.html, /<mark><code><bdi>ff</);
    assert.match(page.text, /A long value is cut here/);
    assert.ok(page.text.includes(long));
  });

  await t.step("a plan whose field has changed since sends nothing, and says what changed", async () => {
    const address = await hold(put(machines[3].id, { name: "Planned" }));
    tenant.state.managedObjects.get(machines[3].id).name = "Changed by hand";
    await owner.submit(address, approve);
    await until(async () => /Paused.*conflict.*name was/.test((await owner.open(address)).text));
    assert.equal(tenant.state.managedObjects.get(machines[3].id).name, "Changed by hand");
  });

  await t.step("a plan that is interrupted says why, and goes on by itself", async () => {
    const address = await hold(put(machines[4].id, { name: "Later" }));
    const remove = tenant.intercept((request, next) =>
      request.url.includes("/inventory/") ? new Response("Down for repair", { status: 500 }) : next()
    );
    await owner.submit(address, approve);
    await until(async () => /Interrupted.*500/.test((await owner.open(address)).text));
    remove();
    await until(async () => /1 done/.test((await owner.open(address)).text));
  });

  await t.step("every step of a long plan can be reached", async () => {
    const address = await hold(restartAll(machines.slice(0, 205)));
    assert.ok((await owner.open(address)).html.includes(`${address}?page=5`));
    const { text } = await owner.open(`${address}?page=5`);
    assert.match(
      text.split("Every step")[1],
      new RegExp(` 205 ${machines[204].name} \\(${machines[204].id}\\) Restart`),
    );
  });

  await t.step("no open plan drops out of a list without a word", async () => {
    await using store = new Store({ home: agent.home });
    const plan = await getPlan(store, address.split("/").at(-1));
    for (let n = 0; n < 500; n++) await insertPlan(store, `plan_${n}`, plan.owner, plan, {});
    assert.match((await owner.open(`${url}/approvals`)).text, /These are the newest 500 open plans/);
    const listed = JSON.parse((await cli(["plans", "list", "--json"], { home: agent.home })).stdout);
    assert.ok(listed.length > 500, String(listed.length));
  });

  await t.step("a cookie is worthless once its session is signed out", async () => {
    const headers = { cookie: owner.cookie() };
    await owner.submit(address, { intent: "sign-out" });
    assert.match((await visitor().open(address, { headers })).text, /Sign in/);
  });

  await t.step("guessing a password is cut off before it reaches the tenant, for that account alone", async () => {
    const guess = (user) => visitor().signIn(address, { user, password: "guess" });
    const answers = await Promise.all(Array.from({ length: 12 }, (_, n) => guess(n % 2 ? "reader" : " t100/Reader")));
    assert.deepEqual(answers.map(({ status }) => status).sort(), [...Array(10).fill(403), 429, 429]);
    const asked = tenant.requests.length;
    const refused = await visitor().signIn(address, reader);
    assert.match(refused.text, /Too many failed logins for this account: try again in \d minute/);
    assert.equal(tenant.requests.length, asked);
    await signedIn(url, admin);
  });
});
