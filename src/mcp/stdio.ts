import { serveStdio, StdioServerTransport } from "@modelcontextprotocol/server/stdio";
import { createServer } from "./server.ts";
import type { Session } from "./tool.ts";

/** Serves until the client closes its end. */
export function serveOverStdio(session: Omit<Session, "transport">): Promise<void> {
  const transport = new StdioServerTransport();
  serveStdio(({ era }) => createServer({ ...session, transport: "stdio" }, era), { transport });
  return new Promise((resolve) => {
    const { onclose } = transport;
    transport.onclose = () => {
      onclose?.();
      resolve();
    };
  });
}
