import { type ApiRequest, type ApiResponse, isObject, responseJson, segmentsOf, targetOf } from "../../../core/mod.ts";
import type { Catalog } from "../../../catalog/mod.ts";
import { answerFields } from "../../shared/bodies.ts";
import { differs } from "../../shared/changes.ts";
import { objectAt, textAt } from "../../shared/values.ts";
import type { Impact, Writes } from "../../platform.ts";
import { heldAnswer } from "./held_answer.ts";
import { impactOfUpdate } from "./impact.ts";
import { inverseOfUpdate } from "./inverse.ts";
import { emptiedIn, ignoredIn, type Left, leftBy } from "./left.ts";
import { asTaken, type Update, updateOf } from "./taken.ts";
import { idOf, operationAt, pathsIn, pathWritten, targetIn } from "./target.ts";

const NAMING_FIELDS = ["name", "title"];

export function writesOf(catalog: Catalog): Writes {
  const updateIn = (request: ApiRequest): Update =>
    updateOf(
      operationAt(catalog, request.method, request.path),
      Object.keys(answerFields(targetIn(catalog, request)?.operation)),
    );

  const answered = (request: ApiRequest, impact: Impact, response: ApiResponse): Left =>
    leftBy(request, impact, response, targetIn(catalog, request)!);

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
      const { read, object } = answered(request, impact, response);
      const isShown = impact.changes!.every(({ field }) => field in object || impact.lost?.includes(field));
      return isShown ? undefined : read;
    },

    surprisesOf(request, impact, response, readBack) {
      const { object } = answered(request, impact, response);
      const taken = asTaken(updateIn(request), { ...object, ...objectAt(readBack) });
      const [ignored, emptied] = [ignoredIn(taken, impact), emptiedIn(taken, impact)];
      return [
        ...ignored.length > 0 ? [`the API still shows the old value of ${ignored.join(", ")}`] : [],
        ...emptied.length > 0 ? [`the API also emptied ${emptied.join(", ")}`] : [],
      ];
    },

    inverse(request, impact, response, readBack) {
      const [left, update] = [answered(request, impact, response), updateIn(request)];
      // An API that stores a write later still shows the old values.
      const isBehind =
        ignoredIn(asTaken(update, objectAt(readBack)), impact).length === impact.changes!.filter(differs).length;
      const object = { ...left.object, ...isBehind ? {} : objectAt(readBack) };
      return inverseOfUpdate(request, impact, response, update, { ...left, object });
    },

    affects: (write, read) => segmentsOf(write.path)[0] === segmentsOf(read.path)[0],
  };
}
