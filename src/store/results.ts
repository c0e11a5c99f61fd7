import { Buffer } from "node:buffer";
import { Failure, type Owner } from "../core/mod.ts";
import { ownerColumns, ownerIn } from "./owners.ts";
import type { Store } from "./store.ts";

const RESULT_LIFETIME_MS = 3_600_000;
const MAX_RESULTS_PER_OWNER = 20;

const sizeOf = (rows: { bytes: number }[]): number => rows.reduce((sum, { bytes }) => sum + bytes, 0);

/**
 * Keeps a value that was too large to show. When room runs out, the tenant that holds most loses its oldest, so none
 * pushes out the results of one that holds less. Throws `LIMIT` for a value that cannot be given room.
 */
export async function keepResult(store: Store, owner: Owner, runId: string, json: string): Promise<void> {
  // What it takes at most, in base64.
  const added = { run_id: runId, ...ownerColumns(owner), bytes: Math.ceil(Buffer.byteLength(json) * 4 / 3) };
  await forgetLapsedResults(store);
  await store.use(async ({ db, seal, now }) => {
    const older = await db.selectFrom("results").select(["run_id", "tenant", "user_name", "bytes"])
      .orderBy("at", "desc").execute();
    const stale = older.filter((row) => row.tenant === added.tenant && row.user_name === added.user_name)
      .slice(MAX_RESULTS_PER_OWNER - 1);
    const kept = [added, ...older.filter((row) => !stale.includes(row))];
    const tenants = [...Map.groupBy(kept, ({ tenant }) => tenant).values()];
    while (sizeOf(tenants.flat()) > store.maxResultBytes) {
      stale.push(tenants.sort((a, b) => sizeOf(b) - sizeOf(a))[0]!.pop()!);
      if (stale.at(-1) !== added) continue;
      const room = Math.floor(Math.max(0, store.maxResultBytes - sizeOf(tenants.flat())) * 3 / 4 / 2 ** 20);
      throw new Failure("LIMIT", `There is room for ${room} MB of results, so filter it in the script`);
    }
    if (stale.length) await db.deleteFrom("results").where("run_id", "in", stale.map((row) => row.run_id)).execute();
    await db.insertInto("results").values({ ...added, at: now(), seal_context: runId, sealed: seal.close(json, runId) })
      .execute();
  });
}

/** The value as JSON, if it has not lapsed and its owner passes the test. */
export async function findResult(
  store: Store,
  runId: string,
  isOwn: (owner: Owner) => Promise<boolean>,
): Promise<string | undefined> {
  const row = await store.use(({ db, now }) =>
    db.selectFrom("results").selectAll().where("run_id", "=", runId).where("at", ">", now() - RESULT_LIFETIME_MS)
      .executeTakeFirst()
  );
  if (row && await isOwn(ownerIn(row))) return store.use(({ seal }) => seal.open(row.sealed, row.seal_context));
}

/** The ids of the owner's kept results, newest first. */
export function listResults(store: Store, owner: Owner): Promise<string[]> {
  return store.use(async ({ db, now }) => {
    const rows = await db.selectFrom("results").select("run_id").where((eb) => eb.and(ownerColumns(owner)))
      .where("at", ">", now() - RESULT_LIFETIME_MS).orderBy("at", "desc").execute();
    return rows.map((row) => row.run_id);
  });
}

export async function forgetLapsedResults(store: Store): Promise<void> {
  await store.use(({ db, now }) => db.deleteFrom("results").where("at", "<", now() - RESULT_LIFETIME_MS).execute());
}
