/** How long audit records, undo data and plans are kept. It is the store's setting, so no process erases another's. */
import { setTimeout as delay } from "node:timers/promises";
import type { Expression } from "kysely";
import { distinctInCalls } from "./audit/distinct.ts";
import { OPEN } from "./plans/state.ts";
import type { Store } from "./store.ts";
import type { Tables } from "./tables.ts";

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

/** A statement stops SQLite's whole process, and keeps other processes' writes out, so each takes about this long. */
const SLICE_MS = 4;
/** Long enough for another process to get the lock, and for a write to get through its several statements. */
const PAUSE_MS = 15;
const SLICE_ROWS = { least: 40, most: 1000 };

/** Removes the rows that are past their time a few at once, oldest first, so that nobody waits. */
export async function forgetOldRecords(store: Store, signal?: AbortSignal): Promise<void> {
  const { sql } = await import("kysely");
  const days = await retentionDays(store);
  const time = await store.use(({ now }) => now() - days * 86_400_000);

  async function forget(table: keyof Tables, key: string, condition: Expression<unknown>, age = "at"): Promise<void> {
    const [name, columns, at] = [sql.table(table), sql.raw(key), sql.ref(age)];
    // `from` leaves behind the rows that stay.
    for (let [from, size] = [0, SLICE_ROWS.least]; !signal?.aborted; await delay(PAUSE_MS)) {
      const start = performance.now();
      const { rows } = await store.use(({ db }) =>
        sql<{ at: number }>`delete from ${name} where (${columns}) in (
          select ${columns} from ${name} as old where ${at} >= ${from} and ${at} < ${time} and ${condition}
          order by ${at} limit ${size}
        ) returning ${at} as at`.execute(db)
      );
      if (rows.length < size) return;
      from = Math.max(...rows.map((row) => row.at));
      const fitting = size * Math.min(1.5, SLICE_MS / (performance.now() - start));
      size = Math.round(Math.max(SLICE_ROWS.least, Math.min(SLICE_ROWS.most, fitting)));
      // Each row was on a page of its own. Left to pile up, those would all be written in the middle of someone's call.
      await delay(PAUSE_MS);
      await store.use(({ checkpoint }) => checkpoint?.());
    }
  }

  for (const tenant of await distinctInCalls(store, "tenant")) await forget("calls", "id", sql`tenant = ${tenant}`);
  await forget("call_devices", "at, call_id, device", sql`true`);
  // Half of a run's writes would make a wrong undo, so they stay as long as the last of them.
  await forget("writes", "call_id, seq", sql`(select max(at) from writes where run_id = old.run_id) < ${time}`);
  await forget("plans", "id", sql`status not in (${sql.join(OPEN)})`, "created_at");
  const hasNoPlan = sql`(select id from plans where id = old.plan_id) is null`;
  await forget("steps", "plan_id, number", hasNoPlan);
  await forget("decisions", "plan_id, revision", hasNoPlan);
}
