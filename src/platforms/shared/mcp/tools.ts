/**
 * Each tool of an MCP server is the operation `POST <its address>/<tool>`, whose body is the tool's arguments. So
 * search, rules, plans and the audit need to know nothing of MCP. No request goes to that path: the client calls the tool.
 */
import type { ApiRequest, JsonObject, Relay, Send } from "../../../core/mod.ts";
import {
  Failure,
  isObject,
  isSafeMethod,
  notSent,
  parseJson,
  rawNumber,
  responseJson,
  segmentsOf,
} from "../../../core/mod.ts";
import { splitPath } from "../../../core/mod.ts";
import type { ApiDocument, Catalog, McpServer, Operation } from "../../../catalog/mod.ts";
import type { Classification, Reading } from "../../platform.ts";
import { textAt, valueAt } from "../values.ts";

/** Marks a request as a tool's, so that a plan's step is never sent as a plain POST when its tool has gone. */
const TOOL_RESULT = "application/vnd.mc8yp.tool-result";
/** The names that the protocol recommends, which are the same in every reading of a path. */
const PLAIN_NAME = /^\w[\w.-]{0,127}$/;

export const toolOf = (operation: Operation | undefined): JsonObject | undefined =>
  operation?.document.mcp?.tools[operation.path];
const onlyReads = (tool: JsonObject): boolean => valueAt(tool, "annotations", "readOnlyHint") === true;
/** The very match by which the gate finds a request's operation, and so its relay. */
const operationOf = ({ method, path }: ApiRequest, catalog: Catalog): Operation | undefined =>
  catalog.match(method, segmentsOf(path));

/** The rules judge this as a GET of the server's address. */
export async function fetchTools(endpoint: McpServer["endpoint"], send: Send): Promise<JsonObject[]> {
  const { listTools } = await import("./client.ts");
  return responseJson(await send(endpoint, { relay: (send) => listTools(endpoint, send) })) as JsonObject[];
}

export const isUsableTool = (tool: JsonObject): boolean => PLAIN_NAME.test(textAt(tool, "name") ?? "");

/** With no tools, it still tells the gate where the server is. */
export function describeServer(
  endpoint: McpServer["endpoint"],
  listed: JsonObject[],
): Pick<ApiDocument, "spec" | "mcp"> {
  // Of two with one name, the one that may write counts.
  const ordered = listed.filter(isUsableTool).sort((a, b) => Number(onlyReads(b)) - Number(onlyReads(a)));
  const tools = Object.fromEntries(ordered.map((tool) => [`${endpoint.path.replace(/\/$/, "")}/${tool.name}`, tool]));
  const schemas: JsonObject = {};
  function contentOf(name: string, schema: unknown): JsonObject {
    const $ref = `#/components/schemas/${name}`;
    const rebased = (key: string, value: unknown) =>
      key === "$ref" && typeof value === "string" ? value.replace(/^#/, $ref) : value;
    schemas[name] = JSON.parse(JSON.stringify(schema ?? {}), rebased);
    return { content: { [schema ? "application/json" : "*/*"]: { schema: { $ref } } } };
  }
  const paths = Object.entries(tools).map(([path, tool]) => {
    const description = textAt(tool, "description");
    const post = {
      operationId: tool.name,
      summary: textAt(tool, "title") ?? textAt(tool, "annotations", "title"),
      description,
      requestBody: contentOf(`${tool.name}.input`, tool.inputSchema),
      responses: { 200: contentOf(`${tool.name}.output`, tool.outputSchema) },
    };
    return [path, { post }];
  });
  return { spec: { paths: Object.fromEntries(paths), components: { schemas } }, mcp: { endpoint, tools } };
}

export function shapeToolCall(request: ApiRequest, operation: Operation | undefined): ApiRequest {
  return toolOf(operation) ? { ...request, headers: { ...request.headers, accept: TOOL_RESULT } } : request;
}

/** Throws `INVALID` for a call of a tool that has anything but an object of arguments. */
export function checkToolCall(request: ApiRequest, operation: Operation | undefined): void {
  if (!toolOf(operation) || (request.query.length === 0 && isObject(argumentsOf(request)))) return;
  throw notSent(`${operation!.key} takes its arguments as an object in body`);
}

function argumentsOf({ body }: ApiRequest): unknown {
  return !body ? {} : body.kind === "json" ? parseJson(body.text, rawNumber) : undefined;
}

export function relayToTool(request: ApiRequest, operation: Operation | undefined): Relay | undefined {
  const tool = toolOf(operation);
  if (!tool) return undefined;
  const [{ endpoint }, input] = [operation!.document.mcp!, argumentsOf(request) as JsonObject];
  const check = onlyReads(tool) ? (listed: JsonObject[]) => requireStillReads(tool, listed) : undefined;
  return async (send) => (await import("./client.ts")).callTool(endpoint, tool, input, send, check);
}

/** The remembered list may be older than the service's last upgrade. */
function requireStillReads({ name }: JsonObject, listed: JsonObject[]): void {
  const present = listed.filter((tool) => tool.name === name);
  if (present.length > 0 && present.every(onlyReads)) return;
  const remedy = "call refreshServices(), and look at it again";
  throw new Failure(
    "INVALID",
    `The tool ${name} was not called: it is no longer listed as one that only reads, so ${remedy}`,
  );
}

/** Whether it is MCP's own message for calling a tool. A file is not opened for that, so its `accept` tells. */
function isRawToolCall({ body, headers }: ApiRequest): boolean {
  if (!body || body.kind === "form") return false;
  if ("file" in body) return /text\/event-stream/i.test(headers.accept ?? "");
  const text = "text" in body ? body.text : new TextDecoder().decode(Uint8Array.fromBase64(body.base64));
  try {
    return [JSON.parse(text.trim())].flat().some((message) => textAt(message, "method") === "tools/call");
  } catch {
    return false;
  }
}

/** The server's address, for a reading that is one of its tools: a rule that denies the one denies the other. */
export function serverOfTool(reading: Reading, catalog: Catalog): Reading[] {
  return toolOf(catalog.match("POST", reading)) ? [reading.slice(0, -1)] : [];
}

/**
 * For a tool, and for a request that would speak to its server directly and so escape the rules about its tools.
 * `serviceDepth` is the length of the own prefix of the service that is addressed, if any. A server at that very path
 * shares it with other operations.
 */
export function classifyMcp(
  request: ApiRequest,
  reading: Reading,
  catalog: Catalog,
  serviceDepth: number | undefined,
): Classification | undefined {
  if (isSafeMethod(request.method) || serviceDepth === undefined) return undefined;
  const operation = operationOf(request, catalog);
  const tool = toolOf(operation);
  if (tool) return { risk: onlyReads(tool) ? "low" : "high" };
  const isServers = ({ mcp }: ApiDocument): boolean => {
    const address = splitPath(mcp?.endpoint.path.toLowerCase() ?? "");
    return !!mcp && address.every((segment, index) => segment === reading[index]?.toLowerCase()) &&
      (reading.length === address.length || (!operation && address.length > serviceDepth));
  };
  // Where the tenant's services cannot be listed, only the message tells.
  const isForServer = request.headers.accept === TOOL_RESULT || catalog.documents.some(isServers) ||
    (!operation && isRawToolCall(request));
  if (!isForServer) return undefined;
  const refusal = "an MCP server is reached only through the tools that search lists, spelt as it has them. " +
    "This is none of them, or the server is down, cannot be found or is left out (--no-mcp)";
  return { risk: "high", refusal };
}
