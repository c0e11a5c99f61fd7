import type { Store } from "../store.ts";

export interface SigningKey<Key> {
  id: string;
  createdAt: number;
  /** Set once another key has replaced it. */
  expiresAt?: number;
  publicKey: Key;
  privateKey: Key;
}

/** Adds a key, and lets those from before it last `graceMs` at most. */
export async function addSigningKey(store: Store, key: SigningKey<object>, graceMs: number): Promise<void> {
  await store.use(async ({ durable, seal, now }) => {
    const { id, createdAt: created_at } = key;
    const contents = { record: JSON.stringify(key.publicKey), sealed: seal.close(JSON.stringify(key.privateKey), id) };
    await durable.insertInto("signing_keys").values({ id, created_at, ...contents }).execute();
    if (graceMs === 0) return void await durable.deleteFrom("signing_keys").where("id", "!=", id).execute();
    await durable.updateTable("signing_keys").set({ expires_at: now() + graceMs })
      .where("expires_at", "is", null).where("created_at", "<", created_at).execute();
  });
}

/** Those that have not expired, newest first. */
export function selectSigningKeys<Key>(store: Store): Promise<SigningKey<Key>[]> {
  return store.use(async ({ db, seal, now }) => {
    const rows = await db.selectFrom("signing_keys").selectAll().orderBy("created_at", "desc")
      .where((eb) => eb.or([eb("expires_at", "is", null), eb("expires_at", ">", now())])).execute();
    return rows.map((row) => ({
      id: row.id,
      createdAt: row.created_at,
      expiresAt: row.expires_at ?? undefined,
      publicKey: JSON.parse(row.record),
      privateKey: JSON.parse(seal.open(row.sealed, row.id)),
    }));
  });
}
