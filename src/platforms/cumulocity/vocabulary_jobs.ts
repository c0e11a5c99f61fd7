const OBJECTS = "/inventory/managedObjects";
const USERS = "/user/{tenantId}/users";
const GROUPS = "/user/{tenantId}/groups";
const TENANT = "/tenant/tenants/{tenantId}";

/** What people do with the everyday operations, as short phrases. Search favours one that a question says in full. */
export const JOBS: Record<string, string> = {
  [`GET ${OBJECTS}`]:
    "devices; groups; fleet; search inventory; device by name; device named; device called; devices by type; " +
    "count devices; device availability; devices not reporting; device firmware version; installed software; " +
    "device position; hardware model; maintenance mode; devices with fragment; query filter; device owner; " +
    "firmware repository; root groups; latest devices; device overview; dashboards; smart rules",
  [`GET ${OBJECTS}/{id}`]:
    "device; device details; device information; device by id; device hardware; device firmware; " +
    "device software; device configuration; device position; device fragments; parent group; device belongs to group; " +
    "supported operations; device state; network address",
  [`POST ${OBJECTS}`]: "new device; new group; device; group; inventory object",
  [`PUT ${OBJECTS}/{id}`]:
    "update device; rename device; rename group; edit device; change device name; device owner; " +
    "device fragment; maintenance mode; required interval; device position; device type",
  [`PUT ${OBJECTS}`]: "bulk update devices; update many devices",
  [`DELETE ${OBJECTS}/{id}`]: "device; group; inventory object; cascade hierarchy; device together with descendants",
  [`GET ${OBJECTS}/{id}/childAssets`]: "devices in group; group members; group contents; subgroups; group children; " +
    "hierarchy tree",
  [`POST ${OBJECTS}/{id}/childAssets`]: "device to group; assign device to group; assign subgroup",
  [`DELETE ${OBJECTS}/{id}/childAssets/{childId}`]: "device from group; unassign device from group",
  [`GET ${OBJECTS}/{id}/childDevices`]: "child devices; gateway children; devices connected to gateway; subdevices",
  [`POST ${OBJECTS}/{id}/childDevices`]: "child device; assign device to gateway",
  [`DELETE ${OBJECTS}/{id}/childDevices/{childId}`]: "child device; unassign device from gateway",
  [`GET ${OBJECTS}/{id}/availability`]: "device availability; device last reported",
  [`GET ${OBJECTS}/{id}/supportedSeries`]: "available series of device; device measures; kinds of measurements; " +
    "measurement types; device provides",
  [`PUT ${OBJECTS}/{id}/user`]: "disable device user; enable device user; block device credentials",

  "GET /identity/externalIds/{type}/{externalId}": "device by external id",
  "GET /identity/globalIds/{id}/externalIds": "external ids of device; device identifiers; device identity",
  "POST /identity/globalIds/{id}/externalIds": "assign external id to device",
  "DELETE /identity/externalIds/{type}/{externalId}": "unassign external id from device",
  "POST /identity/search": "bulk external ids; resolve many external ids",

  "GET /alarm/alarms": "alarms; active alarms; open alarms; device alarms; group alarms; alarm history; " +
    "latest alarms; raised alarms; acknowledged alarms; cleared alarms; alarms by severity; most frequent alarms; what is wrong",
  "GET /alarm/alarms/count": "count alarms; count active open alarms of device",
  "GET /alarm/alarms/{id}": "alarm details; alarm by id",
  "POST /alarm/alarms": "raise alarm; open alarm; trigger alarm on device",
  "PUT /alarm/alarms/{id}": "acknowledge alarm; clear alarm; alarm severity; alarm status; alarm text",
  "PUT /alarm/alarms": "acknowledge alarms; clear alarms; bulk alarm status; device alarms",
  "DELETE /alarm/alarms": "old alarms; device alarms",

  "GET /measurement/measurements":
    "measurements; device measurements; latest measurement; current value; last value; " +
    "device data; raw data; measurement history; export csv; excel",
  "GET /measurement/measurements/series": "aggregate measurements; device series; daily values; measurement statistics",
  "POST /measurement/measurements": "send measurement; record value for device; upload bulk measurements; write data",
  "DELETE /measurement/measurements": "old measurements; device measurements; device data",
  "DELETE /measurement/measurements/{id}": "single measurement",

  "GET /event/events":
    "events; device events; count events; event history; latest events; event log; position history; " +
    "track route; events by type; position updates; door opened",
  "GET /event/events/{id}": "event details; event by id",
  "POST /event/events": "record event on device; send event",
  "PUT /event/events/{id}": "edit event; event text",
  "DELETE /event/events": "old events; device events; position history; position updates",
  "DELETE /event/events/{id}": "single event",
  "POST /event/events/{id}/binaries": "upload file to event",
  "GET /event/events/{id}/binaries": "download event file; download device log file",

  "POST /devicecontrol/operations": "send operation to device; restart device; run shell; execute operation; " +
    "update firmware; install firmware; install software; update software; send configuration; request log file; " +
    "remote control; turn on off; reset device; device diagnostics; open close valve; setpoint",
  "GET /devicecontrol/operations":
    "operations; device operations; sent operations; pending operations; failed operations; " +
    "operation history; executing; restart history; failed firmware updates",
  "GET /devicecontrol/operations/{id}": "operation status; operation result; operation successful; failure reason; " +
    "operation output",
  "PUT /devicecontrol/operations/{id}":
    "cancel pending operation; withdraw operation; abort operation; mark operation successful; " +
    "mark operation failed",
  "DELETE /devicecontrol/operations": "old operations; device operations",
  "POST /devicecontrol/bulkoperations": "restart devices in group; operation for whole group; schedule operation; " +
    "bulk firmware update; update firmware of group; bulk install software; entire fleet; retry failed; install on devices",
  "GET /devicecontrol/bulkoperations": "bulk operations; scheduled operations",
  "GET /devicecontrol/bulkoperations/{id}": "bulk operation progress; fleet progress; bulk operation status",
  "PUT /devicecontrol/bulkoperations/{id}": "reschedule bulk operation; postpone",
  "DELETE /devicecontrol/bulkoperations/{id}": "cancel bulk operation; stop bulk operation; abort",
  "POST /devicecontrol/newDeviceRequests": "register device",
  "GET /devicecontrol/newDeviceRequests": "register; devices pending acceptance; accept",
  "PUT /devicecontrol/newDeviceRequests/{requestId}": "accept device; accept register",
  "DELETE /devicecontrol/newDeviceRequests/{requestId}": "reject register; cancel register",
  "POST /devicecontrol/deviceCredentials": "device credentials",
  "POST /devicecontrol/bulkNewDeviceRequests": "bulk register devices; register many devices; import devices csv",

  "GET /inventory/binaries": "files; file repository; uploaded files",
  "GET /inventory/binaries/{id}": "download file",
  "POST /inventory/binaries": "upload file; upload firmware; upload software package; store file",
  "PUT /inventory/binaries/{id}": "overwrite file content",
  "DELETE /inventory/binaries/{id}": "uploaded file",

  "GET /audit/auditRecords":
    "audit; audit device; audit update; audit alarm; audit rule; user changes; user activity; change history; login attempts; failed logins; " +
    "login history; security log",
  "POST /audit/auditRecords": "write audit entry",

  "GET /user/currentUser": "current user; current roles; current profile; whoami; current allowed; test credentials",
  "PUT /user/currentUser": "current profile; current email; current phone; current name",
  "PUT /user/currentUser/password": "change current password",
  [`GET ${USERS}`]: "users; users who can login; user emails; disabled users; inactive users; access to tenant",
  "GET /user/{tenantId}/userByName/{username}": "user by name",
  [`GET ${USERS}/{userId}`]: "user details; user roles; user email",
  [`POST ${USERS}`]: "new user; invite user; login for user",
  [`PUT ${USERS}/{userId}`]:
    "disable user; enable user; lock user; unlock; deactivate user; block user; suspend user; " +
    "reset user password; user email",
  [`DELETE ${USERS}/{userId}`]: "user",
  [`GET ${USERS}/{userId}/groups`]: "groups of user; user membership; user is member; user belongs; user global roles",
  [`GET ${USERS}/{userId}/tfa`]: "user tfa enabled",
  [`POST ${USERS}/{userId}/roles`]: "grant role to user; give user role",
  [`DELETE ${USERS}/{userId}/roles/{roleId}`]: "role from user",
  [`POST ${USERS}/{userId}/roles/inventory`]: "give user access to device group; restrict user to group",
  [`GET ${USERS}/{userId}/roles/inventory`]: "user access to device groups",
  [`GET ${GROUPS}`]: "user groups; global roles",
  [`POST ${GROUPS}`]: "new user group; new global role",
  [`GET ${GROUPS}/{groupId}/users`]: "user group members; administrators; admins",
  [`POST ${GROUPS}/{groupId}/users`]: "user to group; assign global role to user; administrator; admin",
  [`DELETE ${GROUPS}/{groupId}/users/{userId}`]: "user from group; unassign global role",
  [`GET ${GROUPS}/{groupId}/roles`]: "permissions of global role",
  [`POST ${GROUPS}/{groupId}/roles`]: "grant role to user group",
  "GET /user/roles": "roles; available permissions",
  "GET /user/inventoryroles": "inventory roles",
  "POST /user/logout": "logout; end session",
  "POST /user/logout/{tenantId}/allUsers": "logout everyone; log everybody out; force logout users",

  "GET /tenant/currentTenant": "current tenant; tenant id; tenant name; tenant domain",
  "GET /tenant/tenants": "tenants; subtenants",
  "POST /tenant/tenants": "new tenant; new subtenant",
  [`PUT ${TENANT}`]: "suspend tenant; activate subtenant; tenant contact",
  [`DELETE ${TENANT}`]: "subtenant",
  [`PUT ${TENANT}/tfa`]: "enforce tfa; require tfa",
  "GET /tenant/statistics": "usage statistics; api requests; daily usage",
  "GET /tenant/statistics/summary": "usage statistics; monthly usage; total usage",
  "GET /tenant/statistics/allTenantsSummary": "usage of subtenants",
  "GET /tenant/statistics/device/{tenantId}/monthly/{date}": "device usage per month; device data volume; " +
    "busiest devices; device messages",
  "GET /tenant/options": "tenant options; tenant configuration",
  "PUT /tenant/options/{category}/{key}": "change tenant option; tenant configuration; cors",
  "GET /tenant/system/options": "platform version; system limits",
  "GET /tenant/loginOptions": "login methods; authentication options; sso",
  "GET /features": "feature toggles; enabled features",
  "PUT /features/{featureKey}/by-tenant": "enable feature; disable feature; turn feature on off",
  [`GET ${TENANT}/trusted-certificates`]: "certificates; certificate expiry; expiring certificates",
  [`DELETE ${TENANT}/trusted-certificates/{fingerprint}`]: "certificate",
  [`POST ${TENANT}/trusted-certificates`]: "upload certificate; trust certificate authority",
  "PUT /tenant/trusted-certificates/settings/crl": "revoke certificate; revocation",

  "GET /retention/retentions": "retention; how long data is stored; days until data is removed; retention policy",
  "POST /retention/retentions": "data retention days; expire data automatically; retention policy",
  "PUT /retention/retentions/{id}": "data retention period; retention days; retention policy",

  "GET /application/applications": "applications; installed applications; deployed services",
  "POST /application/applications/{id}/binaries": "upload application; application zip",
  "DELETE /application/applications/{id}": "uninstall application",
  [`POST ${TENANT}/applications`]: "subscribe tenant to application; enable application",

  "POST /notification2/subscriptions":
    "notification subscription; stream data; subscribe to device alarms events measurements",
  "GET /notification2/subscriptions": "notification subscriptions",
  "POST /notification2/token": "notification consumer token",
  "DELETE /notification2/subscriptions/{id}": "stop notifications; cancel subscription",
  "POST /tenant/oauth/token": "login token; bearer token",

  "GET /service/dtm/assets": "assets; root assets",
  "GET /service/dtm/assets/{assetId}": "asset details; asset properties",
  "GET /service/dtm/definitions/properties": "available asset properties",
  "POST /service/dtm/assets/{assetId}/linkedSeries": "assign series to asset; map measurement to asset",
  "POST /service/dtm/assets": "new asset",
  "PUT /service/dtm/assets/{assetId}": "rename asset; asset property",
  "POST /service/dtm/assets/{assetId}/subAssets/{subAssetId}": "assign child asset; asset under parent",
  "GET /service/dtm/assets/{assetId}/subAssets": "asset hierarchy; asset children; asset tree",
  "GET /service/dtm/assets/{assetId}/devices": "devices assigned to asset",
};
