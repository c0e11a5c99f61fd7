import { isObject } from "../../core/mod.ts";
import { Refusal } from "./refusal.ts";
import type { Hierarchy } from "./hierarchy.ts";
import type { ManagedObject } from "./state.ts";

type Test = (object: ManagedObject) => boolean;
type Value = string | number | boolean | null;

/** `has` sees custom fragments only. */
const BUILT_IN = new Set(["id", "name", "type", "owner", "self", "creationTime", "lastUpdated"]);

const COMPARISONS = new Map<string, (order: number) => boolean>([
  ["eq", (order) => order === 0],
  ["gt", (order) => order > 0],
  ["ge", (order) => order >= 0],
  ["lt", (order) => order < 0],
  ["le", (order) => order <= 0],
]);

const syntaxError = (reason: string) => new Refusal(422, "inventory/Invalid Data", `Find by query failed: ${reason}`);

/** Applies the inventory query language, with the platform's silent misreadings. Throws a 422 for bad syntax. */
export function runQuery(
  query: string,
  objects: IteratorObject<ManagedObject>,
  hierarchy: Hierarchy,
): IteratorObject<ManagedObject> {
  const [, head = "", order] = /^((?:'[^']*'|[^'])*?)\$orderby=(.*)$/s.exec(query) ?? [query, query];
  const filter = head.trim().replace(/^\$filter=/, "");
  const isDropped = order !== undefined && filter === head.trim();
  const matches = filter === "" || isDropped ? objects : objects.filter(new Parser(filter, hierarchy).parse());
  return order === undefined ? matches : sort(matches.toArray(), order).values();
}

class Parser {
  readonly #tokens: string[];
  #position = 0;

  constructor(filter: string, readonly hierarchy: Hierarchy) {
    this.#tokens = filter.match(/'(?:[^']|'')*'|[(),']|[^\s(),']+/g) ?? [];
  }

  parse(): Test {
    const test = this.#anyOf();
    if (this.#position < this.#tokens.length) throw syntaxError(`unexpected "${this.#next()}"`);
    return test;
  }

  #next(): string {
    const token = this.#tokens[this.#position++];
    if (token === undefined) throw syntaxError("the query ends too early");
    return token;
  }

  #skip(token: string): boolean {
    return this.#tokens[this.#position] === token && ++this.#position > 0;
  }

  #expect(token: string): void {
    if (!this.#skip(token)) throw syntaxError(`expected "${token}" but found "${this.#next()}"`);
  }

  #separated<T>(separator: string, read: () => T): T[] {
    const parts = [read()];
    while (this.#skip(separator)) parts.push(read());
    return parts;
  }

  #anyOf(): Test {
    const groups = this.#separated("or", () => this.#separated("and", () => this.#term()));
    return (object) => groups.some((tests) => tests.every((test) => test(object)));
  }

  #term(negated = false): Test {
    if (this.#skip("not")) {
      const test = this.#term(true);
      return (object) => !test(object);
    }
    if (this.#skip("(")) {
      const test = this.#anyOf();
      this.#expect(")");
      return test;
    }
    const name = this.#next();
    if (this.#skip("(")) {
      const values = this.#separated(",", () => this.#next().replace(/^'(.*)'$/s, "$1"));
      this.#expect(")");
      return this.#function(name, values);
    }
    if (negated) throw syntaxError('a comparison after "not" needs parentheses');
    return comparison(name, this.#next(), parseValue(this.#next()));
  }

  #function(name: string, values: string[]): Test {
    if ((name === "has" && values.length === 1) || name === "hasany") {
      const readers = values.filter((path) => !BUILT_IN.has(path)).map(reader);
      return (object) => readers.some((read) => read(object) !== undefined);
    }
    if (name !== "bygroupid" && name !== "isinhierarchyof") throw syntaxError(`unknown function "${name}"`);
    const membersOf = (id: string) =>
      name === "bygroupid" ? this.hierarchy.childrenOf(id, "childAssets") : [...this.hierarchy.subtreeOf(id)];
    const ids = new Set(values.flatMap(membersOf));
    return (object) => ids.has(object.id);
  }
}

function parseValue(token: string): Value {
  if (/^'.*'$/s.test(token)) return token.slice(1, -1).replaceAll("''", "'");
  if (/^[(),']$/.test(token)) throw syntaxError(`expected a value but found "${token}"`);
  if (/^-?\d+(\.\d+[df]|[df])?$/.test(token)) return parseFloat(token);
  return /^(null|true|false)$/.test(token) ? JSON.parse(token) : token;
}

function reader(path: string): (object: ManagedObject) => unknown {
  if (!/^[\p{L}\d_$-]+(\.[\p{L}\d_$-]+)*$/u.test(path)) throw syntaxError(`"${path}" is not a property path`);
  const names = path === "_id" ? ["id"] : path.split(".");
  return (object) => names.reduce(step, object);
}

function step(value: unknown, name: string): unknown {
  if (Array.isArray(value)) return value.flatMap((element) => step(element, name) ?? []);
  if (typeof value === "string" && name === "date") return Date.parse(value);
  return isObject(value) && Object.hasOwn(value, name) ? value[name] : undefined;
}

const isId = (path: string) => path === "id" || path === "_id";

function comparison(path: string, operator: string, value: Value): Test {
  const read = reader(path);
  const accepts = COMPARISONS.get(operator);
  if (!accepts) throw syntaxError(`unknown operator "${operator}"`);
  // These two are stored as objects, with the time under `date`.
  if (path === "creationTime" || path === "lastUpdated") return () => false;
  if (isId(path) && typeof value !== "string") return () => false;

  let matches = (stored: unknown) => accepts(compare(stored ?? null, value));
  if (typeof value === "string") {
    const [text, timeMs] = [value.replace(/\\([\\()[\]{}])/g, "$1"), path.endsWith(".date") ? Date.parse(value) : NaN];
    if (operator === "eq" && value.includes("*")) matches = wildcard(value);
    else if (isId(path)) matches = (stored) => accepts(Number(stored) - Number(text));
    else matches = (stored) => accepts(compare(stored, typeof stored === "number" ? timeMs : text));
  }
  return (object) => {
    const stored = read(object);
    return Array.isArray(stored) ? stored.some(matches) : matches(stored);
  };
}

/** All but the `*` is read as a regular expression. */
function wildcard(pattern: string): (stored: unknown) => boolean {
  try {
    const expression = new RegExp(`^${pattern.replaceAll("*", ".*")}$`, "is");
    return (stored) => typeof stored === "string" && expression.test(stored);
  } catch {
    throw syntaxError(`"${pattern}" is not a valid pattern`);
  }
}

/** NaN for values of different types, which pass no comparison. */
function compare(a: unknown, b: unknown): number {
  if (a === b) return 0;
  if (typeof a === "number" && typeof b === "number") return a - b;
  return typeof a === "string" && typeof b === "string" ? (a < b ? -1 : 1) : NaN;
}

function sort(objects: ManagedObject[], order: string): ManagedObject[] {
  const keys = order.split(",").map((clause) => {
    const [, path, direction] = /^\s*(\S+)(?:\s+(asc|desc))?\s*$/.exec(clause) ?? [];
    if (!path) throw syntaxError(`cannot order by "${clause}"`);
    const read = isId(path) ? (object: ManagedObject) => Number(object.id) : reader(path);
    return { values: objects.map(read), sign: direction === "desc" ? -1 : 1 };
  });
  return objects.map((_, index) => index).sort((a, b) => {
    for (const { values, sign } of keys) {
      const missingFirst = Number(values[a] !== undefined) - Number(values[b] !== undefined);
      const order = missingFirst || compare(values[a], values[b]);
      if (order) return order * sign;
    }
    return 0;
  }).map((index) => objects[index]!);
}
