const OBJECTS = "/inventory/managedObjects";
const CHILDREN = ["childDevices", "childAssets", "childAdditions"].map((kind) => `${OBJECTS}/{id}/${kind}`);
const withMethod = (method: string, paths: string[]) => paths.map((path) => `${method} ${path}`);

/** Each trap, and the operations that have it. */
export const TRAPS: [keys: string[], trap: string][] = [
  [
    [`GET ${OBJECTS}`],
    "The inventory also holds groups, files and dashboards. Filter with `q` for devices only, `query` for everything; " +
    "groups have `c8y_IsDeviceGroup`, and `isinhierarchyof(<id>)` selects all below one.",
  ],
  [
    [`GET ${OBJECTS}`, `GET ${OBJECTS}/{id}`],
    "A device's state is in fragments, where it reports them: `c8y_Availability.status` (AVAILABLE, UNAVAILABLE, " +
    "MAINTENANCE), `c8y_Availability.lastMessage` (not `lastUpdated`, which any edit moves), `c8y_Firmware.version`, " +
    "`c8y_Hardware.model` and `.serialNumber`, `c8y_Position.lat` and `.lng`.",
  ],
  [
    [`GET ${OBJECTS}`],
    "`q` and `query` switch off `type`, `fragmentType`, `ids` and `owner`: put every condition in the one expression.",
  ],
  [
    withMethod("GET", [OBJECTS, ...CHILDREN]),
    "Quote values with cumulocity.filter`name eq ${name}`. There is no `ne`: write `not (a eq 1)`. Ids need quotes, " +
    "decimals a suffix (`3.5d`) and dates `.date` (`creationTime.date gt '…'`). To sort, write " +
    '`$filter=… $orderby=name asc`. More in docs("query language").',
  ],
  [
    [`GET ${OBJECTS}/{id}`],
    "The lists of parents are filled only with `withParents: true`. Its groups are in `assetParents.references[].managedObject`.",
  ],
  [withMethod("GET", CHILDREN), "Each item is a reference, with the object in `.managedObject`. Direct children only."],
  [
    [`GET ${OBJECTS}/{id}/childAssets`, `GET ${OBJECTS}/{id}/childDevices`],
    "A group's members are its childAssets; childDevices are those behind a gateway. For every level at once, list " +
    'managed objects with `query: "isinhierarchyof(<id>)"`, which includes the object itself.',
  ],
  [
    withMethod("POST", CHILDREN),
    "`{ managedObject: { id } }` links an object and `{ references: [...] }` several. Any other body creates a new one.",
  ],
  [
    [`PUT ${OBJECTS}/{id}`, `PUT ${OBJECTS}`],
    "Send only the top-level fragments to change. Each is replaced whole, and `null` removes it. An object sent back " +
    "as it was read fails with 422, because of `lastUpdated`.",
  ],
  [[`PUT ${OBJECTS}`], "At most 50 objects. When one fails, those before it stay changed."],
  [[`POST ${OBJECTS}`], "It is a device only with `c8y_IsDevice: {}`, and a group with `c8y_IsDeviceGroup: {}`."],
  [
    [`DELETE ${OBJECTS}/{id}`],
    "Also deletes the object's measurements, events, alarms and operations, and a group's subgroups. `cascade` and " +
    "`forceCascade` add its descendants. To take a device out of a group, delete the childAssets reference instead.",
  ],
  [
    withMethod("DELETE", [`${OBJECTS}/{id}`, "/alarm/alarms", "/event/events", "/measurement/measurements"]),
    "The deletion may still be going on after the answer.",
  ],
  [
    ["POST /inventory/binaries"],
    "Both parts are needed. The file's metadata is then the managed object with the same id.",
  ],
  [["POST /event/events/{id}/binaries"], "An event holds one file: a second gives 409, so replace it with PUT."],
  [
    ["GET /identity/externalIds/{type}/{externalId}", "DELETE /identity/externalIds/{type}/{externalId}"],
    "Pass the value in `params`, which encodes `;`, `/` and spaces. The device's own id is `managedObject.id`.",
  ],

  [
    ["GET /alarm/alarms", "GET /alarm/alarms/count"],
    "Cleared alarms are included unless you pass `resolved: false` or a `status`, whatever default is listed below. " +
    "For a group's alarms, give its id as `source` with `withSourceAssets: true`.",
  ],
  [
    ["GET /alarm/alarms/count", "PUT /alarm/alarms", "DELETE /alarm/alarms"],
    "A list of severities matches nothing here: make one call for each.",
  ],
  [
    ["POST /alarm/alarms"],
    "While the source has an uncleared alarm of this type, only that alarm's `count` and `time` change.",
  ],
  [
    ["PUT /alarm/alarms"],
    "Sets `status` alone, on every match, and cannot filter by `type`: for one type, list the alarms and update each " +
    "by id. After a 202 the work goes on in the background.",
  ],
  [["DELETE /alarm/alarms"], "A single alarm cannot be deleted. To end one, set its status to CLEARED."],
  [
    withMethod("DELETE", ["/alarm/alarms", "/event/events", "/measurement/measurements"]),
    "Without `source`, a date bound reaches every device of the tenant.",
  ],
  [
    withMethod("GET", ["/alarm/alarms", "/event/events", "/measurement/measurements", "/audit/auditRecords"]),
    "`dateFrom` is inclusive and `dateTo` exclusive; a bare date is UTC. Times keep the offset they were stored " +
    "with, so compare them as dates, not as text.",
  ],
  [["GET /event/events"], "Newest first. For oldest first, give a date range and `revert: true`."],
  [
    ["GET /measurement/measurements"],
    "The default order depends on the tenant. For the latest, give a date bound and `revert: true`; `revert: false` " +
    "is oldest first. A value is at `<fragment>.<series>.value`. For minima, maxima and averages, use /series.",
  ],
  [
    ["GET /measurement/measurements", "GET /measurement/measurements/series"],
    "Each device names its own series, such as `c8y_Temperature.T`, and a wrong name gives an empty answer: " +
    "GET /inventory/managedObjects/{id}/supportedSeries lists them.",
  ],
  [
    ["GET /measurement/measurements/series"],
    "No paging: past 5000 times only the newest are kept and `truncated` is true, so aggregate or split the range. " +
    "`values` is `{ [time]: [{ min, max }] }`, in the order of `series` in the answer, with null for gaps.",
  ],
  [
    ["GET /measurement/measurements/series"],
    "`aggregationType` gives only min and max; avg, sum and count need `aggregationInterval` and " +
    "`aggregationFunction`. Buckets follow the UTC calendar, not `dateFrom`.",
  ],
  [
    ["GET /measurement/measurements/{id}"],
    "Tenants that store time series, as most do, answer 405: list by `source` and time instead.",
  ],
  [["POST /measurement/measurements"], "Each `value` must be a number. Send many as `{ measurements: [...] }`."],
  [
    ["DELETE /measurement/measurements"],
    "The filter here is `fragmentType`, not the list's `valueFragmentType`. Dates must fall on full hours.",
  ],

  [
    ["POST /devicecontrol/operations"],
    "Acts on real equipment. The answer means queued, not done: read the operation by id until its status is " +
    "SUCCESSFUL or FAILED.",
  ],
  [
    ["POST /devicecontrol/operations"],
    "The command is a fragment, such as `c8y_Restart: {}` or `c8y_Command: { text }`. Nothing checks it against the " +
    "device's `c8y_SupportedOperations`. 422 means that neither the device nor a parent is an agent.",
  ],
  [
    ["GET /devicecontrol/operations"],
    "The device filter is `deviceId`, not `source`. Oldest first; for newest first, give a date and `revert: true`.",
  ],
  [
    ["PUT /devicecontrol/operations/{id}"],
    "This changes the record and does not stop a device that has begun. Cancel a PENDING one by setting FAILED.",
  ],
  [["DELETE /devicecontrol/operations"], "Without `deviceId` or `agentId` it reaches every device of the tenant."],
  [["POST /devicecontrol/bulkoperations"], "Acts on real equipment: every device of the group gets the operation."],
  [["PUT /devicecontrol/bulkoperations/{id}"], "The bulk operation can get a new id: take it from the answer."],
  [["DELETE /devicecontrol/bulkoperations/{id}"], "Cancels it. What devices have already done stays done."],

  [
    ["GET /audit/auditRecords"],
    "Oldest first, but newest first with a date range. Creating or changing managed objects and options leaves no " +
    "record, nor do writes of events, measurements and retention rules, so an empty list proves nothing about them.",
  ],
  [["POST /audit/auditRecords"], "A record can never be changed or deleted."],
  [
    ["POST /retention/retentions", "PUT /retention/retentions/{id}"],
    "The platform later deletes, for good, all matching data that is older than `maximumAge` days.",
  ],
  [
    ["GET /user/currentUser"],
    "`effectiveRoles` leaves out inventory roles and ownership, so a missing role does not prove that a call will fail.",
  ],
  [["GET /tenant/currentTenant"], "The tenant's id is in `name`."],
  [
    ["GET /user/{tenantId}/groups", "POST /user/{tenantId}/groups"],
    "These are global roles for users. Groups of devices are managed objects.",
  ],
  [
    withMethod("GET", [
      "/user/{tenantId}/groups/{groupId}/users",
      "/user/{tenantId}/groups/{groupId}/roles",
      "/user/{tenantId}/users/{userId}/groups",
      "/tenant/tenants/{tenantId}/applications",
    ]),
    "Each item is a reference that wraps the user, role, group or application.",
  ],
  [["PUT /user/inventoryroles/{id}"], "Leaving out `permissions` erases them all."],
  [["POST /tenant/options"], "Overwrites an option that has the same category and key."],
  [["DELETE /notification2/subscriptions"], '`context: "tenant"` needs no source, and deletes all in that context.'],
];

export function trapsOf(key: string): string[] {
  return TRAPS.filter(([keys]) => keys.includes(key)).map(([, trap]) => trap);
}
