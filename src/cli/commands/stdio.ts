import type { Invocation } from "../../app/invocation.ts";
import { log } from "../../core/mod.ts";
import { announce, interruption, openApp } from "../../app/app.ts";
import { localConsoles } from "../../app/local_console.ts";

export async function stdio(invocation: Invocation): Promise<void> {
  await using app = await openApp(invocation, { isServer: true });
  const { serveOverStdio } = await import("../../mcp/mod.ts");
  const { runner, localConnection } = app;
  const approvalTimeoutMs = invocation.flags.approvalTimeout * 1000;
  const { tools } = invocation.flags;
  const consoleFor = localConsoles(app);
  const connection = localConnection("unknown", {
    isLocal: true,
    linkTo: ({ id, owner }) => `${consoleFor(owner.url)}/approvals/${id}`,
  });
  const served = serveOverStdio({ runner, connection, approvalTimeoutMs, tools });
  if (Deno.stdin.isTerminal()) log("Serving MCP on standard input and output. For the commands, run mc8yp --help.");
  announce(app);
  await Promise.race([served, interruption()]);
}
