// Not through `mod.ts`, since each sandbox loads this file.
import { isObject, type JsonObject } from "../../core/json.ts";
import { decodeLoosely } from "../../core/text.ts";

export const objectOf = (value: unknown): JsonObject => isObject(value) ? value : {};
export const listOf = (value: unknown): unknown[] => Array.isArray(value) ? value : [];
export const textOf = (value: unknown): string => typeof value === "string" ? value : "";

/** The keys of a local reference such as `#/components/schemas/alarm` (RFC 6901). */
export function keysOf(reference: string): string[] {
  return decodeLoosely(reference).split("/").slice(1).map((key) => key.replaceAll("~1", "/").replaceAll("~0", "~"));
}

export function referenceTo(keys: readonly string[]): string {
  return ["#", ...keys.map((key) => key.replaceAll("~", "~0").replaceAll("/", "~1").replaceAll("%", "%25"))].join("/");
}

/** What a local reference points to, or `undefined`. */
export function targetOfReference(spec: JsonObject, reference: string): unknown {
  if (!reference.startsWith("#/")) return undefined;
  let node: unknown = spec;
  for (const key of keysOf(reference)) {
    if (typeof node !== "object" || node === null || !Object.hasOwn(node, key)) return undefined;
    node = (node as JsonObject)[key];
  }
  return node;
}

/** Follows a node's own `$ref`; the keys beside it win. A broken or circular reference adds nothing. */
export function resolveReference(spec: JsonObject, node: unknown): JsonObject {
  let resolved = objectOf(node);
  for (let hops = 0; typeof resolved.$ref === "string"; hops++) {
    const { $ref, ...beside } = resolved;
    const target = hops < 32 ? objectOf(targetOfReference(spec, $ref)) : {};
    resolved = Object.keys(beside).length > 0 ? { ...target, ...beside } : target;
  }
  return resolved;
}
