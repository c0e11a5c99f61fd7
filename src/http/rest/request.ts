/** What of a REST caller's request goes on to the gate. */
import { type ApiCall, type Body, Failure, type FormPart, oneLine } from "../../core/mod.ts";
import { type Caller, type Policy, prepare, STANDARD_HEADERS } from "../../gate/mod.ts";
import { formatOf, type Runner } from "../../run/mod.ts";
import { readBody } from "../middleware/body.ts";

/** A document may declare these, but here they are the caller's words to this server. */
const OUR_HEADERS = /^(authorization|cookie|host|content-length|mc8yp-.*)$/;

export class UnreadableBody extends Failure {
  constructor(readonly status: number, reason: string) {
    super("INVALID", `Nothing was sent: ${reason}`);
  }
}

async function partsOf(headers: Headers, bytes: Uint8Array<ArrayBuffer>): Promise<FormPart[]> {
  const form = await new Response(bytes, { headers }).formData().catch(() => {
    throw new UnreadableBody(400, "the multipart body cannot be read");
  });
  return Promise.all([...form].map(async ([name, part]) => {
    if (typeof part !== "string") {
      return { name, base64: (await part.bytes()).toBase64(), filename: part.name, type: part.type };
    }
    if (!part.includes("\uFFFD")) return { name, text: part };
    throw new UnreadableBody(400, `the part "${oneLine(name)}" is not UTF-8 text, so give it a filename`);
  }));
}

/** Text goes as text and a form as its parts, so that the gate can judge them and a plan can show them. */
async function bodyOf(headers: Headers, bytes: Uint8Array<ArrayBuffer>): Promise<Body | undefined> {
  if (bytes.length === 0) return undefined;
  const format = formatOf({ status: 200, headers, body: bytes });
  if (format === "form") return { kind: "form", parts: await partsOf(headers, bytes) };
  try {
    if (format === "json" || format === "text" || !headers.has("content-type")) {
      return { kind: "text", text: new TextDecoder("utf-8", { fatal: true, ignoreBOM: true }).decode(bytes) };
    }
  } catch {
    if (format === "json") throw new UnreadableBody(400, "a JSON body must be UTF-8");
  }
  return { kind: "bytes", base64: bytes.toBase64() };
}

/** Throws `INVALID`. */
export async function callOf(runner: Runner, caller: Caller, policy: Policy, request: Request): Promise<ApiCall> {
  const { platform, limits } = runner.deps;
  const { method, headers } = request;
  if (!/^(identity)?$/i.test(headers.get("content-encoding") ?? "")) {
    throw new UnreadableBody(415, "a compressed body cannot be judged, so send it without Content-Encoding");
  }
  // As much as a plan can hold once it is in base64.
  const maxBytes = limits.responseBytes / 3;
  const bytes = await readBody(request, maxBytes);
  if (!bytes) {
    const megabytes = (maxBytes / 2 ** 20).toFixed(1);
    throw new UnreadableBody(413, `a body may have at most ${megabytes} MB (a third of --max-response-mb)`);
  }
  // As it was written, since parsing it as a URL would resolve the dot segments that the gate refuses.
  const path = request.url.replace(/^\w+:\/\/[^/]*\/[^/?]*\/?/, "/");
  const { operation } = prepare(platform, await runner.catalogFor(policy, caller), { method, path });
  const declared = platform.scriptHeaders(operation).filter((name) => !OUR_HEADERS.test(name));
  const passed = [...headers].filter(([name]) => STANDARD_HEADERS.includes(name) || declared.includes(name))
    // Runtimes add this by themselves. It asks for nothing, and would clutter every step of a plan.
    .filter(([name, value]) => name !== "accept-language" || value !== "*");
  return { method, path, headers: Object.fromEntries(passed), body: await bodyOf(headers, bytes) };
}
