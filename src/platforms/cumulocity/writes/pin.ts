import { type ApiRequest, queryValue, withQuery } from "../../../core/mod.ts";
import type { Read } from "../../platform.ts";
import { textAt } from "../../shared/values.ts";
import { Routes } from "../routes.ts";
import { matches } from "./reach.ts";

const HOUR_MS = 3_600_000;

/** The filter that leaves out what is created later. Measurements have only their own time, by the full hour. */
const BOUNDS = new Routes<{ name: string; isHourly?: boolean }>({
  "PUT,DELETE /alarm/alarms": { name: "createdTo" },
  "DELETE /event/events": { name: "createdTo" },
  "DELETE /devicecontrol/operations": { name: "dateTo" },
  "DELETE /measurement/measurements": { name: "dateTo", isHourly: true },
});

export async function pin(request: ApiRequest, read: Read, now: number): Promise<ApiRequest> {
  const bound = BOUNDS.find(request);
  if (!bound || Date.parse(queryValue(request, bound.name) ?? "") <= now) return request;
  const until = (time: number): ApiRequest => withQuery(request, { [bound.name]: new Date(time).toISOString() });
  if (bound.isHourly) {
    const pinned = until(now - now % HOUR_MS);
    // Where all are from this hour, only their count can be checked.
    return (await matches(pinned, read)).count === 0 ? request : pinned;
  }
  // By the tenant's clock where it shows, since ours may differ.
  const { records = [] } = await matches(request, read);
  const newest = Math.max(...records.map((record) => Date.parse(textAt(record, "creationTime") ?? "")));
  return until(Number.isFinite(newest) ? newest + 1 : now);
}
