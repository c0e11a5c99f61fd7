import { Client } from "@modelcontextprotocol/sdk/client";
import { StreamableHTTPClientTransport } from "@modelcontextprotocol/sdk/client/streamableHttp.js";
import type { CallToolResult } from "@modelcontextprotocol/server";
import { Failure, isObject, type JsonObject, messageOf, parseJson, VERSION } from "../../core/mod.ts";
import type { Invocation } from "../../app/invocation.ts";
import { print, printJson, printTable } from "../../core/terminal.ts";
import { bytesOf, errorText, openGateway, wantsJson } from "./gateway.ts";

async function withClient<Result>(
  invocation: Invocation,
  work: (client: Client, options: { timeout: number }) => Promise<Result>,
): Promise<Result> {
  const gateway = await openGateway(invocation);
  // No elicitation: an agent can run this command, and must not be able to answer for a person.
  const client = new Client({ name: "mc8yp command line", version: VERSION }, { capabilities: {} });
  const transport = new StreamableHTTPClientTransport(new URL(`${gateway.url}/mcp`), {
    async fetch(url: string | URL, options?: RequestInit) {
      // One command has no use for a stream of notifications.
      if (options?.method !== "POST") return new Response(null, { status: 405 });
      const response = await gateway.fetch(url, options);
      if (response.ok) return response;
      throw new Failure(response.status > 500 ? "NETWORK" : "INVALID", await errorText(response));
    },
  });
  try {
    await client.connect(transport);
    return await work(client, { timeout: gateway.timeoutMs + 1000 });
  } catch (error) {
    throw error instanceof Failure
      ? error
      : new Failure("INVALID", messageOf(error).replace(/^(MCP error -?\d+: )+/, ""));
  } finally {
    await client.close();
  }
}

export async function list(invocation: Invocation<{ json?: boolean }>): Promise<void> {
  const { tools } = await withClient(invocation, (client, options) => client.listTools({}, options));
  if (wantsJson(invocation)) return printJson(tools);
  printTable([
    ["NAME", "DOES", "DESCRIPTION"],
    ...tools.map(({ name, annotations, description }) => [
      name,
      annotations?.readOnlyHint ? "reads" : "writes",
      description?.split("\n")[0],
    ]),
  ]);
}

async function inputOf(given = "{}"): Promise<JsonObject> {
  const bytes = await bytesOf(given);
  const text = await Promise.try(() => new TextDecoder("utf-8", { fatal: true }).decode(bytes)).catch(() => {
    throw new Failure("INVALID", "Cannot read --args: it is not UTF-8 text; save it as UTF-8");
  });
  const input = await Promise.try(() => parseJson(text)).catch((error) => {
    throw new Failure("INVALID", `Cannot read --args: it is not JSON (${messageOf(error)})`);
  });
  if (!isObject(input)) {
    throw new Failure("INVALID", `Cannot read --args: it must be an object, such as {"search": "alarms"}`);
  }
  return input;
}

export async function call(invocation: Invocation<{ args?: string; json?: boolean }>): Promise<number> {
  const params = { name: invocation.args[0]!.trim(), arguments: await inputOf(invocation.flags.args) };
  const result = await withClient(invocation, (client, options) => client.callTool(params, undefined, options));
  const { content, isError = false, _meta } = result as CallToolResult;
  const held = _meta?.["mc8yp/held"];
  const texts = content.map((block) => block.type === "text" ? block.text : `[${block.type}: --json gives it]`);
  if (wantsJson(invocation)) printJson({ content, isError, held });
  else print(texts.join("\n\n"));
  // Held writes have not happened, which a calling script must not take for success.
  return isError || (held && !params.arguments.dryRun) ? 1 : 0;
}
