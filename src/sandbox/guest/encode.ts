import { rawNumber } from "../../core/json.ts";
import { URLSearchParams } from "./url.ts";
import { bytesOf } from "./values.ts";

/** JSON, but never with a `null` or `{}` that the script did not write: in an update those delete data. */
export function strictJson(root: unknown, what: string, missing: null | undefined, isUpdate = false): string {
  return JSON.stringify(root, function (this: Record<string, unknown>, key, value) {
    const isNumberless = typeof value === "number" && !Number.isFinite(value);
    if (isNumberless || (value === null && this[key] instanceof Date) || value instanceof Promise) {
      throw new TypeError(`Nothing was sent: ${what}${key && `.${key}`} is ${String(this[key])}`);
    }
    // An update replaces a nested object whole, so a field that JSON leaves out would be erased.
    const isNeeded = /[a-z]Id$/.test(key) && this === root || this !== root && (isUpdate || key === "id");
    if (value === undefined && what === "body" && isNeeded) {
      throw new TypeError(`Nothing was sent: "${key}" in the body is undefined; give it a value or leave it out`);
    }
    const holdsIds = what === "params" || /(^|_)ids?$|(Id|ID)s?$/.test(key) || (!key && Array.isArray(value));
    if (holdsIds && [value].flat().some((id) => Number.isInteger(id) && !Number.isSafeInteger(id))) {
      const place = `${what}${key && `.${key}`}`;
      throw new TypeError(
        `Nothing was sent: ${place} is too large for a number and may have lost digits; use a string`,
      );
    }
    if (typeof value === "bigint") return missing === null ? String(value) : rawNumber(String(value));
    if (value instanceof Map) return Object.fromEntries(value);
    if (value instanceof Set || value instanceof URLSearchParams) return [...value];
    const bytes = bytesOf(value);
    return bytes ? { $bytes: bytes.toBase64() } : value ?? (value === null ? null : missing);
  });
}

function encodeBody(body: unknown, isUpdate: boolean): unknown {
  if (body === undefined || body === null) return undefined;
  if (typeof body === "string") return { kind: "text", text: body };
  if (body instanceof URLSearchParams) return { kind: "text", text: String(body) };
  const bytes = bytesOf(body);
  return bytes
    ? { kind: "bytes", base64: bytes.toBase64() }
    : { kind: "json", text: strictJson(body, "body", undefined, isUpdate) };
}

/** Checks a request's options and puts them in the form that the server takes. */
export function encodeCall(options: unknown, allowed: string[], what: string): Record<string, unknown> {
  const form = `${what}({ ${allowed.join(", ")} })`;
  if (typeof options !== "object" || options === null) throw new TypeError(`Nothing was sent: the form is ${form}`);
  const unknown = Object.keys(options).find((key) => !allowed.includes(key));
  if (unknown) throw new TypeError(`Nothing was sent: "${unknown}" is not an option of ${form}`);
  const { body, ...rest } = options as Record<string, unknown>;
  // An undefined filter goes to the server as null, so that it is noticed and not dropped.
  const defined = Object.entries(rest).filter(([, value]) => value !== undefined);
  const call = Object.fromEntries(defined.map(([key, value]) => [key, JSON.parse(strictJson(value, key, null))]));
  return { ...call, body: encodeBody(body, /^\s*(PUT|PATCH)/i.test(String(call.method))) };
}
