import { type ApiCall, counted, isObject, jsonBody, type JsonObject } from "../../../core/mod.ts";
import { fieldChanges, withoutFields } from "../../shared/changes.ts";
import type { Inverse, Read, Writes } from "../../platform.ts";
import { countAt, listAt, objectAt, textAt } from "../../shared/values.ts";
import { MAX_PAGE_SIZE } from "../requests/collections.ts";
import { OBJECTS, OPERATIONS } from "../routes.ts";
import { createdId, type Effect, type Findings } from "./effect.ts";
import { count, membersOf } from "./reach.ts";
import { stateRead } from "./updates.ts";

const COMMANDS = new Map(Object.entries({
  c8y_Restart: "Restart device",
  c8y_Command: "Run shell command on device",
  c8y_Configuration: "Change device configuration",
  c8y_DownloadConfigFile: "Change device configuration",
  c8y_Firmware: "Install firmware",
  c8y_SoftwareList: "Replace all software on device",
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

export const withdrawal = (id: string, failureReason = "Cancelled by undo"): ApiCall => ({
  method: "PUT",
  path: `${OPERATIONS}/${encodeURIComponent(id)}`,
  body: jsonBody({ status: "FAILED", failureReason }),
});

/** Cancelling a bulk operation only stops it from creating more operations, so those that wait are withdrawn too. */
export const refineUndo: Writes["refineUndo"] = async ({ calls: [cancel] }, read) => {
  const bulkOperationId = /^\/devicecontrol\/bulkoperations\/(\d+)$/i.exec(cancel?.path ?? "")?.[1];
  const bulk = bulkOperationId && await read({ path: cancel!.path });
  if (!bulk) return undefined;
  const page = await read({ path: OPERATIONS, query: { bulkOperationId, status: "PENDING", pageSize: MAX_PAGE_SIZE } });
  const pending = (listAt(page, "operations") ?? []).flatMap((operation) => textAt(operation, "id") ?? []);
  const [waiting = 0, ...others] = ["pending", "executing", "successful"].map((name) =>
    countAt(bulk, "progress", name)
  );
  const reached = others.reduce((sum: number, count = 0) => sum + count, 0);
  const isCreating = ["ACTIVE", "IN_PROGRESS"].includes(textAt(bulk, "status") ?? "");
  const stays = [
    reached > 0 && `${counted(reached, "device")} had begun or finished it`,
    (waiting > pending.length || isCreating) &&
    "operations that are not among these steps stay pending: undo again afterwards",
  ].filter(Boolean).join("; ");
  return { calls: [...isCreating ? [cancel!] : [], ...pending.map((id) => withdrawal(id))], stays: stays || undefined };
};

const deviceRead = (id: string): ApiCall => stateRead("object", `${OBJECTS}/${id}`);

/** The device on which an operation installs firmware, and does nothing else. */
export function firmwareTarget(operation: JsonObject): string | undefined {
  const isFirmware = commandOf(operation).kind === COMMANDS.get("c8y_Firmware");
  return isFirmware ? textAt(operation, "deviceId")?.match(/^\d+$/)?.[0] : undefined;
}

function formerFirmware(operation: JsonObject, former: JsonObject): Inverse | string {
  const [name, version, url] = ["name", "version", "url"].map((field) => textAt(former, field));
  const [deviceId, value] = [firmwareTarget(operation)!, textAt(operation, "c8y_Firmware", "version")];
  if (!version || !url) return `the device had not said where to get its former firmware (${version ?? "unknown"})`;
  if (version === value) return { calls: [] };
  return {
    calls: [{ method: "POST", path: OPERATIONS, body: jsonBody({ deviceId, c8y_Firmware: { name, version, url } }) }],
    left: { read: deviceRead(deviceId), fields: {}, shows: { path: ["c8y_Firmware", "version"], value } },
  };
}

export const sendOperation: Effect = {
  async inspect({ body }, read) {
    const device = firmwareTarget(body);
    const former = device ? objectAt(await read(deviceRead(device)), "c8y_Firmware") : undefined;
    return { ...commandOf(body), deviceId: textAt(body, "deviceId"), former, reversibility: "cancellable" };
  },
  inverse({ body }, { former }, response) {
    const id = createdId(response);
    if (!id) return undefined;
    const call = withdrawal(id);
    const onceDone = former ? formerFirmware(body, former) : "the device has carried it out";
    return { calls: [call], left: { read: { path: call.path }, fields: { status: "PENDING" } }, onceDone };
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
