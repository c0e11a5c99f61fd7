/** Values as a document says to write them. See https://spec.openapis.org/oas/v3.1.1#style-examples. */
import { isJsonType, isObject, type JsonObject, notSent, oneLine, type QueryPairs } from "../../core/mod.ts";
import type { Parameter } from "../../catalog/mod.ts";

export type Style = Pick<Parameter, "style" | "explode">;

const DELIMITERS: Record<string, string> = { spaceDelimited: " ", pipeDelimited: "|", tabDelimited: "\t" };

function plain(name: string, value: unknown): string {
  if (typeof value !== "object") return String(value).toWellFormed();
  const found = value === null ? "an empty or undefined item" : "an object: pass its id or a text";
  throw notSent(`"${oneLine(name)}" holds ${found}`);
}

/** A list's items or an object's keys and values, as one text. */
function joined(name: string, value: unknown, delimiter: string, withinPair = delimiter): string {
  const part = (item: unknown): string => {
    const text = plain(name, item);
    if (!text.includes(delimiter)) return text;
    throw notSent(`an item of "${oneLine(name)}" holds ${JSON.stringify(delimiter)}, so it would be read as several`);
  };
  if (Array.isArray(value)) return value.map(part).join(delimiter);
  if (!isObject(value)) return plain(name, value);
  return Object.entries(value).map((pair) => pair.map(part).join(withinPair)).join(delimiter);
}

/** The standard stops at one level. Below it this goes on as `qs`, PHP and Stripe read it. */
function nested(name: string, value: unknown): QueryPairs {
  if (typeof value !== "object" || value === null) return [[name, plain(name, value)]];
  const entries = Object.entries(value);
  if (entries.length === 0) throw notSent(`"${oneLine(name)}" is empty, which cannot be written in this style`);
  return entries.flatMap(([key, item]) => nested(`${name}[${key.toWellFormed()}]`, item));
}

/** For a query, a form or cookies. */
export function pairsOf(name: string, value: unknown, { style, explode }: Style): QueryPairs {
  if (style === "deepObject") return nested(name, value);
  if (!explode) return [[name, joined(name, value, DELIMITERS[style] ?? ",")]];
  const entries = isObject(value) ? Object.entries(value) : [[name, value] as const];
  return entries.flatMap(([key, items]) =>
    [items].flat().map((item): QueryPairs[0] => [key.toWellFormed(), plain(name, item)])
  );
}

/** A value that is declared by a media type. A text that is already such JSON stays as it is. */
export function mediaText(value: unknown, { name, mediaType, schema }: Parameter): string {
  if (!isJsonType(mediaType)) return plain(name, value);
  const isWritten = typeof value === "string" && schema.type !== "string" && /^\s*[{["]/.test(value);
  return isWritten ? value : JSON.stringify(value);
}

/** For a path or a header. */
export function textOf(value: unknown, parameter: Parameter): string {
  const { name, style, explode, mediaType } = parameter;
  if (mediaType) return mediaText(value, parameter);
  if (style === "matrix") {
    return pairsOf(name, value, parameter).map((pair) => `;${joined(name, pair, ";").replace(";", "=")}`).join("");
  }
  const delimiter = style === "label" && explode ? "." : DELIMITERS[style] ?? ",";
  return (style === "label" ? "." : "") + joined(name, value, delimiter, explode ? "=" : delimiter);
}

const allows = (schema: JsonObject, type: string, keyword: string): boolean =>
  [schema.type].flat().includes(type) || [keyword, "allOf", "anyOf", "oneOf"].some((key) => key in schema);

export const takesObject = ({ schema, style, mediaType }: Parameter): boolean =>
  !!mediaType || style === "deepObject" || allows(schema, "object", "properties");

export const takesList = ({ schema, mediaType }: Parameter): boolean => !!mediaType || allows(schema, "array", "items");

/** Whether the parameter is declared to take what this is. A plain value always fits. */
export const fits = (value: unknown, parameter: Parameter): boolean =>
  Array.isArray(value) ? takesList(parameter) : !isObject(value) || takesObject(parameter);
