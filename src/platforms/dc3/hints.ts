import { callText, type CatalogHints, type Operation } from "../../catalog/mod.ts";
import { isExcluded } from "../openapi/extensions.ts";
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
const FIRST_PAGE = "It may give only the newest 20 devices. POST /api/v3/data/device/status/list has pages.";

const NOTES: Record<string, Notes> = {
  "manager/device/list": { options: "body: {}" },
  "manager/group/list": { options: "body: {}" },
  "data/device/status/list": {
    trap: "The map covers one page of devices (20 by default, 100 at most): ask for pages until one is empty. " +
      "It has no filter by group.",
  },
  "data/device/status/list_by_driver_id": { trap: FIRST_PAGE },
  "data/device/status/list_by_profile_id": { trap: FIRST_PAGE },
  "data/point_value/latest": {
    trap: `It gives each point's stored value: pick by pointId, and check hasLatestValue and createTime. ${TIMES}`,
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
    trap: "value is text, and raw: the point then reads value × multiple + baseValue. " +
      "commandId is optional, whatever the type says.",
    options: `body: { ${POINT}, value: "<value>" }`,
  },
  "data/dashboard/alert/page": { options: "body: {}" },
};

const UPDATE_TRAP =
  "Give id and the fields to change: this server adds the others as they are. A field cannot be emptied.";
const ADD_TRAP = "Leave out id. The answer is null, whatever is said above: find the new object by its name.";

const notesOn = ({ path }: Operation): Notes => NOTES[routeOf(path)] ?? {};

export const HINTS: CatalogHints = {
  client: "dc3",
  purposes: ({ path }) => (SEARCH_PHRASES as Record<string, string>)[routeOf(path)],
  traps: (operation) =>
    [
      notesOn(operation).trap ?? [],
      operation.path.endsWith("/update") ? UPDATE_TRAP : [],
      operation.path.endsWith("/add") && isEnveloped(operation) ? ADD_TRAP : [],
    ].flat(),
  example(operation) {
    const options = notesOn(operation).options ??
      (isCollection(operation) && operation.method === "POST" && "body: {}");
    return options ? callText(operation, HINTS, [options]) : undefined;
  },
  isCollection,
  payloadField: (operation) => isEnveloped(operation) ? "data" : undefined,
  isHidden: (operation) => isHidden(operation) || isExcluded(operation),
};
