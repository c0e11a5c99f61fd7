/** The lists in which an item can change its place, and how to find those that may have done so. */

import { type ApiRequest, queryValue, withQuery } from "../../../core/mod.ts";
import { CHILDREN, routeSet } from "../routes.ts";

interface Moves {
  placedBy: string[][];
  /** The request for another pass after one that began at this time, or nothing when none is needed. */
  nextPass(beganMs: number, passCount: number): ApiRequest | undefined;
}

/** The time comes from an answer's `Date` header, which is later than its content and from another machine. */
const MARGIN_MS = 30_000;
const ALARMS = routeSet("GET /alarm/alarms");
const CHILD_LISTS = routeSet(`GET ${CHILDREN}`);
const ORDERED = /^\s*(?:\$filter=)?((?:'[^']*'|[^'])*?)\$orderby=(.*)$/s;
const FIXED_ORDER = /^\s*(_?id|creationTime(\.date)?)(\s+(asc|desc))?\s*$/;
/** The platform changes these without moving `lastUpdated`. */
const COMPUTED = /c8y_(Availability|Connection|ActiveAlarmsStatus|LatestMeasurements)/;

/** An alarm that recurs gets a new time, which brings it to the front. */
const recurring = (request: ApiRequest): Moves => ({
  placedBy: [["time"]],
  nextPass(beganMs) {
    const [from, to] = ["From", "To"].map((end) => Date.parse(queryValue(request, `lastUpdated${end}`) ?? ""));
    const sinceMs = Math.max(beganMs - MARGIN_MS, from || 0);
    return sinceMs >= to! ? undefined : withQuery(request, { lastUpdatedFrom: new Date(sinceMs).toISOString() });
  },
});

export function movesIn(request: ApiRequest): Moves | undefined {
  if (ALARMS.find(request)) return recurring(request);
  const name = queryValue(request, "query") ? "query" : "q";
  const [, filter = "", order] = ORDERED.exec(queryValue(request, name) ?? "") ?? [];
  if (!order || FIXED_ORDER.test(order)) return undefined;
  const holder = CHILD_LISTS.find(request) ? ["managedObject"] : [];
  const fields = order.split(",").map((clause) => clause.trim().split(/\s/)[0]!.replace(/\.date$/, ""));
  return {
    placedBy: fields.map((field) => [...holder, ...field.split(".")]),
    // In the order of ids nothing moves, so one more pass is enough.
    nextPass(beganMs, passCount) {
      if (passCount > 1) return undefined;
      const updated = !COMPUTED.test(order) && `lastUpdated.date ge '${new Date(beganMs - MARGIN_MS).toISOString()}'`;
      const tests = [filter.trim() && `(${filter.trim()})`, updated].filter(Boolean).join(" and ");
      return withQuery(request, { [name]: `${tests && `$filter=${tests} `}$orderby=id asc` });
    },
  };
}
