import { setTimeout as letOthersRun } from "node:timers/promises";
import type { Kysely } from "kysely";
import type { OwnerColumns, Tables } from "../tables.ts";
import { type Devices, folded, indexed } from "./summary.ts";

/** Other calls get a turn between two batches. */
const BATCH = 500;

export function deviceRows(
  { id: call_id, at, tenant, user_name }: OwnerColumns & { id: string; at: number },
  devices: Devices,
): Tables["call_devices"][] {
  return [...devices].map(([id, name]) => ({
    ...{ at, call_id, tenant, user_name, device: indexed(id) },
    ...{ name: name ? indexed(name) : null, folded_name: name ? folded(name) : null },
  }));
}

/** A row that is there only gains a name that it lacked. */
export async function addDeviceRows(db: Kysely<Tables>, given: Tables["call_devices"][]): Promise<void> {
  // PostgreSQL refuses a statement that meets one row twice.
  const rows = [...Map.groupBy(given, (row) => `${row.call_id} ${row.device}`).values()]
    .map((same) => same.find(({ name }) => name) ?? same[0]!);
  for (let start = 0; start < rows.length; start += BATCH) {
    if (start) await letOthersRun();
    await db.insertInto("call_devices").values(rows.slice(start, start + BATCH)).onConflict((conflict) =>
      conflict.columns(["at", "call_id", "device"])
        .doUpdateSet((eb) => ({ name: eb.ref("excluded.name"), folded_name: eb.ref("excluded.folded_name") }))
        .where("call_devices.name", "is", null).where("excluded.name", "is not", null)
    ).execute();
  }
}
