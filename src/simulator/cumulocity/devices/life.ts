/** A fleet that changes by itself. It catches up when a request arrives, so an idle tenant uses no processor. */

import { Random } from "../../random.ts";
import type { Tenant } from "../call.ts";
import { GATEWAY, MACHINES } from "../fleet/equipment.ts";
import type { ManagedObject } from "../state.ts";
import { clearAlarm, isOnline, openAlarm, raiseAlarm, reportSignal } from "./behaviour.ts";
import { setOnline } from "./operations.ts";

/** How often each device does something, on average. What is left out never happens. */
export interface Life {
  /** Updates `c8y_Mobile.rssi` and `lastMessage`, and goes on measuring. Each device then has a `c8y_Mobile`. */
  reportEveryMs?: number;
  /** Raises one of its model's alarms; or, if that one is open, clears or repeats it. */
  alarmEveryMs?: number;
  /** Goes offline, with an unavailability alarm. */
  outageEveryMs?: number;
  /** How long it stays offline, in real time. Defaults to two minutes. */
  outageMs?: number;
}

const SENSOR_STEP_MS = 60_000;

/** Returns a function that lets time pass. However long that is, a device gets about one turn at each thing. */
export function startLife(tenant: Tenant, life: Life): (elapsedMs: number) => void {
  const { state } = tenant;
  const { reportEveryMs = Infinity, alarmEveryMs = Infinity, outageEveryMs = Infinity, outageMs = 120_000 } = life;
  const random = new Random(state.seed + 1);
  const devices = state.managedObjects.values().filter((object) => "c8y_IsDevice" in object).toArray();
  const faults = new Map([GATEWAY, ...MACHINES].map((model) => [model.type, model.faults]));
  const someSignal = () => random.between(-95, -55);
  if (life.reportEveryMs) {
    for (const device of devices) device.c8y_Mobile = { apn: "factory.iot", rssi: someSignal() };
  }

  let reports = 0;
  let measuredToMs = state.now();
  function report(device: ManagedObject): void {
    reportSignal(state, device, someSignal());
    if (state.now() < measuredToMs + SENSOR_STEP_MS) return;
    measuredToMs = state.now();
    for (const sensor of state.sensors) {
      const source = state.managedObjects.get(sensor.source);
      if (!sensor.hasEnded && source && isOnline(source)) sensor.toMs = measuredToMs;
    }
  }

  function changeAlarm({ id, type = "" }: ManagedObject): void {
    const fault = random.pick(faults.get(type) ?? GATEWAY.faults);
    if (openAlarm(state, id, fault.type) && random.between(0, 4) > 0) clearAlarm(state, id, fault.type);
    else raiseAlarm(state, id, fault);
  }

  function dropOut(device: ManagedObject): void {
    setOnline(tenant, device, false);
    tenant.later(outageMs, () => setOnline(tenant, device, true));
  }

  const anyDevice = () => random.pick(devices);
  const habits = [
    { everyMs: reportEveryMs, act: report, next: () => devices[reports++ % devices.length]!, due: 0 },
    { everyMs: alarmEveryMs, act: changeAlarm, next: anyDevice, due: 0 },
    { everyMs: outageEveryMs, act: dropOut, next: anyDevice, due: 0, lastsMs: outageMs },
  ];
  return (elapsedMs) => {
    for (const habit of habits) {
      // An outage that began longer ago than one lasts is over, so a long pause does not take the fleet offline.
      const spanMs = Math.min(elapsedMs, habit.lastsMs ?? Infinity);
      habit.due += devices.length * Math.min(spanMs / habit.everyMs, 1);
      for (; habit.due >= 1; habit.due--) {
        const device = habit.next();
        if (state.managedObjects.has(device.id) && isOnline(device)) habit.act(device);
      }
    }
  };
}
