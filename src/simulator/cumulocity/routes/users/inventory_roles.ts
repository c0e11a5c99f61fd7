import type { JsonObject } from "../../../../core/mod.ts";
import { audit } from "../audit.ts";
import { bodyOf, listIn, requireFields } from "../../body.ts";
import { type Call, jsonResponse, linkTo, nextNumber } from "../../call.ts";
import { byId, found } from "../../refusal.ts";
import { pageOf } from "../../paging.ts";
import { type InventoryRole, removeWhere, type User } from "../../state.ts";
import { managed, userFor, USERS } from "./users.ts";

const ROLES = "/user/inventoryroles";
const ASSIGNMENTS = `${USERS}/{userId}/roles/inventory`;

const roleFor = (call: Call) => byId(call.state.inventoryRoles, "user", call.params[0]);
const view = (call: Call, role: InventoryRole) => ({ ...role, self: linkTo(call, `${ROLES}/${role.id}`) });

/** A body without permissions means none, even in a PUT. */
function permissionsIn(body: JsonObject): InventoryRole["permissions"] {
  return (body.permissions ? listIn(body, "permissions") : []).map((entry) => {
    const { scope, permission, type = "*" } = requireFields(entry, "scope", "permission");
    return { scope: String(scope), permission: String(permission), type: String(type) };
  });
}

function assignmentView(call: Call, assignment: User["inventoryAssignments"][number]): object {
  const roles = call.state.inventoryRoles.filter(({ id }) => assignment.roles.includes(id));
  return { ...assignment, roles: roles.map((role) => view(call, role)) };
}

export const inventoryRoleRoutes = [
  managed(`GET ${ROLES}`, "inventoryrolecollection", (call) => {
    return pageOf(call, "roles", call.state.inventoryRoles, (role) => view(call, role), { alwaysCounted: true });
  }),
  managed(`POST ${ROLES}`, "inventoryrole", (call) => {
    const { inventoryRoles } = call.state;
    const body = bodyOf(call, "name");
    const role = { ...body, id: nextNumber(inventoryRoles), name: String(body.name), permissions: permissionsIn(body) };
    inventoryRoles.push(role);
    audit(call, "InventoryRole", "Inventory role created", String(role.id));
    return view(call, role);
  }),
  managed(`GET ${ROLES}/{id}`, "inventoryrole", (call) => view(call, roleFor(call))),
  managed(`PUT ${ROLES}/{id}`, "inventoryrole", (call) => {
    const [role, body] = [roleFor(call), bodyOf(call)];
    Object.assign(role, body, { id: role.id, permissions: permissionsIn(body) });
    audit(call, "InventoryRole", "Inventory role updated", call.params[0]);
    return view(call, role);
  }),
  managed(`DELETE ${ROLES}/{id}`, "*", (call) => {
    const doomed = roleFor(call);
    removeWhere(call.state.inventoryRoles, (role) => role === doomed);
    audit(call, "InventoryRole", "Inventory role deleted", call.params[0]);
  }),

  managed(`GET ${ASSIGNMENTS}`, "inventoryassignmentcollection", (call) => ({
    self: linkTo(call, call.request.path),
    inventoryAssignments: userFor(call).inventoryAssignments.map((assignment) => assignmentView(call, assignment)),
  })),
  managed(`POST ${ASSIGNMENTS}`, "inventoryassignment", (call) => {
    const { inventoryRoles, managedObjects } = call.state;
    const [{ inventoryAssignments }, body] = [userFor(call), bodyOf(call, "managedObject")];
    const object = found(managedObjects.get(String(body.managedObject)), "inventory", String(body.managedObject));
    const roles = listIn(body, "roles").map((entry) => {
      const { id, name } = requireFields(entry);
      return found(inventoryRoles.find((role) => role.id === id || role.name === name), "user", String(id ?? name)).id;
    });
    const assignment = { id: nextNumber(inventoryAssignments), managedObject: object.id, roles };
    inventoryAssignments.push(assignment);
    audit(call, "User", "Inventory role assigned", call.params[1]);
    return jsonResponse("inventoryassignment", assignmentView(call, assignment));
  }),
  managed(`DELETE ${ASSIGNMENTS}/{id}`, "*", (call) => {
    const { inventoryAssignments } = userFor(call);
    const doomed = byId(inventoryAssignments, "user", call.params[2]);
    removeWhere(inventoryAssignments, (assignment) => assignment === doomed);
    audit(call, "User", "Inventory role taken away", call.params[1]);
  }),
];
