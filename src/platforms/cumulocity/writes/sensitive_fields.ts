/** What makes a change to one object more than a change to that object. */

import type { JsonObject } from "../../../core/mod.ts";
import { valueAt } from "../routes.ts";

/** These show an object to every user, or open a way into its device. */
const OPENING = ["c8y_Global", "c8y_RemoteAccessList"];
/** These decide who may change an object and who receives its operations, which is no loss to a new one. */
const TAKING_OVER = ["owner", "com_cumulocity_model_Agent"];
/** Where the repositories of firmware, software, configurations and profiles say what devices will download. */
const DOWNLOADS = [["c8y_Firmware", "url"], ["c8y_Software", "url"], ["url"], ["c8y_DeviceProfile"]];

/** An interval of 0 or less is maintenance mode, in which the platform drops the device's alarms. */
const hidesAlarms = (body: JsonObject): boolean =>
  Number(valueAt(body, "c8y_RequiredAvailability", "responseInterval")) < 1;

export const isPlainCreation = (body: JsonObject): boolean =>
  !OPENING.some((field) => field in body) && !hidesAlarms(body) &&
  DOWNLOADS.every((keys) => valueAt(body, ...keys) === undefined);

export const isPlainUpdate = (body: JsonObject): boolean =>
  isPlainCreation(body) && !TAKING_OVER.some((field) => field in body);
