import { type Permission, requireAccess } from "../access.ts";
import { bodyOf, listIn, requireFields } from "../body.ts";
import { type Call, jsonResponse, linkTo, route } from "../call.ts";
import { duplicate, found } from "../refusal.ts";
import { withExternalId } from "../lookup.ts";
import { objectReference } from "../object_view.ts";
import { type ExternalId, removeWhere } from "../state.ts";

function view(call: Call, { type, externalId, managedObjectId }: ExternalId): object {
  const self = linkTo(call, `/identity/externalIds/${encodeURIComponent(type)}/${encodeURIComponent(externalId)}`);
  return { self, type, externalId, managedObject: objectReference(call, managedObjectId, false) };
}

function lookUp({ state }: Call, type: unknown, value: unknown): ExternalId | undefined {
  return withExternalId(state.externalIds, value).find((id) => id.type === type);
}

/** Checks a posted external id, without storing it. */
export function newExternalId(call: Call, body: unknown, managedObjectId: string): ExternalId {
  const { type, externalId } = requireFields(body, "type", "externalId");
  const id = { type: String(type), externalId: String(externalId), managedObjectId };
  if (lookUp(call, id.type, id.externalId)) throw duplicate("identity", `${id.type}/${id.externalId}`);
  return id;
}

function permittedObjectId(call: Call, permission: Permission, id: string): string {
  found(call.state.managedObjects.get(id), "identity", id);
  if (!call.roles.has(`ROLE_IDENTITY_${permission}`)) requireAccess(call, permission, "MANAGED_OBJECT", id);
  return id;
}

function externalIdFor(call: Call, permission: Permission): ExternalId {
  const [type, value] = call.params;
  const externalId = found(lookUp(call, type, value), "identity", `${type}/${value}`);
  permittedObjectId(call, permission, externalId.managedObjectId);
  return externalId;
}

export const identityRoutes = [
  route("GET /identity/globalIds/{id}/externalIds", "externalidcollection", (call) => {
    const objectId = permittedObjectId(call, "READ", call.params[0]);
    const ids = call.state.externalIds.filter(({ managedObjectId }) => managedObjectId === objectId);
    return { self: linkTo(call, call.request.path), externalIds: ids.map((id) => view(call, id)) };
  }),
  route("POST /identity/globalIds/{id}/externalIds", "externalid", (call) => {
    const managedObjectId = permittedObjectId(call, "ADMIN", call.params[0]);
    const id = newExternalId(call, bodyOf(call), managedObjectId);
    call.state.externalIds.push(id);
    return view(call, id);
  }),
  route("GET /identity/externalIds/{type}/{externalId}", "externalid", (call) => {
    return view(call, externalIdFor(call, "READ"));
  }),
  route("DELETE /identity/externalIds/{type}/{externalId}", "*", (call) => {
    const doomed = externalIdFor(call, "ADMIN");
    removeWhere(call.state.externalIds, (id) => id === doomed);
  }),
  route("POST /identity/search", "externalidcollection", (call) => {
    const ids = listIn(bodyOf(call), "externalIds").map((wanted) => requireFields(wanted, "type", "externalId"))
      .flatMap(({ type, externalId }) => lookUp(call, type, externalId) ?? []);
    for (const { managedObjectId } of ids) permittedObjectId(call, "READ", managedObjectId);
    return jsonResponse("externalidcollection", { externalIds: ids.map((id) => view(call, id)) });
  }),
];
