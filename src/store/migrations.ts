import { type Kysely, sql } from "kysely";
import { Failure } from "../core/mod.ts";
import type { Seal } from "./seal.ts";
import type { Tables } from "./tables.ts";

/** The little that SQLite and PostgreSQL spell differently. */
export interface Dialect {
  /** The transaction's first statements. They keep other processes out until it ends, where beginning it does not. */
  prepare: string[];
  /** The text of an item of the JSON array in a column. */
  jsonItem(column: string, index: number): string;
}

export interface Opening {
  seal: Seal;
  /** Called before the format of a store that has been used is upgraded, which can take minutes. */
  onUpgrade(): void;
}

type Conversion = (db: Kysely<Tables>, seal: Seal) => Promise<void>;

/** Statements that SQLite and PostgreSQL both take. A released entry never changes: add another. */
const MIGRATIONS: ((dialect: Dialect) => (string | Conversion)[])[] = [
  () => [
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
  ({ jsonItem }) => [
    ...["writes", "plans", "results"].map((table) => `alter table ${table} add user_name text not null default ''`),
    ...["calls", "writes", "plans", "results"].flatMap((table) => [
      `alter table ${table} add tenant text not null default ' '`,
      `update ${table} set tenant = (${jsonItem("owner", 0)}) || ' ' || (${jsonItem("owner", 1)}),
        user_name = ${jsonItem("owner", 2)} where owner != ''`,
      `create index ${table}_principal on ${table} (tenant, user_name, ${table === "plans" ? "created_at" : "at"})`,
    ]),
    `drop index plans_owner`,
    ...["calls", "plans"].map((table) => `alter table ${table} drop owner`),
    ...["writes", "results"].map((table) => `alter table ${table} rename owner to seal_context`),
    `alter table calls add run_id text`,
    `update calls set run_id = (select min(run_id) from writes where call_id = calls.id and run_id != call_id)
      where id in (select call_id from writes where run_id != call_id)`,
    `create index calls_run on calls (run_id) where run_id is not null`,
    `create table settings (name text primary key, value integer not null)`,
    // Records past the default age are there because someone keeps them longer.
    `insert into settings select 'audit days', days from
      (select (${Date.now()} - min(at)) / 86400000 + 1 as days from calls) as oldest where days > 91`,
  ],
  () => [
    `create table files (id text primary key, tenant text not null, user_name text not null, name text,
      bytes bigint not null, created_at bigint not null, expires_at bigint not null)`,
    `create unique index files_name on files (tenant, user_name, name)`,
    `create table file_chunks (file_id text not null, seq integer not null, sealed bytea not null,
      primary key (file_id, seq))`,
  ],
  () => [
    `alter table vouchers add salt text`,
    `alter table vouchers add reusable_until bigint`,
    `alter table grants add origin text`,
    `alter table sessions add approver_role text`,
    `create table sign_ons (id text primary key, tokens text not null, renewing_until bigint not null)`,
  ],
  () => [
    `alter table calls add sealed text`,
    ...["contents", "digest"].map((column) => `alter table writes add ${column} text`),
    ...["directive", "holder", "granted_by", "credential"].map((column) => `alter table plans add ${column} text`),
    `alter table plans add started_at bigint`,
    `alter table plans add revision integer not null default 0`,
    `alter table plans add lease_until bigint not null default 0`,
    `create index plans_status on plans (status)`,
    `create table steps (plan_id text not null, number integer not null, at bigint not null, status text not null,
      attempt text, shown text not null, secret text, outcome text, primary key (plan_id, number))`,
    `create index steps_status on steps (plan_id, status)`,
    `create index steps_at on steps (at)`,
    `create table decisions (plan_id text not null, revision integer not null, at bigint not null,
      record text not null, primary key (plan_id, revision))`,
    `create table questions (id text primary key, expires_at bigint not null, sealed text not null)`,
    async (db, seal) => (await import("./plans/migration.ts")).splitPlansIntoSteps(db, seal),
    `alter table plans drop apply_id`,
  ],
  () => [`create table file_needs (source text not null, plan_id text not null, primary key (source, plan_id))`],
  () => [
    ...["client", "summary"].map((column) => `alter table calls add ${column} text not null default ''`),
    ...["outcome", "device", "undoes"].map((column) => `alter table calls add ${column} text`),
    `alter table calls add weight integer not null default 0`,
    `create table call_devices (at bigint not null, call_id text not null, device text not null, tenant text not null,
      user_name text not null, name text, folded_name text, primary key (at, call_id, device))`,
    async (db) => (await import("./audit/migration.ts")).summarizeCalls(db),
    ...["calls_at", "calls_run", "writes_run"].map((index) => `drop index ${index}`),
    `alter table calls drop devices`,
    `create index calls_tenant on calls (tenant, at)`,
    `create index calls_client on calls (tenant, client, at)`,
    `create index calls_device on calls (tenant, device, at) where device is not null`,
    `create index calls_outcome on calls (tenant, outcome, at) where outcome != 'ok'`,
    `create index calls_change on calls (tenant, at) where weight = 2`,
    `create index calls_run on calls (run_id, at) where run_id is not null`,
    `create index calls_undoes on calls (undoes, at) where undoes is not null`,
    `create index call_devices_device on call_devices (tenant, device, at)`,
    `create index call_devices_name on call_devices (tenant, folded_name, user_name, device)
      where folded_name is not null`,
    `create index writes_run on writes (run_id, at, seq)`,
    `create index plans_at on plans (created_at)`,
    `create index plans_end on plans (tenant, expires_at, created_at)`,
    `create index decisions_at on decisions (at)`,
  ],
  () => [`create table saved_tables (source text primary key, sha256 text not null, made_from text not null)`],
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

/** Takes no lock, so that opening a current store waits for nobody. */
export async function needsMigration(db: Kysely<Tables>, { onUpgrade }: Opening): Promise<boolean> {
  const version = await versionOf(db).catch(() => 0);
  if (version > 0 && version < MIGRATIONS.length) onUpgrade();
  return version < MIGRATIONS.length;
}

/** All or nothing: a process that is killed leaves the store as it was. */
export async function migrate(db: Kysely<Tables>, dialect: Dialect, { seal }: Opening): Promise<void> {
  await db.transaction().execute(async (transaction) => {
    for (const statement of dialect.prepare) await sql.raw(statement).execute(transaction);
    for (let version = await versionOf(transaction); version < MIGRATIONS.length; version++) {
      for (const statement of MIGRATIONS[version]!(dialect)) {
        await (typeof statement === "string" ? sql.raw(statement).execute(transaction) : statement(transaction, seal));
      }
      await transaction.insertInto("migrations").values({ version: version + 1 }).execute();
    }
  });
}
