import type { Store } from "../store.ts";

/** Counts one attempt, in a window that begins with the first. All replicas count together. */
export function countAttempt(store: Store, id: string, windowMs: number): Promise<{ tally: number; endsAt: number }> {
  return store.use(async ({ db, now }) => {
    await db.deleteFrom("attempts").where("expires_at", "<=", now()).execute();
    return db.insertInto("attempts").values({ id, tally: 1, expires_at: now() + windowMs })
      .onConflict((conflict) => conflict.column("id").doUpdateSet((eb) => ({ tally: eb("attempts.tally", "+", 1) })))
      .returning(["tally", "expires_at as endsAt"]).executeTakeFirstOrThrow();
  });
}

export async function uncountAttempt(store: Store, id: string): Promise<void> {
  await store.use(({ db }) =>
    db.updateTable("attempts").set((eb) => ({ tally: eb("tally", "-", 1) })).where("id", "=", id)
      .where("tally", ">", 0).execute()
  );
}

const MINUTE_MS = 60_000;

/** Takes `count` out of an allowance of `most` in any hour, or nothing if that is too much. All replicas share it. */
export function spendHourly(store: Store, name: string, count: number, most: number): Promise<boolean> {
  return store.use(async ({ db, now, seal }) => {
    const minute = Math.floor(now() / MINUTE_MS);
    const key = seal.digest(name);
    const ids = Array.from({ length: 61 }, (_, ago) => `${key} ${minute - ago}`);
    const add = (tally: number) =>
      db.insertInto("attempts").values({ id: ids[0]!, tally, expires_at: (minute + 61) * MINUTE_MS })
        .onConflict((conflict) =>
          conflict.column("id").doUpdateSet((eb) => ({ tally: eb("attempts.tally", "+", tally) }))
        )
        .execute();
    // Added before it is checked, so that two who race cannot both take the last.
    await add(count);
    const rows = await db.selectFrom("attempts").select("tally").where("id", "in", ids).execute();
    const isWithin = rows.reduce((sum, { tally }) => sum + tally, 0) <= most;
    if (!isWithin) await add(-count);
    return isWithin;
  });
}

export async function forgetAttempts(store: Store, id: string): Promise<void> {
  await store.use(({ db }) => db.deleteFrom("attempts").where("id", "=", id).execute());
}
