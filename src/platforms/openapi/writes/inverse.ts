/** How to take an update back. */
import { type ApiCall, type ApiRequest, type ApiResponse, isObject, type JsonObject } from "../../../core/mod.ts";
import { jsonBody, responseJson, sameJson, segmentsOf } from "../../../core/mod.ts";
import type { Operation } from "../../../catalog/mod.ts";
import { differs } from "../../shared/changes.ts";
import { bodySchemas, kindOf, typesIn } from "../../shared/schemas.ts";
import { listAt, objectAt, textAt } from "../../shared/values.ts";
import type { Change, Impact, Inverse } from "../../platform.ts";
import { type Form, formOf, isMasked, STAMP, withRemovals } from "./impact.ts";
import { asTaken, clearingFlags, takesNull, type Update } from "./taken.ts";
import { lastParameterOf, segmentFor } from "./target.ts";

const NAME = /^(name|slug|key|login|username)$/i;

/** The object in an answer, which may be wrapped: the one with the most of the fields that were sent, in their form. */
export function objectIn(response: ApiResponse, changes: Change[]): JsonObject {
  const answer = objectAt(responseJson(response));
  const fit = (object: JsonObject) =>
    changes.filter(({ field, after }) => field in object && kindOf(object[field]) === kindOf(after)).length;
  const wrapped = Object.values(answer).filter(isObject);
  // An answer with an id is the object, and what it holds are others, such as its owner.
  return ("id" in answer ? [] : wrapped).reduce((best, each) => fit(each) > fit(best) ? each : best, answer);
}

/** Where the object is after a change of the name by which its path knows it. */
export function pathAfter(
  path: string,
  changes: Change[],
  answer: JsonObject,
  operation: Operation | undefined,
): string {
  const last = segmentsOf(path).at(-1);
  const parameter = lastParameterOf(operation);
  const renamed = parameter && textAt(answer, "id") !== last &&
    changes.find(({ field, before }) => before === last && (field === parameter || NAME.test(field)));
  const name = renamed && (textAt(answer, renamed.field) ?? textAt(renamed.after));
  return name ? path.replace(/[^/]*$/, segmentFor(name)) : path;
}

/** Whether the objects that the API now shows have the keys that were sent. If not, it knows them by other keys. */
function hasKeys(shown: unknown, taken: unknown, sent: unknown): boolean {
  const keys = (value: unknown) => [value].flat().map((key) => String(key).toLowerCase()).sort();
  return ![shown].flat().some(isObject) || sameJson(shown, taken) || sameJson(keys(taken), keys(sent));
}

function bodyFor(form: Form, values: JsonObject, update: Update): unknown {
  if (form === "steps") {
    return Object.entries(values).map(([field, value]) => ({
      op: value === undefined ? "remove" : "add",
      path: `/${field.replaceAll("~", "~0").replaceAll("/", "~1")}`,
      value,
    }));
  }
  const flags = clearingFlags(update);
  return Object.fromEntries(
    Object.entries(values).map(([field, value]) => {
      if (value !== null || form !== "fields") return [field, value];
      const schemas = update.takes.get(field) ?? [];
      const isList = String(typesIn(schemas)) === "array" && !takesNull(schemas);
      return flags.has(field) ? [flags.get(field), true] : [field, isList ? [] : null];
    }),
  );
}

export interface Left {
  /** Shows the object, wherever it is now. */
  read: ApiCall;
  /** The object as the write left it, so far as that is known. */
  object: JsonObject;
  /** Fields of the body that say which object is meant. */
  selectors: JsonObject;
}

export function inverseOfUpdate(
  request: ApiRequest,
  { changes = [], unsent = {}, lost: unknown = [] }: Impact,
  response: ApiResponse,
  update: Update,
  { read, object, selectors }: Left,
): Inverse | undefined {
  const form = formOf(request);
  // The object shows what the API made of each value, such as a colour without its "#".
  const taken = asTaken(update, object);
  const now = ({ field, after }: Change): unknown =>
    field in taken && (!isMasked(taken[field]) || unknown.includes(field)) ? taken[field] : after;
  const misread = changes.filter((each) => differs(each) && !hasKeys(object[each.field], now(each), each.after));
  const lost = new Set([...unknown, ...misread.map(({ field }) => field)]);
  const stays = lost.size > 0 ? `the rest goes back, but the new value of ${[...lost].join(", ")} stays` : undefined;
  const goesBack = (change: Change) => differs(change) && !lost.has(change.field);

  const cleared = Object.entries(unsent).map(([field, before]) => ({ field, before, after: null }));
  const required = update.operation ? bodySchemas(update.operation).flatMap((of) => listAt(of, "required") ?? []) : [];
  const needed = [...changes, ...cleared].filter((each) =>
    form === "whole" || goesBack(each) || required.includes(each.field)
  );
  // A value that cannot be read is not sent again, since someone may have changed it.
  const back = needed.filter(({ field }) => !lost.has(field) || field in taken);
  const lacksRequired = needed.some((each) => !back.includes(each) && required.includes(each.field));
  if (stays && (lacksRequired || !back.some(goesBack))) return undefined;
  // What the write did not mean to change goes as it is now, such as a version that has gone up.
  const old = (change: Change): unknown => {
    if (lost.has(change.field)) return isMasked(now(change)) ? now(change) : change.after;
    if (!differs(change)) return now(change) ?? undefined;
    return form === "whole" || form === "steps" ? change.before : withRemovals(change.before, change.after);
  };
  const values = { ...Object.fromEntries(back.map((each) => [each.field, old(each)])), ...selectors };

  const etag = request.headers["if-match"] && response.headers.get("etag");
  const kept = Object.entries(request.headers).filter(([name]) => !/^if-|idempotency/.test(name));
  const headers = { ...Object.fromEntries(kept), ...etag && { "if-match": etag } };
  // A stamp that the API does not show has moved on by this very write.
  const known = back.filter((each) => each.field in taken || !STAMP.test(each.field) || differs(each));
  const path = request.method === "POST" ? request.path : read.path;
  return {
    calls: [{ ...request, path, headers, body: jsonBody(bodyFor(form, values, update)) }],
    left: { read, fields: Object.fromEntries(known.map((each) => [each.field, now(each)])) },
    stays,
  };
}
