import assert from "node:assert/strict";
import { getPlan } from "../src/plans/mod.ts";
import { startTenant } from "../src/simulator/mod.ts";
import { insertPlan, Store } from "../src/store/mod.ts";
import { connect } from "./support/agent.ts";
import { devicesOf, groupOf, put, restartAll, send } from "./support/fleet.ts";
import { restartsAt } from "./support/held_writes.ts";
import { signedIn, visitor } from "./support/oauth.ts";
import { basic, cli, until } from "./support/program.ts";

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
