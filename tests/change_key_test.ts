import assert from "node:assert/strict";
import { existsSync } from "node:fs";
import { join } from "node:path";
import { startTenant } from "../src/simulator/mod.ts";
import { Store } from "../src/store/mod.ts";
import { Seal } from "../src/store/seal.ts";
import { SEALED } from "../src/store/sealed_columns.ts";
import { approve, connect } from "./support/agent.ts";
import { devicesOf, put, restartAll } from "./support/fleet.ts";
import { approveInStore, restartsAt } from "./support/held_writes.ts";
import { testWith } from "./support/needs.ts";
import { refresh, signedIn, statusWith, tokenFor } from "./support/oauth.ts";
import { freshDatabase, postgres } from "./support/postgres.ts";
import { cli, scratch, spawn, startServer, until } from "./support/program.ts";

/** Names of text columns that are never under the store's key. `sign_ons.tokens` has a key of its own. */
const PLAIN =
  `id hash name status record tenant user_name owner person devices digest seal_context approver ending holder
  directive granted_by attempt consent scopes origin salt approver_role tokens source
  client device undoes folded_name calls.summary calls.outcome sha256 made_from`.split(/\s+/);

Deno.test("a change of key covers every column that may be sealed", async () => {
  await using store = new Store({});
  const tables = await store.use(({ db }) => db.introspection.getTables());
  const undecided = tables.filter(({ name }) => name !== "key_check").flatMap(({ name: table, columns }) =>
    columns.filter(({ name, dataType }) =>
      !/int/i.test(dataType) && !name.endsWith("_id") && !PLAIN.includes(name) && !PLAIN.includes(`${table}.${name}`) &&
      !SEALED[table]?.columns[name]
    ).map(({ name }) => `${table}.${name}`)
  );
  assert.ok(tables.length > 10);
  assert.deepEqual(undecided, [], "Add each to src/store/sealed_columns.ts, or to PLAIN if it is not sealed");
});

/** Every value that looks sealed, whatever its column is called. */
function sealedValuesIn(store) {
  return store.use(async ({ db }) => {
    const found = [];
    for (const { name: table } of await db.introspection.getTables()) {
      for (const row of await db.selectFrom(table).selectAll().execute()) {
        for (const [column, value] of Object.entries(row)) {
          const isBase64 = typeof value === "string" && /^(z:)?[A-Za-z\d+/]{38,}=*$/.test(value) &&
            value.replace("z:", "").length % 4 === 0;
          if (isBase64 || value instanceof Uint8Array) found.push({ table, column, row, value });
        }
      }
    }
    return found.filter(({ table }) => table !== "key_check");
  });
}

function opensWith(secret, { table, column, row, value }) {
  try {
    new Seal(secret)[typeof value === "string" ? "open" : "openBytes"](value, SEALED[table].columns[column](row));
    return true;
  } catch {
    return false;
  }
}

/** Leaves something in every sealed column, and returns a check that it can all still be used at a server. */
async function fill(tenant, { url }, store) {
  const { admin } = tenant.accounts;
  const machines = devicesOf(tenant).slice(-3);
  const [tokens, person] = [await tokenFor(url, admin, { consent: "allow-writes" }), await signedIn(url, admin)];
  const agentAt = (more) => connect({ url: `${url}/mcp`, headers: tokens.headers, ...more });
  await using agent = await agentAt();
  await agent.execute(put(machines[0].id, { name: "Renamed" }).repeat(60));
  const { run: renaming } = await agent.execute(put(machines[0].id, { name: "Renamed again" }));
  const { run: large } = await agent.execute(`return Array.from({ length: 30000 }, (_, n) => n)`);
  await agent.value(`await files.save("note.txt", "Größe")`);
  const { plan } = await agent.execute(restartAll(machines.slice(1)));
  await using asked = await agentAt({ era: "modern", elicit: approve });
  await asked.execute(restartAll(machines.slice(0, 1)));
  await store.use(({ db, seal }) =>
    db.insertInto("questions").values({ id: "open", expires_at: 2 ** 50, sealed: seal.close("{}", "open") }).execute()
  );
  return async (store) => {
    await using agent = await agentAt();
    assert.deepEqual(await agent.value(`return [await files.text("note.txt"), (await result("${large}")).length]`), [
      "Größe",
      30000,
    ]);
    await agent.execute(`await cumulocity.undo("${renaming}")`);
    assert.equal(tenant.state.managedObjects.get(machines[0].id).name, "Renamed");
    await approveInStore(store, plan, "a person");
    await until(() => restartsAt(tenant).length === 3);
    assert.equal((await refresh(url, tokens)).status, 200);
    assert.match((await person.open(`${url}/connections`)).text, /Test client/);
  };
}

async function assertAllUnder(secret, store) {
  const values = await sealedValuesIn(store);
  assert.deepEqual(
    values.filter((value) => !opensWith(secret, value)).map(({ table, column }) => `${table}.${column}`),
    [],
  );
  const listed = Object.entries(SEALED).flatMap(([table, { columns }]) =>
    Object.keys(columns).map((name) => `${table}.${name}`)
  );
  assert.deepEqual(
    new Set(values.map(({ table, column }) => `${table}.${column}`)),
    new Set(listed),
    "the test fills each",
  );
}

Deno.test("the key in the data folder is changed under a running server, even if the command is killed", async () => {
  await using tenant = await startTenant({ devices: 8 });
  using folder = scratch();
  const home = folder.path;
  await using server = await startServer({ tenant, home, args: ["--oauth"] });
  await using store = new Store({ home });
  const stillWorks = await fill(tenant, server, store);
  const key = () => Deno.readTextFileSync(join(home, "secret.key"));
  const first = key();

  await store.use(({ db }) => db.insertInto("logins").values({ id: "damaged", sealed: "AAAA" }).execute());
  await store.use(({ db }) =>
    db.insertInto("sessions").values({ hash: "h", login_id: "damaged", expires_at: 2 ** 50 }).execute()
  );
  const refused = await cli(["store", "change-key"], { home });
  assert.match(refused.stderr, /Nothing was changed.*1 value in logins.*--skip-unreadable/);
  assert.deepEqual([refused.code, key()], [1, first]);

  {
    await using killed = spawn(["store", "change-key", "--skip-unreadable"], { home });
    await until(async () => (await sealedValuesIn(store)).some((value) => !opensWith(first, value)));
    await killed.stop("SIGKILL");
  }
  const { code, stderr } = await cli(["store", "change-key", "--skip-unreadable"], { home });
  assert.equal(code, 0, stderr);
  assert.ok(key() !== first && !existsSync(join(home, "secret.key.old")));
  const [, kept] = /earlier key is kept in (\S+)/.exec(stderr);
  assert.equal(Deno.readTextFileSync(kept), first, "backups and other databases still need it");
  await assertAllUnder(key(), store);
  await stillWorks(store);
  assert.ok(
    (await sealedValuesIn(store)).every((value) => opensWith(key(), value)),
    "the server writes under the new key",
  );
});

testWith(postgres, "a key in a variable is changed, and no process goes on with the old one", async () => {
  await using database = await freshDatabase();
  await using tenant = await startTenant({ devices: 8 });
  const envWith = (MC8YP_SECRET_KEY, MC8YP_OLD_SECRET_KEY) => ({
    MC8YP_DATABASE_URL: database.url,
    MC8YP_SECRET_KEY,
    MC8YP_OLD_SECRET_KEY,
  });
  const change = (...keys) => cli(["store", "change-key"], { env: envWith(...keys) });
  await using before = await startServer({ tenant, env: envWith("first"), args: ["--oauth"] });
  await using oldStore = new Store({ databaseUrl: database.url, secret: "first" });
  const stillWorks = await fill(tenant, before, oldStore);
  const { access_token } = await tokenFor(before.url, tenant.accounts.reader);

  assert.match((await change("second")).stderr, /MC8YP_OLD_SECRET_KEY to the present one/);
  assert.match((await change("second", "frist")).stderr, /Nothing was changed/);
  assert.equal(await statusWith(before.url, access_token), 200);
  assert.equal((await fetch(`${before.url}/health`, { method: "HEAD" })).status, 200);
  assert.equal((await change("second", "first")).code, 0);
  assert.equal(await statusWith(before.url, access_token), 503);
  const health = await fetch(`${before.url}/health`);
  assert.deepEqual([health.status, (await health.json()).status], [503, "DOWN"]);
  await assert.rejects(oldStore.use(() => {}), /key has been changed/);
  assert.match((await change("second", "first")).stderr, /Encrypted 0 values/);

  await before.stop();
  await using _after = await startServer({
    tenant,
    env: envWith("second"),
    args: ["--oauth", "--port", new URL(before.url).port],
  });
  await using store = new Store({ databaseUrl: database.url, secret: "second" });
  await assertAllUnder("second", store);
  await stillWorks(store);
});

Deno.test("no key is reported as changed in a store that is not the server's", async () => {
  for (const args of [["store", "change-key"], ["clients", "rotate-key", "--now"]]) {
    const { code, stderr } = await cli(args);
    assert.deepEqual([code, /the server's MC8YP_HOME, or its --database/.test(stderr)], [1, true], stderr);
  }
  const half = await cli(["store", "change-key"], { env: { MC8YP_OLD_SECRET_KEY: "present" } });
  assert.match(half.stderr, /Set MC8YP_SECRET_KEY to the new key/);
});
