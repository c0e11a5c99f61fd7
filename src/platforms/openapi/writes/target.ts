/** Which object a write is about, and the read that shows it. */
import { type ApiRequest, type JsonObject, segmentsOf } from "../../../core/mod.ts";
import type { Catalog, Operation } from "../../../catalog/mod.ts";
import { answerFields, bodyFields } from "../../shared/bodies.ts";
import { bodyOf, textAt } from "../../shared/values.ts";

export interface Target {
  read: Pick<ApiRequest, "path" | "query"> & { headers?: Record<string, string> };
  /** That of the read. */
  operation: Operation;
  /** Fields of the body that say which object is meant, and are none of its own. */
  selectors: JsonObject;
}

/** ThingsBoard's ids are objects. */
export const idOf = (object: unknown): string | undefined => textAt(object, "id") ?? textAt(object, "id", "id");

export const segmentFor = (id: string): string => encodeURIComponent(id.toWellFormed());

export const lastParameterOf = (operation?: Operation): string | undefined =>
  /\{([^{}]+)\}\/?$/.exec(operation?.path ?? "")?.[1];

/** Where the items of a collection may be: `/pumps/1`, or `/pump/1`. */
const homesOf = (collection: string): string[] => [collection, collection.replace(/s$/, "")];

export const operationAt = (catalog: Catalog, method: string, path: string): Operation | undefined =>
  catalog.match(method, segmentsOf(path));

/** A POST is an update only where its summary says so: elsewhere, one with an id makes a copy. */
export function pathWritten(catalog: Catalog, request: ApiRequest): string | undefined {
  const { method, path } = request;
  if (method !== "POST") return ["PUT", "PATCH", "DELETE"].includes(method) ? path : undefined;
  const operation = operationAt(catalog, method, path);
  if (!/\bupdate/i.test(operation?.summary ?? "")) return undefined;
  // Settings, of which there is only one.
  const [taken, shown] = [Object.keys(bodyFields(operation)), answerFields(operationAt(catalog, "GET", path))];
  if (taken.length > 0 && taken.every((field) => field in shown)) return path;
  const id = idOf(bodyOf(request));
  const paths = id ? homesOf(path).map((home) => `${home}/${segmentFor(id)}`) : [];
  return paths.find((each) => operationAt(catalog, "GET", each)) ?? paths[0];
}

/** The read has those of the write's parameters that it takes too, such as a tenant. */
export function targetIn(catalog: Catalog, request: ApiRequest): Target | undefined {
  const path = pathWritten(catalog, request);
  const operation = path && operationAt(catalog, "GET", path);
  if (!operation) return undefined;
  const taken = (place: string, name: string) =>
    operation.parameters.find((each) => each.in === place && each.name.toLowerCase() === name.toLowerCase())?.name;
  const headers = Object.entries(request.headers).filter(([name]) =>
    taken("header", name) && !/^(if-|accept$|content-)/.test(name)
  );
  // A parameter that only the write declares, such as `force`, says nothing of which object it is.
  const own = operationAt(catalog, request.method, request.path)?.parameters.filter(({ name }) =>
    !taken("query", name)
  );
  const query = request.query.filter(([name]) => !own?.some((each) => each.name === name));

  // APIs over Git write to a `branch`, and read from a `ref`.
  const [branch, ref] = [textAt(bodyOf(request), "branch"), taken("query", "ref")];
  const selectors = branch && ref && !("branch" in answerFields(operation)) ? { branch } : {};
  if (selectors.branch) query.push([ref!, selectors.branch]);
  return {
    read: { path, query, ...headers.length > 0 && { headers: Object.fromEntries(headers) } },
    operation,
    selectors,
  };
}

/** The path of an object in the answer to a read of `path`: that path itself, or an item of the collection there. */
export function pathsIn(catalog: Catalog, path: string): (object: JsonObject) => string | undefined {
  const parameterAt = (path: string) =>
    lastParameterOf(["GET", "PUT", "PATCH"].map((method) => operationAt(catalog, method, path)).find(Boolean));
  const home = homesOf(path).find((each) => parameterAt(`${each}/0`)) ?? path;
  const [own, items] = [parameterAt(path), parameterAt(`${home}/0`)];
  // Where a path has another key, such as an issue's number, the id leads to another object.
  const keyIn = (object: JsonObject, parameter = "id") =>
    /(^|[_.-])(id|ID|uuid|pk)$|[a-z](Id|ID|Uuid)$/.test(parameter) ? idOf(object) : textAt(object, parameter);
  return (object) => {
    const [ownKey, key] = [keyIn(object, own), keyIn(object, items)];
    if (ownKey && path.endsWith(`/${segmentFor(ownKey)}`)) return path;
    return key ? `${home}/${segmentFor(key)}` : undefined;
  };
}
