import { NO_EXTENSION, type Plant, type Row } from "./plant.ts";
import { type Call, find, type Generation, matching, pageOf, Refusal, type Route } from "./route.ts";

export const DEVICE_FILTERS = "deviceName:string driverId:id profileId:id";

type Entity = "device" | "driver" | "group" | "point" | "profile";

/** `narrow` applies the filter that is not a field of the entity. */
function reads(
  entity: Entity,
  filters: string,
  narrow?: { filter: string; keeps(row: Row, call: Call): boolean },
): Route[] {
  const rowsOf = (plant: Plant) => plant[`${entity}s`];
  const type = entity[0]!.toUpperCase() + entity.slice(1);
  return [{
    method: "POST",
    path: `manager/${entity}/list`,
    summary: `List ${entity}s`,
    risk: "LOW",
    guard: `${entity}:list`,
    body: narrow ? `${filters} ${narrow.filter}:id` : filters,
    result: `page of ${type}`,
    answer(call) {
      const rows = matching(rowsOf(call.plant), call.input, filters)
        .filter((row) => !narrow || !call.input[narrow.filter] || narrow.keeps(row, call));
      return pageOf(call, rows.map(({ deviceExt: _notListed, ...row }) => row));
    },
  }, {
    method: "GET",
    path: `manager/${entity}/get_by_id`,
    summary: `Get one ${entity}`,
    risk: "LOW",
    guard: `${entity}:get`,
    query: "id:id",
    result: type,
    answer({ plant, input }) {
      const row = find(rowsOf(plant), input.id, entity);
      // Some answers show that a scale is stored in 32 bits.
      return entity === "point" ? { ...row, multiple: Math.fround(Number(row.multiple)) } : row;
    },
  }];
}

export function pointsOf(plant: Plant, deviceId: unknown): Row[] {
  const { profileId } = find(plant.devices, deviceId, "device");
  return plant.points.filter((point) => point.profileId === profileId);
}

/** A field that is left out or empty stays as it is, except for the extension, which is erased. */
function deviceFields({ plant, input }: Call): object {
  const { deviceName, remark, enableFlag, deviceExt = NO_EXTENSION } = input;
  if (typeof deviceName !== "string" || !/^[\p{L}\d][\p{L}\d_#@/.|-]{1,31}$/u.test(deviceName)) {
    throw new Refusal(400, "Validation failure");
  }
  const driverId = find(plant.drivers, input.driverId, "driver").id;
  const profileId = find(plant.profiles, input.profileId, "profile").id;
  const given = Object.entries({ deviceName, remark, enableFlag }).filter(([, value]) => value);
  return { ...Object.fromEntries(given), driverId, profileId, deviceExt };
}

function deviceToChange({ plant, input, generation }: Call): Row {
  const device = find(plant.devices, input.id, "device");
  if (generation === "B" && Number(input.version) !== device.version) {
    throw new Refusal(409, "The device has another version");
  }
  return device;
}

function deviceWrites(generation: Generation): Route[] {
  const isA = generation === "A";
  const change = { method: "POST", risk: "MEDIUM", body: "Device", result: isA ? "string" : "Device" } as const;
  return [{
    ...change,
    path: "manager/device/add",
    summary: "Add a device",
    guard: "device:add",
    answer(call) {
      const device = { id: call.plant.nextId(), enableFlag: "ENABLE", version: 1, ...deviceFields(call) };
      call.plant.devices.push(device);
      return isA ? undefined : device;
    },
  }, {
    ...change,
    path: "manager/device/update",
    summary: "Update a device",
    guard: "device:update",
    answer(call) {
      const device = Object.assign(deviceToChange(call), deviceFields(call));
      return isA ? undefined : Object.assign(device, { version: Number(device.version) + 1 });
    },
  }, {
    method: isA ? "POST" : "DELETE",
    path: "manager/device/delete",
    summary: "Delete a device",
    risk: "HIGH",
    guard: "device:delete",
    query: isA ? "id:id" : "id:id version:integer",
    result: "string",
    status: 204,
    answer(call) {
      call.plant.devices.splice(call.plant.devices.indexOf(deviceToChange(call)), 1);
    },
  }];
}

export const managerRoutes = (generation: Generation): Route[] => [
  ...reads("device", DEVICE_FILTERS, {
    filter: "groupId",
    keeps: ({ id }, { plant, input }) => String(plant.groupOf.get(id)) === String(input.groupId),
  }),
  ...reads("point", "pointName:string rwFlag:string profileId:id", {
    filter: "deviceId",
    keeps: (point, { plant, input }) => pointsOf(plant, input.deviceId).includes(point),
  }),
  ...reads("driver", "driverName:string"),
  ...reads("group", "groupName:string"),
  ...reads("profile", "profileName:string"),
  ...deviceWrites(generation),
  {
    method: "POST",
    path: "manager/point/update",
    summary: "Update a point",
    risk: "MEDIUM",
    guard: "point:update",
    body: "Point",
    result: generation === "A" ? "string" : "Point",
    answer({ plant, input }) {
      const point = find(plant.points, input.id, "point");
      for (const field of ["pointName", "unit", "rwFlag", "enableFlag"]) point[field] = input[field] || point[field];
      for (const field of ["baseValue", "multiple"]) point[field] = Number(input[field] ?? point[field]);
      return generation === "A" ? undefined : point;
    },
  },
  {
    method: "POST",
    path: "manager/device/list_by_ids",
    summary: "Get several devices by their ids",
    risk: "LOW",
    guard: "device:list",
    body: "id[]",
    result: "map of Device",
    answer({ plant, body }) {
      const ids = [body].flat().map(String);
      return Object.fromEntries(plant.devices.filter(({ id }) => ids.includes(String(id))).map((row) => [row.id, row]));
    },
  },
  {
    method: "GET",
    path: "manager/point/list_by_device_id",
    summary: "List the points of a device",
    risk: "LOW",
    guard: "point:list",
    query: "device_id:id",
    result: "Point[]",
    answer: ({ plant, input }) => pointsOf(plant, input.device_id),
  },
];
