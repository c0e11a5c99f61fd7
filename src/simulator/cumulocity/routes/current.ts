/** The caller's tenant and session. */

import { type Call, emptyResponse, linkTo, route } from "../call.ts";
import { credentialOf } from "../login.ts";
import type { Application } from "../state.ts";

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
