/** What a simulated device can do of its own accord. Tests call these directly, and `life.ts` at random. */

import { type Fault, SILENCE } from "../fleet/equipment.ts";
import { ofSource } from "../lookup.ts";
import { type Alarm, iso, type ManagedObject, newAlarm, type TenantState } from "../state.ts";

export const isOnline = (device: ManagedObject): boolean =>
  device.c8y_Connection?.status === "CONNECTED" && device.c8y_Availability?.status !== "UNAVAILABLE";

/** The platform drops the new alarms of such a device. */
export const isInMaintenance = (device: ManagedObject): boolean =>
  (device.c8y_RequiredAvailability?.responseInterval ?? 1) <= 0;

export function openAlarm({ alarms }: TenantState, deviceId: string, type: string): Alarm | undefined {
  return ofSource(alarms, deviceId).find((alarm) => alarm.type === type && alarm.status !== "CLEARED");
}

/** An open alarm of the same type recurs: its count rises and its time moves. */
export function raiseAlarm(state: TenantState, deviceId: string, fault: Fault): Alarm {
  const now = iso(state.now());
  const open = openAlarm(state, deviceId, fault.type);
  if (open) return Object.assign(open, { count: open.count + 1, time: now, lastUpdated: now });
  return newAlarm(state, deviceId, fault, "ACTIVE", now);
}

export function clearAlarm(state: TenantState, deviceId: string, type: string): void {
  const open = openAlarm(state, deviceId, type);
  if (open) Object.assign(open, { status: "CLEARED", lastUpdated: iso(state.now()) });
}

/** The device sends its signal strength, and keeps the rest of that fragment. */
export function reportSignal(state: TenantState, device: ManagedObject, rssi: number): void {
  const lastMessage = iso(state.now());
  Object.assign(device, { c8y_Mobile: { ...device.c8y_Mobile, rssi }, lastUpdated: lastMessage });
  device.c8y_Availability &&= { ...device.c8y_Availability, lastMessage };
}

/** What the platform does when it hears from a device, or has not heard from it for too long. */
export function setAvailable(state: TenantState, device: ManagedObject, isAvailable: boolean): void {
  const now = iso(state.now());
  const lastMessage = isAvailable ? now : device.c8y_Availability?.lastMessage ?? now;
  device.c8y_Availability = { status: isAvailable ? "AVAILABLE" : "UNAVAILABLE", lastMessage };
  if (isAvailable) clearAlarm(state, device.id, SILENCE.type);
  else raiseAlarm(state, device.id, SILENCE);
}
