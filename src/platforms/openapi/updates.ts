/** An update of an object that can be read: what it changes, and how to take that back. */
import {
  type ApiCall,
  type ApiRequest,
  type ApiResponse,
  isObject,
  jsonBody,
  type JsonObject,
} from "../../core/mod.ts";
import { CREDENTIAL_MASK, mediaTypeOf, requestJson, responseJson, sameJson, segmentsOf } from "../../core/mod.ts";
import type { Operation } from "../../catalog/mod.ts";
import { differs, fieldChanges } from "../shared/changes.ts";
import { bodySchemas, fitsSchema, kindOf, propertiesOf } from "../shared/schemas.ts";
import { bodyOf, listAt, objectAt, textAt } from "../shared/values.ts";
import type { Change, Impact, Inverse } from "../platform.ts";

type Form = "whole" | "merge patch" | "steps" | "fields";

/** The server moves these on with each write, so leaving one out clears nothing. */
const STAMP = /^(_?(version|rev(ision)?|etag)|(last_?)?(updated?|modified)(_?(at|on|by|time|date))?)$/i;

const NAME = /^(name|slug|key|login|username)$/i;

function formOf({ method, headers }: ApiRequest): Form {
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
function withRemovals(before: unknown, after: unknown): unknown {
  if (!isObject(before) || !isObject(after)) return before ?? null;
  return {
    ...before,
    ...Object.fromEntries(Object.keys(after).map((key) => [key, withRemovals(before[key], after[key])])),
  };
}

const isMasked = (value: unknown): boolean => JSON.stringify(value ?? null).includes(CREDENTIAL_MASK);

function changesMask(before: unknown, after: unknown): boolean {
  if (sameJson(before, after)) return false;
  if (isObject(before) && isObject(after)) {
    return Object.keys(before).some((key) => changesMask(before[key], after[key]));
  }
  return isMasked(before);
}

/** Whether sending the old value is sure to bring it back. */
function canRestore(
  change: Change,
  present: JsonObject,
  form: Form,
  operation: Operation | undefined,
  shown: string[],
) {
  const { field, before, after } = change;
  if (changesMask(before, after)) return false;
  if (form === "steps") return true;
  const spec = operation?.document.spec ?? {};
  const schemas = (operation && propertiesOf(spec, bodySchemas(operation)).get(field)) ?? [];
  if (before === undefined) {
    if (!Object.hasOwn(present, field) && !shown.includes(field)) return false;
    // In a plain PATCH, null as often means "leave it" as "clear it".
    const takesNull = schemas.some(({ nullable, type }) => nullable || [type].flat().includes("null"));
    return form !== "fields" || takesNull || (schemas.length === 0 && Object.hasOwn(present, field));
  }
  // Nor does it say whether an object is merged, which would keep the keys that were added.
  if (form === "fields" && !sameJson(withRemovals(before, after), before)) return false;
  return fitsSchema(spec, before, schemas) &&
    (after === null || schemas.length > 0 || kindOf(before) === kindOf(after));
}

/** `shown` are the fields that the document gives the object. `undefined` where the body sets no fields. */
export function impactOfUpdate(
  request: ApiRequest,
  present: JsonObject,
  operation: Operation | undefined,
  shown: string[],
): Omit<Impact, "kind"> | undefined {
  const form = formOf(request);
  const sent = form === "steps" ? afterSteps(listAt(requestJson(request)) ?? [], present) : bodyOf(request);
  if (!sent || Object.keys(sent).length === 0) return undefined;
  const changes = fieldChanges(sent, present);
  const lost = changes.filter((each) => differs(each) && !canRestore(each, present, form, operation, shown));
  const taken = operation
    ? propertiesOf(operation.document.spec, bodySchemas(operation))
    : new Map<string, JsonObject[]>();
  const isWritable = (field: string) => taken.size === 0 || taken.get(field)?.every(({ readOnly }) => !readOnly);
  const leftOut = Object.entries(form === "whole" ? present : {})
    .filter(([field, value]) => value !== null && !(field in sent) && isWritable(field) && !STAMP.test(field));
  const notes = [
    lost.length > 0 && `The old value of ${lost.map(({ field }) => field).join(", ")} cannot be read or sent back`,
    leftOut.length > 0 && `The API may clear what is not sent: ${leftOut.map(([field]) => field).join(", ")}`,
  ];
  return {
    changes,
    sends: form === "steps" ? "state" : "whole",
    unsent: Object.fromEntries(leftOut),
    reversibility: lost.length > 0 ? "irreversible" : "reversible",
    note: notes.filter(Boolean).join(". ") || undefined,
  };
}

/** The object in an answer, which may be wrapped: the one with the most of the fields that were sent, in their form. */
function objectIn(response: ApiResponse, changes: Change[]): JsonObject {
  const answer = objectAt(responseJson(response));
  const fit = (object: JsonObject) =>
    changes.filter(({ field, after }) => field in object && kindOf(object[field]) === kindOf(after)).length;
  const wrapped = Object.values(answer).filter(isObject);
  // An answer with an id is the object, and what it holds are others, such as its owner.
  return ("id" in answer ? [] : wrapped).reduce((best, each) => fit(each) > fit(best) ? each : best, answer);
}

/** Where the object is after a change of the name by which its path knows it. */
function pathAfter(path: string, changes: Change[], answer: JsonObject, operation: Operation | undefined): string {
  const last = segmentsOf(path).at(-1);
  const parameter = /\{([^{}]+)\}\/?$/.exec(operation?.path ?? "")?.[1];
  const renamed = parameter && textAt(answer, "id") !== last &&
    changes.find(({ field, before }) => before === last && (field === parameter || NAME.test(field)));
  const name = renamed && (textAt(answer, renamed.field) ?? textAt(renamed.after));
  return name ? path.replace(/[^/]*$/, encodeURIComponent(name.toWellFormed())) : path;
}

/** `read` shows the object. */
export function inverseOfUpdate(
  request: ApiRequest,
  { changes = [], unsent = {} }: Impact,
  response: ApiResponse,
  { read, operation }: { read: ApiCall; operation?: Operation },
): Inverse {
  const form = formOf(request);
  // An answer that is the object shows what the API made of each value, such as a colour without its "#".
  const answer = objectIn(response, changes);
  const now = ({ field, after }: Change): unknown =>
    field in answer && !isMasked(answer[field]) ? answer[field] : after;
  const cleared = Object.entries(unsent).map(([field, before]) => ({ field, before, after: null }));
  const required = operation ? bodySchemas(operation).flatMap((schema) => listAt(schema, "required") ?? []) : [];
  const back = [...changes, ...cleared].filter((each) =>
    form === "whole" || differs(each) || required.includes(each.field)
  );
  // What the write did not mean to change goes as it is now, such as a version that has gone up.
  const old = (change: Change): unknown => {
    if (!differs(change)) return now(change) ?? undefined;
    return form === "whole" ? change.before : withRemovals(change.before, change.after);
  };
  const body = form !== "steps" ? Object.fromEntries(back.map((each) => [each.field, old(each)])) : back.map((
    { field, before: value },
  ) => ({
    op: value === undefined ? "remove" : "add",
    path: `/${field.replaceAll("~", "~0").replaceAll("/", "~1")}`,
    value,
  }));

  const etag = request.headers["if-match"] && response.headers.get("etag");
  const kept = Object.entries(request.headers).filter(([name]) => !/^if-|idempotency/.test(name));
  const headers = { ...Object.fromEntries(kept), ...etag && { "if-match": etag } };
  // A stamp that the answer does not show has moved on by this very write.
  const known = back.filter((each) => each.field in answer || !STAMP.test(each.field) || differs(each));
  const fields = Object.fromEntries(known.map((each) => [each.field, now(each)]));
  const moved = (path: string) => pathAfter(path, changes, answer, operation);
  return {
    calls: [{ ...request, path: moved(request.path), headers, body: jsonBody(body) }],
    left: { read: { ...read, path: moved(read.path) }, fields },
  };
}
