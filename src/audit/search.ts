/** The one search of the audit: for the activity page, `mc8yp audit` and `history()`. */
import type { Sql } from "kysely";
import { Failure, oneLine, type Owner } from "../core/mod.ts";
import {
  type CallSummary,
  distinctInCalls,
  folded,
  indexed,
  ownerColumns,
  ownerIn,
  type RunOutcome,
  type Store,
  WEIGHTS,
} from "../store/mod.ts";
import { UNSETTLED, withOutcomes } from "./outcomes.ts";
import { type CallRow, type Condition, type Path, type Position, probe, type Span, walk } from "./walk.ts";

/** A whole tenant, or one of its users. */
export type Scope = Omit<Owner, "user"> & { user?: string };

export interface AuditFilter {
  /** Whose calls may be seen. Without one, everyone's. */
  scope?: Scope;
  since?: number;
  until?: number;
  /** In any letter case. */
  user?: string;
  /** The client's name, or a part of it, in any letter case. */
  client?: string;
  /** The call with this id, and those about its plan. */
  run?: string;
  /** The undos of this run. */
  undoes?: string;
  /** Any of these ids. */
  devices?: string[];
  outcome?: RunOutcome;
  /**
   * Leaves out lesser calls, and those about a plan. A run then also counts for the time at which its plan wrote.
   * Without it, every record is listed.
   */
  least?: keyof typeof WEIGHTS;
  /** For the next page: the last call of this one. */
  before?: Position;
  limit: number;
}

export interface ListedCall extends Position {
  owner: Owner;
  client: string;
  /** For a call about a plan: the run that made the plan. Such a call has no outcome of its own. */
  run?: string;
  outcome?: RunOutcome;
  undoes?: string;
  summary: CallSummary;
}

const MAX_NAMES = 200;
/** How far each index is tried, to find the one with the fewest calls. */
const PROBE = 10_000;
const BATCH = 200;

const newestFirst = (a: Position, b: Position): number => b.at - a.at || (a.id < b.id ? 1 : a.id > b.id ? -1 : 0);

async function namesLike(
  store: Store,
  tenant: string,
  column: "user_name" | "client",
  text: string,
): Promise<string[]> {
  const [known, wanted] = [await distinctInCalls(store, column, tenant), folded(text)];
  const same = known.filter((name) => folded(name) === wanted);
  const names = same.length || column !== "client" ? same : known.filter((name) => folded(name).includes(wanted));
  if (names.length > MAX_NAMES) throw new Failure("INVALID", `Too many names have "${oneLine(text)}": give more of it`);
  return names;
}

/** One criterion: what a row must meet, and the paths that between them have every such row. */
interface Criterion {
  test?: Condition;
  paths: Path[];
}

/** Conditions of partial indexes are spelt as in the migration, and not as parameters. */
async function criteriaFor(sql: Sql, store: Store, tenant: string, filter: AuditFilter): Promise<Criterion[]> {
  const { scope, user, client, run, undoes, devices, outcome, least } = filter;
  const path = (where: Condition, isByDevice = false): Path => ({
    where: sql`tenant = ${tenant} and ${where}`,
    isByDevice,
  });
  const anyOf = (column: string, values: string[]): Criterion => ({
    test: values.length ? sql`${sql.ref(column)} in (${sql.join(values)})` : sql`false`,
    paths: values.map((value) => path(sql`${sql.ref(column)} = ${value}`)),
  });
  const ids = devices?.length && sql.join(devices.map(indexed));
  const stored = [...new Set([outcome, ...UNSETTLED])];
  const mayOnlyRead = least !== "change" && (!outcome || outcome === "ok");
  const criteria: (Criterion | false | undefined | "")[] = [
    run !== undefined && {
      test: sql`(slice.id = ${run} or run_id = ${run})`,
      // With no word of the tenant, whose index a planner would take for its order.
      paths: [{ where: sql`id = ${run}` }, { where: sql`run_id = ${run}` }],
    },
    undoes !== undefined && { test: sql`undoes = ${undoes}`, paths: [{ where: sql`undoes = ${undoes}` }] },
    devices && {
      test: ids
        ? sql`(device in (${ids}) or 0 < (select count(*) from call_devices as known
            where known.at = slice.at and call_id = slice.id and known.device || '' in (${ids})))`
        : sql`false`,
      paths: devices.map((id) => sql`device = ${indexed(id)}`)
        .flatMap((where) => mayOnlyRead ? [path(where, true), path(where)] : path(where, true)),
    },
    outcome && outcome !== "ok" && {
      test: sql`outcome in (${sql.join(stored)})`,
      paths: stored.map((each) => path(sql`outcome != 'ok' and outcome = ${each}`)),
    },
    least === "change" && { test: sql`weight = 2`, paths: [path(sql`weight = 2`)] },
    scope?.user !== undefined && anyOf("user_name", [scope.user]),
    user && anyOf("user_name", await namesLike(store, tenant, "user_name", user)),
    client && anyOf("client", await namesLike(store, tenant, "client", client)),
  ];
  const given = criteria.filter((criterion) => typeof criterion === "object");
  return given.length ? given : [{ paths: [path(sql`true`)] }];
}

/** The criterion that gets furthest back in time with the same number of calls. */
async function rarest(store: Store, criteria: Criterion[], span: Span): Promise<Criterion> {
  let best = { criterion: criteria[0]!, at: Infinity };
  for (const criterion of criteria.length > 1 ? criteria : []) {
    let at = -Infinity;
    const count = Math.ceil(PROBE / criterion.paths.length);
    for (const path of criterion.paths) at = Math.max(at, await probe(store, path, span, count) ?? at);
    if (at === -Infinity) return criterion;
    if (at < best.at) best = { criterion, at };
  }
  return best.criterion;
}

/** Runs from before the span whose plans wrote within it. A plan that has ended has that time as `expires_at`. */
async function lateWriters(sql: Sql, store: Store, tenant: string, since: number, until: number): Promise<Path[]> {
  const plans = await store.use(({ db }) =>
    db.selectFrom("plans").select("record").where("tenant", "=", tenant).where("expires_at", ">=", since)
      .where(sql<boolean>`created_at + 0 < ${since}`).execute()
  );
  return plans.map(({ record }) => JSON.parse(record).runId).map((id) => ({
    where: sql`id = ${id} and (select min(at) from writes where run_id = ${id} and at >= ${since}) < ${until}`,
  }));
}

/** Newest first. Throws `INVALID`. */
export async function listCalls(store: Store, filter: AuditFilter): Promise<ListedCall[]> {
  const { sql } = await import("kysely");
  const { scope, since = 0, until = Number.MAX_SAFE_INTEGER, outcome, least, limit } = filter;
  const before = filter.before && filter.before.at < until ? filter.before : { at: until, id: "" };
  let found: ListedCall[] = [];

  async function follow(path: Path, from: number, tests: (Condition | false | undefined)[]): Promise<void> {
    const rest = sql`${sql.join(tests.filter((test) => test), sql` and `)}`;
    const floor = (): number => Math.max(from, found[limit - 1]?.at ?? 0);
    for await (const rows of walk(store, path, { since: floor(), before }, rest, Math.min(limit, BATCH))) {
      const calls = (await listed(store, rows)).filter((call) => !outcome || call.outcome === outcome);
      found = [...new Map([...found, ...calls].map((call) => [call.id, call])).values()].sort(newestFirst)
        .slice(0, limit);
      if (found.length === limit && newestFirst(found.at(-1)!, rows.at(-1)!) <= 0) return;
    }
  }

  const tenants = scope ? [ownerColumns({ ...scope, user: "" }).tenant] : await distinctInCalls(store, "tenant");
  for (const tenant of tenants) {
    const criteria = await criteriaFor(sql, store, tenant, filter);
    const leading = await rarest(store, criteria, { since, before });
    const tests = [
      sql`tenant = ${tenant}`,
      least && sql`run_id is null and weight >= ${WEIGHTS[least]}`,
      outcome === "ok" && sql`outcome = 'ok'`,
      ...criteria.map((criterion) => criterion !== leading && criterion.test),
    ];
    for (const path of leading.paths) await follow(path, since, tests);
    if (!least || !since || found.length === limit) continue;
    for (const path of await lateWriters(sql, store, tenant, since, until)) {
      await follow(path, 0, [...tests, leading.test]);
    }
  }
  return found;
}

async function listed(store: Store, rows: CallRow[]): Promise<ListedCall[]> {
  const calls = await withOutcomes(
    store,
    rows.map((row) => ({ ...row, summary: JSON.parse(row.summary) as CallSummary })),
  );
  return calls.map(({ id, at, client, run_id, outcome, undoes, summary, ...owner }) => ({
    ...{ id, at, owner: ownerIn(owner), client, summary },
    ...{ run: run_id ?? undefined, outcome: outcome as RunOutcome ?? undefined, undoes: undoes ?? undefined },
  }));
}
