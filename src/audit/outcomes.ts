/** What became of the runs whose own record does not say: those that made a plan, and those that never ended. */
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
  summarizeWrites,
  type Tally,
} from "../store/mod.ts";

interface Summed {
  id: string;
  at: number;
  outcome: string | null;
  summary: CallSummary;
}

/** What is stored in place of an outcome that is worked out on reading. */
export const UNSETTLED = [PLANNED, "running"];

const BATCH = 20;
/** A run that has neither ended nor written for this long has lost its process. If it does end, its record says so. */
const SILENCE_MS = 10 * 60_000;
const AS_WRITE: Partial<Record<StepStatus, string>> = { waiting: "sent", passed: "unknown" };

function outcomeOfPlan(status: PlanStatus, statuses: Tally): RunOutcome {
  if (status === "pending" || status === "rejected" || status === "expired") return status;
  if (HELD_UP.includes(status)) return "paused";
  if (status === "confirming") return "sent";
  return OPEN.includes(status) ? "running" : outcomeOfWrites(statuses);
}

/** A run's record is made at its first write, and not again before its end. */
async function withWritesSoFar<Call extends Summed>(store: Store, call: Call): Promise<Call & { isFinal: boolean }> {
  return await store.use(async ({ db, now }) => {
    const rows = await db.selectFrom("writes").select(["at", "record"]).where("call_id", "=", call.id).orderBy("seq")
      .execute();
    const summary = { ...call.summary, ...summarizeWrites(rows.map(({ record }) => JSON.parse(record))).part };
    const isFinal = (rows.at(-1) ?? call).at < now() - SILENCE_MS;
    return { ...call, summary, outcome: isFinal ? outcomeOfWrites(summary.statuses ?? [], true) : "running", isFinal };
  });
}

/** Each call as it stands now. `isFinal` says that nothing can change it any more. */
export async function withOutcomes<Call extends Summed>(
  store: Store,
  calls: Call[],
): Promise<(Call & { isFinal: boolean })[]> {
  const planned = await withPlans(store, calls);
  return Promise.all(calls.map((call, at) => call.outcome === "running" ? withWritesSoFar(store, call) : planned[at]!));
}

/** Each call with its plan's part added. */
async function withPlans<Call extends Summed>(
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

/** Stores the outcomes that are final, so that a filter by outcome has few to work out. */
export async function settleOutcomes(store: Store, signal?: AbortSignal): Promise<void> {
  const { sql } = await import("kysely");
  const tenants = await distinctInCalls(store, "tenant");
  for (const { tenant, stored } of tenants.flatMap((tenant) => UNSETTLED.map((stored) => ({ tenant, stored })))) {
    for (let from = 0; !signal?.aborted; await delay(10)) {
      const rows = await store.use(({ db }) =>
        db.selectFrom("calls").select(["id", "at", "outcome", "summary"]).where("tenant", "=", tenant)
          .where("outcome", "!=", sql.lit("ok")).where("outcome", "=", stored).where("at", ">=", from).orderBy("at")
          .limit(BATCH).execute()
      );
      const calls = await withOutcomes(store, rows.map((row) => ({ ...row, summary: JSON.parse(row.summary) })));
      for (const { id, outcome, summary } of calls.filter(({ isFinal }) => isFinal)) {
        await store.use(({ db }) =>
          db.updateTable("calls").set({ outcome, summary: JSON.stringify(summary) }).where("id", "=", id)
            .where("outcome", "=", stored).execute()
        );
      }
      if (rows.length < BATCH) break;
      // One that is passed over in the same millisecond is still worked out on reading.
      from = rows.at(-1)!.at + 1;
    }
  }
}
