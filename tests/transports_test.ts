import assert from "node:assert/strict";
import { once } from "node:events";
import { createServer } from "node:http";
import { setTimeout as delay } from "node:timers/promises";
import { setFlagsFromString } from "node:v8";
import { runInNewContext } from "node:vm";
import { fetchOnce } from "../src/core/fetch_once.ts";
import { exchange } from "../src/core/mod.ts";
import { startTenant } from "../src/simulator/mod.ts";
import { approve, connect, TRANSPORTS, writesTo } from "./support/agent.ts";
import { until } from "./support/program.ts";

const ENDLESS_READS =
  `for (;;) { await cumulocity.request({ path: "/alarm/alarms" }); await new Promise((r) => setTimeout(r, 5)); }`;

setFlagsFromString("--expose-gc");
const gc = runInNewContext("gc");

async function collectGarbage() {
  for (let round = 0; round < 3; round++) await delay(20).then(() => gc());
}

for (const link of TRANSPORTS) {
  Deno.test(`the main job works over ${link.transport} with a ${link.era} client`, async (t) => {
    await using tenant = await startTenant();
    const questions = [];
    const elicit = (question) => (questions.push(question.message), approve());
    await using agent = await connect({
      ...link,
      tenant,
      elicit,
      args: [
        "-r",
        "GET:/user/*/users/**",
        "-a",
        "/**",
        "-a",
        "POST:/event/**",
        "-a",
        "POST:/measurement/**",
        "-a",
        "POST:/identity/**",
      ],
    });
    const oven = tenant.state.managedObjects.values().find(({ name }) => name === "Baker's oven");

    await t.step("speaks the revision that the client asked for", () => {
      assert.equal(agent.client.getNegotiatedProtocolVersion?.() === "2026-07-28", link.era === "modern");
    });

    await t.step("lists its tools and gives the guide with the policy", async () => {
      const names = (await agent.client.listTools()).tools.map(({ name }) => name);
      assert.deepEqual(names, ["query", "execute", "apply", ...link.transport === "stdio" ? ["list-credentials"] : []]);
      const { messages: [{ content }] } = await agent.client.getPrompt({ name: "code-mode-guide" });
      assert.match(content.text, /Denied by the operator: GET:\/user\/\*\/users\/\*\*/);
      assert.equal((await agent.query(`docs("guide")`)).text, content.text);
    });

    await t.step("query reads the documents, as JSON", async () => {
      const { text } = await agent.query(
        `async () => coreSpec.paths["/alarm/alarms"].get.parameters.map((p) => p.name)`,
      );
      assert.ok(JSON.parse(text).includes("severity"));
      assert.match(
        (await agent.call("query", { search: "restart a device" })).text,
        /^POST \/devicecontrol\/operations/,
      );
    });

    await t.step("execute finds a name with an apostrophe, as TOON", async () => {
      const { text } = await agent.execute(
        'const q = cumulocity.filter`name eq ${"Baker\'s oven"}`;' +
          'return (await cumulocity.paginate({ path: "/inventory/managedObjects", query: { q } }).toArray()).map(({ id, name }) => ({ id, name }))',
      );
      assert.equal(text, `[1]{id,name}:\n  "${oven.id}",Baker's oven`);
      assert.equal(tenant.requests.at(-1).query.get("q"), "name eq 'Baker''s oven'");
      const unescaped = await agent.execute(
        `cumulocity.request({ path: "/inventory/managedObjects", query: { q: "name eq 'Baker's oven'" } })`,
      );
      assert.match(unescaped.text, /^Cumulocity request failed with 422: \S/);
    });

    await t.step("takes TypeScript in a fence, and points at a syntax error", async () => {
      assert.equal((await agent.execute("```ts\nconst n: number = 2; return n * 2;\n```")).text, "4");
      assert.match(
        (await agent.execute("const n: number = 2;\nconst m = ;")).text,
        /^SyntaxError.*\n +at line 2: const m = ;/,
      );
    });

    await t.step("an external id travels as one segment, and one that would leave it is refused", async () => {
      const lookUp = (externalId) =>
        agent.execute(
          `(await cumulocity.request({ path: "/identity/externalIds/{type}/{externalId}", params: ${
            JSON.stringify({ type: "c8y_OpcUaNode", externalId })
          } })).externalId`,
        );
      const created = await agent.value(
        `return (await cumulocity.request({ method: "POST", path: "/identity/globalIds/${oven.id}/externalIds",
        body: { type: "c8y_OpcUaNode", externalId: "a?b#c" } })).managedObject.id`,
      );
      assert.equal(created, oven.id);
      assert.equal(writesTo(tenant).length, 1);
      for (const id of ["ns=2;s=Line 1/Pump", "a?b#c"]) assert.equal((await lookUp(id)).text, id);
      const before = tenant.requests.length;
      for (const id of ["..", ""]) assert.match((await lookUp(id)).text, /^Nothing was sent/);
      assert.equal(tenant.requests.length, before);
    });

    await t.step("bodies keep their own types, and no transport header reaches the tenant", async () => {
      await agent.value(`
        const source = { id: "${oven.id}" }, time = new Date();
        const measurements = [1, 2].map((value) => ({ source, time, type: "t", f: { s: { value } } }));
        await cumulocity.request({ method: "POST", path: "/measurement/measurements", body: { measurements } });
        const { id } = await cumulocity.request({ method: "POST", path: "/event/events", body: { source, time, type: "t", text: "x" } });
        await cumulocity.request({ method: "POST", path: "/event/events/{id}/binaries", params: { id }, body: "Größe\\r\\n" });`);
      const [collection, , attachment] = writesTo(tenant).slice(-3);
      assert.match(collection.headers.get("content-type"), /measurementcollection\+json/i);
      assert.equal(tenant.state.measurements.length, 2);
      assert.match(attachment.headers.get("content-type"), /^text\/plain/);
      assert.equal(new TextDecoder().decode(attachment.body), "Größe\r\n");
      assert.deepEqual(
        tenant.requests.flatMap(({ headers }) => [...headers.keys()]).filter((name) => /mcp|mc8yp/.test(name)),
        [],
      );
    });

    await t.step("a denied request is blocked, with its rule", async () => {
      const before = tenant.requests.length;
      const { text, isError } = await agent.execute(`cumulocity.request({ path: "/user/t100/users" })`);
      assert.ok(isError);
      assert.match(
        text,
        /^Request blocked by MCP connection policy\.\n.*GET:\/user\/\*\/users\/\*\*.*\nNothing was sent, and retrying will not help/,
      );
      assert.equal(tenant.requests.length, before);
    });

    await t.step("a risky write waits for the person, and the script runs once", async () => {
      const [reads, writes] = [
        tenant.requests.filter(({ path }) => path === "/audit/auditRecords").length,
        writesTo(tenant).length,
      ];
      const result = await agent.execute(`await cumulocity.request({ path: "/audit/auditRecords" });
        await cumulocity.request({ method: "POST", path: "/devicecontrol/operations", body: { deviceId: "${oven.id}", c8y_Restart: {} } }); return "queued"`);
      assert.equal(tenant.requests.filter(({ path }) => path === "/audit/auditRecords").length, reads + 1);
      const canAsk = link.transport === "stdio" || link.era === "modern";
      assert.match(result.texts[1], canAsk ? /^The script's value.*\nqueued$/ : /^Provisional value.*\nqueued$/);
      assert.match(result.text, canAsk ? /^(Applied|Sent) plan_/ : /^NOT DONE[^]*\/approvals\/plan_/);
      assert.equal(writesTo(tenant).length, writes + Number(canAsk));
      assert.deepEqual(
        questions.map((question) => question.includes(`Baker's oven (${oven.id})`)),
        canAsk ? [true] : [],
      );
    });

    await t.step("a long run reports progress, and sends nothing more once it is cancelled", async () => {
      const controller = new AbortController();
      const progress = [];
      const call = agent.execute(ENDLESS_READS, {}, {
        signal: controller.signal,
        onprogress: (each) => progress.push(each),
      });
      await until(() => progress.length > 0);
      assert.match(progress[0].message, /Running: \d+ request/);
      await collectGarbage();
      controller.abort();
      await assert.rejects(call);
      await until(async () => {
        const count = tenant.requests.length;
        await delay(300);
        return tenant.requests.length === count;
      }, "the requests to stop");
      assert.equal((await agent.execute("1 + 1")).text, "2");
    });

    await t.step("a mistyped input is an error and an unknown tool a protocol error", async () => {
      assert.match((await agent.execute("1", { dry_run: true })).text, /"dry_run" is not an input/);
      assert.match((await agent.execute("1", { dryRun: "true" })).text, /dryRun must be a boolean/);
      await assert.rejects(agent.call("run", {}), { code: -32602 });
    });
  });
}

Deno.test("an abort ends a request of ours whose body has stalled, even after a garbage collection", async () => {
  await using server = createServer().listen(0, "127.0.0.1");
  await once(server, "listening");
  for (const send of [exchange, fetchOnce]) {
    for (const headers of [{ "content-length": "100" }, { "transfer-encoding": "chunked" }]) {
      const controller = new AbortController();
      let failure;
      send(`http://127.0.0.1:${server.address().port}`, { signal: AbortSignal.any([controller.signal]) })
        .catch((error) => failure = error);
      const [{ socket }, response] = await once(server, "request");
      try {
        response.writeHead(200, headers).write("a start");
        await collectGarbage();
        controller.abort();
        await until(() => failure && socket.destroyed, "the request to fail and its connection to close");
        assert.equal(failure.code, "NETWORK");
      } finally {
        socket.destroy();
      }
    }
  }
});
