import { Failure } from "../core/mod.ts";
import type { Store } from "./store.ts";

const CONTEXT = "key check";

/** The first process to ask marks the database with its key. Throws `STORE` in a process that has another. */
export function requireSameKey(store: Store): Promise<void> {
  return store.use(async ({ db, seal }) => {
    await db.insertInto("key_check").values({ id: 1, sealed: seal.close(CONTEXT, CONTEXT) })
      .onConflict((conflict) => conflict.doNothing()).execute();
    const { sealed } = await db.selectFrom("key_check").select("sealed").executeTakeFirstOrThrow();
    try {
      seal.open(sealed, CONTEXT);
    } catch (cause) {
      throw new Failure(
        "STORE",
        `Cannot use the store at ${store.location}: it is encrypted under another key. Give every replica and ` +
          "command the same MC8YP_SECRET_KEY. If the first had none, its key is the file secret.key in its data folder",
        { cause },
      );
    }
  });
}
