import type { Method, Owner, Risk } from "../core/mod.ts";
import type { Change, Inverse } from "../platforms/mod.ts";
import { addDeviceRows, deviceRows, type Devices, ownerColumns, ownerIn, type Store, summarize } from "../store/mod.ts";

export type RequestStatus =
  | "done"
  /** The platform answered with an error. */
  | "failed"
  /** Accepted, and not known to be carried out yet. */
  | "sent"
  /** Sent, or about to be, with no sure answer. */
  | "unknown"
  | "not sent"
  | "refused"
  | "held";

/** `body`, `changes` and `note`, which can quote them, are stored sealed. The rest holds no secret. */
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
  /** For a write: the fields that it changed. */
  changes?: Change[];
  /** For a write: what it does, and to which device. */
  kind?: string;
  deviceId?: string;
  deviceName?: string;
  createdId?: string;
  /** For a write of a rollout: the plan, which of its rollouts, and which item. */
  item?: { plan: string; rollout: number; number: number };
  /** A request that the server made for itself, such as for a before-image, or to withdraw a command. */
  internal?: boolean;
  /** The platform's error, or the outcome of a command. */
  note?: string;
}

/** `script`, `args` and `error` are stored sealed. */
export interface CallRecord {
  /** The run's id. */
  id: string;
  at: number;
  user: string;
  tenant: string;
  client: string;
  tool: string;
  script?: string;
  /** What `mc8yp run --arg` gave the script. */
  args?: Record<string, string>;
  /** `running` also stands for a call whose process died. */
  status: "running" | "ok" | "held" | "failed" | "refused";
  error?: string;
  plan?: string;
  /** For a call about a plan: the run that made the plan. */
  run?: string;
  /** For a decision about a plan: who made it, and where. */
  by?: string;
  /** The run that it takes back, and the one write where it is not all of them. */
  undoes?: { run: string; write?: string };
  durationMs?: number;
  requests: RequestRecord[];
}

export interface WritePlace {
  callId: string;
  /** Its place among the call's writes. */
  seq: number;
}

export interface WriteKey extends WritePlace {
  /** The run that asked for it, which for a plan's step is not the call that sent it. */
  runId: string;
  owner: Owner;
}

/** Names one write in a form or a record. */
export const writeId = ({ callId, seq }: WritePlace): string => `${callId}.${seq}`;

export interface StoredWrite {
  record: RequestRecord;
  /** As JSON. */
  inverse?: string;
}

/** What takes the write back as it now stands. One that has no inverse may have the reason in its place. */
export const inversesOf = ({ record, inverse = "[null]" }: StoredWrite): (Inverse | string | null)[] =>
  (JSON.parse(inverse) as (Inverse | null)[]).map((each) => record.status === "done" && each?.onceDone || each);

const openPart = ({ body: _, changes: __, note: ___, ...rest }: RequestRecord): RequestRecord => rest;
const sealedPart = ({ body, changes, note }: Partial<RequestRecord>): string => JSON.stringify({ body, changes, note });

/**
 * Adds or replaces the call's record. `writes` were sent, have rows of their own, and are not in `requests`. `names` has
 * the devices of its plan.
 */
export async function saveCall(
  store: Store,
  owner: Owner,
  call: CallRecord,
  touched: Iterable<string>,
  { writes = [], names, isNew }: { writes?: RequestRecord[]; names?: Devices; isNew?: boolean } = {},
): Promise<void> {
  const { script, args, error, requests, ...open } = call;
  const bodies = requests.some(({ body }) => body) ? requests.map(({ body }) => body) : undefined;
  const { columns, devices } = summarize(call, writes, touched, names);
  const key = { id: call.id, at: call.at, ...ownerColumns(owner) };
  await store.use(async ({ db, seal }) => {
    const changing = {
      ...columns,
      record: JSON.stringify({ ...open, requests: requests.map(openPart) }),
      sealed: script || error || bodies ? seal.close(JSON.stringify({ script, args, error, bodies }), call.id) : null,
    };
    const insert = db.insertInto("calls").values({ ...key, run_id: call.run, ...changing });
    await (isNew ? insert : insert.onConflict((conflict) => conflict.column("id").doUpdateSet(changing))).execute();
    await addDeviceRows(db, deviceRows(key, devices));
  });
}

export async function beginWrite(store: Store, key: WriteKey, record: RequestRecord, request = ""): Promise<void> {
  const { callId: call_id, runId: run_id, seq, owner } = key;
  const row = {
    call_id,
    run_id,
    seq,
    ...ownerColumns(owner),
    record: JSON.stringify(openPart(record)),
    seal_context: run_id,
  };
  await store.use(async ({ db, durable, now, seal }) => {
    if (record.deviceId) {
      const calls = await db.selectFrom("calls").select(["id", "at", "tenant", "user_name"])
        .where("id", "in", [call_id, run_id]).execute();
      const device = new Map([[record.deviceId, record.deviceName]]);
      await addDeviceRows(db, calls.flatMap((call) => deviceRows(call, device)));
    }
    const contents = seal.close(sealedPart(record), call_id);
    return durable.insertInto("writes").values({ ...row, at: now(), contents, digest: seal.digest(request) }).execute();
  });
}

export async function finishWrite(
  store: Store,
  key: WriteKey,
  record: RequestRecord,
  inverse?: unknown,
): Promise<void> {
  await store.use(({ db, seal }) => {
    const sealed = inverse ? seal.close(JSON.stringify(inverse), key.runId) : null;
    const contents = record.note ? seal.close(sealedPart(record), key.callId) : undefined;
    return db.updateTable("writes").set({ record: JSON.stringify(openPart(record)), sealed, contents })
      .where("call_id", "=", key.callId).where("seq", "=", key.seq).execute();
  });
}

/** Records what became of a write after it was accepted. */
export function amendWrite(
  store: Store,
  { callId, seq }: WritePlace,
  { status, note }: Pick<RequestRecord, "status" | "note">,
): Promise<void> {
  return store.use(async ({ db, seal }) => {
    const key = { call_id: callId, seq };
    const row = await db.selectFrom("writes").select(["record", "contents"]).where((eb) => eb.and(key))
      .executeTakeFirst();
    if (!row) return;
    const contents = seal.close(sealedPart({ ...JSON.parse(seal.open(row.contents!, callId)), note }), callId);
    await db.updateTable("writes").set({ record: JSON.stringify({ ...JSON.parse(row.record), status }), contents })
      .where((eb) => eb.and(key)).execute();
  });
}

/** For each request: whether the owner has sent the same since that time, and it happened or may have. */
export function sentSince(store: Store, owner: Owner, since: number, requests: string[]): Promise<boolean[]> {
  return store.use(async ({ db, seal }) => {
    const rows = await db.selectFrom("writes").select("digest").where((eb) => eb.and(ownerColumns(owner)))
      .where("at", ">=", since)
      .where((eb) => eb.or(["done", "sent", "unknown"].map((status) => eb("record", "like", `%"status":"${status}"%`))))
      .execute();
    const sent = new Set(rows.map(({ digest }) => digest));
    return requests.map((request) => sent.size > 0 && sent.has(seal.digest(request)));
  });
}

/** The owner's writes that a run asked for or sent, oldest first. `only` is a `writeId`. */
export function writesOf(
  store: Store,
  owner: Owner,
  id: string,
  { withInverse, only }: { withInverse?: boolean; only?: string } = {},
): Promise<StoredWrite[]> {
  return store.use(async ({ db, seal }) => {
    const rows = await db.selectFrom("writes").select(["call_id as callId", "seq", "record", "sealed", "seal_context"])
      .where((eb) => eb.and(ownerColumns(owner)))
      .where((eb) => eb.or([eb("run_id", "=", id), eb("call_id", "=", id)])).orderBy("at").orderBy("seq").execute();
    return rows.filter((row) => !only || writeId(row) === only).map(({ record, sealed, seal_context }) => ({
      record: JSON.parse(record),
      inverse: withInverse && sealed ? seal.open(sealed, seal_context) : undefined,
    }));
  });
}

/** When the run or its plan last wrote, or 0. */
export async function lastWriteAt(store: Store, runId: string): Promise<number> {
  const row = await store.use(({ db }) =>
    db.selectFrom("writes").select("at").where("run_id", "=", runId).orderBy("at", "desc").limit(1).executeTakeFirst()
  );
  return row?.at ?? 0;
}

export async function ownerOfRun(store: Store, id: string): Promise<Owner | undefined> {
  const row = await store.use(({ db }) =>
    db.selectFrom("calls").select(["tenant", "user_name"]).where("id", "=", id).executeTakeFirst()
  );
  return row && ownerIn(row);
}
