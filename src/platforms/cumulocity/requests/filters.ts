/** What the platform really does with query parameters, whichever snapshot is loaded. */

import type { ApiRequest } from "../../../core/mod.ts";
import { DTM, OBJECTS, Routes } from "../routes.ts";

const DATES = ["dateFrom", "dateTo"];
const CREATED = ["createdFrom", "createdTo"];
const PAGING = ["currentPage", "pageSize", "withTotalElements", "withTotalPages"];
const ALARM_FILTERS = ["source", "status", "severity", "resolved", ...DATES, ...CREATED];

/** These widen a `source`, and select nothing by themselves. */
export const WIDENERS = ["withSourceChildren", "withSourceAssets", "withSourceDevices", "withSourceAdditions"];
export const DELETE_FLAGS = ["cascade", "forceCascade", "withDeviceUser"];

/** Writes to a whole collection, with the parameters that they honour. Any other is ignored, which widens the write. */
export const BULK_WRITES = new Routes({
  "PUT /alarm/alarms": [...ALARM_FILTERS, ...WIDENERS],
  "DELETE /alarm/alarms": [...ALARM_FILTERS, "type", ...WIDENERS],
  "DELETE /event/events": ["source", "type", "fragmentType", ...DATES, ...CREATED],
  "DELETE /measurement/measurements": ["source", "type", "fragmentType", ...DATES],
  "DELETE /devicecontrol/operations": ["deviceId", "agentId", "status", ...DATES],
  "DELETE /notification2/subscriptions": ["context", "source"],
  "DELETE /application/applications/{id}/versions": ["version", "tag"],
});

/** The tenant refuses these deletes unless they have one of these filters. */
export const BOUNDED_DELETES = new Routes({
  "DELETE /alarm/alarms": ["source", ...DATES, ...CREATED],
  "DELETE /event/events": ["source", ...DATES, ...CREATED],
  "DELETE /measurement/measurements": ["source", ...DATES],
});

const OTHERS = new Routes({
  [`DELETE ${OBJECTS}/{id}`]: DELETE_FLAGS,
  [`DELETE ${DTM}/assets/{id}/linkedSeries`]: ["fragment", "series"],
  // These are paged, although the documents give them no parameters.
  "GET /application/applicationsByName|applicationsByTenant/{name}": PAGING,
  // The platform's own clients send these filters.
  "GET /devicecontrol/bulkoperations": [...PAGING, ...DATES, "generalStatus", "withDeleted"],
});

export function validQuery(request: ApiRequest): string[] | undefined {
  return BULK_WRITES.find(request) ?? OTHERS.find(request);
}

const COMMON = {
  limit: "pageSize",
  page: "currentPage",
  from: "dateFrom",
  to: "dateTo",
  since: "dateFrom",
  until: "dateTo",
};
const BY_SOURCE = { ...COMMON, deviceId: "source", device: "source", sourceId: "source", "source.id": "source" };
const BY_NAME = `query: "name eq '...'"`;
const ONE_SERIES = `series: "<fragment>.<series>"`;

/** Names that are right elsewhere in the API and are ignored here, with what to use in their place. */
export const MISNOMERS = new Routes<Record<string, string>>({
  "GET,DELETE /alarm/alarms": BY_SOURCE,
  "PUT /alarm/alarms": { ...BY_SOURCE, type: "a list of the alarms of that type, and update each by its id" },
  "GET /alarm/alarms/count": BY_SOURCE,
  "GET,DELETE /event/events": BY_SOURCE,
  "GET /audit/auditRecords": BY_SOURCE,
  "GET /measurement/measurements": { ...BY_SOURCE, fragmentType: "valueFragmentType", series: "valueFragmentSeries" },
  "DELETE /measurement/measurements": { ...BY_SOURCE, valueFragmentType: "fragmentType" },
  "GET /measurement/measurements/series": {
    ...BY_SOURCE,
    limit: "aggregationType",
    type: ONE_SERIES,
    valueFragmentType: ONE_SERIES,
    valueFragmentSeries: ONE_SERIES,
  },
  "GET /devicecontrol/operations": { ...COMMON, source: "deviceId", device: "deviceId", type: "fragmentType" },
  "DELETE /devicecontrol/operations": { ...COMMON, source: "deviceId", device: "deviceId" },
  [`GET ${OBJECTS}`]: {
    limit: "pageSize",
    page: "currentPage",
    id: "ids",
    source: "ids",
    deviceId: "ids",
    name: BY_NAME,
    filter: BY_NAME,
    $filter: BY_NAME,
    $orderby: `query: "$orderby=name"`,
    dateFrom: `query: "creationTime.date ge '...'"`,
    dateTo: `query: "creationTime.date lt '...'"`,
  },
});

const ALARM_VALUES = {
  status: ["ACTIVE", "ACKNOWLEDGED", "CLEARED"],
  severity: ["CRITICAL", "MAJOR", "MINOR", "WARNING"],
};

export const FILTER_VALUES = new Routes<Record<string, string[]>>({
  "GET,PUT,DELETE /alarm/alarms": ALARM_VALUES,
  "GET /alarm/alarms/count": ALARM_VALUES,
  "GET,DELETE /devicecontrol/operations": { status: ["PENDING", "EXECUTING", "SUCCESSFUL", "FAILED"] },
});
