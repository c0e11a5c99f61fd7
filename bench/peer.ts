/** MCP clients that speak the wire format and nothing more, so that the time measured is the server's. */
import { BUNDLE, linesOf, support, type Tenant } from "./rig.ts";

export interface Answer {
  /** Every text block. */
  text: string;
  /** The first one. */
  value: string;
  isError: boolean;
}

export interface Peer extends AsyncDisposable {
  /** Approves whatever the server asks, where the transport lets it ask. */
  call(tool: string, input: object): Promise<Answer>;
}

type Result = { content: { text?: string }[]; isError?: boolean; requestState?: string; inputRequests?: object };
type Message = { id?: number; method?: string; result?: Result; error?: { message: string } };

const CLIENT = { name: "mc8yp-bench", version: "1" };
const CAPABILITIES = { elicitation: { form: {} } };
const OPENING = { protocolVersion: "2025-11-25", capabilities: CAPABILITIES, clientInfo: CLIENT };
const MODERN = "2026-07-28";
const YES = { action: "accept", content: { approve: true } };

function answerOf({ result, error }: Message): Answer {
  const texts = result?.content.map(({ text }) => text ?? "") ?? [error!.message];
  return { text: texts.join("\n"), value: texts[0]!, isError: result?.isError ?? !result };
}

/** Starts the program, and resolves once it has answered `initialize`. */
export async function stdioPeer(
  tenant: Tenant,
  args: string[] = [],
  home?: string,
  way = BUNDLE,
): Promise<Peer & { pid: number }> {
  const { COMMAND, environment, scratch } = await support("program");
  const [command = "", ...flags] = way.options.wrap(COMMAND);
  const own = home ? undefined : scratch();
  const env = environment({ tenant, home: home ?? own.path, env: way.options.env });
  const child = new Deno.Command(command, {
    args: [...flags, ...args],
    env,
    clearEnv: true,
    stdin: "piped",
    stdout: "piped",
    stderr: "null",
  }).spawn();
  const input = child.stdin.getWriter();
  const waiting = new Map<unknown, (message: Message) => void>();
  const send = (message: object): Promise<void> =>
    input.write(new TextEncoder().encode(`${JSON.stringify({ jsonrpc: "2.0", ...message })}\n`));
  let id = 0;
  const ask = (method: string, params: object): Promise<Message> =>
    new Promise((resolve) => {
      waiting.set(++id, resolve);
      send({ id, method, params });
    });
  (async () => {
    for await (const line of linesOf(child.stdout)) {
      const message: Message = JSON.parse(line);
      if (message.method === "elicitation/create") send({ id: message.id, result: YES });
      else waiting.get(message.id)?.(message);
    }
  })();
  await ask("initialize", OPENING);
  send({ method: "notifications/initialized" });
  return {
    pid: child.pid,
    call: async (name, input) => answerOf(await ask("tools/call", { name, arguments: input })),
    async [Symbol.asyncDispose]() {
      await input.close();
      await child.status;
      own?.[Symbol.dispose]();
    },
  };
}

export async function httpPeer(
  url: string,
  given: Record<string, string>,
  era: "legacy" | "modern" = "modern",
): Promise<Peer> {
  const headers: Record<string, string> = {
    ...given,
    "content-type": "application/json",
    accept: "application/json, text/event-stream",
  };
  let id = 0;
  async function post(message: object, more = {}): Promise<Message> {
    const response = await fetch(url, {
      method: "POST",
      headers: { ...headers, ...more },
      body: JSON.stringify({ jsonrpc: "2.0", ...message }),
    });
    const session = response.headers.get("mcp-session-id");
    if (session) headers["mcp-session-id"] = session;
    const text = await response.text();
    return JSON.parse((text.startsWith("{") ? text : text.match(/(?<=^data: ?)\{.*/gm)?.at(-1)) ?? "{}");
  }
  const _meta = Object.fromEntries(
    Object.entries({ protocolVersion: MODERN, clientCapabilities: CAPABILITIES, clientInfo: CLIENT })
      .map(([name, value]) => [`io.modelcontextprotocol/${name}`, value]),
  );
  async function call(name: string, input: object, more = {}): Promise<Answer> {
    const request = { id: ++id, method: "tools/call", params: { name, arguments: input } };
    if (era === "legacy") return answerOf(await post(request));
    const reply = await post({ ...request, params: { ...request.params, ...more, _meta } }, {
      "mcp-method": "tools/call",
      "mcp-name": name,
    });
    const { requestState, inputRequests = {} } = reply.result ?? {};
    const inputResponses = Object.fromEntries(Object.keys(inputRequests).map((key) => [key, YES]));
    return requestState ? call(name, input, { requestState, inputResponses }) : answerOf(reply);
  }
  if (era === "legacy") {
    await post({ id: ++id, method: "initialize", params: OPENING });
    await post({ method: "notifications/initialized" });
  }
  headers["mcp-protocol-version"] = era === "legacy" ? OPENING.protocolVersion : MODERN;
  return { call, [Symbol.asyncDispose]: () => Promise.resolve() };
}
