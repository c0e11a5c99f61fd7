/** Generation A wraps every answer in `{ ok, code, message, data }`. Generation B sends the resource or a problem. */
import { Buffer } from "node:buffer";
import { type ApiResponse, isObject, type JsonObject, parseJson, rawNumber } from "../../core/mod.ts";
import { responseJson, responseText } from "../../core/mod.ts";
import type { Operation } from "../../catalog/mod.ts";
import { answerFields } from "../shared/bodies.ts";
import { plainError } from "../shared/errors.ts";
import { textAt, valueAt } from "../shared/values.ts";

const ENVELOPE_FIELDS = ["ok", "code", "message", "data"];

function envelopeOf(response: ApiResponse): JsonObject | undefined {
  const { buffer, byteOffset, length } = response.body;
  if (!Buffer.from(buffer, byteOffset, length).includes('"ok"')) return undefined;
  let body: unknown;
  try {
    body = parseJson(responseText(response), rawNumber);
  } catch {
    return undefined;
  }
  if (!isObject(body) || typeof body.ok !== "boolean") return undefined;
  // A resource of generation B may have a field named `ok` too.
  const isEnvelope = /^R\d+$/.test(String(body.code)) ||
    ("code" in body && Object.keys(body).every((name) => ENVELOPE_FIELDS.includes(name)));
  return isEnvelope ? body : undefined;
}

export function isEnveloped(operation: Operation | undefined): boolean {
  const fields = answerFields(operation);
  return "ok" in fields && "data" in fields;
}

/** Generation A reports some failures with status 200. */
export function errorIn(response: ApiResponse): string | undefined {
  if (response.status < 400 && envelopeOf(response)?.ok !== false) return undefined;
  const body = responseJson(response);
  const words = textAt(body, "message") || textAt(body, "detail") || textAt(body, "title");
  if (!words) return plainError(response);
  const [code, errors] = [textAt(body, "code"), JSON.stringify(valueAt(body, "errors") ?? {})];
  return [words, code && `(${code})`, errors.length > 2 && errors].filter(Boolean).join(" ");
}

/** What generation A answers with status 500, although it has refused the request and done nothing. */
const REFUSALS: [message: RegExp, status: number][] = [
  [/^Access Denied$/, 403],
  [/^(Point is not writable|(Point|Device|Command) is disabled|Command id or code is required)$/, 422],
  [/^(No driver registered for this device|Device has no active driver owner)$/, 422],
];

export function statusOf(response: ApiResponse): number {
  const message = response.status === 500 ? textAt(envelopeOf(response), "message") : undefined;
  return REFUSALS.find(([pattern]) => pattern.test(message ?? ""))?.[1] ?? response.status;
}

export function unwrap(response: ApiResponse): ApiResponse {
  const envelope = envelopeOf(response);
  if (!envelope) return response;
  const headers = new Headers(response.headers);
  headers.delete("content-length");
  headers.set("content-type", "application/json");
  return { ...response, headers, body: new TextEncoder().encode(JSON.stringify(envelope.data ?? null)) };
}

/** What an unwrapped answer holds. Generation B sends a text without quotes. */
export function payloadOf(response: ApiResponse): unknown {
  return responseJson(response) ?? responseText(response).trim().replace(/^null$/, "");
}
