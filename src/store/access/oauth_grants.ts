import { forgetUnusedCredentials } from "./credentials.ts";
import type { Store } from "../store.ts";

export interface GrantState {
  id: string;
  clientId: string;
  credentialId: string;
  owner: string;
  consent: string;
  scopes: readonly string[];
  createdAt: number;
  /** When it last got a token. Absent until its code has been exchanged. */
  usedAt?: number;
  expiresAt: number;
  origin?: string;
}

export interface LiveGrant<Client, Credential> extends GrantState {
  client: Client;
  credential: Credential;
}

/** A code or a refresh token. */
export interface OAuthToken<Contents> {
  hash: string;
  grantId: string;
  expiresAt: number;
  contents: Contents;
}

/** Does nothing if there is one with this id. */
export async function insertGrant(store: Store, grant: GrantState): Promise<void> {
  const { id, clientId: client_id, credentialId: login_id, owner, consent, createdAt: created_at, expiresAt } = grant;
  const row = { id, client_id, login_id, owner, consent, created_at, expires_at: expiresAt };
  await store.use(async ({ db }) => {
    await db.insertInto("grants").values({ ...row, scopes: grant.scopes.join(" "), origin: grant.origin })
      .onConflict((conflict) => conflict.doNothing()).execute();
    await db.updateTable("clients").set({ expires_at: null }).where("id", "=", client_id).execute();
  });
}

/**
 * The grants whose client and credential still stand, newest first, in one query.
 * With `keyId`, there are none unless that signing key stands too.
 */
export function selectGrants<Client, Credential>(
  store: Store,
  { id, owner, keyId }: { id?: string; owner?: string; keyId?: string },
): Promise<LiveGrant<Client, Credential>[]> {
  return store.use(async ({ db, seal, now }) => {
    let query = db.selectFrom("grants").innerJoin("clients", "clients.id", "grants.client_id")
      .innerJoin("logins", "logins.id", "grants.login_id").selectAll("grants")
      .select(["clients.record", "logins.sealed"]).where("grants.expires_at", ">", now());
    query = id === undefined ? query.orderBy("grants.created_at", "desc") : query.where("grants.id", "=", id);
    if (owner !== undefined) query = query.where("grants.owner", "=", owner);
    if (keyId !== undefined) {
      query = query.where((eb) =>
        eb.exists(eb.selectFrom("signing_keys as k").select("k.id").where("k.id", "=", keyId))
      );
    }
    return (await query.execute()).map((row) => ({
      id: row.id,
      clientId: row.client_id,
      credentialId: row.login_id,
      owner: row.owner,
      consent: row.consent,
      scopes: row.scopes.split(" "),
      createdAt: row.created_at,
      usedAt: row.used_at ?? undefined,
      expiresAt: row.expires_at,
      origin: row.origin ?? undefined,
      client: JSON.parse(row.record),
      credential: JSON.parse(seal.open(row.sealed, row.login_id)),
    }));
  });
}

/** Whether that grant or client has not been revoked. */
export async function stillStands(store: Store, table: "grants" | "clients", id: string): Promise<boolean> {
  return await store.use(({ db }) => db.selectFrom(table).select("id").where("id", "=", id).executeTakeFirst()) !==
    undefined;
}

/** Notes that the grant has got a token, with this access. */
export async function renewGrant(
  store: Store,
  { id, consent, scopes, expiresAt }: Pick<GrantState, "id" | "consent" | "scopes" | "expiresAt">,
): Promise<void> {
  const change = { consent, scopes: scopes.join(" "), expires_at: expiresAt };
  await store.use(({ db, now }) =>
    db.updateTable("grants").set({ ...change, used_at: now() }).where("id", "=", id).execute()
  );
}

export async function deleteGrant(store: Store, by: { id: string; client_id?: string }): Promise<void> {
  await store.use(({ durable }) => durable.deleteFrom("grants").where((eb) => eb.and(by)).execute());
  await forgetUnusedCredentials(store);
}

export async function insertOAuthToken(store: Store, token: OAuthToken<object>): Promise<void> {
  const { hash, grantId: grant_id, expiresAt: expires_at, contents } = token;
  const row = { hash, grant_id, expires_at, spent: 0, record: JSON.stringify(contents) };
  await store.use(({ db }) => db.insertInto("vouchers").values(row).execute());
}

/** Whether a grant of this id has ever been given a refresh token that has not expired, even if it is revoked. */
export async function hadRefreshToken(store: Store, grantId: string): Promise<boolean> {
  const row = await store.use(({ db }) =>
    db.selectFrom("vouchers").select("hash").where("grant_id", "=", grantId).where("record", "=", "{}").limit(1)
      .executeTakeFirst()
  );
  return row !== undefined;
}

/** A spent one has its `salt` for as long as it may be used again. */
export function findOAuthToken<Contents>(
  store: Store,
  hash: string,
): Promise<OAuthToken<Contents> & { isSpent: boolean; salt?: string } | undefined> {
  return store.use(async ({ db, now }) => {
    const row = await db.selectFrom("vouchers").selectAll().where("hash", "=", hash)
      .where("expires_at", ">", now()).executeTakeFirst();
    if (!row) return undefined;
    const { grant_id: grantId, expires_at: expiresAt } = row;
    const salt = (row.reusable_until ?? 0) > now() ? row.salt! : undefined;
    return { hash, grantId, expiresAt, isSpent: row.spent > 0, salt, contents: JSON.parse(row.record) };
  });
}

/** Of any number of callers and processes, one gets `true`. */
export async function spendOAuthToken(
  store: Store,
  hash: string,
  reuse?: { salt: string; until: number },
): Promise<boolean> {
  const { numUpdatedRows } = await store.use(({ durable }) =>
    durable.updateTable("vouchers").set({ spent: 1, salt: reuse?.salt, reusable_until: reuse?.until }).where(
      "hash",
      "=",
      hash,
    ).where("spent", "=", 0).executeTakeFirst()
  );
  return numUpdatedRows > 0;
}
