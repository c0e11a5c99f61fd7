import { Buffer } from "node:buffer";
import type { ApiCall, Body, JsonObject } from "../../../core/mod.ts";
import { byteCount, isObject, isStandIn, jsonBody, responseJson } from "../../../core/mod.ts";
import { fieldChanges, withoutFields } from "../../shared/changes.ts";
import type { Inverse } from "../../platform.ts";
import { listAt, objectPath, textAt, valueAt } from "../routes.ts";
import { childBodyKind } from "../requests/shape.ts";
import { asSent, createdId, deviceOf, type Effect, type Findings, UNREADABLE } from "./effect.ts";
import type { WriteContext } from "./effect.ts";
import { READ_ONLY, stateRead } from "./updates.ts";

function asCreated({ body }: WriteContext): Findings {
  const deviceId = deviceOf(body);
  const changes = fieldChanges(withoutFields(body, deviceId ? ["source"] : []));
  return { deviceId, changes, reversibility: "reversible" };
}

/** Deletes what was created, as long as the fields that were sent still have the values that the tenant answered. */
function removal(sent: JsonObject, answer: unknown, read: ApiCall): Required<Pick<Inverse, "calls" | "left">> {
  const compared = Object.keys(withoutFields(sent, [...READ_ONLY.object, "source", "time", "externalIds", "password"]));
  const fields = compared.map((field) => [field, valueAt(answer, field)]).filter(([, value]) => value !== undefined);
  return { calls: [{ method: "DELETE", path: read.path }], left: { read, fields: Object.fromEntries(fields) } };
}

/** Deleting an object takes along its fragments, its links, its subgroups and its records, whoever added them since. */
function objectRemoval(sent: unknown, answer: unknown, id: string): Inverse {
  const { calls, left } = removal(isObject(sent) ? sent : {}, answer, stateRead("object", objectPath(id)));
  const list = (path: string, filter: JsonObject) => ({
    read: { path, query: { ...filter, pageSize: 500 } },
    key: path.split("/").at(-1)!,
  });
  return {
    calls,
    left: {
      ...left,
      only: [
        ...Object.keys({ ...sent as object, ...answer as object }),
        ...READ_ONLY.object,
        "owner",
        "c8y_ActiveAlarmsStatus",
      ],
    },
    dependents: [
      ...["childAssets", "childDevices", "childAdditions"].map((relation) => ({
        ...list(`${objectPath(id)}/${relation}`, {}),
        key: "references",
      })),
      ...["/alarm/alarms", "/event/events", "/measurement/measurements"].map((path) => list(path, { source: id })),
      list("/devicecontrol/operations", { deviceId: id }),
    ],
  };
}

/** A POST to a collection whose items are deleted at `<collection>/<id>`. */
export function creation({ note, idField }: { note?: string; idField?: string } = {}): Effect {
  return {
    inspect: (write) => ({ ...asCreated(write), note }),
    inverse(write, _impact, response) {
      const id = idField ? textAt(responseJson(response), idField) : createdId(response);
      return id
        ? removal(write.body, responseJson(response), { path: `${write.request.path}/${encodeURIComponent(id)}` })
        : undefined;
    },
  };
}

export const createObject: Effect = {
  inspect(write) {
    const batch = listAt(write.body, "managedObjects");
    return { ...asCreated(write), ...(batch && { kind: "Create several objects", reach: { objects: batch.length } }) };
  },
  inverse(write, _impact, response) {
    const answer = responseJson(response);
    if (listAt(write.body, "managedObjects")) {
      return listAt(answer, "managedObjects")?.map((object) => objectRemoval(object, object, textAt(object, "id")!));
    }
    const id = createdId(response);
    return id ? objectRemoval(write.body, answer, id) : undefined;
  },
};

/** A POST to an object's children creates one, unless its body refers to existing objects for `link` to handle. */
export function createChild(link: Effect): Effect {
  const creates = ({ body }: WriteContext) => childBodyKind(body) === "managedobject";
  return {
    inspect: (write, read) =>
      creates(write)
        ? { ...asCreated(write), kind: "Create child object", deviceId: write.segments[2] }
        : link.inspect(write, read),
    inverse: (write, impact, response) => (creates(write) ? createObject : link).inverse?.(write, impact, response),
  };
}

export const createAsset: Effect = {
  ...creation(),
  inspect: (write) =>
    (write.request.headers["x-upsert-mode"] ?? "false") === "false" ? asCreated(write) : {
      ...asSent(write),
      kind: "Create or update asset",
      note: "It overwrites an asset that has the same external id",
    },
};

export const raiseAlarm: Effect = {
  async inspect(write, read) {
    const sent = asCreated(write);
    const type = textAt(write.body, "type");
    if (!sent.deviceId || !type) return { ...sent, ...UNREADABLE };
    const query = { source: sent.deviceId, type, resolved: "false", pageSize: 1 };
    const open = isStandIn(sent.deviceId) ? [] : listAt(await read({ path: "/alarm/alarms", query }), "alarms");
    if (!open) return { ...sent, ...UNREADABLE };
    if (open.length === 0) return { ...sent, note: "Undo clears the alarm, which stays in the history" };
    const note = `It goes into the open alarm ${textAt(open[0], "id")} of the same type, and raises no new one`;
    return { ...sent, kind: "Repeat open alarm", reversibility: "irreversible", note };
  },

  inverse(_write, _impact, response) {
    const answer = responseJson(response);
    // An upsert wraps the alarm.
    const alarm = textAt(answer, "id") ? answer : valueAt(answer, "alarm");
    const id = createdId(response);
    // Someone may have raised the same alarm since it was looked for, and that alarm is not ours to clear.
    const isNew = response.status === 201 && isObject(alarm) && (alarm.count ?? 1) === 1;
    if (!id || !isNew) return undefined;
    const path = `/alarm/alarms/${encodeURIComponent(id)}`;
    return {
      calls: [{ method: "PUT", path, body: jsonBody({ status: "CLEARED" }) }],
      left: { read: { path }, fields: { status: alarm.status, count: alarm.count ?? null } },
    };
  },
};

/** The size of the file in a body, and its name in a form. */
function fileIn(body: Body | undefined): { filename?: string; length: number } | undefined {
  if (body?.kind !== "form") {
    return { length: body?.kind === "bytes" ? byteCount(body) : Buffer.byteLength(body?.text ?? "") };
  }
  const file = body.parts.find((part) => "filename" in part);
  return file && { filename: file.filename, length: byteCount(file) };
}

function describeFile(body: Body | undefined): string {
  const file = fileIn(body);
  return file ? `${file.filename ? `${file.filename}, ` : ""}${file.length} bytes` : "no file";
}

/** A new file in the inventory, or on an event, where a second one is refused and so nothing is overwritten. */
export const upload: Effect = {
  inspect: ({ request }) => ({
    detail: `${describeFile(request.body)} to ${request.path}`,
    reversibility: "reversible",
  }),
  inverse({ request, segments }, _impact, response) {
    if (segments[0]?.toLowerCase() === "event") {
      const [name, type] = ["name", "type"].map((field) => valueAt(responseJson(response), field));
      // The event gets the length, which the answer does not have.
      const length = fileIn(request.body)?.length;
      const left = {
        read: { path: request.path.replace(/\/[^/]+$/, "") },
        fields: { c8y_IsBinary: { name, type, length } },
      };
      return { calls: [{ method: "DELETE", path: request.path }], left };
    }
    const id = createdId(response);
    if (!id) return undefined;
    return {
      calls: [{ method: "DELETE", path: `${request.path}/${encodeURIComponent(id)}` }],
      left: {
        read: stateRead("object", objectPath(id)),
        fields: { name: textAt(responseJson(response), "name") ?? null },
      },
    };
  },
};

export const addMeasurements: Effect = {
  inspect({ body }) {
    const batch = listAt(body, "measurements");
    const devices = new Set((batch ?? [body]).map(deviceOf));
    return {
      deviceId: devices.size === 1 ? [...devices][0] : undefined,
      ...(batch
        ? { reach: { measurements: batch.length, devices: devices.size } }
        : { changes: fieldChanges(withoutFields(body, ["source"])) }),
      reversibility: "irreversible",
      note: "The time-series store cannot delete a single measurement",
    };
  },
};
