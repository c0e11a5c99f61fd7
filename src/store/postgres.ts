import { Kysely, PostgresDialect, PostgresQueryCompiler } from "kysely";
// @ts-types="@types/pg"
import pg from "pg";
import { migrate } from "./migrations.ts";
import type { Seal } from "./seal.ts";
import type { Database, Tables } from "./tables.ts";

const MIGRATION_LOCK = "select pg_advisory_xact_lock(8797001)";

/** PostgreSQL's text cannot hold NUL, which a platform's error or an agent's id may. */
class Compiler extends PostgresQueryCompiler {
  protected override addParameter(value: unknown): void {
    super.addParameter(typeof value === "string" ? value.replaceAll("\0", "\uFFFD") : value);
  }
}

export async function openPostgres(url: string, seal: Seal): Promise<Database> {
  // The only 64-bit columns are times and counts, which numbers hold exactly.
  pg.types.setTypeParser(pg.types.builtins.INT8, Number);
  const pool = new pg.Pool({
    connectionString: url,
    max: 8,
    connectionTimeoutMillis: 5000,
    query_timeout: 15_000,
    // Otherwise what trimming has changed is flushed all at once at a checkpoint, and every commit waits behind that.
    onConnect: (client) => client.query("set backend_flush_after = '256kB'").catch(() => {}),
  });
  // The pool drops a connection that breaks, idle or in use; without listeners the event would end the process.
  pool.on("error", () => {}).on("connect", (client) => client.on("error", () => {}));
  const dialect = Object.assign(new PostgresDialect({ pool }), { createQueryCompiler: () => new Compiler() });
  const db = new Kysely<Tables>({ dialect });
  try {
    await migrate(db, { lock: MIGRATION_LOCK, jsonItem: (column, index) => `${column}::json ->> ${index}` }, seal);
  } catch (error) {
    await db.destroy();
    throw error;
  }
  return { db, durable: db, close: () => db.destroy() };
}
