import assert from "node:assert/strict";
import { startTenant } from "../src/simulator/mod.ts";
import { Store } from "../src/store/mod.ts";
import { connect } from "./support/agent.ts";
import { devicesOf, put, restartAll } from "./support/fleet.ts";
import { restartsAt, stallRestart } from "./support/held_writes.ts";
import { testWith } from "./support/needs.ts";
import { codeFor, post, refresh, signedIn, statusWith, tokenFor } from "./support/oauth.ts";
import { freshDatabase, postgres } from "./support/postgres.ts";
import { cli, startServer, until, whileFrozen } from "./support/program.ts";

/** Only ever written into tokens and links: the test reaches each replica by its own port. */
const PUBLIC_URL = "https://gateway.invalid";

testWith(postgres, "replicas on one PostgreSQL database act as one gateway", async (t) => {
  await using database = await freshDatabase();
  await using tenant = await startTenant({ devices: 12 });
  const env = { MC8YP_DATABASE_URL: database.url, MC8YP_SECRET_KEY: "one key for all the replicas of this test" };
  const args = ["--oauth", "--public-url", PUBLIC_URL];
  await using stack = new AsyncDisposableStack();
  const [a, b, c] = await Promise.all([1, 2, 3].map(async () => stack.use(await startServer({ tenant, args, env }))));
  const { admin } = tenant.accounts;
  const machines = devicesOf(tenant).slice(0, 6);
  const ids = machines.map(({ id }) => id);
  const { headers } = await tokenFor(a.url, admin);
  const person = await signedIn(a.url, admin);
  const agentAt = async ({ url }) => stack.use(await connect({ url: `${url}/mcp`, headers }));
  const [atA, atB] = [await agentAt(a), await agentAt(b)];
  const approveAt = ({ url }, plan) => person.submit(`${url}/approvals/${plan}`, { intent: "approve" });

  await t.step("one with another key is told so as it starts, with or without OAuth", async () => {
    for (const mode of [args, []]) {
      const { code, stderr } = await cli(["serve", "--port", "0", "--database", database.url, ...mode], { tenant });
      assert.equal(code, 1);
      assert.match(stderr, /encrypted under another key.*MC8YP_SECRET_KEY/);
    }
  });

  await t.step("a code from one is exchanged at another, and a revocation counts everywhere at once", async () => {
    const form = await codeFor(a.url, admin);
    const { access_token: token } = await post(b.url, "token", form);
    assert.equal(await statusWith(a.url, token), 200);
    await post(b.url, "revoke", { client_id: form.client_id, token });
    assert.equal(await statusWith(a.url, token), 401);
  });

  await t.step("a refresh token that reaches all at once gets one successor", async () => {
    const tokens = await tokenFor(a.url, admin);
    const answers = await Promise.all([a, b, c, a, b, c].map(({ url }) => refresh(url, tokens)));
    assert.equal(new Set(answers.map(({ refresh_token }) => refresh_token)).size, 1);
    for (const { access_token } of answers) assert.equal(await statusWith(a.url, access_token), 200);
    assert.equal((await refresh(b.url, { ...tokens, ...answers[0] })).status, 200);
  });

  await t.step("they carry on after the database has dropped their connections", async () => {
    await database.disconnect();
    const token = headers.authorization.split(" ")[1];
    for (const { url } of [a, b, c]) await until(async () => await statusWith(url, token) === 200);
  });

  await t.step("a plan made on one and approved on both is applied once", async () => {
    const { plan, text } = await atA.execute(restartAll(machines));
    assert.ok(text.includes(`${PUBLIC_URL}/approvals/${plan}`), text);
    await Promise.all([
      approveAt(b, plan),
      approveAt(a, plan),
      atA.call("apply", { plan }),
      atB.call("apply", { plan }),
    ]);
    await until(async () => /^Applied plan_.*6 done/.test((await atA.call("apply", { plan })).text));
    assert.deepEqual(restartsAt(tenant), ids);
  });

  await t.step(
    "a replica that is killed while it applies leaves a true account, and nothing is sent twice",
    async () => {
      tenant.requests.length = 0;
      const { plan } = await atA.execute(restartAll(machines));
      const stall = stallRestart(tenant, 3);
      await whileFrozen([a, b], async () => {
        const approving = approveAt(c, plan).catch(() => {});
        await stall.reached;
        await c.stop("SIGKILL");
        stall.release();
        await approving;
      });
      // In place of waiting out the seconds after which a silent apply counts as dead.
      await using store = new Store({ databaseUrl: database.url });
      await store.use(({ db }) => db.updateTable("plans").set({ lease_until: 0 }).where("id", "=", plan).execute());
      assert.match((await atA.call("apply", { plan })).text, /is paused[^]*1 unknown.*3 not sent/);
      await approveAt(b, plan);
      assert.match((await person.open(`${b.url}/approvals/${plan}`)).text, /Paused.*3\. unknown/);
      assert.deepEqual(restartsAt(tenant), ids.slice(0, 3));
      await person.submit(`${b.url}/approvals/${plan}`, { intent: "skip" });
      await until(async () => /^Finished.*5 done/.test((await atA.call("apply", { plan })).text));
      assert.deepEqual(restartsAt(tenant), ids);
    },
  );

  await t.step("a run on one is in the activity of another, and clicks on both make one undo", async () => {
    const [{ id, name }] = machines;
    const { plan, run } = await atA.execute(put(id, { name: "Renamed" }));
    const listed = async (outcome) => {
      const { html } = await person.open(`${b.url}/activity?${new URLSearchParams({ device: name, outcome })}`);
      return html.includes(`${PUBLIC_URL}/activity/${run}`);
    };
    assert.deepEqual([await listed("pending"), await listed("done")], [true, false]);
    await approveAt(a, plan);
    await until(() => listed("done"));
    assert.match((await person.open(`${b.url}/activity/export.csv`)).html, RegExp(`${run},.*,name,.*Renamed`));
    const clicks = await Promise.all(
      [a, b, a, b].map(({ url }) => person.submit(`${url}/activity/${run}`, { undo: "run" })),
    );
    const [undo, ...others] = new Set(clicks.map(({ location }) => /plan_\w+/.exec(location)[0]));
    assert.deepEqual(others, []);
    await approveAt(b, undo);
    await until(async () => /Undo: Update object Done/.test((await person.open(`${a.url}/activity/${run}`)).text));
    assert.equal(tenant.state.managedObjects.get(id).name, name);
  });

  await t.step("a plan, a token and a session outlive the replica that made them", async () => {
    tenant.requests.length = 0;
    const { plan } = await atA.execute(restartAll(machines));
    await a.stop("SIGKILL");
    await approveAt(b, plan);
    await until(async () => /^Applied plan_.*6 done/.test((await atB.call("apply", { plan })).text));
    assert.deepEqual(restartsAt(tenant), ids);
  });
});
