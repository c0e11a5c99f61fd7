/** `URL` and `URLSearchParams`. The Worker's own do the parsing and formatting. */
import { host } from "./host.ts";

type Pair = [string, string];

const parseQuery = (text: string): Pair[] => JSON.parse(host("parseQuery", text));
/** Where the pairs live: in the object itself, or in the URL that it belongs to. */
const homes = new WeakMap<object, { read(): Pair[]; write(pairs: Pair[]): void }>();
const pairsOf = (params: object): Pair[] => homes.get(params)!.read();

export class URLSearchParams {
  constructor(init: unknown = "") {
    let pairs = typeof init !== "object" || init === null
      ? parseQuery(String(init))
      : Array.from(Symbol.iterator in init ? init as Iterable<Pair> : Object.entries(init))
        .map(([name, value]): Pair => [String(name), String(value)]);
    homes.set(this, { read: () => pairs, write: (changed) => pairs = changed });
  }
  get size(): number {
    return pairsOf(this).length;
  }
  getAll(name: string): string[] {
    return pairsOf(this).filter(([key]) => key === String(name)).map(([, value]) => value);
  }
  get(name: string): string | null {
    return this.getAll(name)[0] ?? null;
  }
  has(name: string, value?: string): boolean {
    return this.getAll(name).some((found) => value === undefined || found === String(value));
  }
  append(name: string, value: string): void {
    homes.get(this)!.write([...pairsOf(this), [String(name), String(value)]]);
  }
  delete(name: string, value?: string): void {
    const goes = ([key, found]: Pair) => key === String(name) && (value === undefined || found === String(value));
    homes.get(this)!.write(pairsOf(this).filter((pair) => !goes(pair)));
  }
  set(name: string, value: string): void {
    const index = pairsOf(this).findIndex(([key]) => key === String(name));
    this.delete(name);
    homes.get(this)!.write(pairsOf(this).toSpliced(index < 0 ? Infinity : index, 0, [String(name), String(value)]));
  }
  sort(): void {
    homes.get(this)!.write(pairsOf(this).toSorted(([a], [b]) => a < b ? -1 : Number(a > b)));
  }
  forEach(callback: (value: string, name: string, params: this) => void): void {
    for (const [name, value] of this) callback(value, name, this);
  }
  entries(): IteratorObject<Pair> {
    return pairsOf(this).values().map((pair): Pair => [...pair]);
  }
  keys(): IteratorObject<string> {
    return this.entries().map(([name]) => name);
  }
  values(): IteratorObject<string> {
    return this.entries().map(([, value]) => value);
  }
  [Symbol.iterator](): IteratorObject<Pair> {
    return this.entries();
  }
  toString(): string {
    return host("formatQuery", JSON.stringify(pairsOf(this)));
  }
}

const parseUrl = (input: unknown, options: object): Record<string, string> =>
  JSON.parse(host("url", String(input), JSON.stringify(options)));

export class URL {
  declare href: string;
  declare search: string;
  readonly searchParams = new URLSearchParams();

  constructor(input: unknown, base?: unknown) {
    let parts = parseUrl(input, { base: base === undefined ? undefined : String(base) });
    for (const part of Object.keys(parts)) {
      Object.defineProperty(this, part, {
        get: () => parts[part],
        set: (value) => parts = parseUrl(parts.href, { set: { [part]: String(value) } }),
      });
    }
    homes.set(this.searchParams, {
      read: () => parseQuery(this.search),
      write: (pairs) => this.search = String(new URLSearchParams(pairs)),
    });
  }
  static parse(input: unknown, base?: unknown): URL | null {
    try {
      return new URL(input, base);
    } catch {
      return null;
    }
  }
  static canParse(input: unknown, base?: unknown): boolean {
    return URL.parse(input, base) !== null;
  }
  toString(): string {
    return this.href;
  }
  toJSON(): string {
    return this.href;
  }
}
