/**
 * Walks the calls along one index, newest first. A query stops SQLite's whole process, so none looks at more than a slice
 * of the index. The slice's limit also keeps both engines' planners to that index.
 */
// Not `setImmediate`: in Deno a chain of those keeps requests waiting.
import { setTimeout as letOthersRun } from "node:timers/promises";
import type { RawBuilder, Sql } from "kysely";
import type { Store, Tables } from "../store/mod.ts";

export type Condition = RawBuilder<unknown>;

/** A call's place in the order. */
export interface Position {
  at: number;
  id: string;
}

export interface Span {
  since: number;
  before: Position;
}

/** `where` is the start of an index that goes on with `at`, of `calls` or of `call_devices`. */
export interface Path {
  where: Condition;
  isByDevice?: boolean;
}

const COLUMNS = [
  "tenant",
  "user_name",
  "client",
  "run_id",
  "weight",
  "outcome",
  "device",
  "summary",
  "undoes",
] as const;
export type CallRow = Position & Pick<Tables["calls"], typeof COLUMNS[number]>;

const MAX_SLICE = 1000;

function selectAlong(sql: Sql, { where, isByDevice }: Path, { since, before }: Span, columns: Condition): Condition {
  const [table, id] = isByDevice ? [sql`call_devices`, sql`call_id`] : [sql`calls`, sql`id`];
  return sql`select at, ${id} as id ${columns} from ${table}
    where ${where} and at >= ${since} and at <= ${before.at} and (at < ${before.at} or ${id} < ${before.id})
    order by at desc, ${id} desc`;
}

/** Where the path is after `count` calls, if it has so many. */
async function positionAfter(store: Store, path: Path, span: Span, count: number): Promise<Position | undefined> {
  const { sql } = await import("kysely");
  const query = sql<Position>`${selectAlong(sql, path, span, sql``)} limit 1 offset ${count - 1}`;
  return (await store.use(({ db }) => query.execute(db))).rows[0];
}

/** About how far back in time the path is after `count` calls, if it has so many. It reads only the index. */
export async function probe(store: Store, path: Path, span: Span, count: number): Promise<number | undefined> {
  const { sql } = await import("kysely");
  const query = sql<{ at: number }>`select at from ${path.isByDevice ? sql`call_devices` : sql`calls`}
    where ${path.where} and at >= ${span.since} and at <= ${span.before.at} order by at desc limit 1 offset ${count}`;
  return (await store.use(({ db }) => query.execute(db))).rows[0]?.at;
}

/** The calls on the path that meet `rest`, at most `batch` at once. */
export async function* walk(
  store: Store,
  path: Path,
  { since, before }: Span,
  rest: Condition,
  batch: number,
): AsyncGenerator<CallRow[]> {
  const { sql } = await import("kysely");
  const columns = sql.raw(COLUMNS.join(", "));
  for (let size = batch;; size = Math.max(batch, Math.min(4 * size, MAX_SLICE)), await letOthersRun()) {
    const span = { since, before };
    const slice = sql`(${
      selectAlong(sql, path, span, path.isByDevice ? sql`` : sql`, ${columns}`)
    } limit ${size}) as slice`;
    const query = sql<CallRow>`select slice.at, slice.id, ${columns}
      from ${slice} ${path.isByDevice ? sql`left join calls on calls.id = slice.id` : sql``}
      where summary is not null and ${rest} order by slice.at desc, slice.id desc limit ${batch}`;
    const { rows } = await store.use(({ db }) => query.execute(db));
    if (rows.length) yield rows;
    const next = rows.length === batch ? rows.at(-1) : await positionAfter(store, path, span, size);
    if (!next) return;
    before = next;
  }
}
