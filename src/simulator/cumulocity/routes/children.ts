import { objectFor } from "../access.ts";
import { bodyOf, bodyType, listIn, referencedId } from "../body.ts";
import { type Call, emptyResponse, mediaType, type Route, route } from "../call.ts";
import { found, Refusal } from "../refusal.ts";
import { CHILD_KINDS, type ChildKind } from "../hierarchy.ts";
import { createObject } from "./inventory.ts";
import { runQuery } from "../inventory_query.ts";
import { objectLink, objectView } from "../object_view.ts";
import { pageOf } from "../paging.ts";
import type { ManagedObject } from "../state.ts";

/** The children of the object in the path that pass the `query` parameter. */
export function findChildren(call: Call, kind: ChildKind): IteratorObject<ManagedObject> {
  const { hierarchy, managedObjects } = call.state;
  const children = hierarchy.childrenOf(objectFor(call, "READ").id, kind).flatMap((id) => managedObjects.get(id) ?? []);
  return runQuery(call.query.get("query") ?? "", children.values(), hierarchy);
}

const childIdIn = (reference: unknown) => referencedId(reference, "managedObject");

/** The body's media type selects the operation: link one child, link several, or create one. */
function addChildren(call: Call, kind: ChildKind): object {
  const { hierarchy } = call.state;
  const parent = objectFor(call, "ADMIN");
  const body = bodyOf(call);
  if (bodyType(call.request) === mediaType("managedobject")) {
    const child = createObject(call, body);
    hierarchy.link(parent.id, kind, child.id);
    return objectView(call)(child);
  }
  const isCollection = bodyType(call.request) === mediaType("managedobjectreferencecollection");
  const children = (isCollection ? listIn(body, "references") : [body])
    .map((reference) => objectFor(call, "READ", childIdIn(reference)));
  const lineage = hierarchy.lineageOf(parent.id);
  if (children.some(({ id }) => lineage.has(id))) {
    throw new Refusal(409, "inventory/Conflict", "The reference would make a cycle");
  }
  for (const { id } of children) hierarchy.link(parent.id, kind, id);
  return isCollection ? emptyResponse(201) : referenceView(call, kind)(children[0]!);
}

function referenceView(call: Call, kind: ChildKind): (child: ManagedObject) => object {
  const view = objectView(call);
  return (child) => ({ self: `${objectLink(call, call.params[0])}/${kind}/${child.id}`, managedObject: view(child) });
}

export const childRoutes: Route[] = CHILD_KINDS.flatMap((kind) => {
  const path = `/inventory/managedObjects/{id}/${kind}`;
  const linkedChild = (call: Call) =>
    found(findChildren(call, kind).find(({ id }) => id === call.params[1]), "inventory", call.params[1]);
  return [
    route(`GET ${path}`, "managedobjectreferencecollection", (call) => {
      return pageOf(call, "references", findChildren(call, kind), referenceView(call, kind));
    }),
    route(`POST ${path}`, "managedobjectreference", (call) => addChildren(call, kind), [
      "managedobjectreference",
      "managedobjectreferencecollection",
      "managedobject",
    ]),
    route(`DELETE ${path}`, "*", (call) => {
      const parent = objectFor(call, "ADMIN");
      const ids = listIn(bodyOf(call), "references").map(childIdIn);
      for (const id of ids) call.state.hierarchy.unlink(parent.id, kind, id);
    }),
    route(`GET ${path}/{childId}`, "managedobjectreference", (call) => referenceView(call, kind)(linkedChild(call))),
    route(`DELETE ${path}/{childId}`, "*", (call) => {
      call.state.hierarchy.unlink(objectFor(call, "ADMIN").id, kind, linkedChild(call).id);
    }),
  ];
});
