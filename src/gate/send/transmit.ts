import { Buffer } from "node:buffer";
import {
  type ApiRequest,
  type ApiResponse,
  CREDENTIAL_MASK,
  type Exchange,
  exchange,
  Failure,
  pause,
  responseText,
} from "../../core/mod.ts";
import type { Operation } from "../../catalog/mod.ts";
import { wireTarget, withCredential } from "../request/wire.ts";
import type { Upload } from "./upload.ts";
import type { Caller } from "../caller.ts";
import { withoutSecrets } from "../../audit/mod.ts";

export interface Transmission {
  caller: Caller;
  request: ApiRequest;
  operation: Operation | undefined;
  upload: Upload;
  divert?: Exchange["divert"];
  keepsFields?: boolean;
  isRead: boolean;
  /** Leaves the credential in the answer, which must then never leave the gate. */
  isUnmasked?: boolean;
  /** Once it aborts, nothing more is sent. */
  signal: AbortSignal;
  /** Ends the wait for an answer. */
  answerSignal: AbortSignal;
  maxResponseBytes: number;
  onBytes(count: number): void;
  /** Called just before the request leaves. */
  onSend?(): void;
}

const MAX_RETRIES = 3;
const MAX_RETRY_AFTER_MS = 10_000;
const PASSING_STATUSES = [429, 502, 503, 504];
/** A shorter secret is a password that people chose, which ordinary data may hold by chance. */
const DISTINCT_SECRET_CHARS = 16;

/** Sends a request with the caller's credential. Only a read is tried again, except after a 401, which did nothing. */
export async function transmit(transmission: Transmission): Promise<ApiResponse> {
  const { caller, request, isRead, signal, maxResponseBytes, onBytes } = transmission;
  const url = caller.principal.url + wireTarget(request, transmission.operation);
  const { upload: { headers, body }, divert } = transmission;
  for (let retries = 0, renewed = false;;) {
    const credential = await caller.authorizer.headers();
    signal.throwIfAborted();
    transmission.onSend?.();
    let waitMs = 100 * 2 ** retries * (1 + Math.random());
    const mayRetry = isRead && retries < MAX_RETRIES;
    try {
      const response = await exchange(url, {
        method: request.method,
        headers: withCredential(headers, credential),
        body: body(),
        divert: divert && ((chunks) => divert(refusingCredential(chunks, caller.authorizer.secrets()))),
        keepsFields: transmission.keepsFields,
        signal: transmission.answerSignal,
        repeatable: isRead,
        maxResponseBytes,
        onBytes,
      });
      if (response.status === 401 && !renewed && await caller.authorizer.renew?.(credential)) {
        renewed = true;
        continue;
      }
      const mayPass = mayRetry && PASSING_STATUSES.includes(response.status);
      if (mayPass) waitMs = retryAfterMs(response.headers) ?? waitMs;
      if (!mayPass || waitMs > MAX_RETRY_AFTER_MS) {
        return transmission.isUnmasked && response.status < 300
          ? response
          : withoutCredential(response, caller.authorizer.secrets());
      }
    } catch (error) {
      if (isRead) signal.throwIfAborted();
      if (!mayRetry || !(error instanceof Failure) || error.code !== "NETWORK") throw error;
    }
    retries++;
    await pause(waitMs, signal);
  }
}

/** See RFC 9110, section 10.2.3. */
export function retryAfterMs(headers: Headers): number | undefined {
  const value = headers.get("retry-after") ?? "";
  const waitMs = /^\d+$/.test(value) ? Number(value) * 1000 : Date.parse(value) - Date.now();
  return Number.isNaN(waitMs) ? undefined : Math.max(0, waitMs);
}

/** Error pages and echo services repeat the request's headers. */
function withoutCredential(response: ApiResponse, secrets: string[]): ApiResponse {
  const present = secrets.filter((secret) =>
    (response.status >= 400 || secret.length >= DISTINCT_SECRET_CHARS) && holdsText(response.body, secret)
  );
  if (present.length === 0) return response;
  return {
    ...response,
    body: new TextEncoder().encode(withoutSecrets(responseText(response), present, CREDENTIAL_MASK)),
  };
}

/** A long answer cannot be mended as it passes, so it is given up. */
async function* refusingCredential(chunks: AsyncIterable<Uint8Array>, secrets: string[]): AsyncGenerator<Uint8Array> {
  const distinct = secrets.filter((secret) => secret.length >= DISTINCT_SECRET_CHARS);
  const overlap = 3 * Math.max(1, ...distinct.map(({ length }) => length));
  let tail: Uint8Array = new Uint8Array();
  for await (const chunk of chunks) {
    const joined = Buffer.concat([tail, chunk]);
    if (distinct.some((secret) => holdsText(joined, secret))) {
      throw new Failure("PLATFORM", "The answer was not saved, since it holds the caller's credential");
    }
    tail = joined.subarray(-overlap);
    yield chunk;
  }
}

const skips = new Uint32Array(256);

/** Horspool's search. Decoding a large page to search it, or `Buffer.includes`, takes ten times as long. */
function holdsText(bytes: Uint8Array, text: string): boolean {
  const wanted = new TextEncoder().encode(text);
  const last = wanted.length - 1;
  skips.fill(wanted.length);
  for (let index = 0; index < last; index++) skips[wanted[index]!] = last - index;
  for (let end = last; end < bytes.length; end += skips[bytes[end]!]!) {
    let matched = 0;
    while (matched <= last && bytes[end - matched] === wanted[last - matched]) matched++;
    if (matched > last) return true;
  }
  return false;
}
