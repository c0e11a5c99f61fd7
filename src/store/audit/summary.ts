/** What lists and filters need of a call, so that they open neither its record nor its writes. */

import { Failure, oneLine } from "../../core/mod.ts";

/** What became of a run. `docs/activity.md` says what each means. */
const OUTCOMES = [
  "ok",
  "done",
  "sent",
  "partial",
  "unknown",
  "failed",
  "refused",
  "pending",
  "running",
  "paused",
  "rejected",
  "expired",
] as const;
export type RunOutcome = typeof OUTCOMES[number];

/** Throws `INVALID`. */
export function outcomeNamed(text?: string): RunOutcome | undefined {
  const outcome = OUTCOMES.find((each) => each === text?.trim().toLowerCase());
  if (outcome || !text?.trim()) return outcome;
  throw new Failure("INVALID", `There is no outcome "${oneLine(text, 40)}": give one of ${OUTCOMES.join(", ")}`);
}

/** Stored in place of an outcome while that is up to the run's plan. */
export const PLANNED = "planned";

/** A `call` is any record, a `run` is a script or a request for the platform, and a `change` wrote or made a plan. */
export const WEIGHTS = { call: 0, run: 1, change: 2 } as const;

/** How many there are of each. */
export type Tally = [name: string, count: number][];

export interface CallSummary {
  tool: string;
  reads: number;
  /** The first request that was refused, or else the first of all. */
  first?: string;
  plan?: string;
  /** Its writes and its plan's steps, by kind and by status. */
  kinds?: Tally;
  statuses?: Tally;
  approver?: string;
  /** How many of its writes nobody was asked about. */
  unasked?: number;
  /** The first few that it wrote to or planned to, by name where that is known. */
  devices?: string[];
  deviceCount?: number;
  /** Where it is the undo of one write: which. */
  undoneWrite?: string;
}

interface RequestFacts {
  method: string;
  target: string;
  status: string;
  risk: string;
  internal?: boolean;
  kind?: string;
  approver?: string;
  deviceId?: string;
  deviceName?: string;
}

interface CallFacts {
  tool: string;
  client: string;
  status: string;
  plan?: string;
  run?: string;
  undoes?: { run: string; write?: string };
  requests: RequestFacts[];
}

/** Names by id. */
export type Devices = ReadonlyMap<string, string | undefined>;

const NO_RUNS = ["query", "apply", "audit"];
const SUMMARIZED_DEVICES = 3;

/** PostgreSQL limits the size of an index's entries. */
export const indexed = (text: string): string => text.slice(0, 200);
export const folded = (name: string): string => indexed(name.normalize().trim().replace(/\s+/g, " ").toLowerCase());

export function addTallies(...tallies: (Tally | undefined)[]): Tally {
  const sums = new Map<string, number>();
  for (const [name, count] of tallies.flatMap((tally) => tally ?? [])) sums.set(name, (sums.get(name) ?? 0) + count);
  return [...sums];
}

/** Of writes that have all come to rest. `isCut` is for a run that did not get through all that it meant to do. */
export function outcomeOfWrites(statuses: Tally, isCut = false): RunOutcome {
  const has = (...wanted: string[]): boolean => statuses.some(([status]) => wanted.includes(status));
  if (has("unknown")) return "unknown";
  if (isCut || statuses.some(([status]) => !["done", "sent", "unchanged"].includes(status))) {
    return has("done", "sent") ? "partial" : "failed";
  }
  return has("sent") ? "sent" : "done";
}

/** What a summary says of a run's own writes, and of the devices that those and its plan change. */
export function summarizeWrites(writes: RequestFacts[], planned: Devices = new Map()) {
  const changed = new Map(planned);
  for (const { deviceId: id, deviceName } of writes) if (id) changed.set(id, deviceName ?? changed.get(id));
  const part: Partial<CallSummary> = {
    ...writes.length > 0 && {
      approver: writes.find(({ approver }) => approver)?.approver,
      kinds: addTallies(writes.map(({ kind, method }) => [kind ?? method, 1])),
      unasked: writes.filter(({ approver }) => !approver).length,
      statuses: addTallies(writes.map((write) => [write.status, 1])),
    },
    ...changed.size > 0 && {
      devices: changed.entries().take(SUMMARIZED_DEVICES).map(([id, name]) => indexed(name ?? id)).toArray(),
      deviceCount: changed.size,
    },
  };
  return { part, changed };
}

/**
 * The columns of `calls` that follow from the record, and the devices that need a row of `call_devices`. `touched` are
 * the ids in any of its requests.
 */
export function summarize(call: CallFacts, writes: RequestFacts[], touched: Iterable<string>, planned?: Devices) {
  const { tool, status, undoes } = call;
  const { part, changed } = summarizeWrites(writes, planned);
  const devices = new Map(changed);
  for (const id of touched) if (!devices.has(id)) devices.set(id, undefined);
  const asked = call.requests.filter(({ internal }) => !internal);
  const refused = asked.find((request) => request.status === "refused");
  const first = refused ?? asked[0];
  const mayBeRun = !call.run && !NO_RUNS.includes(tool);
  const isPlanned = mayBeRun && status === "held";
  const isChange = mayBeRun && (isPlanned || writes.length > 0);
  const isRun = mayBeRun && (first !== undefined || tool === "execute" || tool === "undo");
  const summary: CallSummary = {
    tool,
    reads: asked.filter((request) => request.risk === "low" && request.status !== "refused").length,
    first: first && indexed(`${first.method} ${first.target}`),
    plan: call.plan,
    undoneWrite: undoes?.write,
    ...part,
  };
  const ownOutcome = (): string => {
    if (status === "running") return status;
    if (summary.statuses) return outcomeOfWrites(summary.statuses, status !== "ok" || refused !== undefined);
    return status === "failed" || status === "refused" ? status : refused ? "refused" : "ok";
  };
  const outcome = call.run ? null : isPlanned ? PLANNED : ownOutcome();
  // The commonest call reads one device, and is recorded with one statement.
  const lone = devices.size === 1 && outcome === "ok" ? indexed(devices.keys().next().value!) : null;
  const columns = {
    client: call.client,
    weight: isChange ? WEIGHTS.change : isRun ? WEIGHTS.run : WEIGHTS.call,
    outcome,
    device: lone,
    undoes: undoes?.run ?? null,
    summary: JSON.stringify(summary),
  };
  return { columns, devices: (lone === null ? devices : new Map()) as Devices };
}
