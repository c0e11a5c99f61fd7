import { isObject, type JsonObject } from "../core/mod.ts";

export type Path = readonly (string | number)[];

/** One place where the value was shortened. */
export interface Cut {
  path: Path;
  of: "items" | "fields" | "characters";
  shown: number;
  total: number;
  /** The first few fields that were left out. */
  missing?: string[];
}

/** A member of an array or object that is kept, with the room that it gets and the room that would hold all of it. */
interface Share {
  key: string | number;
  room: number;
  size: number;
}

/** Encoders recurse, so anything deeper is left out. */
const MAX_DEPTH = 100;
/** A field up to this size is served before its larger neighbours, and is never cut. */
const SMALL_CHARS = 100;
/** With less room than this, a member is left out rather than cut. Every number fits in it. */
const LEAST_CHARS = 32;
/** An object with more large fields than this is a table by key, whose rows stay whole like those of an array. */
const MAX_RECORD_FIELDS = 32;
/** How many rows share the room when none of them can be whole. */
const OVERSIZE_ROWS = 8;

/** The start of `text` and an ellipsis, in at most `maxChars`. Ends at a line unless that wastes half of the room. */
export function cutText(text: string, maxChars: number): string {
  const start = text.slice(0, Math.max(0, maxChars - 1));
  const lineEnd = start.lastIndexOf("\n") + 1;
  return `${lineEnd > start.length / 2 ? start.slice(0, lineEnd) : start.replace(/[\ud800-\udbff]$/, "")}…`;
}

/**
 * Cuts one parsed JSON value down to a given room, counted roughly as characters of compact JSON.
 * Measuring stops where the room ends, so the work follows the room rather than the size of the value.
 */
export class Cutter {
  // Listing the keys of a very wide object is slow, and the same value is cut many times.
  readonly #wideKeys = new Map<JsonObject, string[]>();
  readonly #fields = new Map<JsonObject, { small: string[]; large: string[]; smallChars: number }>();

  fits(value: unknown, room: number): boolean {
    return this.#size(value, room, 0) <= room;
  }

  cut(value: unknown, room: number): { kept: unknown; cuts: Cut[] } {
    const cuts: Cut[] = [];
    return { kept: this.#cut(value, room, [], cuts), cuts };
  }

  #cut(value: unknown, room: number, path: Path, cuts: Cut[]): unknown {
    if (this.#size(value, room, path.length) <= room) return value;
    if (typeof value === "string") {
      const start = cutText(value, room - 2);
      cuts.push({ path, of: "characters", shown: start.length - 1, total: value.length });
      return start;
    }
    const inner = path.length < MAX_DEPTH ? room - 2 : 0;
    if (Array.isArray(value)) {
      const shares = this.#share(value, value.keys(), inner, path.length + 1, value.length);
      if (shares.length < value.length) cuts.push({ path, of: "items", shown: shares.length, total: value.length });
      return shares.map((share, index) => this.#cut(value[index], share.room, [...path, index], cuts));
    }
    return isObject(value) ? this.#cutObject(value, inner, path, cuts) : value;
  }

  #cutObject(object: JsonObject, room: number, path: Path, cuts: Cut[]): JsonObject {
    const keys = this.#keysOf(object);
    const { small, large, smallChars } = this.#fieldsOf(object, path.length + 1);
    const isTable = large.length > MAX_RECORD_FIELDS;
    const order = isTable && smallChars > room / 2 ? keys : inTurn(small, large);
    const shares = this.#share(object, order, room, path.length + 1, isTable ? large.length : undefined);
    const rooms = new Map(shares.map((share) => [share.key, share.room]));

    const kept: [string, unknown][] = [];
    const missing: string[] = [];
    if (rooms.size < keys.length) cuts.push({ path, of: "fields", shown: rooms.size, total: keys.length, missing });
    for (const key of keys) {
      const share = rooms.get(key);
      if (share !== undefined) kept.push([key, this.#cut(object[key], share, [...path, key], cuts)]);
      else if (missing.length < 3) missing.push(key);
      else if (kept.length === rooms.size) break;
    }
    return Object.fromEntries(kept);
  }

  /**
   * Admits members in order while there is room, then spreads what is left over those that need more.
   * Given `rowCount`, the members are rows: one is cut only when it could not be whole even alone.
   */
  #share(parent: object, keys: Iterable<string | number>, room: number, depth: number, rowCount?: number): Share[] {
    const shares: Share[] = [];
    let left = room;
    for (const key of keys) {
      const overhead = typeof key === "string" ? key.length + 4 : 1;
      if (overhead > room && typeof key === "string" && key.length > SMALL_CHARS) continue;
      const size = this.#size(Reflect.get(parent, key), room, depth);
      const staysWhole = size <= (rowCount === undefined ? SMALL_CHARS : room - overhead);
      const opening = rowCount === undefined ? 0 : Math.floor(room / Math.min(rowCount, OVERSIZE_ROWS));
      const need = staysWhole ? size : Math.max(LEAST_CHARS, Math.min(Math.max(opening, SMALL_CHARS), left - overhead));
      if (overhead + need > left) break;
      shares.push({ key, room: need, size });
      left -= overhead + need;
    }
    const wanting = shares.filter((share) => share.size > share.room).sort((a, b) => a.size - b.size);
    for (const share of wanting) left += share.room;
    wanting.forEach((share, index) => {
      share.room = Math.min(share.size, Math.floor(left / (wanting.length - index)));
      left -= share.room;
    });
    return shares;
  }

  /** The size of `value`, or some number above `limit` as soon as it is known to pass it. */
  #size(value: unknown, limit: number, depth: number): number {
    if (typeof value === "string") return value.length + 2;
    if (typeof value !== "object" || value === null) return String(value).length;
    let size = 2;
    for (const key of Array.isArray(value) ? value.keys() : this.#keysOf(value as JsonObject)) {
      if (depth >= MAX_DEPTH) return Infinity;
      size += typeof key === "string" ? key.length + 4 : 1;
      size += this.#size(Reflect.get(value, key), limit - size, depth + 1);
      if (size > limit) break;
    }
    return size;
  }

  #keysOf(object: JsonObject): string[] {
    const keys = this.#wideKeys.get(object) ?? Object.keys(object);
    if (keys.length > MAX_RECORD_FIELDS) this.#wideKeys.set(object, keys);
    return keys;
  }

  #fieldsOf(object: JsonObject, depth: number) {
    let fields = this.#fields.get(object);
    if (fields) return fields;
    fields = { small: [], large: [], smallChars: 0 };
    for (const key of this.#keysOf(object)) {
      const size = this.#size(object[key], SMALL_CHARS, depth);
      const isSmall = size <= SMALL_CHARS && key.length <= SMALL_CHARS;
      (isSmall ? fields.small : fields.large).push(key);
      if (isSmall) fields.smallChars += key.length + 4 + size;
    }
    this.#fields.set(object, fields);
    return fields;
  }
}

function* inTurn(first: string[], second: string[]): Iterable<string> {
  yield* first;
  yield* second;
}
