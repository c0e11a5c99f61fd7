export { createServer } from "./server.ts";
export { serveOverStdio } from "./stdio.ts";
export { type Session, TOOL_SETS, type ToolSet } from "./tool.ts";
