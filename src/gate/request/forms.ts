/** An object as the fields of a form, each as the operation's `encoding` says. */
import {
  type Body,
  type FilePin,
  type FormPart,
  isJsonType,
  isObject,
  type JsonObject,
  mediaTypeOf,
  notSent,
} from "../../core/mod.ts";
import { type Operation, requestContent, resolveReference } from "../../catalog/mod.ts";
import { pairsOf } from "./styles.ts";

export const MULTIPART = "multipart/form-data";
export const URL_ENCODED = "application/x-www-form-urlencoded";

// What `rawNumber` makes has no prototype.
const isNested = (value: unknown): boolean => typeof value === "object" && !!value && !!Object.getPrototypeOf(value);
const fieldText = (value: unknown): string => typeof value === "string" ? value : JSON.stringify(value);
const isFile = (part: unknown): boolean =>
  isObject(part) && ("$bytes" in part || ("data" in part && "filename" in part));

export const holdsFile = (fields: JsonObject): boolean => Object.values(fields).flat().some(isFile);

/** What `files.ref` gave stands where bytes would. The run checks that it is the server's own. */
export const pinOf = (value: unknown): FilePin | undefined =>
  isObject(value) && isObject(value.$bytes) ? value.$bytes as unknown as FilePin : undefined;

/** Generated documents, DC3's among them, declare an upload as JSON with a binary field. */
export function hasFileField(operation: Operation): boolean {
  const at = (node: unknown): JsonObject => resolveReference(operation.document.spec, node);
  const fields = Object.values(requestContent(operation)).flatMap((media) =>
    Object.values(at(at(at(media).schema).properties))
  );
  return fields.map(at).some((field) => [field, at(field.items)].some(({ format }) => format === "binary"));
}

/** Servers that take a table tend to look at its type. */
const typeOfFile = (name: string): string => /\.csv$/i.test(name) ? "text/csv" : "application/octet-stream";

function filePart(name: string, value: JsonObject, declaredType?: string): FormPart {
  const { data = value, filename = pinOf(data)?.name ?? name, type = declaredType } = value;
  const file = pinOf(data);
  if (file) return { name, file, filename: String(filename), type: String(type ?? typeOfFile(String(file.name))) };
  const given = isObject(data) ? data.$bytes : undefined;
  const base64 = typeof given === "string" ? given : new TextEncoder().encode(fieldText(data)).toBase64();
  const fallback = given === undefined ? "text/plain" : "application/octet-stream";
  return { name, base64, filename: String(filename), type: String(type ?? fallback) };
}

/** See https://spec.openapis.org/oas/v3.1.1#encoding-object. */
function partsOf(name: string, value: unknown, encoding: JsonObject, isList: boolean): FormPart[] {
  const { style, explode, contentType } = encoding;
  // A list or a pattern of types leaves the choice to the sender.
  const type = /^[\w.+-]+\/[\w.+-]+(;[^,]*)?$/.exec(String(contentType).trim())?.[0];
  const isStyled = (style ?? explode ?? encoding.allowReserved) !== undefined;
  if (isStyled && ![value].flat().some(isFile)) {
    const declared = { style: String(style ?? "form"), explode: Boolean(explode ?? (style ?? "form") === "form") };
    const exact = JSON.parse(JSON.stringify(value, (_key, item) => item?.rawJSON ?? item));
    return pairsOf(name, exact, declared).map(([name, text]) => ({ name, text }));
  }
  const isSpread = Array.isArray(value) && (value.some(isFile) || (isList && !isJsonType(type)));
  return (isSpread ? value : [value]).map((item) => {
    if (isFile(item)) return filePart(name, item, type);
    const text = fieldText(item);
    if (text.includes('{"$bytes":')) throw notSent(`a file in a multipart body is written { filename, type, data }`);
    const partType = type ?? (isNested(item) ? "application/json" : undefined);
    return { name, text, ...partType && partType !== "text/plain" && { type: partType } };
  });
}

export function formBody(fields: JsonObject, type: string, operation: Operation | undefined): Body {
  const spec = operation?.document.spec ?? {};
  const media = Object.entries(operation ? requestContent(operation) : {}).find(([each]) => mediaTypeOf(each) === type);
  const { schema, encoding } = resolveReference(spec, media?.[1]);
  const properties = resolveReference(spec, resolveReference(spec, schema).properties);
  const parts = Object.entries(fields).flatMap(([name, value]) => {
    const isList = type === URL_ENCODED || resolveReference(spec, properties[name]).type === "array";
    return partsOf(name, value, resolveReference(spec, resolveReference(spec, encoding)[name]), isList);
  });
  if (type === MULTIPART) return { kind: "form", parts };
  const pairs = parts.map((part) => {
    if ("text" in part) return [part.name, part.text];
    throw notSent(`a form of the type ${URL_ENCODED} cannot hold a file`);
  });
  return { kind: "text", text: String(new URLSearchParams(pairs)) };
}
