/** Where a page stands in its collection. */

import { isObject, outlinedLength, queryValue } from "../../../core/mod.ts";
import type { CollectionPage } from "../../platform.ts";
import { textAt, valueAt } from "../routes.ts";
import { type Collection, DEFAULT_PAGE_SIZE } from "./collections.ts";

export interface Position {
  itemsAt: string[];
  length: number;
  /** The page size that the tenant used. */
  size: number;
  isFull: boolean;
  /** A scan that gave up before it had filled the page or met the end of the list. */
  isCutShort: boolean;
  /** A page number, or a scan offset for a user with only inventory roles. */
  current: number;
  /** Absent when the tenant offers nothing further, and `NaN` when its link cannot be followed. */
  next?: number;
  totalPages?: number;
}

export function numberAt(outline: unknown, name: string): number | undefined {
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

export function positionOf({ request, outline }: CollectionPage, collection: Collection): Position | undefined {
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
  const isCutShort = !isFull && (next ?? current) - current >= 10 * Math.max(size, 100);
  return { itemsAt, length, size, isFull, isCutShort, current, next, totalPages };
}
