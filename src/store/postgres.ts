import { Kysely, PostgresDialect } from "kysely";
// @ts-types="@types/pg"
import pg from "pg";
import type { Engine } from "./store.ts";
import { migrate, type Tables } from "./schema.ts";

const MIGRATION_LOCK = "select pg_advisory_xact_lock(8797001)";

export async function openPostgres(url: string): Promise<Engine> {
  // The only 64-bit columns are times and counts, which numbers hold exactly.
  pg.types.setTypeParser(pg.types.builtins.INT8, Number);
  const pool = new pg.Pool({ connectionString: url, max: 8, connectionTimeoutMillis: 5000, query_timeout: 15_000 });
  // The pool drops an idle connection that breaks; without a listener the event would end the process.
  pool.on("error", () => {});
  const db = new Kysely<Tables>({ dialect: new PostgresDialect({ pool }) });
  try {
    await migrate(db, MIGRATION_LOCK);
  } catch (error) {
    await db.destroy();
    throw error;
  }
  return { db, durable: db, close: () => db.destroy() };
}
