/** The two rows by which a process can tell whether it has the database's key. */
import { Failure } from "../core/mod.ts";
import type { Seal } from "./seal.ts";
import type { Database } from "./tables.ts";

/** `all` is under the key that opens everything. `newest` exists once the key has been changed, or is being changed. */
const ROWS = { all: 1, newest: 2 };
const CONTEXT = "key check";

function opens(seal: Seal, sealed: string, context = CONTEXT): boolean {
  try {
    seal.open(sealed, context);
    return true;
  } catch {
    return false;
  }
}

/** Stdio and the terminal leave no mark, so only what they have sealed shows that a store has a key already. */
export async function isUsedUnderAnotherKey({ db }: Database, seal: Seal): Promise<boolean> {
  if (await db.selectFrom("key_check").select("id").executeTakeFirst()) return false;
  // The calls of the first release are not sealed, but its undo data is.
  const samples = [
    ...await db.selectFrom("calls").select(["sealed", "id as context"]).where("sealed", "is not", null).limit(1)
      .execute(),
    ...await db.selectFrom("writes").select(["sealed", "seal_context as context"]).where("sealed", "is not", null)
      .limit(1).execute(),
  ];
  return samples.length > 0 && !samples.some(({ sealed, context }) => opens(seal, sealed!, context));
}

export async function markKey({ durable }: Database, row: keyof typeof ROWS, seal: Seal): Promise<void> {
  const sealed = seal.close(CONTEXT, CONTEXT);
  await durable.insertInto("key_check").values({ id: ROWS[row], sealed })
    .onConflict((conflict) => conflict.column("id").doUpdateSet({ sealed })).execute();
}

/** Marks the database with this key, unless it has a mark. Returns whether this is its key. */
export async function claimKey({ db }: Database, seal: Seal): Promise<boolean> {
  await db.insertInto("key_check").values({ id: ROWS.all, sealed: seal.close(CONTEXT, CONTEXT) })
    .onConflict((conflict) => conflict.doNothing()).execute();
  return (await db.selectFrom("key_check").select("sealed").execute()).every(({ sealed }) => opens(seal, sealed));
}

/** Only a start with another key mends it. */
export class OldKey extends Failure {}

/**
 * What a process wrote under a key that has been given up would be lost. So after a change it `reload`s its keys, and
 * throws `OldKey` if they are not the right ones.
 */
export async function followKeyChange({ db }: Database, seal: Seal, reload: () => Promise<void>): Promise<void> {
  const rows = await db.selectFrom("key_check").selectAll().execute();
  if (!rows.some(({ id }) => id === ROWS.newest)) return;
  await reload();
  if (rows.every(({ sealed }) => opens(seal, sealed))) return;
  throw new OldKey(
    "STORE",
    "The store's key has been changed: start mc8yp with the new one in MC8YP_SECRET_KEY and, until " +
      "mc8yp store change-key has finished, the old one in MC8YP_OLD_SECRET_KEY",
  );
}
