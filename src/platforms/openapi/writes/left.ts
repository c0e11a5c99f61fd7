/** What an update has left: where its object is now, and what the API made of it. */
import { type ApiRequest, type ApiResponse, bareName, isObject, type JsonObject } from "../../../core/mod.ts";
import { responseJson, sameJson, segmentsOf, splitPath, stableJson } from "../../../core/mod.ts";
import type { Operation } from "../../../catalog/mod.ts";
import { differs } from "../../shared/changes.ts";
import { kindOf } from "../../shared/schemas.ts";
import { objectAt, textAt } from "../../shared/values.ts";
import type { Change, Impact } from "../../platform.ts";
import { isMasked } from "./impact.ts";
import { idOf, lastParameterOf, segmentFor, type Target } from "./target.ts";

export interface Left extends Target {
  /** So far as it is known. */
  object: JsonObject;
  /** The id of the object that a POST has put in the place of the one that it was to update. */
  successor?: string;
}

const NAME = /^(name|title|slug|key|login|username)$/i;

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
function pathAfter(path: string, changes: Change[], answer: JsonObject, operation: Operation): string {
  const parameter = lastParameterOf(operation);
  const start = splitPath(operation.path).length - 1;
  const last = segmentsOf(path).slice(start).join("/");
  const withLast = (key: string) => `/${[...splitPath(path).slice(0, start), segmentFor(key)].join("/")}`;
  const id = textAt(answer, "id");
  // An id may be made from the name, as `pump.` is from `pump`.
  const isFromName = changes.some(({ field, before, after }) =>
    NAME.test(field) && typeof before === "string" && id === last.replace(before, () => String(after))
  );
  if (parameter && id && id !== last && isFromName) return withLast(id);
  const renamed = parameter && id !== last &&
    changes.find(({ field, before }) => before === last && (field === parameter || NAME.test(field)));
  const name = renamed && (textAt(answer, renamed.field) ?? textAt(renamed.after));
  return name ? withLast(name) : path;
}

function successorIn(answer: JsonObject, { read, operation }: Target): string | undefined {
  const parameter = bareName(lastParameterOf(operation) ?? "id");
  const id = idOf(answer) ?? textAt(Object.entries(answer).find(([field]) => bareName(field) === parameter)?.[1]);
  return id?.toLowerCase() === segmentsOf(read.path).at(-1)!.toLowerCase() ? undefined : id;
}

export function leftBy(request: ApiRequest, { changes = [] }: Impact, response: ApiResponse, target: Target): Left {
  const { read, operation } = target;
  const object = objectIn(response, changes);
  const successor = read.path === request.path ? undefined : successorIn(object, target);
  const path = successor
    ? read.path.replace(/[^/]*$/, segmentFor(successor))
    : pathAfter(read.path, changes, object, operation);
  return { ...target, read: { ...read, path }, object, successor };
}

export const isEmpty = (value: unknown): boolean => [null, "", []].some((empty) => sameJson(value, empty));

/** Some APIs give a list in another order each time. */
const contentOf = (value: unknown): unknown =>
  isEmpty(value) ? null : Array.isArray(value) ? value.map(stableJson).sort() : value;

/** The fields that were not sent, and have another value now. One `owner` goes with all `owners`. */
export function alteredIn(taken: JsonObject, { unsent = {}, changes = [] }: Impact): string[] {
  const follows = (field: string) => changes.some((each) => each.field === `${field}s` || field === `${each.field}s`);
  return Object.keys(unsent).filter((field) =>
    field in taken && !sameJson(contentOf(taken[field]), contentOf(unsent[field])) && !follows(field)
  );
}

/** The lists that were to be replaced, and have only grown. */
export const addedToIn = (taken: JsonObject, { changes = [] }: Impact): string[] =>
  changes.filter(({ field, before, after }) => {
    const now = taken[field];
    if (!Array.isArray(now) || !Array.isArray(before) || !Array.isArray(after)) return false;
    const items = new Set(now.map(stableJson));
    return before.length > 0 && now.length > Math.max(before.length, after.length) &&
      before.every((item) => items.has(stableJson(item)));
  }).map(({ field }) => field);

/** The fields that were to change, and have not. */
export const ignoredIn = (taken: JsonObject, { changes = [] }: Impact): string[] =>
  changes.filter((each) => differs(each) && each.field in taken && !isMasked(each.before))
    .filter(({ field, before }) => sameJson(taken[field], before)).map(({ field }) => field);
