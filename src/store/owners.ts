import type { Owner } from "../core/mod.ts";
import type { Store } from "./store.ts";
import type { OwnerColumns } from "./tables.ts";

/** The owner of a call that was made with no credential. */
export const NOBODY: Owner = { url: "", tenantId: "", user: "" };

const OWNED_TABLES = ["calls", "call_devices", "writes", "plans", "results"] as const;

export const ownerColumns = ({ url, tenantId, user }: Owner): OwnerColumns => ({
  tenant: `${url} ${tenantId}`,
  user_name: user,
});

export function ownerIn({ tenant, user_name: user }: OwnerColumns): Owner {
  const space = tenant.indexOf(" ");
  return { url: tenant.slice(0, space), tenantId: tenant.slice(space + 1), user };
}

export async function hasRecords(store: Store, owner: Owner): Promise<boolean> {
  const call = await store.use(({ db }) =>
    db.selectFrom("calls").select("id").where((eb) => eb.and(ownerColumns(owner))).limit(1).executeTakeFirst()
  );
  return call !== undefined;
}

/** Files one owner's records under another. Calls go last, so that `hasRecords` shows a move that was cut short. */
export function moveRecords(store: Store, from: Owner, to: Owner): Promise<void> {
  return store.use(async ({ db }) => {
    for (const table of OWNED_TABLES.toReversed()) {
      await db.updateTable(table).set(ownerColumns(to)).where((eb) => eb.and(ownerColumns(from))).execute();
    }
  });
}
