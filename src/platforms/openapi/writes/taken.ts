/** APIs often show an object in another form than they take it in. This gives the form that an update takes. */
import { bareName, isObject, type JsonObject, sameJson } from "../../../core/mod.ts";
import type { Operation } from "../../../catalog/mod.ts";
import { bodySchemas, fitsSchema, itemsOf, propertiesOf, typesIn } from "../../shared/schemas.ts";
import { listAt, valueAt } from "../../shared/values.ts";
import { isSecretField } from "../secrets.ts";

/** What the document says of an update. */
export interface Update {
  operation?: Operation;
  /** The fields that it takes. */
  takes: Map<string, JsonObject[]>;
  /** The fields that the GET of its object shows. */
  shown: string[];
}

const KEYS = /^(id|uuid|iid|number|index|login|username|name|slug|key|ref)$/;
const CLEARS = /^(?:unset|clear|remove|delete)(.+)$/;

export const updateOf = (operation: Operation | undefined, shown: string[]): Update => ({
  operation,
  takes: operation ? propertiesOf(operation.document.spec, bodySchemas(operation)) : new Map(),
  shown,
});

export const takesNull = (schemas: JsonObject[]): boolean =>
  schemas.some(({ nullable, type }) => nullable || [type].flat().includes("null"));

export const fitsBody = ({ operation, takes }: Update, field: string, value: unknown): boolean =>
  fitsSchema(operation?.document.spec ?? {}, value, takes.get(field) ?? []);

/** The flags that empty a field, such as `unset_deadline`, by that field. Only a PATCH has need of them. */
export function clearingFlags({ operation, takes, shown }: Update): Map<string, string> {
  const flags = [...operation?.method === "PATCH" ? takes : []].flatMap(([flag, schemas]) => {
    const cleared = String(typesIn(schemas)) === "boolean" && !shown.includes(flag) && CLEARS.exec(bareName(flag))?.[1];
    const field = cleared && takes.keys().find((each) => bareName(each) === cleared);
    return field ? [[field, flag] as const] : [];
  });
  return new Map(flags);
}

export const takesList = ({ takes }: Update, field: string): boolean =>
  String(typesIn(takes.get(field) ?? [])) === "array";

/**
 * Whether the field takes orders for single items, and not the new list: each needs something that no stored item has,
 * such as a `changetype`.
 */
export function takesOrders({ operation, takes }: Update, field: string, present: unknown): boolean {
  if (!operation || !Array.isArray(present) || present.length === 0 || !present.every(isObject)) return false;
  const { spec } = operation.document;
  const items = itemsOf(spec, takes.get(field) ?? []);
  // What one of several kinds of item needs, the others do not.
  if (items.some(({ oneOf, anyOf }) => oneOf || anyOf)) return false;
  return items.flatMap((schema) => listAt(schema, "required") ?? []).map(String)
    .some((name) => !isSecretField(name) && present.every((item) => !(name in item)));
}

/** What a GET shows, as an object. A bare list is the one field of an update that takes only a list. */
export function objectOf(update: Update, answer: unknown): JsonObject | undefined {
  if (!Array.isArray(answer)) return isObject(answer) ? answer : undefined;
  const [field = "", schemas = []] = [...update.takes][0] ?? [];
  if (update.takes.size !== 1 || !takesList(update, field)) return undefined;
  // Items have no type where they may be ids or names.
  const isOpen = typesIn(itemsOf(update.operation!.document.spec, schemas)).length === 0;
  return { [field]: isOpen ? answer.map((item) => valueAt(item, "id") ?? item) : answer };
}

/** The text or number that names the object, if it has only one such of that type. */
function keyOf(object: unknown, schemas: JsonObject[]): unknown {
  const types = typesIn(schemas);
  if (!isObject(object) || types.includes("object")) return object;
  const keys = Object.entries(object).filter(([name, key]) => KEYS.test(bareName(name)) && types.includes(typeof key));
  return keys.length > 0 && keys.every(([, key]) => sameJson(key, keys[0]![1])) ? keys[0]![1] : object;
}

/** Other objects by their keys, an empty list as a list, and a field that a flag empties as `null`. */
export function asTaken(update: Update, object: JsonObject): JsonObject {
  const { operation, takes, shown } = update;
  const taken = { ...object };
  // A variable is set by its `value`, and may show that as `data`.
  if (takes.has("value") && !takes.has("data") && !("value" in object) && typeof object.data === "string") {
    taken.value = object.data;
  }
  for (const [field, schemas] of takes) {
    const value = object[field] ?? null;
    if (Array.isArray(value)) {
      const items = itemsOf(operation!.document.spec, schemas);
      taken[field] = value.map((item) => keyOf(item, items));
    } else if (value !== null) {
      // To set the one `owner` may be to replace all `owners`.
      const others = takes.has(`${field}s`) && object[`${field}s`];
      if (!Array.isArray(others) || others.length < 2) taken[field] = keyOf(value, schemas);
    } else if (takesList(update, field) && field in object && shown.includes(field) && operation!.method === "PATCH") {
      if (!takesNull(schemas)) taken[field] = [];
    }
  }
  for (const [field, flag] of clearingFlags(update)) {
    if (object[flag] === true) taken[field] = null;
    delete taken[flag];
  }
  return taken;
}
