import pLimit, { type LimitFunction } from "p-limit";
import { bodyText, redactBody, redactTarget, type RequestRecord } from "../../audit/mod.ts";
import { type ApiResponse, Failure, grouped, oneLine, type RelaySend, Unreachable } from "../../core/mod.ts";
import { type Admission, type GateContext, policyContextOf } from "../context.ts";
import { isRedirect, strangenessOf } from "./answer.ts";
import { transmit } from "./transmit.ts";
import { prepareUpload, type Upload } from "./upload.ts";

const MAX_RECORDED_CHARS = 2000;

export type Judged = Pick<Admission, "request" | "verdict" | "internal">;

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
    // What the server reads for itself, such as a device's groups, is not what the call was about.
    for (const id of !internal && platform.devicesIn?.(request) || []) journal.devices.add(id);
    const secrets = new Set<string>();
    const target = oneLine(redactTarget(request, secrets), MAX_RECORDED_CHARS);
    const body = request.body && oneLine(journal.hideCredential(bodyText(request.body)), MAX_RECORDED_CHARS);
    // So that they are not stored in the open when the platform repeats them in an error.
    redactBody(request, secrets);
    journal.noteSecrets(secrets);
    return { method: request.method, target, body, risk: verdict.risk, rule: verdict.rule, status, internal };
  }

  exchange(
    admission: Admission,
    record: RequestRecord,
    signal: AbortSignal,
    answerSignal: () => AbortSignal,
    upload?: Upload,
  ): Promise<ApiResponse> {
    const { caller, limits, platform } = this.context;
    const isRead = admission.verdict.risk === "low";
    const mask = admission.isUnmasked || admission.verdict.showsSecrets ? undefined : platform.maskSecrets;
    return this.#limit(async () => {
      const start = performance.now();
      let bytes = 0;
      const { request, operation } = admission;
      const answered = answerSignal();
      const send: RelaySend = async (request, { isPreliminary }) =>
        transmit({
          caller,
          request,
          upload: request === admission.request && upload ||
            await prepareUpload(request, signal, this.context.openFile),
          divert: request === admission.request ? admission.divert : undefined,
          keepsFields: admission.divert && (!!mask || platform.hidesSecretsOf?.(request)),
          operation,
          isRead: isRead || isPreliminary,
          isUnmasked: admission.isUnmasked,
          signal,
          answerSignal: answered,
          maxResponseBytes: limits.responseBytes,
          onSend: isPreliminary ? undefined : () => record.status = "unknown",
          onBytes: (count) => {
            bytes += count;
            this.#buffer(count);
          },
        });
      try {
        const relay = admission.relay ?? platform.relayFor?.(request, operation);
        const answer = await (relay?.(send) ?? send(request, { isPreliminary: false }));
        const response = { ...answer, status: platform.statusOf?.(answer) ?? answer.status };
        record.httpStatus = response.status;
        record.status = this.#statusOf(admission, response);
        return mask?.(response, operation) ?? response;
      } catch (error) {
        if (error instanceof Unreachable) record.status = "not sent";
        throw error;
      } finally {
        this.#bufferedBytes -= bytes;
        record.durationMs = Math.round((performance.now() - start) * 10) / 10;
      }
    });
  }

  #statusOf(admission: Admission, response: ApiResponse): RequestRecord["status"] {
    const context = policyContextOf(this.context);
    const isWrite = admission.verdict.risk !== "low";
    // A server that broke down, or a gateway that lost its answer, says nothing of whether the write was stored.
    const isInDoubt = response.status >= 500 || response.status === 408 ||
      (isWrite && isRedirect(response) && response.status < 307);
    if (isWrite && isInDoubt) return "unknown";
    if (context.platform.errorIn(response) !== undefined || (isWrite && isRedirect(response))) return "failed";
    if (isRedirect(response) || !strangenessOf(context, admission, response)) return "done";
    return isWrite ? "unknown" : "failed";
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
