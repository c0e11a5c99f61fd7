import { Failure, type Principal, within } from "../../core/mod.ts";
import { callerFor, type Policy } from "../../gate/mod.ts";
import { planSecrets } from "../../store/mod.ts";
import { type Lent, listPlans, type Plan } from "../plan.ts";
import { Lease } from "./lease.ts";
import { type Authority, type ExecutorDeps, Work } from "./work.ts";

const PICKUP_MS = 1000;
/** How long a server leaves a plan alone that it could not go on with. */
const REFUSED_MS = 60_000;

/** Works through approved plans, each under a lease. Any number of processes may have one on the same store. */
export class Executor {
  readonly #working = new Map<string, { lease: Lease; done: Promise<void> }>();
  readonly #changes = new EventTarget();
  readonly #closing = new AbortController();

  constructor(readonly deps: ExecutorDeps) {}

  /**
   * Takes the plan, unless an executor has it. `done` rejects when this one cannot go on with it at all, as when the
   * rules in force refuse a step; the plan then stays as it was.
   */
  async take(plan: Plan, authority: Authority): Promise<{ done: Promise<void> } | undefined> {
    const lease = new Lease(this.deps, plan);
    if (this.#working.has(plan.id) || this.#closing.signal.aborted || !await lease.take()) return undefined;
    const onChange = (): void => void this.#changes.dispatchEvent(new Event(plan.id));
    const done = new Work(this.deps, lease, authority, onChange).run().finally(async () => {
      await lease.release();
      this.#working.delete(plan.id);
      onChange();
    });
    this.#working.set(plan.id, { lease, done: done.catch(() => {}) });
    if (this.#closing.signal.aborted) lease.end(this.#closing.signal.reason);
    return { done };
  }

  /** Has the work on a plan start again from the store, if it is in this process and behind, or only waiting. */
  nudge({ id, revision, status }: Plan): void {
    const lease = this.#working.get(id)?.lease;
    const isSending = ["approved", "applying", "interrupted"].includes(status);
    if (lease && (revision > lease.plan.revision || !isSending)) lease.overtake();
  }

  /** Calls `listener` whenever this executor has moved the plan. */
  onChange(planId: string, listener: () => void): Disposable {
    this.#changes.addEventListener(planId, listener);
    return { [Symbol.dispose]: () => this.#changes.removeEventListener(planId, listener) };
  }

  /** From now on, goes on with each plan on the platform at `url` that has its owner's credential and no executor. */
  async pickUp(url: string, policyFor: (principal: Principal) => Policy | Promise<Policy>): Promise<void> {
    const { store, clock, platform } = this.deps;
    const { signal } = this.#closing;
    const refused = new Map<string, number>();
    const adopt = async (plan: Plan): Promise<void> => {
      const { lent } = await planSecrets<never, Lent>(store, plan.id);
      if (!lent || refused.has(plan.id)) return;
      const caller = { ...callerFor(platform, lent.credential), principal: lent.principal };
      const taken = await this.take(plan, { caller, client: plan.client, policy: () => policyFor(lent.principal) });
      await taken?.done;
    };
    while (await clock.sleep(PICKUP_MS, signal), !signal.aborted) {
      for (const [id, until] of refused) if (until < clock.now()) refused.delete(id);
      for (const plan of await listPlans(store, { unattendedAt: url, limit: 200 }).catch(() => [])) {
        adopt(plan).catch(() => refused.set(plan.id, clock.now() + REFUSED_MS));
      }
    }
  }

  /** Stops between two steps, and lets others take the plans at once. */
  async close(): Promise<void> {
    this.#closing.abort(new Failure("CANCELLED", "The server is shutting down"));
    for (const { lease } of this.#working.values()) lease.end(this.#closing.signal.reason);
    await within(5000, Promise.all(this.#working.values().map(({ done }) => done)));
  }
}
