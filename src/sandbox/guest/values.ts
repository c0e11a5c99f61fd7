export function bytesOf(value: unknown): Uint8Array | undefined {
  if (value instanceof ArrayBuffer) return new Uint8Array(value);
  return value instanceof Uint8Array ? value : undefined;
}

/** Turns any value into JSON that says what the value was. */
export function toJson(root: unknown, maxChars: number): string | undefined {
  const ancestors = new Set<object>();
  let chars = 0;

  function plain(value: unknown): unknown {
    chars += typeof value === "string" ? value.length + 3 : 4;
    if (chars > maxChars) {
      throw new RangeError(
        `The value is larger than ${Math.round(maxChars / 2 ** 20)} MB as JSON: return only the part that is needed`,
      );
    }
    if (typeof value === "number") return Number.isFinite(value) ? value : String(value);
    if (typeof value === "bigint") return Number.isSafeInteger(Number(value)) ? Number(value) : String(value);
    if (typeof value === "symbol") return String(value);
    if (typeof value === "function") return "[Function]";
    if (typeof value !== "object" || value === null) return value;
    if (ancestors.has(value)) return "[Circular]";
    ancestors.add(value);
    const result = plainObject(value);
    ancestors.delete(value);
    return result;
  }

  function plainObject(value: object): unknown {
    if (Array.isArray(value)) return value.map(plain);
    if (Object.getPrototypeOf(value) !== Object.prototype) {
      const bytes = bytesOf(value);
      if (bytes) return { byteLength: bytes.length, base64: plain(bytes.toBase64()) };
      if (value instanceof Date) return value.toJSON() ?? "Invalid Date";
      if (value instanceof RegExp) return String(value);
      if (value instanceof Promise) return "[Promise that was not awaited]";
      if (value instanceof Error) return plain({ ...value, name: value.name, message: value.message });
      if (value instanceof Map) {
        const named = Object.fromEntries(value.entries().filter(([key]) => Object(key) !== key));
        return plain(Object.keys(named).length === value.size ? named : [...value]);
      }
      if (Symbol.iterator in value) return plain([...value as Iterable<unknown>]);
    }
    if ("toJSON" in value && typeof value.toJSON === "function") return plain(value.toJSON());
    const copy: Record<string, unknown> = Object.create(null);
    for (const key of Object.keys(value)) {
      chars += key.length;
      // As null, so that rows keep their columns and a field that is missing shows.
      copy[key] = plain((value as Record<string, unknown>)[key]) ?? null;
    }
    return copy;
  }

  return JSON.stringify(plain(root));
}
