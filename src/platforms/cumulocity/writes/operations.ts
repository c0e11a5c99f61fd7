import { isObject, jsonBody, type JsonObject } from "../../../core/mod.ts";
import { fieldChanges, withoutFields } from "../../shared/changes.ts";
import type { Read } from "../../platform.ts";
import { textAt } from "../routes.ts";
import { createdId, type Effect, type Findings } from "./effect.ts";
import { count, membersOf } from "./reach.ts";

const OPERATIONS = "/devicecontrol/operations";

const COMMANDS = new Map(Object.entries({
  c8y_Restart: "Restart device",
  c8y_Command: "Run shell command on device",
  c8y_Configuration: "Change device configuration",
  c8y_DownloadConfigFile: "Change device configuration",
  c8y_Firmware: "Install firmware",
  c8y_SoftwareList: "Change device software",
  c8y_SoftwareUpdate: "Change device software",
  c8y_DeviceProfile: "Apply device profile",
  c8y_LogfileRequest: "Request log file",
  c8y_Relay: "Switch relay",
  c8y_RelayArray: "Switch relay",
}));

/** The description is left out: it is the agent's own account, and the device does not act on it. */
function commandOf(operation: JsonObject): Pick<Findings, "kind" | "changes"> {
  const changes = fieldChanges(withoutFields(operation, ["deviceId", "description"]));
  // A familiar name must not cover for a second command beside it.
  const kind = changes.length === 1 ? COMMANDS.get(changes[0]!.field) : undefined;
  return { kind, changes };
}

export const sendOperation: Effect = {
  inspect: ({ body }) => ({ ...commandOf(body), deviceId: textAt(body, "deviceId"), reversibility: "cancellable" }),
  inverse(_write, _impact, response) {
    const id = createdId(response);
    if (!id) return undefined;
    const path = `${OPERATIONS}/${encodeURIComponent(id)}`;
    return {
      calls: [{ method: "PUT", path, body: jsonBody({ status: "FAILED", failureReason: "Cancelled by undo" }) }],
      left: { read: { path }, fields: { status: "PENDING" } },
    };
  },
};

async function inspectBulk(bulk: JsonObject, read: Read): Promise<Omit<Findings, "reversibility">> {
  const [groupId, failedParentId] = [textAt(bulk, "groupId"), textAt(bulk, "failedParentId")];
  const { kind, changes = [] } = commandOf(isObject(bulk.operationPrototype) ? bulk.operationPrototype : {});
  let devices = null;
  let members;
  if (groupId) ({ count: devices, members } = await membersOf(read, groupId));
  else if (failedParentId) {
    devices = await count(read, OPERATIONS, [["bulkOperationId", failedParentId], ["status", "FAILED"]]);
  }
  return {
    kind: kind && `Bulk operation: ${kind.toLowerCase()}`,
    deviceId: groupId,
    changes: [...changes, ...fieldChanges(withoutFields(bulk, ["groupId", "operationPrototype", "note"]))],
    reach: { devices },
    members,
  };
}

export const sendBulkOperation: Effect = {
  inspect: async ({ body }, read) => ({
    ...await inspectBulk(body, read),
    reversibility: "cancellable",
    note: "Cancelling spares only the devices that it has not reached yet",
  }),
  inverse({ request }, _impact, response) {
    const id = createdId(response);
    return id ? { calls: [{ method: "DELETE", path: `${request.path}/${encodeURIComponent(id)}` }] } : undefined;
  },
};

export const changeBulkOperation: Effect = {
  async inspect({ request, body }, read) {
    const present = await read({ path: request.path });
    const before = isObject(present) ? present : {};
    const { deviceId, reach } = await inspectBulk({ ...before, ...body }, read);
    return {
      deviceId,
      reach,
      detail: request.path,
      changes: fieldChanges(body, before),
      reversibility: "irreversible",
    };
  },
};
