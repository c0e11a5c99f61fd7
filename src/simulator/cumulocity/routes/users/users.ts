import type { JsonObject } from "../../../../core/mod.ts";
import { forbidden, requireRole } from "../../access.ts";
import { newUser } from "../../fleet/accounts.ts";
import { audit } from "../audit.ts";
import { applyChanges, bodyOf } from "../../body.ts";
import { type Call, jsonResponse, linkTo, mediaType, type Route, route } from "../../call.ts";
import { commaList, isOn, passes } from "../../parameters.ts";
import { duplicate, found, invalid } from "../../refusal.ts";
import { pageOf } from "../../paging.ts";
import type { Group, User } from "../../state.ts";

/** A route of user management. It needs READ or ADMIN by its method, and any tenant in its path must be the caller's. */
export function managed(operation: string, gives: string, handle: Route["handle"]): Route {
  return route(operation, gives, (call) => {
    requireRole(call, `ROLE_USER_MANAGEMENT_${operation.startsWith("GET") ? "READ" : "ADMIN"}`);
    if (operation.includes("{tenantId}") && call.params[0] !== call.state.tenantId) throw forbidden();
    return handle(call);
  });
}

export function userFor(call: Call, userName = call.params[1]): User {
  return found(call.state.users.get(userName), "user", userName);
}

export const roleView = (call: Call, name: string) => ({ id: name, name, self: linkTo(call, `/user/roles/${name}`) });

/** A user without secrets or permissions. */
function profileOf(call: Call, user: User): object {
  const { password: _, roles: _r, groups: _g, inventoryAssignments: _i, service: _s, totpSecret, ...profile } = user;
  return {
    ...profile,
    id: user.userName,
    self: linkTo(call, `/user/${call.state.tenantId}/users/${encodeURIComponent(user.userName)}`),
    twoFactorAuthenticationEnabled: Boolean(totpSecret),
  };
}

export const roleReference = (call: Call, name: string) => ({ role: roleView(call, name) });

export const groupsOf = ({ state }: Call, user: User) => state.groups.filter(({ id }) => user.groups.includes(id));

export function groupView(call: Call, group: Group): JsonObject {
  const self = linkTo(call, `/user/${call.state.tenantId}/groups/${group.id}`);
  const references = group.roles.map((name) => roleReference(call, name));
  return { ...group, self, roles: { self: `${self}/roles`, references }, users: { self: `${self}/users` } };
}

export function userView(call: Call, user: User): object {
  return {
    ...profileOf(call, user),
    groups: { references: groupsOf(call, user).map((group) => ({ group: groupView(call, group) })) },
    roles: { references: user.roles.map((name) => roleReference(call, name)) },
  };
}

function change(user: User, changes: JsonObject): User {
  if ("password" in changes && !/^[\x20-\xff]{8,32}$/.test(String(changes.password))) {
    throw invalid("A password must have 8 to 32 Latin-1 characters");
  }
  applyChanges(user, changes, "userName", "roles", "groups", "inventoryAssignments", "totpSecret", "service");
  return user;
}

function findUsers(call: Call): User[] {
  const [start, part] = [call.query.get("username") ?? "", call.query.get("usernameContains") ?? ""];
  const groups = commaList(call, "groups");
  return [...call.state.users.values()].filter(({ userName, service, ...user }) =>
    !service && userName.startsWith("device_") === isOn(call, "onlyDevices") && userName.startsWith(start) &&
    userName.includes(part) && passes(call, "owner", user.owner) &&
    (groups?.some((id) => user.groups.includes(Number(id))) ?? true)
  );
}

export const USERS = "/user/{tenantId}/users";

export const userRoutes = [
  // Asked for as a user, the answer has no effective roles.
  route("GET /user/currentUser", "currentuser", (call) => {
    const { request, user, roles } = call;
    if (request.headers.get("accept")?.startsWith(mediaType("user"))) {
      if (user.service) throw forbidden();
      return jsonResponse("user", userView(call, user));
    }
    return { ...profileOf(call, user), effectiveRoles: [...roles].map((name) => roleView(call, name)) };
  }, ["user"]),
  managed(`GET ${USERS}`, "usercollection", (call) => {
    return pageOf(call, "users", findUsers(call), (user) => userView(call, user));
  }),
  managed(`POST ${USERS}`, "user", (call) => {
    const body = bodyOf(call, "userName");
    const userName = String(body.userName);
    if (/[\s/\\+$:]/.test(userName)) throw invalid("A user name cannot hold whitespace, slashes, +, $ or :");
    if (call.state.users.has(userName)) throw duplicate("user", userName);
    const user = change(newUser(userName, crypto.randomUUID()), body);
    call.state.users.set(userName, user);
    audit(call, "User", "User created", userName);
    return userView(call, user);
  }),
  managed(`GET ${USERS}/{userId}`, "user", (call) => userView(call, userFor(call))),
  managed("GET /user/{tenantId}/userByName/{username}", "user", (call) => userView(call, userFor(call))),
  managed(`PUT ${USERS}/{userId}`, "user", (call) => {
    const user = change(userFor(call), bodyOf(call));
    audit(call, "User", "User updated", user.userName);
    return userView(call, user);
  }),
  managed(`DELETE ${USERS}/{userId}`, "*", (call) => {
    call.state.users.delete(userFor(call).userName);
    audit(call, "User", "User deleted", call.params[1]);
  }),
];
