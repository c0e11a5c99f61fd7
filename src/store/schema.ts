import { type Kysely, sql } from "kysely";
import { Failure } from "../core/mod.ts";

/** Times are milliseconds since 1970. `record` columns are JSON; `sealed` columns are encrypted JSON. */
export interface Tables {
  migrations: { version: number };
  /** One row for each tool call. `devices` lists ids between spaces, for filtering. */
  calls: { id: string; at: number; owner: string; user_name: string; devices: string; record: string };
  /** One row for each write, made before it is sent. `run_id` is the run that asked for it; `sealed` is its inverse. */
  writes: {
    call_id: string;
    seq: number;
    run_id: string;
    at: number;
    owner: string;
    record: string;
    sealed: string | null;
  };
  /** `sealed` holds the requests, and is emptied once the plan can no longer be applied. */
  plans: {
    id: string;
    owner: string;
    status: string;
    created_at: number;
    /** When a pending or approved plan lapses, or when an apply that has not been heard from counts as interrupted. */
    expires_at: number;
    approver: string | null;
    apply_id: string | null;
    ending: string | null;
    record: string;
    sealed: string | null;
  };
  /** Values that were too large to show. */
  results: { run_id: string; owner: string; at: number; bytes: number; sealed: string };
  /** One row, which only the database's own key can open. */
  key_check: { id: number; sealed: string };
  /** Platform credentials. `person` is the owner of one that came from the login form. */
  logins: { id: string; person: string | null; sealed: string };
  /** Browsers that are signed in, by the hash of their cookie. */
  sessions: { hash: string; login_id: string; expires_at: number };
  /** One that is bound to an account has a login and an owner. One that nobody has let in yet expires. */
  clients: {
    id: string;
    created_at: number;
    expires_at: number | null;
    login_id: string | null;
    owner: string | null;
    record: string;
  };
  /** What a client was allowed. `used_at` is when it last got a token. Revoking deletes the row. */
  grants: {
    id: string;
    client_id: string;
    login_id: string;
    owner: string;
    consent: string;
    scopes: string;
    created_at: number;
    used_at: number | null;
    expires_at: number;
  };
  /** Codes and refresh tokens, by hash. A spent one stays until it expires, so that its reuse is noticed. */
  vouchers: { hash: string; grant_id: string; spent: number; expires_at: number; record: string };
  /** `record` is the public key and `sealed` the private one. A key that has been replaced expires. */
  signing_keys: { id: string; created_at: number; expires_at: number | null; record: string; sealed: string };
  /** Counts for the limits on logins and registrations. */
  attempts: { id: string; tally: number; expires_at: number };
}

/** Statements that SQLite and PostgreSQL both take. A released entry never changes: add another. */
const MIGRATIONS: string[][] = [
  [
    `create table calls (id text primary key, at bigint not null, owner text not null, user_name text not null,
      devices text not null, record text not null)`,
    `create index calls_at on calls (at)`,
    `create table writes (call_id text not null, seq integer not null, run_id text not null, at bigint not null,
      owner text not null, record text not null, sealed text, primary key (call_id, seq))`,
    `create index writes_run on writes (run_id)`,
    `create index writes_at on writes (at)`,
    `create table plans (id text primary key, owner text not null, status text not null, created_at bigint not null,
      expires_at bigint not null, approver text, apply_id text, ending text, record text not null, sealed text)`,
    `create index plans_owner on plans (owner, created_at)`,
    `create table results (run_id text primary key, owner text not null, at bigint not null, bytes integer not null,
      sealed text not null)`,
    `create table key_check (id integer primary key, sealed text not null)`,
    `create table logins (id text primary key, person text, sealed text not null)`,
    `create index logins_person on logins (person)`,
    `create table sessions (hash text primary key, login_id text not null, expires_at bigint not null)`,
    `create table clients (id text primary key, created_at bigint not null, expires_at bigint, login_id text,
      owner text, record text not null)`,
    `create table grants (id text primary key, client_id text not null, login_id text not null, owner text not null,
      consent text not null, scopes text not null, created_at bigint not null, used_at bigint,
      expires_at bigint not null)`,
    `create index grants_owner on grants (owner)`,
    `create table vouchers (hash text primary key, grant_id text not null, spent integer not null,
      expires_at bigint not null, record text not null)`,
    `create table signing_keys (id text primary key, created_at bigint not null, expires_at bigint,
      record text not null, sealed text not null)`,
    `create table attempts (id text primary key, tally integer not null, expires_at bigint not null)`,
  ],
];

async function versionOf(db: Kysely<Tables>): Promise<number> {
  await sql`create table if not exists migrations (version integer primary key)`.execute(db);
  const row = await db.selectFrom("migrations").select((eb) => eb.fn.max("version").as("version")).executeTakeFirst();
  const version = row?.version ?? 0;
  if (version > MIGRATIONS.length) {
    throw new Failure("STORE", `Its format (${version}) is from a newer mc8yp than this one: upgrade mc8yp`);
  }
  return version;
}

/** `lock` is a statement that keeps other processes out until the transaction ends, where beginning it does not. */
export async function migrate(db: Kysely<Tables>, lock?: string): Promise<void> {
  // Without a lock, so that opening a current store waits for nobody.
  if (await versionOf(db).catch(() => 0) === MIGRATIONS.length) return;
  await db.transaction().execute(async (transaction) => {
    if (lock) await sql.raw(lock).execute(transaction);
    for (let version = await versionOf(transaction); version < MIGRATIONS.length; version++) {
      for (const statement of MIGRATIONS[version]!) await sql.raw(statement).execute(transaction);
      await transaction.insertInto("migrations").values({ version: version + 1 }).execute();
    }
  });
}
