import { Kysely, PostgresDialect, PostgresQueryCompiler } from "kysely";
// @ts-types="@types/pg"
import pg from "pg";
import { type Dialect, migrate, needsMigration, type Opening } from "./migrations.ts";
import type { Database, Tables } from "./tables.ts";

const DIALECT: Dialect = {
  prepare: ["set local statement_timeout = 0", "set local lock_timeout = 0", "select pg_advisory_xact_lock(8797001)"],
  jsonItem: (column, index) => `${column}::json ->> ${index}`,
};

/** PostgreSQL's text cannot hold NUL, which a platform's error or an agent's id may. */
class Compiler extends PostgresQueryCompiler {
  protected override addParameter(value: unknown): void {
    super.addParameter(typeof value === "string" ? value.replaceAll("\0", "\uFFFD") : value);
  }
}

function connect(url: string, config: pg.PoolConfig): Kysely<Tables> {
  // The only 64-bit columns are times and counts, which numbers hold exactly.
  pg.types.setTypeParser(pg.types.builtins.INT8, Number);
  const pool = new pg.Pool({
    connectionString: url,
    ...config,
    connectionTimeoutMillis: 5000,
    // Otherwise what trimming has changed is flushed all at once at a checkpoint, and every commit waits behind that.
    onConnect: (client) => client.query("set backend_flush_after = '256kB'").catch(() => {}),
  });
  // The pool drops a connection that breaks, idle or in use; without listeners the event would end the process.
  pool.on("error", () => {}).on("connect", (client) => client.on("error", () => {}));
  const dialect = Object.assign(new PostgresDialect({ pool }), { createQueryCompiler: () => new Compiler() });
  return new Kysely<Tables>({ dialect });
}

export async function openPostgres(url: string, opening: Opening): Promise<Database> {
  const db = connect(url, { max: 8, query_timeout: 15_000 });
  try {
    if (await needsMigration(db, opening)) {
      // With no time limit: on a large store a statement takes minutes, and so does the wait for another replica.
      const patient = connect(url, { max: 1, keepAlive: true, keepAliveInitialDelayMillis: 10_000 });
      await migrate(patient, DIALECT, opening).finally(() => patient.destroy());
    }
  } catch (error) {
    await db.destroy();
    throw error;
  }
  return { db, durable: db, close: () => db.destroy() };
}
