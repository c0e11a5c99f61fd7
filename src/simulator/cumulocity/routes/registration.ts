/** Registering devices: one by one, or from a CSV file. */

import { type Permission, requireRole } from "../access.ts";
import { bodyOf } from "../body.ts";
import { type Call, route } from "../call.ts";
import { newUser } from "../fleet/accounts.ts";
import { withExternalId } from "../lookup.ts";
import { pageOf } from "../paging.ts";
import { byId, invalid } from "../refusal.ts";
import type { ManagedObject, TenantState } from "../state.ts";
import { formOf } from "./binaries.ts";
import { createObject } from "./inventory.ts";

type Row = Record<string, string | undefined>;

async function rowsOf(call: Call): Promise<Row[]> {
  const file = (await formOf(call))?.get("file");
  if (!file) throw invalid("The part file is required");
  const text = await new Response(file).text();
  const { parse } = await import("csv-parse/sync");
  const delimiter = /^[^\r\n]*?([\t;,])/.exec(text)?.[1] ?? ",";
  const rows = parse<Row>(text, { delimiter, columns: true, skip_empty_lines: true, relax_column_count: true });
  if (!rows[0] || !("ID" in rows[0])) throw invalid("The file needs a column ID, and at least one row");
  return rows;
}

function problemWith({ ID, CREDENTIALS = "", AUTH_TYPE }: Row, seen: Set<string>): string | undefined {
  if (!ID || /[\s/+$:]/.test(ID)) return "The ID is not valid";
  if (seen.has(ID)) return "The ID is repeated in the file";
  const needsPassword = AUTH_TYPE !== "CERTIFICATES";
  if (needsPassword && !/^.{8,32}$/.test(CREDENTIALS)) return "The password must have 8 to 32 characters";
}

/** Finds or creates each group of a path such as `Lyon plant/Lyon line 1`, and gives the last. */
function groupAt(call: Call, path: string): ManagedObject | undefined {
  const { managedObjects, hierarchy } = call.state;
  return path.split("/").filter(Boolean).reduce<ManagedObject | undefined>((parent, name) => {
    const type = parent ? "c8y_DeviceSubgroup" : "c8y_DeviceGroup";
    const candidates = parent ? hierarchy.childrenOf(parent.id, "childAssets").values() : managedObjects.keys();
    const known = candidates.map((id) => managedObjects.get(id)!)
      .find((object) => object.name === name && object.type === type);
    const group = known ?? createObject(call, { name, type, c8y_IsDeviceGroup: {} });
    if (parent) hierarchy.link(parent.id, "childAssets", group.id);
    return group;
  }, undefined);
}

function addDevice(call: Call, row: Row, group: ManagedObject | undefined): void {
  const { id } = createObject(call, {
    name: row.NAME || `Device ${row.ID}`,
    type: row.TYPE || null,
    owner: `device_${row.ID}`,
    c8y_IsDevice: {},
    c8y_Mobile: row.ICCID ? { iccid: row.ICCID } : null,
    com_cumulocity_model_Agent: row["com_cumulocity_model_Agent.active"] === "true" ? { active: true } : null,
    externalIds: [{ type: row.IDTYPE || "c8y_Serial", externalId: row.ID }],
  });
  if (group) call.state.hierarchy.link(group.id, "childAssets", id);
}

/** Answers 201 however many rows fail. A known ID gets the row's password. */
async function register(call: Call): Promise<object> {
  const { users, externalIds } = call.state;
  requireRole(call, "ROLE_DEVICE_CONTROL_ADMIN");
  const rows = await rowsOf(call);
  const seen = new Set<string>();
  const groups = new Map<string, ManagedObject | undefined>();
  const [failedCreationList, credentialUpdatedList]: [object[], object[]] = [[], []];
  for (const row of rows) {
    const { ID: deviceId = "", CREDENTIALS = "", IDTYPE, PATH = "" } = row;
    const failureReason = problemWith(row, seen);
    if (failureReason) {
      const line = `DeviceInfo{id='${deviceId}', credentials='${CREDENTIALS}', tenant='${call.state.tenantId}'}`;
      failedCreationList.push({ bulkNewDeviceStatus: "FAILED", deviceId, failureReason, line });
      continue;
    }
    seen.add(deviceId);
    users.set(`device_${deviceId}`, newUser(`device_${deviceId}`, CREDENTIALS || crypto.randomUUID()));
    if (withExternalId(externalIds, deviceId).some(({ type }) => type === (IDTYPE || "c8y_Serial"))) {
      credentialUpdatedList.push({ bulkNewDeviceStatus: "CREDENTIAL_UPDATED", deviceId });
    } else addDevice(call, row, groups.getOrInsertComputed(PATH, () => groupAt(call, PATH)));
  }
  return {
    numberOfAll: rows.length,
    numberOfCreated: seen.size - credentialUpdatedList.length,
    numberOfFailed: failedCreationList.length,
    numberOfSuccessful: seen.size,
    credentialUpdatedList,
    failedCreationList,
  };
}

function deviceRequests(call: Call, permission: Permission): TenantState["deviceRequests"] {
  requireRole(call, `ROLE_DEVICE_CONTROL_${permission}`);
  return call.state.deviceRequests;
}

const deviceRequest = (call: Call, permission: Permission) =>
  byId(deviceRequests(call, permission), "devicecontrol", call.params[0]);

const REQUESTS = "/devicecontrol/newDeviceRequests";

export const registrationRoutes = [
  route(`GET ${REQUESTS}`, "newdevicerequestcollection", (call) => {
    return pageOf(call, "newDeviceRequests", deviceRequests(call, "READ"), (request) => request);
  }),
  route(`POST ${REQUESTS}`, "newdevicerequest", (call) => {
    const body = bodyOf(call, "id");
    const request = { ...body, id: String(body.id), status: "WAITING_FOR_CONNECTION" };
    deviceRequests(call, "ADMIN").push(request);
    return request;
  }),
  route(`GET ${REQUESTS}/{id}`, "newdevicerequest", (call) => deviceRequest(call, "READ")),
  route(`PUT ${REQUESTS}/{id}`, "newdevicerequest", (call) => {
    return Object.assign(deviceRequest(call, "ADMIN"), { status: bodyOf(call, "status").status });
  }),
  route("POST /devicecontrol/bulkNewDeviceRequests", "bulknewdevicerequest", register, ["*"]),
];
