/** DC3's objects all have the same actions and the same fields for bookkeeping. */
import { type ApiCall, type ApiRequest, isObject, type JsonObject } from "../../core/mod.ts";
import { withoutFields } from "../shared/changes.ts";
import { textAt } from "../shared/values.ts";
import type { Impact, Read } from "../platform.ts";
import { API, routeOf } from "./paths.ts";

/** What DC3 keeps up by itself. */
export const BOOKKEEPING =
  "id tenantId version signature creatorId creatorName createTime operatorId operatorName operateTime".split(" ");

export type Findings = Omit<Impact, "kind" | "deviceId">;

/** Such as `manager/device` and `update`. */
export function partsOf({ path }: ApiRequest): { entity: string; action: string } {
  const [, entity = "", action = ""] = /^(.*)\/(.*)$/.exec(routeOf(path)) ?? [];
  return { entity, action };
}

export const lookUp = (entity: string, id: string): ApiCall => ({ path: `${API}/${entity}/get_by_id`, query: { id } });

export async function readEntity(read: Read, entity: string, id: string | undefined): Promise<JsonObject | undefined> {
  const found = id && /^\d+$/.test(id) ? await read(lookUp(entity, id)) : undefined;
  return isObject(found) ? withPlainScale(found) : undefined;
}

/** An entity's name is in a field such as `deviceName`. */
export function labelOf(entity: JsonObject | undefined, id: string): string {
  const field = Object.keys(withoutFields(entity ?? {}, BOOKKEEPING)).find((name) => name.endsWith("Name"));
  return field ? `${textAt(entity, field)} (${id})` : id;
}

/** The shortest number that 32 bits store as the same. */
function withoutNoise(value: unknown): unknown {
  const stored = Math.fround(Number(textAt(value) || NaN));
  const shortest = [6, 7, 8, 9].map((digits) => Number(stored.toPrecision(digits)));
  return shortest.find((each) => Math.fround(each) === stored) ?? value;
}

/** DC3 stores a point's scale in 32 bits, and gives the same one now as 0.1 and now as 0.10000000149. */
export function withPlainScale(entity: JsonObject): JsonObject {
  const scale = ["multiple", "baseValue"].filter((field) => field in entity);
  return { ...entity, ...Object.fromEntries(scale.map((field) => [field, withoutNoise(entity[field])])) };
}
