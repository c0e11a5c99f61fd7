import type { JsonObject } from "../../core/mod.ts";
import type { Hierarchy } from "./hierarchy.ts";

export interface ManagedObject extends JsonObject {
  id: string;
  name?: string;
  type?: string;
  owner?: string;
  creationTime?: string;
  lastUpdated?: string;
  c8y_Availability?: { status: string; lastMessage: string };
  c8y_RequiredAvailability?: { responseInterval?: number };
  c8y_Connection?: { status: string };
  c8y_Mobile?: JsonObject;
  c8y_SupportedLogs?: string[];
  c8y_Firmware?: { name?: string; version?: string; url?: string };
  c8y_SupportedOperations?: string[];
}

export interface ExternalId {
  type: string;
  externalId: string;
  managedObjectId: string;
}

/** What alarms, events and measurements have in common. */
export interface Report extends JsonObject {
  id: string;
  source: { id: string };
  type: string;
  time: string;
  creationTime?: string;
  lastUpdated?: string;
}

export interface Alarm extends Report {
  text: string;
  severity: string;
  status: string;
  count: number;
}

export interface Signal {
  type: string;
  fragment: string;
  series: string;
  unit: string;
  typical: number;
  /** How far a day's cycle moves the value either way. */
  swing: number;
}

/** Stands for one measurement every five minutes, from `fromMs` up to, but not including, `toMs`. */
export interface Sensor {
  source: string;
  signal: Signal;
  seed: number;
  fromMs: number;
  toMs: number;
  /** What followed was deleted, so a living device does not extend it. */
  hasEnded?: boolean;
}

export interface Operation extends JsonObject {
  id: string;
  deviceId: string;
  status: string;
  creationTime: string;
  bulkOperationId?: number;
}

export interface BulkOperation extends JsonObject {
  id: number;
  groupId?: string;
  failedParentId?: string;
  startDate: string;
  /** Seconds between two devices. */
  creationRamp: number;
  operationPrototype: JsonObject;
  /** The devices it will reach. The API does not show them. */
  deviceIds: string[];
  status: string;
}

export interface AuditRecord extends JsonObject {
  id: string;
  type: string;
  time: string;
  user?: string;
  source?: { id: string };
}

export interface StoredFile {
  name: string;
  type: string;
  bytes: Uint8Array<ArrayBuffer>;
}

export interface User extends JsonObject {
  userName: string;
  password: string;
  enabled: boolean;
  /** Permissions held directly, such as `ROLE_ALARM_READ`. */
  roles: string[];
  /** Ids of global roles. */
  groups: number[];
  /** Ids of inventory roles, held on an object and all below it. */
  inventoryAssignments: { id: number; managedObject: string; roles: number[] }[];
  totpSecret?: string;
  /** Set for the users of a microservice. */
  service?: { application: string; kind: "bootstrap" | "service" };
}

export interface Group extends JsonObject {
  id: number;
  name: string;
  roles: string[];
}

export interface InventoryRole extends JsonObject {
  id: number;
  name: string;
  permissions: { scope: string; permission: string; type: string }[];
}

export interface Session {
  userName: string;
  xsrfToken: string;
  expiresAtMs: number;
}

export interface TenantOption {
  category: string;
  key: string;
  value: string;
}

export interface Application extends JsonObject {
  id: string;
  name: string;
  type: string;
  contextPath?: string;
  manifest?: JsonObject;
}

/** Gets the request as the platform's proxy passes it on, without `/service/<contextPath>`. */
export type ServiceHandler = (
  request: Request,
  caller: { tenantId: string; user: string },
) => Response | Promise<Response>;

/** Everything a tenant holds. A change made here shows in the next answer. */
export interface TenantState {
  tenantId: string;
  seed: number;
  /** The host that links name, which can never be reached. */
  domain: string;
  /** By id, oldest first. */
  managedObjects: Map<string, ManagedObject>;
  hierarchy: Hierarchy;
  externalIds: ExternalId[];
  alarms: Alarm[];
  events: Report[];
  /** Those that were posted. The fleet's history is computed from `sensors`. */
  measurements: Report[];
  sensors: Sensor[];
  operations: Operation[];
  bulkOperations: BulkOperation[];
  deviceRequests: (JsonObject & { id: string })[];
  auditRecords: AuditRecord[];
  /** By the id of the binary's managed object, or of the event. */
  files: Map<string, StoredFile>;
  /** By user name. */
  users: Map<string, User>;
  groups: Group[];
  inventoryRoles: InventoryRole[];
  /** By token, oldest first. */
  sessions: Map<string, Session>;
  options: TenantOption[];
  retentionRules: (JsonObject & { id: string })[];
  /** Those the tenant is subscribed to. */
  applications: Application[];
  /** By context path. */
  services: Map<string, ServiceHandler>;
  /** The tenant's clock, in milliseconds. */
  now(): number;
  /** A new id. As on the platform, later ids are not always larger. */
  nextId(): string;
}

export const iso = (timeMs: number): string => new Date(timeMs).toISOString();

export function newAlarm(
  state: TenantState,
  deviceId: string,
  fault: Pick<Alarm, "type" | "severity" | "text">,
  status: string,
  time: string,
): Alarm {
  const times = { time, firstOccurrenceTime: time, creationTime: time, lastUpdated: time };
  const alarm = { id: state.nextId(), source: { id: deviceId }, ...fault, status, count: 1, ...times };
  state.alarms.push(alarm);
  return alarm;
}

/** Works in place, so that whoever holds the array sees the change. */
export function removeWhere<T>(items: T[], matches: (item: T) => boolean): void {
  let kept = 0;
  for (const item of items) if (!matches(item)) items[kept++] = item;
  items.length = kept;
}
