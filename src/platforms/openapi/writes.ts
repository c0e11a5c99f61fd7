import { type ApiCall, type ApiRequest, isObject, responseJson, segmentsOf } from "../../core/mod.ts";
import type { Catalog } from "../../catalog/mod.ts";
import { answerFields } from "../shared/bodies.ts";
import { bodyOf, textAt } from "../shared/values.ts";
import type { Writes } from "../platform.ts";
import { heldAnswer } from "./held_answer.ts";
import { impactOfUpdate, inverseOfUpdate } from "./updates.ts";

const NAMING_FIELDS = ["name", "title"];

/** ThingsBoard's ids are objects. */
const idOf = (object: unknown): string | undefined => textAt(object, "id") ?? textAt(object, "id", "id");

export function writesOf(catalog: Catalog): Writes {
  const match = (method: string, path: string) => catalog.match(method, segmentsOf(path));

  /** A POST is an update only where its summary says so: elsewhere, one with an id makes a copy. */
  function targetOf(request: ApiRequest): string | undefined {
    const { method, path } = request;
    if (method !== "POST") return ["PUT", "PATCH", "DELETE"].includes(method) ? path : undefined;
    const id = /\bupdate/i.test(match(method, path)?.summary ?? "") && idOf(bodyOf(request));
    return id ? `${path}/${encodeURIComponent(id.toWellFormed())}` : undefined;
  }

  /** With those of the write's parameters that the read takes too, such as a tenant. */
  function readOf(request: ApiRequest): ApiCall | undefined {
    const path = targetOf(request);
    const operation = path && match("GET", path);
    if (!operation) return undefined;
    const takes = (place: string, name: string) =>
      operation.parameters.some((each) => each.in === place && each.name.toLowerCase() === name.toLowerCase());
    const headers = Object.entries(request.headers).filter(([name]) =>
      takes("header", name) && !/^(if-|accept$|content-)/.test(name)
    );
    // A parameter that only the write declares, such as `force`, says nothing of which object it is.
    const own = match(request.method, request.path)?.parameters.filter(({ name }) => !takes("query", name)) ?? [];
    const query = request.query.filter(([name]) => !own.some((each) => each.name === name));
    return { path, query, ...headers.length > 0 && { headers: Object.fromEntries(headers) } };
  }

  return {
    standIn: heldAnswer,

    createdId(response) {
      const located = /([^/?#]+)\/?(?:[?#]|$)/.exec(response.headers.get("location") ?? "")?.[1];
      return idOf(responseJson(response)) ?? (response.status === 201 ? located : undefined);
    },

    async inspect(request, read, operation) {
      const { method, path, body } = request;
      const call = method === "DELETE" || body?.kind === "json" ? readOf(request) : undefined;
      const present = call && await read(call);
      const kind = operation?.summary || `${method} ${operation?.path ?? path}`;
      if (method === "DELETE" && call) {
        const subject = Object.fromEntries(NAMING_FIELDS.map((field) => [field, textAt(present, field) ?? null]));
        const detail = Object.values(subject).find(Boolean) ?? undefined;
        return { kind, subject, detail, reversibility: "irreversible" };
      }
      const shown = Object.keys(answerFields(call && match("GET", call.path)));
      // A plan shows the request itself where a step lists no changes.
      const update = isObject(present) && impactOfUpdate(request, present, operation, shown);
      return { kind, reversibility: "irreversible", ...update };
    },

    names: () => Promise.resolve(new Map()),
    targetOf,
    // An object with the id at which it was read, or an item of a collection.
    targetsIn: ({ path }) => (object) => {
      const id = encodeURIComponent(idOf(object)?.toWellFormed() ?? "");
      return id ? (path.endsWith(`/${id}`) ? path : `${path}/${id}`) : undefined;
    },
    inverse: (request, impact, response) =>
      inverseOfUpdate(request, impact, response, {
        read: readOf(request)!,
        operation: match(request.method, request.path),
      }),
    affects: (write, read) => segmentsOf(write.path)[0] === segmentsOf(read.path)[0],
  };
}
