import { noise } from "../random.ts";

/** Ids are bigints: each is too large for a number, and neighbours differ only in digits that a number would lose. */
export type Row = Record<string, unknown> & { id: bigint };

export interface Account {
  user: string;
  password: string;
  principalId: bigint;
  permissions: string[];
}

export interface Plant {
  groups: Row[];
  drivers: Row[];
  profiles: Row[];
  points: Row[];
  devices: Row[];
  alerts: Row[];
  roleBindings: Row[];
  commands: Row[];
  /** By device id. */
  groupOf: Map<bigint, bigint>;
  statusOf: Map<bigint, string>;
  /** What was written to points, by `deviceId/pointId`, newest first. */
  written: Map<string, { value: number; atMs: number }[]>;
  accounts: Record<"admin" | "operator" | "viewer" | "guest", Account>;
  nextId(): bigint;
}

const SAMPLE_MS = 10 * 60_000;
const HISTORY_MS = 30 * 86_400_000;
const SHANGHAI_MS = 8 * 3_600_000;

/** DC3's times are those of Shanghai, and have no offset. */
export const timeText = (atMs: number): string => new Date(atMs + SHANGHAI_MS).toISOString().slice(0, -1);
export const msOf = (time: unknown): number => Date.parse(`${String(time).replace(/Z$/, "")}+08:00`);

export const NO_EXTENSION = { type: null, version: 1, remark: null, content: null };

const WORKSHOPS = ["Assembly", "Moulding", "Packing"];
/** Each point is a name, a unit and its usual value. A setpoint can be written. */
const KINDS: Record<string, [name: string, unit: string, usual: number][]> = {
  Pump: [["Pressure", "bar", 4], ["Flow", "m3/h", 32], ["SpeedSetpoint", "rpm", 1450]],
  Oven: [["Temperature", "°C", 180], ["Power", "kW", 22], ["TemperatureSetpoint", "°C", 180]],
};
const USUAL = new Map(Object.values(KINDS).flat().map(([name, , usual]) => [name, usual]));

function accountsOf(nextId: () => bigint): Plant["accounts"] {
  const account = (user: string, permissions: string[]) => ({
    user,
    password: `simulated-${user}-password`,
    principalId: nextId(),
    permissions,
  });
  const reads = (domains: string[]) => domains.flatMap((each) => [`dc3-center-${each}:list`, `dc3-center-${each}:get`]);
  const viewing = reads([
    ...["device", "driver", "group", "point", "profile"].map((domain) => `manager:${domain}`),
    ...["dashboard", "device_status", "point_command_history", "point_value"].map((domain) => `data:${domain}`),
  ]);
  const own = "dc3-center-auth:role_resource_bind:list";
  return {
    admin: account("dc3", ["*"]),
    operator: account("operator", [...viewing, own, "dc3-center-manager:device:update"]),
    viewer: account("viewer", [...viewing, own]),
    guest: account("guest", viewing),
  };
}

export function createPlant(deviceCount: number): Plant {
  let lastId = 1_893_456_000_000_000_000n;
  const nextId = () => ++lastId;
  const row = (fields: object): Row => ({ id: nextId(), ...fields, enableFlag: "ENABLE", version: 1 });
  const groups = WORKSHOPS.map((groupName) => row({ groupName, groupTypeFlag: "DEVICE" }));
  const drivers = ["modbus-tcp", "opc-ua"].map((name) =>
    row({ driverName: name, serviceName: `dc3-driver-${name}`, serviceHost: "192.0.2.10" })
  );
  const profiles = Object.keys(KINDS).map((profileName) => row({ profileName }));
  const points = profiles.flatMap(({ id: profileId, profileName }) =>
    KINDS[String(profileName)]!.map(([pointName, unit]) => {
      const rwFlag = pointName.endsWith("Setpoint") ? "READ_WRITE" : "READ_ONLY";
      return row({
        pointName,
        unit,
        rwFlag,
        profileId,
        pointTypeFlag: "DOUBLE",
        baseValue: 0,
        multiple: 1,
        valueDecimal: 1,
      });
    })
  );
  const devices = Array.from({ length: deviceCount }, (_, index) => {
    const profile = profiles[index % profiles.length]!;
    const deviceName = `${profile.profileName}-${String(index + 1).padStart(2, "0")}`;
    const driverId = drivers[index % drivers.length]!.id;
    const own = { deviceCode: `code-${index + 1}`, deviceExt: NO_EXTENSION };
    return row({ deviceName, ...own, remark: "In service", driverId, profileId: profile.id });
  });
  const groupOf = new Map(devices.map(({ id }, index) => [id, groups[index % groups.length]!.id]));
  const statusAt = (index: number) => index % 7 === 6 ? "offline" : index % 11 === 10 ? "fault" : "online";
  const statusOf = new Map(devices.map(({ id }, index) => [id, statusAt(index)]));
  const alerts = devices.filter(({ id }) => statusOf.get(id) !== "online").map(({ id, deviceName }, index) => ({
    id: nextId(),
    source: "device",
    sourceId: id,
    alarmTypeFlag: statusOf.get(id)!.toUpperCase(),
    confirmFlag: "UNCONFIRMED",
    createTime: timeText(Date.now() - (index + 1) * SAMPLE_MS),
    message: `${deviceName} reports the state ${statusOf.get(id)}`,
  }));
  const empty = { roleBindings: [], commands: [], written: new Map() };
  const equipment = { groups, drivers, profiles, points, devices };
  return { ...equipment, alerts, groupOf, statusOf, ...empty, accounts: accountsOf(nextId), nextId };
}

/** A point's stored values, newest first. */
export function* valuesOf(plant: Plant, device: Row, point: Row, sinceMs = 0): Generator<Record<string, unknown>> {
  const scaled = (raw: number) => Math.round((raw * Number(point.multiple) + Number(point.baseValue)) * 10) / 10;
  const stored = (raw: number, atMs: number) => ({
    deviceId: device.id,
    pointId: point.id,
    rawValue: String(raw),
    calValue: String(scaled(raw)),
    numValue: scaled(raw),
    hasLatestValue: true,
    createTime: timeText(atMs).replace("T", " "),
  });
  const written = plant.written.get(`${device.id}/${point.id}`) ?? [];
  for (const { value, atMs } of written) if (atMs >= sinceMs) yield stored(value, atMs);
  const usual = USUAL.get(String(point.pointName)) ?? 1;
  const seed = Number((device.id * 31n + point.id) % 2n ** 31n);
  const firstMs = Math.max(sinceMs, Date.now() - HISTORY_MS);
  for (let step = Math.floor((written.at(-1)?.atMs ?? Date.now()) / SAMPLE_MS); step * SAMPLE_MS >= firstMs; step--) {
    const factor = point.rwFlag === "READ_WRITE" ? 1 : 0.9 + 0.2 * noise(seed, step);
    yield stored(Math.round(usual * factor * 10) / 10, step * SAMPLE_MS);
  }
}
