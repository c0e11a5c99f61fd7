import type { JsonObject } from "../../core/mod.ts";
import { type Call, linkTo } from "./call.ts";
import { isOn } from "./parameters.ts";
import { CHILD_KINDS } from "./hierarchy.ts";
import { latestValues } from "./fleet/readings.ts";
import type { ManagedObject } from "./state.ts";

export const PARENT_KEYS = {
  childAssets: "assetParents",
  childDevices: "deviceParents",
  childAdditions: "additionParents",
};

export const objectLink = (call: Call, id: string): string => linkTo(call, `/inventory/managedObjects/${id}`);

/** How other records point at a managed object. */
export function objectReference(call: Call, id: string, withName = true): JsonObject & { id: string } {
  return { id, name: withName ? call.state.managedObjects.get(id)?.name : undefined, self: objectLink(call, id) };
}

/** Returns a function that shows a managed object as the request's parameters ask. */
export function objectView(call: Call): (object: ManagedObject) => JsonObject {
  const { hierarchy } = call.state;
  const withChildren = call.query.get("withChildren") !== "false";
  const [withCount, withParents, skipNames, withLatest] = [
    "withChildrenCount",
    "withParents",
    "skipChildrenNames",
    "withLatestValues",
  ].map((name) => isOn(call, name));

  return (object) => {
    const self = objectLink(call, object.id);
    const view: JsonObject = { self, ...object };
    for (const kind of CHILD_KINDS) {
      const children = hierarchy.childrenOf(object.id, kind);
      view[kind] = {
        self: `${self}/${kind}`,
        count: withCount ? children.length : undefined,
        references: (withChildren ? children : []).map((id) => ({
          self: `${self}/${kind}/${id}`,
          managedObject: objectReference(call, id, !skipNames),
        })),
      };
      const ancestors = withParents ? [...hierarchy.lineageOf(object.id, [kind])].slice(1) : [];
      view[PARENT_KEYS[kind]] = {
        self: `${self}/${PARENT_KEYS[kind]}`,
        references: ancestors.map((id) => ({ managedObject: objectReference(call, id) })),
      };
    }
    if (withLatest) view.c8y_LatestMeasurements = latestValues(call.state, object.id);
    return view;
  };
}
