import { type ApiRequest, fieldStandIn, isObject, type JsonObject, requestJson } from "../../core/mod.ts";
import type { Operation } from "../../catalog/mod.ts";
import { answerSchemas, fitsSchema, itemsOf, propertiesOf, typesIn } from "./schemas.ts";
import { bodyOf, objectAt, valueAt } from "./values.ts";
import type { Writes } from "../platform.ts";

/** Of objects that were not sent, as in `issue.repository.owner.id`. */
const MAX_DEPTH = 3;

/**
 * What was sent, where it has the declared form, and a stand-in for each other text or number. A list or a flag that
 * was not sent is left out, since nothing can stand in for it and a guess could be sent on as true.
 */
function shaped(spec: JsonObject, schemas: JsonObject[], sent: unknown, id: string, keys: string[]): unknown {
  const types = typesIn(schemas);
  if (Array.isArray(sent) && types.includes("array")) {
    const items = itemsOf(spec, schemas);
    const isEchoed = fitsSchema(spec, sent, schemas);
    return isEchoed ? sent.map((item, index) => shaped(spec, items, item, id, [...keys, String(index)])) : undefined;
  }
  const properties = propertiesOf(spec, schemas);
  if (properties.size > 0 && sent !== null) {
    if (!isObject(sent) && keys.filter((key) => !/^\d+$/.test(key)).length >= MAX_DEPTH) return undefined;
    const fields = [...properties].filter(([, own]) => !own.some(({ writeOnly }) => writeOnly)).map(([name, own]) => {
      // The server sets a read-only field, whatever was sent.
      const given = own.some(({ readOnly }) => readOnly) ? undefined : valueAt(sent, name);
      return [name, shaped(spec, own, given, id, [...keys, name])];
    });
    return Object.fromEntries(fields);
  }
  if (sent !== undefined && fitsSchema(spec, sent, schemas)) return sent;
  const fixed = schemas.length === 1 ? schemas[0]!.const : undefined;
  if (fixed !== undefined) return fixed;
  if (types.includes("number") && !types.includes("string")) return fieldStandIn(id, keys, "number");
  if (types.length > 0 && !types.includes("string")) return undefined;
  return String(keys) === "id" ? id : fieldStandIn(id, keys, "text");
}

const gapsIn = (value: unknown, keys: string[] = []): string[][] =>
  Object.entries(typeof value === "object" && value || {})
    .flatMap(([key, item]) => item === undefined ? [[...keys, key]] : gapsIn(item, [...keys, key]));

/** The answer that the operation declares. Where it declares none, only what was sent and a new object's `id` are known. */
export function heldAnswer(request: ApiRequest, id: string, operation?: Operation): ReturnType<Writes["standIn"]> {
  const statuses = Object.keys(objectAt(operation?.raw, "responses")).filter((status) => /^2\d\d$/.test(status));
  const schemasAt = (status: string | number) => operation ? answerSchemas(operation, status) : [];
  const documented = statuses.find((status) => schemasAt(status).length > 0) ?? statuses[0];
  const status = Number(documented ?? (request.method === "DELETE" ? 204 : 200));
  if (status === 204) return { status };
  const [schemas, sent] = [schemasAt(status), requestJson(request)];
  const spec = operation?.document.spec ?? {};
  const types = typesIn(schemas).filter((type) => type !== "object");
  if (types.length > 0 || propertiesOf(spec, schemas).size > 0) {
    // Only a list of new objects is answered item by item.
    const isEchoed = isObject(sent) || (Array.isArray(sent) && request.method === "POST");
    const body = shaped(spec, schemas, isEchoed ? sent : undefined, id, []);
    return { status, body, unknown: gapsIn(body) };
  }
  const body = request.method === "POST" ? { id, ...bodyOf(request) } : sent;
  return { status, body, ...isObject(body) && { unknown: [["*"]] } };
}
