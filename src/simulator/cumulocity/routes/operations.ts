import { isObject, type JsonObject } from "../../../core/mod.ts";
import { mayEverywhere, type Permission, requireAccess, visibility } from "../access.ts";
import { audit } from "./audit.ts";
import { applyChanges, bodyOf, oneOf } from "../body.ts";
import { type Call, isStored, linkTo, route } from "../call.ts";
import { isOn, isWithin, passes, periodOf } from "../parameters.ts";
import { byId, invalid } from "../refusal.ts";
import { pageOf } from "../paging.ts";
import { iso, type ManagedObject, type Operation, removeWhere, type TenantState } from "../state.ts";

const STATUSES = ["PENDING", "EXECUTING", "SUCCESSFUL", "FAILED"];

export function hasAgent({ hierarchy, managedObjects }: TenantState, deviceId: string): boolean {
  return hierarchy.lineageOf(deviceId, ["childDevices"]).values()
    .some((id) => "com_cumulocity_model_Agent" in (managedObjects.get(id) ?? {}));
}

/** Queues an operation. A device that is not available never picks it up. */
export function queueOperation(call: Call, deviceId: string, fields: JsonObject): Operation {
  const { state, quirks } = call;
  const operation = { ...fields, id: state.nextId(), deviceId, status: "PENDING", creationTime: iso(state.now()) };
  if (isStored(call)) state.operations.push(operation);
  audit(call, "Operation", "Operation created", operation.id);
  call.later(quirks.operationDelayMs / 2, () => {
    const device = state.managedObjects.get(deviceId);
    const isWaiting = operation.status === "PENDING" && state.operations.lastIndexOf(operation) >= 0;
    if (!isWaiting || device?.c8y_Availability?.status !== "AVAILABLE") return;
    operation.status = "EXECUTING";
    call.later(quirks.operationDelayMs / 2, () => carryOut(operation, device));
  });
  return operation;
}

function carryOut(operation: Operation, device: ManagedObject): void {
  if (operation.status !== "EXECUTING") return;
  if (!device.c8y_SupportedOperations?.some((command) => command in operation)) {
    Object.assign(operation, { status: "FAILED", failureReason: "The device does not support this operation" });
    return;
  }
  const { c8y_Firmware, c8y_Configuration, c8y_Command } = operation;
  if (isObject(c8y_Firmware)) device.c8y_Firmware = { ...c8y_Firmware };
  if (isObject(c8y_Configuration)) device.c8y_Configuration = { ...c8y_Configuration };
  if (isObject(c8y_Command)) operation.c8y_Command = { ...c8y_Command, result: "OK" };
  operation.status = "SUCCESSFUL";
}

/** The filters that the list and the delete share. */
function operationFilter(call: Call): (operation: Operation) => boolean {
  const [agentId, status] = [call.query.get("agentId"), call.query.get("status")];
  if (status) oneOf(status, "status", STATUSES);
  const served = agentId ? call.state.hierarchy.subtreeOf(agentId, ["childDevices"]) : undefined;
  const period = periodOf(call);
  return (operation) =>
    passes(call, "deviceId", operation.deviceId) && passes(call, "status", operation.status) &&
    (served?.has(operation.deviceId) ?? true) && isWithin(period, operation.creationTime);
}

function operationFor(call: Call, permission: Permission): Operation {
  const operation = byId(call.state.operations, "devicecontrol", call.params[0]);
  requireAccess(call, permission, "OPERATION", operation.deviceId, operation);
  return operation;
}

const view = (call: Call, operation: Operation) => ({
  ...operation,
  self: linkTo(call, `/devicecontrol/operations/${operation.id}`),
  deviceName: call.state.managedObjects.get(operation.deviceId)?.name,
});

export const operationRoutes = [
  route("GET /devicecontrol/operations", "operationcollection", (call) => {
    const fragment = call.query.get("fragmentType");
    const operations = call.state.operations.filter(operationFilter(call)).filter((operation) =>
      (!fragment || fragment in operation) && passes(call, "bulkOperationId", operation.bulkOperationId)
    );
    const items = periodOf(call) && isOn(call, "revert") ? operations.reverse() : operations;
    const visible = visibility<Operation>(call, "OPERATION", ({ deviceId }) => deviceId);
    return pageOf(call, "operations", items, (operation) => view(call, operation), { visible });
  }),
  route("POST /devicecontrol/operations", "operation", (call) => {
    const body = bodyOf(call, "deviceId");
    const deviceId = String(body.deviceId);
    requireAccess(call, "ADMIN", "OPERATION", deviceId, body);
    if (!hasAgent(call.state, deviceId)) throw invalid(`No agent was found for the device ${deviceId}`);
    if (Object.keys(body).every((name) => name === "deviceId" || name === "description")) {
      throw invalid("An operation needs at least one fragment");
    }
    return view(call, queueOperation(call, deviceId, body));
  }),
  // The platform asks for no filter here.
  route("DELETE /devicecontrol/operations", "*", (call) => {
    if (!mayEverywhere(call, "ADMIN", "OPERATION")) {
      requireAccess(call, "ADMIN", "OPERATION", call.query.get("deviceId") ?? "");
    }
    removeWhere(call.state.operations, operationFilter(call));
  }),
  route("GET /devicecontrol/operations/{id}", "operation", (call) => view(call, operationFor(call, "READ"))),
  route("PUT /devicecontrol/operations/{id}", "operation", (call) => {
    const operation = operationFor(call, "ADMIN");
    const changes = bodyOf(call, "status");
    oneOf(changes.status, "status", STATUSES);
    applyChanges(operation, changes, "deviceId", "bulkOperationId");
    audit(call, "Operation", "Operation updated", operation.id);
    return view(call, operation);
  }),
];
