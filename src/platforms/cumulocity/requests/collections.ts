import type { Operation } from "../../../catalog/mod.ts";
import type { ApiRequest, ItemIdentity } from "../../../core/mod.ts";
import { CHILDREN, DTM, OBJECTS, Routes } from "../routes.ts";

export const MAX_PAGE_SIZE = 2000;
export const DEFAULT_PAGE_SIZE = 5;

export interface Collection {
  /** The key of the items. Without one, they are the answer itself or its only array. */
  key?: string;
  isPaged: boolean;
  /** How to know an item again, where that is known. */
  identity?: ItemIdentity;
  /** Loops over it often stop at the first items. */
  isTimeline?: boolean;
}

/** `idAt` is a dotted path. Items that have no id of their own get "". */
const paged = (key?: string, idAt = "id"): Collection => ({
  key,
  isPaged: true,
  identity: { idAt: idAt ? idAt.split(".") : undefined },
});
const timeline = (key: string): Collection => ({ ...paged(key), isTimeline: true });
const whole = (key?: string): Collection => ({ key, isPaged: false });

/** `null` marks a path that only looks like a collection's. */
export const COLLECTIONS = new Routes<Collection | null>({
  "GET /alarm/alarms": timeline("alarms"),
  "GET /audit/auditRecords": timeline("auditRecords"),
  "GET /event/events": timeline("events"),
  "GET /measurement/measurements": timeline("measurements"),
  "GET /notification2/subscriptions": paged("subscriptions"),
  "GET /retention/retentions": paged("retentionRules"),
  "GET /features": whole(),
  "GET /features/{key}/by-tenant": whole(),

  "GET /inventory/managedObjects|binaries": paged("managedObjects"),
  [`GET ${CHILDREN}`]: paged("references", "managedObject.id"),
  [`GET ${OBJECTS}/{id}/supportedMeasurements`]: whole("c8y_SupportedMeasurements"),
  [`GET ${OBJECTS}/{id}/supportedSeries`]: whole("c8y_SupportedSeries"),
  "GET /identity/globalIds/{id}/externalIds": whole("externalIds"),

  "GET /devicecontrol/operations": timeline("operations"),
  "GET /devicecontrol/bulkoperations": paged("bulkOperations"),
  "GET /devicecontrol/newDeviceRequests": paged("newDeviceRequests"),

  "GET /application/applications": paged("applications"),
  "GET /application/applicationsByName|applicationsByOwner|applicationsByTenant|applicationsByUser/{x}": paged(
    "applications",
  ),
  "GET /application/applications/{id}/binaries": whole("attachments"),
  "GET /application/applications/{id}/versions": whole("versions"),
  "GET /application/currentApplication/subscriptions": whole("users"),

  "GET /user/roles|inventoryroles": paged("roles"),
  "GET /user/{tenant}/users": paged("users"),
  "GET /user/{tenant}/groups": paged("groups"),
  "GET /user/{tenant}/groups|users/{holder}/roles": paged("references", "role.id"),
  "GET /user/{tenant}/groups/{group}/users": paged("references", "user.id"),
  "GET /user/{tenant}/users/{user}/groups": paged("references", "group.id"),
  "GET /user/{tenant}/users/{user}/roles/inventory": whole("inventoryAssignments"),

  "GET /tenant/tenants": paged("tenants"),
  "GET /tenant/tenants/{tenant}/applications": paged("references", "application.id"),
  "GET /tenant/tenants/{tenant}/applications/restricted-roles": whole(),
  "GET /tenant/tenants/{tenant}/trusted-certificates": paged("certificates", "fingerprint"),
  "GET /tenant/options": paged("options", ""),
  "GET /tenant/system/options": whole("options"),
  "GET /tenant/loginOptions": whole("loginOptions"),
  "GET /tenant/loginOptions/{option}/accessMappings": whole("accessMappings"),
  "GET /tenant/loginOptions/{option}/inventoryAccessMappings": whole("inventoryAccessMappings"),
  "GET /tenant/statistics": paged("usageStatistics", "day"),
  "GET /tenant/statistics/allTenantsSummary": whole(),
  "GET /tenant/statistics/files": paged("statisticsFiles"),
  "GET /tenant/statistics/device/{tenant}/daily|monthly/{date}": paged("statistics", "deviceId"),

  [`GET ${DTM}/assets`]: paged("assets"),
  [`GET ${DTM}/assets/linkedSeries`]: paged("assets", ""),
  [`GET ${DTM}/assets/{id}/subAssets`]: paged("assets"),
  [`GET ${DTM}/assets/{id}/devices`]: paged(),
  [`GET ${DTM}/assets/{id}/linkedSeries`]: paged("linkedSeries", ""),
  [`GET ${DTM}/assets/externalIds/{id}`]: null,
  [`GET ${DTM}/definitions/alarms|assets|events|measurements|properties`]: paged("definitions", ""),
  [`GET ${DTM}/definitions/alarms|events|measurements|properties/tags`]: whole(),
});

/** Paths outside the table are given a try unless their document shows that they are not paged this way. */
export function collectionOf(request: ApiRequest, operation: Operation | undefined): Collection | undefined {
  if (request.method !== "GET") return undefined;
  const known = COLLECTIONS.find(request);
  if (known !== undefined) return known ?? undefined;
  const mayBePaged = operation?.parameters.some(({ name }) => name === "currentPage") ?? true;
  return mayBePaged ? { isPaged: true } : undefined;
}
