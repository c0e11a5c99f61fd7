import type { Invocation } from "./invocation.ts";
import { log } from "./output.ts";
import { announce, interruption, openWorkshop } from "./workshop.ts";

export async function stdio(invocation: Invocation): Promise<void> {
  await using workshop = await openWorkshop(invocation, { isServer: true });
  const { serveOverStdio } = await import("../mcp/mod.ts");
  const { runner, localConnection } = workshop;
  const approvalTimeoutMs = invocation.flags.approvalTimeout * 1000;
  const { tools } = invocation.flags;
  const served = serveOverStdio({ runner, connection: localConnection("unknown"), approvalTimeoutMs, tools });
  if (Deno.stdin.isTerminal()) log("Serving MCP on standard input and output. For the commands, run mc8yp --help.");
  announce(workshop);
  await Promise.race([served, interruption()]);
}
