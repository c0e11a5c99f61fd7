import { Buffer } from "node:buffer";
import type { ApiRequest, Body, FormPart, JsonObject, QueryPairs } from "../../../core/mod.ts";
import { isJsonType, isObject, jsonBody, parseJson, segmentsOf } from "../../../core/mod.ts";
import type { Operation } from "../../../catalog/mod.ts";
import { bodyOf, CHILDREN, DTM, OBJECTS, Routes, routeSet, textAt } from "../routes.ts";
import { serviceOf } from "./services.ts";

const JSON_TYPE = "application/json";
const BYTES_TYPE = "application/octet-stream";
const vendorType = (name: string) => `application/vnd.com.nsn.cumulocity.${name}+json`;

/** Whether a header leaves the choice among the platform's JSON types open. */
const isGeneric = (type: string | undefined) => !type || /^(\*\/\*|application\/json)\s*(;[^,]*)?$/i.test(type);

/** Whether the path is a microservice's other than DTM, whose conventions are its own. */
export function isForeign({ path }: Pick<ApiRequest, "path">): boolean {
  return (serviceOf(segmentsOf(path)) ?? "dtm") !== "dtm";
}

export function childBodyKind(body: JsonObject): string {
  if ("references" in body) return "managedobjectreferencecollection";
  return "managedObject" in body ? "managedobjectreference" : "managedobject";
}

/** Where the content type selects what the call does. */
const SELECTING_TYPES = new Routes<(body: JsonObject) => string>({
  "POST /measurement/measurements": (body) => "measurements" in body ? "measurementcollection" : "measurement",
  [`POST,PUT ${OBJECTS}`]: (body) => "managedObjects" in body ? "managedobjectcollection" : "managedobject",
  [`POST,DELETE ${CHILDREN}`]: childBodyKind,
});

/** The content type that the body calls for, where the type selects what the call does. */
export function selectedType(request: ApiRequest): string | undefined {
  const select = SELECTING_TYPES.find(request);
  const body = select && bodyOf(request);
  return body && vendorType(select(body));
}

const COUNTS = routeSet("GET /alarm/alarms/count", `GET ${OBJECTS}/count`);

/** These counts come as `text/plain`, and adding to a text would join digits. */
export const answersJson = (request: ApiRequest): boolean => Boolean(COUNTS.find(request));

/** Calls that may answer 406 to plain JSON. */
const ACCEPTS = new Routes({
  "POST /identity/globalIds/{id}/externalIds": vendorType("externalid"),
  "GET /alarm/alarms/count": `${JSON_TYPE}, text/plain`,
  [`GET ${OBJECTS}/count`]: `${JSON_TYPE}, text/plain`,
  "GET /inventory/binaries/{id}": "*/*",
  "GET /event/events/{id}/binaries": "*/*",
  "GET /application/applications/{id}/binaries/{binary}": "*/*",
  "GET /application/applications/{id}/logs/{instance}": "*/*",
  "GET /tenant/statistics/files/{id}": "*/*",
  "GET /tenant/statistics/files/latest/{month}": "*/*",
  "GET /tenant/trusted-certificates/settings/crl": "*/*",
  "POST /.well-known/est/{step}": "*/*",
});

const VERSIONS = routeSet("GET /application/applications/{id}/versions");

function acceptOf(request: ApiRequest, operation: Operation | undefined): string {
  const { accept } = request.headers;
  if (isForeign(request)) {
    return accept ?? operation?.responseTypes.find(isJsonType) ?? `${JSON_TYPE}, */*;q=0.8`;
  }
  // The header chooses between the list of versions and one of them.
  if (isGeneric(accept) && VERSIONS.find(request) && request.query.some(([name]) => /^(version|tag)$/.test(name))) {
    return vendorType("applicationVersion");
  }
  // A write with `*/*` is answered with no body, and JSON with a charset gets 406 in places.
  return isGeneric(accept) ? ACCEPTS.find(request) ?? JSON_TYPE : accept!;
}

const URL_ENCODED = "application/x-www-form-urlencoded";

/** Calls that take neither JSON nor plain text. */
const BODY_TYPES = new Routes({
  "POST /tenant/oauth": URL_ENCODED,
  "POST /tenant/oauth/token": URL_ENCODED,
  "POST /.well-known/est/{step}": "application/pkcs10",
});

/** A body that the script left untyped, in the one form that the call takes. */
function shapeBody(request: ApiRequest, operation: Operation | undefined): Body | undefined {
  const { body, headers } = request;
  if (body?.kind === "form" && UPLOADS.find(request)) return shapeUpload(body.parts);
  if (headers["content-type"]) return body;
  const fields = BODY_TYPES.find(request) === URL_ENCODED && bodyOf(request);
  if (fields) return { kind: "text", text: String(new URLSearchParams(fields as Record<string, string>)) };
  const types = operation?.requestTypes ?? [];
  return body?.kind === "text" && types.length > 0 && types.every(isJsonType) ? jsonBody(body.text) : body;
}

function contentTypeOf(request: ApiRequest, operation: Operation | undefined): string | undefined {
  const given = request.headers["content-type"] ?? (request.body && BODY_TYPES.find(request));
  const declared = isForeign(request) ? operation?.requestTypes ?? [] : [];
  switch (request.body?.kind) {
    case "json":
      return (isGeneric(given) ? selectedType(request) : undefined) ?? given ?? declared.find(isJsonType) ?? JSON_TYPE;
    case "text":
      return given ?? "text/plain";
    case "bytes":
      return given ?? BYTES_TYPE;
    default:
      return given;
  }
}

const ALARM_LISTS = ["status", "severity", "type"];
const COMMA_LISTS = new Routes({
  "GET,PUT,DELETE /alarm/alarms": ALARM_LISTS,
  "GET /alarm/alarms/count": ALARM_LISTS,
  "GET /inventory/managedObjects|binaries": ["ids"],
  [`GET ${OBJECTS}/count`]: ["ids"],
  "GET /user/{tenant}/users": ["groups"],
});
const DTM_LISTS = ["assetIds", "contexts", "identifiers", "tags", "titles"];
const WITH_REPEATS = routeSet("GET /measurement/measurements/series", "GET /devicecontrol/bulkoperations");
export const REPEATED_KEYS = ["series", "aggregationFunction", "generalStatus"];

/** Lists in the form that the platform reads, which takes only the first of most repeated parameters. */
export function shapeQuery(request: ApiRequest): QueryPairs {
  if (WITH_REPEATS.find(request)) {
    return request.query.flatMap(([name, value]) =>
      (REPEATED_KEYS.includes(name) ? value.split(",") : [value]).map((item): [string, string] => [name, item])
    );
  }
  const lists = request.path.toLowerCase().startsWith(`${DTM}/`) ? DTM_LISTS : COMMA_LISTS.find(request) ?? [];
  const query: QueryPairs = [];
  for (const [name, value] of request.query) {
    const earlier = lists.includes(name) && query.find(([key]) => key === name);
    if (earlier) earlier[1] += `,${value}`;
    else query.push([name, value]);
  }
  return query;
}

const UPLOADS = routeSet("POST /inventory/binaries", "POST /event/events/{id}/binaries");

/** What the `object` part of an upload says about its file. */
export function fileDescription(parts: FormPart[]): JsonObject {
  const part = parts.find(({ name }) => name === "object");
  try {
    const description = part && "text" in part ? parseJson(part.text) : undefined;
    return isObject(description) ? description : {};
  } catch {
    return {};
  }
}

/** An upload needs a `file` part that is a file, and an `object` part with its name and type. */
function shapeUpload(parts: FormPart[]): Body {
  const given = parts.find(({ name }) => name === "file");
  if (!given) return { kind: "form", parts };
  const plain = "text" in given
    ? { base64: Buffer.from(given.text).toString("base64"), filename: "file", type: "text/plain" }
    : given;
  const description = fileDescription(parts);
  const filename = textAt(description, "name") ?? plain.filename;
  const type = textAt(description, "type") ?? plain.type;
  // The object's type may be a managed object's, such as `c8y_Firmware`.
  const mediaType = /^[\w.+-]+\/[\w.+-]+$/.test(type) ? type : plain.type;
  return {
    kind: "form",
    parts: [
      { name: "object", text: JSON.stringify({ ...description, name: filename, type }) },
      ...parts.filter((part) => part !== given && part.name !== "object"),
      { ...plain, name: "file", filename, type: mediaType },
    ],
  };
}

export function shape(request: ApiRequest, operation: Operation | undefined): ApiRequest {
  const shaped = { ...request, query: shapeQuery(request), headers: { ...request.headers } };
  shaped.body = shapeBody(request, operation);
  shaped.headers.accept = acceptOf(request, operation);
  const contentType = contentTypeOf(shaped, operation);
  if (contentType) shaped.headers["content-type"] = contentType;
  return shaped;
}

const PLATFORM_HEADERS = [
  "content-disposition",
  "range",
  "x-cumulocity-client-cert-chain",
  "x-cumulocity-processing-mode",
  "x-cumulocity-system-of-units",
  "x-upsert-mode",
];

/** A service's document must not open a header that changes who calls, or where and how the request goes. */
const STEERING =
  /auth|cookie|token|xsrf|method|host|forward|override|ur[il]|real-ip|cumulocity|^(content|transfer|proxy)-/;

export function scriptHeaders(operation: Operation | undefined): string[] {
  const declared = operation && operation.document.family !== "core" ? operation.parameters : [];
  const names = declared.filter((parameter) => parameter.in === "header").map(({ name }) => name.toLowerCase());
  return [...PLATFORM_HEADERS, ...names.filter((name) => !STEERING.test(name))];
}
