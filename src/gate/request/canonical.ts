import { type ApiCall, type ApiRequest, isObject, isSafeMethod, METHODS, oneLine, segmentsOf } from "../../core/mod.ts";
import type { Catalog, Operation } from "../../catalog/mod.ts";
import type { Platform } from "../../platforms/mod.ts";
import { canonicalBody } from "./body.ts";
import { canonicalPath, notSent } from "./path.ts";
import { encodeFilters, type Filters } from "./query.ts";

export interface Prepared {
  request: ApiRequest;
  operation?: Operation;
  filters: Filters;
}

export const STANDARD_HEADERS = [
  ...["accept", "accept-language", "content-type", "content-disposition", "range"],
  ...["if-match", "if-none-match", "if-modified-since", "if-unmodified-since"],
];
/** Whatever a document declares: these carry credentials, or change the method, the path or the host. */
const NEVER_FROM_SCRIPTS =
  /^(authorization|cookie|host|forwarded|via|connection|upgrade|te|content-(length|encoding)|transfer-encoding|proxy-.*|x-(http-)?method.*|x-(forwarded|original|rewrite|real|host).*)$/;

const isString = (value: unknown): value is string => typeof value === "string";
const isBase64 = (value: unknown): boolean =>
  isString(value) && /^[A-Za-z\d+/]*={0,2}$/.test(value) && value.length % 4 === 0;

function isBody(body: unknown): boolean {
  if (!isObject(body)) return false;
  if (body.kind === "json" || body.kind === "text") return isString(body.text);
  if (body.kind === "bytes") return isBase64(body.base64);
  const isPart = (part: unknown): boolean =>
    isObject(part) && isString(part.name) &&
    ("text" in part ? isString(part.text) : isBase64(part.base64) && isString(part.filename) && isString(part.type));
  return body.kind === "form" && Array.isArray(body.parts) && body.parts.every(isPart);
}

function assertCall(call: unknown): asserts call is ApiCall {
  if (!isObject(call) || !isString(call.path) || call.path.trim() === "") {
    throw notSent('path must be a text such as "/a/b"');
  }
  if (call.method !== undefined && !isString(call.method)) throw notSent("method must be a text");
  for (const name of ["params", "headers"]) {
    if (call[name] !== undefined && !isObject(call[name])) throw notSent(`${name} must be an object`);
  }
  const { query = {}, body } = call;
  const isPair = (pair: unknown): boolean => Array.isArray(pair) && pair.length === 2 && isString(pair[0]);
  if (!isObject(query) && !(Array.isArray(query) && query.every(isPair))) {
    throw notSent("query must be an object of filters");
  }
  if (body !== undefined && !isBody(body)) throw notSent("the body is malformed");
}

/** Checks outside input and gives it the one form that is judged and sent. Throws `INVALID`. */
export function prepare(platform: Platform, catalog: Catalog, call: unknown): Prepared {
  assertCall(call);
  const method = METHODS.find((known) => known === (call.method ?? "GET").trim().toUpperCase());
  if (!method) throw notSent(`"${oneLine(call.method!, 40)}" is not one of the methods ${METHODS.join(", ")}`);
  if (call.body && (method === "GET" || method === "HEAD")) {
    throw notSent(`a ${method} has no body: filters go in query`);
  }

  const [, written = "", search = ""] = /^([^?]*)\??(.*)$/s.exec(call.path.trim())!;
  const path = canonicalPath(written, call.params);
  const operation = catalog.match(method, segmentsOf(path));
  if (!isSafeMethod(method) && method !== "POST") {
    canonicalPath(operation?.path.endsWith("/") ? written.replace(/\/$/, "") : written, call.params, { strict: true });
  }
  const filters = encodeFilters(search, call.query, operation);
  const headers = canonicalHeaders(call.headers ?? {}, platform.scriptHeaders(operation));
  const body = canonicalBody(call.body, headers["content-type"], operation);
  const request = platform.shape({ method, path, query: filters.pairs, headers, body }, operation);
  return { request, operation, filters };
}

function canonicalHeaders(given: Record<string, unknown>, platformHeaders: string[]): Record<string, string> {
  const allowed = [...STANDARD_HEADERS, ...platformHeaders.filter((name) => !NEVER_FROM_SCRIPTS.test(name))];
  return Object.fromEntries(
    Object.entries(given).map(([written, value]) => {
      const name = written.trim().toLowerCase();
      if (!allowed.includes(name)) {
        throw notSent(`the header "${oneLine(written, 80)}" cannot be set; those that can are ${allowed.join(", ")}`);
      }
      if (typeof value === "object" || !/^[\t\x20-\x7e]*$/.test(String(value))) {
        throw notSent(`the header "${name}" must be one line of ASCII text`);
      }
      return [name, String(value).trim()];
    }),
  );
}
