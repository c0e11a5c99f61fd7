import { type ApiRequest, jsonBody, notSent, oneLine, queryValue, segmentsOf } from "../../core/mod.ts";
import type { Catalog, Operation } from "../../catalog/mod.ts";
import { bodyFields, shapeByDocument } from "../shared/bodies.ts";
import { bodyOf, textAt } from "../shared/values.ts";
import { isEnveloped } from "./envelope.ts";
import { checkFilters, withLocalTime } from "./filters.ts";
import { PAGING_FIELDS, withPaging } from "./paging.ts";
import { API, routeOf, SERVICES } from "./paths.ts";
import { declaredRisk } from "./risk.ts";

const takesFilters = (operation: Operation): boolean =>
  declaredRisk(operation) === "low" && Object.keys(bodyFields(operation)).length > 0;

/** A list without filters still needs a body. */
export function shape(request: ApiRequest, operation: Operation | undefined): ApiRequest {
  if (request.method !== "POST" || !operation || !takesFilters(operation)) return shapeByDocument(request, operation);
  const list = { ...request, body: request.body ?? jsonBody({}) };
  const isOfA = isEnveloped(operation) && bodyOf(list);
  return shapeByDocument(isOfA ? withPaging(withLocalTime(list), operation) : list, operation);
}

function checkUndocumented({ method, path }: ApiRequest, catalog: Catalog): void {
  if (method === "GET" && catalog.match("POST", segmentsOf(path))) {
    throw notSent(`${path} takes method: "POST", with any filters in body`);
  }
  if (routeOf(path)) return;
  const meant = [API, ...SERVICES.map((service) => `${API}/${service}`)]
    .flatMap((prefix) => catalog.match(method, segmentsOf(prefix + path))?.path ?? []);
  if (meant.length > 0) throw notSent(`paths begin with the gateway's prefix, as in ${meant.join(" or ")}`);
}

const bare = (name: string): string => name.toLowerCase().replaceAll("_", "");

/** DC3 ignores a field of the body that it does not know, and then lists everything. */
export function check(request: ApiRequest, operation: Operation | undefined, catalog: Catalog): string[] {
  if (!operation) checkUndocumented(request, catalog);
  if (isEnveloped(operation)) checkFilters(request);
  const known = Object.keys(bodyFields(operation));
  if (known.length === 0) return [];
  const choices = `Its fields are ${known.join(", ")}`;
  return Object.entries(bodyOf(request) ?? {}).flatMap(([name, value]) => {
    const shown = `"${oneLine(name, 80)}"`;
    if (known.includes(name)) {
      const isBlank = takesFilters(operation!) && (value === null || value === "");
      return isBlank ? `The filter ${shown} was empty, so the answer is NOT filtered by it` : [];
    }
    const meant = known.find((candidate) => bare(candidate) === bare(name));
    if (meant) throw notSent(`DC3 would ignore ${shown} in the body of ${request.path}; it is "${meant}"`);
    // `paginate` uses the other generation's fields when the answers call for them.
    if (PAGING_FIELDS.includes(name)) return [];
    const effect = takesFilters(operation!) ? "the answer may NOT be filtered by it" : "DC3 may ignore it";
    return `${shown} is not a documented field of the body of ${request.path}, so ${effect}. ${choices}`;
  });
}

/** The device that a request is about. */
export function deviceIn(request: ApiRequest): string | undefined {
  const body = bodyOf(request);
  const named = (name: string) => textAt(body, name) ?? queryValue(request, name);
  if (routeOf(request.path).startsWith("manager/device/")) return named("id");
  return named("deviceId") ?? named("device_id") ?? (body?.entityTypeFlag === "DEVICE" ? named("entityId") : undefined);
}
