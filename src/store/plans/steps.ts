import { setTimeout as letOthersRun } from "node:timers/promises";
import { isRevoked } from "./lapse.ts";
import type { PlanState } from "./state.ts";
import type { Store } from "../store.ts";

export type StepStatus =
  | "not sent"
  /** Marked, and about to leave or on its way. Once its executor has gone, that is `unknown`. */
  | "sending"
  /** Queued for a device, whose report is being waited for. */
  | "waiting"
  /** Accepted, and nobody will learn more. */
  | "sent"
  /** Queued, and taken back at a halt or a stop. It is sent again when a person says to go on. */
  | "withdrawn"
  | "done"
  | "unchanged"
  | "conflict"
  | "failed"
  | "unknown"
  | "skipped"
  /** Unknown, and a person has gone past it. */
  | "passed";

/** Other calls get a turn between two batches. */
const BATCH = 500;
const contextOf = (planId: string, number: number): string => `${planId} ${number}`;

export function insertSteps(store: Store, planId: string, steps: { shown: object; secret: object }[]): Promise<void> {
  return store.use(async ({ db, seal, now }) => {
    for (let start = 0; start < steps.length; start += BATCH) {
      if (start) await letOthersRun();
      const rows = steps.slice(start, start + BATCH).map(({ shown, secret }, offset) => {
        const number = start + offset + 1;
        const close = (value: object): string => seal.close(JSON.stringify(value), contextOf(planId, number));
        return { plan_id: planId, number, at: now(), status: "not sent", shown: close(shown), secret: close(secret) };
      });
      await db.insertInto("steps").values(rows).execute();
    }
  });
}

/** In order, with the outcome and one more part opened: what people see, or what the executor needs. */
export function selectSteps<Contents, Outcome>(
  store: Store,
  planId: string,
  part: "shown" | "secret",
): Promise<{ number: number; status: StepStatus; attempt?: string; contents: Contents; outcome: Partial<Outcome> }[]> {
  return store.use(async ({ db, seal }) => {
    const steps = [];
    for (let after = 0; steps.length === after; after += BATCH) {
      if (after) await letOthersRun();
      const rows = await db.selectFrom("steps").select([
        "number",
        "status",
        "attempt",
        "outcome",
        `${part} as contents`,
      ])
        .where("plan_id", "=", planId).where("number", ">", after).orderBy("number").limit(BATCH).execute();
      for (const { number, status, attempt, contents, outcome } of rows) {
        const open = (sealed: string | null) => sealed ? JSON.parse(seal.open(sealed, contextOf(planId, number))) : {};
        steps.push({
          number,
          status: status as StepStatus,
          attempt: attempt ?? undefined,
          contents: open(contents),
          outcome: open(outcome),
        });
      }
    }
    return steps;
  });
}

/** One part of one step, unless it is empty or erased. */
export function selectStepPart<Part>(
  store: Store,
  planId: string,
  number: number,
  part: "outcome" | "secret",
): Promise<Part | undefined> {
  return store.use(async ({ db, seal }) => {
    const row = await db.selectFrom("steps").select(`${part} as sealed`).where("plan_id", "=", planId)
      .where("number", "=", number).executeTakeFirst();
    return row?.sealed ? JSON.parse(seal.open(row.sealed, contextOf(planId, number))) : undefined;
  });
}

export function countSteps(store: Store, planId: string): Promise<Partial<Record<StepStatus, number>>> {
  return store.use(async ({ db }) => {
    const rows = await db.selectFrom("steps").select((eb) => ["status", eb.fn.countAll<number>().as("count")])
      .where("plan_id", "=", planId).groupBy("status").execute();
    return Object.fromEntries(rows.map(({ status, count }) => [status, count]));
  });
}

/** What must hold for a step to change. */
export type StepGuard =
  /** The executor still has the plan, no decision has been made since it looked, and the step is as it knows it. */
  | { plan: Pick<PlanState, "revision">; holder: string; status: StepStatus }
  /** This try is still the step's last. What became of it is true whoever has the plan by now. */
  | { attempt: string };

/** Returns whether the guard held. An absent `outcome` stays as it is, and an absent `attempt` is erased. */
export function changeStep(
  store: Store,
  planId: string,
  number: number,
  guard: StepGuard,
  { status, attempt, outcome }: { status: StepStatus; attempt?: string; outcome?: object },
): Promise<boolean> {
  return store.use(async ({ db, seal }) => {
    const sealed = outcome && seal.close(JSON.stringify(outcome), contextOf(planId, number));
    let update = db.updateTable("steps").set({ status, attempt: attempt ?? null, outcome: sealed })
      .where("plan_id", "=", planId).where("number", "=", number);
    if ("attempt" in guard) update = update.where("attempt", "=", guard.attempt);
    else {
      const held = db.selectFrom("plans").select("id").where("id", "=", planId).where("holder", "=", guard.holder)
        .where("revision", "=", guard.plan.revision).where((eb) => eb.not(isRevoked(eb)));
      update = update.where("status", "=", guard.status).where((eb) => eb.exists(held));
    }
    return (await update.executeTakeFirst()).numUpdatedRows > 0;
  });
}
