import { Failure } from "../../core/mod.ts";
import { countSteps, RUNNING } from "../../store/mod.ts";
import { getPlan, type Plan } from "../plan.ts";
import type { Executor } from "./executor.ts";
import type { Authority } from "./work.ts";

const LOOK_MS = 200;
/** Devices may take hours, so they are waited for only while reports keep coming. */
const QUIET_MS = 1500;
/** The same for a rollout that only waits: for its devices, its window or the end of a soak. */
const ROLLOUT_QUIET_MS = 3000;
const STORE_AWAY_MS = 10_000;

export interface WatchOptions {
  /** When to give the plan as it is then. */
  deadline: number;
  signal: AbortSignal;
  onProgress?(settled: number, total: number): void;
}

/** Sees that an executor has the plan if there is work to do, and gives the plan once it has come to rest. */
export async function watchPlan(
  executor: Executor,
  id: string,
  authority: Authority,
  { deadline, signal, onProgress }: WatchOptions,
): Promise<Plan> {
  const { store, clock } = executor.deps;
  let wake = new AbortController();
  using _listening = executor.onChange(id, () => wake.abort());
  let work: { revision: number; failure?: unknown; hasEnded?: boolean } | undefined;
  let [lastSeen, changedAt, seenAt] = ["", clock.now(), clock.now()];

  /** The plan, if it is at rest. */
  async function look(): Promise<Plan | undefined> {
    const hasEnded = work?.hasEnded;
    const plan = await getPlan(store, id);
    const counts = await countSteps(store, id);
    if (work?.failure) throw work.failure;
    if (!lastSeen) executor.nudge(plan);
    const seen = JSON.stringify([plan.status, plan.ending, counts]);
    if (seen !== lastSeen) [lastSeen, changedAt] = [seen, clock.now()];
    seenAt = clock.now();
    onProgress?.(plan.stepCount - (counts["not sent"] ?? 0) - (counts.sending ?? 0), plan.stepCount);

    const onlyWaits = plan.status === "applying" && plan.ending && seenAt - changedAt >= ROLLOUT_QUIET_MS;
    const isSending = RUNNING.includes(plan.status) && plan.status !== "confirming" &&
      !(onlyWaits && deadline < Infinity);
    const hasWork = RUNNING.includes(plan.status) ||
      (plan.status !== "applied" && plan.status !== "ended" && (counts.waiting || (plan.rollouts && counts.sending)));
    if (hasWork && !plan.holder) {
      // Our own executor has given up, as it does when the credential has ended.
      if (hasEnded && plan.revision === work!.revision) return plan;
      // One that has only just let go is about to say how it ended.
      const taken = !work || hasEnded ? await executor.take(plan, authority) : undefined;
      const own: typeof work = taken && { revision: plan.revision };
      taken?.done.catch((failure) => own!.failure = failure).finally(() => (own!.hasEnded = true, wake.abort()));
      work = own ?? work;
      return seenAt >= deadline ? plan : undefined;
    }
    const isBusy = isSending || (plan.holder && counts.sending) || (hasWork && seenAt - changedAt < QUIET_MS);
    return isBusy && seenAt < deadline ? undefined : plan;
  }

  for (;;) {
    wake = new AbortController();
    const plan = await look().catch((error) => {
      const mayPass = error instanceof Failure && error.code === "STORE" && error !== work?.failure;
      if (!mayPass || clock.now() >= Math.min(deadline, seenAt + STORE_AWAY_MS)) throw error;
    });
    if (plan) return plan;
    await clock.sleep(Math.min(LOOK_MS, deadline - clock.now()), AbortSignal.any([signal, wake.signal]));
    signal.throwIfAborted();
  }
}
