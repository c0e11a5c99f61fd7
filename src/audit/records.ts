import type { Method, Owner, Risk } from "../core/mod.ts";
import { ownerColumns, ownerIn, type Store } from "../store/mod.ts";

export type RequestStatus =
  | "done"
  /** The platform answered with an error. */
  | "failed"
  /** Sent, or about to be, with no answer. */
  | "unknown"
  | "not sent"
  | "refused"
  | "held";

/** Holds no secret. */
export interface RequestRecord {
  method: Method;
  /** Path and query string. */
  target: string;
  risk: Risk;
  /** What let it run, held it or refused it. */
  rule: string;
  status: RequestStatus;
  httpStatus?: number;
  durationMs?: number;
  approver?: string;
  body?: string;
  /** For a write: what it does, and to which device. */
  kind?: string;
  deviceId?: string;
  createdId?: string;
  /** A read that the server made for itself, such as a before-image. */
  internal?: boolean;
  /** The platform's error, or the outcome of a command. */
  note?: string;
}

export interface CallRecord {
  /** The run's id. */
  id: string;
  at: number;
  user: string;
  tenant: string;
  client: string;
  tool: string;
  script?: string;
  /** `running` also stands for a call whose process died. */
  status: "running" | "ok" | "held" | "failed" | "refused";
  error?: string;
  plan?: string;
  /** For a call about a plan: the run that made the plan. */
  run?: string;
  /** For a decision about a plan: who made it, and where. */
  by?: string;
  durationMs?: number;
  requests: RequestRecord[];
}

export interface WriteKey {
  callId: string;
  /** Its place among the call's writes, or in the plan. */
  seq: number;
  /** The run that asked for it, which for a plan's step is not the call that sent it. */
  runId: string;
  owner: Owner;
}

export interface AuditFilter {
  since?: number;
  until?: number;
  user?: string;
  run?: string;
  device?: string;
  limit: number;
}

export interface StoredWrite {
  record: RequestRecord;
  /** As JSON. */
  inverse?: string;
}

/** Adds or replaces the call's record. Writes that were sent have rows of their own, and are not in `requests`. */
export async function saveCall(
  store: Store,
  owner: Owner,
  call: CallRecord,
  devices: Iterable<string>,
): Promise<void> {
  const changing = { devices: ` ${[...devices].map(encodeURIComponent).join(" ")} `, record: JSON.stringify(call) };
  await store.use(({ db }) =>
    db.insertInto("calls").values({ id: call.id, at: call.at, run_id: call.run, ...ownerColumns(owner), ...changing })
      .onConflict((conflict) => conflict.column("id").doUpdateSet(changing)).execute()
  );
}

export async function beginWrite(store: Store, key: WriteKey, record: RequestRecord): Promise<void> {
  const { callId: call_id, runId: run_id, seq, owner } = key;
  const row = { call_id, run_id, seq, ...ownerColumns(owner), record: JSON.stringify(record), seal_context: run_id };
  await store.use(({ durable, now }) => durable.insertInto("writes").values({ ...row, at: now() }).execute());
}

export async function finishWrite(
  store: Store,
  key: WriteKey,
  record: RequestRecord,
  inverse?: unknown,
): Promise<void> {
  await store.use(({ db, seal }) => {
    const sealed = inverse ? seal.close(JSON.stringify(inverse), key.runId) : null;
    return db.updateTable("writes").set({ record: JSON.stringify(record), sealed })
      .where("call_id", "=", key.callId).where("seq", "=", key.seq).execute();
  });
}

/** The owner's writes that a run asked for or sent, oldest first. */
export function writesOf(
  store: Store,
  owner: Owner,
  id: string,
  { withInverse = false } = {},
): Promise<StoredWrite[]> {
  return store.use(async ({ db, seal }) => {
    const rows = await db.selectFrom("writes").select(["record", "sealed", "seal_context"])
      .where((eb) => eb.and(ownerColumns(owner)))
      .where((eb) => eb.or([eb("run_id", "=", id), eb("call_id", "=", id)])).orderBy("at").orderBy("seq").execute();
    return rows.map(({ record, sealed, seal_context }) => ({
      record: JSON.parse(record),
      inverse: withInverse && sealed ? seal.open(sealed, seal_context) : undefined,
    }));
  });
}

export async function ownerOfRun(store: Store, id: string): Promise<Owner | undefined> {
  const row = await store.use(({ db }) =>
    db.selectFrom("calls").select(["tenant", "user_name"]).where("id", "=", id).executeTakeFirst()
  );
  return row && ownerIn(row);
}

/** The newest calls that match, oldest first, each with all its requests. */
export function findCalls(store: Store, filter: AuditFilter): Promise<CallRecord[]> {
  const { since, until, user, run, device, limit } = filter;
  return store.use(async ({ db }) => {
    let query = db.selectFrom("calls").select("record").orderBy("at", "desc").orderBy("id", "desc").limit(limit);
    const senders = db.selectFrom("writes").select("call_id");
    if (since !== undefined) query = query.where("at", ">=", since);
    if (until !== undefined) query = query.where("at", "<", until);
    if (user) query = query.where((eb) => eb(eb.fn("lower", ["user_name"]), "=", eb.fn("lower", [eb.val(user)])));
    if (run) {
      query = query.where((eb) => eb.or([eb("id", "=", run), eb("run_id", "=", run)]));
    }
    if (device) {
      query = query.where((eb) => {
        // Not `like`, whose wildcards and letter case differ between the engines.
        const without = (column: "devices" | "record", text: string) =>
          eb.fn<string>("replace", [eb.ref(column as "devices"), eb.val(text), eb.val("")]);
        const field = `"deviceId":${JSON.stringify(device)}`;
        return eb.or([
          eb("devices", "!=", without("devices", ` ${encodeURIComponent(device)} `)),
          eb("id", "in", senders.where("record", "!=", without("record", field))),
        ]);
      });
    }
    const calls: CallRecord[] = (await query.execute()).map((row) => JSON.parse(row.record)).reverse();
    for (const call of calls) {
      const rows = await db.selectFrom("writes").select("record").where("call_id", "=", call.id).orderBy("seq")
        .execute();
      call.requests = call.requests.concat(rows.map((row) => JSON.parse(row.record)));
    }
    return calls;
  });
}
