/** The kinds of device in the simulated factories. */

import type { Signal } from "../state.ts";

export interface Model {
  label: string;
  type: string;
  serialPrefix: string;
  /** The newest last. A version is repeated to make it more common. */
  firmware: string[];
  /** In the firmware repository, and on no device yet. */
  newerFirmware: string[];
  commands: string[];
  signals: Signal[];
  faults: Fault[];
}

export interface Fault {
  type: string;
  severity: string;
  text: string;
}

function signal(fragment: string, series: string, unit: string, typical: number, swing: number): Signal {
  return { type: `${fragment}Measurement`, fragment, series, unit, typical, swing };
}

const temperature = (typical: number, swing: number) => signal("c8y_Temperature", "T", "°C", typical, swing);
const pressure = signal("c8y_Pressure", "P", "bar", 6, 0.8);
const power = signal("c8y_Power", "active", "kW", 18, 4);

const overheating = { type: "c8y_TemperatureAlarm", severity: "CRITICAL", text: "Temperature is above its limit" };
const lowPressure = { type: "c8y_PressureAlarm", severity: "MAJOR", text: "Pressure is below its set point" };
const vibration = { type: "c8y_VibrationAlarm", severity: "MINOR", text: "Bearing vibration is rising" };
const serviceDue = { type: "c8y_MaintenanceAlarm", severity: "WARNING", text: "Service is due" };

export const SILENCE: Fault = {
  type: "c8y_UnavailabilityAlarm",
  severity: "MAJOR",
  text: "The device has stopped reporting",
};
export const BOOT_LOOP: Fault = {
  type: "c8y_WatchdogAlarm",
  severity: "MAJOR",
  text: "The controller keeps restarting since its firmware changed",
};

function machine(label: string, serialPrefix: string, signals: Signal[], faults: Fault[]): Model {
  const firmware = ["1.8.2", "2.0.1", "2.0.1", "2.1.0", "2.1.0", "2.1.0"];
  const commands = ["c8y_Restart", "c8y_Firmware", "c8y_Configuration", "c8y_Command"];
  const newerFirmware = ["2.2.0", "2.2.1", "2.3.0-beta"];
  return { label, type: `factory_${label}`, serialPrefix, firmware, newerFirmware, commands, signals, faults };
}

export const GATEWAY: Model = {
  label: "Gateway",
  type: "factory_Gateway",
  serialPrefix: "GW",
  firmware: ["4.2.0", "4.3.1", "4.3.1"],
  newerFirmware: ["4.4.0"],
  commands: ["c8y_Restart", "c8y_Firmware", "c8y_Configuration", "c8y_Command", "c8y_LogfileRequest"],
  signals: [temperature(41, 3), signal("c8y_SignalStrength", "rssi", "dBm", -68, 5)],
  faults: [{ type: "c8y_StorageAlarm", severity: "WARNING", text: "Storage is almost full" }, overheating],
};

export const MACHINES: Model[] = [
  machine("Pump", "PU", [temperature(55, 6), pressure], [lowPressure, vibration, overheating]),
  machine("Oven", "OV", [temperature(210, 12), power], [overheating, serviceDue]),
  machine("Compressor", "CO", [temperature(72, 7), pressure], [lowPressure, overheating, serviceDue]),
  machine("Conveyor", "CV", [temperature(34, 4), signal("c8y_Vibration", "rms", "mm/s", 2.8, 0.7)], [
    vibration,
    serviceDue,
  ]),
];

export const EVENTS = [
  { type: "factory_ShiftStarted", text: "Shift started" },
  { type: "factory_BatchCompleted", text: "Batch completed" },
  { type: "factory_DoorOpened", text: "Service door opened" },
  { type: "c8y_ConfigurationChanged", text: "Configuration changed" },
];

export const CITIES = ["Hamburg", "Lyon", "Porto", "Gdansk", "Turin", "Leeds", "Graz", "Malmö"];
