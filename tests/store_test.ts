import assert from "node:assert/strict";
import { join } from "node:path";
import * as audit from "../src/audit/mod.ts";
import * as tables from "../src/store/mod.ts";
import { testWith } from "./support/needs.ts";
import { freshDatabase, postgres } from "./support/postgres.ts";
import { ROOT, scratch } from "./support/program.ts";

const sql = { ...tables, ...audit };
const { Store } = sql;
const [ann, bob] = ["Ann", "bob"].map((user) => ({ url: "https://a", tenantId: "t1", user }));
const only = (owner) => (found) => found.user === owner.user;
const HOUR_MS = 3_600_000;
const ENGINES = { SQLite: [], PostgreSQL: [postgres] };

const write = (deviceId, status = "unknown") => ({
  method: "POST",
  target: "/x",
  risk: "high",
  rule: "",
  status,
  deviceId,
});
const call = (id, at, user) => ({
  id,
  at,
  user,
  tenant: "t",
  client: "c",
  tool: "execute",
  status: "ok",
  requests: [],
});
const winners = async (attempts) => (await Promise.all(attempts)).filter(Boolean).length;

/** A process that opens the store at the moment when its input ends, and says when it is waiting for that. */
function racer(options) {
  const code = `import { requireSameKey, Store } from ${JSON.stringify(import.meta.resolve("../src/store/mod.ts"))};
    await Promise.all([import("kysely"), ${Boolean(options.databaseUrl)} && import("pg")]);
    console.log("ready");
    await new Response(Deno.stdin.readable).text();
    await using store = new Store(${JSON.stringify(options)});
    await requireSameKey(store);`;
  const args = ["eval", "--config", join(ROOT, "deno.json"), code];
  return new Deno.Command(Deno.execPath(), { args, stdin: "piped", stdout: "piped" }).spawn();
}

for (const [engine, needs] of Object.entries(ENGINES)) {
  testWith(needs, `the store works on ${engine}`, async (t) => {
    using folder = scratch();
    await using database = engine === "PostgreSQL" ? await freshDatabase() : undefined;
    const options = { home: join(folder.path, "home"), databaseUrl: database?.url };
    await using store = new Store(options);
    await using other = new Store(options);
    const now = Date.now();
    const rows = (table) => store.use(({ db }) => db.selectFrom(table).selectAll().execute());

    await t.step("processes that start together agree on one schema and one key", async () => {
      const racers = [1, 2, 3].map(() => racer(options));
      for (const { stdout } of racers) for await (const _ of stdout) break;
      await Promise.all(racers.map(({ stdin }) => stdin.close()));
      assert.deepEqual(await Promise.all(racers.map(async ({ status }) => (await status).code)), [0, 0, 0]);
      const versions = (await rows("migrations")).map(({ version }) => version);
      assert.deepEqual(versions, [...new Set([1, 2, ...versions.map((_, index) => index + 1)])]);
      await sql.requireSameKey(store);
      await using stranger = new Store({ ...options, secret: "another key" });
      await assert.rejects(sql.requireSameKey(stranger), /encrypted under another key/);
    });

    await t.step("the audit is filtered by time, user, run and device, and forgets the old", async () => {
      await sql.saveCall(store, ann, call("run_old", now - 91 * 24 * HOUR_MS, "Ann"), ["10"]);
      await sql.saveCall(store, bob, { ...call("run_b", now - 1, "bob"), status: "running" }, []);
      await sql.saveCall(store, bob, { ...call("run_b", now - 1, "bob"), script: "'\u0000é😀" }, ["1%", "101"]);
      await sql.saveCall(store, ann, { ...call("run_apply", now, "Ann"), run: "run_old" }, []);
      const key = { callId: "run_apply", runId: "run_old", seq: 0, owner: ann };
      await sql.beginWrite(store, key, write("7"));
      await assert.rejects(sql.beginWrite(other, key, write("7")), { code: "STORE" });
      await sql.finishWrite(store, key, write("7", "done"), { before: "an old secret" });

      const found = async (filter) =>
        (await sql.findCalls(other, { limit: 10, ...filter })).map(({ id }) => id).join(" ");
      assert.equal(await found({ limit: 2 }), "run_b run_apply");
      assert.equal(await found({ since: now - 1, until: now }), "run_b");
      assert.equal(await found({ user: "aNN" }), "run_old run_apply");
      assert.equal(await found({ run: "run_old" }), "run_old run_apply");
      assert.deepEqual(await Array.fromAsync(["10", "1%", "7", "1"], (device) => found({ devices: [device] })), [
        "run_old",
        "run_b",
        "run_old run_apply",
        "",
      ]);
      const [updated] = await sql.findCalls(other, { run: "run_b", limit: 1, unseal: true });
      assert.deepEqual([updated.status, updated.script], ["ok", "'\u0000é😀"]);
      assert.deepEqual(await sql.writesOf(other, ann, "run_old", { withInverse: true }), [
        { record: write("7", "done"), inverse: `{"before":"an old secret"}` },
      ]);
      assert.deepEqual(await sql.writesOf(other, bob, "run_old"), []);
      assert.doesNotMatch(JSON.stringify(await rows("writes")), /an old secret/);
      await sql.setRetention(store, 365);
      await sql.setRetention(other, 30);
      await sql.forgetOldRecords(other);
      assert.equal(await found({}), "run_old run_b run_apply");
      await sql.setRetention(other, 90, { mayShorten: true });
      await sql.forgetOldRecords(other);
      assert.equal(await found({}), "run_b run_apply");
    });

    const planOf = async (id) => (await sql.selectPlans(other, { id }))[0];
    const addPlan = async (id) => {
      await sql.insertSteps(store, id, [{ shown: {}, secret: { id } }]);
      await sql.insertPlan(store, id, ann, {}, { id }, { contents: { password: "hidden" } });
      return await planOf(id);
    };

    await t.step(
      "of many who decide or take a plan one succeeds, and its secrets are erased when it ends",
      async () => {
        const racing = [store, other, store, other];
        const pending = await addPlan("plan_a");
        assert.equal(await winners(racing.map((each) => sql.movePlan(each, pending, { status: "approved" }))), 1);
        assert.equal(await winners(racing.map((each, n) => sql.holdPlan(each, "plan_a", `e${n}`, { isNew: true }))), 1);
        assert.deepEqual(await sql.planSecrets(other, "plan_a"), {
          secret: { id: "plan_a" },
          lent: { password: "hidden" },
        });
        const approved = await planOf("plan_a");
        assert.equal(await sql.movePlan(store, approved, { status: "applied" }, "another executor"), false);
        assert.ok(await sql.movePlan(store, approved, { status: "applied" }, approved.holder));
        await addPlan("plan_b");
        await sql.movePlan(store, await addPlan("plan_c"), { status: "rejected" });
        await store.use(({ db }) => db.updateTable("plans").set({ expires_at: now - 1 }).execute());
        const plans = await sql.selectPlans(other, { owner: ann });
        assert.deepEqual(plans.map(({ status }) => status).sort(), ["applied", "expired", "rejected"]);
        const secrets = [...await rows("plans"), ...await rows("steps")].map((row) =>
          row.sealed ?? row.credential ?? row.secret
        );
        assert.deepEqual(secrets.filter(Boolean), []);
      },
    );

    await t.step("kept results are their owner's, and only so many", async () => {
      for (let n = 0; n <= 20; n++) await sql.keepResult(store, ann, `run_${n}`, `[${n}]`);
      assert.equal(await sql.findResult(other, "run_20", only(ann)), "[20]");
      assert.equal(await sql.findResult(other, "run_20", only(bob)), undefined);
      assert.equal((await sql.listResults(other, ann)).length, 20);
    });

    await t.step("a tenant's large results push out its own, and none of a tenant that holds less", async () => {
      await using small = new Store({ ...options, maxResultBytes: 20_000 });
      const busy = { ...bob, tenantId: "t2" };
      for (let n = 0; n < 4; n++) await sql.keepResult(small, busy, `run_big${n}`, `"${"x".repeat(5000)}"`);
      await assert.rejects(sql.keepResult(small, busy, "run_huge", `"${"x".repeat(14_990)}"`), { code: "LIMIT" });
      assert.equal((await sql.listResults(other, ann)).length, 20);
      assert.equal((await sql.listResults(other, busy)).length, 2);
    });

    await t.step("a grant stands only while its client, login, key and time do", async () => {
      const key = (id, createdAt) => ({ id, createdAt, publicKey: {}, privateKey: { d: id } });
      await sql.addSigningKey(store, key("key_1", now), HOUR_MS);
      for (const id of ["client_a", "client_b", "client_unused"]) {
        await sql.insertClient(store, { id, createdAt: now }, { name: id }, now - 1);
      }
      const grants = [["1", "client_a", HOUR_MS], ["2", "client_b", HOUR_MS], ["3", "client_b", -1], [
        "4",
        "client_b",
        HOUR_MS,
      ]];
      for (const [id, clientId, lifeMs] of grants) {
        const terms = { consent: "ask", scopes: ["a", "b"], createdAt: now + Number(id), expiresAt: now + lifeMs };
        await sql.insertGrant(store, { id, clientId, credentialId: id, owner: "ann", ...terms });
        await sql.putCredential(store, { id, credential: { password: "hidden" } });
      }
      const live = async (filter = {}) => (await sql.selectGrants(other, filter)).map(({ id }) => id).join(" ");
      assert.deepEqual([await live(), await live({ owner: "bob" })], ["4 2 1", ""]);
      assert.deepEqual((await sql.selectGrants(other, { id: "1" }))[0].credential, { password: "hidden" });
      assert.doesNotMatch(JSON.stringify(await rows("logins")), /hidden/);

      await sql.addSigningKey(store, key("key_2", now + 1), HOUR_MS);
      assert.equal(await live({ id: "1", keyId: "key_1" }), "1");
      await sql.addSigningKey(store, key("key_3", now + 2), 0);
      assert.deepEqual([await live({ id: "1", keyId: "key_1" }), await live({ id: "1", keyId: "key_3" })], ["", "1"]);
      await sql.deleteClient(store, { id: "client_a" });
      await sql.deleteCredential(store, "4");
      await sql.forgetLapsedAccess(store);
      assert.equal(await live(), "2");
      const left = await Array.fromAsync(
        ["logins", "grants", "clients"],
        async (table) => (await rows(table)).map(({ id }) => id),
      );
      assert.deepEqual(left, [["2"], ["2"], ["client_b"]]);
    });

    await t.step("a session ends in time", async () => {
      await sql.insertSession(store, "live", "2", now + HOUR_MS);
      await sql.insertSession(store, "lapsed", "2", now - 1);
      assert.equal((await sql.findSession(other, "live")).id, "2");
      assert.equal(await sql.findSession(other, "lapsed"), undefined);
    });

    await t.step("a voucher is spent once, and attempts are counted exactly, whoever races", async () => {
      const racing = [store, other, store, other];
      await sql.insertOAuthToken(store, { hash: "h", grantId: "2", expiresAt: now + HOUR_MS, contents: {} });
      assert.equal(await winners(racing.map((each) => sql.spendOAuthToken(each, "h"))), 1);
      const counts = await Promise.all(racing.map((each) => sql.countAttempt(each, "login", HOUR_MS)));
      assert.deepEqual(counts.map(({ tally }) => tally).sort(), [1, 2, 3, 4]);
      await sql.countAttempt(store, "brief", -1);
      assert.equal((await sql.countAttempt(store, "brief", HOUR_MS)).tally, 1);
    });

    if (database) {
      await t.step("a connection that breaks while in use fails its query, and not the process", async () => {
        const interrupted = store.use(({ db }) =>
          db.connection().execute(async (connection) => {
            await database.disconnect();
            await connection.selectFrom("plans").selectAll().execute();
          })
        );
        await assert.rejects(interrupted, { code: "STORE" });
        assert.equal((await rows("plans")).length, 3);
      });
    }

    await t.step("a plan can end with any text that a platform gives", async () => {
      assert.ok(await sql.movePlan(store, await addPlan("plan_d"), { status: "stopped", ending: "Step 1: \0 é" }));
      assert.match((await sql.selectPlans(store, { id: "plan_d" }))[0].ending, /^Step 1: /);
      assert.equal(await sql.findResult(store, "run_\0", only(ann)), undefined);
    });

    await t.step({
      name: "its files are private to the user",
      ignore: Deno.build.os === "windows",
      fn() {
        const names = Array.from(Deno.readDirSync(options.home), ({ name }) => name).sort();
        assert.deepEqual(names, [...database ? [] : ["mc8yp.db", "mc8yp.db-shm", "mc8yp.db-wal"], "secret.key"]);
        for (const name of [".", ...names]) assert.equal(Deno.statSync(join(options.home, name)).mode & 0o077, 0, name);
      },
    });

    await t.step("a format from a newer version is refused", async () => {
      await store.use(({ db }) => db.insertInto("migrations").values({ version: 99 }).execute());
      await using older = new Store(options);
      await assert.rejects(sql.listResults(older, ann), /format \(99\) is from a newer mc8yp/);
    });
  });
}

Deno.test("a server cannot claim a store that stdio has used under another key", async () => {
  using folder = scratch();
  await using local = new Store({ home: folder.path });
  await sql.saveCall(local, ann, { ...call("run_a", Date.now(), "Ann"), script: "1" }, []);
  await using gateway = new Store({ home: folder.path, secret: "another key" });
  await assert.rejects(sql.requireSameKey(gateway), /encrypted under another key/);
  await sql.requireSameKey(local);
});
