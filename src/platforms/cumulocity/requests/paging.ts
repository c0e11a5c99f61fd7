import { type ApiRequest, Failure, isJsonType, queryValue, withQuery } from "../../../core/mod.ts";
import type { Operation } from "../../../catalog/mod.ts";
import type { Pager, PageTurn } from "../../platform.ts";
import { collectionOf, MAX_PAGE_SIZE } from "./collections.ts";
import { movesIn } from "./moving_items.ts";
import { linkedPass, overlappingPass } from "./page_passes.ts";
import { positionOf } from "./page_position.ts";
import { ScanCheck } from "./scan_check.ts";

/** What moves during one pass comes first in the next, so a third pass is there only for very bad luck. */
const MAX_PASSES = 3;

const startsAtFront = (request: ApiRequest): boolean => Number(queryValue(request, "currentPage") ?? 1) === 1;

function firstPage(request: ApiRequest, limit: number): ApiRequest {
  const asked = queryValue(request, "pageSize");
  // Another size would move the page that the script asked to start from.
  if (!startsAtFront(request)) return request;
  if (asked !== undefined && !/^\d+$/.test(asked)) return request;
  return withQuery(request, { pageSize: Math.max(1, Math.min(Number(asked ?? Infinity), limit, MAX_PAGE_SIZE)) });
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
  const moves = movesIn(request);
  const identity = collection.identity && startsAtFront(request)
    ? { ...collection.identity, placedBy: moves?.placedBy }
    : undefined;
  let pass = identity ? overlappingPass(first, limit) : linkedPass(first, limit);
  let passCount = 1;
  let beganMs: number | undefined;
  let mayHaveMissed = false;
  let [start, scans] = [first, new ScanCheck()];

  function begin(request: ApiRequest, itemsAt: string[]): PageTurn {
    [start, pass, beganMs, mayHaveMissed] = [request, overlappingPass(request, limit), undefined, false];
    return { itemsAt, next: request, endsPass: true };
  }

  return {
    first,
    identity,
    turn(page): PageTurn {
      const position = positionOf(page, collection);
      if (!position || Number.isNaN(position.next)) {
        throw new Failure("PLATFORM", `${refusal}: the answer is not a page of a collection, use cumulocity.request`);
      }
      const { itemsAt, isFull, isCutShort } = position;
      beganMs ??= Date.parse(page.headers.get("date") ?? "") || Date.now();
      mayHaveMissed ||= isFull || isCutShort;
      const turn: PageTurn = { itemsAt, ...pass(position, page.joins ?? false) };
      if (collection.isTimeline && startsAtFront(page.request)) turn.ahead = [];
      if (!turn.isDropped) scans.note(position, page);
      if (turn.next || !identity) return turn;
      const verdict = scans.endPass();
      if (verdict === "again") return begin(start, itemsAt);
      if (verdict === "in doubt") {
        turn.doubt = "for an account with only inventory roles, it could not be made sure that its pages join";
      }
      if (!mayHaveMissed || passCount === MAX_PASSES) return turn;

      // An item that moved from the pages ahead to those behind was on none of them.
      const moved = moves?.nextPass(beganMs, passCount++);
      if (!moved) return turn;
      const again = withQuery(moved, { currentPage: undefined, pageSize: queryValue(first, "pageSize") });
      scans = new ScanCheck();
      return { ...begin(again, itemsAt), doubt: turn.doubt };
    },
  };
}
