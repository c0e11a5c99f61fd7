import pLimit from "p-limit";
import { type ApiCall, Failure, isObject, oneLine, parseJson } from "../core/mod.ts";
import type { Gate } from "../gate/mod.ts";
import type { Inverse } from "../platforms/mod.ts";
import { writesOf } from "../audit/mod.ts";
import type { Store } from "../store/mod.ts";
import { runNamedBy, type Undone } from "./plan.ts";
import { stableJson } from "./review/review.ts";

/** A record, or a link to an object. */
interface Dependent {
  id?: unknown;
  managedObject?: { id: string };
}

export interface Undoing {
  /** The inverse writes, last write first. */
  calls: ApiCall[];
  /** A line for each write that stays, with the reason. */
  cannotUndo: string[];
}

/** Works out how to take back the caller's run. Sends no write. Throws `INVALID` for a run that wrote nothing. */
export async function planUndo(store: Store, gate: Gate, runId: unknown): Promise<Undoing> {
  const { caller, limits } = gate.context;
  const id = await runNamedBy(store, String(runId));
  const stored = /^run_\w+$/.test(id) ? await writesOf(store, caller.principal, id, { withInverse: true }) : [];
  if (stored.length === 0) {
    throw new Failure("INVALID", `No write of yours on this tenant is recorded for "${oneLine(id, 60)}"`);
  }
  const writes = stored.reverse().filter(({ record }) => record.status === "done" || record.status === "unknown")
    .flatMap(({ record, inverse }) =>
      (JSON.parse(inverse ?? "[null]") as (Inverse | null)[]).map((inverse) => ({ record, inverse }))
    );
  const touchedIds = new Set(stored.map(({ record }) => record.deviceId));
  const ownIds = new Set(stored.map(({ record }) => record.createdId));

  // Each object as it will be when the undo gets to it: as it is now, less the later writes already taken back.
  const states = new Map<string, unknown>();
  const limit = pLimit(limits.inFlight);
  const checks = writes.flatMap(({ inverse }) => [inverse?.left ?? [], inverse?.dependents ?? []].flat());
  const reads = new Set(checks.map(({ read }) => JSON.stringify(read)));
  const strangers = ({ dependents = [] }: Inverse): string | undefined => {
    for (const { read, key } of dependents) {
      const items = (states.get(JSON.stringify(read)) as Record<string, Dependent[]> | undefined)?.[key];
      const noun = read.path.split("/").at(-1);
      if (!items) return `its ${noun} cannot be read, and would go with it`;
      const isOwn = ({ id, managedObject }: Dependent) =>
        managedObject ? touchedIds.has(managedObject.id) || ownIds.has(managedObject.id) : ownIds.has(String(id));
      if (!items.every(isOwn)) return `it has gained ${noun} since, which would go with it`;
    }
  };
  await Promise.all(
    [...reads].map((read) => limit(async () => states.set(read, await gate.read(JSON.parse(read))))),
  );

  const undoing: Undoing = { calls: [], cannotUndo: [] };
  for (const { record, inverse } of writes) {
    const key = JSON.stringify(inverse?.left?.read);
    const obstacle = record.status === "unknown"
      ? "it is not known whether it happened"
      : inverse
      ? (inverse.left && conflictWith(inverse.left, states.get(key))) ?? strangers(inverse)
      : "it is irreversible";
    if (obstacle) undoing.cannotUndo.push(`${record.method} ${record.target} (${record.kind}): ${obstacle}`);
    else {
      undoing.calls.push(...inverse!.calls);
      states.set(key, inverse!.calls.reduce(stateAfter, states.get(key)));
    }
  }
  return undoing;
}

/** Why held inverse writes would now overwrite or destroy what has happened since they were worked out. */
export async function findUndoDrift(store: Store, gate: Gate, held: Undone[]): Promise<string[]> {
  const drift: string[] = [];
  for (const [runId, steps] of Map.groupBy(held, ({ runId }) => runId)) {
    const { calls, cannotUndo } = await planUndo(store, gate, runId);
    const possible = new Set(calls.map((call) => JSON.stringify(call)));
    if (steps.some(({ call }) => !possible.has(call))) {
      drift.push(`Part of ${runId} can no longer be undone:`, ...cannotUndo.slice(0, 10));
    }
  }
  return drift;
}

function conflictWith({ fields, only }: NonNullable<Inverse["left"]>, state: unknown): string | undefined {
  if (!fields) return state === undefined ? undefined : "it has been made again since";
  if (!isObject(state)) return "it is gone, or cannot be read";
  const changed = Object.keys(fields).filter((field) => stableJson(state[field]) !== stableJson(fields[field]));
  if (only) changed.push(...Object.keys(state).filter((field) => state[field] !== null && !only.includes(field)));
  return changed.length
    ? `${oneLine(changed.join(", "))} changed since, and a later change is never overwritten`
    : undefined;
}

function stateAfter(state: unknown, { method, body }: ApiCall): unknown {
  if (method === "DELETE") return undefined;
  const sent = body?.kind === "json" ? parseJson(body.text) : undefined;
  return { ...state as object, ...isObject(sent) && sent };
}
