/** Changes the store's key. Each value is at all times under one of two keys that both exist, so it can stop anywhere. */
import { join } from "node:path";
import { type Kysely, sql } from "kysely";
import { counted, Failure, pause } from "../core/mod.ts";
import { claimKey, markKey } from "./key_check.ts";
import { readKeys, replaceKeyFile, retireOldKeyFile } from "./keys.ts";
import { Seal } from "./seal.ts";
import { SEALED } from "./sealed_columns.ts";
import { KEY_CHECK_MS, SAME_STORE, type Store } from "./store.ts";

type Value = string | Uint8Array;
type Row = Record<string, Value | number | null>;
type AnyTables = Kysely<Record<string, Row>>;

/** Few, since a row may hold megabytes. */
const BATCH = 50;

interface SealedValue {
  table: string;
  column: string;
  /** What identifies its row. */
  key: Row;
  value: Value;
  context: string;
}

async function* sealedValues(db: AnyTables): AsyncGenerator<SealedValue> {
  for (const [table, { key: names, columns }] of Object.entries(SEALED)) {
    const order = sql.join(names.map((name) => sql.ref(name)));
    let key: Row | undefined;
    for (let count = BATCH; count === BATCH;) {
      const all = db.selectFrom(table).selectAll().orderBy(order).limit(BATCH);
      const rows = await (key ? all.where(sql<boolean>`(${order}) > (${sql.join(Object.values(key))})`) : all)
        .execute();
      count = rows.length;
      for (const row of rows) {
        key = Object.fromEntries(names.map((name) => [name, row[name]!]));
        for (const [column, contextOf] of Object.entries(columns)) {
          if (row[column] !== null) yield { table, column, key, value: row[column] as Value, context: contextOf(row) };
        }
      }
    }
  }
}

function opened(seal: Seal, { value, context }: SealedValue): Value | undefined {
  try {
    return typeof value === "string" ? seal.open(value, context) : seal.openBytes(value, context);
  } catch {
    return undefined;
  }
}

async function requireReadable(db: AnyTables, seal: Seal): Promise<void> {
  const counts = new Map<string, number>();
  for await (const sealed of sealedValues(db)) {
    if (opened(seal, sealed) === undefined) counts.set(sealed.table, (counts.get(sealed.table) ?? 0) + 1);
  }
  if (counts.size === 0) return;
  const list = [...counts].map(([table, count]) => `${counted(count, "value")} in ${table}`).join(", ");
  const remedy = "Check the keys. If those values are lost anyway, add --skip-unreadable";
  throw new Failure("STORE", `Nothing was changed, since the present key does not open ${list}. ${remedy}`);
}

/** Returns how many it found under the old key. A value that someone replaces meanwhile stays theirs. */
async function reseal(db: AnyTables, old: Seal, next: Seal): Promise<number> {
  let count = 0;
  for await (const sealed of sealedValues(db)) {
    const plain = opened(old, sealed);
    if (plain === undefined) continue;
    const { table, column, key, value, context } = sealed;
    const closed = typeof plain === "string" ? next.close(plain, context) : next.closeBytes(plain, context);
    await db.updateTable(table).set({ [column]: closed }).where((eb) => eb.and({ ...key, [column]: value })).execute();
    count++;
  }
  return count;
}

/** Goes on with a change that was cut short. Returns how many values it has sealed anew, and the old key's file. */
export async function changeKey(
  store: Store,
  { skipUnreadable = false } = {},
): Promise<{ count: number; retired?: string }> {
  const source = store.keySource;
  const home = source.secret ? undefined : source.home;
  const open = await store.use((open) => open);
  const db = open.db as unknown as AnyTables;
  // A second change at the same time would overwrite the first one's key.
  using lock = home ? await Deno.open(join(home, "secret.key.lock"), { write: true, create: true }) : undefined;
  await lock?.lock(true);

  let keys = await readKeys(source);
  if (home ? source.oldSecret : keys.length < 2) {
    throw new Failure("INVALID", "Set MC8YP_SECRET_KEY to the new key, and MC8YP_OLD_SECRET_KEY to the present one");
  }
  return await store.use(async () => {
    if ((await sealedValues(db).next()).done && !await db.selectFrom("key_check").select("id").executeTakeFirst()) {
      throw new Failure("INVALID", `Nothing was changed, since ${store.location} is empty: ${SAME_STORE}`);
    }
    if (!skipUnreadable) await requireReadable(db, new Seal(...keys));
    await claimKey(open, new Seal(keys.at(-1)!));
    if (!await claimKey(open, new Seal(...keys))) {
      throw new Failure("STORE", `Nothing was changed, since ${store.location} is encrypted under another key`);
    }
    if (keys.length < 2) keys = await replaceKeyFile(home!).then(() => readKeys(source));
    const [next, old] = keys.map((key) => new Seal(key)) as [Seal, Seal];
    await markKey(open, "newest", next);
    // By then every process writes under the new key, or not at all.
    const noticed = pause(2 * KEY_CHECK_MS);
    let total = await reseal(db, old, next);
    await noticed;
    for (let count; (count = await reseal(db, old, next));) total += count;
    await markKey(open, "all", next);
    return { count: total, retired: home && await retireOldKeyFile(home) };
  });
}
