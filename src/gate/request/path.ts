import { decodeLoosely, Failure, notSent, oneLine, segmentsOf } from "../../core/mod.ts";
import type { Reading } from "../../platforms/mod.ts";

const MAX_PATH_CHARS = 4096;
const MAX_READINGS = 64;

const isDots = (segment: string): boolean => segment === "." || segment === "..";

/** As most are: with nothing to fill, decode or encode. */
const isPlain = (segment: string): boolean => /^\w+$/.test(segment);

/** `:` and `@` mean nothing special in a path, and some APIs route on them. */
const encodeSegment = (segment: string): string =>
  isPlain(segment) ? segment : encodeURIComponent(segment.toWellFormed()).replaceAll("%3A", ":").replaceAll("%40", "@");

/**
 * The one spelling of a path, which has no query string: placeholders filled, and each segment encoded once.
 * With `strict`, an empty segment is refused instead of dropped. Throws `INVALID`.
 */
export function canonicalPath(path: string, params: Record<string, unknown> = {}, { strict = false } = {}): string {
  const wrong = (what: string): Failure => notSent(`the path "${oneLine(path)}" ${what}`);
  if (path.length > MAX_PATH_CHARS) throw notSent(`a path may have at most ${MAX_PATH_CHARS} characters`);
  if (/^[a-z][a-z\d+.-]*:/i.test(path)) throw wrong(`is a URL: give only the part after the host`);
  if (/[\p{Cc}#\\]/u.test(path)) {
    throw wrong(`holds "#", "\\" or a control character: pass values in params`);
  }
  const written = path.replace(/^\//, "").split("/");
  // An id that was empty would turn a write to one object into a write to its whole collection.
  if (strict && written.includes("")) {
    throw wrong(`has an empty segment or a trailing slash: is an id missing?`);
  }
  const accident = written.find((segment) => ["undefined", "null", "NaN", "[object Object]"].includes(segment));
  if (accident) throw wrong(`holds "${accident}": is an id missing?`);

  const unused = new Set(Object.keys(params));
  const fill = (name: string): string => {
    const value = Object.hasOwn(params, name) ? params[name] : undefined;
    if ((typeof value !== "string" && typeof value !== "number" && typeof value !== "boolean") || value === "") {
      throw wrong(`needs params.${name} to be a text or a number, and not empty`);
    }
    unused.delete(name);
    return String(value);
  };
  const segments = written.filter(Boolean).map((segment) =>
    isPlain(segment)
      ? segment
      : segment.split(/\{([^{}]+)\}/).map((part, index) => index % 2 ? fill(part) : decodeLoosely(part)).join("")
  );
  if (unused.size) throw wrong(`has no placeholder {${oneLine([...unused][0]!)}}: filters go in query`);
  if (segments.some(isDots)) throw wrong(`cannot have a "." or ".." segment`);
  const canonical = `/${segments.map(encodeSegment).join("/")}`;
  if (canonical.length > MAX_PATH_CHARS) throw notSent(`a path may have at most ${MAX_PATH_CHARS} characters`);
  return canonical;
}

/** What a proxy or a server might do to a path before it routes it. */
const REREADINGS: ((reading: Reading) => Reading)[] = [
  (reading) => reading.map(decodeLoosely),
  (reading) => reading.flatMap((segment) => segment.split("/")),
  (reading) => reading.flatMap((segment) => segment.split("\\")),
  (reading) => reading.map((segment) => segment.split(";")[0]!),
  (reading) => reading.map((segment) => segment.trim()),
  (reading) =>
    reading.reduce<string[]>(
      (kept, part) => part === ".." ? kept.slice(0, -1) : part === "." ? kept : [...kept, part],
      [],
    ),
  (reading) => {
    const last = reading.findIndex((segment) => /[?#\0]/.test(segment));
    return last < 0 ? reading : [...reading.slice(0, last), reading[last]!.split(/[?#\0]/)[0]!];
  },
];

/** Every way in which a canonical path might be read, the plain one first. Letter case is left to the rules. */
export function readingsOf(path: string): Reading[] {
  const plain = segmentsOf(path);
  if (!path.includes("%")) return [plain];
  const found = new Map<string, Reading>([[JSON.stringify(plain), plain]]);
  // The map grows while it is walked, so the changes are tried in every order and any number of times.
  for (const reading of found.values()) {
    for (const reread of REREADINGS) {
      const other = reread(reading).filter(Boolean);
      found.set(JSON.stringify(other), other);
    }
    if (found.size > MAX_READINGS) throw notSent(`the path "${oneLine(path)}" could be read in too many ways`);
  }
  return [...found.values()];
}
