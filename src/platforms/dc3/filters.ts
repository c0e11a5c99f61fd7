/** Filters that generation A documents and accepts, and then ignores or misreads. */
import { type ApiRequest, notSent, oneLine } from "../../core/mod.ts";
import { withFields } from "../shared/bodies.ts";
import { bodyOf, objectAt, textAt } from "../shared/values.ts";
import { routeOf } from "./paths.ts";

const ZONE = "Asia/Shanghai";
const RANGE_KEYS = ["today", "24h", "7d", "30d"];
const IGNORED_BY_LATEST = ["pointId", "deviceName", "createTimeFrom", "rangeHours", "rangeKey"];

/** DC3 reads a time as its own local time: it drops a `Z`, and refuses an offset and the form that it writes itself. */
export function withLocalTime(request: ApiRequest): ApiRequest {
  const given = textAt(bodyOf(request), "createTimeFrom")?.trim();
  if (!given) return request;
  try {
    const hasOffset = /:\d\d(\.\d+)?(Z|[+-]\d\d(:?\d\d)?)$/i.test(given);
    const local = hasOffset
      ? Temporal.Instant.from(given).toZonedDateTimeISO(ZONE).toPlainDateTime()
      : Temporal.PlainDateTime.from(given);
    return withFields(request, { createTimeFrom: local.toString() });
  } catch {
    throw notSent(`createTimeFrom is a time such as 2026-08-19T06:00:00Z, and not "${oneLine(given, 80)}"`);
  }
}

/** Throws `INVALID` for a filter whose answer would look right and be wrong. */
export function checkFilters(request: ApiRequest): void {
  const body = bodyOf(request) ?? {};
  const rangeKey = textAt(body, "rangeKey");
  if (rangeKey && !RANGE_KEYS.includes(rangeKey)) {
    throw notSent(`DC3 would ignore this rangeKey. It knows ${RANGE_KEYS.join(", ")}; for other spans give rangeHours`);
  }
  const bound = ["startTime", "endTime"].find((name) => objectAt(body, "page")[name]);
  if (bound) throw notSent(`DC3 would ignore page.${bound}. Values take createTimeFrom or rangeHours beside page`);
  if (routeOf(request.path) !== "data/point_value/latest") return;
  const advice = "Give deviceId, and pick the row that you want by its pointId";
  const ignored = IGNORED_BY_LATEST.find((name) => body[name]);
  if (ignored) throw notSent(`DC3 would ignore ${ignored} here, and answer for every point. ${advice}`);
  if (!body.deviceId) throw notSent(`without a device, DC3 would answer that no point has a value. ${advice}`);
}
