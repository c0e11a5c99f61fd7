import { setTimeout as letOthersRun } from "node:timers/promises";
import { type Kysely, sql } from "kysely";
import type { OwnerColumns, Tables } from "../tables.ts";
import { addDeviceRows, deviceRows } from "./call_devices.ts";
import { summarize } from "./summary.ts";

const BATCH = 500;

/** `devices` lists encoded ids between spaces. */
type OldCall = OwnerColumns & { id: string; at: number; run_id: string | null; devices: string; record: string };

/** Gives the records that are already there what new ones get as they are saved. */
export async function summarizeCalls(db: Kysely<Tables>): Promise<void> {
  // By time, which is the order on disk. Ids are random, and would have each page read and written several times.
  for (let after = -1;; await letOthersRun()) {
    const { rows: calls } = await sql<OldCall>`select id, at, tenant, user_name, run_id, devices, record from calls
      where at > ${after} and at <= (
        select max(at) from (select at from calls where at > ${after} order by at limit ${BATCH}) as batch
      ) order by at`.execute(db);
    if (calls.length === 0) return;
    after = calls.at(-1)!.at;
    const writes = await db.selectFrom("writes").select(["call_id", "record"])
      .where("call_id", "in", calls.map(({ id }) => id)).orderBy("seq").execute();
    const byCall = Map.groupBy(writes, ({ call_id }) => call_id);
    const runs = await db.selectFrom("calls").select(["id", "at", "tenant", "user_name"])
      .where("id", "in", [...new Set(calls.map(({ run_id }) => run_id ?? ""))]).execute();
    const rows: Tables["call_devices"][][] = [];
    const values = calls.map((call) => {
      const { columns: { client, weight, outcome, device, summary }, devices } = summarize(
        { ...JSON.parse(call.record), run: call.run_id ?? undefined },
        byCall.get(call.id)?.map(({ record }) => JSON.parse(record)) ?? [],
        call.devices.split(" ").filter(Boolean).map(decodeURIComponent),
      );
      for (const each of [call, ...runs.filter(({ id }) => id === call.run_id)]) rows.push(deviceRows(each, devices));
      return sql`(${call.id}, ${client}, cast(${weight} as integer), ${outcome}, ${device}, ${summary})`;
    });
    await sql`with given (id, client, weight, outcome, device, summary) as (values ${sql.join(values)})
      update calls set client = given.client, weight = given.weight, outcome = given.outcome, device = given.device,
        summary = given.summary from given where calls.id = given.id`.execute(db);
    await addDeviceRows(db, rows.flat());
  }
}
