import { Buffer } from "node:buffer";
import { Failure } from "../core/mod.ts";
import type { Store } from "./store.ts";

const RESULT_LIFETIME_MS = 3_600_000;
const MAX_RESULTS_PER_OWNER = 20;

/**
 * Keeps a value that was too large to show. The oldest go first when there are too many, or they take too much room.
 * Throws `LIMIT` for one that would not fit by itself.
 */
export async function keepResult(store: Store, owner: string, runId: string, json: string): Promise<void> {
  const maxTotalBytes = store.maxResultBytes;
  // What it takes at most, in base64.
  const size = Math.ceil(Buffer.byteLength(json) * 4 / 3);
  if (size > maxTotalBytes) {
    const room = `${Math.floor(maxTotalBytes * 3 / 4 / 2 ** 20)} MB`;
    throw new Failure("LIMIT", `There is room for ${room} of results, so filter it in the script`);
  }
  await store.use(async ({ db, seal }) => {
    const sealed = seal.close(json, owner);
    const now = Date.now();
    const older = await db.selectFrom("results").select(["run_id", "owner", "at", "bytes"]).orderBy("at", "desc")
      .execute();
    let [bytes, own] = [size, 1];
    const stale = older.filter((row) =>
      row.at < now - RESULT_LIFETIME_MS || (row.owner === owner && ++own > MAX_RESULTS_PER_OWNER) ||
      (bytes += row.bytes) > maxTotalBytes
    );
    if (stale.length) await db.deleteFrom("results").where("run_id", "in", stale.map((row) => row.run_id)).execute();
    await db.insertInto("results").values({ run_id: runId, owner, at: now, bytes: size, sealed }).execute();
  });
}

/** The value as JSON, if one of these owners kept it and it has not lapsed. */
export function findResult(store: Store, owners: string[], runId: string): Promise<string | undefined> {
  return store.use(async ({ db, seal }) => {
    const row = await db.selectFrom("results").select(["owner", "sealed"]).where("run_id", "=", runId)
      .where("owner", "in", owners).where("at", ">", Date.now() - RESULT_LIFETIME_MS).executeTakeFirst();
    return row && seal.open(row.sealed, row.owner);
  });
}

/** The ids of the owner's kept results, newest first. */
export function listResults(store: Store, owner: string): Promise<string[]> {
  return store.use(async ({ db }) => {
    const rows = await db.selectFrom("results").select("run_id").where("owner", "=", owner)
      .where("at", ">", Date.now() - RESULT_LIFETIME_MS).orderBy("at", "desc").execute();
    return rows.map((row) => row.run_id);
  });
}

export async function forgetLapsedResults(store: Store): Promise<void> {
  await store.use(({ db }) => db.deleteFrom("results").where("at", "<", Date.now() - RESULT_LIFETIME_MS).execute());
}
