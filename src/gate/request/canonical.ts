import {
  type ApiCall,
  type ApiRequest,
  isObject,
  isSafeMethod,
  type JsonObject,
  METHODS,
  oneLine,
} from "../../core/mod.ts";
import { notSent, segmentsOf, splitPath } from "../../core/mod.ts";
import type { Catalog, Operation } from "../../catalog/mod.ts";
import type { Platform } from "../../platforms/mod.ts";
import { canonicalBody } from "./body.ts";
import { canonicalHeaders } from "./headers.ts";
import { canonicalPath } from "./path.ts";
import { encodeFilters, type Filters } from "./query.ts";
import { fits, textOf } from "./styles.ts";

export interface Prepared {
  request: ApiRequest;
  operation?: Operation;
  filters: Filters;
}

const isString = (value: unknown): value is string => typeof value === "string";
const isBase64 = (value: unknown): boolean =>
  isString(value) && /^[A-Za-z\d+/]*={0,2}$/.test(value) && value.length % 4 === 0;

const isBinary = ({ base64, file }: JsonObject): boolean => file === undefined ? isBase64(base64) : isObject(file);

function isBody(body: unknown): boolean {
  if (!isObject(body)) return false;
  if (body.kind === "json" || body.kind === "text") return isString(body.text);
  if (body.kind === "bytes") return isBinary(body);
  const isPart = (part: unknown): boolean =>
    isObject(part) && isString(part.name) &&
    ("text" in part
      ? isString(part.text) && isString(part.type ?? "")
      : isBinary(part) && isString(part.filename) && isString(part.type));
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
  const params = styledParams(catalog, method, written, call.params);
  const path = canonicalPath(written, params);
  const operation = catalog.match(method, segmentsOf(path));
  if (!isSafeMethod(method) && method !== "POST") {
    canonicalPath(operation?.path.endsWith("/") ? written.replace(/\/$/, "") : written, params, { strict: true });
  }
  const filters = encodeFilters(search, call.query, operation);
  const headers = canonicalHeaders(call.headers ?? {}, platform.scriptHeaders(operation), operation);
  const body = canonicalBody(call.body, headers["content-type"], operation);
  const request = platform.shape({ method, path, query: filters.pairs, headers, body }, operation);
  return { request, operation, filters };
}

/** Each path parameter in the style that it is declared with. */
function styledParams(catalog: Catalog, method: string, template: string, params: ApiCall["params"] = {}) {
  const declared = Object.keys(params).length ? catalog.match(method, splitPath(template))?.parameters : undefined;
  return Object.fromEntries(
    Object.entries(params).map(([name, value]) => {
      const parameter = declared?.find((each) => each.in === "path" && each.name === name);
      // An empty one stays as it is, to be refused.
      const isEmpty = value === null || value === undefined || value === "";
      return [name, parameter && !isEmpty && fits(value, parameter) ? textOf(value, parameter) : value];
    }),
  );
}
