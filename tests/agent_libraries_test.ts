/** Approval through the libraries that agents are built with. `.ci/run` shows how to install them. */
import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { once } from "node:events";
import { createInterface } from "node:readline";
import { startTenant } from "../src/simulator/mod.ts";
import { approve, writesTo } from "./support/agent.ts";
import { devicesOf, send } from "./support/fleet.ts";
import { program, testWith, variable } from "./support/needs.ts";
import { signedIn } from "./support/oauth.ts";
import { basic, COMMAND, environment, inTerminal, scratch, startServer, until } from "./support/program.ts";

const FOLDER = "MC8YP_TEST_AGENT_LIBRARIES";
const NEEDS = [variable(FOLDER), program("node"), program("script")];
const MAIN = Deno.readTextFileSync(new URL("support/agent_library_main.js", import.meta.url));

/** Whether each asks in the client. Otherwise the result says how to reach a person. */
const ASKS = {
  "@langchain/mcp-adapters": { http: true, stdio: true },
  "@ai-sdk/mcp": { http: true, stdio: true },
  "@openai/agents": { http: false, stdio: false },
};

function startLibrary(library, server) {
  // With no key and no tracing variable, none of them has anywhere to call.
  const env = { PATH: Deno.env.get("PATH"), SETUP: JSON.stringify({ library, server }) };
  const child = spawn("node", ["--input-type=module", "-e", MAIN], { cwd: Deno.env.get(FOLDER), env });
  const [ended, lines] = [once(child, "close"), createInterface({ input: child.stdout })[Symbol.asyncIterator]()];
  let errors = "";
  child.stderr.on("data", (chunk) => errors += chunk);
  /** Sends a call or an answer, and gives `{ text }` or `{ question }`. */
  async function say(message) {
    child.stdin.write(`${JSON.stringify(message)}\n`);
    return JSON.parse((await lines.next()).value ?? assert.fail(errors));
  }
  return { say, [Symbol.asyncDispose]: () => (child.stdin.end(), ended) };
}

for (const [library, ways] of Object.entries(ASKS)) {
  for (const [transport, asks] of Object.entries(ways)) {
    testWith(NEEDS, `${library} gets a plan approved over ${transport}, and only what was shown is sent`, async () => {
      await using tenant = await startTenant({ devices: 8 });
      using folder = scratch();
      const [home, args] = [folder.path, ["--allow-writes"]];
      await using server = transport === "http" ? await startServer({ tenant, home, args }) : undefined;
      await using agent = startLibrary(
        library,
        server
          ? { url: `${server.url}/mcp`, headers: { authorization: basic(tenant.accounts.admin, tenant.tenantId) } }
          : { command: COMMAND[0], args: [...COMMAND.slice(1), ...args], env: environment({ tenant, home }) },
      );
      const [kept, shown, ...later] = devicesOf(tenant).slice(-4);
      shown.retired = {};
      const event = { source: { id: kept.id }, type: "cleanup", text: "Begun", time: new Date() };
      const code = `${send("POST", "/event/events", event)}
        const { managedObjects } = ${send("GET", "/inventory/managedObjects", undefined, { fragmentType: "retired" })}
        for (const { id } of managedObjects) await cumulocity.request({ method: "DELETE", path: "/inventory/managedObjects/" + id });`;

      const first = await agent.say({ tool: "execute", input: { code } });
      assert.deepEqual(Object.keys(first), [asks ? "question" : "text"], first.text);
      assert.ok(Object.values(first)[0].includes(shown.name));
      const [plan] = /plan_\w+/.exec(Object.values(first)[0]);
      // A script that ran again would now find three.
      for (const device of later) device.retired = {};
      const apply = () => agent.say({ tool: "apply", input: { plan } });
      if (asks && server) assert.match((await agent.say(approve())).text, /^Applied/);
      else if (asks) {
        assert.match((await agent.say({ action: "decline" })).text, /^NOT DONE.*held for approval/);
        assert.match((await apply()).question, /^Approve 1 write/);
        assert.match((await agent.say(approve())).text, /^Applied/);
      } else if (server) {
        const link = /open (http\S+),/.exec(first.text)[1];
        await (await signedIn(server.url, tenant.accounts.admin)).submit(link, { intent: "approve" });
      } else await inTerminal(["plans", "approve", plan], [["[y/N]", "y"]], { home });
      await until(async () => /^Applied.*1 done/.test((await apply()).text));
      assert.deepEqual(writesTo(tenant).map(({ method, path }) => `${method} ${path}`), [
        "POST /event/events",
        `DELETE /inventory/managedObjects/${shown.id}`,
      ]);
    });
  }
}

testWith(NEEDS, "LangChain repeats all calls of a turn for each answer, and no script runs twice", async () => {
  await using tenant = await startTenant({ devices: 8 });
  await using server = await startServer({ tenant, args: ["--allow-writes"] });
  const headers = { authorization: basic(tenant.accounts.admin, tenant.tenantId) };
  await using agent = startLibrary("@langchain/mcp-adapters", { url: `${server.url}/mcp`, headers });
  const [kept, ...doomed] = devicesOf(tenant).slice(-3);
  const inputs = doomed.map(({ id }) => ({
    code: send("POST", "/event/events", { source: { id: kept.id }, type: "cleanup", text: id, time: new Date() }) +
      send("DELETE", `/inventory/managedObjects/${id}`),
  }));
  const approved = new Set();
  async function approving(input) {
    for (let reply = await agent.say({ tool: "execute", input }); reply.question; reply = await agent.say(approve())) {
      approved.add(doomed.find(({ name }) => reply.question.includes(name)));
    }
  }
  const isGone = ({ id }) => !tenant.state.managedObjects.has(id);

  await approving(inputs);
  assert.ok(doomed.filter(isGone).every((device) => approved.has(device)));
  // The library hands its answers out by order, so a call can get another's and fail. The model then makes it again.
  for (const [index, device] of doomed.entries()) if (!isGone(device)) await approving(inputs[index]);
  assert.deepEqual(writesTo(tenant).map(({ method }) => method), ["POST", "POST", "DELETE", "DELETE"]);
});
