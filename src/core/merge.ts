import { isObject } from "./json.ts";

/** JSON that is the same for equal values, whatever the order of their keys. An absent value counts as `null`. */
export function stableJson(value: unknown): string {
  return JSON.stringify(
    value ?? null,
    (_key, part) => isObject(part) ? Object.fromEntries(Object.entries(part).sort(([a], [b]) => a < b ? -1 : 1)) : part,
  );
}

export const sameJson = (a: unknown, b: unknown): boolean => a === b || stableJson(a) === stableJson(b);

/** A value that two parties changed in different ways. */
export interface Clash {
  path: string[];
  was: unknown;
  now: unknown;
}

/**
 * Lays the change from `base` to `wanted` onto `present`, key by key. A list is one value. Where `present` has changed
 * the same value in another way, `wanted` wins and the place is added to `clashes`.
 */
export function mergeChange(
  base: unknown,
  wanted: unknown,
  present: unknown,
  clashes: Clash[],
  path: string[] = [],
): unknown {
  if (wanted === undefined ? base === undefined : base !== undefined && sameJson(wanted, base)) return present;
  if (sameJson(present, base) || sameJson(present, wanted)) return wanted;
  if (!isObject(wanted) || !isObject(present) || !isObject(base ?? {})) {
    clashes.push({ path, was: base, now: present });
    return wanted;
  }
  const at = (holder: unknown, key: string): unknown =>
    isObject(holder) && Object.hasOwn(holder, key) ? holder[key] : undefined;
  const merged = Object.keys({ ...wanted, ...present }).map((key) => {
    return [key, mergeChange(at(base, key), at(wanted, key), at(present, key), clashes, [...path, key])];
  });
  return Object.fromEntries(merged.filter(([, value]) => value !== undefined));
}
