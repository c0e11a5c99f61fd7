import type { JsonObject } from "../../core/mod.ts";
import type { Call } from "./call.ts";
import { found, Refusal } from "./refusal.ts";
import type { ManagedObject, TenantState, User } from "./state.ts";

/** Each scope of an inventory role, and the area of the global permissions that cover it. */
const AREAS = {
  MANAGED_OBJECT: "INVENTORY",
  ALARM: "ALARM",
  EVENT: "EVENT",
  MEASUREMENT: "MEASUREMENT",
  OPERATION: "DEVICE_CONTROL",
  AUDIT: "AUDIT",
};

export type Scope = keyof typeof AREAS;
/** ADMIN does not include READ. */
export type Permission = "READ" | "ADMIN";

export function effectiveRoles(state: TenantState, user: User): Set<string> {
  const roles = new Set(user.roles);
  for (const group of state.groups) if (user.groups.includes(group.id)) group.roles.forEach((role) => roles.add(role));
  return roles;
}

export const forbidden = (): Refusal => new Refusal(403, "security/Forbidden", "Access is denied");

/** Refuses a user who has none of the roles. */
export function requireRole(call: Call, ...roles: string[]): void {
  if (!roles.some((role) => call.roles.has(role))) throw forbidden();
}

export function mayEverywhere(call: Call, permission: Permission, scope: Scope): boolean {
  return call.roles.has(`ROLE_${AREAS[scope]}_${permission}`);
}

/** By a global role, ownership or an inventory role. `record` matters to roles that are limited to a fragment. */
export function may(call: Call, permission: Permission, scope: Scope, objectId: string, record?: JsonObject): boolean {
  const { state, user } = call;
  if (mayEverywhere(call, permission, scope)) return true;
  const object = state.managedObjects.get(objectId);
  if (object?.owner === user.userName) return true;
  if (user.inventoryAssignments.length === 0) return false;
  const lineage = state.hierarchy.lineageOf(objectId);
  return user.inventoryAssignments.some((assignment) =>
    lineage.has(assignment.managedObject) &&
    state.inventoryRoles.some((role) =>
      assignment.roles.includes(role.id) && role.permissions.some((granted) =>
        [scope, "*"].includes(granted.scope) && [permission, "*"].includes(granted.permission) &&
        (granted.type === "*" || granted.type in (record ?? object ?? {}))
      )
    )
  );
}

export function requireAccess(...question: Parameters<typeof may>): void {
  if (!may(...question)) throw forbidden();
}

/** An unknown id is 404, and a hidden one 403. */
export function objectFor(call: Call, permission: Permission, id = call.params[0]): ManagedObject {
  const object = found(call.state.managedObjects.get(id), "inventory", id);
  requireAccess(call, permission, "MANAGED_OBJECT", id);
  return object;
}

/** What the user sees of a list, or `undefined` for all of it. Most lists are refused to a user with no role. */
export function visibility<T extends JsonObject>(
  call: Call,
  scope: Scope,
  objectIdOf: (record: T) => string,
): ((record: T) => boolean) | undefined {
  if (mayEverywhere(call, "READ", scope)) return undefined;
  const isOpenToAll = scope === "MANAGED_OBJECT" || scope === "AUDIT";
  if (!isOpenToAll && call.user.inventoryAssignments.length === 0) throw forbidden();
  return (record) => may(call, "READ", scope, objectIdOf(record), record);
}
