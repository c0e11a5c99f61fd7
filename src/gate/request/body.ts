import type { ApiRequest, Body, FormPart } from "../../core/mod.ts";
import { Failure, grouped, isJsonType, isObject, jsonBody, mediaTypeOf, parseJson, rawNumber } from "../../core/mod.ts";
import type { Operation } from "../../catalog/mod.ts";
import { notSent } from "./path.ts";

const FORM = "multipart/form-data";
/** A value costs the server far more, in time and memory, than the few bytes of its text. */
const MAX_JSON_VALUES = 200_000;
const URL_ENCODED = "application/x-www-form-urlencoded";

/**
 * The body in the form that its content type calls for. JSON is written anew, so that what is judged is what the
 * platform reads, even with a key given twice.
 */
export function canonicalBody(
  body: Body | undefined,
  contentType: string | undefined,
  operation?: Operation,
): Body | undefined {
  if (!body || body.kind === "form" || body.kind === "bytes") return body;
  const declared = operation?.requestTypes ?? [];
  const wants = (type: string): boolean =>
    contentType
      ? mediaTypeOf(contentType) === type
      : declared.length > 0 && declared.every((each) => mediaTypeOf(each) === type);
  if (body.kind === "text") {
    const takesJson = contentType ? isJsonType(contentType) : declared.length === 0 || declared.some(isJsonType);
    if (!takesJson || (!contentType && !/^\s*[{[]/.test(body.text))) return body;
  }
  if (valueCount(body.text) > MAX_JSON_VALUES) {
    throw new Failure("LIMIT", `Nothing was sent: a JSON body may hold at most ${grouped(MAX_JSON_VALUES)} values`);
  }
  let value: unknown;
  try {
    value = parseJson(body.text.replace(/^\uFEFF/, ""), rawNumber);
  } catch (error) {
    if (body.kind === "text" && !contentType) return body;
    throw notSent(`the body is not valid JSON (${(error as Error).message})`);
  }
  const holdsBytes = body.kind === "json" && body.text.includes('{"$bytes":');
  if (wants(FORM) || holdsBytes) {
    if (!isObject(value) || (contentType && !wants(FORM))) {
      throw notSent("bytes go in the body by themselves, or in a multipart body: { file: { filename, type, data } }");
    }
    return { kind: "form", parts: Object.entries(value).flatMap(([name, part]) => formParts(name, part)) };
  }
  if (wants(URL_ENCODED) && isObject(value)) {
    const pairs = Object.entries(value).flatMap(([name, item]) => [item].flat().map((each) => [name, fieldText(each)]));
    return { kind: "text", text: String(new URLSearchParams(pairs)) };
  }
  return jsonBody(value);
}

/** About how many values a JSON text holds, without parsing it. */
export function valueCount(json: string): number {
  let count = 0;
  for (let index = 0, isInText = false; index < json.length; index++) {
    const character = json[index];
    if (character === "\\") index++;
    else if (character === '"') isInText = !isInText;
    else if (!isInText && (character === "," || character === "[" || character === "{")) count++;
  }
  return count;
}

const fieldText = (value: unknown): string => typeof value === "string" ? value : JSON.stringify(value);

function formParts(name: string, value: unknown): FormPart[] {
  const isFile = (part: unknown): boolean =>
    isObject(part) && ("$bytes" in part || ("data" in part && "filename" in part));
  if (Array.isArray(value) && value.some(isFile)) return value.flatMap((item) => formParts(name, item));
  if (!isFile(value)) {
    const text = fieldText(value);
    if (text.includes('{"$bytes":')) throw notSent(`a file in a multipart body is written { filename, type, data }`);
    return [{ name, text }];
  }
  const { data = value, filename = name, type } = value as Record<string, unknown>;
  const given = isObject(data) ? data.$bytes : undefined;
  const base64 = typeof given === "string" ? given : new TextEncoder().encode(fieldText(data)).toBase64();
  const fallback = given === undefined ? "text/plain" : "application/octet-stream";
  return [{ name, base64, filename: String(filename), type: String(type ?? fallback) }];
}

/** The headers and body as they go on the wire. */
export async function wireForm(
  { headers, body }: ApiRequest,
): Promise<{ headers: Record<string, string>; body?: BodyInit }> {
  if (body?.kind !== "form") {
    return { headers, body: body?.kind === "bytes" ? Uint8Array.fromBase64(body.base64) : body?.text };
  }
  const form = new FormData();
  for (const part of body.parts) {
    if ("text" in part) form.append(part.name, part.text);
    else form.append(part.name, new File([Uint8Array.fromBase64(part.base64)], part.filename, { type: part.type }));
  }
  const encoded = new Response(form);
  return { headers: { ...headers, "content-type": encoded.headers.get("content-type")! }, body: await encoded.bytes() };
}
