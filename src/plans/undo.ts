import pLimit from "p-limit";
import { inversesOf, type RequestRecord, writesOf } from "../audit/mod.ts";
import {
  type ApiCall,
  type ApiRequest,
  type Clash,
  Failure,
  isObject,
  type JsonObject,
  mergeChange,
  oneLine,
  type Owner,
  parseJson,
  sameJson,
} from "../core/mod.ts";
import type { Gate } from "../gate/mod.ts";
import type { Inverse, Read, Writes } from "../platforms/mod.ts";
import type { Store } from "../store/mod.ts";
import { runNamedBy } from "./plan.ts";

/** A record, or a link to an object. */
interface Dependent {
  id?: unknown;
  managedObject?: { id: string };
}

export interface Undoing {
  runId: string;
  /** The inverse writes, last write first, each with its target's fields as the run left them. */
  calls: { call: ApiCall; basis?: JsonObject; item?: RequestRecord["item"] }[];
  /** Each write that stays. */
  cannotUndo: { record: RequestRecord; reason: string }[];
}

const bodyOf = ({ body }: ApiCall): JsonObject => {
  const sent = body?.kind === "json" ? parseJson(body.text) : undefined;
  return isObject(sent) ? sent : {};
};

/** The object in the form in which the inverse sends it. */
function asTaken<T>(writes: Writes, { calls: [call] }: Inverse, object: T): T | JsonObject {
  const isWhole = isObject(object) || Array.isArray(object);
  return call && writes.asTaken && isWhole ? writes.asTaken(call as ApiRequest, object) : object;
}

/** What a run wrote, and whether taking each write back would overwrite or destroy what has happened since. */
export class RunWrites {
  /** Last first. One with no inverse may say `why`. */
  readonly writes: { record: RequestRecord; inverse: Inverse | null; why?: string }[];
  readonly #touchedIds: Set<unknown>;
  readonly #ownIds: Set<unknown>;
  readonly #byCall = new Map<string, Inverse>();

  static async of(store: Store, owner: Owner, runId: string, only?: string): Promise<RunWrites> {
    return new RunWrites(
      /^run_\w+$/.test(runId) ? await writesOf(store, owner, runId, { withInverse: true, only }) : [],
    );
  }

  constructor(readonly stored: Awaited<ReturnType<typeof writesOf>>) {
    this.writes = stored.toReversed()
      .filter(({ record }) => !record.internal && ["done", "sent", "unknown"].includes(record.status))
      .flatMap(({ record, inverse }) =>
        inversesOf({ record, inverse }).map((fitting) =>
          typeof fitting === "string" ? { record, inverse: null, why: fitting } : { record, inverse: fitting }
        )
      );
    this.#touchedIds = new Set(stored.map(({ record }) => record.deviceId));
    this.#ownIds = new Set(stored.map(({ record }) => record.createdId));
    for (const { inverse } of this.writes) {
      for (const call of inverse?.calls ?? []) this.#byCall.set(JSON.stringify(call), inverse!);
    }
  }

  /** For a step of a plan, which checks the fields that it sends by itself. */
  obstacleToStep(call: string, read: Read, writes: Writes): Promise<string | undefined> | undefined {
    const inverse = this.#byCall.get(call);
    const sent = bodyOf(JSON.parse(call));
    const fields = inverse?.left?.fields && Object.entries(inverse.left.fields).filter(([field]) => !(field in sent));
    if (!inverse?.left || !fields) return inverse && this.obstacleTo(inverse, read, writes);
    return this.obstacleTo({ ...inverse, left: { ...inverse.left, fields: Object.fromEntries(fields) } }, read, writes);
  }

  async obstacleTo(inverse: Inverse, read: Read, writes: Writes): Promise<string | undefined> {
    const conflict = inverse.left && conflictWith(inverse, asTaken(writes, inverse, await read(inverse.left.read)));
    if (conflict) return conflict;
    for (const { read: call, key } of inverse.dependents ?? []) {
      const items = (await read(call) as Record<string, Dependent[]> | undefined)?.[key];
      const noun = call.path.split("/").at(-1);
      if (!items) return `its ${noun} cannot be read, and would go with it`;
      const isOwn = ({ id, managedObject }: Dependent): boolean =>
        managedObject
          ? this.#touchedIds.has(managedObject.id) || this.#ownIds.has(managedObject.id)
          : this.#ownIds.has(String(id));
      if (!items.every(isOwn)) return `it has gained ${noun} since, which would go with it`;
    }
  }
}

/**
 * Works out how to take back the caller's run, or `only` one of its writes, for which the others count as later changes.
 * Sends no write. Throws `INVALID` for a run that wrote nothing.
 */
export async function planUndo(store: Store, gate: Gate, named: string, only?: string): Promise<Undoing> {
  const { caller, limits, platform } = gate.context;
  const runId = await runNamedBy(store, named);
  const run = await RunWrites.of(store, caller.principal, runId, only);
  if (run.stored.length === 0) {
    throw new Failure("INVALID", `No write of yours on this tenant is recorded for "${oneLine(runId, 60)}"`);
  }
  const undoing: Undoing = { runId, calls: [], cannotUndo: [] };
  const limit = pLimit(limits.inFlight);
  const refined = await limit.map(
    run.writes,
    ({ inverse }) => inverse && platform.writes.refineUndo?.(inverse, gate.read),
  );

  // Each object as it will be when the undo gets to it: as it is now, less the later writes already taken back.
  const states = new Map<string, unknown>();
  const checks = run.writes.flatMap(({ inverse }) => [inverse?.left ?? [], inverse?.dependents ?? []].flat());
  const requests = run.writes.flatMap(({ inverse }) => inverse?.left ? inverse.calls : [])
    .map(({ method = "GET", path, body }) => ({ method, path, body, query: [], headers: {} }) as ApiRequest);
  for (const [call, answer] of await platform.writes.readAhead?.(requests, gate.read) ?? []) {
    states.set(JSON.stringify(call), answer);
  }
  await limit.map(
    new Set(checks.map(({ read }) => JSON.stringify(read))).difference(states),
    async (read) => states.set(read, await gate.read(JSON.parse(read))),
  );
  const read: Read = (call) => Promise.resolve(states.get(JSON.stringify(call)));

  for (const [index, { record, inverse: stored, why }] of run.writes.entries()) {
    const inverse = stored && { ...stored, calls: refined[index]?.calls ?? stored.calls };
    const obstacle = record.status === "unknown"
      ? "it is not known whether it happened"
      : inverse
      ? await run.obstacleTo(inverse, read, platform.writes)
      : why ?? "it is irreversible";
    const stays = obstacle ?? refined[index]?.stays ?? inverse?.stays;
    if (stays) undoing.cannotUndo.push({ record, reason: stays });
    if (obstacle || !inverse) continue;
    undoing.calls.push(...inverse.calls.map((call) => ({ call, basis: inverse.left?.fields, item: record.item })));
    const key = JSON.stringify(inverse.left?.read);
    const taken = <T>(object: T) => asTaken(platform.writes, inverse, object);
    for (const call of inverse.calls) {
      const isGone = call.method === "DELETE";
      states.set(
        key,
        isGone ? undefined : stateAfter(taken(states.get(key)), taken(bodyOf(call)), inverse.left),
      );
    }
  }
  return undoing;
}

function conflictWith({ left, calls }: Inverse, state: unknown): string | undefined {
  const { fields, only, shows, carried } = left!;
  if (!fields) return state === undefined ? undefined : "it has been made again since";
  if (!isObject(state)) return "it is gone, or cannot be read";
  const sent = calls.length === 1 ? bodyOf(calls[0]!) : {};
  const changed = Object.entries(fields).flatMap(([field, value]) => {
    if (carried?.includes(field)) return [];
    // Inside a fragment that goes back, others may have changed other values.
    if (!isObject(value) || !isObject(sent[field])) return sameJson(state[field], value) ? [] : field;
    const clashes: Clash[] = [];
    mergeChange(value, sent[field], state[field], clashes, [field]);
    return clashes.map(({ path }) => path.join("."));
  });
  const shown = shows?.path.reduce((at: unknown, key) => isObject(at) ? at[key] : undefined, state);
  if (shows && !sameJson(shown, shows.value)) changed.push(shows.path.join("."));
  if (only) changed.push(...Object.keys(state).filter((field) => state[field] !== null && !only.includes(field)));
  return changed.length
    ? `${oneLine(changed.join(", "))} changed since, and a later change is never overwritten`
    : undefined;
}

function stateAfter(state: unknown, sent: JsonObject, left: Inverse["left"]): unknown {
  const { fields = {}, only } = left ?? {};
  const present = { ...state as JsonObject };
  // An inverse that sends the whole object clears what it leaves out.
  for (const field of only ? Object.keys(fields) : []) if (!(field in sent)) present[field] = null;
  for (const [field, value] of Object.entries(sent)) {
    present[field] = mergeChange(fields[field], value, present[field], []);
  }
  return present;
}
