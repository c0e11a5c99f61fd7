import { forgetUnusedCredentials } from "./credentials.ts";
import type { Store } from "../store.ts";

export interface ClientState {
  id: string;
  createdAt: number;
  /** For one that is bound to a platform account. */
  credentialId?: string;
  owner?: string;
}

/** With `expiresAt`, it is forgotten then unless it has been given a grant. */
export async function insertClient(
  store: Store,
  state: ClientState,
  record: object,
  expiresAt?: number,
): Promise<void> {
  const { id, createdAt: created_at, credentialId: login_id, owner } = state;
  const row = { id, created_at, login_id, owner, expires_at: expiresAt, record: JSON.stringify(record) };
  await store.use(({ db }) => db.insertInto("clients").values(row).execute());
}

/** Oldest first. */
export function selectClients<Contents>(
  store: Store,
  filter: { id: string } | { owner: string } | Record<string, never> = {},
): Promise<(ClientState & Contents)[]> {
  return store.use(async ({ db }) => {
    const rows = await db.selectFrom("clients").selectAll().where((eb) => eb.and(filter)).orderBy("created_at")
      .execute();
    return rows.map((row) => ({
      ...JSON.parse(row.record),
      id: row.id,
      createdAt: row.created_at,
      credentialId: row.login_id ?? undefined,
      owner: row.owner ?? undefined,
    }));
  });
}

/** Also ends its grants. */
export async function deleteClient(store: Store, { id }: { id: string }): Promise<void> {
  await store.use(async ({ durable }) => {
    await durable.deleteFrom("clients").where("id", "=", id).execute();
    await durable.deleteFrom("grants").where("client_id", "=", id).execute();
  });
  await forgetUnusedCredentials(store);
}
