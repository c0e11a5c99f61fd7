import { isObject, oneLine, sameJson } from "../core/mod.ts";
import { labelOf, redact } from "./redact.ts";

/** The values are JSON. */
export interface ShownChange {
  field: string;
  before?: string;
  after?: string;
}

/** Down to the fields that differ, so that one which a replaced object would lose is seen. `isOld` masks `after` too. */
export function leafChanges(
  field: string,
  name: string,
  before: unknown,
  after: unknown,
  isOld: boolean,
): ShownChange[] {
  if (sameJson(before, after)) return [];
  const isHidden = typeof redact(before, name) === "string";
  if (isObject(before) && isObject(after) && !isHidden) {
    return Object.keys({ ...before, ...after }).flatMap((key) => {
      const label = key === "value" ? `${labelOf(before)} ${labelOf(after)}` : key;
      return leafChanges(`${field}.${key}`, label, before[key], after[key], isOld);
    });
  }
  const show = (value: unknown): string | undefined =>
    value === undefined ? undefined : oneLine(JSON.stringify(value), Infinity);
  return [{
    field: oneLine(field),
    before: show(redact(before, name)),
    after: show(isOld ? redact(after, name) : after),
  }];
}
