import { rawNumber } from "../../core/mod.ts";
import { DEVICE_FILTERS, pointsOf } from "./manager.ts";
import { msOf, type Plant, type Row, timeText, valuesOf } from "./plant.ts";
import { type Call, find, type Generation, matching, pageOf, Refusal, type Route } from "./route.ts";

const COMMAND_MS = 100;
const WRITE_FAILED = { status: "FAILED", errorCode: "WRITE_FAILED", errorMessage: "Device write returned false" };
const RANGE_HOURS: Record<string, number> = { "24h": 24, "7d": 7 * 24, "30d": 30 * 24 };

const statusMap = (plant: Plant, devices: Row[]) =>
  Object.fromEntries(devices.map(({ id }) => [id, plant.statusOf.get(id) ?? "offline"]));

/** The values of each point that the call selects. */
function seriesOf(plant: Plant, deviceId: unknown, pointId: unknown, sinceMs?: number) {
  const [device, points] = [find(plant.devices, deviceId, "device"), pointsOf(plant, deviceId)];
  return (pointId ? [find(points, pointId, "point")] : points).map((point) => valuesOf(plant, device, point, sinceMs));
}

function startOfRange({ input }: Call): number {
  if (input.createTimeFrom) {
    if (!/^[\d-]+T[\d:.]+Z?$/.test(String(input.createTimeFrom))) throw new Refusal(400, "Failed to read HTTP message");
    return msOf(input.createTimeFrom);
  }
  if (input.rangeKey === "today") return msOf(timeText(Date.now()).replace(/T.*/, "T00:00"));
  const hours = RANGE_HOURS[String(input.rangeKey)] ?? Number(input.rangeHours);
  return hours ? Date.now() - hours * 3_600_000 : 0;
}

function carryOut(plant: Plant, command: Row): object {
  const { deviceId, pointId, requestValue } = command;
  const status = plant.statusOf.get(deviceId as bigint) ?? "offline";
  if (status === "offline") return { status: "TIMEOUT" };
  if (status === "fault") return WRITE_FAILED;
  if (command.type === "WRITE") {
    const [key, value] = [`${deviceId}/${pointId}`, Number(requestValue)];
    if (!Number.isFinite(value)) return WRITE_FAILED;
    plant.written.set(key, [{ value, atMs: Date.now() }, ...plant.written.get(key) ?? []]);
  }
  return { status: "SUCCESS", responseValue: requestValue };
}

/** Devices carry out their commands a moment after they were queued. */
export function finishCommands(plant: Plant): void {
  for (const command of plant.commands) {
    const isDue = command.status === "SENT" && Date.now() >= msOf(command.sendTime) + COMMAND_MS;
    if (isDue) Object.assign(command, { finishTime: timeText(Date.now()) }, carryOut(plant, command));
  }
}

function commandRoute(generation: Generation, type: "READ" | "WRITE"): Route {
  const isWrite = type === "WRITE";
  return {
    method: "POST",
    path: `data/point_command/${type.toLowerCase()}`,
    summary: isWrite ? "Write a value to a point of a device" : "Have a device read one of its points",
    risk: isWrite ? "HIGH" : "LOW",
    guard: "point_command:list",
    body: `deviceId:id pointId:id ${isWrite ? "value:string " : ""}commandId:string`,
    result: generation === "A" ? "string" : "Receipt",
    status: 202,
    answer({ plant, input }) {
      const deviceId = find(plant.devices, input.deviceId, "device").id;
      const point = find(pointsOf(plant, deviceId), input.pointId, "point");
      if (isWrite && point.rwFlag === "READ_ONLY") {
        throw new Refusal(generation === "A" ? 500 : 422, "Point is not writable");
      }
      if (isWrite && String(input.value ?? "") === "") throw new Refusal(400, "Validation failure");
      const commandId = String(input.commandId ?? crypto.randomUUID());
      if (!plant.commands.some((command) => command.commandId === commandId)) {
        const sent = {
          status: "SENT",
          sendTime: timeText(Date.now()),
          ...(isWrite && { requestValue: String(input.value) }),
        };
        plant.commands.push({ id: plant.nextId(), commandId, type, deviceId, pointId: point.id, ...sent });
      }
      const statusUri = `/point_command_history/get_by_command_id?command_id=${encodeURIComponent(commandId)}`;
      return generation === "A" ? commandId : { commandId, statusUri };
    },
  };
}

const HISTORY = {
  method: "GET",
  summary: "Get the last values of a point",
  risk: "LOW",
  guard: "point_value:list",
} as const;

const HISTORY_ROUTES: Record<Generation, Route> = {
  A: {
    ...HISTORY,
    path: "data/point_value/list_history_by_device_id_and_point_id",
    query: "device_id:id point_id:id count?:integer",
    result: "Value[]",
    answer: ({ plant, input }) =>
      seriesOf(plant, input.device_id, input.point_id)[0]!.take(Number(input.count) || 100)
        .map((row) => ({ ...row, deviceId: rawNumber(String(row.deviceId)), pointId: rawNumber(String(row.pointId)) }))
        .toArray(),
  },
  B: {
    ...HISTORY,
    path: "data/point_value/history",
    query: "device_id:id point_id:id limit?:integer cursor?:string",
    result: "History",
    answer({ plant, input }) {
      const older = seriesOf(plant, input.device_id, input.point_id)[0]!
        .filter(({ createTime }) => !input.cursor || String(createTime) < String(input.cursor));
      const limit = Math.min(Number(input.limit) || 100, 100);
      const found = older.take(limit + 1).toArray();
      const hasNext = found.length > limit;
      return { items: found.slice(0, limit), hasNext, nextCursor: hasNext ? found[limit - 1]!.createTime : null };
    },
  },
};

const COMMAND_KEYS = { A: "commandId", B: "command_id" };

const READ = { method: "POST", risk: "LOW" } as const;

export const dataRoutes = (generation: Generation): Route[] => [
  HISTORY_ROUTES[generation],
  commandRoute(generation, "READ"),
  commandRoute(generation, "WRITE"),
  {
    ...READ,
    path: "data/device/status/list",
    summary: "Get the status of one page of devices",
    guard: "device_status:list",
    body: `${DEVICE_FILTERS} ${generation === "A" ? "page:Page" : "offset:integer limit:integer"}`,
    result: "map of string",
    answer(call) {
      const { records, items } = pageOf(call, matching(call.plant.devices, call.input, DEVICE_FILTERS));
      return statusMap(call.plant, (records ?? items) as Row[]);
    },
  },
  {
    ...READ,
    method: "GET",
    path: "data/device/status/list_by_driver_id",
    summary: "Get the status of the devices of a driver",
    guard: "device_status:list",
    query: "driver_id:id",
    result: "map of string",
    answer: ({ plant, input }) =>
      statusMap(plant, matching(plant.devices, { driverId: input.driver_id }, "driverId").slice(-20)),
  },
  {
    ...READ,
    path: "data/point_value/latest",
    summary: "Get the latest value of each point of a device",
    guard: "point_value:list",
    body: "deviceId:id pointId:id",
    result: "page of Value",
    answer(call) {
      const series = seriesOf(call.plant, call.input.deviceId, generation === "B" && call.input.pointId);
      return pageOf(call, series.map((values) => values.next().value));
    },
  },
  {
    ...READ,
    path: "data/point_value/list",
    summary: "List the stored values of a device's points over a time range",
    guard: "point_value:list",
    body: "deviceId:id pointId:id createTimeFrom:string rangeHours:integer rangeKey:string",
    result: "page of Value",
    answer(call) {
      const series = seriesOf(call.plant, call.input.deviceId, call.input.pointId, startOfRange(call));
      const values = series.flatMap((each) => each.toArray());
      return pageOf(call, values.sort((a, b) => msOf(b.createTime) - msOf(a.createTime)));
    },
  },
  {
    ...READ,
    method: "GET",
    path: "data/point_command_history/get_by_command_id",
    summary: "Get the outcome of a point command",
    guard: "point_command_history:get",
    query: `${COMMAND_KEYS[generation]}:string`,
    result: "Command",
    answer({ plant, input }) {
      const key = COMMAND_KEYS[generation];
      if (!input[key]) throw new Refusal(400, `Required query parameter '${key}' is not present.`);
      return plant.commands.find(({ commandId }) => commandId === input[key]);
    },
  },
  {
    ...READ,
    path: "data/dashboard/alert/page",
    summary: "List alerts",
    guard: "dashboard:list",
    body: `confirmFlag:integer${generation === "A" ? " current:integer size:integer" : ""}`,
    result: "page of Alert",
    answer(call) {
      const wanted = ["UNCONFIRMED", "CONFIRMED"][Number(call.input.confirmFlag ?? NaN)];
      return pageOf(call, matching(call.plant.alerts, { confirmFlag: wanted }, "confirmFlag"), call.input);
    },
  },
  {
    method: "POST",
    path: "data/dashboard/alert/confirm",
    summary: "Confirm an alert",
    risk: "MEDIUM",
    guard: "dashboard:update",
    query: "source:string id:id",
    result: "boolean",
    answer({ plant, input }) {
      find(plant.alerts, input.id, "alert").confirmFlag = "CONFIRMED";
      return true;
    },
  },
];
