import { ProtocolError, ProtocolErrorCode, Server } from "@modelcontextprotocol/server";
import { Failure, isObject, oneLine, VERSION } from "../core/mod.ts";
import { guideFor } from "../run/mod.ts";
import { resume } from "./elicitation/ask.ts";
import { APPLY_TOOL, CREDENTIALS_TOOL, executeTool, queryTool } from "./tools/code_tools.ts";
import { listResources, readResource, RESULT_TEMPLATE } from "./resources.ts";
import type { McpContext, ServedTool, ToolCall, ToolResult } from "./tool_call.ts";
import { checkedInput, resultOf } from "./tool_call.ts";

const GUIDE_PROMPT = {
  name: "code-mode-guide",
  description: "The full reference for query and execute, with this connection's policy",
};
const CAUTION = "Real equipment is behind this API: a held write has not happened, and only a person can approve it. " +
  "Read a result's notices before you trust its value.";
const INSTRUCTIONS = {
  code: `Find the operation with query, then call it with execute. ${CAUTION}`,
  catalog: `Each tool is one operation: params fills its path, query holds its filters. ${CAUTION}`,
};

/** All but the catalog's. */
function toolsOf(mcp: McpContext): ServedTool[] {
  return [
    ...mcp.tools === "catalog" ? [] : [queryTool(mcp), executeTool(mcp)],
    APPLY_TOOL,
    ...mcp.transport === "stdio" ? [CREDENTIALS_TOOL] : [],
  ];
}

async function catalogToolsOf(mcp: McpContext) {
  return mcp.tools === "catalog" ? (await import("./tools/catalog_tools.ts")).catalogTools(mcp) : undefined;
}

/** Cheap, since HTTP makes one for every request. */
export function createServer(mcp: McpContext, era: ToolCall["era"]): Server {
  const { runner: { deps: { platform, limits } }, connection } = mcp;
  const server = new Server({ name: "mc8yp", version: VERSION }, {
    capabilities: { tools: {}, prompts: {}, resources: {} },
    instructions: INSTRUCTIONS[mcp.tools ?? "code"],
  });
  server.setRequestHandler("tools/list", async () => {
    const own = toolsOf(mcp).map((tool) => tool.definition);
    return { tools: [...own, ...await (await catalogToolsOf(mcp))?.list(mcp, own.length) ?? []] };
  });
  server.setRequestHandler("tools/call", async ({ params }, context) => {
    using cancellation = era === "legacy" ? mcp.watchCancellation?.(context.mcpReq.id) : undefined;
    const call = toolCall(
      { ...mcp, name: params.name, input: params.arguments, server, context, era },
      cancellation?.signal,
    );
    return await callTool(call);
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
  serveResources(server, mcp);
  return server;
}

function serveResources(server: Server, mcp: McpContext): void {
  const { runner, connection, hidesResources } = mcp;
  const resourceTemplates = hidesResources ? [] : [RESULT_TEMPLATE];
  const list = async () => ({ resources: hidesResources ? [] : await listResources(mcp) });
  server.setRequestHandler("resources/list", list);
  server.setRequestHandler("resources/templates/list", () => ({ resourceTemplates }));
  server.setRequestHandler("resources/read", async ({ params: { uri } }) => {
    const result = await readResource(mcp, uri).catch(async (error) => {
      if (!(error instanceof Failure)) throw error;
      await runner.record(connection, "resources/read", error);
      const code = error.code === "INVALID" ? ProtocolErrorCode.InvalidParams : ProtocolErrorCode.InternalError;
      throw new ProtocolError(code, error.message);
    });
    await runner.record(connection, "resources/read");
    return result;
  });
}

function toolCall(call: Omit<ToolCall, "options">, cancellation?: AbortSignal): ToolCall {
  const { server, context, connection, grant, runner: { deps: { clock, limits } } } = call;
  const { signal, _meta, envelope, notify } = context.mcpReq;
  const info = (envelope as Record<string, unknown> | undefined)?.["io.modelcontextprotocol/clientInfo"] ??
    server.getClientVersion();
  // A client that was let in under one name cannot ask for approval, or appear in the audit, under another.
  const client = isObject(info) && !grant ? `${info.name} ${info.version}` : connection.client;
  const progressToken = _meta?.progressToken;
  let progress = 0;
  const onProgress = progressToken === undefined ? undefined : (message: string): void => {
    notify({ method: "notifications/progress", params: { progressToken, progress: ++progress, message } }).catch(
      () => {},
    );
  };
  const options = {
    signal: cancellation ? AbortSignal.any([signal, cancellation]) : signal,
    onProgress,
    deadline: clock.now() + limits.timeoutMs,
  };
  return { ...call, connection: { ...connection, client }, options };
}

async function callTool(call: ToolCall): Promise<ToolResult> {
  const { name } = call;
  const tool = toolsOf(call).find(({ definition }) => definition.name === name) ??
    await (await catalogToolsOf(call))?.find(call, name);
  try {
    if (!tool) throw new Failure("INVALID", `There is no tool "${oneLine(name)}"`);
    return await resume(call) ?? await tool.call(checkedInput(tool.definition, call.input), call);
  } catch (error) {
    if (!(error instanceof Failure)) throw error;
    await call.runner.record(call.connection, oneLine(name), error);
    if (!tool) throw new ProtocolError(ProtocolErrorCode.InvalidParams, error.message);
    return resultOf({ main: error.message, more: [], isError: true });
  }
}
