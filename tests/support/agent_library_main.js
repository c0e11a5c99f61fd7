/**
 * Runs under Node, in the folder where the agent libraries are installed. There is no model: each line of input is a
 * tool call or a person's answer, and each line of output is a result or a question.
 */
import process from "node:process";
import { createInterface } from "node:readline";

const { library, server } = JSON.parse(process.env.SETUP);
const lines = createInterface({ input: process.stdin })[Symbol.asyncIterator]();
const say = (message) => console.log(JSON.stringify(message));
const hear = async () => JSON.parse((await lines.next()).value ?? "null");
const ask = (question) => (say({ question }), hear());
const textOf = (content) => [content].flat().map((block) => block.text ?? block).join("\n");

const LIBRARIES = {
  async "@langchain/mcp-adapters"() {
    const { MCPAdapter, createMCPElicitationResume } = await import("@langchain/mcp-adapters");
    const { AIMessage } = await import("@langchain/core/messages");
    const { Command, MemorySaver, MessagesAnnotation, StateGraph } = await import("@langchain/langgraph");
    const { ToolNode } = await import("@langchain/langgraph/prebuilt");
    const adapter = new MCPAdapter({ servers: { mc8yp: server } });
    const tools = await adapter.listTools();
    const graph = new StateGraph(MessagesAnnotation).addNode("tools", new ToolNode(tools))
      .addEdge("__start__", "tools").compile({ checkpointer: new MemorySaver() });
    /** Several inputs are calls side by side, as a model makes them in one turn. */
    async function call(tool, input) {
      const { name } = tools.find(({ name }) => name.endsWith(tool));
      const thread = { configurable: { thread_id: crypto.randomUUID() } };
      const tool_calls = [input].flat().map((args, index) => ({ id: `call ${index}`, name, args }));
      const messages = [new AIMessage({ content: "", tool_calls })];
      let state = await graph.invoke({ messages }, thread);
      for (let pending; (pending = state.__interrupt__?.[0]);) {
        const [[key, { message }]] = Object.entries(pending.value.requests);
        const resume = createMCPElicitationResume(pending, { [key]: await ask(message) });
        state = await graph.invoke(new Command({ resume }), thread);
      }
      return textOf(state.messages.slice(1).flatMap(({ content }) => content));
    }
    return { call, close: () => adapter.close() };
  },

  async "@ai-sdk/mcp"() {
    const { createMCPClient, ElicitationRequestSchema } = await import("@ai-sdk/mcp");
    const { Experimental_StdioMCPTransport: Stdio } = await import("@ai-sdk/mcp/mcp-stdio");
    const transport = server.url ? { type: "http", ...server } : new Stdio(server);
    const client = await createMCPClient({ transport, capabilities: { elicitation: {} } });
    client.onElicitationRequest(ElicitationRequestSchema, ({ params }) => ask(params.message));
    const tools = await client.tools();
    const call = async (tool, input) => textOf((await tools[tool].execute(input, { messages: [] })).content);
    return { call, close: () => client.close() };
  },

  async "@openai/agents"() {
    const { getAllMcpTools, MCPServerStdio, MCPServerStreamableHttp, RunContext, setTracingDisabled } = await import(
      "@openai/agents"
    );
    setTracingDisabled(true);
    const { url, headers } = server;
    const patience = { clientSessionTimeoutSeconds: 60 };
    const connection = url
      ? new MCPServerStreamableHttp({ url, requestInit: { headers }, ...patience })
      : new MCPServerStdio({ ...server, ...patience });
    await connection.connect();
    const tools = await getAllMcpTools([connection]);
    const call = async (tool, input) =>
      textOf(await tools.find(({ name }) => name === tool).invoke(new RunContext(), JSON.stringify(input)));
    return { call, close: () => connection.close() };
  },
};

const { call, close } = await LIBRARIES[library]();
for (let next; (next = await hear());) say({ text: await call(next.tool, next.input) });
await close();
