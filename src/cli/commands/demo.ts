import { Client } from "@modelcontextprotocol/sdk/client";
import { StdioClientTransport } from "@modelcontextprotocol/sdk/client/stdio.js";
import { ElicitRequestSchema } from "@modelcontextprotocol/sdk/types.js";
import { Failure, print, shellLine, VERSION } from "../../core/mod.ts";
import { type Tour, TOURS } from "../../simulator/tours.ts";
import type { Invocation } from "../../app/invocation.ts";

const MAX_SHOWN_LINES = 14;

function indented(text: string, margin: string, maxLines = Infinity): string {
  const lines = text.trim().split("\n");
  return [...lines.slice(0, maxLines), ...lines.length > maxLines ? ["…"] : []].map((line) => margin + line).join("\n");
}

/** The tour runs against this same program, started as a client would start it, with no hook or store of the user's. */
export async function demo({ flags, variables, installation: { self } }: Invocation): Promise<void> {
  const { platform, demoDevices } = flags;
  const size = demoDevices ? [`--demo-devices=${demoDevices}`] : [];
  const tour = TOURS[platform];
  if (!tour) throw new Failure("INVALID", `There is a demo of ${Object.keys(TOURS).join(" and ")} only`);
  const command = [...self, "--demo", ...size, ...platform === "cumulocity" ? [] : ["--platform", platform]];
  const home = await Deno.makeTempDir({ prefix: "mc8yp-demo-" });
  const client = new Client({ name: "mc8yp-demo", version: VERSION }, { capabilities: { elicitation: { form: {} } } });
  client.setRequestHandler(ElicitRequestSchema, ({ params }: { params: { message: string } }) => {
    const question = indented(params.message, "  ┃ ");
    print(`\n  The person is asked:\n${question}\n  The tour says yes, since the tenant is simulated.`);
    return { action: "accept", content: { approve: true } };
  });
  try {
    const env = { ...variables, MC8YP_HOME: home, MC8YP_DATABASE_URL: "", MC8YP_NOTIFY: "" } as Record<string, string>;
    await client.connect(
      new StdioClientTransport({ command: command[0]!, args: command.slice(1), env, stderr: "ignore" }),
    );
    const toolNames = (await client.listTools()).tools.map(({ name }) => name).join(", ");
    print(`An MCP client is connected to mc8yp on a simulated tenant. Tools: ${toolNames}.`);
    await takeTour(client, tour);
  } finally {
    await client.close();
    await Deno.remove(home, { recursive: true });
  }
  const login = shellLine([...command.filter((word) => !word.startsWith("--demo")), "creds", "add"]);
  const realFlags = platform === "dc3" ? "put --openapi with DC3's documents in place of --demo" : "leave out --demo";
  print(`
Connect your own client to this simulated tenant:
  Claude Code:  ${shellLine(["claude", "mcp", "add", "mc8yp", "--", ...command])}
  Cursor:       ${JSON.stringify({ mcpServers: { mc8yp: { command: command[0], args: command.slice(1) } } })}
For a real tenant, ${realFlags} and save a login with: ${login}`);
}

async function takeTour(client: Client, tour: Tour): Promise<void> {
  let number = 0;
  await tour(async (title, name, input, ends) => {
    print(`\n${++number}. ${title}\n${indented(`${name}: ${Object.values(input).join("")}`, "  > ")}`);
    const { content, isError } = await client.callTool({ name, arguments: input });
    const [text = ""] = (content as { text?: string }[]).map((block) => block.text);
    if (Boolean(isError) !== Boolean(ends)) throw new Failure("SCRIPT", `The tour failed: ${text}`);
    print(`\n${indented(text, "  ", MAX_SHOWN_LINES)}`);
    return text;
  });
}
