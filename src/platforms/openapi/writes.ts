import { type ApiRequest, isObject, requestJson, responseJson, segmentsOf } from "../../core/mod.ts";
import type { Catalog } from "../../catalog/mod.ts";
import { fieldChanges } from "../shared/changes.ts";
import { bodyOf, objectAt, textAt } from "../shared/values.ts";
import type { Writes } from "../platform.ts";

const NAMING_FIELDS = ["name", "title"];
const isUpdate = ({ method }: ApiRequest): boolean => method === "PUT" || method === "PATCH";

/** No document says how to take a write back, so none is reversible. */
export function writesOf(catalog: Catalog): Writes {
  return {
    standIn(request, id, operation) {
      const documented = Object.keys(objectAt(operation?.raw, "responses")).find((status) => /^2\d\d$/.test(status));
      const status = Number(documented ?? (request.method === "DELETE" ? 204 : 200));
      if (status === 204) return { status };
      return { status, body: request.method === "POST" ? { id, ...bodyOf(request) } : requestJson(request) };
    },

    createdId(response) {
      const located = /([^/?#]+)\/?(?:[?#]|$)/.exec(response.headers.get("location") ?? "")?.[1];
      return textAt(responseJson(response), "id") ?? (response.status === 201 ? located : undefined);
    },

    async inspect(request, read, operation) {
      const { method, path, query } = request;
      const sent = bodyOf(request);
      const isReadable = (method === "DELETE" || (sent && isUpdate(request))) && catalog.match("GET", segmentsOf(path));
      const present = isReadable ? await read({ path, query }) : undefined;
      const kind = operation?.summary || `${method} ${operation?.path ?? path}`;
      if (method === "DELETE" && isReadable) {
        const subject = Object.fromEntries(NAMING_FIELDS.map((field) => [field, textAt(present, field) ?? null]));
        return {
          kind,
          subject,
          detail: Object.values(subject).find(Boolean) ?? undefined,
          reversibility: "irreversible",
        };
      }
      // A plan shows the request itself where a step lists no changes.
      if (!isObject(present) || !sent || Object.keys(sent).length === 0) return { kind, reversibility: "irreversible" };
      const leftOut = method === "PUT" ? Object.keys(present).filter((field) => !(field in sent)) : [];
      const note = leftOut.length > 0 ? `The API may clear what is not sent: ${leftOut.join(", ")}` : undefined;
      return { kind, changes: fieldChanges(sent, present), sends: "whole", reversibility: "irreversible", note };
    },

    names: () => Promise.resolve(new Map()),
    targetOf: (request) => isUpdate(request) || request.method === "DELETE" ? request.path : undefined,
    // An object with the id at which it was read, or an item of a collection.
    targetsIn: ({ path }) => (object) => {
      const id = encodeURIComponent(textAt(object, "id") ?? "");
      return id ? (path.endsWith(`/${id}`) ? path : `${path}/${id}`) : undefined;
    },
    inverse: () => undefined,
    affects: (write, read) => segmentsOf(write.path)[0] === segmentsOf(read.path)[0],
  };
}
