import { type ApiCall, Failure, pause, within } from "../core/mod.ts";
import type { Catalog } from "../catalog/mod.ts";
import type { AuditSink, Caller, Limits } from "../gate/mod.ts";
import { applyClaimed, claimPlan, getPlan, type Plan, stepOutcomes } from "../plans/mod.ts";
import type { Platform } from "../platforms/mod.ts";
import type { SandboxPool } from "../sandbox/mod.ts";
import { keepResult, type RequestRecord, type Store } from "../store/mod.ts";
import { Call, type Engine } from "./call.ts";
import { chooseCaller } from "./callers.ts";
import { undoRun } from "./client_calls.ts";
import { MAX_LISTED_WRITES } from "../output/report.ts";
import type { Requests } from "./requests.ts";
import { runInSandbox } from "./script.ts";
import { TenantServices } from "../gate/tenant_services.ts";
import type { CallOptions, Connection, Outcome, RunOptions } from "./types.ts";

export interface RunnerOptions {
  platform: Platform;
  store: Store;
  pool: SandboxPool;
  limits: Limits;
  sinks?: readonly AuditSink[];
}

/** Does what the tools ask, for every interface. No method throws: a failure is part of the outcome. */
export class Runner implements Engine {
  readonly platform: Platform;
  readonly store: Store;
  readonly pool: SandboxPool;
  readonly limits: Limits;
  readonly sinks: readonly AuditSink[];
  readonly services = new TenantServices();
  readonly #calls = new Map<Call, Promise<Outcome>>();

  constructor({ platform, store, pool, limits, sinks = [] }: RunnerOptions) {
    [this.platform, this.store, this.pool, this.limits, this.sinks] = [platform, store, pool, limits, sinks];
  }

  /** With the caller's own services, as far as they are known. */
  async catalogFor(caller?: Caller): Promise<Catalog> {
    return this.services.known(caller) ?? (await this.platform.catalog()).catalog;
  }

  query(
    connection: Connection,
    input: { code: string } | { search: string },
    options: CallOptions = {},
  ): Promise<Outcome> {
    const call = new Call(this, connection, { tool: "query", script: "code" in input ? input.code : input.search });
    return this.#perform(call, options, async () => {
      const callers = await connection.callers().catch(() => []);
      const notice = await call.begin(callers.length === 1 ? callers[0] : undefined);
      if (notice) call.notices.add(notice);
      call.limitTime("The script was ended: it");
      if ("code" in input) return { json: await runInSandbox(call, this.pool, input.code) };
      return { json: JSON.stringify(await call.explorer.answer(input.search)) };
    });
  }

  execute(connection: Connection, code: string, options: RunOptions = {}): Promise<Outcome> {
    const call = new Call(this, connection, { tool: "execute", script: code });
    return this.#onTenant(
      call,
      options,
      async (requests) => ({ json: await runInSandbox(call, this.pool, code, requests) }),
    );
  }

  /** One request with no script. When it is held, the outcome has a plan and its `response` is a stand-in. */
  request(connection: Connection, tool: string, request: ApiCall, options: RunOptions = {}): Promise<Outcome> {
    return this.#onTenant(new Call(this, connection, { tool }), options, async (requests) => {
      return { response: await requests.pass(await requests.admit(request)) };
    });
  }

  /** The inverse of a run's writes, as a plan. */
  undo(connection: Connection, runId: string, options: RunOptions = {}): Promise<Outcome> {
    return this.#onTenant(
      new Call(this, connection, { tool: "undo", script: runId }),
      { ...options, dryRun: true },
      async (requests) => {
        return { json: JSON.stringify(await undoRun(requests, runId)) };
      },
    );
  }

  /** Records a call that needed no run, or that was turned away before it could have one. */
  record(connection: Connection, tool: string, failure?: Failure): Promise<Outcome> {
    const call = new Call(this, connection, { tool });
    return this.#perform(call, {}, async () => {
      const callers = await connection.callers().catch(() => []);
      if (callers.length === 1) call.journal.caller = callers[0];
      return { failure };
    });
  }

  /**
   * Sends the plan if it is approved, and otherwise says where it stands. An apply that outlasts `waitMs` goes on, and
   * the outcome shows it as still applying.
   */
  async apply(
    connection: Connection,
    planId: string,
    { waitMs = this.limits.timeoutMs - 5000, ...options }: CallOptions & { waitMs?: number } = {},
  ): Promise<Outcome> {
    const call = new Call(this, connection, { tool: "apply" });
    const deadline = Date.now() + Math.max(waitMs, this.limits.timeoutMs / 2);
    const standing = async (plan: Plan, sent?: RequestRecord[]): Promise<Partial<Outcome>> => {
      const writes = await stepOutcomes(this.store, plan, sent);
      if (writes.length > MAX_LISTED_WRITES && plan.applyId && plan.status !== "applying") {
        const json = JSON.stringify(
          writes.map(({ status, method, target, createdId, deviceId }) => ({
            status,
            method,
            target,
            createdId,
            deviceId,
          })),
        );
        const notice = `result("${call.journal.id}") in a script lists every step, with the id that it created`;
        await keepResult(this.store, plan.owner, call.journal.id, json).then(() => call.notices.add(notice), () => {});
      }
      return { plan, writes };
    };
    // A client that has had its answer may close the connection, which must not stop the apply.
    const untilAnswered = new AbortController();
    const cancel = (): void => untilAnswered.abort();
    if (options.signal?.aborted) cancel();
    options.signal?.addEventListener("abort", cancel);
    let { onProgress } = options;
    const whole = this.#perform(
      call,
      { signal: untilAnswered.signal, onProgress: (message) => onProgress?.(message) },
      async () => {
        const callers = await connection.callers();
        if (callers.length === 1) call.journal.caller = callers[0];
        let plan = await getPlan(this.store, planId, callers.map(({ principal }) => principal.id));
        call.journal.facts.plan = plan.id;
        await call.begin(callers.find(({ principal }) => principal.id === plan.owner));
        if (plan.status === "approved" && await claimPlan(this.store, plan, call.journal.id)) {
          const { length } = plan.steps;
          const ending = await applyClaimed(
            plan,
            call.context,
            (done) => call.progress = `Applied ${done} of ${length} steps`,
          );
          // From memory, since what has happened must be reported even when the store can no longer be written or read.
          plan = { ...plan, ...ending, applyId: call.journal.id };
          return standing(plan, call.journal.writes);
        }
        while ((plan = await getPlan(this.store, planId)).status === "applying" && Date.now() < deadline) {
          call.progress = "Another call is applying the plan";
          await pause(100, call.signal);
          call.signal.throwIfAborted();
        }
        return standing(plan);
      },
    );
    const outcome = Number.isFinite(deadline) ? await within(deadline - Date.now() + 500, whole) : await whole;
    options.signal?.removeEventListener("abort", cancel);
    onProgress = undefined;
    const partial = { runId: call.journal.id, writes: [], notices: [], logs: [], images: [], caller: call.caller };
    return outcome ??
      { ...partial, ...await getPlan(this.store, planId).then(standing).catch((failure) => ({ failure })) };
  }

  /** Gives running calls this long to end by themselves, then stops them between two requests. */
  async close(graceMs = 0): Promise<void> {
    await within(graceMs, Promise.all(this.#calls.values()));
    for (const call of this.#calls.keys()) call.abort(new Failure("CANCELLED", "The server is shutting down"));
    this.services.close();
    await Promise.all([this.pool.close(), within(5000, Promise.all(this.#calls.values()))]);
  }

  #onTenant(
    call: Call,
    options: RunOptions,
    work: (requests: Requests) => Promise<Partial<Outcome>>,
  ): Promise<Outcome> {
    return this.#perform(call, options, async () => {
      await call.begin(await chooseCaller(this.platform, call.connection, options.tenantUrl));
      call.limitTime("The run was ended: it");
      return call.withRequests(options.dryRun ?? false, work);
    });
  }

  #perform(call: Call, options: CallOptions, work: () => Promise<Partial<Outcome>>): Promise<Outcome> {
    const outcome = call.perform(options, work).finally(() => this.#calls.delete(call));
    this.#calls.set(call, outcome);
    return outcome;
  }
}
