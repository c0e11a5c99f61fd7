/** What became of the runs that made a plan. */
import { setTimeout as delay } from "node:timers/promises";
import {
  addTallies,
  type CallSummary,
  distinctInCalls,
  HELD_UP,
  OPEN,
  outcomeOfWrites,
  PLANNED,
  type PlanStatus,
  type RunOutcome,
  selectPlans,
  type StepStatus,
  type Store,
  type Tally,
} from "../store/mod.ts";

export interface Summed {
  id: string;
  outcome: string | null;
  summary: CallSummary;
}

const BATCH = 20;
const AS_WRITE: Partial<Record<StepStatus, string>> = { waiting: "sent", passed: "unknown" };

function outcomeOfPlan(status: PlanStatus, statuses: Tally): RunOutcome {
  if (status === "pending" || status === "rejected" || status === "expired") return status;
  if (HELD_UP.includes(status)) return "paused";
  if (status === "confirming") return "sent";
  return OPEN.includes(status) ? "running" : outcomeOfWrites(statuses);
}

/** Each call with its plan's part added. `isFinal` says that no plan can change it any more. */
export async function withPlans<Call extends Summed>(
  store: Store,
  calls: Call[],
): Promise<(Call & { isFinal: boolean })[]> {
  const ids = calls.flatMap(({ outcome, summary }) => outcome === PLANNED ? summary.plan! : []);
  if (ids.length === 0) return calls.map((call) => ({ ...call, isFinal: true }));
  const plans = await selectPlans<{ kinds: Tally }>(store, { ids, limit: ids.length });
  const steps = await store.use(({ db }) =>
    db.selectFrom("steps").select((eb) => ["plan_id", "status", eb.fn.countAll<number>().as("count")])
      .where("plan_id", "in", ids).groupBy(["plan_id", "status"]).execute()
  );
  return calls.map((call) => {
    if (call.outcome !== PLANNED) return { ...call, isFinal: true };
    const plan = plans.find(({ id }) => id === call.summary.plan);
    if (!plan) return { ...call, outcome: "unknown", isFinal: true };
    const own = steps.filter(({ plan_id }) => plan_id === plan.id);
    const statuses = addTallies(
      call.summary.statuses,
      own.map(({ status, count }) => [AS_WRITE[status as StepStatus] ?? status, count]),
    );
    return {
      ...call,
      outcome: outcomeOfPlan(plan.status, statuses),
      summary: {
        ...call.summary,
        kinds: addTallies(call.summary.kinds, plan.kinds),
        statuses,
        approver: plan.approver,
      },
      // A plan can be ended while its executor still waits for one answer.
      isFinal: !OPEN.includes(plan.status) && !plan.holder,
    };
  });
}

/** Stores the outcomes of plans that have ended, so that a filter by outcome has few plans to look at. */
export async function settleOutcomes(store: Store, signal?: AbortSignal): Promise<void> {
  const { sql } = await import("kysely");
  for (const tenant of await distinctInCalls(store, "tenant")) {
    for (let from = 0; !signal?.aborted; await delay(10)) {
      const rows = await store.use(({ db }) =>
        db.selectFrom("calls").select(["id", "at", "outcome", "summary"]).where("tenant", "=", tenant)
          .where("outcome", "!=", sql.lit("ok")).where("outcome", "=", PLANNED).where("at", ">=", from).orderBy("at")
          .limit(BATCH).execute()
      );
      const calls = await withPlans(store, rows.map((row) => ({ ...row, summary: JSON.parse(row.summary) })));
      for (const { id, outcome, summary } of calls.filter(({ isFinal }) => isFinal)) {
        await store.use(({ db }) =>
          db.updateTable("calls").set({ outcome, summary: JSON.stringify(summary) }).where("id", "=", id).execute()
        );
      }
      if (rows.length < BATCH) break;
      // One that is passed over in the same millisecond is still found by its plan.
      from = rows.at(-1)!.at + 1;
    }
  }
}
