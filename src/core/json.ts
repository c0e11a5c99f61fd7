import type { ApiRequest, ApiResponse, Body } from "./request.ts";

export type JsonObject = Record<string, unknown>;

export function isObject(value: unknown): value is JsonObject {
  return typeof value === "object" && value !== null && !Array.isArray(value);
}

/**
 * `JSON.parse`, except that an integer which a number would round is given to `keep` as its digits, and by default
 * stays that string.
 */
export function parseJson(text: string, keep: (digits: string) => unknown = String): unknown {
  // The first test alone is many times as fast, and nearly always enough.
  if (!/\d\d\d\d\d\d\d\d\d{8}/.test(text) || !/(?:^|[:,[\s])-?\d{16}/.test(text)) return JSON.parse(text);
  return JSON.parse(text, (_key, value, context?: { source?: string }) => {
    const source = context?.source ?? "";
    return typeof value === "number" && !Number.isSafeInteger(value) && /^-?\d+$/.test(source) ? keep(source) : value;
  });
}

/** Marks digits so that `JSON.stringify` writes them as a number. Pass it to `parseJson` for an exact round trip. */
export const rawNumber = (JSON as unknown as { rawJSON(digits: string): unknown }).rawJSON;

/** The media type of a `Content-Type`, in lower case and without parameters. Empty when there is none. */
export const mediaTypeOf = (contentType?: string | null): string =>
  (contentType ?? "").split(";", 1)[0]!.trim().toLowerCase();

export const isJsonType = (contentType?: string | null): boolean => /[/+]json$/.test(mediaTypeOf(contentType));

export function jsonBody(value: unknown): Body {
  return { kind: "json", text: JSON.stringify(value) };
}

/** The request's body as a value, or `undefined` when it is not JSON. */
export function requestJson(request: ApiRequest): unknown {
  return request.body?.kind === "json" ? parseJson(request.body.text) : undefined;
}

// Marked so that the guest's bundle leaves it out: a script's context has no such class.
const decoder = /* @__PURE__ */ new TextDecoder();

export function responseText(response: ApiResponse): string {
  return decoder.decode(response.body);
}

/** The response's body as a value, or `undefined` when it is empty or not JSON. */
export function responseJson(response: ApiResponse): unknown {
  try {
    return parseJson(responseText(response));
  } catch {
    return undefined;
  }
}

/**
 * An answer without its bulk: each array becomes `{ $length }`, and objects below the third level are dropped.
 * Paging needs no more than this, so a large page is parsed only once, in the sandbox.
 */
export function outlineOf(value: unknown, depth = 3): unknown {
  if (Array.isArray(value)) return { $length: value.length };
  if (typeof value === "string") return value.slice(0, 16_384);
  if (typeof value !== "object" || value === null) return value;
  if (depth === 0) return undefined;
  return Object.fromEntries(Object.entries(value).slice(0, 40).map(([key, item]) => [key, outlineOf(item, depth - 1)]));
}

/** The length of the array that a part of an outline stands for, or `undefined` when it stands for something else. */
export function outlinedLength(part: unknown): number | undefined {
  return isObject(part) && typeof part.$length === "number" ? part.$length : undefined;
}
