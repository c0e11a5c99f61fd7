import assert from "node:assert/strict";
import { startTenant } from "../src/simulator/mod.ts";
import { Store } from "../src/store/mod.ts";
import { connect } from "./support/agent.ts";
import { browser, openBrowser } from "./support/browser.ts";
import { devicesOf, put, restartAll } from "./support/fleet.ts";
import { restartsAt, stallRestart } from "./support/held_writes.ts";
import { testWith } from "./support/needs.ts";
import { signedIn } from "./support/oauth.ts";
import { basic } from "./support/program.ts";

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
