/** How long audit records, undo data and plans are kept. It is the store's setting, so no process erases another's. */
import { OPEN } from "./plans/plans.ts";
import type { Store } from "./store.ts";

const SETTING = "audit days";
const DEFAULT_DAYS = 90;

export function retentionDays(store: Store): Promise<number> {
  return store.use(async ({ db }) => {
    const row = await db.selectFrom("settings").select("value").where("name", "=", SETTING).executeTakeFirst();
    return row?.value ?? DEFAULT_DAYS;
  });
}

/** Unless it `mayShorten`, a longer time that was set before stays. */
export async function setRetention(store: Store, days: number, { mayShorten = false } = {}): Promise<void> {
  const value = Math.ceil(days);
  await store.use(({ durable }) =>
    durable.insertInto("settings").values({ name: SETTING, value }).onConflict((conflict) =>
      conflict.column("name").doUpdateSet({ value }).where("settings.value", mayShorten ? "!=" : "<", value)
    ).execute()
  );
}

export async function forgetOldRecords(store: Store): Promise<void> {
  const days = await retentionDays(store);
  await store.use(async ({ db, now }) => {
    const time = now() - days * 86_400_000;
    await db.deleteFrom("calls").where("at", "<", time).execute();
    await db.deleteFrom("writes").where("at", "<", time).execute();
    await db.deleteFrom("plans").where("created_at", "<", time).where("status", "not in", OPEN).execute();
    for (const table of ["steps", "decisions"] as const) {
      await db.deleteFrom(table).where("at", "<", time).where("plan_id", "not in", db.selectFrom("plans").select("id"))
        .execute();
    }
  });
}
