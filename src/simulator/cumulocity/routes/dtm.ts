/** A read-only part of the Digital Twin Manager, whose assets are the fleet's sites and lines. */

import type { JsonObject } from "../../../core/mod.ts";
import { objectFor } from "../access.ts";
import { type Call, jsonResponse, mediaType, route } from "../call.ts";
import { commaList, isOn, passes } from "../parameters.ts";
import { found } from "../refusal.ts";
import { findChildren } from "./children.ts";
import { findObjects, visibleObjects } from "./inventory.ts";
import { pageOf } from "../paging.ts";
import { signalsOf } from "../fleet/readings.ts";
import type { ManagedObject } from "../state.ts";

const DEFINITIONS = [
  { identifier: "c8y_DeviceGroup", jsonSchema: { title: "Site" }, tags: ["factory"] },
  { identifier: "c8y_DeviceSubgroup", jsonSchema: { title: "Production line" }, tags: ["factory"] },
];

const isAsset = (object: ManagedObject) => "c8y_IsDeviceGroup" in object;

function assetFor(call: Call): ManagedObject {
  const object = objectFor(call, "READ");
  return found(isAsset(object) ? object : undefined, "dtm", object.id);
}

const findAssets = (call: Call) => findObjects(call).filter(isAsset).filter(visibleObjects(call) ?? Boolean);

/** The series of the devices directly in an asset. */
function linkedSeries({ state }: Call, asset: ManagedObject): JsonObject[] {
  return state.hierarchy.childrenOf(asset.id, "childAssets").flatMap((id) =>
    signalsOf(state, id).map(({ fragment, series }) => ({
      fragment,
      series: `${series}_${id}`,
      label: `${state.managedObjects.get(id)?.name} ${series}`,
      source: { id, fragment, series },
    }))
  );
}

function view(call: Call, asset: ManagedObject): JsonObject {
  const { hierarchy, managedObjects } = call.state;
  const children = () => hierarchy.childrenOf(asset.id, "childAssets").flatMap((id) => managedObjects.get(id) ?? []);
  return {
    ...asset,
    subAssets: isOn(call, "withSubAssets") ? children().filter(isAsset) : undefined,
    c8y_LinkedSeries: isOn(call, "withLinkedSeries") ? linkedSeries(call, asset) : undefined,
  };
}

/** DTM's pages always carry both totals. */
function list<T>(call: Call, key: string, items: Iterable<T>, render = (item: T): unknown => item): object {
  const query = new URLSearchParams(call.query);
  query.set("withTotalElements", "true");
  return pageOf({ ...call, query }, key, items, render, { alwaysCounted: true });
}

const listAssets = (call: Call, assets: Iterable<ManagedObject>) =>
  list(call, "assets", assets, (asset) => view(call, asset));

const ASSETS = "/service/dtm/assets";

export const dtmRoutes = [
  route(`GET ${ASSETS}`, "json", (call) => listAssets(call, findAssets(call))),
  route(`GET ${ASSETS}/count`, "json", (call) => jsonResponse("json", findAssets(call).toArray().length)),
  route(`GET ${ASSETS}/{assetId}`, "json", (call) => view(call, assetFor(call))),
  route(`GET ${ASSETS}/{assetId}/subAssets`, "json", (call) => {
    return listAssets(call, findChildren(call, "childAssets").filter(isAsset));
  }),
  route(`GET ${ASSETS}/{assetId}/linkedSeries`, "json", (call) => {
    const links = linkedSeries(call, assetFor(call))
      .filter(({ fragment, series }) => passes(call, "fragment", fragment) && passes(call, "series", series));
    // Only the vendor type is paged.
    if (!call.request.headers.get("accept")?.startsWith(mediaType("linkedseriescollection"))) return links;
    return jsonResponse("linkedseriescollection", list(call, "linkedSeries", links));
  }, ["linkedseriescollection"]),
  route("GET /service/dtm/definitions/assets", "json", (call) => {
    const wanted = commaList(call, "identifiers");
    return list(call, "definitions", DEFINITIONS.filter(({ identifier }) => wanted?.includes(identifier) ?? true));
  }),
  route("GET /service/dtm/definitions/assets/{identifier}", "json", ({ params: [wanted] }) => {
    return found(DEFINITIONS.find(({ identifier }) => identifier === wanted), "dtm", wanted);
  }),
];
