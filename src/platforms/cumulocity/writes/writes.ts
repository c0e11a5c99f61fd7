import { type ApiRequest, isStandIn, type JsonObject, queryValue, requestJson, segmentsOf } from "../../../core/mod.ts";
import type { Impact, Writes } from "../../platform.ts";
import { asSent, createdId, deviceOf, type WriteContext } from "./effect.ts";
import { firmwareTarget, refineUndo } from "./operations.ts";
import { pin } from "./pin.ts";
import { COMMANDS } from "./queue.ts";
import { readObjects, stateRead } from "./updates.ts";
import { bodyOf, CHILDREN, DTM, OBJECTS, Routes, routeSet, textAt } from "../routes.ts";
import { serviceOf } from "../requests/services.ts";
import { childBodyKind, fileDescription } from "../requests/shape.ts";
import { WRITES } from "./write_table.ts";

function contextOf(request: ApiRequest): WriteContext {
  return { request, segments: segmentsOf(request.path), body: bodyOf(request) ?? {} };
}

const newAlarm = (body: JsonObject, id: string) => ({ status: "ACTIVE", count: 1, ...body, id });
const newObject = (body: JsonObject, id: string) => ({ ...body, id });
/** The items of a batch get no ids, since one stand-in can be replaced by only one real id. */
const unlessBatch = (key: string) => (body: JsonObject, id: string) => key in body ? body : newObject(body, id);

/** Answers to a POST that are not the body with an id added. */
const ANSWERS = new Routes<(body: JsonObject, id: string, segments: readonly string[]) => unknown>({
  "POST /alarm/alarms": newAlarm,
  "POST /alarm/alarms/upsert": (body, id) => ({ alarm: newAlarm(body, id) }),
  "POST /devicecontrol/operations": (body, id) => ({ ...body, id, status: "PENDING" }),
  "POST /devicecontrol/bulkoperations": (body, id) => ({ ...body, id, status: "ACTIVE" }),
  "POST /devicecontrol/newDeviceRequests": (body) => ({ ...body, status: "WAITING_FOR_CONNECTION" }),
  "POST /measurement/measurements": unlessBatch("measurements"),
  [`POST ${OBJECTS}`]: unlessBatch("managedObjects"),
  [`POST ${CHILDREN}`]: (body, id) => childBodyKind(body) === "managedobject" ? newObject(body, id) : undefined,
  "POST /event/events/{id}/binaries": (body, _id, [, , source]) => ({ ...body, source }),
  "POST /identity/globalIds/{id}/externalIds": (body, _id, [, , id]) => ({ ...body, managedObject: { id } }),
  "POST /tenant/options": (body) => body,
  "POST /user/{tenant}/users": (body) => ({ ...body, id: body.userName }),
  [`POST ${DTM}/assets/{id}/subAssets|devices/{child}`]: (_body, _id, [, , , id]) => ({ id }),
});

const UPDATES_BY_ID = routeSet(
  `PUT ${OBJECTS}/{id}`,
  "PUT /alarm/alarms/{id}",
  "PUT /event/events/{id}",
  "PUT /devicecontrol/operations/{id}",
  `PUT ${DTM}/assets/{id}`,
);
const OBJECT_DELETIONS = routeSet(`DELETE ${OBJECTS}/{id}`, `DELETE ${DTM}/assets/{id}`);
const RECORD_AREAS = ["alarm", "devicecontrol", "event", "identity", "measurement"];

/** The part of the tenant's data that a path is about, and the id when it is about one item. DTM's assets are managed objects. */
function placeOf({ path }: ApiRequest): { area: string; id?: string } {
  const segments = segmentsOf(path.toLowerCase());
  const service = serviceOf(segments);
  const id = segments.slice(service ? 3 : 2).join("/");
  const isAsset = service === "dtm" && segments[2] === "assets";
  const area = isAsset ? "inventory" : segments.slice(0, service ? 2 : 1).join("/");
  return { area, id: /^\d+$/.test(id) || isStandIn(id) ? id : undefined };
}

const OBJECT_WRITES = routeSet(`PUT,DELETE ${OBJECTS}/{id}`);
/** A few objects are read as quickly one by one. */
const MIN_READ_AHEAD = 20;

export const writes: Writes = {
  createdId,
  pin,
  refineUndo,
  circumstances: async (...all) => (await import("./circumstances/mod.ts")).circumstancesOf(...all),
  isCommand: (request) => !!COMMANDS.find(request),

  targetOf(request) {
    const { area, id } = placeOf(request);
    return id && (UPDATES_BY_ID.find(request) || OBJECT_DELETIONS.find(request)) && `${area} ${id}`;
  },

  targetsIn(read) {
    const { area } = placeOf(read);
    if (!["inventory", "alarm", "event"].includes(area)) return undefined;
    // A fragment, or a record's source, may have an id too.
    const isOwn = (self = ""): boolean => self.includes(`/${area}/`) || self.includes("/assets/");
    return (object) => isOwn(textAt(object, "self")) ? `${area} ${textAt(object, "id")}` : undefined;
  },

  async readAhead(requests, read) {
    const ids = requests.flatMap((request) =>
      OBJECT_WRITES.find(request)
        ? request.path.split("/").at(-1)!
        : COMMANDS.find(request) && firmwareTarget(bodyOf(request) ?? {}) || []
    );
    const objects = ids.length < MIN_READ_AHEAD ? [] : [...await readObjects(read, ids)];
    return objects.map(([id, object]) => [stateRead("object", `${OBJECTS}/${id}`), object]);
  },

  standIn(request, id) {
    const { segments, body } = contextOf(request);
    if (request.method === "DELETE") return { status: 204 };
    if (request.method !== "POST") {
      return {
        status: 200,
        body: UPDATES_BY_ID.find(request) ? { ...body, id: segments.at(-1) } : requestJson(request),
      };
    }
    const sent = request.body?.kind === "form" ? fileDescription(request.body.parts) : body;
    return { status: 201, body: (ANSWERS.find(request) ?? newObject)(sent, id, segments) };
  },

  async inspect(request, read, operation) {
    const write = WRITES.find(request);
    const findings = await (write?.effect?.inspect ?? asSent)(contextOf(request), read);
    const kind = findings.kind ?? write?.kind ?? `${request.method} ${operation?.path ?? request.path}`;
    const impact = { ...findings, kind };
    if (/transient|cep/i.test(request.headers["x-cumulocity-processing-mode"] ?? "")) {
      impact.reversibility = "irreversible";
      impact.note = "In this processing mode the tenant passes it on without storing it";
    }
    return Object.fromEntries(Object.entries(impact).filter(([, value]) => value !== undefined)) as unknown as Impact;
  },

  async names(deviceIds, read) {
    const objects = [...await readObjects(read, deviceIds)];
    return new Map(objects.flatMap(([id, object]) => textAt(object, "name") ? [[id, String(object.name)]] : []));
  },

  inverse(request, impact, response) {
    if (impact.reversibility === "irreversible") return undefined;
    return WRITES.find(request)?.effect?.inverse?.(contextOf(request), impact, response);
  },

  affects(write, read) {
    const [written, shown] = [placeOf(write), placeOf(read)];
    if (written.area !== shown.area) return !!OBJECT_DELETIONS.find(write) && RECORD_AREAS.includes(shown.area);
    if (shown.id && UPDATES_BY_ID.find(write)) return shown.id === written.id;
    const isCreation = write.method === "POST" && segmentsOf(write.path).length === 2;
    if (!isCreation) return true;
    if (shown.id) return false;
    const device = deviceOf(requestJson(write));
    const asked = queryValue(read, "source") ?? queryValue(read, "deviceId");
    return !device || !asked || device === asked || read.query.some(([name]) => name.startsWith("withSource"));
  },
};
