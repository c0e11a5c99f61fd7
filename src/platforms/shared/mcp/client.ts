/** The official MCP client, with the gate's connection in place of `fetch`. Loaded on first use. */
import { Client, ProtocolError, StreamableHTTPClientTransport } from "@modelcontextprotocol/client";
import type { CallToolResult, Tool } from "@modelcontextprotocol/client";
import type { ApiRequest, ApiResponse, JsonObject, RelaySend } from "../../../core/mod.ts";
import { Failure, messageOf, oneLine, PlatformError, responseText, VERSION } from "../../../core/mod.ts";
import type { McpServer } from "../../../catalog/mod.ts";
import { plainError } from "../errors.ts";

type Endpoint = McpServer["endpoint"];

/** The gate's limits end a call, not the client's own. */
const NO_TIMEOUT = { timeout: 2 ** 31 - 1 };
/** An answer reaches the client whole, so one that it has not understood by then holds no result. */
const READING_MS = 3000;
/** JSON-RPC's codes for a request that was not carried out. */
const NOT_RUN = [-32600, -32601, -32602];

/** One connection, from the greeting to the end of its session. */
class Conversation {
  readonly client = new Client({ name: "mc8yp", version: VERSION }, { versionNegotiation: { mode: "auto" } });
  readonly #transport: StreamableHTTPClientTransport;
  readonly #unanswered = Promise.withResolvers<never>();
  #timer?: ReturnType<typeof setTimeout>;
  hasCalled = false;
  /** What became of the last request, since the client reports it only in words of its own. */
  last: { response?: ApiResponse; error?: unknown } = {};

  constructor(readonly endpoint: Endpoint, readonly send: RelaySend) {
    // Only the method, headers and body of its requests are used, so it cannot be led to another address.
    const fetch = (_url: unknown, init: RequestInit = {}) => this.#fetch(init);
    this.#transport = new StreamableHTTPClientTransport(new URL("http://service.invalid"), { fetch });
    this.#unanswered.promise.catch(() => {});
  }

  async hold<Result>(work: () => Promise<Result>): Promise<Result> {
    try {
      return await Promise.race([
        this.client.connect(this.#transport, NO_TIMEOUT).then(work),
        this.#unanswered.promise,
      ]);
    } finally {
      clearTimeout(this.#timer);
      await this.#transport.terminateSession().catch(() => {});
      await this.client.close();
    }
  }

  /** For a failure before any tool was called. */
  failureFor(error: unknown): unknown {
    if (error instanceof Failure && error.code === "INVALID") return error;
    const { response, error: own } = this.last;
    const opening = `The MCP server at ${this.endpoint.path} cannot be used`;
    if (!response || response.status < 300) {
      return own ?? new Failure("PLATFORM", `${opening}: ${oneLine(messageOf(error))}`);
    }
    return new PlatformError(`${opening}: ${response.status} ${plainError(response)}`, response.status, undefined);
  }

  async #fetch({ method, headers, body }: RequestInit): Promise<Response> {
    // A stream of the server's own messages never ends, and is optional.
    if (method !== "POST" && method !== "DELETE") return new Response(null, { status: 405 });
    const request: ApiRequest = { ...this.endpoint, method, headers: Object.fromEntries(new Headers(headers)) };
    if (typeof body !== "string") return toResponse(await this.send(request, { isPreliminary: true }));

    const isCall = JSON.parse(body).method === "tools/call";
    if (this.hasCalled) throw new Error("it asks for more, and nothing is sent after a tool's call");
    this.hasCalled = isCall;
    clearTimeout(this.#timer);
    try {
      const response = await this.send({ ...request, body: { kind: "json", text: body } }, { isPreliminary: !isCall });
      this.last = { response };
      clearTimeout(this.#timer);
      this.#timer = setTimeout(() => this.#unanswered.reject(new Error("its answer holds no result")), READING_MS);
      return toResponse(isCall ? withExactIntegers(response) : response);
    } catch (error) {
      this.last = { error };
      throw error;
    }
  }
}

const toResponse = ({ status, headers, body }: ApiResponse): Response =>
  new Response(body.length > 0 ? body : null, { status, headers });

const answer = (status: number, text: string, type = "application/json"): ApiResponse => ({
  status,
  headers: new Headers({ "content-type": type }),
  body: new TextEncoder().encode(text),
});

/** The client would round a 64-bit id, which scripts get as text. */
function withExactIntegers(response: ApiResponse): ApiResponse {
  const text = responseText(response);
  if (!/\d{16}/.test(text)) return response;
  const exact = text.replace(
    /"[^"\\\n]*(?:\\.[^"\\\n]*)*"|-?\d[\d.eE+-]*/g,
    (token) => /^-?\d+$/.test(token) && !Number.isSafeInteger(Number(token)) ? `"${token}"` : token,
  );
  return { ...response, body: new TextEncoder().encode(exact) };
}

/** Answers with the tools as a JSON array. */
export async function listTools(endpoint: Endpoint, send: RelaySend): Promise<ApiResponse> {
  const conversation = new Conversation(endpoint, send);
  try {
    const { tools } = await conversation.hold(() => conversation.client.listTools(undefined, NO_TIMEOUT));
    return answer(200, JSON.stringify(tools));
  } catch (error) {
    throw conversation.failureFor(error);
  }
}

/**
 * Answers as a REST operation would, so that a tool's error is an error status. Throws when no answer came.
 * A tool that only reads comes with `checkReads`, which is given the tools as they are now, and may throw.
 */
export async function callTool(
  endpoint: Endpoint,
  tool: JsonObject,
  input: JsonObject,
  send: RelaySend,
  checkReads?: (tools: JsonObject[]) => void,
): Promise<ApiResponse> {
  const conversation = new Conversation(endpoint, send);
  const { client } = conversation;
  // A result that breaks its schema would be reported as a call that was not carried out.
  const toolDefinition = { ...tool, outputSchema: undefined } as Tool;
  const params = { name: toolDefinition.name, arguments: input };
  try {
    const result = await conversation.hold(async () => {
      if (checkReads) checkReads((await client.listTools(undefined, NO_TIMEOUT)).tools as JsonObject[]);
      return client.callTool(params, { ...NO_TIMEOUT, toolDefinition });
    });
    // Servers report a crash after the write, or a result that breaks its schema, just as they do a refusal.
    return answerOf(result, checkReads ? 422 : 500);
  } catch (error) {
    const { response, error: own } = conversation.last;
    if (!conversation.hasCalled) throw conversation.failureFor(error);
    if (!response) throw own;
    if (response.status >= 300) return response;
    const status = error instanceof ProtocolError && NOT_RUN.includes(error.code) ? 400 : 502;
    return answer(status, JSON.stringify({ message: messageOf(error) }));
  }
}

function answerOf({ content = [], structuredContent, isError }: CallToolResult, errorStatus: number): ApiResponse {
  const texts = content.flatMap((block) => block.type === "text" ? [block.text] : []);
  const text = texts.join("\n");
  if (isError) {
    return answer(errorStatus, JSON.stringify({ message: text || "The tool failed", details: structuredContent }));
  }
  if (structuredContent !== undefined) return answer(200, JSON.stringify(structuredContent));
  if (texts.length < content.length) return answer(200, JSON.stringify({ content }));
  // Python's SDK sends a list as one block for each item.
  if (texts.length > 1) return answer(200, `[${texts.map((each) => holdsJson(each) ? each : JSON.stringify(each))}]`);
  return answer(200, text, holdsJson(text) ? "application/json" : "text/plain");
}

/** A bare number or word stays text, as a serial number must. */
function holdsJson(text: string): boolean {
  try {
    return typeof JSON.parse(text) === "object";
  } catch {
    return false;
  }
}
