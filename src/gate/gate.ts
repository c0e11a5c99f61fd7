import pLimit, { type LimitFunction } from "p-limit";
import { type ApiCall, type ApiResponse, Failure, grouped, isSafeMethod, messageOf } from "../core/mod.ts";
import { oneLine, PlatformError, responseJson, targetOf, Unreachable } from "../core/mod.ts";
import type { Impact, Inverse } from "../platforms/mod.ts";
import type { RequestRecord } from "../store/mod.ts";
import { accepted, errorFor, isRedirect } from "./send/answer.ts";
import type { Caller } from "./caller.ts";
import { prepare, type Prepared } from "./request/canonical.ts";
import type { Journal } from "../audit/journal.ts";
import { LargeIntegers } from "./send/large_integers.ts";
import type { Limits } from "./limits.ts";
import { checkFilters, queryParametersOf } from "./request/query.ts";
import { redactBody, redactTarget } from "../audit/redact.ts";
import { transmit } from "./send/transmit.ts";
import { judge, type PolicyContext, type Verdict } from "./policy/verdict.ts";

export interface GateContext extends PolicyContext {
  caller: Caller;
  limits: Limits;
  journal: Journal;
  /** Once it aborts, nothing more is sent. Its reason is a `Failure`. */
  signal: AbortSignal;
}

/** A request that has passed the rules and the checks. Only the gate makes one. */
export interface Admission extends Prepared {
  readonly verdict: Verdict;
  readonly notices: string[];
  /** Asked for by the server itself, not by the caller. */
  readonly internal?: boolean;
}

type Judged = Pick<Admission, "request" | "verdict" | "internal">;

export interface SendOptions {
  /** Who approved the write. Without one, a write that is to be held cannot be sent. */
  approver?: string;
  /** Gives up a read that is no longer wanted. */
  signal?: AbortSignal;
}

const MAX_RECORDED_CHARS = 2000;
const MAX_REDIRECTS = 5;
const BLOCKED = "Request blocked by MCP connection policy.";

/** Every request made for a caller passes here. One gate serves one tool call. */
export class Gate {
  readonly #limit: LimitFunction;
  readonly #admitted = new WeakSet<Admission>();
  /** The last write to each object, so that the next one's before-image is true. */
  readonly #lastWrites = new Map<string, Promise<unknown>>();
  readonly #writing = new Set<Promise<unknown>>();
  #bufferedBytes = 0;

  constructor(readonly context: GateContext) {
    this.#limit = pLimit(context.limits.inFlight);
  }

  /** Puts outside input in canonical form and judges it. Throws `INVALID` or `POLICY_DENIED`. */
  admit(call: unknown, internal?: boolean): Admission {
    const { platform, catalog } = this.context;
    const prepared = prepare(platform, catalog, call);
    const { request, operation, filters } = prepared;
    const verdict = judge(this.context, request);
    try {
      if (verdict.action === "refuse") {
        const what = `${request.method} ${oneLine(request.path)}: ${verdict.rule}.`;
        throw new Failure("POLICY_DENIED", `${BLOCKED}\n${what}\nNothing was sent, and retrying will not help.`);
      }
      const notices = platform.check?.(request, operation) ?? [];
      const valid = platform.validQuery?.(request) ??
        (operation && queryParametersOf(operation).map(({ name }) => name));
      notices.push(...checkFilters(filters, valid, verdict.risk !== "low"));
      const admission = { ...prepared, verdict, notices, internal };
      this.#admitted.add(admission);
      return admission;
    } catch (error) {
      const rule = verdict.action === "refuse" ? verdict.rule : "a check before sending";
      this.note({ request, verdict: { ...verdict, rule }, internal }, "refused");
      throw error;
    }
  }

  /** Adds a request to the call's audit record, unless it is a write that is being sent. */
  note(judged: Judged, status: RequestRecord["status"]): RequestRecord {
    const record = this.#recordOf(judged, status);
    this.context.journal.requests.push(record);
    return record;
  }

  /** Throws a `Failure`; a `PlatformError` when the platform answers with an error. */
  send(admission: Admission, options: SendOptions = {}): Promise<ApiResponse> {
    const { request, verdict } = admission;
    if (!this.#admitted.delete(admission)) {
      throw new Error("The gate did not admit this request, or has sent it already");
    }
    if (verdict.action === "hold" && !options.approver) {
      throw new Failure(
        "POLICY_DENIED",
        `${BLOCKED}\n${request.method} ${request.path}: ${verdict.rule}. Nothing was sent.`,
      );
    }
    if (verdict.risk === "low") return this.#read(admission, options.signal);
    const earlier = request.method === "POST" ? undefined : this.#lastWrites.get(request.path);
    const sending = Promise.resolve(earlier).then(() => this.#write(admission, options.approver));
    const settled = sending.catch(() => {}).finally(() => this.#writing.delete(settled));
    this.#writing.add(settled);
    if (request.method !== "POST") this.#lastWrites.set(request.path, settled);
    return sending;
  }

  /** For code below the gate, which only ever needs to read. */
  readonly fetch = async (call: ApiCall): Promise<ApiResponse> => {
    const admission = this.admit(call, true);
    if (admission.verdict.risk !== "low") throw new Failure("INVALID", `${admission.request.path} is not a read`);
    return await this.send(admission);
  };

  /** A `Read`. `onJson` sees each answer that is JSON. */
  readonly read = async (call: ApiCall, onJson?: (response: ApiResponse) => void): Promise<unknown> => {
    try {
      const response = await this.fetch(call);
      const value = responseJson(response);
      if (value !== undefined) onJson?.(response);
      return value;
    } catch (error) {
      const unseen = error instanceof PlatformError
        ? [400, 403, 404, 405, 422].includes(error.status)
        : error instanceof Failure && (error.code === "POLICY_DENIED" || error.code === "INVALID");
      if (!unseen) throw error;
    }
  };

  /** Settles once every write that was under way has its answer, so that the account of them is final. */
  async settled(): Promise<void> {
    await Promise.all(this.#writing);
  }

  #recordOf(
    { request, verdict, internal }: Judged,
    status: RequestRecord["status"],
  ): RequestRecord {
    const { journal, platform } = this.context;
    for (const id of platform.devicesIn?.(request) ?? []) journal.devices.add(id);
    const secrets = new Set<string>();
    const target = oneLine(redactTarget(request, secrets), MAX_RECORDED_CHARS);
    const body = request.body && oneLine(redactBody(request, secrets)!, MAX_RECORDED_CHARS);
    journal.noteSecrets(secrets);
    return { method: request.method, target, body, risk: verdict.risk, rule: verdict.rule, status, internal };
  }

  async #read(admission: Admission, unwanted?: AbortSignal, redirects = 0): Promise<ApiResponse> {
    const signal = unwanted ? AbortSignal.any([this.context.signal, unwanted]) : this.context.signal;
    const response = await this.#exchange(admission, this.note(admission, "not sent"), signal, () => signal);
    if (!isRedirect(response) || !isSafeMethod(admission.request.method)) {
      return accepted(this.context, admission, response);
    }
    const { request } = admission;
    const base = this.context.caller.principal.url;
    const target = URL.parse(response.headers.get("location")!, base + targetOf(request));
    if (!target?.href.startsWith(`${base}/`) || redirects >= MAX_REDIRECTS) {
      const reason = redirects >= MAX_REDIRECTS
        ? "too many times"
        : `to ${target?.origin}, which is not its own address`;
      throw errorFor(this.context, admission, response, `it redirects ${reason}`);
    }
    const next = this.admit({
      ...request,
      path: (target.origin + target.pathname).slice(base.length) + target.search,
      query: [],
    });
    if (next.verdict.risk !== "low") {
      throw new Failure("POLICY_DENIED", `${BLOCKED}\nA read was redirected to a write.`);
    }
    return this.#read(next, unwanted, redirects + 1);
  }

  async #write(admission: Admission, approver?: string): Promise<ApiResponse> {
    const { platform, journal, caller, signal, limits } = this.context;
    const { request, operation } = admission;
    const record = { ...this.#recordOf(admission, "not sent"), approver };
    let impact: Impact;
    const integers = new LargeIntegers();
    let finish: (inverses?: Inverse[]) => Promise<void>;
    try {
      impact = await platform.writes.inspect(request, (call) => this.read(call, integers.noteIn), operation);
      Object.assign(record, { kind: impact.kind, deviceId: impact.deviceId });
      signal.throwIfAborted();
      finish = await journal.beginWrite(caller, record);
    } catch (cause) {
      signal.throwIfAborted();
      const code = cause instanceof Failure && cause.code !== "PLATFORM" ? cause.code : "INVALID";
      const message = `${request.method} ${record.target} was not sent, since it could not be recorded first. ${
        messageOf(cause)
      }`;
      throw new Failure(code, message, { cause });
    }
    let inverses: Inverse[] | undefined;
    try {
      // A write that has left is waited for even when the run ends, so that its outcome is known.
      const answer = await this.#exchange(admission, record, signal, () => AbortSignal.timeout(limits.timeoutMs));
      const response = accepted(this.context, admission, answer);
      try {
        if (request.method === "POST") record.createdId = platform.writes.createdId(response);
        if (impact.reversibility !== "irreversible") {
          inverses = integers.restoreIn([platform.writes.inverse(request, impact, response) ?? []].flat());
        }
        const outcome = await platform.outcomeOf?.(request, response, this.read);
        if (outcome) record.note = oneLine(outcome.text);
        if (outcome?.ok === false) record.status = "failed";
      } catch (error) {
        record.note = oneLine(`It was accepted; what followed is not known: ${messageOf(error)}`);
      }
      if (record.status === "done") return response;
      throw new PlatformError(
        `${platform.title} accepted the command, but it did not succeed: ${record.note}`,
        502,
        undefined,
      );
    } catch (cause) {
      record.note ??= oneLine(journal.hideSecrets(messageOf(cause)), 400);
      if (record.status !== "unknown" || cause instanceof PlatformError) throw cause;
      const message = `${
        messageOf(cause)
      }\n${request.method} ${record.target} may or may not have happened: check before repeating it`;
      throw new Failure("NETWORK", message, { cause });
    } finally {
      await finish(inverses?.length ? inverses : undefined);
    }
  }

  #exchange(
    admission: Admission,
    record: RequestRecord,
    signal: AbortSignal,
    answerSignal: () => AbortSignal,
  ): Promise<ApiResponse> {
    const { caller, limits, platform } = this.context;
    const isRead = admission.verdict.risk === "low";
    return this.#limit(async () => {
      const start = performance.now();
      let bytes = 0;
      try {
        const response = await transmit({
          caller,
          request: admission.request,
          trailingSlash: admission.operation?.path.endsWith("/") ?? false,
          isRead,
          signal,
          answerSignal: answerSignal(),
          maxResponseBytes: limits.responseBytes,
          onSend: () => record.status = "unknown",
          onBytes: (count) => {
            bytes += count;
            this.#buffer(count);
          },
        });
        record.httpStatus = response.status;
        // A gateway that lost the platform's answer says nothing of whether the write happened.
        if (isRead || (response.status !== 502 && response.status !== 504)) {
          record.status = platform.errorIn(response) === undefined && !(isRedirect(response) && !isRead)
            ? "done"
            : "failed";
        }
        return response;
      } catch (error) {
        if (error instanceof Unreachable) record.status = "not sent";
        throw error;
      } finally {
        this.#bufferedBytes -= bytes;
        record.durationMs = Math.round((performance.now() - start) * 10) / 10;
      }
    });
  }

  #buffer(bytes: number): void {
    const { runBytes, responseBytes } = this.context.limits;
    const maxBytes = Math.max(runBytes / 2, responseBytes);
    if ((this.#bufferedBytes += bytes) <= maxBytes) return;
    const size = `${grouped(maxBytes / 2 ** 20)} MB (--max-run-memory-mb)`;
    throw new Failure(
      "LIMIT",
      `The responses in flight are together larger than ${size}: fetch large ones one at a time`,
    );
  }
}
