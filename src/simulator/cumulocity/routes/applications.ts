import { forbidden, requireRole } from "../access.ts";
import { type Call, route } from "../call.ts";
import { passes } from "../parameters.ts";
import { byId, found } from "../refusal.ts";
import { applicationView } from "./current.ts";
import { ownCategory, valuesIn } from "./options.ts";
import { pageOf } from "../paging.ts";
import type { Application, TenantState, User } from "../state.ts";

const PATH = "/application/applications";

export function userOfService(state: TenantState, application: string, kind: string): User | undefined {
  return state.users.values().find(({ service }) => service?.application === application && service.kind === kind);
}

function applicationsFor(call: Call): Application[] {
  requireRole(call, "ROLE_APPLICATION_MANAGEMENT_READ");
  return call.state.applications;
}

function list(call: Call, items: Application[], linkPath?: string): object {
  return pageOf(call, "applications", items, (item) => applicationView(call, item), { linkPath });
}

/** The name of the service whose bootstrap user is calling. */
function bootstrappedService({ user: { service } }: Call): string {
  if (service?.kind !== "bootstrap") throw forbidden();
  return service.application;
}

export const applicationRoutes = [
  route(`GET ${PATH}`, "applicationcollection", (call) => {
    const isThisTenant = ["tenant", "subscriber", "owner"].every((name) => passes(call, name, call.state.tenantId));
    const applications = applicationsFor(call)
      .filter(({ name, type }) => isThisTenant && passes(call, "name", name) && passes(call, "type", type));
    return list(call, applications);
  }),
  route(`GET ${PATH}/{id}`, "application", (call) => {
    return applicationView(call, byId(applicationsFor(call), "applications", call.params[0]));
  }),
  route(`GET ${PATH}/{id}/bootstrapUser`, "user", (call) => {
    requireRole(call, "ROLE_APPLICATION_MANAGEMENT_ADMIN");
    const { state } = call;
    const { id, name } = byId(state.applications, "applications", call.params[0]);
    const { userName, password } = found(userOfService(state, name, "bootstrap"), "applications", id);
    return { tenant: state.tenantId, name: userName, password };
  }),
  route(`GET ${PATH}ByName/{name}`, "applicationcollection", (call) => {
    return list(call, applicationsFor(call).filter(({ name }) => name === call.params[0]), PATH);
  }),
  ...["Tenant", "Owner"].map((relation) =>
    route(`GET ${PATH}By${relation}/{tenantId}`, "applicationcollection", (call) => {
      return list(call, applicationsFor(call).filter(() => call.params[0] === call.state.tenantId), PATH);
    })
  ),
  route(`GET ${PATH}ByUser/{username}`, "applicationcollection", (call) => {
    const isSelf = call.params[0] === call.user.userName;
    requireRole(call, isSelf ? "ROLE_USER_MANAGEMENT_OWN_READ" : "ROLE_USER_MANAGEMENT_READ");
    found(call.state.users.get(call.params[0]), "user", call.params[0]);
    return list(call, call.state.applications, PATH);
  }),

  route("GET /application/currentApplication", "application", (call) => {
    const own = bootstrappedService(call);
    return applicationView(call, found(call.state.applications.find(({ name }) => name === own), "applications", own));
  }),
  route("GET /application/currentApplication/subscriptions", "applicationusercollection", (call) => {
    const own = bootstrappedService(call);
    const users = call.neighbours.flatMap(({ state }) => {
      const user = userOfService(state, own, "service");
      return user ? { tenant: state.tenantId, name: user.userName, password: user.password } : [];
    });
    return { users };
  }),
  route("GET /application/currentApplication/settings", "option", (call) => {
    if (!call.user.service) throw forbidden();
    return valuesIn(call, ownCategory(call));
  }),
];
