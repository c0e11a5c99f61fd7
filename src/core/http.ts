import { Buffer } from "node:buffer";
import { Failure, messageOf, Unreachable } from "./failure.ts";
import { isLoopback } from "./loopback.ts";
import { type ApiResponse, isSafeMethod } from "./request.ts";
import { VERSION } from "./version.ts";

export interface Exchange {
  method?: string;
  /** A name that begins with `?` is that of a credential for the query string, which no other code then sees in a URL. */
  headers?: Record<string, string>;
  body?: BodyInit;
  /** Defaults to a 15-second timeout. */
  signal?: AbortSignal;
  /** Defaults to 64 MB. */
  maxResponseBytes?: number;
  /** Whether it is harmless for the request to arrive twice. Defaults to true for safe methods only. */
  repeatable?: boolean;
  /** Told of the body's bytes before they are kept. May throw a `Failure` to refuse them. */
  onBytes?(count: number): void;
  /** Takes the body of a good answer that is too long to be an error in disguise. The response then has none. */
  divert?(body: AsyncIterable<Uint8Array>): Promise<unknown>;
  /** Never diverts a type that `hasFields`, since it must be looked through first. */
  keepsFields?: boolean;
}

const MAX_UNDIVERTED_BYTES = 2 ** 20;

/** Whether a text of this media type is made of named values. A picture in XML is not. */
export const hasFields = (type: string): boolean =>
  /json|^(?!image)[^;]*[/+](x-)?(xml|ya?ml|toml|www-form-urlencoded)\s*(;|$)/i.test(type);

// The runtime's `fetch` silently sends a request again, whatever its method, when a reused connection closes without
// an answer. It never does so on a new connection.
let unpooled: Deno.HttpClient | undefined;

// Tenants can refuse Basic credentials from browsers' agent strings.
const USER_AGENT = `mc8yp/${VERSION}`;

/** By the TLS library's words for what is wrong. */
const CERTIFICATE_REMEDIES: [RegExp, string][] = [
  [
    /UnknownIssuer|BadSignature/,
    "If a private CA signed the certificate, set DENO_CERT to that CA's PEM file (with no byte-order mark), " +
    "or DENO_TLS_CA_STORE=system,mozilla to trust what this machine trusts, and start mc8yp again",
  ],
  [
    /CaUsedAsEndEntity/,
    "The server presents a CA's certificate as its own, which cannot be trusted: " +
    "give it one with CA:FALSE, and set DENO_CERT to the PEM file of its signer",
  ],
  [/not valid for name/, "Use the host name that the certificate was issued for"],
  [/certificate.*(expired|not valid yet)/i, "Check this machine's clock, or have the certificate renewed"],
  [/CA file/, "Set DENO_CERT to the full path of a PEM file, or unset it"],
];

/**
 * The one place that talks to the network. Never follows a redirect, since that could carry a credential elsewhere.
 * Throws a `Failure` unless a whole answer arrives; its status is for the caller to judge.
 */
export async function exchange(url: string, options: Exchange = {}): Promise<ApiResponse> {
  const { method = "GET", body, signal = AbortSignal.timeout(15_000), repeatable = isSafeMethod(method) } = options;
  try {
    const given = Object.entries({ "user-agent": USER_AGENT, ...options.headers });
    const headers = given.filter(([name]) => !name.startsWith("?"));
    for (const [name, value] of given.filter(([name]) => name.startsWith("?"))) {
      url += `${url.includes("?") ? "&" : "?"}${encodeURIComponent(name.slice(1))}=${encodeURIComponent(value)}`;
    }
    const client = repeatable ? undefined : unpooled ??= Deno.createHttpClient({ poolMaxIdlePerHost: 0 });
    const response = await fetch(url, { method, headers, body, signal, client, redirect: "manual" });
    // The length that a HEAD declares is that of a body which it does not have.
    const bytes = method === "HEAD" ? await response.bytes() : await readBody(response, options);
    // Deno ignores an abort once the response has been garbage-collected: using it here keeps it until the body ends.
    return { status: response.status, headers: response.headers, body: bytes };
  } catch (error) {
    if (error instanceof Failure) throw error;
    const cause = error instanceof Error && error.cause ? error.cause : error;
    // The runtime's message repeats the URL, whose query may hold a secret.
    const reason = messageOf(cause).replace(/^.*? for (?:url \()?https?:\S+(?: \(\S+\))?: /, "");
    const remedy = CERTIFICATE_REMEDIES.find(([pattern]) => pattern.test(reason))?.[1];
    const message = `No complete answer from ${new URL(url).origin}: ${reason}${remedy ? `. ${remedy}` : ""}`;
    throw reason.includes("(Connect)")
      ? new Unreachable(message, { cause })
      : new Failure("NETWORK", message, { cause });
  }
}

async function divertBody(
  body: ReadableStream<Uint8Array>,
  divert: Required<Exchange>["divert"],
): Promise<Uint8Array<ArrayBuffer>> {
  const start: Uint8Array[] = [];
  let bytes = 0;
  for await (const chunk of body.values({ preventCancel: true })) {
    start.push(chunk);
    if ((bytes += chunk.length) > MAX_UNDIVERTED_BYTES) break;
  }
  if (bytes <= MAX_UNDIVERTED_BYTES) return Buffer.concat(start);
  let broken: unknown;
  async function* whole(): AsyncGenerator<Uint8Array> {
    yield* start;
    try {
      for await (const chunk of body) yield chunk;
    } catch (error) {
      throw broken = error;
    }
  }
  await divert(whole()).catch(async (error) => {
    await body.cancel().catch(() => {});
    throw broken ?? error;
  });
  return new Uint8Array();
}

async function readBody(response: Response, options: Exchange): Promise<Uint8Array<ArrayBuffer>> {
  const isKept = options.keepsFields && hasFields(response.headers.get("content-type") ?? "");
  if (options.divert && !isKept && response.ok && response.body) return divertBody(response.body, options.divert);
  const { maxResponseBytes = 64 * 2 ** 20, onBytes } = options;
  let bytes = 0;
  function count(more: number): void {
    if ((bytes += more) <= maxResponseBytes) return onBytes?.(more);
    const size = `${maxResponseBytes / 2 ** 20} MB (--max-response-mb)`;
    throw new Failure("LIMIT", `The response is larger than ${size}: ask for less at a time, or give request saveAs`);
  }
  const declared = response.headers.get("content-length");
  if (declared !== null && !response.headers.has("content-encoding")) {
    try {
      count(Number(declared));
    } catch (error) {
      await response.body?.cancel();
      throw error;
    }
    return response.bytes();
  }
  const chunks: Uint8Array[] = [];
  for await (const chunk of response.body ?? []) {
    count(chunk.length);
    chunks.push(chunk);
  }
  return Buffer.concat(chunks, bytes);
}

/**
 * An address as people type it (no scheme, a trailing slash, capitals) in one form, without a trailing slash.
 * With no scheme, loopback gets `http` and all else `https`.
 */
export function normalizeUrl(input: string): string {
  const typed = input.trim();
  const scheme = isLoopback(/^(\[.*?\]|[^:/]*)/.exec(typed)![0]) ? "http" : "https";
  const url = URL.parse(/^[a-z][a-z\d+.-]*:\/\//i.test(typed) ? typed : `${scheme}://${typed}`);
  if (url?.username || url?.password) {
    throw new Failure("INVALID", `Cannot use the address of ${url.host}: take the user name and password out of it`);
  }
  if (!url || !/^https?:$/.test(url.protocol)) {
    throw new Failure("INVALID", `Cannot use ${JSON.stringify(typed)} as an address: it is not an http(s) URL`);
  }
  return url.origin + url.pathname.replace(/\/+$/, "");
}
