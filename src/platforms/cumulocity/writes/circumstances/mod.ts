/** What a person should know around the writes of a plan. The number of requests grows by one for 200 devices. */
import { isObject } from "../../../../core/mod.ts";
import type { Circumstances, Impact, PlannedWrite, Writes } from "../../../platform.ts";
import { bodyOf, DTM, OBJECTS, routeSet } from "../../routes.ts";
import { commandCircumstances, openOperations } from "./commands.ts";
import { Inventory } from "./inventory.ts";
import { registration } from "./registration.ts";
import { grantedObject, grantFacts } from "./roles.ts";

const OPERATION = routeSet("POST /devicecontrol/operations");
const BULK_OPERATION = routeSet("POST /devicecontrol/bulkoperations");
const DELETION = routeSet(`DELETE ${OBJECTS}/{id}`, `DELETE ${DTM}/assets/{id}`);
const REGISTRATION = routeSet("POST /devicecontrol/bulkNewDeviceRequests");

/** The ids of the managed objects that a write reaches, where they are known. */
function membersOf({ request, impact: { members, deviceId, reach = {} } }: PlannedWrite): string[] | undefined {
  if (BULK_OPERATION.find(request)) return members;
  if (!DELETION.find(request)) return undefined;
  return members ?? (Object.values(reach).join() === "1" ? [deviceId!] : undefined);
}

/** The impact counts devices among the objects too, which reads as though they came on top. */
function deleted(members: string[] | undefined, { reach = {} }: Impact, inventory: Inventory): Circumstances {
  const { objects, devices } = reach;
  if (!members) {
    return objects && typeof devices === "number" ? { reach: { devices, "other objects": objects - devices } } : {};
  }
  const { devices: own = [], groups = [], others = [] } = Object.groupBy(members, (id) => {
    const object = inventory.get(id) ?? {};
    return "c8y_IsDevice" in object ? "devices" : "c8y_IsDeviceGroup" in object ? "groups" : "others";
  });
  const kinds = Object.entries({ groups, "other objects": others, devices: own })
    .filter(([noun, ids]) => ids.length > 0 || noun in reach);
  return {
    reach: Object.fromEntries(kinds.map(([noun, ids]) => [noun, ids.length])),
    reached: Object.fromEntries(kinds.map(([noun, ids]) => [noun, ids.map((id) => inventory.named(id))])),
  };
}

export const circumstancesOf: Required<Writes>["circumstances"] = async (writes, read, textOf) => {
  const commanded = writes.flatMap((write) =>
    OPERATION.find(write.request)
      ? write.impact.deviceId ?? []
      : BULK_OPERATION.find(write.request) && membersOf(write) || []
  );
  const ids = writes.flatMap((
    write,
  ) => [write.impact.deviceId ?? [], membersOf(write) ?? [], grantedObject(write) ?? []]);
  const [inventory, open] = await Promise.all([
    Inventory.of(ids.flat(), read),
    openOperations(commanded.filter((id) => /^\d+$/.test(id)), read),
  ]);
  const grantOf = grantFacts(writes, inventory, read);

  function bulk(prototype: unknown, members: string[]): Circumstances {
    const found = members.flatMap((id) => {
      const { facts = [], cautions = [] } = inventory.get(id) && isObject(prototype)
        ? commandCircumstances(prototype, inventory.get(id)!, open)
        : {};
      return [...facts, ...cautions];
    });
    return {
      reached: { devices: members.map((id) => inventory.named(id)) },
      facts: [...Map.groupBy(found, (line) => line)].map(([line, { length }]) =>
        `${line} (${length} of ${members.length})`
      ),
    };
  }

  async function particular(write: PlannedWrite): Promise<Circumstances> {
    const { request, impact } = write;
    const [members, device] = [membersOf(write), inventory.get(impact.deviceId)];
    if (OPERATION.find(request)) return commandCircumstances(bodyOf(request) ?? {}, device ?? {}, open);
    if (DELETION.find(request)) return deleted(members, impact, inventory);
    if (REGISTRATION.find(request)) return registration(request, read, textOf);
    return members ? bulk(bodyOf(request)?.operationPrototype, members) : { facts: await grantOf(write) };
  }

  return Promise.all(writes.map(async (write) => {
    const object = inventory.get(write.impact.deviceId);
    const { name, places } = inventory.named(write.impact.deviceId ?? "");
    // Child devices need not have the fragment that marks a device.
    const isNoDevice = object && !("c8y_IsDevice" in object) &&
      ["c8y_IsDeviceGroup", "c8y_IsDynamicGroup", "c8y_IsAsset", "c8y_IsBinary"].some((mark) => mark in object);
    return { name, places, isNoDevice: isNoDevice || undefined, ...await particular(write) };
  }));
};
