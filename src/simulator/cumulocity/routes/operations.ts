import type { JsonObject } from "../../../core/mod.ts";
import { mayEverywhere, type Permission, requireAccess, visibility } from "../access.ts";
import { audit } from "./audit.ts";
import { applyChanges, bodyOf, oneOf } from "../body.ts";
import { type Call, isStored, linkTo, route } from "../call.ts";
import { deliver } from "../devices/operations.ts";
import { ofDevice } from "../lookup.ts";
import { isOn, isWithin, passes, periodOf } from "../parameters.ts";
import { byId, invalid } from "../refusal.ts";
import { pageOf } from "../paging.ts";
import { iso, type Operation, removeWhere, type TenantState } from "../state.ts";

const STATUSES = ["PENDING", "EXECUTING", "SUCCESSFUL", "FAILED"];

export function hasAgent({ hierarchy, managedObjects }: TenantState, deviceId: string): boolean {
  return hierarchy.lineageOf(deviceId, ["childDevices"]).values()
    .some((id) => "com_cumulocity_model_Agent" in (managedObjects.get(id) ?? {}));
}

export function queueOperation(call: Call, deviceId: string, fields: JsonObject): Operation {
  const { state } = call;
  const operation = { ...fields, id: state.nextId(), deviceId, status: "PENDING", creationTime: iso(state.now()) };
  if (isStored(call)) state.operations.push(operation);
  audit(call, "Operation", "Operation created", operation.id);
  deliver(call, operation);
  return operation;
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
    const deviceId = call.query.get("deviceId");
    const all = deviceId ? ofDevice(call.state.operations, deviceId) : call.state.operations;
    const ordered = periodOf(call) && isOn(call, "revert") ? all.toReversed() : all;
    const items = ordered.values().filter(operationFilter(call)).filter((operation) =>
      (!fragment || fragment in operation) && passes(call, "bulkOperationId", operation.bulkOperationId)
    );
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
