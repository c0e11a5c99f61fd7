export { createServer } from "./server.ts";
export { serveOverStdio } from "./stdio.ts";
export { type McpContext, TOOL_SETS, type ToolSet } from "./tool_call.ts";
