import type { ApiRequest, Body, JsonObject } from "../../core/mod.ts";
import { isJsonType, isObject, jsonBody, mediaTypeOf, notSent, parseJson, rawNumber } from "../../core/mod.ts";
import { type Operation, resolveReference } from "../../catalog/mod.ts";
import { answerSchemas, bodySchemas, typesIn, variantsOf } from "./schemas.ts";
import { listAt, objectAt, valueAt } from "./values.ts";

function fieldsIn({ document: { spec } }: Operation, schemas: JsonObject[]): Record<string, JsonObject> {
  const fields = schemas.flatMap((schema) => Object.entries(objectAt(schema, "properties")));
  return Object.fromEntries(fields.map(([name, node]) => [name, resolveReference(spec, node)]));
}

/** The schemas of the top-level fields of an operation's JSON body, by name. */
export function bodyFields(operation: Operation | undefined): Record<string, JsonObject> {
  return operation ? fieldsIn(operation, bodySchemas(operation)) : {};
}

/** The same for its answer with status 200. */
export function answerFields(operation: Operation | undefined): Record<string, JsonObject> {
  return operation ? fieldsIn(operation, answerSchemas(operation)) : {};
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

const JSON_PATCH = "application/json-patch+json";

/** Throws `INVALID` for a body that none of the `declared` types can carry. */
function contentTypeOf(body: Body | undefined, declared: string[], takesAny: boolean): string | undefined {
  if (!body || body.kind === "form") return undefined;
  const others = declared.filter((type) => !isJsonType(type) && !type.startsWith("multipart/"));
  if (body.kind === "bytes") return others[0] ?? "application/octet-stream";
  if (body.kind === "text") {
    const isForm = (type: string) => mediaTypeOf(type) === "application/x-www-form-urlencoded";
    const form = /^[^\s=&]+=\S*$/.test(body.text) ? others.find(isForm) : undefined;
    return form ?? others[0] ?? "text/plain; charset=utf-8";
  }
  // A JSON Patch is a list of steps, and a merge patch is the object's new values.
  const [patches = [], plain = []] = [true, false].map((isPatch) =>
    declared.filter((type) => isJsonType(type) && (mediaTypeOf(type) === JSON_PATCH) === isPatch)
  );
  const isSteps = /^\[(\]|\{.*"op":)/s.test(body.text);
  const fitting = (isSteps ? patches[0] : undefined) ?? plain[0];
  if (fitting || takesAny) return fitting ?? "application/json";
  if (!/^[{[]/.test(body.text) && others[0]) return others[0];
  const form = patches.length ? 'a list of steps such as { op: "replace", path: "/name", value }' : "text or bytes";
  throw notSent(`this operation takes ${declared.join(" or ")}, so give the body as ${form}`);
}

/** A text for an operation that takes nothing but JSON: a JSON string, or the number or flag that it spells. */
function textAsJson(text: string, operation: Operation): Body {
  const types = typesIn(bodySchemas(operation));
  if (types.includes("string") || (types.length === 0 && !/^\s*[{[]/.test(text))) return jsonBody(text);
  if (/^(true|false|-?(0|[1-9]\d*)(\.\d+)?)$/.test(text.trim())) return { kind: "json", text: text.trim() };
  throw notSent(
    `this operation takes a JSON ${types.join(" or ") || "value"}, and the body is a text that is not valid JSON`,
  );
}

/** Gives a request the media types and the integers that its operation declares. */
export function shapeByDocument(request: ApiRequest, operation: Operation | undefined): ApiRequest {
  const concrete = (types: string[] = []) => types.filter((type) => /^[\w.+-]+\/[\w.+-]+(;[ -~]*)?$/.test(type));
  const accept = concrete(operation?.responseTypes).find(isJsonType) ?? "application/json";
  const declared = concrete(operation?.requestTypes);
  const takesAny = declared.length === 0 || declared.length < operation!.requestTypes.length;
  let { body, headers: { "content-type": contentType } } = request;
  if (body?.kind === "text" && !contentType && !takesAny && declared.every(isJsonType)) {
    body = textAsJson(body.text, operation!);
  }
  contentType ??= contentTypeOf(body, declared, takesAny);
  if (operation && body?.kind === "json" && /"-?\d+"/.test(body.text)) {
    body = jsonBody(restoreIntegers(operation.document.spec, parseJson(body.text, rawNumber), bodySchemas(operation)));
  }
  const headers = { accept: "*/*", ...(contentType && { "content-type": contentType }), ...request.headers };
  // A caller who takes any type, as curl does, gets the one in which secrets can be masked.
  if (headers.accept === "*/*") headers.accept = `${accept}, */*;q=0.8`;
  return { ...request, headers, body };
}

/** A copy of the request in which each named field of the body has the given value, or is absent for `undefined`. */
export function withFields(request: ApiRequest, fields: JsonObject): ApiRequest {
  const present = request.body?.kind === "json" ? parseJson(request.body.text, rawNumber) : {};
  return { ...request, body: jsonBody({ ...objectAt(present), ...fields }) };
}
