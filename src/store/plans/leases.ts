/** Which executor has a plan. */
import type { Store } from "../store.ts";
import { DAY_MS, OPEN } from "./state.ts";

const LEASE_MS = 8000;

/** Takes a plan that nobody holds, or keeps one's own. Of any number of executors, one gets `true`. */
export function holdPlan(store: Store, id: string, holder: string, { isNew = false } = {}): Promise<boolean> {
  return store.use(async ({ db, now }) => {
    const { numUpdatedRows } = await db.updateTable("plans").where("id", "=", id).where("status", "in", OPEN)
      .where((eb) => isNew ? eb("lease_until", "<=", now()) : eb("holder", "=", holder))
      .set((eb) => ({
        holder,
        lease_until: now() + LEASE_MS,
        expires_at: eb.case().when("status", "=", "applying").then(eb.cast<number>(eb.val(now() + DAY_MS), "bigint"))
          .else(eb.ref("expires_at")).end(),
      })).executeTakeFirst();
    return numUpdatedRows > 0;
  });
}

export async function releasePlan(store: Store, id: string, holder: string): Promise<void> {
  await store.use(({ db }) =>
    db.updateTable("plans").set({ holder: null, lease_until: 0 }).where("id", "=", id).where("holder", "=", holder)
      .execute()
  );
}
