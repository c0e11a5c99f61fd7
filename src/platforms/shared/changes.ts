import { isDeepStrictEqual } from "node:util";
import type { JsonObject } from "../../core/mod.ts";
import type { Change } from "../platform.ts";

/** Each field of `sent` beside its present value, even one that has the value already. */
export function fieldChanges(sent: JsonObject, present: JsonObject = {}): Change[] {
  return Object.entries(sent).map(([field, after]) =>
    Object.hasOwn(present, field) && present[field] !== null
      ? { field, before: present[field], after }
      : { field, after }
  );
}

export function differs({ before = null, after }: Change): boolean {
  return !isDeepStrictEqual(before, after);
}

/** The fields as they were, with `null` for one that was absent. */
export function valuesBefore(changes: readonly Change[]): JsonObject {
  return Object.fromEntries(changes.map(({ field, before = null }) => [field, before]));
}

export function withoutFields(object: JsonObject, fields: readonly string[]): JsonObject {
  return Object.fromEntries(Object.entries(object).filter(([field]) => !fields.includes(field)));
}
