import type { JsonObject } from "../../../core/mod.ts";
import { Random } from "../../random.ts";
import { CITIES, EVENTS, GATEWAY, MACHINES, type Model, SILENCE } from "./equipment.ts";
import { iso, type ManagedObject, newAlarm, type TenantState } from "../state.ts";

const MINUTE_MS = 60_000;
const DAY_MS = 24 * 60 * MINUTE_MS;
const HISTORY_MS = 28 * DAY_MS;
/** In a larger fleet, alarms, events and operations are spread over this many devices. */
const MAX_DEVICES_WITH_HISTORY = 2000;

/** Fills the tenant with sites, their lines, and a gateway with machines on each line. Returns the sites' ids. */
export function addFleet(state: TenantState, options: { devices: number; seed: number; nowMs: number }): string[] {
  const { devices, seed, nowMs } = options;
  const random = new Random(seed);
  const devicesPerLine = devices > 1000 ? 50 : 5;
  const lineCount = Math.ceil(devices / devicesPerLine);
  const historyStride = Math.ceil(devices / MAX_DEVICES_WITH_HISTORY);
  const installed = iso(nowMs - 400 * DAY_MS);

  function addObject(name: string, type: string, fragments: JsonObject, parent?: ManagedObject): ManagedObject {
    const id = state.nextId();
    const object = { id, name, type, owner: "admin", creationTime: installed, lastUpdated: installed, ...fragments };
    state.managedObjects.set(id, object);
    if (parent) state.hierarchy.link(parent.id, "childAssets", id);
    return object;
  }

  function addDevice(index: number, model: Model, line: ManagedObject): ManagedObject {
    const serialNumber = `${model.serialPrefix}-${100_001 + index}`;
    const isStale = index % 13 === 8;
    const silentMs = isStale ? random.between(2 * DAY_MS, 20 * DAY_MS) : random.between(0, 5 * MINUTE_MS);
    const status = isStale ? "UNAVAILABLE" : "AVAILABLE";
    const name = index === 2 ? "Baker's oven" : `${model.label} ${String(index + 1).padStart(3, "0")}`;
    const device = addObject(name, model.type, {
      owner: `device_${serialNumber}`,
      creationTime: iso(nowMs - Math.round((390 - 300 * index / devices) * DAY_MS)),
      lastUpdated: iso(nowMs - silentMs),
      c8y_IsDevice: {},
      c8y_Hardware: { model: `${model.serialPrefix}-${random.pick([200, 350])}`, serialNumber },
      c8y_Firmware: { name: `${model.label.toLowerCase()}-firmware`, version: random.pick(model.firmware) },
      c8y_SupportedOperations: [...model.commands],
      c8y_RequiredAvailability: { responseInterval: 30 },
      c8y_Availability: { status, lastMessage: iso(nowMs - silentMs) },
      c8y_Connection: { status: isStale ? "DISCONNECTED" : "CONNECTED" },
    }, line);
    const { id } = device;
    state.externalIds.push({ type: "c8y_Serial", externalId: serialNumber, managedObjectId: id });
    if (index === 1) state.externalIds.push({ type: "c8y_OpcUaNode", externalId: OPC_UA_NODE, managedObjectId: id });
    const period = { fromMs: nowMs - HISTORY_MS, toMs: nowMs - silentMs };
    for (const signal of model.signals) {
      state.sensors.push({ source: id, signal, seed: random.between(0, 2 ** 30), ...period });
    }
    if (index % historyStride === 0) {
      addHistory(state, random, id, model, () => iso(random.between(period.fromMs, period.toMs)));
      if (isStale) newAlarm(state, id, SILENCE, "ACTIVE", iso(period.toMs + 30 * MINUTE_MS));
    }
    return device;
  }

  const sites = Array.from({ length: Math.max(3, Math.ceil(Math.sqrt(lineCount) / 2)) }, (_, index) => {
    const city = CITIES[index % CITIES.length]!;
    const suffix = index < CITIES.length ? "" : ` ${Math.floor(index / CITIES.length) + 1}`;
    return addObject(`${city} plant${suffix}`, "c8y_DeviceGroup", { c8y_IsDeviceGroup: {}, c8y_Address: { city } });
  });
  for (let lineIndex = 0; lineIndex < lineCount; lineIndex++) {
    const site = sites[lineIndex % sites.length]!;
    const name = `${site.name!.replace(" plant", "")} line ${Math.floor(lineIndex / sites.length) + 1}`;
    const line = addObject(name, "c8y_DeviceSubgroup", { c8y_IsDeviceGroup: {} }, site);
    const first = lineIndex * devicesPerLine;
    const gateway = addDevice(first, GATEWAY, line);
    Object.assign(gateway, { com_cumulocity_model_Agent: {}, c8y_SupportedLogs: ["agent"] });
    for (let index = first + 1; index < Math.min(first + devicesPerLine, devices); index++) {
      const machine = addDevice(index, MACHINES[(index - first - 1) % MACHINES.length]!, line);
      state.hierarchy.link(gateway.id, "childDevices", machine.id);
    }
  }
  state.operations.sort((a, b) => Date.parse(a.creationTime) - Date.parse(b.creationTime));
  return sites.map(({ id }) => id);
}

const OPC_UA_NODE = "ns=2;s=Line 1/Pump";

function addHistory(state: TenantState, random: Random, id: string, model: Model, someTime: () => string): void {
  // One alarm of a type at most, since the platform merges open ones.
  for (const fault of model.faults) {
    const status = random.pick(["", "", "", "ACTIVE", "ACTIVE", "ACKNOWLEDGED", "CLEARED", "CLEARED"]);
    if (status) newAlarm(state, id, fault, status, someTime());
  }
  for (let left = random.between(2, 7); left > 0; left--) {
    const time = someTime();
    const times = { time, creationTime: time, lastUpdated: time };
    state.events.push({ id: state.nextId(), source: { id }, ...random.pick(EVENTS), ...times });
  }
  if (random.between(0, 4) > 0) return;
  const outcome = random.between(0, 4) > 0
    ? { status: "SUCCESSFUL" }
    : { status: "FAILED", failureReason: "The device did not answer in time" };
  const restart = { description: "Restart", c8y_Restart: {}, creationTime: someTime() };
  state.operations.push({ id: state.nextId(), deviceId: id, ...restart, ...outcome });
}
