/** How simulated devices carry out operations. */

import { isObject } from "../../../core/mod.ts";
import { noise } from "../../random.ts";
import type { OperationOutcome, Tenant } from "../call.ts";
import { BOOT_LOOP } from "../fleet/equipment.ts";
import { ofDevice, withId } from "../lookup.ts";
import { iso, type ManagedObject, type Operation } from "../state.ts";
import { clearAlarm, isOnline, raiseAlarm, setAvailable } from "./behaviour.ts";
import { uploadLog } from "./logs.ts";

const failure = (failureReason: string): OperationOutcome => ({ status: "FAILED", failureReason });

function usualOutcome(
  { quirks }: Tenant,
  operation: Operation,
  device: ManagedObject,
  chance: number,
): OperationOutcome {
  if (!device.c8y_SupportedOperations?.some((command) => command in operation)) {
    return failure("The device does not support this operation");
  }
  const { c8y_Firmware, c8y_LogfileRequest } = operation;
  if (isObject(c8y_LogfileRequest) && !device.c8y_SupportedLogs?.includes(String(c8y_LogfileRequest.logFile))) {
    return failure(`The device has no log "${c8y_LogfileRequest.logFile}"`);
  }
  const flaw = isObject(c8y_Firmware) && quirks.badFirmware[String(c8y_Firmware.version)];
  if (flaw === "fails") return failure("The image's checksum is wrong");
  if (chance < quirks.operationFailureRate) return failure("The device is busy");
  return { status: "SUCCESSFUL", alarm: flaw === "alarms" ? BOOT_LOOP : undefined };
}

/** Has the device take an operation. One that is offline leaves it pending until it is back. */
export function deliver(tenant: Tenant, operation: Operation): void {
  const { state, quirks } = tenant;
  const device = state.managedObjects.get(operation.deviceId);
  if (!device) return;
  // Chance follows from the device and its number of operations, so the order of requests does not matter.
  const turn = ofDevice(state.operations, device.id).lastIndexOf(operation);
  const draw = (purpose: number) => noise(state.seed ^ Number(device.id), 2 * turn + purpose);
  const outcome = {
    delayMs: quirks.operationDelayMs + draw(0) * quirks.operationJitterMs,
    ...usualOutcome(tenant, operation, device, draw(1)),
    ...quirks.decideOperation?.(operation, device),
  };
  if (outcome.status === "PENDING") return;
  tenant.later(outcome.delayMs / 2, () => {
    const isWaiting = operation.status === "PENDING" && withId(state.operations, operation.id).length > 0;
    if (!isWaiting || !isOnline(device)) return;
    operation.status = "EXECUTING";
    if (outcome.status === "EXECUTING") return;
    tenant.later(outcome.delayMs / 2, () => finish(tenant, operation, device, outcome));
  });
}

function finish({ state }: Tenant, operation: Operation, device: ManagedObject, outcome: OperationOutcome): void {
  if (operation.status !== "EXECUTING") return;
  if (outcome.status === "FAILED") {
    Object.assign(operation, { status: "FAILED", failureReason: outcome.failureReason ?? "The device gave no reason" });
  } else {
    const { c8y_Firmware, c8y_Configuration, c8y_Command, c8y_LogfileRequest } = operation;
    if (isObject(c8y_Firmware)) {
      Object.assign(device, { c8y_Firmware: { ...c8y_Firmware }, lastUpdated: iso(state.now()) });
      clearAlarm(state, device.id, BOOT_LOOP.type);
    }
    if (isObject(c8y_Configuration)) device.c8y_Configuration = { ...c8y_Configuration };
    if (isObject(c8y_Command)) operation.c8y_Command = { ...c8y_Command, result: "OK" };
    if (isObject(c8y_LogfileRequest)) {
      operation.c8y_LogfileRequest = { ...c8y_LogfileRequest, file: uploadLog(state, device, c8y_LogfileRequest) };
    }
    operation.status = "SUCCESSFUL";
  }
  if (outcome.alarm) raiseAlarm(state, device.id, outcome.alarm);
}

/** A device that comes back picks up what is still pending. */
export function setOnline(tenant: Tenant, device: ManagedObject, online: boolean): void {
  if (isOnline(device) === online) return;
  device.c8y_Connection = { status: online ? "CONNECTED" : "DISCONNECTED" };
  setAvailable(tenant.state, device, online);
  if (!online) return;
  for (const operation of ofDevice(tenant.state.operations, device.id)) {
    if (operation.status === "PENDING") deliver(tenant, operation);
  }
}
