import { Journal } from "../audit/mod.ts";
import type { Catalog } from "../catalog/mod.ts";
import { type ApiCall, Failure, within } from "../core/mod.ts";
import { type Caller, type Policy, TenantServices } from "../gate/mod.ts";
import type { Outcome, Result } from "../output/mod.ts";
import { Executor, getPlan } from "../plans/mod.ts";
import { applyPlan } from "./apply.ts";
import { type CallContext, type CallOptions, type CallWork, limitTime, performCall, type RunDeps } from "./call.ts";
import { undoRun } from "./undo.ts";
import { callerWhoIs, chooseCaller, type Connection, onlyCaller, ownerTest } from "./connection.ts";
import { type Requests, withRequests } from "./requests.ts";
import { runInSandbox } from "./script.ts";
import { requestValue } from "./single_request.ts";
import { SpecTools } from "./spec_tools.ts";
import { valueResult } from "./values.ts";

export interface RunOptions extends CallOptions {
  tenantUrl?: string;
  /** The script's global `args`. */
  args?: Record<string, string>;
  /** Holds every write. */
  dryRun?: boolean;
  /** In place of `--max-result-chars`. */
  maxChars?: number;
}

type Run = Promise<Outcome<"value" | "held">>;

/** Does what the tools ask, for every interface. No method throws: a failure is part of the outcome. */
export class Runner {
  readonly deps: RunDeps;
  readonly #calls = new Map<AbortController, Promise<unknown>>();

  constructor(deps: Omit<RunDeps, "services" | "executor">) {
    const services = new TenantServices(deps.clock);
    this.deps = { ...deps, services, executor: new Executor({ ...deps, services }) };
  }

  /** With the caller's own services, as far as they are known. */
  async catalogFor(policy: Policy, caller?: Caller): Promise<Catalog> {
    return (caller && this.deps.services.known({ caller, policy })) ?? (await this.deps.platform.catalog()).catalog;
  }

  query(
    connection: Connection,
    input: { code: string } | { search: string },
    options: CallOptions = {},
  ): Promise<Outcome<"value">> {
    // Also for a search, since a script is likely to follow.
    this.deps.pool.warmUp();
    const facts = { tool: "query", script: "code" in input ? input.code : input.search };
    return this.#perform<"value">(connection, facts, options, async () => ({
      caller: await onlyCaller(connection),
      async work(call) {
        using _limit = limitTime(call, "The script was ended: it");
        const { notice } = await call.deps.platform.catalog();
        if (notice) call.notices.add(notice);
        const json = "code" in input
          ? await runInSandbox(call, input.code)
          : JSON.stringify(await new SpecTools(call).answer(input.search));
        return valueResult(call, json, { format: "json" });
      },
    }));
  }

  execute(connection: Connection, code: string, options: RunOptions = {}): Run {
    this.deps.pool.warmUp();
    return this.#forValue(
      connection,
      { tool: "execute", script: code, args: options.args },
      options,
      (requests) => runInSandbox(requests.call, code, requests),
    );
  }

  /** One request with no script, answered as the platform answered it. */
  request(
    connection: Connection,
    tool: string,
    request: ApiCall,
    options: RunOptions = {},
  ): Promise<Outcome<"response" | "held">> {
    return this.#onTenant<"response">(connection, { tool }, options, async (requests) => {
      return { kind: "response", response: await requests.pass(await requests.admit(request)) };
    });
  }

  /** The same, answered as a script's value. */
  requestValue(connection: Connection, tool: string, request: ApiCall, options: RunOptions = {}): Run {
    return this.#forValue(connection, { tool }, options, (requests) => requestValue(requests, request));
  }

  /** The inverse of a run's writes, or of one, as a plan. */
  undo(connection: Connection, runId: string, { write, ...options }: RunOptions & { write?: string } = {}): Run {
    const work = async (requests: Requests): Promise<string> => JSON.stringify(await undoRun(requests, runId, write));
    return this.#forValue(connection, { tool: "undo", script: runId }, { ...options, dryRun: true }, work);
  }

  /** Its value is the ids of the devices with this name. */
  devicesNamed(connection: Connection, name: string, options: RunOptions = {}): Run {
    const work = async ({ gate }: Requests) => JSON.stringify(await this.deps.platform.devicesNamed!(name, gate.read));
    return this.#forValue(connection, { tool: "audit" }, options, work);
  }

  /** Records a call that needed no run, or that was turned away before it could have one. */
  async record(
    connection: Connection,
    tool: string,
    failure?: Failure,
    script?: string,
  ): Promise<Pick<Outcome, "runId" | "notices">> {
    const journal = new Journal(this.deps, { tool, script, client: connection.client }, await onlyCaller(connection));
    await journal.finish(!failure ? "ok" : failure.code === "POLICY_DENIED" ? "refused" : "failed", {
      error: failure?.message,
    });
    return { runId: journal.id, notices: [...journal.problems] };
  }

  /** Says where the plan stands, once it has gone as far as it can without a person, or by the deadline. */
  apply(connection: Connection, planId: string, options: CallOptions = {}): Promise<Outcome<"plan">> {
    return this.#perform<"plan">(connection, { tool: "apply" }, options, async () => {
      const plan = await getPlan(this.deps.store, planId, ownerTest(connection));
      const [caller, about] = [await callerWhoIs(connection, plan.owner), { plan: plan.id, run: plan.runId }];
      return { caller, about, work: (call) => applyPlan(call, plan) };
    });
  }

  /** Gives running calls this long to end by themselves, then stops them between two requests. */
  async close(graceMs = 0): Promise<void> {
    await within(graceMs, Promise.all(this.#calls.values()));
    for (const call of this.#calls.keys()) call.abort(new Failure("CANCELLED", "The server is shutting down"));
    this.deps.services.close();
    await Promise.all([
      this.deps.pool.close(),
      this.deps.executor.close(),
      within(5000, Promise.all(this.#calls.values())),
    ]);
  }

  #forValue(
    connection: Connection,
    facts: CallWork<never>["facts"],
    options: RunOptions,
    work: (requests: Requests) => Promise<string>,
  ): Run {
    return this.#onTenant<"value">(connection, facts, options, async (requests) => {
      return valueResult(requests.call, await work(requests), { format: "toon", maxChars: options.maxChars });
    });
  }

  #onTenant<Kind extends Result["kind"]>(
    connection: Connection,
    facts: CallWork<never>["facts"],
    options: RunOptions,
    work: (requests: Requests) => Promise<Extract<Result, { kind: Kind }>>,
  ): Promise<Outcome<Kind | "held">> {
    const { platform } = this.deps;
    return this.#perform<Kind | "held">(connection, facts, options, async () => {
      // The documents load while the platform is asked who is calling.
      const [caller] = await Promise.all([chooseCaller(platform, connection, options.tenantUrl), platform.catalog()]);
      const run = (call: CallContext) => withRequests(call, options.dryRun, work);
      return { caller, work: run as CallWork<Kind | "held">["work"] };
    });
  }

  /** `prepare` finds out whose call it is. Its failure is recorded like the work's. */
  #perform<Kind extends Result["kind"]>(
    connection: Connection,
    facts: CallWork<never>["facts"],
    { signal, onProgress, deadline = this.deps.clock.now() + this.deps.limits.timeoutMs }: CallOptions,
    prepare: () => Promise<Pick<CallWork<Kind>, "caller" | "work"> & { about?: { plan: string; run: string } }>,
  ): Promise<Outcome<Kind>> {
    const controller = new AbortController();
    const cancel = (): void => controller.abort(new Failure("CANCELLED", "The call was cancelled"));
    if (signal?.aborted) cancel();
    signal?.addEventListener("abort", cancel);
    const outcome = prepare()
      .catch(async (error) => ({
        caller: await onlyCaller(connection),
        work: () => Promise.reject(error),
        about: undefined,
      }))
      .then(({ about, ...rest }) =>
        performCall<Kind>(this.deps, { connection, facts: { ...facts, ...about }, ...rest }, controller, {
          onProgress,
          deadline,
        })
      )
      .finally(() => (this.#calls.delete(controller), signal?.removeEventListener("abort", cancel)));
    this.#calls.set(controller, outcome);
    return outcome;
  }
}
