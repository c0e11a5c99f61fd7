import type { Store } from "../store/mod.ts";
import type { RequestRecord } from "./records.ts";

/** The devices that had this name, in any letter case, when they were written to. That includes deleted ones. */
export async function devicesRecordedAs(store: Store, name: string): Promise<string[]> {
  const rows = await store.use(({ db }) =>
    db.selectFrom("writes").select("record").where("record", "like", '%"deviceName":%').execute()
  );
  return rows.map(({ record }): RequestRecord => JSON.parse(record))
    .flatMap(({ deviceId, deviceName }) => deviceName?.toLowerCase() === name.toLowerCase() && deviceId || []);
}
