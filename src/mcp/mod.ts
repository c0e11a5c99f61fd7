export { createServer } from "./server.ts";
export { serveOverStdio } from "./stdio.ts";
export { type McpContext, TOOL_SETS, type ToolSet } from "./tools/tool.ts";
