/** One principal's runs, each with the writes that it made itself or by its plan. */
import { Failure, grouped, type Owner } from "../core/mod.ts";
import { ownerColumns, type Store } from "../store/mod.ts";
import type { CallRecord, RequestRecord } from "./records.ts";

const MAX_WRITES = 50_000;

export interface RunFilter {
  since?: number;
  device?: string;
  /** Only those that wrote, or made a plan. */
  writes?: boolean;
  limit: number;
}

export interface PastRun extends CallRecord {
  writes: (RequestRecord & { at: number })[];
}

/** Newest first. A run counts from when it ran, and from when its plan wrote. Throws `LIMIT`. */
export function runsOf(store: Store, owner: Owner, { since, device, writes, limit }: RunFilter): Promise<PastRun[]> {
  return store.use(async ({ db, seal }) => {
    const own = db.selectFrom("writes").where((eb) => eb.and(ownerColumns(owner)));
    const writers = own.select("run_id");
    const rows = await db.selectFrom("calls").select(["id", "record", "sealed"])
      .where((eb) => eb.and(ownerColumns(owner))).where("run_id", "is", null)
      .where((eb) => {
        // Not `like`, whose wildcards and letter case differ between the engines.
        const has = (column: "record" | "devices", text: string) =>
          eb(column, "!=", eb.fn<string>("replace", [eb.ref(column), eb.val(text), eb.val("")]));
        const wrote = [eb("id", "in", writers), has("record", '"status":"held"')];
        const ran = eb.and([eb.not(has("record", '"tool":"query"')), eb.not(has("record", '"requests":[]'))]);
        const toDevice = writers.where(has("record", `"deviceId":${JSON.stringify(device)}`));
        return eb.and([
          eb.or(writes ? wrote : [...wrote, ran, has("record", '"tool":"execute"')]),
          since !== undefined && eb.or([eb("at", ">=", since), eb("id", "in", writers.where("at", ">=", since))]),
          device !== undefined && eb.or([has("devices", ` ${encodeURIComponent(device)} `), eb("id", "in", toDevice)]),
        ].filter((condition) => condition !== false));
      }).orderBy("at", "desc").orderBy("id", "desc").limit(limit).execute();
    if (rows.length === 0) return [];
    const made = await own.select(["run_id", "call_id", "at", "record", "contents"])
      .where("run_id", "in", rows.map(({ id }) => id)).orderBy("at").orderBy("seq").limit(MAX_WRITES + 1).execute();
    if (made.length > MAX_WRITES) {
      throw new Failure("LIMIT", `These runs made more than ${grouped(MAX_WRITES)} writes: ask for fewer runs`);
    }
    const byRun = Map.groupBy(made, ({ run_id }) => run_id);
    const opened = (sealed: string | null, id: string): object => sealed ? JSON.parse(seal.open(sealed, id)) : {};
    return rows.map(({ id, record, sealed }) => ({
      ...JSON.parse(record),
      ...opened(sealed, id),
      writes: byRun.get(id)?.map(({ at, record, contents, call_id }) => ({
        ...JSON.parse(record),
        ...opened(contents, call_id),
        at,
      })) ?? [],
    }));
  });
}
