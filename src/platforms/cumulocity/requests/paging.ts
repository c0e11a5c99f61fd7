import type { ApiRequest } from "../../../core/mod.ts";
import {
  Failure,
  isJsonType,
  isObject,
  mediaTypeOf,
  outlinedLength,
  queryValue,
  targetOf,
  withQuery,
} from "../../../core/mod.ts";
import type { Operation } from "../../../catalog/mod.ts";
import type { CollectionPage, Pager, Platform } from "../../platform.ts";
import { type Collection, COLLECTIONS, MAX_PAGE_SIZE } from "./collections.ts";
import { routeSet, textAt, valueAt } from "../routes.ts";

const MAX_PAGES_AHEAD = 8;
const DEFAULT_PAGE_SIZE = 5;

/** Paths outside the table are given a try unless their document shows that they are not paged this way. */
function collectionOf(request: ApiRequest, operation: Operation | undefined): Collection | undefined {
  if (request.method !== "GET") return undefined;
  const known = COLLECTIONS.find(request);
  if (known !== undefined) return known ?? undefined;
  const mayBePaged = operation?.parameters.some(({ name }) => name === "currentPage") ?? true;
  return mayBePaged ? { isPaged: true } : undefined;
}

interface Position {
  itemsAt: string[];
  length: number;
  isFull: boolean;
  /** A page number, or a scan offset for a user with only inventory roles. */
  current: number;
  /** Absent when the tenant offers nothing further, and `NaN` when its link cannot be followed. */
  next?: number;
  totalPages?: number;
}

function numberAt(outline: unknown, name: string): number | undefined {
  const value = valueAt(outline, "statistics", name);
  return typeof value === "number" ? value : undefined;
}

function itemsKeyOf(outline: unknown, { key }: Collection): string[] | undefined {
  if (outlinedLength(outline) !== undefined) return [];
  if (!isObject(outline)) return undefined;
  const arrays = Object.keys(outline).filter((name) => outlinedLength(outline[name]) !== undefined);
  if (key && arrays.includes(key)) return [key];
  return arrays.length === 1 ? arrays : undefined;
}

function positionOf({ request, outline }: CollectionPage, collection: Collection): Position | undefined {
  const itemsAt = itemsKeyOf(outline, collection);
  const link = textAt(outline, "next");
  const hasEnvelope = link !== undefined || valueAt(outline, "statistics") !== undefined;
  if (!itemsAt || (collection.isPaged && !collection.key && !hasEnvelope)) return undefined;

  const length = outlinedLength(valueAt(outline, ...itemsAt))!;
  const size = numberAt(outline, "pageSize") ?? Number(queryValue(request, "pageSize") ?? DEFAULT_PAGE_SIZE);
  const current = Number(queryValue(request, "currentPage") ?? 1);
  const totalPages = numberAt(outline, "totalPages");
  const isFull = length > 0 && length >= size;
  // Only the position is taken from a link: it may name another host, and may have lost the filters.
  let next = link ? Number(/[?&]currentPage=(-?\d+)(?:&|$)/.exec(link)?.[1]) : undefined;
  const isUnlinkedService = !collection.key && collection.isPaged && totalPages === undefined && isFull;
  if (!link && (current < (totalPages ?? -Infinity) || isUnlinkedService)) next = current + 1;
  return { itemsAt, length, isFull, current, next, totalPages };
}

function firstPage(request: ApiRequest, limit: number): ApiRequest {
  const asked = queryValue(request, "pageSize");
  // Another size would move the page that the script asked to start from.
  if (Number(queryValue(request, "currentPage") ?? 1) !== 1) return request;
  if (asked !== undefined && !/^\d+$/.test(asked)) return request;
  return withQuery(request, { pageSize: Math.max(1, Math.min(Number(asked ?? Infinity), limit, MAX_PAGE_SIZE)) });
}

/**
 * Whether pages can be read out of order. If a record arrives between a later page and an earlier one, the item that
 * it pushes across their border is on neither.
 */
function standsStill(request: ApiRequest, { growsAtFront }: Collection): boolean {
  if (/\$orderby=.*\bdesc\b/i.test(queryValue(request, "query") ?? queryValue(request, "q") ?? "")) return false;
  return !growsAtFront ||
    ["dateTo", "createdTo"].some((name) => Date.parse(queryValue(request, name) ?? "") <= Date.now());
}

export function pager(request: ApiRequest, operation: Operation | undefined, limit = Infinity): Pager {
  const collection = collectionOf(request, operation);
  const refusal = `Cannot page through ${request.method} ${request.path}`;
  if (!collection) throw new Failure("INVALID", `${refusal}: it is not a paged collection, use cumulocity.request`);
  const { accept = "*/*" } = request.headers;
  if (!accept.includes("*/*") && !accept.split(",").some(isJsonType)) {
    throw new Failure("INVALID", `${refusal}: only JSON can be paged, leave the accept header out`);
  }
  const first = collection.isPaged ? firstPage(request, limit) : request;
  const pageAt = (currentPage: number) => withQuery(first, { currentPage });
  const visited = new Set<number>();
  let itemCount = 0;
  let mayFetchAhead = standsStill(request, collection);

  return {
    first,
    turn(page) {
      const position = positionOf(page, collection);
      if (!position || Number.isNaN(position.next)) {
        throw new Failure("PLATFORM", `${refusal}: the answer is not a page of a collection, use cumulocity.request`);
      }
      const { itemsAt, length, isFull, current, next, totalPages = Infinity } = position;
      visited.add(current);
      itemCount += length;
      // `next` is on the last page too, and a scan's pages can be short or empty with more to come.
      if (next === undefined || visited.has(next) || (length === 0 && next === current + 1)) return { itemsAt };

      mayFetchAhead &&= next === current + 1;
      const pagesWanted = Math.ceil((limit - itemCount) / length);
      const aheadCount = mayFetchAhead && isFull
        ? Math.min(2 ** visited.size - 1, MAX_PAGES_AHEAD, pagesWanted - 1, totalPages - next)
        : 0;
      const ahead = Array.from({ length: aheadCount }, (_, index) => pageAt(next + 1 + index));
      return { itemsAt, next: pageAt(next), ahead };
    },
  };
}

const SERIES = routeSet("GET /measurement/measurements/series");
const WITHOUT_PAGING = {
  currentPage: undefined,
  pageSize: undefined,
  withTotalPages: undefined,
  withTotalElements: undefined,
};

function mayHaveMore({ length, isFull, current, next, totalPages }: Position, request: ApiRequest): boolean {
  if (next === undefined || next === current) return false;
  if (totalPages !== undefined) return current < totalPages;
  if (length >= (queryValue(request, "ids")?.split(",").length ?? Infinity)) return false;
  return isFull || next !== current + 1;
}

export const remarkOn: Platform["remarkOn"] = (page, operation) => {
  const { request, outline } = page;
  if (SERIES.find(request)) {
    if (valueAt(outline, "truncated") !== true) return undefined;
    const text = `GET ${request.path} was cut off at 5000 times and the older ones are missing. ` +
      "Set aggregationType (MINUTELY, HOURLY or DAILY), or ask for shorter ranges.";
    return { topic: targetOf(request), text };
  }
  const collection = collectionOf(request, operation);
  const position = collection?.isPaged ? positionOf(page, collection) : undefined;
  if (!position) return undefined;
  const { length, totalPages } = position;
  const totalElements = numberAt(outline, "totalElements");
  // A page of one with a total is how a count is asked for.
  if (queryValue(request, "pageSize") === "1" && (totalPages ?? totalElements) !== undefined) return undefined;
  const topic = targetOf(withQuery(request, WITHOUT_PAGING));
  if (!mayHaveMore(position, request) || length >= (totalElements ?? Infinity)) return { topic };
  const more = (totalPages ?? totalElements) === undefined ? "more may exist" : "more exist";
  const items = `${length} ${length === 1 ? "item" : "items"}`;
  return {
    topic,
    text: `GET ${request.path} gave one page of ${items} and ${more}. cumulocity.paginate reads them all.`,
  };
};

const NEWLINE = 10;

/** A collection in another format is still one page, with nothing in it to say so. */
export const remarkOnExport: Platform["remarkOnExport"] = (request, { headers, body }) => {
  if (!COLLECTIONS.find(request)?.isPaged) return undefined;
  const topic = targetOf(withQuery(request, WITHOUT_PAGING));
  const size = Number(queryValue(request, "pageSize") ?? DEFAULT_PAGE_SIZE);
  const isCsv = mediaTypeOf(headers.get("content-type")) === "text/csv";
  if (isCsv && body.filter((byte) => byte === NEWLINE).length < size) return { topic };
  return {
    topic,
    text: `GET ${request.path} gave one page of at most ${size} items and more may exist. ` +
      "Read them all as JSON with cumulocity.paginate, and write the rows in the script.",
  };
};
