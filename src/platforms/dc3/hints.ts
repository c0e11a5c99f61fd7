import { callText, type CatalogHints, type Operation } from "../../catalog/mod.ts";
import { isEnveloped } from "./envelope.ts";
import { isCollection } from "./paging.ts";
import { routeOf } from "./paths.ts";
import { isHidden } from "./risk.ts";
import SEARCH_PHRASES from "./search_phrases.json" with { type: "json" };

interface Notes {
  trap?: string;
  /** The options of a call, where the document's required fields would mislead. */
  options?: string;
}

const POINT = 'deviceId: "<deviceId>", pointId: "<pointId>"';
const TIMES = "A time without an offset is in Asia/Shanghai (+08:00).";

const NOTES: Record<string, Notes> = {
  "manager/device/list": { options: "body: {}" },
  "manager/group/list": { options: "body: {}" },
  "data/device/status/list": {
    trap: "The map covers one page of devices (20 by default, 100 at most), and it has no filter by group. " +
      "GET /api/v3/data/device/status/list_by_driver_id gives all the devices of a driver.",
  },
  "data/point_value/latest": {
    trap: `These are stored values: check hasLatestValue and createTime. ${TIMES}`,
    options: 'body: { deviceId: "<deviceId>" }',
  },
  "data/point_value/list": {
    trap: TIMES,
    options: `body: { ${POINT}, rangeHours: 24 }`,
  },
  "data/point_command/read": {
    trap: "It sends a command to the device, and answers with the command's id. Stored values need no command.",
    options: `body: { ${POINT} }`,
  },
  "data/point_command/write": {
    trap: "value is text. commandId is optional, whatever the type says.",
    options: `body: { ${POINT}, value: "<value>" }`,
  },
  "data/dashboard/alert/page": { options: "body: {}" },
};

const UPDATE_TRAP = "Read the object with get_by_id and send all of it, changed. Only then can the update be undone.";

const notesOn = ({ path }: Operation): Notes => NOTES[routeOf(path)] ?? {};

export const HINTS: CatalogHints = {
  client: "dc3",
  purposes: ({ path }) => (SEARCH_PHRASES as Record<string, string>)[routeOf(path)],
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
