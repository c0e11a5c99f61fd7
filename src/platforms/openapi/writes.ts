import { isObject, requestJson, responseJson, segmentsOf, targetOf } from "../../api/mod.ts";
import type { Catalog } from "../../catalog/mod.ts";
import { fieldChanges } from "../_changes.ts";
import { bodyOf, objectAt, textAt } from "../_values.ts";
import type { Writes } from "../platform.ts";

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
      const isReadable = sent && (method === "PUT" || method === "PATCH") && catalog.match("GET", segmentsOf(path));
      const present = isReadable ? await read({ path, query }) : undefined;
      return {
        kind: operation?.summary || `${method} ${operation?.path ?? path}`,
        detail: `${method} ${targetOf(request)}`,
        changes: fieldChanges(sent ?? {}, isObject(present) ? present : {}),
        reversibility: "irreversible",
      };
    },

    names: () => Promise.resolve(new Map()),
    inverse: () => undefined,
    affects: (write, read) => segmentsOf(write.path)[0] === segmentsOf(read.path)[0],
  };
}
