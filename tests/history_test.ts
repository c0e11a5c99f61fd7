import assert from "node:assert/strict";
import { startTenant } from "../src/simulator/mod.ts";
import { Store } from "../src/store/mod.ts";
import { approve, connect } from "./support/agent.ts";
import { devicesOf, put } from "./support/fleet.ts";
import { approveInStore } from "./support/held_writes.ts";
import { testWith } from "./support/needs.ts";
import { freshDatabase, postgres } from "./support/postgres.ts";
import { cli, scratch } from "./support/program.ts";

async function checkHistory(t, databaseUrl) {
  await using tenant = await startTenant();
  using home = scratch();
  const options = { tenant, home: home.path, env: { MC8YP_DATABASE_URL: databaseUrl } };
  await using store = new Store({ home: home.path, databaseUrl });
  const [pump, fan] = devicesOf(tenant);
  const [oldName, script] = [pump.name, put(pump.id, { name: "Renamed" })];
  {
    await using earlier = await connect(options);
    await earlier.query("1");
    await earlier.execute("throw new Error('a slip')");
    const { plan } = await earlier.execute(script);
    await approveInStore(store, plan, "Ann");
    await earlier.call("apply", { plan });
    await earlier.execute(put(fan.id, { name: "Waiting" }));
  }
  await cli(["run", "-e", "args.site", "--arg", "site=North"], options);
  await using agent = await connect({ ...options, elicit: approve });
  const history = (filter) => agent.value(`return history(${JSON.stringify(filter)})`, "query");

  await t.step("a new conversation finds what was done, and who approved it", async () => {
    const [cron, waiting, renamed, failed, ...others] = await history();
    assert.deepEqual([others, cron.args, failed.outcome, failed.reason.split("\n")[0]], [
      [],
      { site: "North" },
      "failed",
      "a slip",
    ]);
    assert.deepEqual([waiting.outcome, waiting.approver, waiting.writes], ["pending", null, []]);
    assert.match(waiting.what, /\(not sent\) × 1$/);
    assert.deepEqual([renamed.outcome, renamed.approver, renamed.script], ["applied", "Ann", script]);
    assert.deepEqual(renamed.writes.map(({ deviceId, status, changes }) => ({ deviceId, status, changes })), [
      { deviceId: pump.id, status: "done", changes: [{ field: "name", before: oldName, after: "Renamed" }] },
    ]);
  });

  await t.step("each filter narrows it, and a cut list says so", async () => {
    const outcomes = async (filter) => (await history(filter)).map(({ outcome }) => outcome);
    assert.deepEqual(await outcomes({ writes: true, since: "7d" }), ["pending", "applied"]);
    assert.deepEqual(await outcomes({ device: pump.id }), ["applied"]);
    assert.deepEqual(await outcomes({ device: Number(fan.id) }), ["pending"]);
    assert.deepEqual(await outcomes({ since: new Date(Date.now() + 60_000) }), []);
    assert.match((await agent.query("history({ limit: 2 }).length")).all, /^2\n[^]*Notice: .* there are more/);
    assert.match((await agent.query('history({ since: "last week" })')).text, /Cannot read since "last week"/);
    assert.match((await agent.query("history({ user: 1 })")).text, /the form is history/);
  });

  await t.step("it can be undone from there", async () => {
    await agent.execute(`await cumulocity.undo(history({ device: "${pump.id}" })[0].run)`);
    assert.equal(tenant.state.managedObjects.get(pump.id).name, oldName);
  });

  await t.step("another user sees none of it", async () => {
    await using other = await connect({ ...options, account: tenant.accounts.reader });
    assert.deepEqual(await other.value("return history()"), []);
  });
}

Deno.test("history, in SQLite", (t) => checkHistory(t));

testWith(postgres, "history, in PostgreSQL", async (t) => {
  await using database = await freshDatabase();
  await checkHistory(t, database.url);
});
