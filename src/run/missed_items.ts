/** Pages by number or offset shift when an earlier item goes. Reading a page again, after the next, shows by what. */
import { bareName, isObject, oneLine, stableJson } from "../core/mod.ts";

const IDS = /^_?(id|uuid|guid|uid|sha|eui)$/i;
/** These may as well name something else, such as the device of a reading. */
const NAMES = /(Id|ID|_id|Eui|EUI)$|^(name|key|login|slug|serial(_?[nN]umber)?)$/;
const MAX_REMEMBERED = 1_000_000;

const keyIn = (item: unknown, field?: string): string => stableJson(field && isObject(item) ? item[field] : item);
const isUnique = (keys: string[]): boolean => new Set(keys).size === keys.length;
const isId = (field: string, idField?: string): boolean =>
  IDS.test(field) || (!!idField && bareName(field) === bareName(idField));

/** The fields that may tell such items apart, the surest first. */
function keyFields(item: unknown, idField?: string): string[] {
  const fields = Object.keys(isObject(item) ? item : {});
  return [...fields.filter((field) => isId(field, idField)), ...fields.filter((field) => NAMES.test(field))];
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
export function shiftOf(was: unknown[], following: unknown[], now: unknown[], idField?: string): Shift | undefined {
  const keysBy = (field?: string) => [was, following, now].map((items) => items.map((item) => keyIn(item, field)));
  const contents = keysBy();
  // The last two pages show one moment, near enough, so two different items on them cannot have one key.
  const count = (keys: string[][]) => new Set(keys.slice(1).flat()).size;
  const isKey = (keys: string[][]) => keys.every(isUnique) && count(keys) === count(contents);
  const field = keyFields(was[0], idField).find((field) => isKey(keysBy(field)));
  const [earlier, later, present] = keysBy(field) as [string[], string[], string[]];
  if (String(earlier) === String(present)) return NO_SHIFT;
  if (!field && !contents.every(isUnique)) return undefined;
  const places = new Map(earlier.map((key, index) => [key, index]));
  const firstNew = later.findIndex((key, index) => (places.get(key) ?? -1) <= (places.get(later[index - 1]!) ?? -1));
  const pushed = firstNew < 0 ? later.length : firstNew;
  if (pushed > 0) {
    // One that is still in its place has a twin. Without a key, one that has changed on the way would not be known.
    const isSure = !present.includes(later[0]!) && (field || later[pushed - 1] === earlier.at(-1));
    return isSure ? { missed: [], pushed } : undefined;
  }
  const kept = present.flatMap((key) => places.get(key) ?? []);
  if (kept.length === 0 || kept.some((place, index) => place < (kept[index - 1] ?? 0))) return undefined;
  const end = present.findLastIndex((key) => places.has(key)) + 1;
  // An arrival may have pushed back what a removal had pulled forward.
  if (kept.length < end && kept.length <= kept.at(-1)!) return undefined;
  const given = new Set(later);
  const missed = now.slice(end).filter((item) => !given.has(keyIn(item, field)));
  // Without a key, an item that has changed looks like one that has taken its place.
  return field || missed.length === 0 ? { missed, pushed } : undefined;
}

/** Finds an item that comes again on a later page. It is not left out, since the list may truly have it twice. */
export class RepeatedItems {
  /** The values so far of each field that has told the items of every page apart. */
  #seen?: Map<string, Set<string>>;
  #hasShifted = false;

  constructor(readonly idField?: string) {}

  /** What to say of the items that a page adds. */
  remarkOn(items: unknown[], shift: Shift | undefined): string | undefined {
    this.#hasShifted ||= !!shift && shift.missed.length > 0;
    this.#seen ??= new Map(keyFields(items[0], this.idField).map((field) => [field, new Set()]));
    let repeated: string | undefined;
    for (const [index, [field, seen]] of [...this.#seen].entries()) {
      const keys = items.map((item) => keyIn(item, field));
      const again = keys.find((key) => seen.has(key));
      // A name that comes again in a list which has stood still is one that items share.
      if (!isUnique(keys) || (again && !this.#hasShifted && !isId(field, this.idField))) this.#seen.delete(field);
      else if (again && index === 0) repeated = `${oneLine(field, 40)} ${oneLine(again, 80)}`;
      if (seen.size < MAX_REMEMBERED) { for (const key of keys) seen.add(key); }
    }
    if (repeated) {
      return `an item came twice (${repeated}): it moved while the list was read, or the list has it twice`;
    }
    const isBlind = this.#hasShifted && this.#seen.size === 0;
    return isBlind
      ? "the list changed while it was read and its items have no id, so one may have come twice"
      : undefined;
  }
}
