import { type ApiResponse, Failure, isJsonType, mediaTypeOf } from "../core/mod.ts";
import type { ResponseReply, Served } from "../sandbox/mod.ts";

const TEXT = /^text\/|[/+](xml|yaml|json-stream|x-ndjson|javascript|x-www-form-urlencoded|x-pem-file)$/;
/** These can carry a credential or a session. */
const HIDDEN_HEADERS = /cookie|authorization|authenticate|token|secret|api-?key|xsrf/i;

export function formatOf({ body, headers }: ApiResponse): ResponseReply["format"] {
  const type = mediaTypeOf(headers.get("content-type"));
  if (isJsonType(type)) return body.length ? "json" : "none";
  if (TEXT.test(type)) return "text";
  return type === "multipart/form-data" ? "form" : body.length || type ? "bytes" : "none";
}

export function visibleHeaders(
  { headers }: ApiResponse,
  hideSecrets: (text: string) => string,
): Record<string, string> {
  return Object.fromEntries(
    [...headers].filter(([name]) => !HIDDEN_HEADERS.test(name)).map(([name, value]) => [name, hideSecrets(value)]),
  );
}

export function textPayload({ body, headers }: ApiResponse): Served {
  const charset = /charset="?([\w-]+)/i.exec(headers.get("content-type") ?? "")?.[1] ?? "utf-8";
  try {
    return { payload: body, decoding: { charset: new TextDecoder(charset).encoding } };
  } catch {
    throw new Failure("PLATFORM", `The request was sent, but its answer is in the unknown character set "${charset}"`);
  }
}

/** The body, for the sandbox to decode. */
export async function payloadOf(response: ApiResponse, format: ResponseReply["format"]): Promise<Served> {
  if (format === "bytes") return { payload: response.body, decoding: "bytes" };
  if (format !== "form") return textPayload(response);
  const parts = await Promise.all([...await new Response(response.body, { headers: response.headers }).formData()].map(
    async ([name, part]) => {
      if (typeof part === "string") return { name, part };
      return {
        name,
        part: { filename: part.name, type: part.type, data: { $bytes: (await part.bytes()).toBase64() } },
      };
    },
  ));
  const fields = [...Map.groupBy(parts, ({ name }) => name)].map((
    [name, all],
  ) => [name, all.length > 1 ? all.map(({ part }) => part) : all[0]!.part]);
  return {
    payload: new TextEncoder().encode(JSON.stringify(Object.fromEntries(fields))),
    decoding: { charset: "utf-8" },
  };
}
