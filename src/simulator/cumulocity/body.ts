import { isObject, type JsonObject } from "../../core/mod.ts";
import type { ReceivedRequest } from "../server.ts";
import type { Call } from "./call.ts";
import { invalid, Refusal } from "./refusal.ts";

/** The type of the request's body, in lower case and without parameters. */
export function bodyType({ headers }: ReceivedRequest): string {
  return (headers.get("content-type") ?? "").split(";")[0]!.trim().toLowerCase();
}

const decoder = new TextDecoder();

export function parseObject(text: string): JsonObject {
  let value: unknown;
  try {
    value = JSON.parse(text);
  } catch { /* Refused below, like any other value that is not an object. */ }
  if (!isObject(value)) throw new Refusal(400, "general/badRequest", "Could not parse the JSON request");
  return value;
}

export function bodyOf(call: Call, ...mandatory: string[]): JsonObject {
  return requireFields(parseObject(decoder.decode(call.request.body)), ...mandatory);
}

export function requireFields(body: unknown, ...names: string[]): JsonObject {
  if (!isObject(body)) throw invalid("An object was expected");
  const missing = names.filter((name) => (body[name] ?? "") === "");
  if (missing.length > 0) throw invalid(`Following mandatory fields should be included: ${missing.join(",")}`);
  return body;
}

export function listIn(body: JsonObject, name: string): unknown[] {
  if (!Array.isArray(body[name])) throw invalid(`Following mandatory fields should be included: ${name}`);
  return body[name];
}

export function oneOf(value: unknown, name: string, choices: readonly string[]): string {
  if (!choices.includes(value as string)) throw invalid(`The ${name} must be one of ${choices.join(", ")}`);
  return value as string;
}

/** A PUT: each top-level fragment sent replaces the stored one, and `null` removes it. */
export function applyChanges(record: JsonObject, changes: JsonObject, ...fixed: string[]): void {
  for (const [name, value] of Object.entries(changes)) {
    if (["id", "self", "creationTime", "__proto__", ...fixed].includes(name)) continue;
    if (value === null) delete record[name];
    else record[name] = value;
  }
}

/** The id in a reference such as `{ user: { self } }` or `{ managedObject: { id } }`. */
export function referencedId(reference: unknown, key: string): string {
  const { id, self } = requireFields(requireFields(reference, key)[key]);
  return String(id ?? decodeURIComponent(String(self).split("/").at(-1)!));
}
