import { isObject } from "../../core/mod.ts";

/** The value of `x-mc8yp-paging`. With none of `next`, `cursor`, `page` and `offset`, the `Link` header leads on. */
export interface PagingRule {
  /** The keys that lead to these in an answer. */
  items: string[];
  next?: string[];
  nextCursor?: string[];
  total?: string[];
  hasMore?: string[];
  /** The names of parameters. */
  cursor?: string;
  page?: string;
  offset?: string;
  firstPage?: number;
  in: "query" | "body";
}

const FIELDS = ["items", "next", "nextCursor", "total", "hasMore"];
const PARAMETERS = ["cursor", "page", "offset"];
const KEYS = [...FIELDS, ...PARAMETERS, "firstPage", "in"];
/** As deep as an outline goes. */
const MAX_FIELD_DEPTH = 3;

function readEntry(key: string, value: unknown): unknown {
  if (!KEYS.includes(key)) throw new SyntaxError(`has "${key}", which is none of ${KEYS.join(", ")}`);
  if (key === "firstPage") {
    if (/^[01]$/.test(String(value))) return Number(value);
    throw new SyntaxError('needs "firstPage" to be 0 or 1');
  }
  if (key === "in" && value !== "query" && value !== "body") throw new SyntaxError('needs "in" to be query or body');
  // A list is for names that hold a dot themselves, such as `@odata.nextLink`.
  const isKeyList = FIELDS.includes(key) && Array.isArray(value) && value.every((each) => typeof each === "string");
  if (!isKeyList && (typeof value !== "string" || !value)) throw new SyntaxError(`needs "${key}" to be a name`);
  if (!FIELDS.includes(key)) return value;
  const keys = isKeyList ? value : String(value).split(".");
  if (keys.length <= MAX_FIELD_DEPTH) return keys;
  throw new SyntaxError(`needs "${key}" to be at most ${MAX_FIELD_DEPTH} levels deep`);
}

/** Throws a `SyntaxError` whose message continues the extension's name. */
export function readPagingRule(value: unknown): PagingRule {
  if (!isObject(value)) throw new SyntaxError("must be an object, such as { items: data, next: links.next }");
  const entries = Object.entries(value).map(([key, each]) => [key, readEntry(key, each)]);
  const ways = ["next", ...PARAMETERS].filter((key) => key in value);
  if (ways.length > 1) throw new SyntaxError(`has ${ways.join(" and ")}, and can have only one of them`);
  if ("cursor" in value !== "nextCursor" in value) throw new SyntaxError('needs "cursor" and "nextCursor" together');
  if ("page" in value !== "firstPage" in value) throw new SyntaxError('needs "page" and "firstPage" (0 or 1) together');
  return { items: [], in: "query", ...Object.fromEntries(entries) };
}
