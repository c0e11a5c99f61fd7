import { type ApiRequest, isObject, type JsonObject, requestJson } from "../../core/mod.ts";

/** The request's body when it is a JSON object. */
export function bodyOf(request: ApiRequest): JsonObject | undefined {
  const body = requestJson(request);
  return isObject(body) ? body : undefined;
}

/** What these keys lead to in a JSON value. */
export function valueAt(value: unknown, ...keys: string[]): unknown {
  return keys.reduce((part, key) => isObject(part) ? part[key] : undefined, value);
}

/** The same for an id or a name, which platforms also give as a number. */
export function textAt(value: unknown, ...keys: string[]): string | undefined {
  const found = valueAt(value, ...keys);
  return typeof found === "string" || typeof found === "number" ? String(found) : undefined;
}

/** The same for a count or a position, which platforms also give as text. */
export function countAt(value: unknown, ...keys: string[]): number | undefined {
  const text = textAt(value, ...keys) ?? "";
  return /^\d+$/.test(text) ? Number(text) : undefined;
}

export function listAt(value: unknown, ...keys: string[]): unknown[] | undefined {
  const found = valueAt(value, ...keys);
  return Array.isArray(found) ? found : undefined;
}

export function objectAt(value: unknown, ...keys: string[]): JsonObject {
  const found = valueAt(value, ...keys);
  return isObject(found) ? found : {};
}
