/** Who is calling, and on which tenant. */

import { type Call, emptyResponse, linkTo, route } from "./call.ts";
import { credentialOf } from "./login.ts";
import type { Application, User } from "./state.ts";

export const roleView = (call: Call, name: string) => ({ id: name, name, self: linkTo(call, `/user/roles/${name}`) });

/** A user without secrets or permissions. */
export function profileOf(call: Call, user: User): object {
  const { password: _, roles: _r, groups: _g, inventoryAssignments: _i, service: _s, totpSecret, ...profile } = user;
  return {
    ...profile,
    id: user.userName,
    self: linkTo(call, `/user/${call.state.tenantId}/users/${encodeURIComponent(user.userName)}`),
    twoFactorAuthenticationEnabled: Boolean(totpSecret),
  };
}

export function applicationView(call: Call, application: Application): object {
  const { tenantId } = call.state;
  return {
    availability: "PRIVATE",
    owner: { self: linkTo(call, `/tenant/tenants/${tenantId}`), tenant: { id: tenantId } },
    requiredRoles: application.manifest?.requiredRoles,
    roles: application.manifest?.roles,
    ...application,
    self: linkTo(call, `/application/applications/${application.id}`),
  };
}

export const currentRoutes = [
  route("GET /user/currentUser", "currentuser", (call) => ({
    ...profileOf(call, call.user),
    effectiveRoles: [...call.roles].map((name) => roleView(call, name)),
  })),
  route("GET /tenant/currentTenant", "currenttenant", (call) => ({
    self: linkTo(call, "/tenant/currentTenant"),
    name: call.state.tenantId,
    domainName: call.state.domain,
    allowCreateTenants: false,
    customProperties: {},
    parent: call.query.get("withParent") === "true" ? "management" : undefined,
    applications: {
      // It is not known whether the platform gives manifests here, so nothing may rely on them.
      references: call.state.applications.map((application) => ({
        application: applicationView(call, { ...application, manifest: undefined }),
      })),
    },
  })),
  route("POST /user/logout", "*", ({ state, request }) => {
    state.sessions.delete(credentialOf(request.headers).token ?? "");
    return emptyResponse(200);
  }),
];
