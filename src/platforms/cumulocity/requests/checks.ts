/** Refuses requests that the tenant would misread. Each check gives the reason and the right form, or nothing. */

import { type ApiRequest, Failure, isJsonType, queryValue, segmentsOf } from "../../../core/mod.ts";
import type { Operation } from "../../../catalog/mod.ts";
import { MAX_PAGE_SIZE } from "./collections.ts";
import {
  BOUNDED_DELETES,
  BULK_WRITES,
  DELETE_FLAGS,
  FILTER_VALUES,
  MISNOMERS,
  validQuery,
  WIDENERS,
} from "./filters.ts";
import { misreadingOf, quote } from "./query_language.ts";
import { bodyOf, CHILDREN, DTM, OBJECTS, Routes, routeSet, textAt } from "../routes.ts";
import { childBodyKind, isForeign, REPEATED_KEYS, selectedType, shapeQuery } from "./shape.ts";

type Check = (request: ApiRequest, operation: Operation | undefined) => string | undefined | false;

const has = (request: ApiRequest, name: string) => queryValue(request, name) !== undefined;

const misnomer: Check = (request, operation) => {
  const misnomers = MISNOMERS.find(request) ?? {};
  const name = request.query.find(([key]) => Object.hasOwn(misnomers, key))?.[0];
  if (!name) return;
  const valid = validQuery(request) ??
    operation?.parameters.filter((parameter) => parameter.in === "query").map((parameter) => parameter.name);
  return `the tenant ignores "${name}" here and would not filter by it. Use ${misnomers[name]}` +
    (valid?.length ? `. Valid parameters: ${valid.join(", ")}` : "");
};

const unfilteredBulkWrite: Check = (request) => {
  const filters = BULK_WRITES.find(request)?.filter((name) => !WIDENERS.includes(name));
  return filters && !filters.some((name) => queryValue(request, name)?.trim()) &&
    `with no filter it would reach everything in the collection. Give one of ${filters.join(", ")}`;
};

const unboundedDelete: Check = (request) => {
  const bounds = BOUNDED_DELETES.find(request);
  return bounds && !bounds.some((name) => has(request, name)) &&
    `the tenant refuses a delete without a source or a date. Add one of ${bounds.join(", ")}`;
};

const INTERVALS: Record<string, string> = { MINUTELY: "1m", DAILY: "1d" };
const idleAggregation: Check = (request) =>
  has(request, "aggregationFunction") && !has(request, "aggregationInterval") &&
  "without aggregationInterval the tenant ignores aggregationFunction, and gives only min and max. " +
    `Use aggregationInterval: "${INTERVALS[queryValue(request, "aggregationType")!] ?? "1h"}" and no aggregationType`;

const repeatedParameter: Check = ({ query }) => {
  const names = query.map(([name]) => name).filter((name) => !REPEATED_KEYS.includes(name));
  const seen = new Set<string>();
  const repeated = names.find((name) => seen.size === seen.add(name).size);
  return repeated && `the tenant reads only the first "${repeated}". Send one request for each value`;
};

const FLAGS = [...DELETE_FLAGS, ...WIDENERS, "resolved", "revert"];
const wrongValue: Check = (request) => {
  const known = FILTER_VALUES.find(request) ?? {};
  const takesLists = "severity" in known;
  for (const [name, value] of request.query) {
    const allowed = FLAGS.includes(name) ? ["true", "false"] : Object.hasOwn(known, name) ? known[name] : undefined;
    const items = takesLists && !FLAGS.includes(name) ? value.split(",") : [value];
    if (allowed && !items.every((item) => allowed.includes(item))) {
      return `${name} cannot be ${JSON.stringify(value)}. Use one of ${allowed.join(", ")}`;
    }
  }
};

const DATE = /^\d{4}-\d\d-\d\d(T\d\d:\d\d:\d\d(\.\d+)?(Z|[+-]\d\d:?\d\d))?$/;
const wrongDate: Check = (request) => {
  for (const range of ["date", "created", "lastUpdated"]) {
    const [from, to] = [queryValue(request, `${range}From`), queryValue(request, `${range}To`)];
    const wrong = [from, to].find((date) => date !== undefined && (!DATE.test(date) || isNaN(Date.parse(date))));
    if (wrong !== undefined) {
      return `${JSON.stringify(wrong)} is not a date that the tenant reads. Give a Date, a day such as 2026-03-01, ` +
        "or a time with seconds and zone such as 2026-03-01T08:00:00Z; in a path, write + as %2B";
    }
    // Usage statistics are kept by the day, so there a range may begin and end on the same one.
    const leastMs = /^\/tenant\//i.test(request.path) ? 0 : 1;
    if (from && to && Date.parse(to) - Date.parse(from) < leastMs) {
      return `nothing lies between ${from} and ${to}. ${range}To is exclusive and must be later than ${range}From`;
    }
  }
};

const oversizedPage: Check = (request) =>
  Number(queryValue(request, "pageSize")) > MAX_PAGE_SIZE &&
  `the tenant cuts pageSize to ${MAX_PAGE_SIZE} without saying so. Use cumulocity.paginate to read more`;

const NEEDS = new Map([...WIDENERS.map((name) => [name, "source"] as const), ["fragmentValue", "fragmentType"]]);
const missingCompanion: Check = (request) => {
  const [name] =
    request.query.find(([key, value]) => NEEDS.has(key) && value !== "false" && !has(request, NEEDS.get(key)!)) ?? [];
  return name && `${name} works only together with ${NEEDS.get(name)}`;
};

const ONE_SEVERITY = routeSet("PUT,DELETE /alarm/alarms", "GET /alarm/alarms/count");
const alarmFilterMix: Check = (request) => {
  if (/^\/alarm\//i.test(request.path) && has(request, "resolved") && has(request, "status")) {
    return "the tenant ignores status when resolved is given. Use only one of them";
  }
  return ONE_SEVERITY.find(request) && queryValue(request, "severity")?.includes(",") &&
    "a list of severities matches nothing here. Send one request for each severity";
};

/** The parameters that a query switches off, each with its counterpart in the query language. */
const SWITCHED_OFF: Record<string, (value: string) => string> = {
  type: (type) => `add "and type eq ${quote(type)}" to the query`,
  owner: (owner) => `add "and owner eq ${quote(owner)}" to the query`,
  fragmentType: (fragment) => `add "and has(${fragment})" to the query`,
  ids: (ids) => `add "and (${ids.split(",").map((id) => `id eq ${quote(id)}`).join(" or ")})" to the query`,
  childAdditionId: () => "use it without a query",
  childAssetId: () => "use it without a query",
  childDeviceId: () => "use it without a query",
};
const OBJECT_LISTS = routeSet(`GET ${OBJECTS}`, `GET ${OBJECTS}/count`);

const inventoryQuery: Check = (request) => {
  const query = queryValue(request, "query") ?? queryValue(request, "q");
  if (query === undefined) return;
  if (OBJECT_LISTS.find(request)) {
    if (has(request, "query") && has(request, "q")) return "the tenant ignores q when query is given. Use only one";
    const [name, value = ""] = request.query.find(([key]) => Object.hasOwn(SWITCHED_OFF, key)) ?? [];
    if (name) return `the tenant ignores ${name} beside a query. Instead, ${SWITCHED_OFF[name]!(value)}`;
  }
  return misreadingOf(query);
};

const wrongContentType: Check = (request) => {
  const [given = "", needed] = [request.headers["content-type"], selectedType(request)];
  const isOtherVendorType = isJsonType(given) && /vnd\./i.test(given) && !given.toLowerCase().startsWith(needed ?? "");
  return isOtherVendorType && `this body needs the content type ${needed}. Leave the header out and it is filled in`;
};

const objectUpdate: Check = (request) => {
  const body = bodyOf(request) ?? {};
  if ("lastUpdated" in body) {
    return "the tenant rejects lastUpdated in an update. Send only the fragments to change, not the object as it was read";
  }
  const id = textAt(body, "id");
  return id !== undefined && id !== segmentsOf(request.path).at(-1) &&
    `the body has the id ${JSON.stringify(id)}, which is not the one in the path. Leave it out`;
};

const BODY_CHECKS = new Routes<Check>({
  [`PUT ${OBJECTS}/{id}`]: objectUpdate,
  "PUT /alarm/alarms": (request) =>
    Object.keys(bodyOf(request) ?? {}).join() !== "status" &&
    `a bulk update sets only the status. Send a body such as { status: "ACKNOWLEDGED" }`,
  "PUT /user/inventoryroles/{id}": (request) =>
    !bodyOf(request)?.permissions &&
    "an update without permissions erases them all. Send the role's permissions too, or [] to erase them",
  [`POST ${CHILDREN}`]: (request) => {
    const body = bodyOf(request) ?? {};
    return childBodyKind(body) === "managedobject" && ("id" in body || Object.keys(body).length === 0) &&
      "this body would create a new object. To assign an existing one, send { managedObject: { id } }";
  },
  "POST /devicecontrol/operations": (request) => {
    const body = bodyOf(request);
    return body && !textAt(body, "deviceId") && "an operation needs the id of its device as deviceId";
  },
  "POST /inventory/binaries": ({ body }) =>
    !(body?.kind === "form" && body.parts.some(({ name }) => name === "file")) &&
    "an upload is a form. Send the body { object: { name, type }, file } with files.ref(name), text or a Uint8Array as the file",
  "POST /event/events/{id}/binaries": ({ body }) =>
    body?.kind === "form" && !body.parts.some(({ name }) => name === "file") &&
    "the body is the file. Send text or a Uint8Array, or { object: { name, type }, file } to name it",
});

const CHECKS: Check[] = [
  misnomer,
  unfilteredBulkWrite,
  unboundedDelete,
  idleAggregation,
  repeatedParameter,
  wrongValue,
  wrongDate,
  oversizedPage,
  missingCompanion,
  alarmFilterMix,
  inventoryQuery,
  wrongContentType,
  (request, operation) => BODY_CHECKS.find(request)?.(request, operation),
];

const NOTICES = new Routes<Check>({
  "DELETE /measurement/measurements": ({ query }) =>
    query.some(([name, date]) => name.startsWith("date") && Date.parse(date) % 900_000 !== 0) &&
    "Tenants with the time-series store delete measurements only between full hours, and reject other dates.",
  "GET /measurement/measurements/series": (request) =>
    has(request, "aggregationType") && has(request, "aggregationInterval") &&
    "aggregationInterval takes the place of aggregationType.",
  [`GET ${OBJECTS}`]: (request) =>
    /^[^"].*[\s/.-]./.test(queryValue(request, "text") ?? "") &&
    "text matches objects with any one of its words. Put it in double quotes to match the whole phrase.",
  [`DELETE ${DTM}/assets/{id}/linkedSeries`]: ({ query }) =>
    query.length === 0 && "With neither fragment nor series, this deletes all of the asset's linked series.",
});

export function check(given: ApiRequest, operation: Operation | undefined): string[] {
  if (isForeign(given)) return [];
  const request = { ...given, query: shapeQuery(given) };
  for (const find of CHECKS) {
    const fault = find(request, operation);
    if (fault) throw new Failure("INVALID", `Cannot send ${request.method} ${request.path}: ${fault}`);
  }
  const notice = NOTICES.find(request)?.(request, operation);
  return notice ? [notice] : [];
}
