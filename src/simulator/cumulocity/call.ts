import { isObject, type JsonObject } from "../../core/mod.ts";
import type { ReceivedRequest } from "../server.ts";
import type { TenantState, User } from "./state.ts";

/** What differs between real tenants, or is not known for certain. */
export interface Quirks {
  /** How long a device takes over an operation. Defaults to 100; with `Infinity` operations stay pending. */
  operationDelayMs: number;
  /** Creating an external id gives 406 for `Accept: application/json`, as some tenants do. Defaults to true. */
  externalIdNeedsVendorType: boolean;
  /** What `next` does once an inventory-role user's scan finds nothing left. Defaults to "missing". */
  scanEnd: "missing" | "repeats" | "advances";
  /** A further login ends the user's oldest session. Defaults to 5. */
  maxSessionsPerUser: number;
  /** Defaults to two days. */
  tokenLifeSeconds: number;
}

export interface Tenant {
  state: TenantState;
  quirks: Quirks;
  /** All tenants of the platform, when this one shares its address with others. */
  neighbours: Tenant[];
  /** Runs work in the background, unless the tenant is closed first. */
  later(delayMs: number, work: () => void): void;
}

/** An authenticated request to a tenant. */
export interface Call extends Tenant {
  request: ReceivedRequest;
  query: URLSearchParams;
  /** The decoded values of the route's placeholders, in order. */
  params: [string, string, string];
  user: User;
  /** The user's global permissions. */
  roles: Set<string>;
}

export interface Route {
  /** Such as `GET /alarm/alarms/{id}`. */
  operation: string;
  /** The resource in the answer's vendor media type; `json` for plain JSON; `*` when the handler decides. */
  gives: string;
  /** The resources that a request's body may be, or `*`. `Accept` may name them too. Defaults to `gives`. */
  takes?: string[];
  /** A value is sent as JSON (201 for a POST), and nothing as 204. */
  handle(call: Call): object | void | Promise<object | void>;
}

export function route(operation: string, gives: string, handle: Route["handle"], takes?: string[]): Route {
  return { operation, gives, handle, takes };
}

export function mediaType(resource: string): string {
  return resource === "json" ? "application/json" : `application/vnd.com.nsn.cumulocity.${resource}+json`;
}

export function jsonResponse(resource: string, value: unknown, status = 200, headers = {}): Response {
  const type = resource === "json" ? "application/json" : `${mediaType(resource)};charset=UTF-8;ver=0.9`;
  return new Response(JSON.stringify(value), { status, headers: { "content-type": type, ...headers } });
}

export const emptyResponse = (status: number): Response => new Response(null, { status });

/** Thrown to answer with the platform's error body. */
export class Refusal extends Error {
  constructor(readonly status: number, readonly error: string, message = "", readonly details: JsonObject = {}) {
    super(message);
  }

  toResponse(): Response {
    const { error, message, details, status } = this;
    const info = "https://docs.cumulocity.invalid/errors";
    return jsonResponse("error", { error, message: message || undefined, info, ...details }, status);
  }
}

export const invalid = (message?: string): Refusal => new Refusal(422, "undefined/validationError", message);

export const duplicate = (area: string, name: string): Refusal =>
  new Refusal(409, `${area}/Duplicate`, `'${name}' already exists`);

export const nextNumber = (records: { id: number }[]): number => Math.max(0, ...records.map(({ id }) => id)) + 1;

/** The id in a reference such as `{ user: { self } }` or `{ managedObject: { id } }`. */
export function referencedId(reference: unknown, key: string): string {
  const { id, self } = requireFields(requireFields(reference, key)[key]);
  return String(id ?? decodeURIComponent(String(self).split("/").at(-1)!));
}

export function found<T>(record: T | undefined, area: string, id: string): T {
  if (record === undefined) throw new Refusal(404, `${area}/Not Found`, `Finding ${area} data failed for '${id}'`);
  return record;
}

export function byId<T extends { id: string | number }>(records: T[], area: string, id: string): T {
  return found(records.find((record) => String(record.id) === id), area, id);
}

export const linkTo = ({ state }: Pick<Call, "state">, path: string): string => `https://${state.domain}${path}`;

/** The type of the request's body, in lower case and without parameters. */
export function bodyType({ headers }: ReceivedRequest): string {
  return (headers.get("content-type") ?? "").split(";")[0]!.trim().toLowerCase();
}

const decoder = new TextDecoder();

export function parseObject(text: string): JsonObject {
  let value: unknown;
  try {
    value = JSON.parse(text);
  } catch { /* Refused below, like any other value that is not an object. */ }
  if (!isObject(value)) throw new Refusal(400, "general/badRequest", "Could not parse the JSON request");
  return value;
}

export function bodyOf(call: Call, ...mandatory: string[]): JsonObject {
  return requireFields(parseObject(decoder.decode(call.request.body)), ...mandatory);
}

export function requireFields(body: unknown, ...names: string[]): JsonObject {
  if (!isObject(body)) throw invalid("An object was expected");
  const missing = names.filter((name) => (body[name] ?? "") === "");
  if (missing.length > 0) throw invalid(`Following mandatory fields should be included: ${missing.join(",")}`);
  return body;
}

export function listIn(body: JsonObject, name: string): unknown[] {
  if (!Array.isArray(body[name])) throw invalid(`Following mandatory fields should be included: ${name}`);
  return body[name];
}

export function oneOf(value: unknown, name: string, choices: readonly string[]): string {
  if (!choices.includes(value as string)) throw invalid(`The ${name} must be one of ${choices.join(", ")}`);
  return value as string;
}

/** A PUT: each top-level fragment sent replaces the stored one, and `null` removes it. */
export function applyChanges(record: JsonObject, changes: JsonObject, ...fixed: string[]): void {
  for (const [name, value] of Object.entries(changes)) {
    if (["id", "self", "creationTime", "__proto__", ...fixed].includes(name)) continue;
    if (value === null) delete record[name];
    else record[name] = value;
  }
}

/** False in the processing modes that answer as usual and keep nothing. */
export function isStored({ request }: Call): boolean {
  return !/^(TRANSIENT|CEP)$/.test(request.headers.get("x-cumulocity-processing-mode") ?? "");
}

export const isOn = ({ query }: Call, name: string): boolean => query.get(name)?.toLowerCase() === "true";

export const commaList = ({ query }: Call, name: string): string[] | undefined =>
  query.get(name) ? query.get(name)!.split(",") : undefined;

/** Whether a value passes a filter parameter. An empty parameter filters nothing. */
export function passes({ query }: Call, name: string, value: unknown): boolean {
  const wanted = query.get(name);
  return !wanted || wanted === String(value);
}

/** A bare date, or a time with seconds and a zone. */
export function parseTime(text: unknown): number {
  const isTime = typeof text === "string" && /^\d{4}-\d\d-\d\d(T\d\d:\d\d:\d\d(\.\d+)?(Z|[+-]\d\d:?\d\d))?$/.test(text);
  const timeMs = isTime ? Date.parse(text) : NaN;
  if (Number.isNaN(timeMs)) throw invalid();
  return timeMs;
}

export interface Period {
  fromMs: number;
  toMs: number;
}

/** The bounds in `<prefix>From` and `<prefix>To`, or `undefined` when neither is given. */
export function periodOf({ query }: Call, prefix = "date"): Period | undefined {
  const [from, to] = [query.get(`${prefix}From`), query.get(`${prefix}To`)];
  if (!from && !to) return undefined;
  return { fromMs: from ? parseTime(from) : -Infinity, toMs: to ? parseTime(to) : Infinity };
}

export function isWithin(period: Period | undefined, time: string | undefined): boolean {
  if (!period) return true;
  const timeMs = Date.parse(time ?? "");
  return timeMs >= period.fromMs && timeMs < period.toMs;
}

export function sortByTime<T extends { time: string }>(records: T[], newestFirst: boolean): T[] {
  const sorted = records.map((record) => ({ record, timeMs: Date.parse(record.time) }))
    .sort((a, b) => a.timeMs - b.timeMs).map(({ record }) => record);
  return newestFirst ? sorted.reverse() : sorted;
}
