import type { JsonObject } from "../../core/mod.ts";
import { type Call, linkTo } from "./call.ts";
import { invalid } from "./refusal.ts";

interface Listing<T> {
  /** Given for a user without the global permission, whose pages come from a bounded scan. */
  visible?: (item: T) => boolean;
  /** For collections that report their totals unasked. */
  alwaysCounted?: boolean;
  /** For collections that are too long to count by walking them. */
  count?(): number;
  /** For collections whose links lead elsewhere and lose the filter. */
  linkPath?: string;
}

interface Slice<T> {
  items: T[];
  next?: number;
  totals?: JsonObject;
}

const MAX_PAGE_SIZE = 2000;

/** One page of a collection in the platform's envelope, under `key`. `all` is read only as far as the page needs. */
export function pageOf<T>(
  call: Call,
  key: string,
  all: Iterable<T>,
  render: (item: T) => unknown,
  listing: Listing<T> = {},
): JsonObject {
  const pageSize = Math.min(positiveInteger(call, "pageSize", 5), MAX_PAGE_SIZE);
  const currentPage = positiveInteger(call, "currentPage", 1);
  const { items, next, totals } = (listing.visible ? scan : slice)(call, all, listing, pageSize, currentPage);

  const query = new URLSearchParams(listing.linkPath ? "" : call.query);
  query.set("pageSize", String(pageSize));
  const link = (page: number) => {
    query.set("currentPage", String(page));
    return linkTo(call, `${listing.linkPath ?? call.request.path}?${query}`);
  };
  return {
    self: link(currentPage),
    prev: currentPage > 1 ? link(currentPage - 1) : undefined,
    next: next && link(next),
    [key]: items.map((item) => render(item)),
    statistics: { pageSize, currentPage, ...totals },
  };
}

function positiveInteger({ query }: Call, name: string, fallback: number): number {
  const text = query.get(name);
  if (!text) return fallback;
  if (!/^-?\d+$/.test(text)) throw invalid(`The parameter ${name} must be an integer`);
  return Math.max(Number(text), 1);
}

const asks = ({ query }: Call, name: string) => query.has(name) && query.get(name) !== "false";

function slice<T>(call: Call, all: Iterable<T>, listing: Listing<T>, pageSize: number, currentPage: number): Slice<T> {
  const withPages = listing.alwaysCounted || asks(call, "withTotalPages");
  const withElements = asks(call, "withTotalElements");
  const walksAll = (withPages || withElements) && !listing.count;
  const items: T[] = [];
  let seen = 0;
  for (const item of all) {
    if (seen++ >= (currentPage - 1) * pageSize && items.length < pageSize) items.push(item);
    if (items.length === pageSize && !walksAll) break;
  }
  if (!withPages && !withElements) return { items, next: currentPage + 1 };
  const total = listing.count?.() ?? seen;
  const totalPages = Math.ceil(total / pageSize);
  return {
    items,
    next: withPages && currentPage >= totalPages ? undefined : currentPage + 1,
    totals: { totalPages: withPages ? totalPages : undefined, totalElements: withElements ? total : undefined },
  };
}

/** Here `currentPage` is the position at which the scan starts, and a page can be empty while more follows. */
function scan<T>(call: Call, all: Iterable<T>, listing: Listing<T>, pageSize: number, position: number): Slice<T> {
  const budget = 10 * Math.max(pageSize, 100);
  const items: T[] = [];
  let scanned = 0;
  for (const item of Iterator.from(all).drop(position - 1).take(budget)) {
    scanned++;
    if (listing.visible!(item) && items.push(item) === pageSize) break;
  }
  const atEnd = { missing: undefined, repeats: position, advances: position + 1 }[call.quirks.scanEnd];
  const totals = ["Pages", "Elements"].filter((what) => asks(call, `withTotal${what}`))
    .map((what) => [`total${what}`, null]);
  return { items, next: scanned > 0 ? position + scanned : atEnd, totals: Object.fromEntries(totals) };
}
