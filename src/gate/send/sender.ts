import pLimit, { type LimitFunction } from "p-limit";
import { redactBody, redactTarget, type RequestRecord } from "../../audit/mod.ts";
import { type ApiResponse, Failure, grouped, messageOf, oneLine, PlatformError, Unreachable } from "../../core/mod.ts";
import type { Impact, Inverse, Read } from "../../platforms/mod.ts";
import { type Admission, type GateContext, policyContextOf } from "../context.ts";
import { accepted, isRedirect } from "./answer.ts";
import { LargeIntegers } from "./large_integers.ts";
import { transmit } from "./transmit.ts";

const MAX_RECORDED_CHARS = 2000;

export type Judged = Pick<Admission, "request" | "verdict" | "internal">;
/** A `Read`. `onJson` sees each answer that is JSON. */
export type WatchedRead = (call: Parameters<Read>[0], onJson?: (response: ApiResponse) => void) => Promise<unknown>;

/** Records and sends what the gate has admitted. */
export class Sender {
  readonly #limit: LimitFunction;
  #bufferedBytes = 0;

  constructor(readonly context: GateContext) {
    this.#limit = pLimit(context.limits.inFlight);
  }

  recordOf(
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

  async write(admission: Admission, read: WatchedRead, approver?: string): Promise<ApiResponse> {
    const { platform, journal, signal, limits } = this.context;
    const { request, operation } = admission;
    const record = { ...this.recordOf(admission, "not sent"), approver };
    let impact: Impact;
    const integers = new LargeIntegers();
    let finish: (inverses?: Inverse[]) => Promise<void>;
    try {
      impact = await platform.writes.inspect(request, (call) => read(call, integers.noteIn), operation);
      Object.assign(record, { kind: impact.kind, deviceId: impact.deviceId });
      signal.throwIfAborted();
      finish = await journal.beginWrite(record);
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
      const answer = await this.exchange(admission, record, signal, () => AbortSignal.timeout(limits.timeoutMs));
      const response = accepted(policyContextOf(this.context), admission, answer);
      try {
        if (request.method === "POST") record.createdId = platform.writes.createdId(response);
        if (impact.reversibility !== "irreversible") {
          inverses = integers.restoreIn([platform.writes.inverse(request, impact, response) ?? []].flat());
        }
        const outcome = await platform.outcomeOf?.(request, response, read);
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

  exchange(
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
