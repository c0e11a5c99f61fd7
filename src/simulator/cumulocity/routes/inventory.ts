import type { JsonObject } from "../../../core/mod.ts";
import { objectFor, requireRole, visibility } from "../access.ts";
import { audit } from "./audit.ts";
import { applyChanges, bodyOf, bodyType, listIn, requireFields } from "../body.ts";
import { type Call, isStored, mediaType, route } from "../call.ts";
import { commaList, isOn } from "../parameters.ts";
import { found, invalid, Refusal } from "../refusal.ts";
import { CHILD_KINDS } from "../hierarchy.ts";
import { newExternalId } from "./identity.ts";
import { runQuery } from "../inventory_query.ts";
import { objectView, PARENT_KEYS } from "../object_view.ts";
import { pageOf } from "../paging.ts";
import { hearFrom } from "../reports.ts";
import { signalsOf } from "../fleet/readings.ts";
import { iso, type ManagedObject, removeWhere } from "../state.ts";

const COMPUTED = [...CHILD_KINDS, ...Object.values(PARENT_KEYS), "lastUpdated"];
const MAX_BULK_OBJECTS = 50;

export const visibleObjects = (call: Call) => visibility<ManagedObject>(call, "MANAGED_OBJECT", ({ id }) => id);

/** With `query` or `q`, the plain filters are ignored. */
export function findObjects(call: Call): IteratorObject<ManagedObject> {
  const { state: { managedObjects, hierarchy, externalIds }, query } = call;
  let objects: IteratorObject<ManagedObject> = managedObjects.values();
  if (isOn(call, "onlyRoots")) objects = objects.filter(({ id }) => hierarchy.lineageOf(id).size === 1);
  const text = query.get("text")?.toLowerCase();
  if (text) {
    // Any one of its words is enough, unless it is in double quotes.
    const wordsOf = (value: string) => value.split(/[\s/.-]+/).filter(Boolean);
    const [phrase, wanted] = [/^"(.+)"$/.exec(text)?.[1], wordsOf(text)];
    const hasWord = (value = "") =>
      phrase
        ? value.toLowerCase().includes(phrase)
        : wordsOf(value.toLowerCase()).some((word) => wanted.includes(word));
    const named = new Set(externalIds.filter((id) => hasWord(id.externalId)).map((id) => id.managedObjectId));
    objects = objects.filter(({ id, name, type, owner }) => named.has(id) || [id, name, type, owner].some(hasWord));
  }
  if (query.get("query")) return runQuery(query.get("query")!, objects, hierarchy);
  if (query.get("q")) return runQuery(query.get("q")!, objects.filter((object) => "c8y_IsDevice" in object), hierarchy);

  const [type, owner, fragment] = ["type", "owner", "fragmentType"].map((name) => query.get(name));
  if (type) objects = objects.filter((object) => object.type === type);
  if (owner) objects = objects.filter((object) => object.owner === owner);
  if (fragment) objects = objects.filter((object) => fragment in object);
  const parentLists = CHILD_KINDS.map((kind) => {
    const child = query.get(kind.replace(/s$/, "Id"));
    return child ? hierarchy.parentsOf(child, kind) : undefined;
  });
  for (const ids of [commaList(call, "ids"), ...parentLists]) {
    const wanted = new Set(ids);
    if (ids) objects = objects.filter(({ id }) => wanted.has(id));
  }
  return objects;
}

export function createObject(call: Call, body: JsonObject): ManagedObject {
  const { state } = call;
  requireRole(call, "ROLE_INVENTORY_ADMIN", "ROLE_INVENTORY_CREATE");
  const now = iso(state.now());
  const object: ManagedObject = { id: state.nextId(), owner: call.user.userName, creationTime: now, lastUpdated: now };
  applyChanges(object, body, "externalIds", ...COMPUTED);
  const ids = (body.externalIds ? listIn(body, "externalIds") : []).map((id) => newExternalId(call, id, object.id));
  if (isStored(call)) {
    state.managedObjects.set(object.id, object);
    state.externalIds.push(...ids);
  }
  return object;
}

function updateObject(call: Call, id: string, changes: JsonObject): ManagedObject {
  const stored = objectFor(call, "ADMIN", id);
  if ("lastUpdated" in changes) throw invalid("The field lastUpdated cannot be updated");
  if (Object.keys(changes).every((name) => name === "id")) hearFrom(call, id);
  const object = isStored(call) ? stored : { ...stored };
  applyChanges(object, changes, ...COMPUTED);
  object.lastUpdated = iso(call.state.now());
  return object;
}

/** A failure midway keeps the changes before it. */
function inBulk(call: Call, change: (body: unknown) => ManagedObject): JsonObject {
  const bodies = listIn(bodyOf(call), "managedObjects");
  if (bodies.length > MAX_BULK_OBJECTS) throw invalid(`At most ${MAX_BULK_OBJECTS} managed objects can be sent`);
  const objects = bodies.map((body, failedIndex) => {
    try {
      return change(body);
    } catch (error) {
      if (error instanceof Refusal) error.details.bulkRequest = { failedIndex };
      throw error;
    }
  });
  return { managedObjects: objects.map(objectView(call)) };
}

function doomedWith(call: Call, root: ManagedObject): Set<string> {
  const { hierarchy, managedObjects } = call.state;
  const isDeviceOrGroup = "c8y_IsDevice" in root || "c8y_IsDeviceGroup" in root;
  if (isOn(call, "forceCascade") || (isOn(call, "cascade") && isDeviceOrGroup)) return hierarchy.subtreeOf(root.id);
  const isGroup = (id: string) => "c8y_IsDeviceGroup" in (managedObjects.get(id) ?? {});
  const subgroups = isGroup(root.id) ? [...hierarchy.subtreeOf(root.id, ["childAssets"])].filter(isGroup) : [];
  return new Set([root.id, ...subgroups]);
}

/** Takes all the data of the object, and of those that go with it. */
export function deleteObject(call: Call): void {
  const { state } = call;
  const root = objectFor(call, "ADMIN");
  const doomed = doomedWith(call, root);
  for (const id of doomed) {
    state.managedObjects.delete(id);
    state.files.delete(id);
    state.hierarchy.unlinkAll(id);
  }
  for (const reports of [state.alarms, state.events, state.measurements]) {
    removeWhere(reports, ({ source }) => doomed.has(source.id));
  }
  removeWhere(state.sensors, ({ source }) => doomed.has(source));
  removeWhere(state.operations, ({ deviceId }) => doomed.has(deviceId));
  removeWhere(state.externalIds, ({ managedObjectId }) => doomed.has(managedObjectId));
  if (isOn(call, "withDeviceUser") && root.owner?.startsWith("device_")) state.users.delete(root.owner);
  audit(call, "Inventory", "Managed object deleted", root.id);
}

const OBJECTS = "/inventory/managedObjects";

export const inventoryRoutes = [
  route(`GET ${OBJECTS}`, "managedobjectcollection", (call) => {
    return pageOf(call, "managedObjects", findObjects(call), objectView(call), { visible: visibleObjects(call) });
  }),
  route(`GET ${OBJECTS}/count`, "*", (call) => {
    const objects = findObjects(call).filter(visibleObjects(call) ?? Boolean);
    return new Response(String(objects.toArray().length));
  }),
  route(`POST ${OBJECTS}`, "managedobject", (call) => {
    if (bodyType(call.request) !== mediaType("managedobjectcollection")) {
      return objectView(call)(createObject(call, bodyOf(call)));
    }
    return inBulk(call, (body) => createObject(call, requireFields(body)));
  }, ["managedobject", "managedobjectcollection"]),
  route(`PUT ${OBJECTS}`, "managedobjectcollection", (call) =>
    inBulk(call, (body) => {
      const changes = requireFields(body, "id");
      return updateObject(call, String(changes.id), changes);
    })),
  route(`GET ${OBJECTS}/{id}`, "managedobject", (call) => objectView(call)(objectFor(call, "READ"))),
  route(`PUT ${OBJECTS}/{id}`, "managedobject", (call) => {
    return objectView(call)(updateObject(call, call.params[0], bodyOf(call)));
  }),
  route(`DELETE ${OBJECTS}/{id}`, "*", deleteObject),
  route(`GET ${OBJECTS}/{id}/availability`, "json", (call) => {
    const { id, c8y_Availability, c8y_RequiredAvailability, c8y_Connection } = objectFor(call, "READ");
    const { status, lastMessage } = found(c8y_Availability, "inventory", id);
    return {
      deviceId: id,
      lastMessage,
      interval: c8y_RequiredAvailability?.responseInterval,
      dataStatus: status,
      connectionStatus: c8y_Connection?.status,
    };
  }),
  route(`GET ${OBJECTS}/{id}/supportedMeasurements`, "json", (call) => {
    const signals = signalsOf(call.state, objectFor(call, "READ").id);
    return { c8y_SupportedMeasurements: [...new Set(signals.map(({ fragment }) => fragment))] };
  }),
  route(`GET ${OBJECTS}/{id}/supportedSeries`, "json", (call) => {
    const signals = signalsOf(call.state, objectFor(call, "READ").id);
    return { c8y_SupportedSeries: signals.map(({ fragment, series }) => `${fragment}.${series}`) };
  }),
];
