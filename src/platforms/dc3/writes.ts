import { type ApiCall, type ApiRequest, isObject, jsonBody, type JsonObject } from "../../core/mod.ts";
import { queryValue, responseJson } from "../../core/mod.ts";
import { differs, fieldChanges, valuesBefore, withoutFields } from "../shared/changes.ts";
import { bodyOf, textAt, valueAt } from "../shared/values.ts";
import type { Impact, Read, Writes } from "../platform.ts";
import { commandIdIn, commandKind } from "./commands.ts";
import { isEnveloped } from "./envelope.ts";
import { API, MANAGER, routeOf } from "./paths.ts";
import { deviceIn } from "./requests.ts";

/** What DC3 keeps up by itself. */
const BOOKKEEPING = "id tenantId version signature creatorId creatorName createTime operatorId operatorName operateTime"
  .split(" ");

type Findings = Omit<Impact, "kind" | "deviceId">;

/** Such as `manager/device` and `update`. */
function partsOf({ path }: ApiRequest): { entity: string; action: string } {
  const [, entity = "", action = ""] = /^(.*)\/(.*)$/.exec(routeOf(path)) ?? [];
  return { entity, action };
}

const lookUp = (entity: string, id: string): ApiCall => ({ path: `${API}/${entity}/get_by_id`, query: { id } });

async function readEntity(read: Read, entity: string, id: string | undefined): Promise<JsonObject | undefined> {
  const found = id && /^\d+$/.test(id) ? await read(lookUp(entity, id)) : undefined;
  return isObject(found) ? found : undefined;
}

/** An entity's name is in a field such as `deviceName`. */
function labelOf(entity: JsonObject | undefined, id: string): string {
  const field = Object.keys(withoutFields(entity ?? {}, BOOKKEEPING)).find((name) => name.endsWith("Name"));
  return field ? `${textAt(entity, field)} (${id})` : id;
}

/** A plan shows the request itself where a step lists no changes. */
const AS_SENT: Findings = { reversibility: "irreversible" };

/** Leaves out the point's present value, which moves by itself and would make every plan look out of date. */
async function inspectCommand(request: ApiRequest, read: Read): Promise<Findings> {
  const body = bodyOf(request) ?? {};
  const entity = "pointId" in body ? "point" : "command";
  const id = textAt(body, `${entity}Id`);
  const target = await readEntity(read, `manager/${entity}`, id);
  const value = textAt(body, "value");
  const setting = value === undefined ? [] : ["to", JSON.stringify(value), textAt(target, "unit")];
  return {
    detail: id && [entity, labelOf(target, id), ...setting].filter(Boolean).join(" "),
    reversibility: "irreversible",
    note: "It reaches the device",
  };
}

async function inspectUpdate(request: ApiRequest, read: Read): Promise<Findings> {
  const body = bodyOf(request) ?? {};
  const id = textAt(body, "id");
  const stored = await readEntity(read, partsOf(request).entity, id);
  if (!id || !stored) return { ...AS_SENT, note: "Its present state could not be read" };
  const present = withoutFields(stored, BOOKKEEPING);
  const changes = fieldChanges(withoutFields(body, BOOKKEEPING), present);
  // Generation B refuses an update with an old version, even when the fields that it changes are as they were.
  const stamps = "version" in body && "version" in stored ? { version: stored.version } : undefined;
  const findings = { detail: labelOf(stored, id), changes, sends: "whole" as const, stamps };
  // DC3 does not say what an update does to a field that is left out or null, so only a swap of values is sure.
  const unsure = Object.keys(present).find((field) => present[field] !== null && !(field in body)) ??
    changes.find((change) => differs(change) && (change.before === undefined || change.after === null))?.field;
  if (!unsure) return { ...findings, reversibility: "reversible" };
  const note =
    `Only an update that swaps values in the whole object can be undone, and "${unsure}" is missing on one side`;
  return { ...findings, reversibility: "irreversible", note };
}

async function inspectDeletion(request: ApiRequest, read: Read): Promise<Findings> {
  const id = queryValue(request, "id");
  if (!id) return AS_SENT;
  const detail = labelOf(await readEntity(read, partsOf(request).entity, id), id);
  return { detail, subject: /^\d+$/.test(id) ? { name: detail } : undefined, reversibility: "irreversible" };
}

const INSPECTIONS = new Map([["update", inspectUpdate], ["delete", inspectDeletion]]);

export const writes: Writes = {
  standIn(request, id, operation) {
    if (isEnveloped(operation)) {
      // Generation A answers an addition with a message, so there is no id to build on.
      return { status: 200, body: commandKind(request) ? id : "Held for approval" };
    }
    if (commandKind(request)) return { status: 202, body: { commandId: id } };
    if (request.method === "DELETE") return { status: 204 };
    return { status: 200, body: { ...bodyOf(request), ...(partsOf(request).action === "add" && { id }) } };
  },

  createdId(response) {
    // Generation A answers a command with its id, and other writes with a message.
    const commandId = commandIdIn(response)?.match(/^[\da-f-]{16,}$/i)?.[0];
    return textAt(responseJson(response), "id") ?? commandId;
  },

  async inspect(request, read, operation) {
    const command = commandKind(request);
    const inspect = command ? inspectCommand : INSPECTIONS.get(partsOf(request).action);
    const kind = command ?? (operation?.summary || `${request.method} ${request.path}`);
    return { ...await inspect?.(request, read) ?? AS_SENT, kind, deviceId: deviceIn(request) };
  },

  async names(deviceIds, read) {
    const ids = deviceIds.filter((id) => /^\d+$/.test(id));
    const call = { method: "POST", path: `${MANAGER}/device/list_by_ids`, body: jsonBody(ids) };
    const found = ids.length > 0 ? await read(call) : undefined;
    const devices = typeof found === "object" ? Object.values(found ?? {}) : [];
    return new Map(devices.map((device) => [textAt(device, "id") ?? "", textAt(device, "deviceName") ?? ""]));
  },

  inverse(request, { changes = [], reversibility }, response) {
    const { entity, action } = partsOf(request);
    const body = bodyOf(request);
    if (action !== "update" || reversibility !== "reversible" || !body) return undefined;
    // Generation B takes an update only with the version that the last one left. A gives none, and needs none.
    const version = valueAt(responseJson(response), "version");
    const restored = jsonBody({ ...body, ...valuesBefore(changes), version });
    const fields = Object.fromEntries(changes.map(({ field, after }) => [field, after]));
    return {
      calls: [{ method: request.method, path: request.path, body: restored }],
      left: { read: lookUp(entity, textAt(body, "id")!), fields },
    };
  },

  isCommand: (request) => commandKind(request) !== undefined,

  targetOf(request) {
    const { entity, action } = partsOf(request);
    return action === "update" ? `${entity} ${textAt(bodyOf(request), "id")}` : undefined;
  },

  targetsIn(read) {
    const { entity, action } = partsOf(read);
    return /^(get|list)/.test(action) ? (object) => `${entity} ${textAt(object, "id")}` : undefined;
  },

  affects(write, read) {
    const [written, shown] = [partsOf(write).entity, partsOf(read).entity];
    if (commandKind(write)) return /^data\/(point_value|point_command_history|command_history)$/.test(shown);
    // A binding decides which entities a list by group or label holds.
    const isBound = written.endsWith("_bind") && ["groupId", "labelId"].some((name) => name in (bodyOf(read) ?? {}));
    return isBound || written === shown;
  },
};
