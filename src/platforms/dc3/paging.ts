import { type ApiRequest, Failure, isObject, type JsonObject, outlinedLength } from "../../core/mod.ts";
import { targetOf, withQuery } from "../../core/mod.ts";
import type { Operation } from "../../catalog/mod.ts";
import { answerFields, bodyFields, withFields } from "../shared/bodies.ts";
import { bodyOf, countAt, listAt, objectAt, textAt, valueAt } from "../shared/values.ts";
import type { CollectionPage, Pager, Platform } from "../platform.ts";
import { isEnveloped } from "./envelope.ts";
import { DATA, routeOf } from "./paths.ts";

const DEFAULT_PAGE_SIZE = 20;
const MAX_PAGE_SIZE = 100;
const STATUS_MAPS = /^data\/(device|driver)\/status\/list$/;
const FIRST_PAGE_MAPS = /^data\/device\/status\/list_by_(driver|profile)_id$/;

export const PAGING_FIELDS = ["page", "current", "size", "offset", "limit", "sort", "cursor"];

/** The field that says which page is wanted. The first three are generation A's, and the others B's. */
type Style = "page.current" | "current" | "page" | "offset" | "cursor";

export function styleOf(operation: Operation): Style | undefined {
  const fields = {
    ...Object.fromEntries(operation.parameters.map((each) => [each.name, each.schema])),
    ...bodyFields(operation),
  };
  if (fields.page) return fields.page.type === "integer" ? "page" : "page.current";
  return (["current", "cursor", "offset"] as const).find((name) => name in fields);
}

export function isCollection(operation: Operation): boolean {
  const answer = answerFields(operation);
  const page = isEnveloped(operation) ? objectAt(answer.data, "properties") : answer;
  return styleOf(operation) !== undefined && ("records" in page || "items" in page);
}

/** The filters and paging fields of a request. */
function inputOf(request: ApiRequest): JsonObject {
  return request.method === "GET" ? Object.fromEntries(request.query) : bodyOf(request) ?? {};
}

function withInput(request: ApiRequest, values: JsonObject): ApiRequest {
  return request.method === "GET" ? withQuery(request, values as Record<string, string>) : withFields(request, values);
}

function numberedPage(request: ApiRequest, style: Style, current: number, size: number): ApiRequest {
  if (style === "page" || style === "current") return withInput(request, { [style]: current, size });
  const page = { ...objectAt(inputOf(request), "page"), current, size };
  return withFullOrder(withInput(request, { page, offset: undefined, limit: undefined }));
}

function askedOf(request: ApiRequest): { current: number; offset: number; size?: number } {
  const input = inputOf(request);
  return {
    current: countAt(input, "page", "current") ?? countAt(input, "current") ?? countAt(input, "page") ?? 1,
    offset: countAt(input, "offset") ?? 0,
    size: countAt(input, "page", "size") ?? countAt(input, "size") ?? countAt(input, "limit"),
  };
}

/** DC3 sorts by the time of creation alone, so rows that were made together would change places between pages. */
function withFullOrder(request: ApiRequest): ApiRequest {
  const page = objectAt(inputOf(request), "page");
  const given = listAt(page, "orders") ?? [];
  const keys = routeOf(request.path) === "data/point_value/list" ? ["device_id", "point_id"] : ["id"];
  const added = ["create_time", ...keys].filter((column) => !given.some((order) => textAt(order, "column") === column));
  const orders = [...given, ...added.map((column) => ({ column, asc: false }))];
  return withInput(request, { page: { ...page, orders } });
}

/** Adds what a list of generation A needs to give its pages right. One whose `page` is a number fails without it. */
export function withPaging(request: ApiRequest, operation: Operation): ApiRequest {
  const style = styleOf(operation);
  const { current, size = DEFAULT_PAGE_SIZE } = askedOf(request);
  if (style === "page") return numberedPage(request, style, current, size);
  return style === "page.current" ? withFullOrder(request) : request;
}

interface Position {
  key: string;
  length: number;
  total?: number;
  /** Whether this is the page that was asked for. */
  isAsked: boolean;
  next?: ApiRequest;
}

/** Goes by the answer and not by the document, which may be of the other generation. */
function positionOf({ request, outline }: CollectionPage, style: Style): Position | undefined {
  const key = ["records", "items"].find((name) => outlinedLength(valueAt(outline, name)) !== undefined);
  if (!key) return undefined;
  const length = outlinedLength(valueAt(outline, key))!;
  const [total, current, size, offset] = ["total", "current", "size", "offset"].map((name) => countAt(outline, name));
  const asked = askedOf(request);
  const found = { key, length, total };

  if (key === "records") {
    if (total === undefined || current === undefined || !size) return undefined;
    const next = current * size < total ? numberedPage(request, style, current + 1, size) : undefined;
    return { ...found, isAsked: current === asked.current && asked.offset === 0, next };
  }
  const [hasNext, cursor] = [valueAt(outline, "hasNext"), textAt(outline, "nextCursor")];
  const isAsked = asked.current === 1 && (offset ?? asked.offset) === asked.offset;
  if (hasNext === false) return { ...found, isAsked };
  if (hasNext !== true) return undefined;
  if (cursor) {
    return { ...found, isAsked: cursor !== inputOf(request).cursor, next: withInput(request, { cursor }) };
  }
  if (offset === undefined || length === 0) return undefined;
  const next = { page: undefined, current: undefined, size: undefined, offset: offset + length, limit: asked.size };
  return { ...found, isAsked, next: withInput(request, next) };
}

export function pager(request: ApiRequest, operation: Operation | undefined, limit = Infinity): Pager {
  const refusal = `Cannot page through ${request.method} ${request.path}`;
  if (!operation || !isCollection(operation)) {
    const advice = STATUS_MAPS.test(routeOf(request.path))
      ? "it gives a map for one page at a time, so call dc3.request for each page until one is empty"
      : "the documents do not describe it as a paged list, use dc3.request";
    throw new Failure("INVALID", `${refusal}: ${advice}`);
  }
  const style = styleOf(operation)!;
  const asked = askedOf(request);
  // Another size would move the page that the script asked to start from.
  const size = asked.current > 1
    ? asked.size ?? DEFAULT_PAGE_SIZE
    : Math.max(1, Math.min(asked.size ?? Infinity, limit, MAX_PAGE_SIZE));
  return {
    // Lists begin with the newest row, so an arrival repeats one on the next page. Fetching ahead would lose one.
    identity: { idAt: ["id"] },
    first: style === "offset" || style === "cursor"
      ? withInput(request, { limit: size })
      : numberedPage(request, style, asked.current, size),
    turn(page) {
      const position = positionOf(page, style);
      if (!position?.isAsked) {
        const reason = position ? "DC3 answered with another page than the one asked for" : "the answer is not a page";
        throw new Failure("PLATFORM", `${refusal}: ${reason}. Are the documents those of this DC3's release?`);
      }
      const { key, next } = position;
      return { itemsAt: [key], next, mayShift: next && !inputOf(next).cursor };
    },
  };
}

/** An outline keeps this many keys of an object. */
const OUTLINED_KEYS = 40;

export const remarkOn: Platform["remarkOn"] = (page, operation) => {
  const { request, outline } = page;
  const what = `${request.method} ${request.path}`;
  if (FIRST_PAGE_MAPS.test(routeOf(request.path)) && Object.keys(objectAt(outline)).length === DEFAULT_PAGE_SIZE) {
    const text = `${what} gives only the newest ${DEFAULT_PAGE_SIZE} devices, so the answer may be INCOMPLETE. ` +
      `Read each page of POST ${DATA}/device/status/list, which takes the same filter.`;
    return { topic: what, text };
  }
  const style = operation && styleOf(operation);
  if (!style) return undefined;
  const filters = withInput(request, Object.fromEntries(PAGING_FIELDS.map((name) => [name, undefined])));
  const topic = targetOf(filters) + JSON.stringify(filters.body);
  const { size = DEFAULT_PAGE_SIZE } = askedOf(request);
  if (STATUS_MAPS.test(routeOf(request.path)) && isObject(outline)) {
    const text = `${what} covers one page of at most ${Math.min(size, MAX_PAGE_SIZE)}, and more may exist. ` +
      "Ask for the following pages until one is empty.";
    return Object.keys(outline).length >= Math.min(size, OUTLINED_KEYS) ? { topic, text } : { topic };
  }
  const position = positionOf(page, style);
  // A page of one is how a total, or the newest item, is asked for.
  if (!position || size === 1) return undefined;
  if (!position.next) return { topic };
  const share = `${position.length}${position.total === undefined ? "" : ` of ${position.total}`}`;
  return { topic, text: `${what} gave one page, with ${share} items, and more exist. dc3.paginate reads them all.` };
};
