import { isObject, isStandIn, jsonBody, type JsonObject, queryValue, targetOf } from "../../../core/mod.ts";
import type { Impact, Read } from "../../platform.ts";
import { textAt } from "../routes.ts";
import { deviceOf, type Effect, type Findings, UNREADABLE, type WriteContext } from "./effect.ts";
import { groupTree, matches, readObject, select } from "./reach.ts";

/** What a write to a whole collection reaches through its filters. */
export async function matching({ request }: WriteContext, read: Read, noun: string): Promise<Findings> {
  const { count, records } = await matches(request, read);
  return {
    deviceId: queryValue(request, "source") ?? queryValue(request, "deviceId") ?? queryValue(request, "agentId"),
    detail: request.query.map((pair) => pair.join("=")).join(", ") || "no filter",
    reach: { [noun]: count },
    members: records?.flatMap((record) => textAt(record, "id") ?? []),
    reversibility: "irreversible",
  };
}

export function deleteMatches(noun: string): Effect {
  return { inspect: (write, read) => matching(write, read, noun) };
}

const subjectOf = (target: unknown, ...fields: string[]): JsonObject =>
  Object.fromEntries(fields.map((field) => [field, textAt(target, field) ?? null]));

export const deleteRecord: Effect = {
  async inspect({ request }, read) {
    const record = await read({ path: request.path });
    const label = textAt(record, "text") ?? textAt(record, "name");
    const detail = label ? `${label} (${request.path})` : targetOf(request);
    return {
      deviceId: deviceOf(record),
      detail,
      subject: subjectOf(record, "text", "name"),
      reversibility: "irreversible",
    };
  },
};

/** An object's own records are not counted: a live device adds to them all the time, which would always be a conflict. */
export const deleteObject: Effect = {
  async inspect(write, read) {
    const isOn = (name: string) => (queryValue(write.request, name) ?? "false") !== "false";
    const deviceId = write.segments.at(-1)!;
    const extras = [
      (isOn("cascade") || isOn("forceCascade")) && "with everything below it",
      isOn("withDeviceUser") && "with the device's login",
    ];
    const object = /^\d+$/.test(deviceId) ? await readObject(read, deviceId) : undefined;
    return {
      deviceId,
      deviceName: textAt(object, "name"),
      subject: isStandIn(deviceId) ? undefined : subjectOf(object, "name", "type", "owner"),
      detail: extras.filter(Boolean).join(" and ") || undefined,
      ...isStandIn(deviceId) && !extras[0]
        ? { reach: { objects: 1 } }
        : await reachOfDeletion(deviceId, object, read, isOn),
      reversibility: "irreversible",
      note: "The alarms, events, measurements and operations of each deleted object go with it",
    };
  },
};

async function reachOfDeletion(
  id: string,
  object: unknown,
  read: Read,
  isOn: (parameter: string) => boolean,
): Promise<Pick<Impact, "reach" | "members">> {
  if (!isObject(object)) return { reach: { objects: null } };
  const isGroup = "c8y_IsDeviceGroup" in object;
  const isDevice = "c8y_IsDevice" in object;
  if (isOn("forceCascade") || (isOn("cascade") && (isGroup || isDevice))) {
    const below = `$filter=isinhierarchyof(${id})`;
    const [objects, devices] = await Promise.all([select(read, below), select(read, below, "q")]);
    return { reach: { objects: objects.count, devices: devices.count }, members: objects.members };
  }
  if (!isGroup) return { reach: isDevice ? { devices: 1 } : { objects: 1 } };
  const members = await groupTree(read, id);
  return { reach: { groups: members?.length ?? null }, members };
}

export const deleteExternalId: Effect = {
  async inspect({ request, segments: [, , type, value] }, read) {
    const deviceId = textAt(await read({ path: request.path }), "managedObject", "id");
    const detail = `${type} ${value}`;
    if (!deviceId) return { detail, ...UNREADABLE };
    return {
      deviceId,
      detail,
      changes: [{ field: "object", before: deviceId, after: null }],
      sends: "state",
      reversibility: "reversible",
    };
  },
  inverse: ({ request, segments: [, , type, externalId] }, { deviceId = "" }) => ({
    calls: [{
      method: "POST",
      path: `/identity/globalIds/${encodeURIComponent(deviceId)}/externalIds`,
      body: jsonBody({ type, externalId }),
    }],
    left: { read: { path: request.path } },
  }),
};
