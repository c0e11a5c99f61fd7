/** Pages by number or offset shift when an earlier item goes. Reading a page again, after the next, shows by what. */
import { isObject, stableJson } from "../core/mod.ts";

const IDENTIFYING = [/^_?(id|uuid|uid|sha|eui)$/i, /(Id|ID|_id|Eui|EUI)$|^(name|key|login|slug)$/];

type KeyOf = (item: unknown) => string;

/** A field that tells the items apart, so that one whose other values have changed is still known. */
function keyFor(pages: unknown[][]): KeyOf | undefined {
  const [first] = pages.flat();
  const fields = IDENTIFYING.flatMap((names) =>
    Object.keys(isObject(first) ? first : {}).filter((at) => names.test(at))
  );
  return fields.map((field): KeyOf => (item) => stableJson(isObject(item) ? item[field] : item))
    .find((keyOf) => pages.every((items) => new Set(items.map(keyOf)).size === items.length));
}

/** How a list has moved between two pages. */
export interface Shift {
  /** The items that lie between them. */
  missed: unknown[];
  /** How many at the start of the second were on the first. */
  pushed: number;
}

export const NO_SHIFT: Shift = { missed: [], pushed: 0 };

/**
 * From a page as it `was`, the `following` one, and the first as it is `now`.
 * `undefined` where there may be missed items that it does not show.
 */
export function shiftOf(was: unknown[], following: unknown[], now: unknown[]): Shift | undefined {
  const keyOf = keyFor([was, following, now]);
  const [earlier, later, present] = [was, following, now].map((items) => items.map(keyOf ?? stableJson)) as [
    string[],
    string[],
    string[],
  ];
  if (String(earlier) === String(present)) return NO_SHIFT;
  // Without a key, an item that has changed looks like one that has taken its place.
  if (!keyOf) return undefined;
  const places = new Map(earlier.map((key, index) => [key, index]));
  const firstNew = later.findIndex((key) => !places.has(key));
  const pushed = firstNew < 0 ? later.length : firstNew;
  if (pushed > 0) return { missed: [], pushed };
  const kept = present.flatMap((key) => places.get(key) ?? []);
  if (kept.length === 0 || kept.some((place, index) => place < (kept[index - 1] ?? 0))) return undefined;
  const end = present.findLastIndex((key) => places.has(key)) + 1;
  // An arrival may have pushed back what a removal had pulled forward.
  if (kept.length < end && kept.length <= kept.at(-1)!) return undefined;
  const given = new Set(later);
  return { missed: now.slice(end).filter((item) => !given.has(keyOf(item))), pushed };
}
