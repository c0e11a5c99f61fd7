import { type ApiCall, isObject, isStandIn, jsonBody, type JsonObject, responseJson } from "../../../core/mod.ts";
import { differs, fieldChanges, valuesBefore, withoutFields } from "../../shared/changes.ts";
import type { Change, Read } from "../../platform.ts";
import { listAt, OBJECTS, textAt } from "../routes.ts";
import { matching } from "./deletions.ts";
import { deviceOf, type Effect, type Findings, UNREADABLE, type WriteContext } from "./effect.ts";

const STAMPS = ["id", "self", "creationTime", "lastUpdated"];
const RELATIVES = ["childAdditions", "childAssets", "childDevices", "additionParents", "assetParents", "deviceParents"];

/** What a PUT cannot change, and what an undo must therefore never send. */
export const READ_ONLY = {
  object: [...STAMPS, ...RELATIVES, "c8y_LatestMeasurements", "c8y_PreviousMeasurements"],
  asset: [...STAMPS, "subAssets", "c8y_LatestMeasurements"],
  record: [...STAMPS, "source", "type", "time", "count", "firstOccurrenceTime", "history"],
  settings: STAMPS,
};
type Resource = keyof typeof READ_ONLY;

/** The read that shows every field that a PUT can change, and little else. */
export function stateRead(resource: Resource, path: string): ApiCall {
  if (resource === "object") return { path, query: { withChildren: "false" } };
  return resource === "asset" ? { path, query: { withLinkedSeries: "true" } } : { path };
}

/** A PUT that replaces the top-level fields that it sends. `judge` has the last word on going back. */
function update(resource: Resource, judge: (changes: Change[]) => Findings): Effect {
  return {
    async inspect({ request, segments, body }: WriteContext, read: Read) {
      const id = segments.at(-1);
      const present = isStandIn(id) ? {} : await read(stateRead(resource, request.path));
      const changes = fieldChanges(withoutFields(body, READ_ONLY[resource]), isObject(present) ? present : {});
      const subject = resource === "object" || resource === "asset"
        ? { deviceId: id, deviceName: textAt(present, "name") }
        : { deviceId: deviceOf(present), detail: textAt(present, "text") ?? request.path };
      if (request.body?.kind !== "json") {
        return { ...subject, reversibility: "irreversible", note: "Its body is not JSON, so its changes are unknown" };
      }
      if (!isObject(present)) return { ...subject, changes, ...UNREADABLE };
      const sends = isStandIn(id) ? undefined : resource === "settings" ? "whole" : "fields";
      return { ...subject, changes, sends, ...judge(changes) };
    },

    inverse({ request }, { changes = [] }, response) {
      const changed = changes.filter(differs);
      if (changed.length === 0) return { calls: [] };
      // The answer has each value as the platform keeps it, which is how a later read will show it.
      const answer = responseJson(response);
      const kept: JsonObject = isObject(answer) ? answer : {};
      const fields = Object.fromEntries(changed.map(({ field, after }) => [field, kept[field] ?? after]));
      return {
        calls: [{ method: "PUT", path: request.path, body: jsonBody(valuesBefore(changed)) }],
        left: { read: stateRead(resource, request.path), fields },
      };
    },
  };
}

/** For resources made of fragments, where `null` removes one that was not there before. */
export function fragmentUpdate(resource: Exclude<Resource, "settings">): Effect {
  return update(resource, () => ({ reversibility: "reversible" }));
}

/** For resources with fixed fields, where only a plain value that could be read is sure to go back as it was. */
export function settingsUpdate(note?: string): Effect {
  return update("settings", (changes) => {
    const lost = changes.find(({ before }) => before === undefined || typeof before === "object");
    if (!lost) return { reversibility: "reversible", note };
    return { reversibility: "irreversible", note: `The former ${JSON.stringify(lost.field)} cannot be put back` };
  });
}

/** Shows before and after, for an update that putting the old values back would not take back. */
export function shownUpdate(note: string): Effect {
  return update("settings", () => ({ reversibility: "irreversible", note }));
}

export const updateAlarms: Effect = {
  inspect: async (write, read) => ({
    ...await matching(write, read, "alarms"),
    changes: fieldChanges(write.body),
    note: "The tenant does not say which alarms it changed",
  }),
};

export const updateObjects: Effect = {
  async inspect({ body }, read) {
    const sent = (listAt(body, "managedObjects") ?? []).filter(isObject);
    const present = await readObjects(read, sent.map((object) => textAt(object, "id") ?? ""));
    const changes = sent.flatMap((object) => {
      const id = textAt(object, "id") ?? "";
      const label = textAt(present.get(id), "name");
      return fieldChanges(withoutFields(object, READ_ONLY.object), present.get(id))
        .map((change) => ({ ...change, field: `${change.field} of ${label ? `${label} (${id})` : id}` }));
    });
    return {
      changes,
      sends: "state",
      reach: { objects: sent.length },
      reversibility: "irreversible",
      note: "Only updates of one object at a time can be undone",
    };
  },
};

/** Keeps the address of a request well below the 8 KB that proxies commonly allow. */
const IDS_PER_READ = 200;

/** The managed objects with these ids, as far as the caller may read them. */
export async function readObjects(read: Read, ids: string[], more: JsonObject = {}): Promise<Map<string, JsonObject>> {
  const real = [...new Set(ids)].filter((id) => /^\d+$/.test(id));
  const batches = Array.from(
    { length: Math.ceil(real.length / IDS_PER_READ) },
    (_, index) => real.slice(index * IDS_PER_READ, (index + 1) * IDS_PER_READ),
  );
  const pages = await Promise.all(
    batches.map((batch) =>
      read({ path: OBJECTS, query: { ids: batch.join(","), pageSize: IDS_PER_READ, withChildren: "false", ...more } })
    ),
  );
  const objects = pages.flatMap((page) => listAt(page, "managedObjects") ?? []).filter(isObject);
  return new Map(objects.map((object) => [String(object.id), object]));
}
