import assert from "node:assert/strict";
import { startTenant } from "../src/simulator/mod.ts";
import { approveInStore } from "./support/held_writes.ts";
import { Store } from "../src/store/mod.ts";
import { connect, writesTo } from "./support/agent.ts";
import { tokenFor } from "./support/oauth.ts";
import { basic, cli, startServer } from "./support/program.ts";

function restClient(server, own) {
  return async (path, { json, headers, ...init } = {}) => {
    const typed = json && { "content-type": "application/json" };
    const response = await fetch(server.url + path, {
      body: JSON.stringify(json),
      ...init,
      headers: { ...own, ...typed, ...headers },
    });
    const bytes = await response.bytes();
    const { status } = response;
    return { status, headers: response.headers, bytes, json: () => JSON.parse(new TextDecoder().decode(bytes)) };
  };
}

Deno.test("/api with the platform's own credentials", async (t) => {
  await using tenant = await startTenant();
  await using server = await startServer({ tenant, args: ["-r", "/retention/**", "--max-response-mb", "3"] });
  const rest = restClient(server, { authorization: basic(tenant.accounts.admin, tenant.tenantId) });
  const [alarm] = tenant.state.alarms.values();
  const writing = { "mc8yp-allow-writes": "true" };

  await t.step("reads, and leaves the query to the platform", async () => {
    const page = await rest("/api/alarm/alarms?pageSize=3&r=/alarm/**&severity=");
    assert.equal(page.json().alarms.length, 3);
    assert.equal(tenant.requests.at(-1).query.get("r"), "/alarm/**");
    assert.match(JSON.parse(page.headers.get("mc8yp-notices")).join(), /"severity" was empty.*NOT filtered/);
  });

  await t.step("a block is 403, a stranger 401, and a platform's error keeps its status", async () => {
    const blocked = await rest("/api/retention/retentions");
    assert.deepEqual([blocked.status, blocked.json().error], [403, "policy_denied"]);
    assert.equal((await rest("/api/Retention;x/retentions/")).status, 403);
    assert.equal((await rest("/api/alarm/alarms", { headers: { "mc8yp-restriction": "/alarm/**" } })).status, 403);
    assert.equal(
      (await rest("/api/alarm/alarms", { headers: { "mc8yp-allow": "x" } })).json().failedRules[0].rule,
      "x",
    );
    const stranger = await restClient(server)("/api/alarm/alarms");
    assert.deepEqual([stranger.status, stranger.headers.has("www-authenticate")], [401, true]);
    const missing = await rest("/api/alarm/alarms/999999999");
    assert.deepEqual([missing.status, missing.json().error], [404, "platform"]);
    assert.match(missing.json().body.error, /not ?found/i);
    const { stdout } = await cli(["audit", "--json", "--run", blocked.headers.get("mc8yp-run")], { home: server.home });
    assert.match(stdout, /"tool": ?"api".*"status": ?"refused"/s);
  });

  await t.step("only listed headers travel, and a tenant's page is inert", async () => {
    const headers = { "content-type": "text/html", "set-cookie": "a=b", refresh: "0", etag: '"1"' };
    const remove = tenant.intercept((request, next) =>
      request.url.endsWith("/binaries/7") ? new Response("<script></script>", { headers }) : next()
    );
    const page = await rest("/api/inventory/binaries/7", {
      headers: { cookie: "c=d", "x-http-method-override": "DELETE", "x-other": "1", "if-none-match": '"0"' },
    });
    remove();
    const sent = tenant.requests.at(-1).headers;
    assert.deepEqual(
      ["cookie", "x-http-method-override", "x-other", "if-none-match"].filter((name) => sent.has(name)),
      [
        "if-none-match",
      ],
    );
    assert.deepEqual(Object.keys(headers).filter((name) => page.headers.has(name)), ["content-type", "etag"]);
    assert.match(page.headers.get("content-security-policy"), /^sandbox;/);
    assert.equal(page.headers.get("x-content-type-options"), "nosniff");
  });

  await t.step("another origin's page, an oversized body and a compressed one cause nothing", async () => {
    const put = async (headers, more) => {
      const init = { method: "PUT", json: { status: "CLEARED" }, headers: { ...writing, ...headers }, ...more };
      return (await rest(`/api/alarm/alarms/${alarm.id}`, init)).status;
    };
    assert.equal(await put({ origin: "http://localhost:1" }), 403);
    assert.equal(await put({ origin: "null" }), 403);
    assert.equal(await put({ "sec-fetch-site": "same-site" }), 403);
    assert.equal(await put({ "content-encoding": "gzip" }), 415);
    assert.equal(await put({}, { body: new Uint8Array(2 ** 20 + 1) }), 413);
    assert.equal(await put({}, { body: "{" }), 400);
    assert.equal((await rest("/api/inventory/binaries/7", { headers: { "sec-fetch-dest": "script" } })).status, 403);
    assert.deepEqual(writesTo(tenant), []);
    assert.equal(await put({ origin: server.url }), 200);
  });

  await t.step("a file goes up and comes down unchanged", async () => {
    const data = Uint8Array.from({ length: 256 }, (_, index) => index);
    const form = new FormData();
    form.append("object", JSON.stringify({ name: "all.bin", type: "application/octet-stream" }));
    form.append("file", new File([data], "all.bin"));
    const made = await rest("/api/inventory/binaries", { method: "POST", body: form, headers: writing });
    assert.equal(made.status, 201, made.json().message);
    const plain = { method: "POST", body: data, headers: { ...writing, "content-type": "text/plain" } };
    await rest(`/api/event/events/${tenant.state.events.keys().next().value}/binaries`, plain);
    assert.deepEqual(writesTo(tenant).at(-1).body, data);
    assert.deepEqual((await rest(`/api/inventory/binaries/${made.json().id}`)).bytes, data);
  });

  await t.step("a held write is 202, and is applied once, after approval, and shown to its owner", async () => {
    const before = writesTo(tenant).length;
    const held = await rest(`/api/inventory/managedObjects/${alarm.source.id}`, { method: "DELETE", headers: writing });
    const { plan: { id, status, steps } } = held.json();
    assert.deepEqual([held.status, status, steps[0].method], [202, "pending", "DELETE"]);
    assert.equal(steps[0].headers, undefined, "the runtime's own Accept-Language is left out");
    assert.equal(held.headers.get("location"), `${server.url}/plans/${id}`);
    const apply = (client = rest) => client(`/plans/${id}/apply`, { method: "POST" });
    assert.equal((await apply()).status, 409);
    assert.equal(writesTo(tenant).length, before);
    await using store = new Store({ home: server.home });
    // From here on the server may start it by itself.
    await approveInStore(store, id, "a person");
    const account = Object.values(tenant.accounts).find((each) => each !== tenant.accounts.admin && !each.code);
    assert.equal((await apply(restClient(server, { authorization: basic(account, tenant.tenantId) }))).status, 404);
    for (const answer of [await apply(), await apply()]) {
      assert.deepEqual([answer.status, answer.json().writes[0].status], [200, "done"]);
    }
    assert.equal((await rest(`/plans/${id}`)).json().plan.status, "applied");
    assert.equal(writesTo(tenant).length, before + 1);
  });
});

Deno.test("one token's scopes hold on /mcp and on /api", async (t) => {
  await using tenant = await startTenant();
  await using server = await startServer({ tenant, args: ["--oauth"] });
  const url = `${server.url}/mcp`;
  const headersFor = async (scope) => (await tokenFor(server.url, tenant.accounts.admin, { scope })).headers;
  const rpc = (headers, method, params) =>
    restClient(server, { ...headers, accept: "application/json, text/event-stream" })("/mcp", {
      method: "POST",
      json: { jsonrpc: "2.0", id: 1, method, params },
    });
  const assertLacks = ({ status, headers }, scope) => {
    assert.equal(status, 403);
    assert.match(
      headers.get("www-authenticate"),
      new RegExp(`insufficient_scope.*${scope}|${scope}.*insufficient_scope`),
    );
  };

  await t.step("nothing is listed without a token", async () => {
    for (const method of ["ping", "tools/list", "resources/list"]) assert.equal((await rpc({}, method)).status, 401);
  });

  await t.step("a token for listing calls nothing, and the attempt is audited", async () => {
    const headers = await headersFor("mcp:tools:list");
    assert.equal((await rpc(headers, "tools/list")).status, 200);
    assertLacks(await rpc(headers, "tools/call", { name: "execute", arguments: { code: "1" } }), "mcp:tools:call");
    assertLacks(await restClient(server, headers)("/api/alarm/alarms"), "mcp:tools:call");
    assertLacks(await rpc(headers, "resources/read", { uri: "mc8yp://guide" }), "mcp:resources:read");
    const { stdout } = await cli(["audit", "--json", "--unseal", "--user", tenant.accounts.admin.user], {
      home: server.home,
    });
    assert.equal(stdout.match(/insufficient_scope/g).length, 3);
  });

  await t.step("a token for resources lists no tools", async () => {
    const headers = await headersFor("mcp:resources:read");
    assertLacks(await rpc(headers, "tools/list"), "mcp:tools:list");
    assert.equal((await rpc(headers, "resources/read", { uri: "mc8yp://guide" })).status, 200);
  });

  await t.step("without the high scope, high risk is neither listed nor held, and the token stays here", async () => {
    const headers = await headersFor("mcp:tools:call");
    await using agent = await connect({ url, headers, search: "?tools=catalog&allow-writes" });
    const { tools } = await agent.client.listTools();
    assert.deepEqual(tools.filter((tool) => !tool.annotations.readOnlyHint).map(({ name }) => name), ["apply"]);
    assert.deepEqual((await agent.client.listResources()).resources, []);
    const rest = restClient(server, headers);
    assert.equal((await rest("/api/inventory/managedObjects/1", { method: "DELETE" })).status, 403);
    assert.equal((await rest("/api/alarm/alarms")).status, 200);
    assert.ok(tenant.requests.every((request) => request.headers.get("authorization") !== headers.authorization));
  });
});
