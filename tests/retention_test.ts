import assert from "node:assert/strict";
import { join } from "node:path";
import { DatabaseSync } from "node:sqlite";
import { cli, scratch, startServer, until } from "./support/program.ts";

/** A store with one call of each of these ages, in days. */
async function storeWithCalls(home, ages) {
  for (const age of ages) assert.equal((await cli(["run", "--demo", "-e", String(age)], { home })).code, 0);
  const db = new DatabaseSync(join(home, "mc8yp.db"), { timeout: 10_000 });
  db.prepare("select id from calls order by at").all().forEach(({ id }, index) => {
    db.prepare("update calls set at = ? where id = ?").run(Date.now() - ages[index] * 86_400_000, id);
  });
  return db;
}

const agesIn = (db) =>
  db.prepare("select at from calls order by at").all().map(({ at }) => Math.round((Date.now() - at) / 86_400_000));

Deno.test("a server with default flags keeps the records that another keeps for a year", async () => {
  using folder = scratch();
  const home = folder.path;
  using db = await storeWithCalls(home, [400, 200]);
  await (await startServer({ home, args: ["--demo", "--audit-days", "365"] })).stop();
  await using _plain = await startServer({ home, args: ["--demo"] });
  await using brief = await startServer({ home, args: ["--demo", "--audit-days", "7"] });
  await until(() => agesIn(db).length < 2, "old records to go");
  assert.deepEqual(agesIn(db), [200]);
  await until(() => /keeps its records for 365 days/.test(brief.stderr + brief.stdout), "the warning");
});

Deno.test("a server that could not save --audit-days erases nothing", async () => {
  using folder = scratch();
  using db = await storeWithCalls(folder.path, [200]);
  db.exec("create trigger down before insert on settings begin select raise(abort, 'out of order'); end");
  await using server = await startServer({ home: folder.path, args: ["--demo", "--audit-days", "365"] });
  const failures = () => (server.stderr + server.stdout).split("out of order").length - 1;
  await until(() => failures() > 0 || agesIn(db).length === 0, "the store to be tidied");
  assert.deepEqual(agesIn(db), [200]);
});
