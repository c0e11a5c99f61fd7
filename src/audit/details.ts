/** What is read of a call beyond its line in a list. */
import { setTimeout as letOthersRun } from "node:timers/promises";
import { type ApiRequest, isObject, type Owner } from "../core/mod.ts";
import { ownerColumns, type Store } from "../store/mod.ts";
import { leafChanges, type ShownChange } from "./leaf_changes.ts";
import { type CallRecord, inversesOf, type RequestRecord, type WritePlace } from "./records.ts";
import { fieldName, redact, redactBody } from "./redact.ts";
import { redactText } from "./redact_text.ts";
import { type AuditFilter, listCalls, type ListedCall } from "./search.ts";

/** A write that a run made, by itself or by its plan. What looks secret in its values and its body is masked. */
export interface PastWrite extends RequestRecord, WritePlace {
  at: number;
  hasInverse: boolean;
  /** `changes` as people are shown them. */
  differences?: ShownChange[];
}

export type FoundCall = CallRecord & Pick<ListedCall, "outcome"> & { approver?: string };

const WRITES_BATCH = 250;

/** Its record, without the writes that it sent. `unseal` opens the script, the error and the bodies. */
export function recordOf(store: Store, id: string, { unseal = false } = {}): Promise<CallRecord | undefined> {
  return store.use(async ({ db, seal }) => {
    const row = await db.selectFrom("calls").select(["record", "sealed"]).where("id", "=", id).executeTakeFirst();
    if (!row) return undefined;
    const call: CallRecord = JSON.parse(row.record);
    const { bodies, ...texts } = unseal && row.sealed ? JSON.parse(seal.open(row.sealed, id)) : { bodies: undefined };
    const requests = call.requests.map((request, index) =>
      bodies?.[index] ? { ...request, body: bodies[index] } : request
    );
    return { ...call, ...texts, requests };
  });
}

/** All of the record, without what looks secret. The script is as it was written. */
export async function maskedRecordOf(store: Store, id: string): Promise<CallRecord | undefined> {
  const call = await recordOf(store, id, { unseal: true });
  return call && maskedCall(call);
}

/** The newest calls that match, oldest first, each with all its requests. `isMasked` is for what `unseal` opens. */
export async function findCalls(
  store: Store,
  { unseal, isMasked, ...filter }: AuditFilter & { unseal?: boolean; isMasked?: boolean },
): Promise<FoundCall[]> {
  const calls = [];
  for (const { id, outcome, summary: { approver } } of (await listCalls(store, filter)).reverse()) {
    const call = await recordOf(store, id, { unseal });
    const writes: RequestRecord[] = await store.use(async ({ db, seal }) => {
      const rows = await db.selectFrom("writes").select(["record", "contents"]).where("call_id", "=", id).orderBy("seq")
        .execute();
      return rows.map(({ record, contents }) => ({
        ...JSON.parse(record),
        ...unseal && contents && JSON.parse(seal.open(contents, id)),
      }));
    });
    if (call) calls.push({ ...call, outcome, approver, requests: [...call.requests, ...writes] });
  }
  return unseal && isMasked ? calls.map(maskedCall) : calls;
}

function maskedCall<Call extends CallRecord>(call: Call): Call {
  const { error, args, requests } = call;
  const entries = args && Object.entries(args).map(([name, value]) => [name, redact(value, name)]);
  return {
    ...call,
    error: error && redactText(error),
    args: entries && Object.fromEntries(entries),
    requests: requests.map(masked).map(({ differences: _, ...request }) => request),
  };
}

function isJson(text: string): boolean {
  try {
    return JSON.parse(text), true;
  } catch {
    return false;
  }
}

/** Both sides of a change, and a body too, can hold what the platform had: an undo sends old values. */
function masked<Write extends RequestRecord>(write: Write): Write & Pick<PastWrite, "differences"> {
  const { body: text, changes, target, note } = write;
  // A long body was cut, and is no longer JSON.
  const body = text && { kind: isJson(text) ? "json" : "text", text };
  const request = { path: target.split("?")[0], body } as ApiRequest;
  return {
    ...write,
    body: redactBody(request),
    note: note && redactText(note),
    differences: changes?.flatMap(({ field, before, after }) =>
      leafChanges(field, fieldName(request, field), before ?? undefined, after ?? undefined, true)
    ),
    changes: changes?.map(({ field, before, after }) => {
      const name = fieldName(request, field);
      return { field, before: redact(before, name), after: redact(after, name) };
    }),
  };
}

export interface WriteFilter {
  /** Only those to any of these ids. */
  devices?: string[];
  offset?: number;
}

/** A run's writes in batches, oldest first. A device that its write did not name has the name that the run knew. */
export async function* writesOfRun(
  store: Store,
  run: { id: string; at: number; owner: Owner },
  { devices, offset = 0 }: WriteFilter = {},
): AsyncGenerator<PastWrite[]> {
  const { tenant, user_name } = ownerColumns(run.owner);
  for (let [isLast, after] = [false, { at: 0, seq: -1 }]; !isLast; offset = 0) {
    yield await store.use(async ({ db, seal }) => {
      const rows = await db.selectFrom("writes").selectAll().where("run_id", "=", run.id)
        .where((eb) => eb(eb.refTuple("at", "seq"), ">", eb.tuple(after.at, after.seq))).orderBy("at").orderBy("seq")
        .limit(WRITES_BATCH).offset(offset).execute();
      [isLast, after] = [rows.length < WRITES_BATCH, rows.at(-1)!];
      const writes = rows.filter((row) => row.tenant === tenant && row.user_name === user_name)
        .map((row) => ({ row, record: JSON.parse(row.record) as RequestRecord }))
        .filter(({ record }) => !devices || devices.includes(record.deviceId!));
      const nameless = writes.flatMap(({ record }) => !record.deviceName && record.deviceId || []);
      const names = nameless.length === 0 ? [] : await db.selectFrom("call_devices").select(["device", "name"])
        .where("at", "=", run.at).where("call_id", "=", run.id).where("device", "in", nameless).execute();
      return writes.map(({ row: { at, call_id: callId, seq, sealed, seal_context, contents }, record }) =>
        masked({
          ...record,
          ...contents && JSON.parse(seal.open(contents, callId)),
          ...{ at, callId, seq },
          hasInverse: sealed !== null &&
            inversesOf({ record, inverse: seal.open(sealed, seal_context) }).some(isObject),
          deviceName: record.deviceName ?? names.find(({ device }) => device === record.deviceId)?.name ?? undefined,
        })
      );
    });
    if (!isLast) await letOthersRun();
  }
}
