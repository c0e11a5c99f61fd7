/** What a script should know about an answer that it read by itself. */

import { type ApiRequest, mediaTypeOf, queryValue, targetOf, withQuery } from "../../../core/mod.ts";
import type { Platform } from "../../platform.ts";
import { routeSet, valueAt } from "../routes.ts";
import { collectionOf, COLLECTIONS, DEFAULT_PAGE_SIZE } from "./collections.ts";
import { numberAt, type Position, positionOf } from "./page_position.ts";

const SERIES = routeSet("GET /measurement/measurements/series");
const ALARM_COUNT = routeSet("GET /alarm/alarms/count");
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

export const isOneObject: Platform["isOneObject"] = (request, operation) =>
  /\/\d+$/.test(request.path) && !collectionOf(request, operation);

export const remarkOn: Platform["remarkOn"] = (page, operation) => {
  const { request, outline } = page;
  if (SERIES.find(request)) {
    if (valueAt(outline, "truncated") !== true) return undefined;
    const text = `GET ${request.path} was cut off at 5000 times and the older ones are missing. ` +
      "Set aggregationType (MINUTELY, HOURLY or DAILY), or ask for shorter ranges.";
    return { topic: targetOf(request), text };
  }
  if (ALARM_COUNT.find(request) && outline === 100) {
    const text = `GET ${request.path} stops at 100 for a user without ROLE_ALARM_READ, so there may be more. ` +
      "To be sure, count the list with cumulocity.paginate.";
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
      "Read them all as JSON with cumulocity.paginate, and give the rows to files.save.",
  };
};
