/** What ends a plan without a decision: its time, or the end of the connection that made it. */
import type { ExpressionBuilder, UpdateObject } from "kysely";
import type { OpenStore, Store } from "../store.ts";
import type { Tables } from "../tables.ts";
import { HELD_UP, LIFE_MS, OPEN, type PlanStatus, RUNNING } from "./state.ts";

export type Plans = ExpressionBuilder<Tables, "plans">;

export const isRevoked = (eb: Plans) =>
  eb.and([
    eb("granted_by", "is not", null),
    ...(["grants", "clients"] as const).map((table) =>
      eb("granted_by", "not in", eb.selectFrom(table).select(`${table}.id`))
    ),
  ]);

export async function eraseSecrets({ db }: OpenStore, ids: string[]): Promise<void> {
  await db.updateTable("steps").set({ secret: null }).where("plan_id", "in", ids).execute();
  await db.updateTable("plans").set({ sealed: null, credential: null }).where("id", "in", ids).execute();
}

/** Moves on the plans whose time is up, and stops those whose connection has been revoked. */
export function closeLapsedPlans(store: Store): Promise<void> {
  return store.use(async (open) => {
    const now = open.now();
    const move = (from: readonly PlanStatus[], status: PlanStatus, more: UpdateObject<Tables, "plans"> = {}) =>
      open.db.updateTable("plans").where("status", "in", from).set(more)
        .set((eb) => ({
          status,
          directive: null,
          expires_at: now + (LIFE_MS[status] ?? 0),
          revision: eb("revision", "+", 1),
        }));
    const revoked = {
      ending: "The connection that made it has been revoked, or its login has ended",
      credential: null,
      granted_by: null,
    };
    await move(["pending", "approved"], "rejected", revoked).where("started_at", "is", null).where(isRevoked).execute();
    await move(["confirming"], "applied").where(isRevoked).execute();
    await move(OPEN, "stopped", revoked).where(isRevoked).execute();
    for (
      const lapse of [
        move(["pending", "approved"], "expired").where("started_at", "is", null),
        move(["confirming"], "applied"),
        move(HELD_UP, "ended"),
        move(RUNNING, "paused", { ending: "It could not go on for a day" }),
      ]
    ) await lapse.where("expires_at", "<=", now).execute();
    const ended = await open.db.selectFrom("plans").select("id").where("status", "not in", OPEN).where(
      "sealed",
      "is not",
      null,
    ).limit(1000).execute();
    if (ended.length) await eraseSecrets(open, ended.map(({ id }) => id));
    await open.db.deleteFrom("questions").where("expires_at", "<=", now).execute();
  });
}
