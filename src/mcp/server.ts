import { type CallToolRequest, ProtocolError, ProtocolErrorCode, Server } from "@modelcontextprotocol/server";
import { Failure, isObject, oneLine, VERSION } from "../api/mod.ts";
import { guideFor } from "../run/mod.ts";
import { resume } from "./approval.ts";
import { APPLY_TOOL, CREDENTIALS_TOOL, executeTool, queryTool } from "./code_tools.ts";
import { checkedInput, resultOf, type ServedTool, type Session, type ToolCall, type ToolResult } from "./tool.ts";

const GUIDE_PROMPT = {
  name: "code-mode-guide",
  description: "The full reference for query and execute, with this connection's policy",
};
const INSTRUCTIONS = "Find the operation with query, then call it with execute. Real equipment is behind this API: " +
  "a held write has not happened, and only a person can approve it. Read a result's notices before you trust its value.";

function toolsOf(session: Session): ServedTool[] {
  return [
    queryTool(session),
    executeTool(session),
    APPLY_TOOL,
    ...session.transport === "stdio" ? [CREDENTIALS_TOOL] : [],
  ];
}

/** Cheap, since HTTP makes one for every request. */
export function createServer(session: Session, era: ToolCall["era"]): Server {
  const { runner: { platform, limits }, connection } = session;
  const server = new Server({ name: "mc8yp", version: VERSION }, {
    capabilities: { tools: {}, prompts: {} },
    instructions: INSTRUCTIONS,
  });
  server.setRequestHandler("tools/list", () => ({ tools: toolsOf(session).map((tool) => tool.definition) }));
  server.setRequestHandler("tools/call", async ({ params }, context) => {
    using cancellation = era === "legacy" ? session.watchCancellation?.(context.mcpReq.id) : undefined;
    return await callTool(params, toolCall({ ...session, server, context, era }, cancellation?.signal));
  });
  server.setRequestHandler("prompts/list", () => ({ prompts: [GUIDE_PROMPT] }));
  server.setRequestHandler("prompts/get", ({ params: { name } }) => {
    if (name !== GUIDE_PROMPT.name) {
      throw new ProtocolError(ProtocolErrorCode.InvalidParams, `There is no prompt "${oneLine(name)}"`);
    }
    return {
      messages: [{ role: "user", content: { type: "text", text: guideFor(platform, connection.policy, limits) } }],
    };
  });
  return server;
}

function toolCall(call: Omit<ToolCall, "options">, cancellation?: AbortSignal): ToolCall {
  const { server, context, connection } = call;
  const { signal, _meta, envelope, notify } = context.mcpReq;
  const info = (envelope as Record<string, unknown> | undefined)?.["io.modelcontextprotocol/clientInfo"] ??
    server.getClientVersion();
  const client = isObject(info) ? `${info.name} ${info.version}` : connection.client;
  const progressToken = _meta?.progressToken;
  let progress = 0;
  const onProgress = progressToken === undefined ? undefined : (message: string): void => {
    notify({ method: "notifications/progress", params: { progressToken, progress: ++progress, message } }).catch(
      () => {},
    );
  };
  const options = { signal: cancellation ? AbortSignal.any([signal, cancellation]) : signal, onProgress };
  return { ...call, connection: { ...connection, client }, options };
}

async function callTool({ name, arguments: given }: CallToolRequest["params"], call: ToolCall): Promise<ToolResult> {
  const tool = toolsOf(call).find(({ definition }) => definition.name === name);
  try {
    if (!tool) throw new Failure("INVALID", `There is no tool "${oneLine(name)}"`);
    return await (resume(call) ?? tool.call(checkedInput(tool.definition, given), call));
  } catch (error) {
    if (!(error instanceof Failure)) throw error;
    await call.runner.record(call.connection, oneLine(name), error);
    if (!tool) throw new ProtocolError(ProtocolErrorCode.InvalidParams, error.message);
    return resultOf({ main: error.message, more: [], isError: true });
  }
}
