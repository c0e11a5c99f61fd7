import assert from "node:assert/strict";
import { McpServer as LegacyServer } from "@modelcontextprotocol/sdk/server/mcp.js";
import { WebStandardStreamableHTTPServerTransport } from "@modelcontextprotocol/sdk/server/webStandardStreamableHttp.js";
import { createMcpHandler, McpServer } from "@modelcontextprotocol/server";
import * as z from "zod";
import { startTenant } from "../src/simulator/mod.ts";
import { approve, connect } from "./support/agent.ts";
import { cli } from "./support/program.ts";

const BLOCKED = /^Request blocked by MCP connection policy\./;
const TOOLS = "/service/billing/mcp";
const READS = { readOnlyHint: true };
const text = (text) => ({ content: [{ type: "text", text }] });

/** Servers made with each generation of the official SDK. The older one keeps sessions and answers in streams. */
const SERVERS = {
  "2026-07-28": (register) => {
    const handler = createMcpHandler(() => register(new McpServer({ name: "billing", version: "1" })), {
      legacy: "reject",
    });
    return (request) => handler.fetch(request);
  },
  "2025-11-25": (register, sessions) => async (request) => {
    let transport = sessions.get(request.headers.get("mcp-session-id"));
    if (!transport) {
      transport = new WebStandardStreamableHTTPServerTransport({
        sessionIdGenerator: () => crypto.randomUUID(),
        onsessioninitialized: (id) => sessions.set(id, transport),
        onsessionclosed: (id) => sessions.delete(id),
      });
      await register(new LegacyServer({ name: "billing", version: "1" })).connect(transport);
    }
    return transport.handleRequest(request);
  },
};

/** `intercept(message, response)` may put another answer in the place of the server's. */
async function startBilling(revision = "2026-07-28") {
  const billing = { calls: [], users: new Set(), sessions: new Map() };
  const line = z.object({ article: z.string() }).meta({ id: "Line" });
  const serve = SERVERS[revision]((server) => {
    const tool = (name, config, run) =>
      server.registerTool(name, { inputSchema: z.object({}), ...config }, (input) => {
        billing.calls.push([name, input]);
        return run(input);
      });
    tool("list_invoices", {
      description: "Lists the unpaid invoices of a customer. The oldest come first.",
      inputSchema: z.object({ customer: z.string() }),
      outputSchema: z.object({ invoices: z.array(line) }),
      annotations: READS,
    }, () => ({ content: [], structuredContent: { invoices: [{ article: "Oil" }] } }));
    tool("say", { inputSchema: z.object({ words: z.string() }), annotations: READS }, ({ words }) => ({
      content: words.split("|").map((text) => ({ type: "text", text })),
    }));
    if (billing.preview) tool("preview", { annotations: billing.preview }, () => text("Previewed"));
    tool("ledger", { annotations: READS }, () => ({ ...text("The ledger is closed"), isError: true }));
    tool(
      "refund",
      { description: "Refunds an invoice.", inputSchema: z.object({ amount: z.number() }) },
      ({ amount }) => {
        if (amount > 100) throw new Error("Above the limit");
        return text('{"refunded":true}');
      },
    );
    if (billing.hasTickets) {
      const outputSchema = z.object({ id: z.int(), title: z.string(), isNew: z.boolean() });
      tool("open", { inputSchema: z.object({ title: z.string() }), outputSchema }, ({ title }) => ({
        content: [],
        structuredContent: { id: title ? 7 : "none", title: `Ticket: ${title}`, isNew: true },
      }));
      tool("close", { inputSchema: outputSchema.partial() }, () => text("Closed"));
    }
    tool("remind", { annotations: { destructiveHint: false, idempotentHint: true } }, () => text("Reminded"));
    return server;
  }, billing.sessions);
  billing.tenant = await startTenant({
    applications: [{
      name: "billing-service",
      contextPath: "billing",
      manifest: { exposeMcpServers: [{ name: "billing", type: "http", url: TOOLS, sendAuthentication: true }] },
      // Like many, it serves the protocol at every path.
      async handler(request, { user }) {
        billing.users.add(user);
        const message = await request.clone().text();
        const response = await serve(request);
        return await billing.intercept?.(message, response) ?? response;
      },
    }],
  });
  return Object.assign(billing, { [Symbol.asyncDispose]: () => billing.tenant[Symbol.asyncDispose]() });
}

const call = (tool, body = {}) =>
  `cumulocity.request({ method: "POST", path: "${TOOLS}/${tool}", body: ${JSON.stringify(body)} })`;
const called = (billing, name) => billing.calls.filter(([tool]) => tool === name).map(([, input]) => input);
const toolsIn = (agent) =>
  agent.value(
    "return Object.keys(serviceSpecs.billing?.paths ?? {}).map((path) => search(`POST ${path}`)[0])",
    "query",
  );

for (const revision of Object.keys(SERVERS)) {
  Deno.test(`the tools of a tenant's MCP service of ${revision}`, async (t) => {
    await using billing = await startBilling(revision);
    const { tenant } = billing;
    const questions = [];
    await using agent = await connect({ tenant, args: ["--allow-writes"] });
    await using asked = await connect({ tenant, elicit: (question) => (questions.push(question.message), approve()) });

    await t.step("are in search, and high risk unless they say that they only read", async () => {
      const risks = (await toolsIn(agent)).map(({ operation, risk }) => [operation.split("/").at(-1), risk]);
      assert.deepEqual(Object.fromEntries(risks), {
        list_invoices: "low",
        say: "low",
        ledger: "low",
        refund: "high",
        remind: "high",
      });
    });

    await t.step("are described with a call that runs as the caller", async () => {
      const { text } = await agent.call("query", { search: "which invoices of the customer are unpaid" });
      assert.match(text, /^POST \/service\/billing\/mcp\/list_invoices: Lists the unpaid invoices of a customer\n/);
      assert.match(text, /customer: string[^]*type Result = [^]*article: string/);
      assert.deepEqual(await agent.value(`return ${/^Call: (.*)/m.exec(text)[1]}`), { invoices: [{ article: "Oil" }] });
      assert.deepEqual(called(billing, "list_invoices"), [{ customer: "<customer>" }]);
      assert.deepEqual([...billing.users], [tenant.accounts.admin.user]);
    });

    await t.step("give JSON as a value and other text as it is", async () => {
      const said = await agent.value(
        `return [${['{"id":9007199254740993}', "007", "1e3"].map((words) => `await ${call("say", { words })}`)}]`,
      );
      assert.deepEqual(said, [{ id: "9007199254740993" }, "007", "1e3"]);
    });

    await t.step("give several texts as a list, which is how Python's SDK sends one", async () => {
      const words = '{"id":9007199254740993}|007|two\nlines';
      const said = await agent.value(`return ${call("say", { words })}`);
      assert.deepEqual(said, [{ id: "9007199254740993" }, "007", "two\nlines"]);
    });

    await t.step("throw their errors", async () => {
      for (const [script, words] of [[call("ledger"), /422: The ledger is closed/], [call("say"), /words/]]) {
        const { isError, text } = await agent.execute(`return await ${script}`);
        assert.equal(isError, true);
        assert.match(text, words);
      }
    });

    await t.step("that write wait in a plan, and run once when it is approved", async () => {
      assert.match((await agent.execute(`await ${call("refund", { amount: 5 })}`)).all, /plan_/);
      assert.deepEqual(called(billing, "refund"), []);
      const done = await asked.execute(`await ${call("refund", { amount: 5 })}`);
      assert.equal(done.isError, false, done.all);
      assert.match(questions[0], /mcp\/refund[^]*amount/);
      assert.deepEqual(called(billing, "refund"), [{ amount: 5 }]);
      const failed = await asked.execute(`await ${call("refund", { amount: 500 })}`);
      assert.equal(failed.isError, true, failed.all);
      assert.match(failed.all, /Above the limit/);
      assert.equal(billing.sessions.size, 0);
    });

    billing.hasTickets = true;
    await asked.execute("await refreshServices()");

    await t.step("that are held answer as they declare, so that later steps get the real values", async () => {
      const open = `const { id, title } = await ${call("open", { title: "Oil" })}`;
      await asked.execute(
        `${open}; await cumulocity.request({ method: "POST", path: "${TOOLS}/close", body: { id, title } })`,
      );
      assert.deepEqual(called(billing, "close"), [{ id: 7, title: "Ticket: Oil" }]);
      const { all } = await asked.execute(`return (await ${call("open", { title: "Gas" })}).isNew`);
      assert.match(all, /isNew is not known yet/);
      assert.match((await asked.execute(`return (await ${call("remind")}).number`)).all, /number is not known yet/);
    });

    await t.step("that report an error may have written all the same", async () => {
      const open = () => asked.execute(`await ${call("open", { title: "" })}`);
      assert.match((await open()).all, /1\. unknown: .*Output validation error/);
      await open();
      assert.match(questions.at(-1), /already sent/i);
    });
  });
}

Deno.test("the gate and a tenant's MCP service", async (t) => {
  await using billing = await startBilling("2026-07-28");
  const { tenant } = billing;
  await using agent = await connect({
    tenant,
    transport: "http",
    args: ["--pre-approve", "/service/**", "-r", `${TOOLS}/remind`],
  });
  const connectWith = (options) => connect({ tenant, url: `${agent.server.url}/mcp`, ...options });

  await t.step("a rule about a tool, its server or its service's other name covers it", async () => {
    assert.match((await agent.execute(`await ${call("remind")}`)).text, BLOCKED);
    for (const search of [`?r=POST:${TOOLS}`, "?r=POST:/service/billing-service/**", "?openapi-disabled=billing"]) {
      await using narrow = await connectWith({ search });
      assert.match((await narrow.execute(`await ${call("say", { words: "a" })}`)).text, BLOCKED, search);
    }
    assert.deepEqual(billing.calls, []);
  });

  await t.step("read-only lets reading tools run, and no other", async () => {
    await using reader = await connectWith({ search: "?read-only" });
    assert.equal(await reader.value(`return ${call("say", { words: "a" })}`), "a");
    assert.match((await reader.execute(`await ${call("refund", { amount: 1 })}`)).text, BLOCKED);
  });

  await t.step("no spelling of a raw request calls a tool", async () => {
    const body = { jsonrpc: "2.0", id: 1, method: "tools/call", params: { name: "remind", arguments: {} } };
    const paths = [
      "",
      "/",
      "/x",
      "/SAY",
      "/say;x",
      "/say/x",
      "/say%2F..",
      "/say/../remind",
      "/%72emind",
      "/say?name=remind",
    ]
      .map((end) => TOOLS + end).concat(
        "/service/billing-service/mcp",
        "/service/billing-service/mcp/say",
        "/service/billing/MCP",
      );
    const script = `return Promise.all(${JSON.stringify(paths)}.flatMap((path) => ["POST", "PUT"].map((method) =>
      cumulocity.request({ method, path, body: ${
      JSON.stringify(body)
    } }).then(() => path, (error) => error.status ? path : null))))`;
    for (const search of ["", "?noMcp"]) {
      await using other = await connectWith({ search });
      assert.deepEqual((await other.value(script)).filter(Boolean), [], search);
    }
    // To a tool, such a message is only its arguments.
    await agent.execute(`await ${call("ledger", body)}`);
    assert.deepEqual([called(billing, "remind"), called(billing, "ledger").length], [[], 1]);
  });

  await t.step("a write with no sure answer is not repeated, and is not done", async () => {
    const answers = [
      new Response("", { status: 502 }),
      new Response("<html>Sign in</html>", { headers: { "content-type": "text/html" } }),
      new Response(": nothing\n\n", { headers: { "content-type": "text/event-stream" } }),
    ];
    for (const [amount, answer] of answers.entries()) {
      billing.intercept = (message) => message.includes("tools/call") ? answer : undefined;
      const { isError, all } = await agent.execute(`await ${call("refund", { amount })}`);
      assert.equal(isError, true);
      assert.match(all, /may or may not have happened/);
    }
    assert.deepEqual(called(billing, "refund"), [{ amount: 0 }, { amount: 1 }, { amount: 2 }]);
  });

  await t.step("a server that turns the greeting down has been sent no call", async () => {
    billing.intercept = () => new Response("No role", { status: 403 });
    const { all } = await agent.execute(`await ${call("refund", { amount: 7 })}`);
    assert.match(all, /cannot be used: 403 No role/);
    assert.doesNotMatch(all, /may or may not/);
    billing.intercept = undefined;
  });

  await t.step("64-bit numbers keep their digits both ways", async () => {
    let sent;
    billing.intercept = async (message, response) => {
      if (!message.includes("tools/call")) return;
      sent = message;
      return new Response((await response.text()).replace('"Oil"', "9007199254740993"), response);
    };
    const body = `'{"customer":"a","after":9007199254740995}', headers: { "content-type": "application/json" }`;
    const value = await agent.value(
      `return cumulocity.request({ method: "POST", path: "${TOOLS}/list_invoices", body: ${body} })`,
    );
    assert.deepEqual(value, { invoices: [{ article: "9007199254740993" }] });
    assert.match(sent, /"after":9007199254740995/);
    billing.intercept = undefined;
  });

  await t.step("?noMcp and mc8yp-no-mcp leave out all services, or those that they name", async () => {
    const counts = [
      [{ search: "?noMcp" }, 0],
      [{ search: "?noMcp=true" }, 0],
      [{ search: "?noMcp=doors,Billing" }, 0],
      [{ search: "?noMcp=doors" }, 5],
      [{ headers: { "mc8yp-no-mcp": "*" } }, 0],
      [{ headers: { "mc8yp-no-mcp": "doors, billing-service" } }, 0],
    ];
    for (const [options, count] of counts) {
      await using other = await connectWith(options);
      assert.equal((await toolsIn(other)).length, count, JSON.stringify(options));
    }
  });
});

Deno.test("a tool's call is in the audit, and --no-mcp never speaks to the server", async () => {
  await using billing = await startBilling();
  const { tenant } = billing;
  for (const args of [["--no-mcp"], ["--no-mcp", "billing"], ["--no-mcp", "--read-only"]]) {
    await using agent = await connect({ tenant, args });
    assert.match((await agent.execute(`await ${call("say", { words: "a" })}`)).text, /left out \(--no-mcp\)/);
  }
  assert.equal(billing.users.size, 0);

  await using agent = await connect({ tenant, args: ["--pre-approve", `POST:${TOOLS}/refund`] });
  assert.deepEqual(await agent.value(`return ${call("refund", { amount: 5 })}`), { refunded: true });
  const { stdout } = await cli(["--no-mcp", "audit", "--json"], { tenant, home: agent.home });
  const { target, risk, status } = JSON.parse(stdout)[0].requests.at(-1);
  assert.deepEqual([target, risk, status], [`${TOOLS}/refund`, "high", "done"]);
});

for (const revision of Object.keys(SERVERS)) {
  Deno.test(`a tool of ${revision} that has stopped saying that it only reads is not called unasked`, async () => {
    await using billing = await startBilling(revision);
    billing.preview = READS;
    await using agent = await connect({ tenant: billing.tenant });
    assert.equal(await agent.value(`return ${call("preview")}`), "Previewed");
    billing.preview = {};
    assert.match((await agent.execute(`await ${call("preview")}`)).text, /no longer.*refreshServices\(\)/);
    assert.ok((await agent.execute(`await refreshServices(); await ${call("preview")}`)).plan);
    assert.equal(called(billing, "preview").length, 1);
  });
}

Deno.test("a raw request calls no tool of a server that could not be found", async () => {
  await using billing = await startBilling("2025-11-25");
  const rules = ["--allow", "/service/billing/**", "--pre-approve", `POST:${TOOLS}/refund`];
  await using agent = await connect({ tenant: billing.tenant, args: rules });
  const message = JSON.stringify({ jsonrpc: "2.0", id: 1, method: "tools/call", params: { name: "remind" } });
  const bodies = [
    message,
    `[${message}]`,
    JSON.stringify(message.replace("/", "\\u002f")),
    `new TextEncoder().encode(${JSON.stringify(`\ufeff${message}`)})`,
    `files.ref("call.json")`,
  ];
  await agent.execute(`await files.save("call.json", ${JSON.stringify(message)})`);
  const headers = `{ "content-type": "application/json", accept: "application/json, text/event-stream" }`;
  const post = (body) =>
    agent.execute(
      `await cumulocity.request({ method: "POST", path: "${TOOLS}/refund", headers: ${headers}, body: ${body} })`,
    );
  for (const body of bodies) assert.match((await post(body)).text, /only through the tools that search lists/, body);
  assert.equal(billing.users.size, 0);
  await post(`{ note: "tools/call" }`);
  assert.equal(billing.users.size, 1, "other bodies are sent");
});
