import type { Store } from "./store.ts";

/** Keys, indexes and the unused ends of pages. */
const ROW_BYTES = 300;

/**
 * Keeps the audit records, undo data and plans of an in-memory store within `maxBytes`. Whoever holds most loses first,
 * so that a busy caller does not push out another's: old reads, then old writes, and open plans last. A run goes whole,
 * since half of its writes would make a wrong undo.
 */
export async function trimMemoryStore(store: Store, maxBytes: number): Promise<void> {
  const { sql } = await import("kysely");
  await store.use(async ({ db }) => {
    // Kept results and files have limits of their own.
    const { rows: [used] } = await sql<{ bytes: number }>`select
      (page_count - freelist_count) * page_size - (select total(bytes) from results)
        - (select total(bytes) from files) as bytes
      from pragma_page_count, pragma_freelist_count, pragma_page_size`.execute(db);
    if (used!.bytes <= maxBytes) return;
    const keptShare = 0.75 * maxBytes / used!.bytes;
    const { rows } = await sql<{ run: string }>`with
      parts (run, owner, at, bytes, worth, busy) as (
        select id, tenant || user_name, at, octet_length(record || summary) + ifnull(octet_length(sealed), 0), 0,
          record ->> 'status' = 'running' from calls
        union all select call_id, tenant || user_name, at, 0, 0, 0 from call_devices
        union all select run_id, tenant || user_name, at, octet_length(record || ifnull(sealed, '') || contents), 1, 0
          from writes
        union all select record ->> 'runId', tenant || user_name, created_at, octet_length(record) + (
            select total(octet_length(shown || ifnull(secret, '') || ifnull(outcome, '')) + ${ROW_BYTES})
            from steps where plan_id = plans.id
          ), 1 + (sealed is not null), sealed is not null and holder is not null from plans
      ), runs as (
        select run, owner, max(at) as at, sum(bytes + ${ROW_BYTES}) as bytes, max(worth) as worth, max(busy) as busy
        from parts group by run
      ), ranked as (
        select *, sum(bytes) over (partition by owner order by worth desc, at desc, run) as held from runs
      ), counted as (
        select run, busy, sum(bytes) over (order by held, run) as kept from ranked
      )
      select run from counted where not busy and kept > ${keptShare} * (select sum(bytes) from runs)`.execute(db);
    const runs = sql`(select value from json_each(${JSON.stringify(rows.map(({ run }) => run))}))`;
    const plans = sql`(select id from plans where record ->> 'runId' in ${runs})`;
    await sql`delete from steps where plan_id in ${plans}`.execute(db);
    await sql`delete from decisions where plan_id in ${plans}`.execute(db);
    await sql`delete from plans where record ->> 'runId' in ${runs}`.execute(db);
    await sql`delete from writes where run_id in ${runs}`.execute(db);
    await sql`delete from call_devices where call_id in ${runs}`.execute(db);
    await sql`delete from calls where id in ${runs}`.execute(db);
  });
}
