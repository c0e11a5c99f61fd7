const OBJECTS = "/inventory/managedObjects";

/** What people do with devices and their data. */
export const FLEET_JOBS: Record<string, string> = {
  "POST /alarm/alarms": "raise alarm; open alarm; trigger alarm on device; flag problem on device; test alarm",
  "GET /alarm/alarms": "alarms; active alarms; open alarms; device alarms; group alarms; alarm history; " +
    "latest alarms; raised alarms; acknowledged alarms; cleared alarms; alarms by severity; most frequent alarms; " +
    "what is wrong; pending alarms; alarms by type; needs attention; unhealthy devices; time to clear alarms",
  "PUT /alarm/alarms": "acknowledge alarms; clear alarms; bulk alarm status; device alarms; reset alarms; " +
    "resolve alarms of device",
  "DELETE /alarm/alarms": "old alarms; device alarms; cleared alarms; alarm history; alarms by type",
  "GET /alarm/alarms/{id}": "alarm details; alarm by id",
  "PUT /alarm/alarms/{id}": "acknowledge alarm; clear alarm; alarm severity; alarm status; alarm text; " +
    "mark alarm done; reset alarm; false alarm; alarm comment; alarm fragment",
  "POST /alarm/alarms/upsert": "upsert alarm; raise alarm unless it exists; deduplicate alarm",
  "GET /alarm/alarms/count": "count alarms; count active open alarms of device",

  "POST /devicecontrol/operations": "send operation to device; restart device; run shell; execute operation; " +
    "update firmware; install firmware; install software; update software; send configuration; request log file; " +
    "remote control; turn on off; reset device; device diagnostics; open close valve; setpoint; start device; " +
    "stop device; fetch logs from device; apply device profile; change device configuration; " +
    "device sampling interval; device reporting interval; set device parameter; send message to device; " +
    "update device software; write to device; write modbus register; set device value; " +
    "uninstall software from device; put device onto firmware",
  "GET /devicecontrol/operations": "operations; device operations; sent operations; pending operations; " +
    "failed operations; operation history; executing; restart history; failed firmware updates; operation queue; " +
    "pending for device; undelivered operations; operations in progress; update in progress; last restart",
  "DELETE /devicecontrol/operations": "old operations; device operations; finished operations; failed operations; " +
    "operation history",
  "GET /devicecontrol/operations/{id}": "operation status; operation result; operation successful; failure reason; " +
    "operation output",
  "PUT /devicecontrol/operations/{id}": "cancel pending operation; withdraw operation; abort operation; " +
    "mark operation successful; mark operation failed; cancel restart; cancel firmware update",
  "POST /devicecontrol/newDeviceRequests": "register device; new device registration; " +
    "connect new device to platform; add device by id",
  "GET /devicecontrol/newDeviceRequests": "register; devices pending acceptance; accept",
  "GET /devicecontrol/newDeviceRequests/{requestId}": "register status of device",
  "PUT /devicecontrol/newDeviceRequests/{requestId}": "accept device; accept register; accept pending device; " +
    "let device in",
  "DELETE /devicecontrol/newDeviceRequests/{requestId}": "reject register; cancel register; reject device; " +
    "reject pending device",
  "POST /devicecontrol/deviceCredentials": "device credentials; bootstrap device password; credentials for device",
  "POST /devicecontrol/bulkNewDeviceRequests": "bulk register devices; register many devices; import devices csv",
  "POST /devicecontrol/bulkoperations": "restart devices in group; operation for whole group; schedule operation; " +
    "bulk firmware update; update firmware of group; bulk install software; entire fleet; retry failed; " +
    "install on devices; firmware on devices; update software on devices",
  "GET /devicecontrol/bulkoperations": "bulk operations; scheduled operations; upcoming bulk operations; " +
    "bulk firmware updates",
  "GET /devicecontrol/bulkoperations/{id}": "bulk operation progress; fleet progress; bulk operation status; " +
    "bulk operation failed devices",
  "PUT /devicecontrol/bulkoperations/{id}": "reschedule bulk operation; postpone; delay bulk operation; " +
    "pause bulk operation; bulk operation start time; move bulk operation",
  "DELETE /devicecontrol/bulkoperations/{id}": "cancel bulk operation; stop bulk operation; abort",
  "POST /devicecontrol/deviceAccessToken": "device token by certificate",

  "POST /event/events": "record event on device; send event; record maintenance; record inspection; " +
    "log entry for device",
  "GET /event/events": "events; device events; count events; event history; latest events; event log; " +
    "position history; track route; events by type; position updates; door opened; device has been; " +
    "device journey; device trips; how often; device log entries",
  "DELETE /event/events": "old events; device events; position history; position updates; event history; " +
    "events by type",
  "GET /event/events/{id}": "event details; event by id",
  "PUT /event/events/{id}": "edit event; event text; correct event",
  "DELETE /event/events/{id}": "single event",
  "POST /event/events/{id}/binaries": "upload file to event; file to event",
  "GET /event/events/{id}/binaries": "download event file; download device log file",
  "PUT /event/events/{id}/binaries": "replace event file",
  "DELETE /event/events/{id}/binaries": "event file",

  "POST /inventory/binaries": "upload file; upload firmware; upload software package; store file; file in platform",
  "GET /inventory/binaries": "files; file repository; uploaded files; uploaded firmware files",
  "GET /inventory/binaries/{id}": "download file; download file from repository",
  "PUT /inventory/binaries/{id}": "overwrite file content",
  "DELETE /inventory/binaries/{id}": "uploaded file",

  [`POST ${OBJECTS}`]: "new device; new group; device; group; inventory object",
  [`PUT ${OBJECTS}`]: "bulk update devices; update many devices; bulk device fragment",
  [`GET ${OBJECTS}`]: "devices; groups; fleet; search inventory; device by name; device named; device called; " +
    "devices by type; count devices; device availability; devices not reporting; device firmware version; " +
    "installed software; device position; hardware model; maintenance mode; devices with fragment; query filter; " +
    "device owner; firmware repository; root groups; latest devices; device overview; dashboards; smart rules; " +
    "devices by property; device inventory; firmware census; agent version; devices without group; " +
    "duplicate devices; devices registered; device connection; devices that support; devices not seen; " +
    "connected devices; devices with software; devices by hardware; devices in region; devices owned by user; " +
    "group by name; devices by status",
  [`GET ${OBJECTS}/{id}`]: "device; device details; device information; device by id; device hardware; " +
    "device firmware; device software; device configuration; device position; device fragments; parent group; " +
    "device belongs to group; supported operations; device state; network address; device ip; " +
    "device mobile network; device status; device name; device model; groups containing device; device parents",
  [`PUT ${OBJECTS}/{id}`]: "update device; rename device; rename group; edit device; change device name; " +
    "device owner; device fragment; maintenance mode; required interval; device position; device type; " +
    "device maintenance; store property on device; device notes; availability interval; transfer device ownership; " +
    "group description; assign property to device; device description; device label; device date; mark device",
  [`DELETE ${OBJECTS}/{id}`]: "device; group; inventory object; cascade hierarchy; device together with descendants; " +
    "device from platform; device from inventory",
  [`GET ${OBJECTS}/{id}/availability`]: "device availability; device last reported; device connection status; " +
    "device connected",
  [`POST ${OBJECTS}/{id}/childAdditions`]: "assign child addition; assign dashboard; service to device",
  [`GET ${OBJECTS}/{id}/childAdditions`]: "child additions; device services; services running on device; " +
    "device dashboards",
  [`DELETE ${OBJECTS}/{id}/childAdditions`]: "unassign many additions",
  [`DELETE ${OBJECTS}/{id}/childAdditions/{childId}`]: "unassign addition; service from device",
  [`POST ${OBJECTS}/{id}/childAssets`]: "device to group; assign device to group; assign subgroup",
  [`GET ${OBJECTS}/{id}/childAssets`]: "devices in group; group members; group contents; subgroups; group children; " +
    "hierarchy tree; installed at group; assets in group",
  [`DELETE ${OBJECTS}/{id}/childAssets`]: "unassign many devices from group; empty group",
  [`GET ${OBJECTS}/{id}/childAssets/{childId}`]: "check device is in group",
  [`DELETE ${OBJECTS}/{id}/childAssets/{childId}`]: "device from group; unassign device from group",
  [`POST ${OBJECTS}/{id}/childDevices`]: "child device; assign device to gateway",
  [`GET ${OBJECTS}/{id}/childDevices`]: "child devices; gateway children; devices connected to gateway; subdevices",
  [`DELETE ${OBJECTS}/{id}/childDevices`]: "unassign many child devices",
  [`DELETE ${OBJECTS}/{id}/childDevices/{childId}`]: "child device; unassign device from gateway",
  [`GET ${OBJECTS}/{id}/supportedMeasurements`]: "supported measurements; measurement fragments of device",
  [`GET ${OBJECTS}/{id}/supportedSeries`]: "available series of device; device measures; kinds of measurements; " +
    "measurement types; device provides; measurements device reports",
  [`GET ${OBJECTS}/{id}/user`]: "device user; device login username",
  [`PUT ${OBJECTS}/{id}/user`]: "disable device user; enable device user; block device credentials; lock device; " +
    "stolen device; revoke device access",

  "POST /identity/search": "bulk external ids; resolve many external ids; list of external ids to internal ids",
  "POST /identity/globalIds/{id}/externalIds": "assign external id to device; device identifier; device alias",
  "GET /identity/globalIds/{id}/externalIds": "external ids of device; device identifiers; device identity; " +
    "other ids of device",
  "GET /identity/externalIds/{type}/{externalId}": "device by external id; device by identifier; " +
    "resolve external id to device; external id belongs to device",
  "DELETE /identity/externalIds/{type}/{externalId}": "unassign external id from device; release external id; " +
    "reuse external id",

  "POST /measurement/measurements": "send measurement; record value for device; upload bulk measurements; " +
    "write data; manual measurement; backfill data",
  "GET /measurement/measurements": "measurements; device measurements; latest measurement; current value; " +
    "last value; device data; raw data; measurement history; export csv; excel; measurement level; device counter",
  "DELETE /measurement/measurements": "old measurements; device measurements; device data; measurement history; " +
    "measurements by type",
  "GET /measurement/measurements/{id}": "measurement by id; single measurement",
  "DELETE /measurement/measurements/{id}": "single measurement",
  "GET /measurement/measurements/series": "aggregate measurements; device series; daily values; " +
    "measurement statistics; compare measurements; measurements over period",

  "POST /notification2/token": "notification consumer token",
  "POST /notification2/unsubscribe": "notification consumer; unsubscribe consumer",
  "POST /notification2/subscriptions": "notification subscription; stream data; " +
    "subscribe to device alarms events measurements; forward data; forward measurements; push notifications; " +
    "notification on new data",
  "GET /notification2/subscriptions": "notification subscriptions",
  "DELETE /notification2/subscriptions": "device subscriptions; stop device notifications",
  "GET /notification2/subscriptions/{id}": "subscription details",
  "DELETE /notification2/subscriptions/{id}": "stop notifications; cancel subscription",

  "POST /notification/realtime": "long polling; realtime channel; bayeux cometd handshake",
};
