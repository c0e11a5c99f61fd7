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
