/** All the ways in which one person can reach the gateway. `person` is a principal's id. */
import { ownerOfId, principalId } from "../../core/mod.ts";
import { ownerColumns, ownerIn } from "../owners.ts";
import { OPEN } from "../plans/state.ts";
import type { Store } from "../store.ts";
import { forgetUnusedCredentials } from "./credentials.ts";

/** Everyone who has a session, a grant, a bound client or a plan with a credential, with their number of sessions. */
export function selectPeople(store: Store): Promise<Map<string, { sessions: number }>> {
  return store.use(async ({ db, now }) => {
    const owners = await db.selectFrom("grants").select("owner").where("expires_at", ">", now())
      .union(db.selectFrom("clients").select("owner").where("owner", "is not", null).$castTo<{ owner: string }>())
      .execute();
    const browsers = await db.selectFrom("sessions").innerJoin("logins", "logins.id", "sessions.login_id")
      .select((eb) => ["person", eb.fn.countAll<number>().as("sessions")]).where("expires_at", ">", now())
      .groupBy("person").execute();
    const planners = await db.selectFrom("plans").select(["tenant", "user_name"]).distinct().where(
      "credential",
      "is not",
      null,
    ).execute();
    return new Map([
      ...planners.map((row) => [principalId(ownerIn(row)), { sessions: 0 }] as const),
      ...owners.map(({ owner }) => [owner, { sessions: 0 }] as const),
      ...browsers.flatMap(({ person, sessions }) => person ? [[person, { sessions }] as const] : []),
    ]);
  });
}

/** Ends their sessions, grants and bound clients, stops their plans, and erases their credentials. */
export async function cutOff(store: Store, person: string): Promise<void> {
  await store.use(async ({ durable }) => {
    // Sessions first, since one could still make a grant.
    const logins = durable.selectFrom("logins").select("id").where("person", "=", person);
    await durable.deleteFrom("sessions").where("login_id", "in", logins).execute();
    await durable.deleteFrom("logins").where("person", "=", person).execute();
    for (const table of ["clients", "grants"] as const) {
      await durable.deleteFrom(table).where("owner", "=", person).execute();
    }
    // A plan that they made or took up on a page rests on no grant. Any that names a missing one is stopped.
    await durable.updateTable("plans").set({ granted_by: "cut off" }).where("status", "in", OPEN)
      .where((eb) => eb.and(ownerColumns(ownerOfId(person)))).execute();
  });
  await forgetUnusedCredentials(store);
}
