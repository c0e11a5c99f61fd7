import { type Clock, Failure, newId } from "../../core/mod.ts";
import { holdPlan, movePlan, type PlanChange, releasePlan, type Store } from "../../store/mod.ts";
import { getPlan, type Plan } from "../plan.ts";

const HEARTBEAT_MS = 1000;

/** Someone has made a decision, or wants news. What the executor was doing starts again from the store. */
export const OVERTAKEN = new Failure("CANCELLED", "The plan has changed");

/** One executor's hold on one plan. Every change that it makes is conditional on that, so a lost lease does no harm. */
export class Lease {
  readonly holder = newId("executor");
  readonly #ended = new AbortController();
  #turn = new AbortController();

  constructor(readonly deps: { store: Store; clock: Clock }, public plan: Plan) {}

  /** Aborts when the lease is lost or given up. */
  get ended(): AbortSignal {
    return this.#ended.signal;
  }

  /** Aborts then too, and when the plan has been overtaken since `reload`. */
  get turn(): AbortSignal {
    return this.#turn.signal;
  }

  /** Returns whether nobody else had it. */
  async take(): Promise<boolean> {
    const isTaken = await holdPlan(this.deps.store, this.plan.id, this.holder, { isNew: true });
    if (isTaken) this.#keep();
    return isTaken;
  }

  async reload(): Promise<Plan> {
    this.#turn = new AbortController();
    this.ended.throwIfAborted();
    await this.#renew();
    this.ended.throwIfAborted();
    return this.plan = await getPlan(this.deps.store, this.plan.id);
  }

  /** Throws `OVERTAKEN`. */
  async move(change: PlanChange): Promise<void> {
    const only = this.plan.directive?.only;
    if (only) change = { directive: { only }, ...change };
    if (!await movePlan(this.deps.store, this.plan, change, this.holder)) throw OVERTAKEN;
    const startedAt = this.plan.startedAt ?? (change.status === "applying" ? this.deps.clock.now() : undefined);
    this.plan = { ...this.plan, directive: undefined, ending: undefined, startedAt, ...change };
  }

  overtake(): void {
    this.#turn.abort(OVERTAKEN);
  }

  end(reason: Failure): void {
    this.#ended.abort(reason);
    this.#turn.abort(reason);
  }

  /** One that cannot be released lapses by itself. */
  release(): Promise<void> {
    this.end(OVERTAKEN);
    return releasePlan(this.deps.store, this.plan.id, this.holder).catch(() => {});
  }

  async #renew(): Promise<void> {
    if (!await holdPlan(this.deps.store, this.plan.id, this.holder)) this.end(OVERTAKEN);
  }

  async #keep(): Promise<void> {
    const { store, clock } = this.deps;
    while (await clock.sleep(HEARTBEAT_MS, this.ended), !this.ended.aborted) {
      // While the store is away, the steps notice that by themselves.
      await this.#renew().then(() => getPlan(store, this.plan.id)).then(
        ({ revision }) => revision > this.plan.revision && this.overtake(),
        () => {},
      );
    }
  }
}
