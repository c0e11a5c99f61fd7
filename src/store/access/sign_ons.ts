/** An identity provider's tokens, already encrypted. Those of a stored credential have its id, and go with it. */
import type { Store } from "../store.ts";

export async function putSignOn(store: Store, id: string, tokens: string): Promise<void> {
  const contents = { tokens, renewing_until: 0 };
  await store.use(({ durable }) =>
    durable.insertInto("sign_ons").values({ id, ...contents })
      .onConflict((conflict) => conflict.column("id").doUpdateSet(contents)).execute()
  );
}

export async function findSignOn(store: Store, id: string): Promise<string | undefined> {
  const row = await store.use(({ db }) =>
    db.selectFrom("sign_ons").select("tokens").where("id", "=", id).executeTakeFirst()
  );
  return row?.tokens;
}

/** Of all callers and processes that want to renew these tokens, one gets `true`, until it is done or `leaseMs` pass. */
export async function leaseSignOn(store: Store, id: string, tokens: string, leaseMs: number): Promise<boolean> {
  const { numUpdatedRows } = await store.use(({ db, now }) =>
    db.updateTable("sign_ons").set({ renewing_until: now() + leaseMs }).where((eb) => eb.and({ id, tokens }))
      .where("renewing_until", "<", now()).executeTakeFirst()
  );
  return numUpdatedRows > 0;
}

/** Ends the lease. Tokens from a sign-in that came meanwhile stay. */
export async function replaceSignOn(store: Store, id: string, tokens: string, next: string): Promise<void> {
  await store.use(({ durable }) =>
    durable.updateTable("sign_ons").set({ tokens: next, renewing_until: 0 }).where((eb) => eb.and({ id, tokens }))
      .execute()
  );
}

export async function deleteSignOn(store: Store, which: { id: string; tokens?: string }): Promise<void> {
  await store.use(({ durable }) => durable.deleteFrom("sign_ons").where((eb) => eb.and(which)).execute());
}
