import type { ApiRequest, JsonObject } from "../../core/mod.ts";
import { isJsonType, isObject, jsonBody, parseJson, rawNumber } from "../../core/mod.ts";
import { type Operation, resolveReference } from "../../catalog/mod.ts";
import { listAt, objectAt, valueAt } from "./values.ts";

/** Every schema that may apply to a value: those given, and all that they combine. */
function variantsOf(spec: JsonObject, nodes: unknown[]): JsonObject[] {
  const variants: JsonObject[] = [];
  // The set grows while it is walked, and takes no node twice, so circular schemas end.
  const pending = new Set(nodes.filter(isObject));
  for (const node of pending) {
    const schema = resolveReference(spec, node);
    variants.push(schema);
    for (const part of ["allOf", "anyOf", "oneOf"].flatMap((key) => listAt(schema, key) ?? [])) {
      if (isObject(part)) pending.add(part);
    }
  }
  return variants;
}

function jsonSchemasIn(spec: JsonObject, holder: unknown): JsonObject[] {
  const media = Object.entries(objectAt(resolveReference(spec, holder), "content"));
  const json = media.filter(([type]) => isJsonType(type) || type === "*/*");
  return variantsOf(spec, json.map(([, each]) => valueAt(each, "schema")));
}

function fieldsIn(spec: JsonObject, holder: unknown): Record<string, JsonObject> {
  const fields = jsonSchemasIn(spec, holder).flatMap((schema) => Object.entries(objectAt(schema, "properties")));
  return Object.fromEntries(fields.map(([name, node]) => [name, resolveReference(spec, node)]));
}

/** The schemas of the top-level fields of an operation's JSON body, by name. */
export function bodyFields(operation: Operation | undefined): Record<string, JsonObject> {
  return operation ? fieldsIn(operation.document.spec, operation.raw.requestBody) : {};
}

/** The same for its answer with status 200. */
export function answerFields(operation: Operation | undefined): Record<string, JsonObject> {
  return operation ? fieldsIn(operation.document.spec, valueAt(operation.raw, "responses", "200")) : {};
}

/** Large integers, and ids that replace a stand-in, are text. Where the document wants a number they become one. */
function restoreIntegers(spec: JsonObject, value: unknown, schemas: JsonObject[]): unknown {
  if (schemas.length === 0) return value;
  if (typeof value === "string") {
    const types = schemas.flatMap(({ type }) => type);
    const wantsNumber = (types.includes("integer") || types.includes("number")) && !types.includes("string");
    return wantsNumber && /^(0|-?[1-9]\d*)$/.test(value) ? rawNumber(value) : value;
  }
  const below = (item: unknown, pick: (schema: JsonObject) => unknown) =>
    restoreIntegers(spec, item, variantsOf(spec, schemas.map(pick)));
  if (Array.isArray(value)) {
    return value.map((item, index) => below(item, (schema) => listAt(schema, "prefixItems")?.[index] ?? schema.items));
  }
  // What `rawNumber` makes has no prototype.
  if (!isObject(value) || Object.getPrototypeOf(value) === null) return value;
  return Object.fromEntries(
    Object.entries(value).map(([name, item]) => [
      name,
      below(item, (schema) => valueAt(schema, "properties", name) ?? schema.additionalProperties),
    ]),
  );
}

function contentTypeOf({ body }: ApiRequest, declared: string[]): string | undefined {
  if (!body || body.kind === "form") return undefined;
  if (body.kind === "json") return declared.find(isJsonType) ?? "application/json";
  const fallback = body.kind === "text" ? "text/plain; charset=utf-8" : "application/octet-stream";
  return declared.find((type) => !isJsonType(type) && !type.startsWith("multipart/")) ?? fallback;
}

/** Gives a request the media types and the integers that its operation declares. */
export function shapeByDocument(request: ApiRequest, operation: Operation | undefined): ApiRequest {
  const concrete = (types: string[] = []) => types.filter((type) => /^[\w.+-]+\/[\w.+-]+(;[ -~]*)?$/.test(type));
  const accept = concrete(operation?.responseTypes).find(isJsonType) ?? "application/json";
  const contentType = contentTypeOf(request, concrete(operation?.requestTypes));
  const headers = { accept: `${accept}, */*;q=0.8`, ...(contentType && { "content-type": contentType }) };
  let { body } = request;
  if (operation && body?.kind === "json" && /"-?\d+"/.test(body.text)) {
    const { spec } = operation.document;
    const schemas = jsonSchemasIn(spec, operation.raw.requestBody);
    body = jsonBody(restoreIntegers(spec, parseJson(body.text, rawNumber), schemas));
  }
  return { ...request, headers: { ...headers, ...request.headers }, body };
}

/** A copy of the request in which each named field of the body has the given value, or is absent for `undefined`. */
export function withFields(request: ApiRequest, fields: JsonObject): ApiRequest {
  const present = request.body?.kind === "json" ? parseJson(request.body.text, rawNumber) : {};
  return { ...request, body: jsonBody({ ...objectAt(present), ...fields }) };
}
