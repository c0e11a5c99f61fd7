import type { Owner } from "../core/mod.ts";
import { ownerColumns, ownerIn } from "./owners.ts";
import type { Store } from "./store.ts";

export type PlanStatus =
  | "pending"
  | "approved"
  | "rejected"
  | "expired"
  | "applying"
  | "applied"
  /** Stopped at a step, or between two. */
  | "stopped"
  /** The platform had changed since the plan was made, and nothing was sent. */
  | "drifted"
  /** The process that was applying it died. */
  | "interrupted";

export interface PlanState {
  id: string;
  owner: Owner;
  status: PlanStatus;
  createdAt: number;
  /** When a pending or approved plan lapses, or when an apply that has not been heard from counts as interrupted. */
  expiresAt: number;
  approver?: string;
  /** The call that applied it. */
  applyId?: string;
  /** Why it stopped or drifted. */
  ending?: string;
}

export type PlanChange =
  & Pick<PlanState, "status">
  & Partial<Pick<PlanState, "expiresAt" | "approver" | "applyId" | "ending">>;

const OPEN: PlanStatus[] = ["pending", "approved", "applying"];

/** `record` is what people see; `secret` is encrypted, and is erased once the plan can no longer be applied. */
export async function insertPlan(store: Store, state: PlanState, record: object, secret: object): Promise<void> {
  const { id, owner, status, createdAt: created_at, expiresAt: expires_at } = state;
  await store.use(({ db, seal }) => {
    const contents = { record: JSON.stringify(record), sealed: seal.close(JSON.stringify(secret), id) };
    return db.insertInto("plans").values({ id, ...ownerColumns(owner), status, created_at, expires_at, ...contents })
      .execute();
  });
}

/** Newest first. */
export async function selectPlans<Contents>(
  store: Store,
  { id, owner, open, limit = 50 }: { id?: string; owner?: Owner; open?: boolean; limit?: number },
): Promise<(PlanState & Contents)[]> {
  const select = (): Promise<(PlanState & Contents)[]> =>
    store.use(async ({ db }) => {
      let query = db.selectFrom("plans").orderBy("created_at", "desc").limit(limit)
        .select([
          "id",
          "tenant",
          "user_name",
          "status",
          "created_at",
          "expires_at",
          "approver",
          "apply_id",
          "ending",
          "record",
        ]);
      if (id !== undefined) query = query.where("id", "=", id);
      if (owner !== undefined) query = query.where((eb) => eb.and(ownerColumns(owner)));
      if (open) query = query.where("status", "in", OPEN);
      return (await query.execute()).map((row) => ({
        ...JSON.parse(row.record),
        id: row.id,
        owner: ownerIn(row),
        status: row.status,
        createdAt: row.created_at,
        expiresAt: row.expires_at,
        approver: row.approver ?? undefined,
        applyId: row.apply_id ?? undefined,
        ending: row.ending ?? undefined,
      }));
    });
  const plans = await select();
  const time = await store.use(({ now }) => now());
  if (!plans.some((plan) => OPEN.includes(plan.status) && plan.expiresAt <= time)) return plans;
  await closeLapsedPlans(store);
  return select();
}

export function planSecret<Secret>(store: Store, id: string): Promise<Secret | undefined> {
  return store.use(async ({ db, seal }) => {
    const row = await db.selectFrom("plans").select("sealed").where("id", "=", id).executeTakeFirst();
    return row?.sealed ? JSON.parse(seal.open(row.sealed, id)) : undefined;
  });
}

/** Makes the change only if the plan is in one of these states and has not lapsed. Of racing callers, one succeeds. */
export function movePlan(store: Store, id: string, from: PlanStatus[], change: PlanChange): Promise<boolean> {
  const { status, expiresAt: expires_at, approver, applyId: apply_id, ending } = change;
  const sealed = OPEN.includes(status) ? undefined : null;
  const isHeartbeat = status === "applying" && from.includes(status);
  return store.use(async ({ db, durable, now }) => {
    let update = (isHeartbeat ? db : durable).updateTable("plans")
      .set({ status, expires_at, approver, apply_id, ending, sealed }).where("id", "=", id).where("status", "in", from);
    // A late apply may carry on, as long as nobody has given it up for dead.
    if (!from.includes("applying")) update = update.where("expires_at", ">", now());
    return (await update.executeTakeFirst()).numUpdatedRows > 0;
  });
}

export async function closeLapsedPlans(store: Store): Promise<void> {
  await store.use(({ db, now }) =>
    db.updateTable("plans").where("status", "in", OPEN).where("expires_at", "<=", now()).set((eb) => ({
      status: eb.case().when("status", "=", "applying").then("interrupted").else("expired").end(),
      sealed: null,
    })).execute()
  );
}
