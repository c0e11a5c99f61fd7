/** What a call had come to when it put a question to the client, so that a repeat of the call need not run again. */
import type { Store } from "../store.ts";

/** `call` is all that makes two calls the same. */
export async function saveQuestion(store: Store, call: string, contents: object, expiresAt: number): Promise<void> {
  await store.use(({ db, seal }) => {
    const id = seal.digest(call);
    const row = { expires_at: expiresAt, sealed: seal.close(JSON.stringify(contents), id) };
    return db.insertInto("questions").values({ id, ...row }).onConflict((conflict) =>
      conflict.column("id").doUpdateSet(row)
    ).execute();
  });
}

export function findQuestion<Contents>(store: Store, call: string): Promise<Contents | undefined> {
  return store.use(async ({ db, seal, now }) => {
    const id = seal.digest(call);
    const row = await db.selectFrom("questions").select("sealed").where("id", "=", id).where("expires_at", ">", now())
      .executeTakeFirst();
    return row && JSON.parse(seal.open(row.sealed, id));
  });
}

export async function deleteQuestion(store: Store, call: string): Promise<void> {
  await store.use(({ db, seal }) => db.deleteFrom("questions").where("id", "=", seal.digest(call)).execute());
}
