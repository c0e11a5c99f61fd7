/** The state of the devices that operations go to. */
import { isObject, type JsonObject } from "../../../../core/mod.ts";
import type { Circumstances, Read } from "../../../platform.ts";
import { MAX_PAGE_SIZE } from "../../requests/collections.ts";
import { listAt, textAt } from "../../routes.ts";

const MAX_PAGES = 5;

/** The operations that have not ended, by device. `isCut` where the tenant has too many to read. */
export interface OpenOperations {
  byDevice: Map<string | undefined, JsonObject[]>;
  isCut: boolean;
}

export async function openOperations(deviceIds: string[], read: Read): Promise<OpenOperations> {
  const deviceId = new Set(deviceIds).size === 1 ? { deviceId: deviceIds[0] } : {};
  const lists = await Promise.all((deviceIds.length ? ["PENDING", "EXECUTING"] : []).map(async (status) => {
    const found: unknown[] = [];
    for (let page = 0; page < MAX_PAGES && found.length === page * MAX_PAGE_SIZE; page++) {
      const query = { ...deviceId, status, pageSize: MAX_PAGE_SIZE, currentPage: page + 1 };
      found.push(...listAt(await read({ path: "/devicecontrol/operations", query }), "operations") ?? []);
    }
    return found.filter(isObject);
  }));
  return {
    byDevice: Map.groupBy(lists.flat(), (operation) => textAt(operation, "deviceId")),
    isCut: lists.some(({ length }) => length === MAX_PAGES * MAX_PAGE_SIZE),
  };
}

const versionOf = (item: unknown): string => ["name", "version"].flatMap((key) => textAt(item, key) ?? []).join(" ");

/** Only for versions that are plain numbers with dots, whose order is sure. */
function isNewer(version = "", other = ""): boolean {
  const sortable = (text: string): string => text.replace(/\d+/g, (digits) => digits.padStart(20, "0"));
  const isAlike = /^\d+(\.\d+)*$/.test(version) && version.replace(/\d/g, "") === other.replace(/\d/g, "");
  return isAlike && other !== "" && sortable(version) > sortable(other);
}

function firmware(wanted: unknown, { c8y_Firmware: present }: JsonObject): Circumstances {
  const installed = versionOf(present);
  const [name, presentName] = [wanted, present].map((each) => textAt(each, "name"));
  const caution = installed && installed === versionOf(wanted)
    ? "The device has this firmware already"
    : name && presentName && name !== presentName
    ? "The device's firmware has another name"
    : isNewer(textAt(present, "version"), textAt(wanted, "version")) && "The device has newer firmware than this";
  return { facts: [`installed: ${installed || "not reported"}`], cautions: caution ? [caution] : [] };
}

function software(operation: JsonObject, device: JsonObject): Circumstances {
  const whole = listAt(operation, "c8y_SoftwareList");
  const names = new Set((whole ?? listAt(operation, "c8y_SoftwareUpdate"))?.map((item) => textAt(item, "name")));
  const reported = listAt(device, "c8y_SoftwareList");
  const { true: named = [], false: others = [] } = Object.groupBy(
    reported ?? [],
    (item) => `${names.has(textAt(item, "name"))}` as const,
  );
  const installed = `installed: ${reported ? named.map(versionOf).join(", ") || "none of these" : "not reported"}`;
  if (!whole) return { facts: [installed] };
  const lost = others.length ? `: ${others.map(versionOf).join(", ")}` : "";
  return {
    facts: [installed, `REMOVES all software that is not in this list${lost}`],
    cautions: lost ? ["The device loses software that is installed"] : [],
  };
}

export function commandCircumstances(operation: JsonObject, device: JsonObject, open: OpenOperations): Circumstances {
  const commands = Object.keys(operation).filter((field) => typeof operation[field] === "object");
  const waiting = open.byDevice.get(textAt(device, "id")) ?? [];
  const supported = listAt(device, "c8y_SupportedOperations");
  const { facts, cautions = [] } = "c8y_Firmware" in operation
    ? firmware(operation.c8y_Firmware, device)
    : "c8y_SoftwareList" in operation || "c8y_SoftwareUpdate" in operation
    ? software(operation, device)
    : {};
  const status = textAt(device, "c8y_Availability", "status");
  const general = [
    status === "UNAVAILABLE" && "The device is offline",
    status === "MAINTENANCE" && "The device is in maintenance",
    waiting.some((other) => commands.some((command) => command in other))
      ? "The device has such an operation pending already"
      : waiting.length > 0 && "The device has another operation pending",
    open.isCut && waiting.length === 0 &&
    "The tenant has too many pending operations to tell whether the device has one",
    supported && commands.length > 0 && !commands.some((command) => supported.includes(command)) &&
    "The device does not list this operation as supported",
  ];
  return { facts, cautions: [...cautions, ...general.filter((caution) => typeof caution === "string")] };
}
