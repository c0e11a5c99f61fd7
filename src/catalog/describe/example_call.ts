import { isObject, type JsonObject } from "../../core/mod.ts";
import { callText } from "./call_text.ts";
import { requestContent } from "../parse/operations.ts";
import { listOf, objectOf, resolveReference } from "../parse/references.ts";
import { alternativesOf, fieldsOf, flatten, isFile, parametersIn, preferredMedia, typesOf } from "./schemas.ts";
import { propertyName } from "./type_text.ts";
import type { CatalogHints, Operation, Parameter } from "../types.ts";

const MAX_EXAMPLE_CHARS = 400;
const MAX_FIELDS = 12;
const MAX_VALUES = 16;
const MAX_CHOICES = 5;
const ANY_TIME = "<ISO 8601 time>";

/** A call with everything that the operation requires. What only the caller knows is written as `"<name>"`. */
export function exampleCall(operation: Operation, hints: CatalogHints): string {
  const options = Object.entries({
    params: requiredValues(operation, "path"),
    query: requiredValues(operation, "query", hints.pagingInputs?.(operation)),
    headers: requiredValues(operation, "header"),
    body: operation.method === "GET" ? undefined : exampleBody(operation),
  }).filter(([, value]) => value !== undefined);
  return callText(operation, hints, options.map(([name, value]) => `${name}: ${literal(value)}`));
}

function requiredValues(operation: Operation, place: Parameter["in"], filled: string[] = []): JsonObject | undefined {
  const needed = parametersIn(operation, place).filter(({ name, required }) => required && !filled.includes(name));
  const entries = needed.map(({ name, schema }) => [
    name,
    place === "path" ? `<${name}>` : sample(operation.document.spec, schema, name),
  ]);
  return entries.length > 0 ? Object.fromEntries(entries) : undefined;
}

function exampleBody(operation: Operation): unknown {
  const { spec } = operation.document;
  const preferred = preferredMedia(requestContent(operation));
  if (!preferred) return undefined;
  const { type, media } = preferred;
  const isForm = type.startsWith("multipart/");
  const given = media.example ?? resolveReference(spec, Object.values(objectOf(media.examples))[0]).value;
  if (!isForm && typeof given === "object" && JSON.stringify(given).length <= MAX_EXAMPLE_CHARS) {
    return withPlaceholders(given, "id");
  }
  return sample(spec, media.schema ?? (type.includes("json") ? { type: "object" } : {}), "content", isForm);
}

/** An id in a document's example may be that of somebody's real device, its times are long past, and all know its passwords. */
function withPlaceholders(value: unknown, name: string): unknown {
  if (Array.isArray(value)) return value.map((item) => withPlaceholders(item, name));
  if (typeof value === "string" && /^\d{4}-\d\d-\d\dT/.test(value)) return ANY_TIME;
  if (!isObject(value)) return isIdName(name) || /(password|secret|token)$/i.test(name) ? `<${name}>` : value;
  return Object.fromEntries(Object.entries(value).map(([key, item]) => [key, withPlaceholders(item, key)]));
}

function isIdName(name: string): boolean {
  return /(^id|_id|Id|[a-z]ID)s?$/.test(name);
}

function sample(spec: JsonObject, root: unknown, rootName: string, isForm = false): unknown {
  let values = 0;
  function make(node: unknown, name: string, depth: number): unknown {
    const schema = flatten(spec, node);
    const [type] = typesOf(schema).filter((type) => type !== "null");
    const isSpent = depth > 4 || values > MAX_VALUES;
    const [alternative] = alternativesOf(schema);
    if (alternative && !schema.properties && !isSpent) return make(alternative, name, depth + 1);
    if (type === "array") return isSpent ? [] : [make(schema.items, name, depth + 1)];
    if (type === "object") {
      const fields = isSpent ? [] : fieldsOf(spec, schema, "request");
      const required = fields.filter((field) => field.required || isFile(field.schema));
      const shown = required.length > 0 ? required.slice(0, MAX_FIELDS) : fields.slice(0, 1);
      values += shown.length;
      return Object.fromEntries(shown.map((field) => [field.name, make(field.schema, field.name, depth + 1)]));
    }
    if (isFile(schema) && isForm) return { filename: "<filename>", type: "<media type>", data: "<content>" };
    if (isIdName(name)) return `<${name}>`;
    // A value that we made up would look like advice, and be sent.
    const choices = listOf(schema.enum);
    const given = schema.const ?? schema.default ?? (choices.length === 1 ? choices[0] : undefined);
    if (given !== undefined) return given;
    if (choices.length > 0 && choices.length <= MAX_CHOICES) return `<${choices.join("|")}>`;
    return schema.format === "date-time" ? ANY_TIME : `<${name}>`;
  }
  return make(root, rootName, 0);
}

function literal(value: unknown): string {
  if (Array.isArray(value)) return `[${value.map(literal).join(", ")}]`;
  if (!isObject(value)) return JSON.stringify(value);
  const entries = Object.entries(value);
  if (entries.length === 0) return "{}";
  return `{ ${entries.map(([name, item]) => `${propertyName(name)}: ${literal(item)}`).join(", ")} }`;
}
