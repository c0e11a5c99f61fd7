import { isJsonType, type JsonObject } from "../../core/mod.ts";
import { listOf, objectOf, resolveReference } from "../parse/references.ts";
import type { Operation, Parameter } from "../types.ts";

export type Direction = "request" | "response";

export interface Field {
  name: string;
  required: boolean;
  schema: JsonObject;
}

const flattened = new WeakMap<JsonObject, JsonObject>();
const MAX_INHERITED = 300;

/** A schema with its own `$ref` and `allOf` merged in. One schema always gives the same object, so cycles show. */
export function flatten(spec: JsonObject, node: unknown): JsonObject {
  const schema = resolveReference(spec, node);
  // Cumulocity's documents give a list the choices of its items.
  if (schema.type === "array" && listOf(schema.enum).some((choice) => !Array.isArray(choice))) {
    const { enum: choices, ...list } = schema;
    return { ...list, items: { ...objectOf(list.items), enum: choices } };
  }
  return Array.isArray(schema.allOf)
    ? flattened.getOrInsertComputed(schema, () => merge(partsOf(spec, schema)))
    : schema;
}

/** The schema and all that it inherits from, bases first. The remotest are left out of a very long chain. */
function partsOf(spec: JsonObject, root: JsonObject): JsonObject[] {
  const seen = new Set<JsonObject>();
  let size = 0;
  function collect(schema: JsonObject): JsonObject[] {
    if (seen.has(schema) || size > MAX_INHERITED) return [];
    seen.add(schema);
    size += 1 + Object.keys(objectOf(schema.properties)).length;
    return [...listOf(schema.allOf).flatMap((part) => collect(resolveReference(spec, part))), schema];
  }
  return collect(root);
}

function merge(parts: JsonObject[]): JsonObject {
  const merged: JsonObject = {};
  const properties = new Map<string, unknown>();
  for (const { allOf: _merged, ...part } of parts) {
    Object.assign(merged, part);
    for (const [name, schema] of Object.entries(objectOf(part.properties))) {
      properties.set(name, properties.has(name) ? { allOf: [properties.get(name), schema] } : schema);
    }
  }
  if (properties.size > 0) merged.properties = Object.fromEntries(properties);
  merged.required = parts.flatMap((part) => listOf(part.required));
  return merged;
}

/** The properties that travel in this direction, the required ones first. */
export function fieldsOf(spec: JsonObject, schema: JsonObject, direction: Direction): Field[] {
  const required = new Set(listOf(schema.required));
  // Documents share one read-only `id` schema, and then require it alone where a request names another object.
  const isSent = (field: Field) => !field.schema.readOnly || (field.required && required.size === 1);
  return Object.entries(objectOf(schema.properties))
    .map(([name, node]) => ({ name, required: required.has(name), schema: flatten(spec, node) }))
    .filter((field) => direction === "request" ? isSent(field) : !field.schema.writeOnly)
    .sort((a, b) => Number(b.required) - Number(a.required));
}

export function alternativesOf(schema: JsonObject): unknown[] {
  return listOf(schema.oneOf ?? schema.anyOf);
}

/** The declared types, or the one that the other keywords imply. */
export function typesOf(schema: JsonObject): string[] {
  if (schema.type) return [schema.type].flat().map(String);
  if (schema.properties || schema.additionalProperties) return ["object"];
  return schema.items ? ["array"] : [];
}

export function isFile(schema: JsonObject): boolean {
  return schema.format === "binary" || (schema.contentMediaType !== undefined && schema.contentEncoding === undefined);
}

export const isBase64 = (schema: JsonObject): boolean =>
  schema.type === "string" && (schema.format === "byte" || schema.contentEncoding === "base64");

/** The media type to show first: JSON where there is a choice. */
export function preferredMedia(content: JsonObject): { type: string; media: JsonObject } | undefined {
  const types = Object.keys(content);
  const type = types.find(isJsonType) ?? types.find((type) => type.startsWith("multipart/")) ?? types[0];
  return type === undefined ? undefined : { type, media: objectOf(content[type]) };
}

/** The parameters that a caller fills in. The gate sets the media types and the credentials. */
export function parametersIn(operation: Operation, place: Parameter["in"]): Parameter[] {
  const isOurs = (name: string) => place === "header" && /^(accept|content-type|authorization|cookie)$/i.test(name);
  const own = operation.parameters.filter((parameter) => parameter.in === place && !isOurs(parameter.name));
  const cookies = place === "header" ? parametersIn(operation, "cookie") : [];
  if (cookies.length === 0) return own;
  // Scripts give cookies as an object in that header.
  const required = cookies.some((each) => each.required);
  return [...own, {
    ...cookies[0]!,
    name: "cookie",
    in: place,
    required,
    description: "",
    schema: parametersSchema(cookies),
  }];
}

/** Parameters as the properties of one object. */
export function parametersSchema(parameters: Parameter[]): JsonObject {
  return {
    type: "object",
    properties: Object.fromEntries(
      parameters.map(({ name, schema, description }) => [name, { ...schema, readOnly: false, description }]),
    ),
    required: parameters.filter(({ required }) => required).map(({ name }) => name),
  };
}
