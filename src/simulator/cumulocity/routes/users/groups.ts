/** Global roles, which the API calls groups, and permissions, which it calls roles. */

import { PLATFORM_ROLES } from "../../fleet/accounts.ts";
import { audit } from "../audit.ts";
import { applyChanges, bodyOf, referencedId } from "../../body.ts";
import { type Call, nextNumber } from "../../call.ts";
import { byId, duplicate, found } from "../../refusal.ts";
import { pageOf } from "../../paging.ts";
import { type Group, removeWhere } from "../../state.ts";
import { groupsOf, groupView, managed, roleReference, roleView, userFor, USERS, userView } from "./users.ts";

const GROUPS = "/user/{tenantId}/groups";

const groupFor = (call: Call) => byId(call.state.groups, "user", call.params[1]);

/** The platform's permissions, and those that subscribed services define. */
function allRoles({ state }: Call): string[] {
  return [...PLATFORM_ROLES, ...state.applications.flatMap(({ manifest }) => (manifest?.roles ?? []) as string[])];
}

const knownRole = (call: Call, name: string) => found(allRoles(call).find((role) => role === name), "user", name);

function countedPage<T>(call: Call, key: string, items: T[], render: (call: Call, item: T) => unknown): object {
  return pageOf(call, key, items, (item) => render(call, item), { alwaysCounted: true });
}

const permissionHolders = [
  { type: "Group", path: `${GROUPS}/{groupId}/roles`, holderFor: groupFor },
  { type: "User", path: `${USERS}/{userId}/roles`, holderFor: userFor },
];

export const groupRoutes = [
  managed("GET /user/roles", "rolecollection", (call) => countedPage(call, "roles", allRoles(call), roleView)),
  managed("GET /user/roles/{name}", "role", (call) => roleView(call, knownRole(call, call.params[0]))),

  managed(`GET ${GROUPS}`, "groupcollection", (call) => countedPage(call, "groups", call.state.groups, groupView)),
  managed(`POST ${GROUPS}`, "group", (call) => {
    const { groups } = call.state;
    const body = bodyOf(call, "name");
    const group: Group = { ...body, id: nextNumber(groups), name: String(body.name), roles: [] };
    if (groups.some(({ name }) => name === group.name)) throw duplicate("user", group.name);
    groups.push(group);
    audit(call, "Group", "Group created", String(group.id));
    return groupView(call, group);
  }),
  managed(`GET ${GROUPS}/{groupId}`, "group", (call) => groupView(call, groupFor(call))),
  managed("GET /user/{tenantId}/groupByName/{groupName}", "group", (call) => {
    const [, wanted] = call.params;
    return groupView(call, found(call.state.groups.find(({ name }) => name === wanted), "user", wanted));
  }),
  managed(`PUT ${GROUPS}/{groupId}`, "group", (call) => {
    applyChanges(groupFor(call), bodyOf(call), "roles", "users");
    audit(call, "Group", "Group updated", call.params[1]);
    return groupView(call, groupFor(call));
  }),
  managed(`DELETE ${GROUPS}/{groupId}`, "*", (call) => {
    const doomed = groupFor(call);
    removeWhere(call.state.groups, (group) => group === doomed);
    for (const user of call.state.users.values()) removeWhere(user.groups, (id) => id === doomed.id);
    audit(call, "Group", "Group deleted", call.params[1]);
  }),

  managed(`GET ${USERS}/{userId}/groups`, "groupreferencecollection", (call) => {
    const groups = groupsOf(call, userFor(call));
    return countedPage(call, "references", groups, (call, group) => ({ group: groupView(call, group) }));
  }),
  managed(`GET ${GROUPS}/{groupId}/users`, "userreferencecollection", (call) => {
    const { id } = groupFor(call);
    const members = call.state.users.values().filter(({ groups }) => groups.includes(id));
    return pageOf(call, "references", members, (user) => ({ user: userView(call, user) }));
  }),
  managed(`POST ${GROUPS}/{groupId}/users`, "userreference", (call) => {
    const [{ id }, user] = [groupFor(call), userFor(call, referencedId(bodyOf(call), "user"))];
    if (user.groups.includes(id)) throw duplicate("user", user.userName);
    user.groups.push(id);
    audit(call, "User", "User added to a group", user.userName);
    return { user: userView(call, user) };
  }),
  managed(`DELETE ${GROUPS}/{groupId}/users/{userId}`, "*", (call) => {
    const [group, user] = [groupFor(call), userFor(call, call.params[2])];
    removeWhere(user.groups, (id) => id === group.id);
    audit(call, "User", "User removed from a group", user.userName);
  }),

  managed(`GET ${GROUPS}/{groupId}/roles`, "rolereferencecollection", (call) => {
    return countedPage(call, "references", groupFor(call).roles, roleReference);
  }),
  ...permissionHolders.flatMap(({ type, path, holderFor }) => [
    managed(`POST ${path}`, "rolereference", (call) => {
      const [{ roles }, role] = [holderFor(call), knownRole(call, referencedId(bodyOf(call), "role"))];
      if (roles.includes(role)) throw duplicate("user", role);
      roles.push(role);
      audit(call, type, "Permission added", call.params[1]);
      return roleReference(call, role);
    }),
    managed(`DELETE ${path}/{roleId}`, "*", (call) => {
      const doomed = knownRole(call, call.params[2]);
      removeWhere(holderFor(call).roles, (role) => role === doomed);
      audit(call, type, "Permission removed", call.params[1]);
    }),
  ]),
];
