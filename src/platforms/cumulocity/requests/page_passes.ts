/** Ways to go through a collection once, from its first page to its last. */

import { type ApiRequest, Failure, queryValue, REMEMBERED_ITEMS, withQuery } from "../../../core/mod.ts";
import type { PageTurn } from "../../platform.ts";
import { MAX_PAGE_SIZE } from "./collections.ts";
import type { Position } from "./page_position.ts";

/** Called with each page in turn. `joins` is whether its first item has been seen. */
export type Pass = (position: Position, joins: boolean) => Omit<PageTurn, "itemsAt">;

const MAX_PAGES_AHEAD = 8;
/** Pages that may be dropped without getting further than before. */
const MAX_DROPS = 30;

/** How far the next page goes back into a scan of this many documents that did not end with an item. */
export const scanOverlap = (scanned: number): number => Math.ceil(scanned / 10);

/** `next` is on the last page too, and a scan's pages can be short or empty with more to come. */
const isLast = ({ length, current, next }: Position): boolean =>
  next === undefined || next === current || (length === 0 && next === current + 1);

/** Fetching ahead ramps up, so that a short list or a loop that stops early wastes little. */
function aheadCount(
  pagesRead: number,
  { length, isFull, current, totalPages = Infinity }: Position,
  wanted: number,
): number {
  if (!isFull) return 0;
  return Math.min(2 ** pagesRead - 1, MAX_PAGES_AHEAD, Math.ceil(wanted / length) - 1, totalPages - current - 1);
}

/** Follows the tenant's links. It is for lists whose items cannot be told apart, and for a start in the middle. */
export function linkedPass(first: ApiRequest, limit: number): Pass {
  const pageAt = (currentPage: number) => withQuery(first, { currentPage });
  const visited = new Set<number>();
  return (position) => {
    const { length, current, next = current } = position;
    visited.add(current);
    limit -= length;
    if (isLast(position) || visited.has(next)) return {};
    const count = next === current + 1 && !queryValue(first, "currentPage")
      ? aheadCount(visited.size, position, limit)
      : 0;
    return { next: pageAt(next), ahead: Array.from({ length: count }, (_, index) => pageAt(next + 1 + index)) };
  };
}

interface Window {
  pageSize: number;
  currentPage: number;
}

const endOf = ({ pageSize, currentPage }: Window): number => pageSize * currentPage;

/**
 * The page that holds the offset `from` and reaches furthest, at least past `past`. Pages begin at multiples of their
 * size, so it is the size that is varied.
 */
function windowOver(from: number, past: number, maxSize: number): Window {
  let [pageSize, end] = [0, 0];
  for (let size = 1; size <= maxSize || end <= past; size++) {
    const reach = from - from % size + size;
    if (reach >= end) [pageSize, end] = [size, reach];
  }
  return { pageSize, currentPage: end / pageSize };
}

/**
 * Reads pages that overlap. A page whose first item has been seen leaves no gap, whatever was added or removed and in
 * whatever order the pages were fetched. Any other is dropped, and the pass goes further back. Unlike a walk by key or
 * time, this can fetch ahead, and keeps the order and the filter that were asked for.
 */
export function overlappingPass(first: ApiRequest, limit: number): Pass {
  const asked = Number(queryValue(first, "pageSize"));
  let overlap = Math.ceil(asked / 100);
  let maxSize = MAX_PAGE_SIZE;
  /** For a user with only inventory roles, `currentPage` is the place of the document at which a scan begins. */
  let isScan = false;
  /** The offset at which the last good page ended, and how far before it the next one begins. */
  let [end, back] = [0, 0];
  /** Only a full page ends with an item, from which the next can go on. */
  let mustJoin = false;
  let [pagesRead, furthest, drops, requestedSize] = [0, 0, 0, asked];

  function pageFrom(from: number, past: number): Window {
    const size = Math.min(asked + overlap, maxSize);
    return isScan ? { pageSize: size, currentPage: from + 1 } : windowOver(from, past, size);
  }

  function goTo(window: Window): ApiRequest {
    requestedSize = window.pageSize;
    return withQuery(first, { ...window });
  }

  return (position, joins) => {
    const { size, isFull, isCutShort, current, next = current + 1 } = position;
    if (size < requestedSize) maxSize = size;
    isScan ||= next !== current + 1;
    if (mustJoin && !joins && current > 1) {
      overlap = Math.min(4 * overlap, Math.ceil(asked / 4));
      back = 4 * back + 1;
      if (++drops > MAX_DROPS || Math.min(back, end) > REMEMBERED_ITEMS) {
        throw new Failure("PLATFORM", `${first.path} changed too much while it was read: read it again`);
      }
      const from = Math.max(end - back, 0);
      return { isDropped: true, next: goTo(pageFrom(from, from)) };
    }
    if (isLast(position)) return {};
    mustJoin = isFull && next >= 1;
    // A link with a place below 1 can only be followed as it is.
    if (next < 1) return { next: withQuery(first, { currentPage: next }) };
    const reached = isScan ? next - 1 : current * size;
    // A scan that stopped early, and no further than the one before, has met the end of the list.
    if (isScan && !isFull && !isCutShort && reached <= end) return {};

    if (reached > furthest) [furthest, drops] = [reached, 0];
    end = reached;
    pagesRead++;
    back = isScan && !isFull ? scanOverlap(next - current) : overlap;
    const windows = [pageFrom(Math.max(end - back, 0), end)];
    for (let left = isScan ? 0 : aheadCount(pagesRead, position, limit - end); left > 0; left--) {
      const past = endOf(windows.at(-1)!);
      windows.push(pageFrom(past - overlap, past));
    }
    return { next: goTo(windows[0]!), ahead: windows.slice(1).map((window) => withQuery(first, { ...window })) };
  };
}
