import { serveStdio, StdioServerTransport } from "@modelcontextprotocol/server/stdio";
import { createServer } from "./server.ts";
import type { McpContext } from "./tool_call.ts";

/** Serves until the client closes its end. */
export function serveOverStdio(mcp: Omit<McpContext, "transport">): Promise<void> {
  const transport = new StdioServerTransport();
  serveStdio(({ era }) => createServer({ ...mcp, transport: "stdio" }, era), { transport });
  return new Promise((resolve) => {
    const { onclose } = transport;
    transport.onclose = () => {
      onclose?.();
      resolve();
    };
  });
}
