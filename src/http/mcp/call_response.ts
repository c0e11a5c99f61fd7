/** How the answer to one call travels: as plain JSON when it is quick, and else as an event stream. */
import { WebStandardStreamableHTTPServerTransport } from "@modelcontextprotocol/server";
import { mediaTypeOf, within } from "../../core/mod.ts";
import { createServer, type McpContext } from "../../mcp/mod.ts";

const QUICK_MS = 50;
const KEEP_ALIVE_MS = 15_000;
const EVENT_STREAM = "text/event-stream";
const encoder = new TextEncoder();

/** The SDK's handler always answers the older revisions with an event stream, which costs both ends more than JSON. */
export async function answerAsJson(mcp: McpContext, request: Request, parsedBody: unknown): Promise<Response> {
  const transport = new WebStandardStreamableHTTPServerTransport({
    sessionIdGenerator: undefined,
    enableJsonResponse: true,
  });
  await createServer(mcp, "legacy").connect(transport);
  return new Promise((resolve, reject) => {
    // Closing the transport cancels the call.
    const leave = (): unknown => transport.close().finally(() => resolve(new Response(null, { status: 499 })));
    if (request.signal.aborted) return leave();
    request.signal.addEventListener("abort", leave);
    transport.handleRequest(request, { parsedBody }).then(resolve, reject);
  });
}

/**
 * Unless a request came in one packet, the runtime notices that its client has gone only once the response has begun.
 * So a call that is still running begins one. By then the SDK has made every refusal that has a status of its own.
 */
export async function streamedWhenSlow(answer: Promise<Response>): Promise<Response> {
  const quick = await within(QUICK_MS, answer);
  if (quick) return quick;
  async function* events(): AsyncGenerator<Uint8Array> {
    let response;
    do yield encoder.encode(": waiting\n\n"); while (!(response = await within(KEEP_ALIVE_MS, answer)));
    if (mediaTypeOf(response.headers.get("content-type")) === EVENT_STREAM) yield* response.body!;
    else yield encoder.encode(`event: message\ndata: ${await response.text()}\n\n`);
  }
  const headers = {
    "content-type": EVENT_STREAM,
    "cache-control": "no-cache, no-transform",
    "x-accel-buffering": "no",
  };
  return new Response(ReadableStream.from(events()), { headers });
}
