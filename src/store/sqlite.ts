import { DatabaseSync, type SQLInputValue, type StatementSync } from "node:sqlite";
import { setTimeout as delay } from "node:timers/promises";
import { CompiledQuery, type DatabaseConnection, Kysely, type QueryResult } from "kysely";
import { SqliteAdapter, SqliteIntrospector, SqliteQueryCompiler } from "kysely";
import QuickLRU from "quick-lru";
import { type Dialect, migrate, needsMigration, type Opening } from "./migrations.ts";
import type { Database, Tables } from "./tables.ts";

const MAX_LOCK_WAIT_MS = 3000;
const DIALECT: Dialect = { prepare: [], jsonItem: (column, index) => `${column} ->> ${index}` };
const isLocked = (error: unknown): boolean => /is locked|is busy/.test(String(error));

/** `path` may be `:memory:`. */
export async function openSqlite(path: string, opening: Opening): Promise<Database> {
  // SQLite gives its journal files the permissions of the database file.
  if (path !== ":memory:") (await Deno.open(path, { write: true, create: true, mode: 0o600 })).close();
  const database = new DatabaseSync(path);
  const statements = new QuickLRU<string, StatementSync>({ maxSize: 100 });

  function execute<Row>({ sql, parameters }: CompiledQuery): QueryResult<Row> {
    if (!statements.has(sql)) statements.set(sql, database.prepare(sql));
    const statement = statements.get(sql)!;
    const values = parameters as SQLInputValue[];
    if (/^(select|pragma|with)\b|\breturning\b/i.test(sql)) return { rows: statement.all(...values) as Row[] };
    return { rows: [], numAffectedRows: BigInt(statement.run(...values).changes) };
  }

  /** SQLite's own waiting for another process's lock would stop the event loop. */
  async function patiently<Result>(attempt: () => Result): Promise<Result> {
    for (const deadline = Date.now() + MAX_LOCK_WAIT_MS;; await delay(1 + Math.random() * 10)) {
      try {
        return attempt();
      } catch (error) {
        if (!isLocked(error) || Date.now() > deadline) throw error;
      }
    }
  }

  function connect(run: <Row>(query: CompiledQuery) => QueryResult<Row>): Kysely<Tables> {
    const connection = { executeQuery: (query: CompiledQuery) => patiently(() => run(query)) } as DatabaseConnection;
    const command = (sql: string) => async (): Promise<void> =>
      void await connection.executeQuery(CompiledQuery.raw(sql));
    const done = (): Promise<void> => Promise.resolve();
    return new Kysely({
      dialect: {
        // Only migrations use a transaction, before anything else runs, so queries need not queue for the connection.
        createAdapter: () => Object.defineProperty(new SqliteAdapter(), "supportsMultipleConnections", { value: true }),
        createQueryCompiler: () => new SqliteQueryCompiler(),
        createIntrospector: (db) => new SqliteIntrospector(db),
        createDriver: () => ({
          init: done,
          acquireConnection: () => Promise.resolve(connection),
          beginTransaction: command("begin immediate"),
          commitTransaction: command("commit"),
          rollbackTransaction: command("rollback"),
          releaseConnection: done,
          destroy: done,
        }),
      },
    });
  }

  const db = connect(execute);
  try {
    await patiently(() =>
      database.exec("pragma journal_mode = wal; pragma synchronous = normal; pragma secure_delete = fast")
    );
    // Else the log keeps the size of the largest transaction, which after an upgrade is that of the store.
    database.exec("pragma journal_size_limit = 67108864");
    if (await needsMigration(db, opening)) {
      await migrate(db, DIALECT, opening).catch((error) => {
        throw isLocked(error)
          ? new Error("it is locked, as when another mc8yp is upgrading it. Try again later")
          : error;
      });
    }
  } catch (error) {
    database.close();
    throw error;
  }
  const durable = connect((query) => {
    database.exec("pragma synchronous = full");
    try {
      return execute(query);
    } finally {
      database.exec("pragma synchronous = normal");
    }
  });
  const checkpoint = (): Promise<unknown> => db.executeQuery(CompiledQuery.raw("pragma wal_checkpoint(passive)"));
  return { db, durable, checkpoint, close: () => Promise.resolve(database.close()) };
}
