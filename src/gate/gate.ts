import pLimit, { type LimitFunction } from "p-limit";
import type { RequestRecord } from "../audit/mod.ts";
import { type ApiCall, type ApiResponse, Failure, isSafeMethod, oneLine, PlatformError } from "../core/mod.ts";
import { type Relay, responseJson, targetOf } from "../core/mod.ts";
import { type Admission, type GateContext, policyContextOf } from "./context.ts";
import { RunHolds } from "./policy/holds.ts";
import { isServicePath, judge } from "./policy/verdict.ts";
import { prepare } from "./request/canonical.ts";
import { canonicalPath, readingsOf } from "./request/path.ts";
import { checkFilters, queryParametersOf } from "./request/query.ts";
import { accepted, errorFor, isRedirect } from "./send/answer.ts";
import { type Judged, Sender } from "./send/sender.ts";
import { type ReadOptions, sendWrite, type WatchedRead, type WriteOptions, type Written } from "./send/write.ts";

export interface SendOptions extends WriteOptions {
  /** Gives up a read that is no longer wanted. */
  signal?: AbortSignal;
  /** Takes a read's long answer as it arrives. */
  divert?: Admission["divert"];
}

export interface AdmitOptions {
  readFor?: string;
  /** A write that is not sent now, and so is not yet taken out of the hour's budget. */
  isForPlan?: boolean;
  internal?: boolean;
}

const MAX_REDIRECTS = 5;
const BLOCKED = "Request blocked by MCP connection policy.";

/** Every request made for a caller passes here. One gate serves one tool call. */
export class Gate {
  readonly #sender: Sender;
  readonly #holds: RunHolds;
  readonly #admitted = new WeakSet<Admission>();
  /** The last write to each object, so that the next one's before-image is true. */
  readonly #lastWrites = new Map<string, Promise<unknown>>();
  readonly #writing = new Set<Promise<unknown>>();
  #inTurn?: LimitFunction;
  #services?: Promise<unknown>;

  constructor(readonly context: GateContext) {
    this.#sender = new Sender(context);
    this.#holds = new RunHolds(context.dryRun ?? false, context.limits);
  }

  /**
   * Puts outside input in canonical form and gives the whole verdict on it. Writes are judged in the order in which
   * they came. Throws `INVALID` or `POLICY_DENIED`. With `readFor`, which names what asks, a write is `INVALID`.
   */
  async admit(call: unknown, { readFor, isForPlan, internal }: AdmitOptions = {}): Promise<Admission> {
    const isForService = this.#mayBeService(call);
    if (isForService) this.#services ??= this.context.catalogs.withServices();
    // A write must not overtake one that waits for the tenant's services. A core read need not wait.
    const mayOvertake = !isForService && /^GET$/i.test(String((call as ApiCall | null)?.method ?? "GET"));
    await (mayOvertake ? undefined : this.#services);
    this.context.signal.throwIfAborted();
    const judged = this.#judge(call, internal);
    const { request, filters } = judged;
    const what = `${request.method} ${oneLine(request.path)}`;
    if (readFor && judged.verdict.risk !== "low") {
      throw new Failure("INVALID", `Nothing was sent: ${readFor} only reads, and ${what} is a write`);
    }
    const { spendUnasked } = this.context;
    const judgeInRun = (): ReturnType<RunHolds["judge"]> => this.#holds.judge(judged.verdict, filters.blank[0]);
    const { verdict, notice } = judged.verdict.risk === "low"
      ? judgeInRun()
      : await (this.#inTurn ??= pLimit(1))(async () => {
        const spend = (): Promise<boolean> =>
          spendUnasked!(1).catch((cause) => {
            const message = `${what} was not sent, since it could not be recorded first. ${cause.message}`;
            throw new Failure("STORE", message, { cause });
          });
        if (spendUnasked && !isForPlan) await this.#holds.charge(judged.verdict, spend);
        return judgeInRun();
      });
    const notices = [...judged.notices.map((text) => `${what}: ${text}`), ...notice ? [notice] : []];
    const admission = { ...judged, verdict, notices };
    this.#admitted.add(admission);
    return admission;
  }

  #judge(call: unknown, internal?: boolean): Admission {
    const policyContext = policyContextOf(this.context);
    const { platform, catalog } = policyContext;
    const prepared = prepare(platform, catalog, call);
    const { request, operation, filters } = prepared;
    const verdict = judge(policyContext, request);
    try {
      if (verdict.action === "refuse") {
        const what = `${request.method} ${oneLine(request.path)}: ${verdict.rule}.`;
        throw new Failure("POLICY_DENIED", `${BLOCKED}\n${what}\nNothing was sent, and retrying will not help.`);
      }
      const notices = platform.check?.(request, operation) ?? [];
      const valid = platform.validQuery?.(request) ??
        (operation && queryParametersOf(operation).map(({ name }) => name));
      notices.push(...checkFilters(filters, valid, verdict.risk !== "low"));
      return { ...prepared, verdict, notices, internal };
    } catch (error) {
      const rule = verdict.action === "refuse" ? verdict.rule : "a check before sending";
      this.note({ request, verdict: { ...verdict, rule }, internal }, "refused");
      throw error;
    }
  }

  /** Adds a request to the call's audit record, unless it is a write that is being sent. */
  note(judged: Judged, status: RequestRecord["status"]): RequestRecord {
    const record = this.#sender.recordOf(judged, status);
    this.context.journal.note(record);
    return record;
  }

  /** Throws a `Failure`; a `PlatformError` when the platform answers with an error. */
  async send(admission: Admission, options: SendOptions = {}): Promise<ApiResponse> {
    if (admission.verdict.risk === "low") {
      return await this.#read({ ...this.#use(admission, options), divert: options.divert }, options.signal);
    }
    const { journal } = this.context;
    const saving = this.write(admission, options).then(async (written) => {
      await written.save().catch((error) => journal.noteProblem(error));
      return written;
    });
    const settled = saving.catch(() => {}).finally(() => this.#writing.delete(settled));
    this.#writing.add(settled);
    const { failure, response } = await saving;
    if (failure) throw failure;
    return response!;
  }

  /** Sends a write, and leaves it to the caller to save what became of it. Throws only when nothing was sent. */
  write(admission: Admission, options: WriteOptions): Promise<Written> {
    const { request } = this.#use(admission, options);
    const target = this.context.platform.writes.targetOf?.(request) ??
      (request.method === "POST" ? undefined : request.path);
    const earlier = target && this.#lastWrites.get(target);
    const sending = Promise.resolve(earlier).then(() => sendWrite(this.#sender, this.read, admission, options));
    if (!target) return sending;
    const settled: Promise<unknown> = sending.catch(() => {}).then(() =>
      this.#lastWrites.get(target) === settled && this.#lastWrites.delete(target)
    );
    this.#lastWrites.set(target, settled);
    return sending;
  }

  #use(admission: Admission, { approver }: WriteOptions): Admission {
    const { request, verdict } = admission;
    if (!this.#admitted.delete(admission)) {
      throw new Error("The gate did not admit this request, or has sent it already");
    }
    if (verdict.action !== "hold" || approver) return admission;
    throw new Failure(
      "POLICY_DENIED",
      `${BLOCKED}\n${request.method} ${request.path}: ${verdict.rule}. Nothing was sent.`,
    );
  }

  /** For code below the gate, which only ever needs to read. */
  readonly fetch = async (
    call: ApiCall,
    { isUnmasked, relay }: ReadOptions & { relay?: Relay } = {},
  ): Promise<ApiResponse> => {
    const admission = { ...this.#judge(call, true), isUnmasked, relay };
    if (admission.verdict.risk !== "low") throw new Failure("INVALID", `${admission.request.path} is not a read`);
    const { readTimeoutMs } = this.context;
    if (!readTimeoutMs) return await this.#read(admission);
    const late = new AbortController();
    const timer = setTimeout(
      () => late.abort(new Failure("NETWORK", `No answer to a read within ${readTimeoutMs / 1000} s`)),
      readTimeoutMs,
    );
    return await this.#read(admission, late.signal).finally(() => clearTimeout(timer));
  };

  readonly read: WatchedRead = async (call, options = {}) => {
    try {
      const response = await this.fetch(call, options);
      const value = responseJson(response);
      if (value !== undefined) options.onJson?.(response);
      return value;
    } catch (error) {
      const unseen = error instanceof PlatformError
        ? [400, 403, 404, 405, 422].includes(error.status)
        : error instanceof Failure && (error.code === "POLICY_DENIED" || error.code === "INVALID");
      if (!unseen) throw error;
      if (error instanceof PlatformError && error.status === 404) options.onMissing?.();
    }
  };

  /** Settles once every write that was under way has its answer, so that the account of them is final. */
  async settled(): Promise<void> {
    await Promise.all(this.#writing);
  }

  async #read(admission: Admission, unwanted?: AbortSignal, redirects = 0): Promise<ApiResponse> {
    const signal = unwanted ? AbortSignal.any([this.context.signal, unwanted]) : this.context.signal;
    const response = await this.#sender.exchange(admission, this.note(admission, "not sent"), signal, () => signal);
    if (!isRedirect(response) || !isSafeMethod(admission.request.method)) {
      return accepted(policyContextOf(this.context), admission, response);
    }
    const { request } = admission;
    const base = this.context.caller.principal.url;
    const target = URL.parse(response.headers.get("location")!, base + targetOf(request));
    if (!target?.href.startsWith(`${base}/`) || redirects >= MAX_REDIRECTS) {
      const reason = redirects >= MAX_REDIRECTS
        ? "too many times"
        : `to ${target?.origin}, which is not its own address`;
      throw errorFor(policyContextOf(this.context), admission, response, `it redirects ${reason}`);
    }
    const path = (target.origin + target.pathname).slice(base.length) + target.search;
    const next = this.#judge({ ...request, path, query: [] });
    if (next.verdict.risk !== "low") {
      throw new Failure("POLICY_DENIED", `${BLOCKED}\nA read was redirected to a write.`);
    }
    return this.#read({ ...next, divert: admission.divert }, unwanted, redirects + 1);
  }

  #mayBeService(call: unknown): boolean {
    const { path, params } = (call ?? {}) as ApiCall;
    try {
      return Boolean(this.context.platform.discover) && readingsOf(canonicalPath(path.trim().split("?")[0]!, params))
        .some((reading) => isServicePath(policyContextOf(this.context), reading));
    } catch {
      // Judging it will say what is wrong with it.
      return false;
    }
  }
}
