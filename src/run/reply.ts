import { isUtf8 } from "node:buffer";
import { type ApiRequest, type ApiResponse, Failure, isJsonType, mediaTypeOf } from "../core/mod.ts";
import type { Platform } from "../platforms/mod.ts";
import type { ResponseReply, Served } from "../sandbox/mod.ts";

const TEXT = /^text\/|[/+](xml|yaml|toml|json-stream|x-ndjson|javascript|x-www-form-urlencoded|x-pem-file)$/;
/** These can carry a credential or a session. */
const HIDDEN_HEADERS = /cookie|authorization|authenticate|token|secret|api-?key|xsrf/i;

export function formatOf({ body, headers }: ApiResponse): ResponseReply["format"] {
  const type = mediaTypeOf(headers.get("content-type"));
  if (isJsonType(type)) return body.length ? "json" : "none";
  if (TEXT.test(type)) return "text";
  return type === "multipart/form-data" ? "form" : body.length || type ? "bytes" : "none";
}

/** Some platforms label a JSON answer as text. */
export function answerFormat(platform: Platform, request: ApiRequest, response: ApiResponse): ResponseReply["format"] {
  const format = formatOf(response);
  return format === "text" && platform.answersJson?.(request) ? "json" : format;
}

export function visibleHeaders({ headers }: ApiResponse, hide: (text: string) => string): Record<string, string> {
  const visible = [...headers].filter(([name]) => !HIDDEN_HEADERS.test(name));
  return Object.fromEntries(visible.map(([name, value]) => [name, hide(value)]));
}

const charsetOf = ({ headers }: ApiResponse): string =>
  /charset="?([\w-]+)/i.exec(headers.get("content-type") ?? "")?.[1] ?? "utf-8";

const isUtf8Name = (charset: string): boolean => /^utf-?8$/i.test(charset);

/** Whether reading it as text loses characters, as with a device's file in an encoding that nobody named. */
export const isMisread = (response: ApiResponse): boolean => isUtf8Name(charsetOf(response)) && !isUtf8(response.body);

export function textPayload(response: ApiResponse): Served {
  const charset = charsetOf(response);
  if (isUtf8Name(charset)) return { payload: response.body };
  try {
    return { payload: response.body, decoding: { charset: new TextDecoder(charset).encoding } };
  } catch {
    throw new Failure("PLATFORM", `The request was sent, but its answer is in the unknown character set "${charset}"`);
  }
}

/** The body, for the sandbox to decode. */
export async function payloadOf(response: ApiResponse, format: ResponseReply["format"]): Promise<Served> {
  if (format === "bytes") return { payload: response.body, decoding: "bytes" };
  if (format !== "form") return textPayload(response);
  const form = await new Response(response.body, { headers: response.headers }).formData();
  const fields = await Promise.all([...new Set(form.keys())].map(async (name) => {
    const parts = await Promise.all(form.getAll(name).map(partValue));
    return [name, parts.length > 1 ? parts : parts[0]];
  }));
  const payload = new TextEncoder().encode(JSON.stringify(Object.fromEntries(fields)));
  return { payload, decoding: { charset: "utf-8" } };
}

async function partValue(part: string | File): Promise<unknown> {
  if (typeof part === "string") return part;
  return { filename: part.name, type: part.type, data: { $bytes: (await part.bytes()).toBase64() } };
}
