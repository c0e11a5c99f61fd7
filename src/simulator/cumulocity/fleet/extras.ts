/** Parts of a fleet that a tenant has only when asked. */

import type { JsonObject } from "../../../core/mod.ts";
import { Random } from "../../random.ts";
import { linkTo } from "../call.ts";
import { iso, newAlarm, type TenantState } from "../state.ts";
import { GATEWAY, MACHINES, SILENCE } from "./equipment.ts";

const MINUTE_MS = 60_000;
const DAY_MS = 86_400_000;
const MODELS = [GATEWAY, ...MACHINES];

/** For each model a `c8y_Firmware` object, with its installed and its newer versions as child additions. */
export function addFirmwareRepository(state: TenantState, nowMs: number): void {
  const time = iso(nowMs - 10 * DAY_MS);
  function add(fields: JsonObject): string {
    const id = state.nextId();
    state.managedObjects.set(id, { id, owner: "admin", creationTime: time, lastUpdated: time, ...fields });
    return id;
  }
  for (const { label, type, firmware, newerFirmware } of MODELS) {
    const name = `${label.toLowerCase()}-firmware`;
    const entry = add({ name, type: "c8y_Firmware", c8y_Filter: { type }, c8y_Global: {} });
    for (const version of new Set([...firmware, ...newerFirmware])) {
      const bytes = new TextEncoder().encode(`${name} ${version}\n`);
      const file = { name: `${name}-${version}.bin`, type: "application/octet-stream" };
      const binary = add({ ...file, c8y_IsBinary: {}, contentType: file.type, length: bytes.length });
      state.files.set(binary, { ...file, bytes });
      const c8y_Firmware = { version, url: linkTo({ state }, `/inventory/binaries/${binary}`) };
      state.hierarchy.link(entry, "childAdditions", add({ type: "c8y_FirmwareBinary", c8y_Firmware, c8y_Global: {} }));
    }
  }
}

/** Up to six faults and outages of each device, which never overlap. `lastUpdated` is when one was cleared. */
export function addAlarmHistory(state: TenantState, nowMs: number): void {
  const random = new Random(state.seed + 2);
  for (const { id, type, c8y_Availability } of state.managedObjects.values()) {
    const model = MODELS.find((each) => each.type === type);
    if (!model || !c8y_Availability) continue;
    const endMs = Date.parse(c8y_Availability.lastMessage);
    let timeMs = nowMs - 28 * DAY_MS;
    for (let left = 6; left > 0; left--) {
      const startMs = timeMs + random.between(0, 9 * DAY_MS);
      timeMs = startMs + random.between(5, 360) * MINUTE_MS;
      if (timeMs >= endMs) break;
      const fault = random.pick([SILENCE, SILENCE, ...model.faults]);
      newAlarm(state, id, fault, "CLEARED", iso(startMs)).lastUpdated = iso(timeMs);
    }
  }
}
