/** One call, from its start to its audit record. */
import { type AuditDeps, type CallFacts, Journal } from "../audit/mod.ts";
import { counted, Failure, messageOf, type Owner } from "../core/mod.ts";
import { fileOpener, type FileSpace } from "../files/mod.ts";
import { type Caller, type CatalogSource, fixedCatalog, type GateContext, type Limits } from "../gate/mod.ts";
import type { TenantServices } from "../gate/mod.ts";
import type { Outcome, Result } from "../output/mod.ts";
import { spendHourly } from "../store/mod.ts";
import type { Executor } from "../plans/mod.ts";
import type { Platform } from "../platforms/mod.ts";
import type { SandboxPool } from "../sandbox/mod.ts";
import type { Connection } from "./connection.ts";
import { Notices } from "./notices.ts";

/** What all calls share. */
export interface RunDeps extends AuditDeps {
  readonly platform: Platform;
  readonly pool: SandboxPool;
  readonly limits: Limits;
  readonly services: TenantServices;
  readonly executor: Executor;
  filesOf(owner?: Owner): FileSpace;
}

export interface CallOptions {
  /** Aborts when the client cancels or goes away. */
  signal?: AbortSignal;
  /** Called about once a second while the call lasts. */
  onProgress?(message: string): void;
  /** When the answer is due. Defaults to `--timeout` from now. */
  deadline?: number;
}

export interface CallContext {
  readonly deps: RunDeps;
  readonly connection: Connection;
  readonly caller?: Caller;
  readonly journal: Journal;
  readonly catalogs: CatalogSource;
  readonly signal: AbortSignal;
  readonly deadline: number;
  abort(failure: Failure): void;
  /** What goes into the outcome beside the result. */
  readonly notices: Notices;
  readonly logs: string[];
  readonly images: Uint8Array[];
  /** The call ends only once this has settled. It must do so soon after `signal` aborts. */
  finishFirst(work: Promise<unknown>): void;
  /** Sets what progress notifications say from now on. */
  showProgress(message: () => string): void;
}

export interface CallWork<Kind extends Result["kind"]> {
  connection: Connection;
  caller?: Caller;
  facts: Omit<CallFacts, "client">;
  work(call: CallContext): Promise<Extract<Result, { kind: Kind }>>;
}

export const ENDED = new Failure("CANCELLED", "The run has ended");

const failureOf = (error: unknown): Failure =>
  error instanceof Failure ? error : new Failure("SCRIPT", `Internal error: ${messageOf(error)}`, { cause: error });

export function gateContextOf(call: CallContext): GateContext {
  const { deps: { platform, limits, store }, connection: { policy }, caller, journal, catalogs, signal } = call;
  const spendUnasked = (count: number): Promise<boolean> =>
    spendHourly(store, `unasked ${caller!.principal.id}`, count, limits.unaskedPerHour);
  return {
    platform,
    limits,
    policy,
    caller: caller!,
    journal,
    catalogs,
    signal,
    spendUnasked,
    openFile: fileOpener(store),
  };
}

/** Ends the call at its deadline. `what` begins the message. */
export function limitTime(
  { deps: { limits: { timeoutMs }, clock }, deadline, abort }: CallContext,
  what: string,
): Disposable {
  const failure = (): Failure => new Failure("LIMIT", `${what} took longer than ${timeoutMs / 1000} s (--timeout)`);
  const timer = setTimeout(() => abort(failure()), deadline - clock.now());
  return { [Symbol.dispose]: () => clearTimeout(timer) };
}

/** Never throws: a failure is part of the outcome, and is recorded like any other end. */
export async function performCall<Kind extends Result["kind"]>(
  deps: RunDeps,
  { connection, caller, facts, work }: CallWork<Kind>,
  controller: AbortController,
  { onProgress, deadline }: CallOptions & { deadline: number },
): Promise<Outcome<Kind>> {
  const { platform, limits, services } = deps;
  const journal = new Journal(deps, { ...facts, client: connection.client }, caller);
  const besides = { notices: new Notices(), logs: [], images: [] };
  let progress = (): string => "Running";
  const ticker = onProgress && setInterval(() => onProgress(progress()), 1000);
  const unfinished: Promise<unknown>[] = [];
  let result: Result;
  try {
    const { catalog } = await platform.catalog();
    const asker = caller && { platform, limits, policy: connection.policy, caller, journal };
    result = await work({
      ...{ deps, connection, caller, journal, ...besides },
      catalogs: asker ? services.sourceFor(asker, catalog, (text) => besides.notices.add(text)) : fixedCatalog(catalog),
      deadline,
      signal: controller.signal,
      abort: (failure) => controller.abort(failure),
      finishFirst: (work) => unfinished.push(work),
      showProgress: (message) => progress = message,
    });
  } catch (error) {
    result = { kind: "failed", failure: failureOf(error) };
  }
  clearInterval(ticker);
  controller.abort(ENDED);
  await Promise.allSettled(unfinished);

  const blocked = journal.requests.filter((request) => request.status === "refused" && !request.internal);
  if (result.kind !== "failed" && blocked[0]) {
    const { method, target, rule } = blocked[0];
    besides.notices.add(
      `${counted(blocked.length, "request")} did not get past the gate, such as ${method} ${target} (${rule})`,
    );
  }
  await finishJournal(journal, result);
  const notices = [...besides.notices.list(), ...journal.problems];
  return { ...besides, notices, runId: journal.id, writes: journal.writes, ...result } as Outcome<Kind>;
}

function finishJournal(journal: Journal, result: Result): Promise<void> {
  if (result.kind === "failed") {
    const { code, message: error } = result.failure;
    return journal.finish(code === "POLICY_DENIED" ? "refused" : "failed", { error });
  }
  if (!("plan" in result)) return journal.finish("ok");
  return journal.finish(result.plan.status === "pending" ? "held" : "ok", { plan: result.plan.id });
}
