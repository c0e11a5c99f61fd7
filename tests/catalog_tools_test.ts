import assert from "node:assert/strict";
import { Ajv2020 } from "ajv/dist/2020.js";
import { startTenant } from "../src/simulator/mod.ts";
import { nameOperations } from "../src/mcp/tools/tool_names.ts";
import { approve, connect, writesTo } from "./support/agent.ts";
import { officialDocuments, testWith } from "./support/needs.ts";
import { startServer, until } from "./support/program.ts";

const toolsOf = async (agent) => new Map((await agent.client.listTools()).tools.map((tool) => [tool.name, tool]));

Deno.test("a name depends on its operation alone, unless it would be shared", () => {
  const keys = ["GET /a/{id}", "GET /a-b", "GET /a/b", "GET /A/{id}/b", "PUT /温度", `GET /${"long/".repeat(30)}end`];
  const operations = keys.map((key) => ({ key, method: key.split(" ")[0], path: key.split(" ")[1] }));
  const named = nameOperations(operations);
  assert.equal(named.size, keys.length);
  assert.equal(named.get("get_a_by_id").key, "GET /a/{id}");
  assert.equal(named.has("get_a_b"), false);
  for (const name of named.keys()) assert.match(name, /^\w{1,52}$/);
  assert.deepEqual(nameOperations(operations.toReversed()), named);
});

Deno.test("catalog tools and resources over HTTP", async (t) => {
  await using tenant = await startTenant();
  await using server = await startServer({ tenant, args: ["--max-result-chars", "6000"] });
  const url = `${server.url}/mcp`;
  await using agent = await connect({ tenant, url, search: "?tools=catalog" });
  const tools = await toolsOf(agent);
  const [alarm] = tenant.state.alarms.values();

  await t.step("lists reads, high-risk writes and apply, with valid schemas and true annotations", () => {
    const ajv = new Ajv2020({ strict: false });
    for (const { name, description, inputSchema } of tools.values()) {
      assert.match(name, /^\w{1,52}$/);
      assert.ok(description.length <= 2048, name);
      assert.ok(ajv.validateSchema(inputSchema), name);
    }
    assert.deepEqual(["apply", "execute", "put_alarm_alarms_by_id"].map((name) => tools.has(name)), [
      true,
      false,
      false,
    ]);
    const { inputSchema, annotations } = tools.get("get_alarm_alarms_by_id");
    assert.deepEqual([inputSchema.required, annotations.readOnlyHint], [["params"], true]);
    assert.deepEqual(tools.get("delete_inventory_managedObjects_by_id").annotations, {
      readOnlyHint: false,
      destructiveHint: true,
      idempotentHint: true,
      openWorldHint: true,
    });
  });

  await t.step("the list follows each connection's policy", async () => {
    const listed = async (headers) => {
      await using other = await connect({
        tenant,
        url,
        era: "modern",
        headers: { "mc8yp-tools": "Catalog", ...headers },
      });
      return await toolsOf(other);
    };
    const writing = await listed({ "mc8yp-allow-writes": "true", "mc8yp-restriction": "/event/**" });
    assert.equal(writing.get("put_alarm_alarms_by_id").annotations.destructiveHint, true);
    assert.equal(writing.get("post_alarm_alarms").annotations.destructiveHint, false);
    assert.deepEqual([tools.has("get_event_events"), writing.has("get_event_events")], [true, false]);
    const ruled = await listed({ "mc8yp-allow": "/**, POST:/event/**" });
    assert.deepEqual([ruled.has("post_event_events"), ruled.has("post_alarm_alarms")], [true, false]);
    const reading = [...(await listed({ "mc8yp-read-only": "true" })).values()];
    assert.deepEqual(reading.filter((tool) => !tool.annotations.readOnlyHint).map(({ name }) => name), ["apply"]);
    await assert.rejects(connect({ tenant, url, search: "?tools=catalogue" }), /must be code or catalog/);
  });

  await t.step("keeps path and query apart, and says when a page is not all", async () => {
    const one = await agent.call("get_alarm_alarms_by_id", { params: { id: alarm.id } });
    assert.match(one.text, new RegExp(`^id: "${alarm.id}"`, "m"));
    assert.equal(one.texts.length, 1);
    const page = await agent.call("get_alarm_alarms", { query: { pageSize: 2 } });
    assert.equal(tenant.requests.at(-1).query.get("pageSize"), "2");
    assert.match(
      page.all,
      /gave one page of 2 items and more (may )?exist\. Call the tool again for each further page\.$/,
    );
  });

  await t.step("sends nothing for misplaced input, a rounded id or a blocked call", async () => {
    const before = tenant.requests.length;
    assert.match((await agent.call("get_alarm_alarms", { severity: "MAJOR" })).text, /"severity" is not an input/);
    assert.match((await agent.call("get_alarm_alarms_by_id", { params: { id: 2 ** 60 } })).text, /give it as text/);
    await using denied = await connect({ tenant, url, search: "?tools=catalog&r=/alarm/**" });
    assert.match((await denied.call("get_alarm_alarms", {})).text, /^Request blocked by MCP connection policy/);
    assert.deepEqual(tenant.requests.slice(before).filter(({ path }) => path.startsWith("/alarm")), []);
  });

  await t.step("a large answer is cut, and kept as a resource for its owner alone", async () => {
    const { all, run } = await agent.call("get_inventory_managedObjects", { query: { pageSize: 60 } });
    const uri = `mc8yp://results/${run}`;
    assert.ok(all.includes("INCOMPLETE") && all.includes(uri), all);
    const uris = async ({ client }) => (await client.listResources()).resources.map(({ uri }) => uri);
    assert.ok((await uris(agent)).includes(uri));
    assert.equal(JSON.parse((await agent.client.readResource({ uri })).contents[0].text).managedObjects.length, 60);
    const account = Object.values(tenant.accounts).find((each) => each !== tenant.accounts.admin && !each.code);
    await using other = await connect({ tenant, account, url, era: "modern" });
    assert.equal((await uris(other)).includes(uri), false);
    await assert.rejects(other.client.readResource({ uri }), { code: -32602 });
    await using stranger = await connect({ url });
    assert.equal((await uris(stranger)).includes(uri), false);
    await assert.rejects(stranger.client.readResource({ uri }), { code: 401 });
  });

  await t.step("the guide and the documents are resources in code mode too", async () => {
    await using coder = await connect({ tenant, url, search: "?r=/user/**" });
    const read = async (uri) => (await coder.client.readResource({ uri })).contents[0].text;
    assert.match(await read("mc8yp://guide"), /Denied by this connection: \/user\/\*\*/);
    assert.ok(JSON.parse(await read("mc8yp://specs/core")).paths["/alarm/alarms"].get);
  });

  await t.step("a write that is not enabled is held, listed or not", async () => {
    const held = await agent.call("put_alarm_alarms_by_id", { params: { id: alarm.id }, body: { status: "CLEARED" } });
    assert.match(held.text, /^NOT DONE/);
    assert.deepEqual(writesTo(tenant), []);
  });
});

Deno.test("with --tools catalog on stdio, a high-risk tool is sent once the person approves", async () => {
  await using tenant = await startTenant();
  const elicit = () => (assert.deepEqual(writesTo(tenant), []), approve());
  await using agent = await connect({ tenant, elicit, args: ["--tools", "catalog"] });
  const { id } = tenant.state.managedObjects.values().find(({ name }) => name === "Baker's oven");
  const body = { deviceId: id, c8y_Restart: {} };
  assert.match((await agent.call("post_devicecontrol_operations", { body, tenantUrl: tenant.url })).text, /^Applied/);
  assert.deepEqual(writesTo(tenant).map((write) => JSON.parse(new TextDecoder().decode(write.body))), [body]);
});

testWith(
  officialDocuments,
  "the read-only catalog fits hosts that take 128 tools, and a longer one says so",
  async () => {
    await using reading = await connect({ args: ["--demo", "--tools", "catalog", "--read-only"] });
    const tools = await toolsOf(reading);
    assert.ok(tools.size <= 128, String(tools.size));
    assert.deepEqual(["get_alarm", "get_alarm_alarms", "get_features"].map((name) => tools.has(name)), [
      false,
      true,
      true,
    ]);
    await using writing = await connect({ args: ["--demo", "--tools", "catalog"] });
    const { size } = await toolsOf(writing);
    await until(() => writing.stderr.includes(`lists ${size} tools, and some hosts take only 128`));
  },
);
