import type { CallToolResult, InputRequiredResult, Server, ServerContext, Tool } from "@modelcontextprotocol/server";
import { Failure, oneLine } from "../core/mod.ts";
import type { CallOptions, Connection, Runner } from "../run/mod.ts";
import type { Report } from "../output/mod.ts";

export const TOOL_SETS = ["code", "catalog"] as const;
/** `query` and `execute`, or one tool for each operation. */
export type ToolSet = typeof TOOL_SETS[number];

/** One client's view of the server: a whole connection on stdio, one request over HTTP. */
export interface McpContext {
  runner: Runner;
  connection: Connection;
  transport: "stdio" | "http";
  tools?: ToolSet;
  /** Under OAuth. */
  grant?: {
    id: string;
    /** The name under which the client was let in. */
    client: string;
    /** No person is at this client, so its answer to a question must not count as an approval. */
    isUnattended: boolean;
  };
  /** Set when the caller's token is not for resources. */
  hidesResources?: boolean;
  /** How long a client of the older revisions has to answer a question. */
  approvalTimeoutMs?: number;
  /** Its signal aborts when the request with this id is cancelled in a way that the transport cannot see. */
  watchCancellation?(requestId: string | number): Disposable & { signal: AbortSignal };
}

export interface ToolCall extends McpContext {
  /** The tool's name. */
  name: string;
  /** As the client sent it. */
  input?: Record<string, unknown>;
  server: Server;
  context: ServerContext;
  era: "legacy" | "modern";
  options: CallOptions & { deadline: number };
}

export type ToolResult = CallToolResult | InputRequiredResult;

export interface ServedTool {
  definition: Tool;
  /** `input` has been checked against the definition's top level. */
  call(input: Record<string, unknown>, call: ToolCall): Promise<ToolResult>;
}

/** A mistyped `dryRun` must not be dropped. A null counts as absent, as strict function calling sends it. Throws `INVALID`. */
export function checkedInput(
  { name, inputSchema }: Tool,
  given: Record<string, unknown> = {},
): Record<string, unknown> {
  const properties = (inputSchema.properties ?? {}) as Record<string, { type?: unknown }>;
  const input = Object.fromEntries(Object.entries(given).filter(([, value]) => value !== null));
  const refuse = (problem: string): never => {
    const message = `Nothing ran: ${problem}. ${name} takes ${Object.keys(properties).join(", ") || "no input"}`;
    throw new Failure("INVALID", message);
  };
  for (const [key, value] of Object.entries(input)) {
    if (!Object.hasOwn(properties, key)) refuse(`"${oneLine(key, 60)}" is not an input`);
    const { type } = properties[key]!;
    const actual: string = typeof value;
    if ((type === "string" || type === "boolean") && actual !== type) refuse(`${key} must be a ${type}`);
  }
  for (const key of inputSchema.required ?? []) if (!(key in input)) refuse(`${key} is missing`);
  return input;
}

export function resultOf({ main, more, isError }: Report, images: Uint8Array[] = []): CallToolResult {
  const texts = [main, ...more].map((text) => ({ type: "text" as const, text }));
  const pictures = images.map((png) => ({ type: "image" as const, data: png.toBase64(), mimeType: "image/png" }));
  return { content: [...texts, ...pictures], ...isError && { isError } };
}
