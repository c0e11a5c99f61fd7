import type { JsonObject } from "../../../core/mod.ts";
import { type Permission, requireRole } from "../access.ts";
import { audit } from "./audit.ts";
import { bodyOf, requireFields } from "../body.ts";
import { type Call, linkTo, nextNumber, route } from "../call.ts";
import { lookupBy } from "../lookup.ts";
import { parseTime } from "../parameters.ts";
import { byId, invalid } from "../refusal.ts";
import { hasAgent, queueOperation } from "./operations.ts";
import { pageOf } from "../paging.ts";
import type { BulkOperation, Operation } from "../state.ts";

function bulkOperationsFor(call: Call, permission: Permission): BulkOperation[] {
  requireRole(call, `ROLE_BULK_OPERATION_${permission}`);
  return call.state.bulkOperations;
}

const bulkOperationFor = (call: Call, permission: Permission) =>
  byId(bulkOperationsFor(call, permission), "devicecontrol", call.params[0]);

const ofBulk = lookupBy<Operation>(({ bulkOperationId }) => bulkOperationId);
const operationsOf = ({ state }: Call, id: number) => ofBulk(state.operations, id);

/** The devices of the group and its subgroups, or those on which an earlier bulk operation failed. */
function targetsOf(call: Call, { groupId, failedParentId }: JsonObject): string[] {
  const { state } = call;
  if (Boolean(groupId) === Boolean(failedParentId)) throw invalid("Give either groupId or failedParentId");
  if (failedParentId) {
    const failed = operationsOf(call, Number(failedParentId)).filter(({ status }) => status === "FAILED");
    return failed.map(({ deviceId }) => deviceId);
  }
  if (!state.managedObjects.has(String(groupId))) throw invalid(`The group ${groupId} does not exist`);
  return [...state.hierarchy.subtreeOf(String(groupId), ["childAssets"])].filter((id) => hasAgent(state, id));
}

function schedule(call: Call, body: JsonObject, targets: string[]): BulkOperation {
  const { state } = call;
  const { startDate, creationRamp, operationPrototype } = body;
  const startMs = parseTime(startDate);
  if (typeof creationRamp !== "number" || creationRamp < 0) throw invalid("The creationRamp must be a number");
  const bulk: BulkOperation = {
    ...body,
    id: nextNumber(state.bulkOperations),
    startDate: String(startDate),
    creationRamp,
    operationPrototype: requireFields(operationPrototype),
    status: "ACTIVE",
    deviceIds: targets,
  };
  state.bulkOperations.push(bulk);
  audit(call, "BulkOperation", "Bulk operation created", String(bulk.id));

  const reach = (index: number) => {
    if (bulk.status === "DELETED") return;
    const deviceId = targets[index];
    if (deviceId) queueOperation(call, deviceId, { ...bulk.operationPrototype, bulkOperationId: bulk.id });
    bulk.status = index + 1 < targets.length ? "IN_PROGRESS" : "COMPLETED";
    if (bulk.status === "IN_PROGRESS") call.later(creationRamp * 1000, () => reach(index + 1));
  };
  call.later(startMs - state.now(), () => reach(0));
  return bulk;
}

function view(call: Call, { deviceIds, ...bulk }: BulkOperation): JsonObject {
  const operations = operationsOf(call, bulk.id);
  const [pending = 0, executing = 0, successful = 0, failed = 0] = ["PENDING", "EXECUTING", "SUCCESSFUL", "FAILED"]
    .map((status) => operations.filter((operation) => operation.status === status).length);
  const isOver = bulk.status === "COMPLETED" && pending + executing === 0;
  const [good, bad] = isOver ? ["SUCCESSFUL", "FAILED"] : ["EXECUTING", "EXECUTING_WITH_ERRORS"];
  return {
    ...bulk,
    self: linkTo(call, `/devicecontrol/bulkoperations/${bulk.id}`),
    generalStatus: { ACTIVE: "SCHEDULED", DELETED: "CANCELED" }[bulk.status] ?? (failed > 0 ? bad : good),
    progress: { all: deviceIds.length, pending, executing, successful, failed },
  };
}

const PATH = "/devicecontrol/bulkoperations";

export const bulkOperationRoutes = [
  route(`GET ${PATH}`, "bulkoperationcollection", (call) => {
    const statuses = call.query.getAll("generalStatus");
    const views = bulkOperationsFor(call, "READ").values().map((bulk) => view(call, bulk))
      .filter(({ generalStatus }) => statuses.length === 0 || statuses.includes(String(generalStatus)));
    return pageOf(call, "bulkOperations", views, (shown) => shown);
  }),
  route(`POST ${PATH}`, "bulkoperation", (call) => {
    requireRole(call, "ROLE_BULK_OPERATION_ADMIN");
    const body = bodyOf(call, "startDate", "creationRamp", "operationPrototype");
    return view(call, schedule(call, body, targetsOf(call, body)));
  }),
  route(`GET ${PATH}/{id}`, "bulkoperation", (call) => view(call, bulkOperationFor(call, "READ"))),
  // The devices not yet reached move to a bulk operation with a new id.
  route(`PUT ${PATH}/{id}`, "bulkoperation", (call) => {
    const old = bulkOperationFor(call, "ADMIN");
    if (!["ACTIVE", "IN_PROGRESS"].includes(old.status)) throw invalid("The bulk operation has ended");
    const reached = new Set(operationsOf(call, old.id).map(({ deviceId }) => deviceId));
    const successor = schedule(call, { ...old, ...bodyOf(call) }, old.deviceIds.filter((id) => !reached.has(id)));
    old.status = "DELETED";
    return view(call, successor);
  }),
  route(`DELETE ${PATH}/{id}`, "*", (call) => {
    const bulk = bulkOperationFor(call, "ADMIN");
    if (bulk.status === "COMPLETED") throw invalid("The bulk operation has ended");
    bulk.status = "DELETED";
    audit(call, "BulkOperation", "Bulk operation cancelled", call.params[0]);
  }),
];
