import { type ApiRequest, jsonBody, queryValue, responseJson } from "../../core/mod.ts";
import { bodyOf, objectAt, textAt } from "../shared/values.ts";
import type { Read, Writes } from "../platform.ts";
import { commandIdIn, commandKind } from "./commands.ts";
import { type Findings, labelOf, partsOf, readEntity, withPlainScale } from "./entities.ts";
import { isEnveloped } from "./envelope.ts";
import { MANAGER } from "./paths.ts";
import { inspectCommand } from "./points.ts";
import { deviceIn } from "./requests.ts";
import { inspectUpdate, inverseOfUpdate } from "./updates.ts";

/** A plan shows the request itself where a step lists no changes. */
const AS_SENT: Findings = { reversibility: "irreversible" };

async function inspectDeletion(request: ApiRequest, read: Read): Promise<Findings> {
  const id = queryValue(request, "id");
  if (!id) return AS_SENT;
  const detail = labelOf(await readEntity(read, partsOf(request).entity, id), id);
  return { detail, subject: /^\d+$/.test(id) ? { name: detail } : undefined, reversibility: "irreversible" };
}

const INSPECTIONS = new Map<string, typeof inspectUpdate>([["update", inspectUpdate], ["delete", inspectDeletion]]);

export const writes: Writes = {
  standIn(request, id, operation) {
    if (isEnveloped(operation)) {
      // Generation A answers an addition with no data, so there is no id to build on.
      return { status: 200, body: commandKind(request) ? id : null };
    }
    if (commandKind(request)) return { status: 202, body: { commandId: id } };
    if (request.method === "DELETE") return { status: 204 };
    return { status: 200, body: { ...bodyOf(request), ...(partsOf(request).action === "add" && { id }) } };
  },

  createdId(response) {
    return textAt(responseJson(response), "id") ?? commandIdIn(response)?.match(/^[\da-f-]{16,}$/i)?.[0];
  },

  async inspect(request, read, operation) {
    const command = commandKind(request);
    const inspect = command ? inspectCommand : INSPECTIONS.get(partsOf(request).action);
    const kind = command ?? (operation?.summary || `${request.method} ${request.path}`);
    return { ...await inspect?.(request, read, operation) ?? AS_SENT, kind, deviceId: deviceIn(request) };
  },

  async names(deviceIds, read) {
    const ids = deviceIds.filter((id) => /^\d+$/.test(id));
    const call = { method: "POST", path: `${MANAGER}/device/list_by_ids`, body: jsonBody(ids) };
    const found = ids.length > 0 ? await read(call) : undefined;
    const devices = typeof found === "object" ? Object.values(found ?? {}) : [];
    return new Map(devices.map((device) => [textAt(device, "id") ?? "", textAt(device, "deviceName") ?? ""]));
  },

  inverse: (request, impact) => partsOf(request).action === "update" ? inverseOfUpdate(request, impact) : undefined,

  asTaken: (_write, object) => withPlainScale(objectAt(object)),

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
