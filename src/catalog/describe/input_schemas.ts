import { isObject, type JsonObject } from "../../core/mod.ts";
import { requestContent } from "../parse/operations.ts";
import { gist } from "../plain_text.ts";
import { listOf, textOf } from "../parse/references.ts";
import {
  alternativesOf,
  fieldsOf,
  flatten,
  isBase64,
  isFile,
  parametersIn,
  parametersSchema,
  typesOf,
} from "./schemas.ts";
import type { Catalog, Operation } from "../types.ts";

const MAX_SCHEMA_CHARS = 6000;
const MAX_NODES = 500;
const MAX_WIDTH = 80;
const JSON_TYPES = ["string", "number", "integer", "boolean", "null", "array", "object"];

const FILE_PART = {
  type: "object",
  properties: { filename: { type: "string" }, type: { type: "string" }, data: { type: "string" } },
  required: ["filename", "data"],
};

/** JSON Schemas without references. Leaving something out only ever makes a schema accept more. */
export function inputSchemas(operation: Operation): Awaited<ReturnType<Catalog["inputSchemas"]>> {
  const { spec } = operation.document;
  const schemas: Awaited<ReturnType<Catalog["inputSchemas"]>> = {};
  for (const [name, place] of [["params", "path"], ["query", "query"]] as const) {
    const parameters = parametersIn(operation, place);
    if (parameters.length > 0) schemas[name] = bounded(spec, parametersSchema(parameters), false);
  }
  const bodies = Object.entries(requestContent(operation)).slice(0, 4).map(([type, media]) =>
    bounded(spec, isObject(media) ? media.schema : {}, type.startsWith("multipart/"))
  );
  const distinct = [...new Map(bodies.map((body) => [JSON.stringify(body), body])).values()];
  if (distinct.length > 0) schemas.body = distinct.length === 1 ? distinct[0] : { anyOf: distinct };
  return schemas;
}

function bounded(spec: JsonObject, root: unknown, isForm: boolean): JsonObject {
  for (const [depth, descriptionChars] of [[4, 160], [3, 100], [2, 80], [1, 60], [1, 0]] as const) {
    const schema = inline(spec, root, { depth, descriptionChars, isForm });
    if (JSON.stringify(schema).length <= MAX_SCHEMA_CHARS) return schema;
  }
  return inline(spec, root, { depth: 0, descriptionChars: 0, isForm });
}

function inline(
  spec: JsonObject,
  root: unknown,
  { depth, descriptionChars, isForm }: { depth: number; descriptionChars: number; isForm: boolean },
): JsonObject {
  let nodes = 0;
  function copy(node: unknown, level: number, ancestors: JsonObject[]): JsonObject {
    const schema = flatten(spec, node);
    if (isForm && isFile(schema)) return FILE_PART;
    const result = ownKeywords(schema);
    const description = gist(textOf(schema.description), descriptionChars);
    if (description) result.description = description;
    // Some hosts refuse an array without `items`.
    if (typesOf(schema).includes("array")) result.items = {};
    if (ancestors.includes(schema) || ancestors.length > 12 || ++nodes > MAX_NODES) return result;
    const inner = [...ancestors, schema];
    if (schema.items) result.items = copy(schema.items, level, inner);
    if (level >= depth) return result;
    const alternatives = alternativesOf(schema);
    if (alternatives.length > 0 && alternatives.length <= MAX_WIDTH && schema.nullable !== true) {
      result.anyOf = alternatives.map((alternative) => copy(alternative, level, inner));
    }
    const fields = fieldsOf(spec, schema, "request").slice(0, MAX_WIDTH);
    if (fields.length === 0) return result;
    result.properties = Object.fromEntries(fields.map((field) => [field.name, copy(field.schema, level + 1, inner)]));
    const required = fields.filter((field) => field.required).map((field) => field.name);
    return required.length > 0 ? { ...result, required } : result;
  }
  return copy(root, 0, []);
}

function ownKeywords(schema: JsonObject): JsonObject {
  const result: JsonObject = {};
  const types = new Set(typesOf(schema).filter((type) => JSON_TYPES.includes(type)));
  // A 64-bit id keeps its digits only as a string.
  if (types.has("integer") && schema.format === "int64") types.add("string");
  if (types.size > 0 && schema.nullable === true) types.add("null");
  if (types.size > 0) result.type = types.size === 1 ? [...types][0] : [...types];
  const values = "const" in schema ? [schema.const] : listOf(schema.enum);
  if (values.length > 0 && JSON.stringify(values).length <= 1000) {
    result.enum = schema.nullable === true ? [...new Set([...values, null])] : values;
  }
  if (isBase64(schema)) result.contentEncoding = "base64";
  if (schema.format === "date-time" || schema.format === "date") result.format = schema.format;
  for (const bound of ["minimum", "maximum"]) if (typeof schema[bound] === "number") result[bound] = schema[bound];
  return result;
}
