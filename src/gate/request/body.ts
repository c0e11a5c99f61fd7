import type { ApiRequest, Binary, Body, FilePin, FormPart } from "../../core/mod.ts";
import {
  Failure,
  grouped,
  isJsonType,
  isObject,
  jsonBody,
  mediaTypeOf,
  notSent,
  parseJson,
  rawNumber,
} from "../../core/mod.ts";
import type { Operation } from "../../catalog/mod.ts";
import { formBody, hasFileField, holdsFile, MULTIPART, pinOf, URL_ENCODED } from "./forms.ts";

/** A value costs the server far more, in time and memory, than the few bytes of its text. */
const MAX_JSON_VALUES = 200_000;

/**
 * The body in the form that its content type calls for. JSON is written anew, so that what is judged is what the
 * platform reads, even with a key given twice.
 */
export function canonicalBody(
  body: Body | undefined,
  contentType: string | undefined,
  operation?: Operation,
): Body | undefined {
  const declared = operation?.requestTypes ?? [];
  if (body?.kind === "bytes" && !contentType) checkWholeFile(declared);
  if (!body || body.kind === "form" || body.kind === "bytes") return body;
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
  const file = body.kind === "json" ? pinOf(value) : undefined;
  if (file) return canonicalBody({ kind: "bytes", file }, contentType, operation);
  const holdsBytes = body.kind === "json" && body.text.includes('{"$bytes":');
  const types = (contentType ? [contentType] : declared.some(isJsonType) ? [] : declared).map(mediaTypeOf);
  if (isObject(value) && types.includes(URL_ENCODED) && !(types.includes(MULTIPART) && holdsFile(value))) {
    return formBody(value, URL_ENCODED, operation);
  }
  if (holdsBytes && !contentType && operation) checkFileField(operation);
  const needsParts = holdsBytes || (types.length > 0 && types.every((type) => type === MULTIPART));
  if (needsParts && (!isObject(value) || (contentType && !types.includes(MULTIPART)))) {
    throw notSent("bytes go in the body by themselves, or in a multipart body: { file: { filename, type, data } }");
  }
  if (isObject(value) && (needsParts || types.includes(MULTIPART))) return formBody(value, MULTIPART, operation);
  return jsonBody(value);
}

const unlessWrong = (type: string): string => `If its document is wrong, add headers: { "content-type": "${type}" }`;

/** A file or bytes as the whole body. */
function checkWholeFile(declared: string[]): void {
  if (declared.length === 0 || !declared.every(isJsonType)) return;
  const form = "give the value itself, as in body: JSON.parse(files.text(name))";
  throw notSent(`this operation takes JSON, not a file or bytes: ${form}. ${unlessWrong("application/octet-stream")}`);
}

/** A file or bytes within the body, which only a multipart body can carry. */
function checkFileField(operation: Operation): void {
  const declared = operation.requestTypes.map(mediaTypeOf);
  if (declared.length === 0 || declared.some((type) => /^(multipart|\*)\//.test(type)) || hasFileField(operation)) {
    return;
  }
  const form = declared.some(isJsonType)
    ? "put its content there, as in { text: files.text(name) }, or upload it elsewhere and put its address there"
    : "give it as the whole body, as in body: files.ref(name)";
  const takes = declared.some(isJsonType) ? "JSON" : declared.join(" or ");
  throw notSent(
    `this operation takes ${takes}, so no field can be a file or bytes: ${form}. ${unlessWrong(MULTIPART)}`,
  );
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

const quoted = (name: string): string => `"${name.replace(/["\r\n]/g, encodeURIComponent)}"`;

/** Not by `FormData`, which gives a part a type only together with a file name. See RFC 7578. */
function headOf(part: FormPart): string {
  const filename = "filename" in part ? `; filename=${quoted(part.filename)}` : "";
  const type = part.type && /^[ -~]+$/.test(part.type) ? part.type : filename && "application/octet-stream";
  return `Content-Disposition: form-data; name=${quoted(part.name)}${filename}\r\n${
    type && `Content-Type: ${type}\r\n`
  }`;
}

export type Piece = Uint8Array<ArrayBuffer> | FilePin;

const pieceOf = (binary: Binary): Piece => "file" in binary ? binary.file : Uint8Array.fromBase64(binary.base64);

/** The headers and body as they go on the wire. */
export function wireForm(
  { headers, body }: ApiRequest,
): { headers: Record<string, string>; pieces?: string | Piece[] } {
  if (body?.kind !== "form") return { headers, pieces: body?.kind === "bytes" ? [pieceOf(body)] : body?.text };
  const boundary = `mc8yp-${crypto.randomUUID()}`;
  const pieces = body.parts.flatMap((part) => [
    `--${boundary}\r\n${headOf(part)}\r\n`,
    "text" in part ? part.text : pieceOf(part),
    "\r\n",
  ]).concat(`--${boundary}--\r\n`).map((piece) => typeof piece === "string" ? new TextEncoder().encode(piece) : piece);
  return { headers: { ...headers, "content-type": `${MULTIPART}; boundary=${boundary}` }, pieces };
}
