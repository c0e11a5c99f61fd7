import { callText, type CatalogHints, type Operation } from "../../catalog/mod.ts";
import { isEnveloped } from "./envelope.ts";
import { isCollection } from "./paging.ts";
import { routeOf } from "./paths.ts";
import { isHidden } from "./risk.ts";

interface Notes {
  jobs?: string;
  trap?: string;
  /** The options of a call, where the document's required fields would mislead. */
  options?: string;
}

const POINT = 'deviceId: "<deviceId>", pointId: "<pointId>"';
const TIMES = "A time without an offset is in Asia/Shanghai (+08:00).";

const NOTES: Record<string, Notes> = {
  "manager/device/list": { jobs: "find a device by name; devices of a workshop, line or group", options: "body: {}" },
  "manager/group/list": { jobs: "find a workshop, line or area by name", options: "body: {}" },
  "manager/point/list_by_device_id": {
    jobs: "which points, sensors or setpoints a device has; units; writable points",
  },
  "data/device/status/list": {
    jobs: "which devices are online, offline or in fault",
    trap: "The map covers one page of devices (20 by default, 100 at most), and it has no filter by group. " +
      "GET /api/v3/data/device/status/list_by_driver_id gives all the devices of a driver.",
  },
  "data/point_value/latest": {
    jobs: "current value of a point; read a temperature, pressure or speed now",
    trap: `These are stored values: check hasLatestValue and createTime. ${TIMES}`,
    options: 'body: { deviceId: "<deviceId>" }',
  },
  "data/point_value/list": {
    jobs: "history of a point; trend over the last hours or days",
    trap: TIMES,
    options: `body: { ${POINT}, rangeHours: 24 }`,
  },
  "data/point_command/read": {
    trap: "It sends a command to the device, and answers with the command's id. Stored values need no command.",
    options: `body: { ${POINT} }`,
  },
  "data/point_command/write": {
    jobs: "set a point's value; change a setpoint; switch on or off; start or stop a machine",
    trap: "value is text. commandId is optional, whatever the type says.",
    options: `body: { ${POINT}, value: "<value>" }`,
  },
  "data/dashboard/alert/page": { jobs: "list alarms; unconfirmed alerts", options: "body: {}" },
  "auth/role_principal/add": { jobs: "grant a role to a user" },
};

const UPDATE_TRAP = "Read the object with get_by_id and send all of it, changed. Only then can the update be undone.";

const notesOn = ({ path }: Operation): Notes => NOTES[routeOf(path)] ?? {};

export const HINTS: CatalogHints = {
  client: "dc3",
  vocabulary: {
    workshop: "group",
    alarm: "alert",
    acknowledge: "update confirm",
    measurement: "point value",
    reading: "point value",
    sensor: "point",
    setpoint: "point",
    machine: "device",
    template: "profile",
    permission: "resource",
  },
  purposes: (operation) => notesOn(operation).jobs,
  traps: (operation) => [notesOn(operation).trap ?? [], /\/update$/.test(operation.path) ? UPDATE_TRAP : []].flat(),
  example(operation) {
    const options = notesOn(operation).options ??
      (isCollection(operation) && operation.method === "POST" && "body: {}");
    return options ? callText(operation, HINTS, [options]) : undefined;
  },
  isCollection,
  payloadField: (operation) => isEnveloped(operation) ? "data" : undefined,
  isHidden,
};
