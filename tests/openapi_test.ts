import assert from "node:assert/strict";
import { join } from "node:path";
import { startTenant } from "../src/simulator/mod.ts";
import { openApiPlatform } from "../src/platforms/openapi/mod.ts";
import { approve, connect } from "./support/agent.ts";
import { LARGE_ID, largeDocument, ordersDocument, startOrdersApi, TOKENS } from "./support/orders_api.ts";
import { on, openApiFixture } from "./support/platform_fixtures.ts";
import { cli, scratch } from "./support/program.ts";

const fileOf = (document, source = "mes.json") => ({
  source,
  bytes: new TextEncoder().encode(JSON.stringify(document)),
});
const platformOf = (documents, url = "https://h", headers) =>
  openApiPlatform([documents].flat().map((each) => fileOf(each)), { url, headers });
const small = (server, paths) => ({ openapi: "3.1.0", servers: server && [{ url: server }], paths });

Deno.test("paginate goes the way that the document or the Link header says", async (t) => {
  await using fixture = openApiFixture();
  await using agent = await connect(on(fixture));
  const walk = (call) => `return (await api.paginate(${JSON.stringify(call)}).toArray()).map(({ name }) => name)`;
  const answering = async (response, path) => {
    const remove = fixture.server.intercept(response);
    return (await agent.execute(walk({ path })).finally(remove)).text;
  };
  const linking = (link) => () => Response.json([{}], { headers: { link: `<${link}>; rel=next` } });

  const search = { method: "POST", path: "/orders/search", body: {} };
  for (
    const call of [
      ...["/orders", "/by-address", "/by-cursor", "/by-page", "/by-nothing"].map((path) => ({ path })),
      search,
    ]
  ) {
    await t.step(
      `${call.path} is read whole`,
      async () => assert.deepEqual(await agent.value(walk(call)), fixture.names()),
    );
  }
  await t.step("a link is not followed to another server, out of the base path, or in a circle", async () => {
    await using other = startOrdersApi();
    assert.match(await answering(linking(`${other.url}/api/v1/orders`), "/orders"), /the next page is at .* outside/);
    assert.deepEqual(other.requests, []);
    assert.match(await answering(linking("/orders?page=2"), "/orders"), /outside/);
    assert.match(await answering(linking("?page=2"), "/orders"), /in a circle/);
  });
  await t.step("a link to an excluded operation is blocked", async () => {
    assert.match(await answering(linking("admin/wipe"), "/orders"), /^Request blocked/);
  });
  await t.step("a list that ends short of its total is an error", async () => {
    const remove = fixture.server.intercept(() => Response.json({ hits: [], count: 5 }));
    assert.match((await agent.execute(walk(search)).finally(remove)).text, /says that there is more/);
  });
});

Deno.test("the document's extensions decide what may run", async (t) => {
  await using fixture = openApiFixture();
  await using agent = await connect(on(fixture, "--allow-writes", "-r", "GET:/api/v1/by-page"));
  const request = async (path, method) => (await agent.execute(`api.request(${JSON.stringify({ method, path })})`)).all;

  await t.step("an excluded operation is hidden, and refused however it is spelt", async () => {
    assert.doesNotMatch((await agent.query('[search("wipe everything"), serviceSpecs.mes]')).text, /wipe/i);
    for (
      const [path, method] of [["/admin/wipe", "POST"], ["/ADMIN/Wipe/"], ["/admin%2Fwipe"], ["/admin/wipe;x", "HEAD"]]
    ) {
      assert.match(await request(path, method), /x-mc8yp-exclude/);
    }
  });
  await t.step("a GET that acts is held, and one that gives secrets is refused", async () => {
    assert.match(await request("/line/stop"), /NOT DONE/);
    assert.match(await request("/keys"), /--allow-secrets/);
  });
  await t.step(
    "a deny rule holds when written with the base path, and a path that repeats it is corrected",
    async () => {
      assert.match(await request("/by-page"), /^Request blocked/);
      assert.match(await request("/api/v1/orders"), /leave out the base path, as in GET \/orders/);
      assert.deepEqual(fixture.server.requests.filter(({ path }) => /by-page|orders/.test(path)), []);
    },
  );
  await t.step("the credential is taken out of an answer that repeats it", async () => {
    assert.equal(await agent.value('return (await api.request({ path: "/session" })).seen'), "[redacted credential]");
  });
});

Deno.test("large integers and the ids of new objects go back as the numbers that the document wants", async () => {
  await using fixture = openApiFixture();
  await using agent = await connect({ ...on(fixture), elicit: approve });
  await agent.execute(`const [{ id }] = await api.request({ path: "/orders" });
    const made = await api.request({ method: "POST", path: "/orders", body: { name: id, parent: { id } } });
    await api.request({ method: "POST", path: "/orders", body: { parent: { id: made.id } } });`);
  const sent = fixture.server.requests.filter(({ method }) => method === "POST");
  assert.deepEqual(sent.map(({ body }) => new TextDecoder().decode(body)), [
    `{"name":"${LARGE_ID}","parent":{"id":${LARGE_ID}}}`,
    '{"parent":{"id":125}}',
  ]);
});

Deno.test("an API takes no credential, or one from --header", async () => {
  const code = ["run", "-e", '(await api.request({ path: "/session" })).account.name'];
  await using fixture = openApiFixture({ open: true, path: "/api/v1/" });
  assert.equal((await cli([...code, ...fixture.args])).stdout, "anonymous\n");
  assert.equal((await cli([...code, ...fixture.args, "--header", `x-KEY:${TOKENS.bob} `])).stdout, "bob\n");
  const { stderr } = await cli([...code, ...fixture.args, "--header", TOKENS.bob]);
  assert.ok(stderr.includes("Name: value") && !stderr.includes(TOKENS.bob), stderr);
});

Deno.test("MC8YP_TOKEN goes in the API-key header where the document has no other scheme", async () => {
  const document = ordersDocument();
  delete document.components.securitySchemes.bearer;
  const { accounts } = await platformOf(document);
  assert.deepEqual(accounts.fromEnvironment({ MC8YP_TOKEN: "abc\r\n" }, "https://h").headers, { "x-key": "abc" });
});

Deno.test("a base path is used once, whether the address, the server or the paths have it", async () => {
  const cases = [
    ["https://any/api/v1", "/a", "h", "https://h/api/v1/a"],
    ["https://any/api/v1", "/a", "https://h/api/v1/", "https://h/api/v1/a"],
    ["/api/v1", "/a", "https://h/api", "https://h/api/v1/a"],
    ["/api/v1", "/a", "https://h/proxy/api/v1", "https://h/proxy/api/v1/a"],
    ["/api/v1", "/a", "https://h/staging", "https://h/staging/a"],
    ["/api", "/api/a", "https://h", "https://h/api/a"],
    [undefined, "/api/a", "https://h/api", "https://h/api/a"],
    ["/api", "/api/a", "https://h/proxy/api", "https://h/proxy/api/a"],
  ];
  for (const [server, path, url, expected] of cases) {
    const { accounts } = await platformOf(small(server, { [path]: { get: {} } }), url);
    const base = accounts.normalizeUrl(url);
    assert.deepEqual([base + path, accounts.normalizeUrl(base)], [expected, base], `${server} ${path} ${url}`);
  }
});

Deno.test("several documents keep their own base paths, and the stricter of two descriptions counts", async () => {
  const platform = await platformOf([
    small("/api/stock", { "/items": { get: {} } }),
    small("/api/shop", { "/items": { get: {} } }),
    small("/api/shop", { "/items": { get: { "x-mc8yp-exclude": "TRUE" } } }),
  ]);
  const { catalog } = await platform.catalog();
  assert.equal(platform.accounts.normalizeUrl("h"), "https://h/api");
  assert.deepEqual(catalog.operations.map(({ key }) => key), ["GET /stock/items", "GET /shop/items"]);
  assert.deepEqual(platform.familiesOf(["stock", "other"], catalog), ["mes"]);
  assert.match(platform.classify({ method: "GET" }, ["shop", "items"], catalog).refusal, /x-mc8yp-exclude/);
});

Deno.test("a slip in an extension is refused with the file and the place", async () => {
  const slips = [
    [{ "x-mc8yp-exlude": true }, /x-mc8yp-exlude is none of/],
    [{ "x-mc8yp-exclude": "yes" }, /must be true or false/],
    [{ "x-mc8yp-risk": "none" }, /must be low, medium or high/],
    [{ "x-mc8yp-paging": { page: "p" } }, /"firstPage"/],
    [{ "x-mc8yp-paging": { next: "a", offset: "b" } }, /only one/],
  ];
  for (const [get, message] of slips) {
    const failure = await platformOf(small("", { "/a": { get } })).then(assert.fail, (error) => error);
    assert.match(failure.message, /mes\.json: at paths > \/a > get, /);
    assert.match(failure.message, message);
  }
});

Deno.test("paging that names what the operation does not have is refused before anything is sent", async () => {
  const responses = { 200: { content: { "application/json": { schema: { properties: { rows: {}, next: {} } } } } } };
  for (const rule of [{ next: "slip" }, { page: "slip", firstPage: "1" }]) {
    const platform = await platformOf(small("", { "/a": { get: { responses, "x-mc8yp-paging": rule } } }));
    const [operation] = (await platform.catalog()).catalog.operations;
    assert.throws(() => platform.pager({ method: "GET", path: "/a", query: [] }, operation), /names "slip"/);
  }
});

Deno.test("two credentials are one caller only where the API says so", async () => {
  await using server = startOrdersApi();
  const usersWith = async (identity, { url } = server) => {
    const document = ordersDocument();
    document.paths["/session"].get["x-mc8yp-identity"] = identity;
    const { accounts } = await platformOf(document, url);
    return Promise.all(
      Object.values(TOKENS).map(async (token) => {
        const credential = accounts.fromRequest(new Headers({ "x-key": token }), accounts.normalizeUrl(url));
        return (await accounts.identify(credential, accounts.authorizer(credential))).user;
      }),
    );
  };
  assert.deepEqual(await usersWith({ user: "account.name" }), ["ada", "ada", "bob"]);
  assert.equal(new Set(await usersWith(true)).size, 3);
  await assert.rejects(usersWith({ user: "absent" }), /did not name the account/);
  await using open = startOrdersApi({ open: true });
  await assert.rejects(usersWith(true, open), /answers without a credential too/);
});

Deno.test("serve does not start when the API cannot vouch for callers", async () => {
  await using fixture = openApiFixture({ document: small("", { "/orders": { get: {} } }) });
  const { code, stderr } = await cli(["serve", "--port", "0", ...fixture.args]);
  assert.equal(code, 1);
  assert.match(stderr, /x-mc8yp-identity/);
});

const YAML = `\uFEFFopenapi: 3.1.0
servers: [{ url: /service/mes }]
x-common: &read
  summary: List the shifts
paths:
  /shifts:
    get:
      <<: *read
  /shifts/reset:
    get: { x-mc8yp-exclude: true }
`.replaceAll("\n", "\r\n");

Deno.test("--openapi adds a document, as people save it, to Cumulocity", async () => {
  using folder = scratch();
  Deno.writeTextFileSync(join(folder.path, "Plant.YML"), YAML);
  await using tenant = await startTenant();
  await using agent = await connect({ tenant, args: ["--openapi", folder.path] });
  assert.match(
    (await agent.call("query", { search: "list the shifts" })).text,
    /^GET \/service\/mes\/shifts: List the shifts/,
  );
  assert.match(
    (await agent.execute('cumulocity.request({ path: "/service/mes/shifts/reset" })')).text,
    /x-mc8yp-exclude/,
  );
});

Deno.test("a 10 MB document with 2,500 operations is searchable, and adds nothing to the tool list", async () => {
  const document = largeDocument();
  assert.ok(JSON.stringify(document).length > 10 * 2 ** 20);
  await using large = openApiFixture({ document });
  await using usual = openApiFixture();
  await using agent = await connect(on(large));
  await using plain = await connect(on(usual));
  const { text } = await agent.call("query", { search: "replace the centrifuge" });
  assert.match(text, /^PUT \/area2\/unit777\/\{id\}[^]*type Body = /);
  assert.deepEqual(await agent.client.listTools(), await plain.client.listTools());
});
