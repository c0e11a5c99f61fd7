/** What a document says of a value. Several schemas may apply to one, so each function gives a list. */
import { isJsonType, isObject, type JsonObject } from "../../core/mod.ts";
import { type Operation, resolveReference } from "../../catalog/mod.ts";
import { listAt, objectAt, valueAt } from "./values.ts";

/** Those given, and all that they combine. */
export function variantsOf(spec: JsonObject, nodes: unknown[]): JsonObject[] {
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

export const bodySchemas = ({ document, raw }: Operation): JsonObject[] =>
  jsonSchemasIn(document.spec, raw.requestBody);

export const answerSchemas = ({ document, raw }: Operation, status: number | string = 200): JsonObject[] =>
  jsonSchemasIn(document.spec, valueAt(raw, "responses", String(status)) ?? valueAt(raw, "responses", "2XX"));

export function propertiesOf(spec: JsonObject, schemas: JsonObject[]): Map<string, JsonObject[]> {
  const byName = Map.groupBy(
    schemas.flatMap((schema) => Object.entries(objectAt(schema, "properties"))),
    ([name]) => name,
  );
  return new Map([...byName].map(([name, nodes]) => [name, variantsOf(spec, nodes.map(([, node]) => node))]));
}

export const itemsOf = (spec: JsonObject, schemas: JsonObject[]): JsonObject[] =>
  variantsOf(spec, schemas.map(({ items }) => items));

/** The declared types, or those that the other keywords imply. An integer counts as a number. */
export function typesIn(schemas: JsonObject[]): string[] {
  const types = schemas.flatMap(({ type, properties, items }) =>
    type ?? (properties ? "object" : items ? "array" : [])
  );
  return [...new Set(types.map((type) => type === "integer" ? "number" : String(type)))];
}

/** A value's JSON type. */
export const kindOf = (value: unknown): string =>
  Array.isArray(value) ? "array" : value === null ? "null" : typeof value;

/** By its type and that of its items alone. Digits count as a number, since that is how a large one is held. */
export function fitsSchema(spec: JsonObject, value: unknown, schemas: JsonObject[]): boolean {
  const types = typesIn(schemas);
  if (types.length === 0 || value === null) return true;
  if (!types.includes(kindOf(value))) {
    return types.includes("number") && typeof value === "string" && /^-?\d+$/.test(value);
  }
  const items = itemsOf(spec, schemas);
  return !Array.isArray(value) || value.every((item) => fitsSchema(spec, item, items));
}
