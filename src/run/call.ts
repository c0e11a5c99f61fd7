import { counted, Failure, messageOf, oneLine, standInsIn } from "../core/mod.ts";
import type { Catalog } from "../catalog/mod.ts";
import {
  type AuditSink,
  type Caller,
  type CallFacts,
  Gate,
  type GateContext,
  Journal,
  type Limits,
  type PolicyContext,
} from "../gate/mod.ts";
import { createPlan } from "../plans/mod.ts";
import type { Platform } from "../platforms/mod.ts";
import type { Store } from "../store/mod.ts";
import { Explorer } from "./spec_tools.ts";
import { guideFor } from "./guide.ts";
import { Notices } from "./notices.ts";
import { Requests } from "./requests.ts";
import type { TenantServices } from "../gate/tenant_services.ts";
import type { CallOptions, Connection, Outcome } from "./types.ts";

/** What all calls share. */
export interface Engine {
  platform: Platform;
  store: Store;
  limits: Limits;
  sinks: readonly AuditSink[];
  services: TenantServices;
}

const ENDED = new Failure("CANCELLED", "The run has ended");

/** One tool call, from its start to its audit record. */
export class Call {
  readonly journal: Journal;
  readonly notices = new Notices();
  readonly logs: string[] = [];
  readonly images: Uint8Array[] = [];
  readonly explorer: Explorer;
  /** What a progress notification says. */
  progress = "Running";
  #controller = new AbortController();
  #timeout?: ReturnType<typeof setTimeout>;
  #requests?: Requests;
  #base!: Catalog;
  /** Its catalog grows when the tenant's own services are found. */
  readonly #policyContext: PolicyContext;
  #context?: GateContext;

  constructor(readonly engine: Engine, readonly connection: Connection, facts: Omit<CallFacts, "client">) {
    const { platform, store, sinks, limits } = engine;
    this.journal = new Journal(store, sinks, { ...facts, client: oneLine(connection.client, 100) });
    this.#policyContext = { platform, policy: connection.policy } as PolicyContext;
    this.explorer = new Explorer({
      policyContext: this.#policyContext,
      withServices: (options) => this.#withServices(options),
      guide: () => guideFor(platform, connection.policy, limits),
    });
  }

  get caller(): Caller | undefined {
    return this.journal.caller;
  }

  get signal(): AbortSignal {
    return this.#controller.signal;
  }

  get context(): GateContext {
    const { caller, journal, signal, engine: { limits } } = this;
    return { ...this.#policyContext, caller: caller!, limits, journal, signal };
  }

  abort(failure: Failure): void {
    this.#controller.abort(failure);
  }

  /** Returns the notice that goes with the documents, if there is one. */
  async begin(caller: Caller | undefined): Promise<string | undefined> {
    this.journal.caller = caller;
    const { catalog, notice } = await this.engine.platform.catalog();
    this.#base = catalog;
    this.#policyContext.catalog = this.engine.services.known(caller) ?? catalog;
    return notice;
  }

  /** Starts the clock that ends the work. */
  limitTime(what: string): void {
    const { timeoutMs } = this.engine.limits;
    clearTimeout(this.#timeout);
    this.#timeout = setTimeout(
      () => this.abort(new Failure("LIMIT", `${what} took longer than ${timeoutMs / 1000} s (--timeout)`)),
      timeoutMs,
    );
  }

  /** Does `work`, lets its writes settle, and turns those that were held into a plan. */
  async withRequests<Result extends Partial<Outcome>>(
    dryRun: boolean,
    work: (requests: Requests) => Promise<Result>,
  ): Promise<Partial<Outcome>> {
    const gate = new Gate(this.#context = this.context);
    const loadServices = (): Promise<Catalog> => this.#withServices({});
    const requests = this.#requests = new Requests(gate, {
      dryRun,
      notices: this.notices,
      loadServices,
      abort: (failure) => this.abort(failure),
    });
    const { held } = requests.draft;
    let result: Result;
    try {
      result = await work(requests);
      this.signal.throwIfAborted();
    } catch (error) {
      if (held.length) {
        this.notices.add(`Its ${counted(held.length, "held write")} were dropped: a run that fails leaves no plan`);
      }
      this.abort(ENDED);
      await gate.settled();
      throw error;
    }
    this.abort(ENDED);
    this.#controller = new AbortController();
    await gate.settled();
    if (held.length === 0) return result;
    this.progress = "Working out what the plan would change";
    this.limitTime("No plan was made, since working out what it would change");
    const plan = await createPlan(new Gate(this.context), held, this.connection.isTerminal ?? false);
    this.journal.facts.plan = plan.id;
    const holdsOnceApplied = !requests.hasReadAfterHolding && standInsIn(result.json).length === 0;
    return { ...result, plan, holdsOnceApplied };
  }

  /** Never throws: a failure is part of the outcome, and is recorded like any other end. */
  async perform({ signal, onProgress }: CallOptions, work: () => Promise<Partial<Outcome>>): Promise<Outcome> {
    const cancel = (): void => this.abort(new Failure("CANCELLED", "The call was cancelled"));
    if (signal?.aborted) cancel();
    signal?.addEventListener("abort", cancel);
    const ticker = onProgress && setInterval(() => {
      const count = this.#requests?.count;
      onProgress(count ? `${this.progress}: ${counted(count, "request")}` : this.progress);
    }, 1000);
    let result: Partial<Outcome>;
    try {
      result = await work();
    } catch (error) {
      result = {
        failure: error instanceof Failure
          ? error
          : new Failure("SCRIPT", `Internal error: ${messageOf(error)}`, { cause: error }),
      };
    }
    clearInterval(ticker);
    clearTimeout(this.#timeout);
    signal?.removeEventListener("abort", cancel);
    this.abort(ENDED);

    const { journal, logs, images, caller } = this;
    const { failure, plan } = result;
    const blocked = journal.requests.filter((request) => request.status === "refused" && !request.internal);
    if (!failure && blocked[0]) {
      const { method, target, rule } = blocked[0];
      this.notices.add(
        `${counted(blocked.length, "request")} did not get past the gate, such as ${method} ${target} (${rule})`,
      );
    }
    const error = failure?.message ?? (plan?.applyId === journal.id ? plan.ending : undefined);
    if (error !== undefined) await journal.finish(failure?.code === "POLICY_DENIED" ? "refused" : "failed", error);
    else await journal.finish(plan?.status === "pending" ? "held" : "ok");
    const notices = [...this.notices.list(), ...journal.problems];
    return { runId: journal.id, writes: journal.writes, notices, logs, images, caller, ...result };
  }

  async #withServices(options: { waitMs?: number; refresh?: boolean }): Promise<Catalog> {
    if (!this.caller) return this.#policyContext.catalog;
    const { catalog, problems } = await this.engine.services.discover(this.context, this.#base, options);
    // A question about the core API is not troubled with what is missing elsewhere.
    if (problems.length && (options.waitMs ?? Infinity) > 1000) {
      this.notices.add(`The tenant's own services may be missing: ${oneLine(problems.join("; "), 600)}`);
    }
    const hasUnlistedServices = problems.length > 0 && catalog === this.#base;
    for (const policyContext of [this.#policyContext, this.#context ?? {}]) {
      Object.assign(policyContext, { catalog, hasUnlistedServices });
    }
    return catalog;
  }
}
