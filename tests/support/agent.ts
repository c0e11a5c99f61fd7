/** The official MCP clients, connected to the real program. */
import assert from "node:assert/strict";
import { basic, COMMAND, environment, scratch, startServer } from "./program.ts";

/** Both transports with both generations of the protocol. */
export const TRANSPORTS = ["stdio", "http"].flatMap((transport) =>
  ["legacy", "modern"].map((era) => ({ transport, era }))
);

async function library(era) {
  if (era === "modern") {
    return { ...await import("@modelcontextprotocol/client"), ...await import("@modelcontextprotocol/client/stdio") };
  }
  return {
    ...await import("@modelcontextprotocol/sdk/client/index.js"),
    ...await import("@modelcontextprotocol/sdk/client/stdio.js"),
    ...await import("@modelcontextprotocol/sdk/client/streamableHttp.js"),
    ...await import("@modelcontextprotocol/sdk/types.js"),
  };
}

const responses = new WeakMap();

/** Deno ignores an abort once the `Response` has been garbage-collected, and the clients keep only its body. */
async function abortableFetch(url, init) {
  const response = await fetch(url, init);
  if (response.body) responses.set(response.body, response);
  return response;
}

/**
 * Starts the program and connects to it; or connects to `url`, the address of a running server's `/mcp`.
 * Options: those of `spawn`, and `args`, `transport`, `era`, `headers`, `search` (a query string),
 * and `elicit`, which answers the server's questions, in `elicitMode` (default: form).
 */
export async function connect(options = {}) {
  const { tenant, account = tenant?.accounts.admin, args = [], era = "legacy", headers, search = "", elicit, url } =
    options;
  const { transport = url ? "http" : "stdio" } = options;
  const { Client, StdioClientTransport, StreamableHTTPClientTransport, ElicitRequestSchema } = await library(era);
  const stack = new AsyncDisposableStack();
  const home = options.home ?? stack.use(scratch()).path;
  const client = new Client({ name: "test-client", version: "1.0" }, {
    capabilities: elicit ? { elicitation: { [options.elicitMode ?? "form"]: {} } } : {},
    ...era === "modern" && { versionNegotiation: { mode: "auto" } },
  });
  if (elicit) client.setRequestHandler(ElicitRequestSchema ?? "elicitation/create", ({ params }) => elicit(params));

  const agent = { client, home, stderr: "", [Symbol.asyncDispose]: () => stack.disposeAsync() };
  if (transport === "stdio") {
    const env = environment({ ...options, account, home });
    const pipes = new StdioClientTransport({
      command: COMMAND[0],
      args: [...COMMAND.slice(1), ...args],
      env,
      stderr: "pipe",
    });
    pipes.stderr.on("data", (chunk) => agent.stderr += chunk);
    await client.connect(pipes).catch((error) => assert.fail(`${error.message}\n${agent.stderr}`));
    agent.pid = pipes.pid;
  } else {
    if (!url) agent.server = stack.use(await startServer({ ...options, home }));
    const requestInit = { headers: { ...account && { authorization: basic(account, tenant?.tenantId) }, ...headers } };
    const address = new URL((url ?? `${agent.server.url}/mcp`) + search);
    await client.connect(new StreamableHTTPClientTransport(address, { requestInit, fetch: abortableFetch }));
    agent.pid = agent.server?.process.pid;
  }
  stack.defer(() => client.close());

  /** `text` is the first block and `all` every text block; `plan` and `run` are the first such ids in them. */
  agent.call = async (name, input, requestOptions) => {
    const result = await client.callTool(
      { name, arguments: input },
      ...era === "legacy" ? [undefined] : [],
      requestOptions,
    );
    const texts = result.content.filter((block) => block.type === "text").map((block) => block.text);
    const all = texts.join("\n");
    const [plan, run] = [/plan_\w+/, /run_\w+/].map((pattern) => pattern.exec(all)?.[0]);
    return { ...result, isError: Boolean(result.isError), text: texts[0], texts, all, plan, run };
  };
  agent.query = (code) => agent.call("query", { code });
  agent.execute = (code, more, requestOptions) => agent.call("execute", { code, ...more }, requestOptions);
  /** What a script body returns, by way of JSON. Fails when the run does. */
  agent.value = async (body, tool = "execute") => {
    const result = await agent.call(tool, { code: `return JSON.stringify(await (async () => {${body}\n})() ?? null)` });
    assert.equal(result.isError, false, result.all);
    return JSON.parse(result.text);
  };
  return agent;
}

export const approve = () => ({ action: "accept", content: { approve: true } });

/** The writes that reached a simulated platform. */
export const writesTo = (tenant) => tenant.requests.filter(({ method }) => method !== "GET" && method !== "HEAD");
