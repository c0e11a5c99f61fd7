import type { Selectable } from "kysely";
import type { Owner } from "../../core/mod.ts";
import { ownerColumns, ownerIn } from "../owners.ts";
import type { OpenStore, Store } from "../store.ts";
import type { Tables } from "../tables.ts";
import { closeLapsedPlans, eraseSecrets, isRevoked, type Plans } from "./lapse.ts";
import { LIFE_MS, OPEN, type PlanChange, type PlanState, type PlanStatus, RUNNING } from "./state.ts";

/** The owner's credential, and the OAuth grant or bound client that it came by. */
export interface Loan<Contents = object> {
  contents: Contents;
  grantedBy?: string;
}

const loanColumns = ({ seal }: OpenStore, id: string, { contents, grantedBy }: Loan) => ({
  credential: seal.close(JSON.stringify(contents), `${id} credential`),
  granted_by: grantedBy,
});

/** Add its steps first, so that no plan is ever seen with only some. `secret` is erased when it ends. */
export function insertPlan(
  store: Store,
  id: string,
  owner: Owner,
  record: object,
  secret: object,
  loan?: Loan,
): Promise<void> {
  return store.use(async (open) => {
    const { db, seal, now } = open;
    const state = {
      id,
      status: "pending",
      created_at: now(),
      expires_at: now() + LIFE_MS.pending!,
      revision: 0,
      lease_until: 0,
    };
    const contents = { record: JSON.stringify(record), sealed: seal.close(JSON.stringify(secret), id) };
    await db.insertInto("plans").values({
      ...state,
      ...ownerColumns(owner),
      ...contents,
      ...loan && loanColumns(open, id, loan),
    }).execute();
  });
}

function stateOf(row: Selectable<Tables["plans"]>, now: number): PlanState {
  const holder = row.lease_until > now ? row.holder ?? undefined : undefined;
  const isOrphan = row.status === "applying" && !holder;
  return {
    id: row.id,
    owner: ownerIn(row),
    status: isOrphan ? "interrupted" : row.status as PlanStatus,
    createdAt: row.created_at,
    startedAt: row.started_at ?? undefined,
    expiresAt: row.expires_at,
    revision: row.revision,
    directive: JSON.parse(row.directive ?? "null") ?? undefined,
    approver: row.approver ?? undefined,
    ending: isOrphan ? "The process that was sending it has stopped" : row.ending ?? undefined,
    holder,
    hasCredential: row.credential !== null,
  };
}

export interface PlanFilter {
  id?: string;
  ids?: string[];
  owner?: Owner;
  /** Those of everyone in the same tenant. */
  tenantOf?: Owner;
  open?: boolean;
  /** Those on this platform that have a credential and something to do, and that no executor has. */
  unattendedAt?: string;
  limit?: number;
}

/** Newest first. */
export async function selectPlans<Contents>(store: Store, filter: PlanFilter): Promise<(PlanState & Contents)[]> {
  const { id, owner, tenantOf, open, unattendedAt, limit = 50 } = filter;
  const select = () =>
    store.use(async ({ db, now }) => {
      let query = db.selectFrom("plans").selectAll().select((eb) => isRevoked(eb).as("revoked")).orderBy(
        "created_at",
        "desc",
      ).limit(limit);
      if (id !== undefined) query = query.where("id", "=", id);
      if (filter.ids) query = query.where("id", "in", filter.ids);
      if (owner !== undefined) query = query.where((eb) => eb.and(ownerColumns(owner)));
      if (tenantOf) query = query.where("tenant", "=", ownerColumns(tenantOf).tenant);
      if (open || unattendedAt) query = query.where("status", "in", OPEN);
      if (unattendedAt) {
        const waiting = db.selectFrom("steps").select("plan_id").where("status", "=", "waiting");
        query = query.where("credential", "is not", null).where("lease_until", "<=", now())
          .where((eb) =>
            eb(eb.fn("substr", ["tenant", eb.lit(1), eb.lit(unattendedAt.length + 1)]), "=", `${unattendedAt} `)
          )
          .where((eb) =>
            eb.or([eb("status", "in", RUNNING), eb.exists(waiting.where("plan_id", "=", eb.ref("plans.id")))])
          );
      }
      const rows = await query.execute();
      const isStale = rows.some((row) =>
        OPEN.includes(row.status as PlanStatus) && (row.revoked || row.expires_at <= now())
      );
      return { isStale, plans: rows.map((row) => ({ ...JSON.parse(row.record), ...stateOf(row, now()) })) };
    });
  const { isStale, plans } = await select();
  return isStale ? (await closeLapsedPlans(store).then(select)).plans : plans;
}

export function planSecrets<Secret, Contents>(store: Store, id: string): Promise<{ secret?: Secret; lent?: Contents }> {
  return store.use(async ({ db, seal }) => {
    const row = await db.selectFrom("plans").select(["sealed", "credential"]).where("id", "=", id).executeTakeFirst();
    const open = (sealed: string | null | undefined, context: string) =>
      sealed ? JSON.parse(seal.open(sealed, context)) : undefined;
    return { secret: open(row?.sealed, id), lent: open(row?.credential, `${id} credential`) };
  });
}

/** Replaces the credential of an open plan, or erases it. It stays the plan of the connection that made it. */
export async function lendToPlan(store: Store, id: string, loan: Loan | undefined): Promise<void> {
  await store.use((open) =>
    open.db.updateTable("plans").set((eb) => ({
      credential: loan ? loanColumns(open, id, loan).credential : null,
      granted_by: eb.fn.coalesce("granted_by", eb.val(loan?.grantedBy ?? null)),
    }))
      .where("id", "=", id).where("status", "in", OPEN).execute()
  );
}

/** Gives a stored credential's new contents to the open plans of the grants that rest on it. */
export function lendToPlansOf(store: Store, credentialId: string, contents: object): Promise<void> {
  return store.use(async (open) => {
    const grants = open.db.selectFrom("grants").select("id").where("login_id", "=", credentialId);
    const isTheirs = (eb: Plans) => eb.and([eb("status", "in", OPEN), eb("granted_by", "in", grants)]);
    for (const { id } of await open.db.selectFrom("plans").select("id").where(isTheirs).execute()) {
      await open.db.updateTable("plans").set(loanColumns(open, id, { contents })).where("id", "=", id).where(isTheirs)
        .execute();
    }
  });
}

/**
 * Makes the change only if no decision has been made since `plan` was read. With `holder` it is that executor's move,
 * and else a decision, of which only one of any number of racing callers gets through.
 */
export function movePlan(store: Store, plan: PlanState, change: PlanChange, holder?: string): Promise<boolean> {
  const { status, approver, ending = null, directive } = change;
  return store.use(async (open) => {
    const now = open.now();
    const lifeMs = LIFE_MS[status === "approved" && plan.startedAt ? "interrupted" : status] ?? 0;
    let update = open.durable.updateTable("plans").where("id", "=", plan.id).where("revision", "=", plan.revision)
      .where("status", "in", OPEN).set({
        status,
        approver,
        ending,
        expires_at: now + lifeMs,
        directive: directive ? JSON.stringify(directive) : null,
        ...status === "applying" && { started_at: plan.startedAt ?? now },
      });
    // An executor that has begun meanwhile makes "nothing was sent" untrue.
    if (!holder && !plan.startedAt && !OPEN.includes(status)) update = update.where("started_at", "is", null);
    update = holder ? update.where("holder", "=", holder) : update.set({ revision: plan.revision + 1 });
    const isMoved = (await update.executeTakeFirst()).numUpdatedRows > 0;
    if (isMoved && !OPEN.includes(status)) await eraseSecrets(open, [plan.id]);
    return isMoved;
  });
}

export async function insertDecision(store: Store, planId: string, revision: number, record: object): Promise<void> {
  await store.use(({ db, now }) =>
    db.insertInto("decisions").values({ plan_id: planId, revision, at: now(), record: JSON.stringify(record) })
      .execute()
  );
}

/** Oldest first. */
export function selectDecisions<Contents>(store: Store, planId: string): Promise<(Contents & { at: number })[]> {
  return store.use(async ({ db }) => {
    const rows = await db.selectFrom("decisions").selectAll().where("plan_id", "=", planId).orderBy("revision")
      .execute();
    return rows.map(({ at, record }) => ({ ...JSON.parse(record), at }));
  });
}
