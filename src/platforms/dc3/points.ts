/** What a command to a device would do. DC3 queues any text for a point, and the driver fails on it later. */
import { type ApiRequest, type JsonObject, oneLine } from "../../core/mod.ts";
import { bodyOf, textAt } from "../shared/values.ts";
import type { Read } from "../platform.ts";
import { type Findings, labelOf, readEntity } from "./entities.ts";

const DECIMAL = /^[+-]?(\d+(\.\d*)?|\.\d+)(e[+-]?\d+)?$/i;
const INTEGER_BITS = new Map([["BYTE", 8], ["SHORT", 16], ["INT", 32], ["LONG", 64]]);

const isNumeric = (type: string): boolean => INTEGER_BITS.has(type) || type === "FLOAT" || type === "DOUBLE";

/** What a point of this type takes, where that is not this value. */
function unmetForm(type: string, value: string): string | undefined {
  if (type === "BOOLEAN") return /^(true|false|1|0)$/i.test(value) ? undefined : "true, false, 1 or 0";
  if (!isNumeric(type)) return value ? undefined : "a text that is not empty";
  const number = DECIMAL.test(value) ? Number(value) : NaN;
  const bits = INTEGER_BITS.get(type);
  if (!bits) {
    return Number.isFinite(type === "FLOAT" ? Math.fround(number) : number) ? undefined : "a number such as 21.5";
  }
  const bound = 2n ** BigInt(bits - 1);
  const fits = Number.isInteger(number) && number >= -bound && number < bound;
  return fits ? undefined : `a whole number from ${-bound} to ${bound - 1n}`;
}

/** The value goes to the device as it is, while what is read from the point is scaled. */
function settingOf(point: JsonObject | undefined, value: string): { text: string; scale?: JsonObject } {
  const [shown, unit] = [JSON.stringify(value), textAt(point, "unit") ?? ""];
  if (!isNumeric(textAt(point, "pointTypeFlag") ?? "")) return { text: `to ${shown} ${unit}` };
  const scale = { multiple: point!.multiple ?? 1, baseValue: point!.baseValue ?? 0 };
  if (scale.multiple === 1 && scale.baseValue === 0) return { text: `to ${shown} ${unit}`, scale };
  const reading = Number((Number(value) * Number(scale.multiple) + Number(scale.baseValue)).toPrecision(12));
  return { text: `to the raw value ${shown}, which reads as ${reading} ${unit}`, scale };
}

function refusalOf(name: string, target: JsonObject, device?: JsonObject, value?: string): string | undefined {
  const deviceName = `the device ${labelOf(device, textAt(device, "id") ?? "")}`;
  if (device && textAt(device, "profileId") !== textAt(target, "profileId")) return `${deviceName} has no ${name}`;
  if (device?.enableFlag === "DISABLE") return `${deviceName} is disabled`;
  if (target.enableFlag === "DISABLE") return `the ${name} is disabled`;
  if (value === undefined) return undefined;
  if (target.rwFlag === "READ_ONLY") return `the ${name} is read-only`;
  const form = unmetForm(textAt(target, "pointTypeFlag") ?? "", value.trim());
  return form && `the ${name} takes ${form}, and not ${oneLine(JSON.stringify(value), 80)}`;
}

/** Leaves out the point's present value, which moves by itself and would make every plan look out of date. */
export async function inspectCommand(request: ApiRequest, read: Read): Promise<Findings> {
  const body = bodyOf(request) ?? {};
  const entity = "pointId" in body ? "point" : "command";
  const id = textAt(body, `${entity}Id`);
  const [target, device] = await Promise.all([
    readEntity(read, `manager/${entity}`, id),
    readEntity(read, "manager/device", textAt(body, "deviceId")),
  ]);
  const value = typeof body.value === "object" ? JSON.stringify(body.value) : body.value?.toString();
  const setting = value === undefined ? undefined : settingOf(target, value);
  const name = `${entity} ${labelOf(target, id ?? textAt(body, "commandCode") ?? "")}`;
  const isUnchecked = setting && !target;
  return {
    detail: `${name} ${setting?.text ?? ""}`.trim(),
    deviceName: textAt(device, "deviceName"),
    subject: setting?.scale,
    refusal: target && refusalOf(name, target, device, value),
    reversibility: "irreversible",
    note: isUnchecked
      ? "The point could not be read, so its type, unit and scale are not known"
      : "It goes to the device",
  };
}
