import { type ApiRequest, type ApiResponse, responseJson, segmentsOf, targetOf } from "../../../core/mod.ts";
import type { Catalog } from "../../../catalog/mod.ts";
import { answerFields } from "../../shared/bodies.ts";
import { differs } from "../../shared/changes.ts";
import { heldAnswer } from "../../shared/held_answer.ts";
import { textAt } from "../../shared/values.ts";
import type { Impact, Writes } from "../../platform.ts";
import { isCollection } from "../paging/mod.ts";
import { impactOfUpdate } from "./impact.ts";
import { inverseOfUpdate } from "./inverse.ts";
import { addedToIn, alteredIn, ignoredIn, isEmpty, type Left, leftBy } from "./left.ts";
import { asTaken, objectOf, type Update, updateOf } from "./taken.ts";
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

  const objectFor = (request: ApiRequest, answer: unknown) => objectOf(updateIn(request), answer) ?? {};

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
      const isOnePage = Array.isArray(present) && isCollection(target!.operation);
      const object = isOnePage ? undefined : objectOf(updateIn(request), present);
      // A plan shows the request itself where a step lists no changes.
      const update = object &&
        impactOfUpdate(request, object, updateIn(request), selectors.map(([field]) => field));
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
    asTaken: (write, object) => asTaken(updateIn(write), objectFor(write, object)),

    readBack(request, impact, response) {
      const { read, object } = answered(request, impact, response);
      const isShown = impact.changes!.every(({ field }) => field in object || impact.lost?.includes(field));
      // An answer may only show a field in another form than the GET does.
      return isShown && alteredIn(asTaken(updateIn(request), object), impact).length === 0 ? undefined : read;
    },

    surprisesOf(request, impact, response, readBack) {
      const { object } = answered(request, impact, response);
      const taken = asTaken(updateIn(request), { ...object, ...objectFor(request, readBack) });
      const ignored = ignoredIn(taken, impact);
      const altered = Map.groupBy(alteredIn(taken, impact), (field) => isEmpty(taken[field]) ? "emptied" : "changed");
      const unmet = [
        ...ignored.length > 0 ? [`the API still shows the old value of ${ignored.join(", ")}`] : [],
        ...addedToIn(taken, impact).map((field) => `the API has added to ${field}, and removed none of its old items`),
      ];
      return { unmet, others: [...altered].map(([how, fields]) => `the API also ${how} ${fields.join(", ")}`) };
    },

    inverse(request, impact, response, readBack) {
      const [left, update] = [answered(request, impact, response), updateIn(request)];
      const shown = objectFor(request, readBack);
      // An API that stores a write later still shows the old values.
      const isBehind = ignoredIn(asTaken(update, shown), impact).length === impact.changes!.filter(differs).length;
      const object = { ...left.object, ...isBehind ? {} : shown };
      return inverseOfUpdate(request, impact, response, update, { ...left, object });
    },

    affects: (write, read) => segmentsOf(write.path)[0] === segmentsOf(read.path)[0],
  };
}
