import {
  type ApiRequest,
  type ApiResponse,
  isObject,
  responseJson,
  sameJson,
  segmentsOf,
  targetOf,
} from "../../../core/mod.ts";
import type { Catalog } from "../../../catalog/mod.ts";
import { answerFields } from "../../shared/bodies.ts";
import { differs } from "../../shared/changes.ts";
import { bodyOf, objectAt, textAt } from "../../shared/values.ts";
import type { Impact, Writes } from "../../platform.ts";
import { heldAnswer } from "./held_answer.ts";
import { impactOfUpdate } from "./impact.ts";
import { inverseOfUpdate, objectIn, pathAfter } from "./inverse.ts";
import { asTaken, type Update, updateOf } from "./taken.ts";
import { idOf, operationAt, pathsIn, pathWritten, segmentFor, successorIn, targetIn } from "./target.ts";

const NAMING_FIELDS = ["name", "title"];

export function writesOf(catalog: Catalog): Writes {
  const updateIn = (request: ApiRequest): Update =>
    updateOf(
      operationAt(catalog, request.method, request.path),
      Object.keys(answerFields(targetIn(catalog, request)?.operation)),
    );

  /** What the answer to an update tells of its object, and where that is now. */
  function leftBy(request: ApiRequest, { changes = [] }: Impact, response: ApiResponse) {
    const target = targetIn(catalog, request)!;
    const object = objectIn(response, changes);
    const isById = request.method === "POST" && target.read.path !== request.path;
    const successor = isById ? successorIn(object, target) : undefined;
    const path = successor
      ? target.read.path.replace(/[^/]*$/, segmentFor(successor))
      : pathAfter(target.read.path, changes, object, operationAt(catalog, request.method, request.path));
    return { ...target, read: { ...target.read, path }, object, successor };
  }

  return {
    standIn: heldAnswer,

    createdId(response) {
      const located = /([^/?#]+)\/?(?:[?#]|$)/.exec(response.headers.get("location") ?? "")?.[1];
      return idOf(responseJson(response)) ?? (response.status === 201 ? located : undefined);
    },

    async inspect(request, read, operation) {
      const { method, path, body } = request;
      const target = method === "DELETE" || body?.kind === "json" ? targetIn(catalog, request) : undefined;
      const present = target && await read(target.read);
      const kind = operation?.summary || `${method} ${operation?.path ?? path}`;
      if (method === "DELETE" && target) {
        const subject = Object.fromEntries(NAMING_FIELDS.map((field) => [field, textAt(present, field) ?? null]));
        const detail = Object.values(subject).find(Boolean) ?? undefined;
        return { kind, subject, detail, reversibility: "irreversible" };
      }
      const selectors = Object.entries(target?.selectors ?? {});
      // A plan shows the request itself where a step lists no changes.
      const update = isObject(present) &&
        impactOfUpdate(request, present, updateIn(request), selectors.map(([field]) => field));
      const detail = selectors.map((each) => each.join(" ")).join(", ") || undefined;
      return { kind, detail, reversibility: "irreversible", ...update };
    },

    names: () => Promise.resolve(new Map()),
    targetOf(request) {
      const target = targetIn(catalog, request);
      // A file is another on each branch.
      return target && Object.keys(target.selectors).length > 0 ? targetOf(target.read) : pathWritten(catalog, request);
    },
    targetsIn: ({ path }) => pathsIn(catalog, path),
    asTaken: (write, object) => asTaken(updateIn(write), object),

    readBack(request, impact, response) {
      const { read, object } = leftBy(request, impact, response);
      const isShown = impact.changes!.every(({ field }) => field in object || impact.lost?.includes(field));
      return isShown ? undefined : read;
    },

    inverse(request, impact, response, readBack) {
      const { successor, ...left } = leftBy(request, impact, response);
      const update = updateIn(request);
      // An API that stores a write later still shows the old values.
      const seen = asTaken(update, objectAt(readBack));
      const isBehind = impact.changes!.filter(differs).every(({ field, before }) => sameJson(seen[field], before));
      const object = { ...left.object, ...isBehind ? {} : objectAt(readBack) };
      const selectors = { ...left.selectors, ...successor && { id: object.id ?? successor } };
      const inverse = inverseOfUpdate(request, impact, response, update, { ...left, object, selectors });
      if (!successor || !inverse) return inverse;
      const replaced = `the API replaced ${
        idOf(bodyOf(request))
      } with ${successor}, so its values come back but not its id`;
      return { ...inverse, stays: [replaced, inverse.stays].filter(Boolean).join("; ") };
    },

    affects: (write, read) => segmentsOf(write.path)[0] === segmentsOf(read.path)[0],
  };
}
