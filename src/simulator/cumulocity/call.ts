import type { ReceivedRequest } from "../server.ts";
import type { Alarm, ManagedObject, Operation, TenantState, User } from "./state.ts";

export interface OperationOutcome {
  /** Where the operation ends up. With PENDING or EXECUTING it stays there. */
  status?: "SUCCESSFUL" | "FAILED" | "EXECUTING" | "PENDING";
  failureReason?: string;
  delayMs?: number;
  /** Raised as the operation ends. */
  alarm?: Pick<Alarm, "type" | "severity" | "text">;
}

/** What differs between real tenants, or is not known for certain. */
export interface Quirks {
  /** How long a device takes over an operation. Defaults to 100; with `Infinity` operations stay pending. */
  operationDelayMs: number;
  /** An operation takes up to this much longer. Defaults to 0. */
  operationJitterMs: number;
  /** The share of operations that devices fail, from 0 (the default) to 1. The seed decides which. */
  operationFailureRate: number;
  /** By version: a device fails to install it, or installs it and raises a MAJOR alarm. */
  badFirmware: Record<string, "fails" | "alarms">;
  /** Asked when an operation is queued, and again when its device comes back. What it leaves out is as usual. */
  decideOperation?(operation: Operation, device: ManagedObject): OperationOutcome | undefined;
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
  /** Lets the devices do what they would have done since the last request. */
  catchUp(): void;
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

export const nextNumber = (records: { id: number }[]): number => Math.max(0, ...records.map(({ id }) => id)) + 1;

export const linkTo = ({ state }: Pick<Call, "state">, path: string): string => `https://${state.domain}${path}`;

/** False in the processing modes that answer as usual and keep nothing. */
export function isStored({ request }: Call): boolean {
  return !/^(TRANSIENT|CEP)$/.test(request.headers.get("x-cumulocity-processing-mode") ?? "");
}
