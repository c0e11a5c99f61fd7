/** Platform credentials, encrypted, and the browser sessions that rest on them. */
import { closeLapsedPlans } from "../plans/lapse.ts";
import type { Store } from "../store.ts";

export interface StoredCredential<Credential> {
  id: string;
  credential: Credential;
}

/** Adds or replaces it. Save what refers to it first, since a credential that nothing refers to is erased. */
export async function putCredential(
  store: Store,
  { id, credential }: StoredCredential<object>,
  person?: string,
): Promise<void> {
  await store.use(({ db, seal }) => {
    const sealed = seal.close(JSON.stringify(credential), id);
    return db.insertInto("logins").values({ id, person, sealed })
      .onConflict((conflict) => conflict.column("id").doUpdateSet({ sealed })).execute();
  });
}

/** By its id, or by the person who signed in with it. */
export function findCredential<Credential>(
  store: Store,
  by: { id: string } | { person: string },
): Promise<StoredCredential<Credential> | undefined> {
  return store.use(async ({ db, seal }) => {
    const row = await db.selectFrom("logins").select(["id", "sealed"]).where((eb) => eb.and(by)).executeTakeFirst();
    return row && { id: row.id, credential: JSON.parse(seal.open(row.sealed, row.id)) };
  });
}

/** Also ends the sessions and grants that rest on it. */
export async function deleteCredential(store: Store, id: string): Promise<void> {
  await store.use(async ({ durable }) => {
    await durable.deleteFrom("logins").where("id", "=", id).execute();
    for (const table of ["sessions", "grants"] as const) {
      await durable.deleteFrom(table).where("login_id", "=", id).execute();
    }
  });
  await forgetUnusedCredentials(store);
}

export async function insertSession(
  store: Store,
  hash: string,
  credentialId: string,
  expiresAt: number,
): Promise<void> {
  await store.use(({ db }) =>
    db.insertInto("sessions").values({ hash, login_id: credentialId, expires_at: expiresAt }).execute()
  );
}

/** The live session whose cookie has this hash. */
export function findSession<Credential>(
  store: Store,
  hash: string,
): Promise<StoredCredential<Credential> & { person: string; approverRole?: string } | undefined> {
  return store.use(async ({ db, seal, now }) => {
    const row = await db.selectFrom("sessions").innerJoin("logins", "logins.id", "sessions.login_id")
      .select(["id", "sealed", "person", "approver_role"]).where("hash", "=", hash).where("expires_at", ">", now())
      .executeTakeFirst();
    if (!row) return undefined;
    const { id, person, approver_role: role } = row;
    return { id, person: person!, approverRole: role ?? undefined, credential: JSON.parse(seal.open(row.sealed, id)) };
  });
}

export async function noteApproverRole(store: Store, hash: string, role?: string): Promise<void> {
  await store.use(({ db }) =>
    db.updateTable("sessions").set({ approver_role: role ?? null }).where("hash", "=", hash).execute()
  );
}

export async function deleteSession(store: Store, hash: string): Promise<void> {
  await store.use(({ durable }) => durable.deleteFrom("sessions").where("hash", "=", hash).execute());
  await forgetUnusedCredentials(store);
}

/** Erases each credential that no session, grant or client needs any more, with the copies that their plans have. */
export async function forgetUnusedCredentials(store: Store): Promise<void> {
  await store.use(async ({ db, now }) => {
    const liveIn = (table: "sessions" | "grants") =>
      db.selectFrom(table).select("login_id").where("expires_at", ">", now());
    await db.deleteFrom("logins").where("id", "not in", liveIn("sessions")).where("id", "not in", liveIn("grants"))
      .where("id", "not in", db.selectFrom("clients").select("login_id").where("login_id", "is not", null)).execute();
    await db.deleteFrom("sign_ons").where("id", "like", "login%").where("id", "not in", liveIn("sessions"))
      .where("id", "not in", db.selectFrom("logins").select("id")).execute();
  });
  await closeLapsedPlans(store);
}

/** Removes the sessions, grants, tokens, clients and keys that have expired, and then the credentials left over. */
export async function forgetLapsedAccess(store: Store): Promise<void> {
  await store.use(async ({ db, now }) => {
    for (const table of ["sessions", "grants", "vouchers", "clients", "signing_keys"] as const) {
      await db.deleteFrom(table).where("expires_at", "<=", now()).execute();
    }
    await db.updateTable("vouchers").set({ salt: null, reusable_until: null }).where("reusable_until", "<=", now())
      .execute();
  });
  await forgetUnusedCredentials(store);
}
