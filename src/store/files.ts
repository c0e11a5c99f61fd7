/** Principals' files, in sealed chunks. A draft is a file that has no name yet. */
import { Failure, type Owner } from "../core/mod.ts";
import { ownerColumns } from "./owners.ts";
import { OPEN } from "./plans/state.ts";
import type { OpenStore, Store } from "./store.ts";
import type { Tables } from "./tables.ts";

export type FileRow = Tables["files"];

/** A draft that has not grown for this long was left by a process that died. */
const DRAFT_LIFETIME_MS = 3_600_000;
/** Few enough for one statement to stay short. */
const CHUNKS_PER_DELETE = 32;

const needsOfOpenPlans = ({ db, now }: OpenStore) =>
  db.selectFrom("file_needs").innerJoin("plans", "plans.id", "plan_id").where("plans.status", "in", OPEN)
    .where("plans.expires_at", ">", now());

/** Such a file neither expires nor can be deleted while the plan is open. */
export async function needFiles(store: Store, planId: string, sources: string[]): Promise<void> {
  for (const source of new Set(sources)) {
    await store.use(({ db }) => db.insertInto("file_needs").values({ source, plan_id: planId }).execute());
  }
}

export function planThatNeeds(store: Store, source: string): Promise<string | undefined> {
  return store.use(async (open) =>
    (await needsOfOpenPlans(open).select("plan_id").where("source", "=", source).executeTakeFirst())?.plan_id
  );
}

export async function noteSavedTable(store: Store, row: Tables["saved_tables"]): Promise<void> {
  await store.use(({ db }) =>
    db.insertInto("saved_tables").values(row).onConflict((same) => same.column("source").doUpdateSet(row)).execute()
  );
}

export function savedTableAt(store: Store, source: string): Promise<Tables["saved_tables"] | undefined> {
  return store.use(({ db }) =>
    db.selectFrom("saved_tables").selectAll().where("source", "=", source).executeTakeFirst()
  );
}

export function fileWithId(store: Store, id: string): Promise<FileRow | undefined> {
  return store.use(({ db }) =>
    db.selectFrom("files").selectAll().where("id", "=", id).where("name", "is not", null).executeTakeFirst()
  );
}

/** Newest first. */
export function filesOf(store: Store, owner: Owner): Promise<FileRow[]> {
  return store.use((open) =>
    open.db.selectFrom("files").selectAll().where((eb) => eb.and(ownerColumns(owner))).where("name", "is not", null)
      .where((eb) => eb("expires_at", ">", open.now()).or("id", "in", needsOfOpenPlans(open).select("source")))
      .orderBy("created_at", "desc").execute()
  );
}

/** Drafts included. Without an owner, everyone's. */
export function roomTaken(store: Store, owner?: Owner): Promise<{ files: number; bytes: number }> {
  return store.use(async ({ db }) => {
    const { files, bytes } = await db.selectFrom("files").where((eb) => eb.and(owner ? ownerColumns(owner) : {}))
      .select(({ fn }) => [fn.countAll().as("files"), fn.sum("bytes").as("bytes")]).executeTakeFirstOrThrow();
    return { files: Number(files), bytes: Number(bytes) };
  });
}

export async function addDraft(store: Store, owner: Owner, id: string): Promise<void> {
  await store.use(({ db, now }) =>
    db.insertInto("files")
      .values({ id, ...ownerColumns(owner), bytes: 0, created_at: now(), expires_at: now() + DRAFT_LIFETIME_MS })
      .execute()
  );
}

const lapsed = (): Failure => new Failure("LIMIT", "The file was not saved: nothing of it arrived for an hour");

export function addChunk(store: Store, id: string, seq: number, chunk: Uint8Array): Promise<void> {
  return store.use(async ({ db, seal, now }) => {
    const draft = await db.updateTable("files").where("id", "=", id).where("expires_at", ">", now())
      .set((eb) => ({ bytes: eb("bytes", "+", chunk.length), expires_at: now() + DRAFT_LIFETIME_MS }))
      .returning("id").executeTakeFirst();
    if (!draft) throw lapsed();
    await db.insertInto("file_chunks").values({ file_id: id, seq, sealed: seal.closeBytes(chunk, `${id} ${seq}`) })
      .execute();
  });
}

/** Gives nothing if its owner has a file of that name. */
export function finishDraft(store: Store, id: string, name: string, lifetimeMs: number): Promise<FileRow | undefined> {
  return store.use(({ db, now }) =>
    db.updateTable("files").where("id", "=", id).where("expires_at", ">", now())
      .set({ name, created_at: now(), expires_at: now() + lifetimeMs }).returningAll().executeTakeFirstOrThrow(lapsed)
      .catch((error) => {
        if (error.code === "23505" || /UNIQUE constraint/.test(error.message)) return undefined;
        throw error;
      })
  );
}

export function chunkOf(store: Store, id: string, seq: number): Promise<Uint8Array | undefined> {
  return store.use(async ({ db, seal }) => {
    const row = await db.selectFrom("file_chunks").select("sealed").where("file_id", "=", id).where("seq", "=", seq)
      .executeTakeFirst();
    return row && seal.openBytes(row.sealed, `${id} ${seq}`);
  });
}

/** It lapses first and its row goes last, so that a deletion which was cut short is finished later. */
export function deleteFile(store: Store, id: string): Promise<void> {
  return store.use(async ({ db }) => {
    await db.updateTable("files").set({ name: null, expires_at: 0 }).where("id", "=", id).execute();
    const some = db.selectFrom("file_chunks").select("seq").where("file_id", "=", id).limit(CHUNKS_PER_DELETE);
    const deletion = db.deleteFrom("file_chunks").where("file_id", "=", id).where("seq", "in", some);
    while ((await deletion.executeTakeFirst()).numDeletedRows > 0) await new Promise((resolve) => setTimeout(resolve));
    await db.deleteFrom("saved_tables").where("source", "=", id).execute();
    await db.deleteFrom("files").where("id", "=", id).execute();
  });
}

export async function forgetLapsedFiles(store: Store): Promise<void> {
  const rows = await store.use(async (open) => {
    const { db, now } = open;
    await db.deleteFrom("file_needs").where(
      "plan_id",
      "not in",
      db.selectFrom("plans").select("id").where("status", "in", OPEN),
    ).execute();
    return db.selectFrom("files").select("id").where("expires_at", "<=", now())
      .where("id", "not in", needsOfOpenPlans(open).select("source")).execute();
  });
  for (const { id } of rows) await deleteFile(store, id);
}
