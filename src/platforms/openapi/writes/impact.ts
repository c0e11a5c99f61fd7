/** What an update of an object that can be read would change, and whether that can be taken back. */
import { type ApiRequest, CREDENTIAL_MASK, isObject, type JsonObject } from "../../../core/mod.ts";
import { mediaTypeOf, requestJson, sameJson } from "../../../core/mod.ts";
import { differs, fieldChanges, withoutFields } from "../../shared/changes.ts";
import { kindOf } from "../../shared/schemas.ts";
import { bodyOf, listAt, objectAt } from "../../shared/values.ts";
import type { Change, Impact } from "../../platform.ts";
import { ownMasksIn } from "../own_masks.ts";
import { asTaken, clearingFlags, fitsBody, takesList, takesNull, takesOrders, type Update } from "./taken.ts";

export type Form = "whole" | "merge patch" | "steps" | "fields";

/** The server moves these on with each write, so leaving one out clears nothing. */
export const STAMP = /^(_?(version|rev(ision)?|etag)|(last_?)?(updated?|modified)(_?(at|on|by|time|date))?)$/i;

/** Whether an update could empty the field by leaving it out. */
export const canClear = ({ takes }: Update, field: string): boolean =>
  !STAMP.test(field) && (takes.size === 0 || !!takes.get(field)?.every(({ readOnly }) => !readOnly));

export function formOf({ method, headers }: ApiRequest): Form {
  const type = mediaTypeOf(headers["content-type"]);
  if (type.endsWith("json-patch+json")) return "steps";
  return method !== "PATCH" ? "whole" : type.endsWith("merge-patch+json") ? "merge patch" : "fields";
}

/** The top-level fields as a JSON Patch (RFC 6902) leaves them, where it only sets and removes the keys of objects. */
function afterSteps(steps: unknown[], present: JsonObject): JsonObject | undefined {
  const state = structuredClone(present);
  const touched = new Set<string>();
  for (const { op, path, value } of steps.map((step) => objectAt(step))) {
    if (op === "test") continue;
    const keys = String(path).split("/").slice(1).map((key) => key.replaceAll("~1", "/").replaceAll("~0", "~"));
    const own = (node: unknown, key: string) => isObject(node) && Object.hasOwn(node, key) ? node[key] : undefined;
    const holder = keys.slice(0, -1).reduce(own, state);
    const key = keys.at(-1);
    if (!isObject(holder) || !key || key === "__proto__" || !/^(add|replace|remove)$/.test(String(op))) {
      return undefined;
    }
    if (op === "remove") delete holder[key];
    else holder[key] = value;
    touched.add(keys[0]!);
  }
  return Object.fromEntries([...touched].map((field) => [field, state[field] ?? null]));
}

/** The old value, with `null` for each key that the new one adds at any depth. */
export function withRemovals(before: unknown, after: unknown): unknown {
  if (!isObject(before) || !isObject(after)) return before ?? null;
  return {
    ...before,
    ...Object.fromEntries(Object.keys(after).map((key) => [key, withRemovals(before[key], after[key])])),
  };
}

export const isMasked = (value: unknown): boolean =>
  JSON.stringify(value ?? null).includes(CREDENTIAL_MASK) || ownMasksIn(value).length > 0;

/** Those of the API's own masks in the value that it could store over a secret. */
export const harmfulMasksIn = (update: Update, field: string, value: unknown): string[] =>
  update.takes.get(field)?.some((schema) => schema["x-mc8yp-secret"] === false) ? [] : ownMasksIn(value);

function returnsOwnMask({ field, before, after }: Change, update: Update): boolean {
  const shown = new Set(ownMasksIn(before));
  return harmfulMasksIn(update, field, after).some((mask) => shown.has(mask));
}

export function changesMask(before: unknown, after: unknown): boolean {
  if (sameJson(before, after)) return false;
  if (isObject(before) && isObject(after)) {
    return Object.keys(before).some((key) => changesMask(before[key], after[key]));
  }
  return isMasked(before);
}

/** Whether sending the old value is sure to bring it back. */
export function canRestore({ field, before, after }: Change, present: JsonObject, form: Form, update: Update): boolean {
  if (changesMask(before, after)) return false;
  // Only in an object's fields does a mask become its secret again.
  if (form === "steps") return !isMasked(before);
  const schemas = update.takes.get(field) ?? [];
  if (before === undefined) {
    if (!Object.hasOwn(present, field) && !update.shown.includes(field)) return false;
    // In a plain PATCH, null as often means "leave it" as "clear it".
    return form !== "fields" || takesNull(schemas) || takesList(update, field) || takesList(update, `${field}s`) ||
      clearingFlags(update).has(field) || (schemas.length === 0 && Object.hasOwn(present, field));
  }
  // Nor does it say whether an object is merged, which would keep the keys that were added.
  if (form === "fields" && !sameJson(withRemovals(before, after), before)) return false;
  return fitsBody(update, field, before) &&
    (after === null || schemas.length > 0 || kindOf(before) === kindOf(after));
}

/**
 * `selectors` are fields of the body that only say which object is meant. `undefined` where it sets no others, or where
 * it does not hold the new values.
 */
export function impactOfUpdate(
  request: ApiRequest,
  object: JsonObject,
  update: Update,
  selectors: string[],
): Omit<Impact, "kind"> | undefined {
  const form = formOf(request);
  const present = asTaken(update, object);
  const body = form === "steps" ? afterSteps(listAt(requestJson(request)) ?? [], present) : bodyOf(request);
  const flags = [...clearingFlags(update)];
  const emptied = flags.filter(([, flag]) => body?.[flag] === true).map(([field]) => [field, null]);
  const sent = withoutFields({ ...body, ...Object.fromEntries(emptied) }, [
    ...selectors,
    ...flags.map(([, flag]) => flag),
  ]);
  const isOrders = form === "fields" && Object.keys(sent).some((field) => takesOrders(update, field, present[field]));
  if (Object.keys(sent).length === 0 || isOrders) return undefined;
  const changes = fieldChanges(sent, present);
  const lost = changes.filter((each) => differs(each) && !canRestore(each, present, form, update))
    .map(({ field }) => field);
  const leftOut = Object.entries(form === "whole" || (form === "fields" && update.takes.size > 0) ? present : {})
    .filter(([field, value]) => value !== null && !(field in body!) && !(field in sent) && canClear(update, field));
  const mayClear = form === "whole" ? leftOut.map(([field]) => field) : undefined;
  // Steps send only what they name.
  const hidden = form === "steps" ? [] : changes.filter((each) => returnsOwnMask(each, update));
  const remedy = form === "whole"
    ? "Give the real value. If the API knows its mask again, the operator can mark the field x-mc8yp-secret: false"
    : "Leave it out, or give the real value";
  const refusal = hidden.length > 0
    ? `${hidden.map(({ field }) => field).join(", ")} holds what the API shows in a secret's place, ` +
      `which could be stored over the secret. ${remedy}`
    : undefined;
  const notes = [
    lost.length > 0 && `The old value of ${lost.join(", ")} cannot be read or sent back`,
    mayClear?.length && `The API may clear what is not sent: ${mayClear.join(", ")}`,
  ];
  return {
    changes,
    refusal,
    sends: form === "steps" || emptied.length > 0 ? "state" : "whole",
    unsent: Object.fromEntries(leftOut),
    mayClear,
    unwritable: mayClear && [...Object.keys(present), ...update.shown].filter((field) => !canClear(update, field)),
    ...lost.length > 0 ? { reversibility: "irreversible", lost } : { reversibility: "reversible" },
    note: notes.filter(Boolean).join(". ") || undefined,
  };
}
