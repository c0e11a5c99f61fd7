import assert from "node:assert/strict";
import { readdirSync } from "node:fs";
import { join } from "node:path";
import { connect } from "./support/agent.ts";
import { makersDocuments, OPENAPI_DIR, testWith } from "./support/needs.ts";
import { cli } from "./support/program.ts";
import { bodyText, documentOf, json, object, startApi, text, writeFiles } from "./support/small_api.ts";

const withDocument = (api, ...args) => [...api.args.slice(0, -1), ...args];
const describe = async (agent, key) => (await agent.query(`describe(${JSON.stringify(key)})`)).text;
const request = async (agent, call) => (await agent.execute(`api.request(${JSON.stringify(call)})`)).all;

/** A list of each, the path that serves it, its answer when empty, and a field that its description must reach. */
const REAL = {
  "aas": ["/shells", "/api/v3/shells", { paging_metadata: {} }, /assetInformation/],
  "chirpstack.json": ["/api/tenants", "/api/tenants", { totalCount: 0, result: [] }, /maxDeviceCount/],
  "hawkbit.json": ["/rest/v1/targets", "/rest/v1/targets", { content: [], total: 0 }, /controllerId/],
  "influxdb.yml": ["/buckets", "/api/v2/buckets", { links: {}, buckets: [] }, /retentionRules/],
  "thingsboard.json": ["/api/tenant/devices", "/api/tenant/devices", { data: [], hasNext: false }, /deviceProfileId/],
};

testWith(makersDocuments, "every maker's document starts as it is, with nothing lost", async (t) => {
  const folder = join(OPENAPI_DIR, "real");
  const cases = [...readdirSync(folder).map((name) => [name, name]), ["aas/Entire-API-Collection/V3.1.yaml", "aas"]];
  for (const [name, kind] of cases) {
    await t.step(name, async () => {
      const [path, served, answer, field] = REAL[kind] ?? [];
      await using api = startApi({}, () => answer);
      await using agent = await connect({ args: withDocument(api, join(folder, name)) });
      assert.ok((await agent.value("return Object.keys(Object.values(serviceSpecs)[0].paths)", "query")).length > 0);
      if (!path) return;
      assert.match(await describe(agent, `GET ${path}`), field);
      assert.deepEqual(await agent.value(`return api.paginate({ path: "${path}" }).toArray()`), []);
      assert.equal(api.requests.at(-1).path, served);
      assert.doesNotMatch(agent.stderr, /cannot be read|was not read/);
    });
  }
});

const SWAGGER = `swagger: 2.0
basePath: /v1
x-ids: &ids { name: ids, in: query, type: array, items: { type: integer } }
paths:
  /pumps:
    get:
      parameters: [*ids, { name: tabs, in: query, type: array, collectionFormat: tsv }, $ref: "parts.yaml#/site"]
    post:
      consumes: [application/x-www-form-urlencoded]
      parameters: [*ids, { name: tags, in: formData, type: array }]
    delete:
      parameters: [{ name: placeless }]
    put:
      parameters: [{ name: pump, in: body, schema: { $ref: "parts.yaml#/Pump" } }]
`;

Deno.test("Swagger 2 keeps its base path, its lists' separators and its parts in other files", async () => {
  await using api = startApi({});
  const site = { name: "site", in: "query", type: "array", collectionFormat: "multi" };
  writeFiles(api.folder, { "old.yaml": SWAGGER, "parts.yaml": { site, Pump: object({ flowRate: text }) } });
  await using agent = await connect({ args: withDocument(api, join(api.folder, "old.yaml"), "--pre-approve", "/**") });
  await request(agent, { path: "/pumps", query: { ids: [1, 2], tabs: ["a", "b"], site: ["x", "y"] } });
  await request(agent, { method: "POST", path: "/pumps", query: { ids: [3, 4] }, body: { tags: ["a", "b"] } });
  assert.deepEqual(api.requests.map((each) => [each.path, [...each.query].join(" "), bodyText(each)]), [
    ["/v1/pumps", "ids,1,2 tabs,a\tb site,x site,y", ""],
    ["/v1/pumps", "ids,3,4", "tags=a%2Cb"],
  ]);
  assert.match(await describe(agent, "PUT /pumps"), /flowRate/);
  assert.match(await request(agent, { method: "DELETE", path: "/pumps" }), /does not say what this operation takes/);
});

Deno.test("a document in several files is read whole, from its file or from its folder", async () => {
  await using api = startApi({});
  writeFiles(api.folder, {
    "docs/main.json": documentOf({
      "/pumps": { $ref: "./paths/pumps.yaml" },
      "/wipe": { get: { $ref: "wipe op.json" } },
    }, {
      components: { schemas: { Site: object({ siteName: text }) } },
    }),
    "docs/wipe op.json": { "x-mc8yp-exclude": true },
    "docs/paths/pumps.yaml": { get: { responses: { 200: json({ $ref: "../../common/types.json#/Pump" }) } } },
    "common/types.json": {
      Pump: object({
        spare: { $ref: "#/Pump" },
        motor: { $ref: "#/Motor" },
        site: { $ref: "../docs/main.json#/components/schemas/Site" },
      }),
      Motor: object({ kilowatts: text }),
    },
  });
  for (const path of ["docs/main.json", "docs"]) {
    await using agent = await connect({ args: withDocument(api, join(api.folder, path)) });
    assert.match(await describe(agent, "GET /pumps"), /kilowatts[^]*siteName/);
    assert.match(await request(agent, { path: "/wipe" }), /x-mc8yp-exclude/);
  }
});

Deno.test("a bad reference costs only its own operation, and reads nothing that it should not", async () => {
  await using other = startApi({});
  await using api = startApi({}, () => ({ ok: true }));
  const answering = ($ref) => ({ get: { responses: { 200: json({ $ref }) } } });
  writeFiles(api.folder, {
    "a/b/c/main.json": documentOf({
      "/good": { get: {} },
      "/untyped": answering("#/components/schemas/Gone"),
      "/remote": answering(`${other.url}/shared.json#/ok`),
      "/far": answering("../../../far.json"),
      "/hidden": answering(".private/own.json"),
      "/unknown-input": { get: { parameters: [{ $ref: "./part.json" }] } },
      "/lost": { $ref: "./lost.yaml" },
    }),
    "far.json": object({ notForAgents: text }),
    "a/b/c/.private/own.json": object({ notForAgents: text }),
  });
  await using agent = await connect({ args: withDocument(api, join(api.folder, "a/b/c/main.json")) });
  for (const path of ["/good", "/untyped", "/remote"]) assert.match(await request(agent, { path }), /ok: true/);
  assert.match(await request(agent, { path: "/unknown-input" }), /blocked[^]*"\.\/part\.json"/);
  assert.match(await request(agent, { path: "/lost" }), /blocked[^]*lost\.yaml/);
  assert.doesNotMatch((await agent.query("JSON.stringify(serviceSpecs.main)")).text, /notForAgents/);
  assert.match(
    agent.stderr,
    /6 parts of .*main\.json cannot be read[^]*part\.json was not read: there is no such file/,
  );
  assert.deepEqual(other.requests, []);
});

Deno.test("the platform can serve its own document, and no other host is asked", async () => {
  const served = {
    "/docs/api.json": documentOf({ "/pumps": { $ref: "pumps.json" } }),
    "/docs/pumps.json": { get: { summary: "List the pumps" } },
  };
  await using api = startApi(
    {},
    ({ path, headers }) =>
      headers.get("authorization") === "Bearer abc" ? served[path] : new Response("", { status: 401 }),
  );
  await using other = startApi({});
  const args = withDocument(api, `${api.url}/docs/api.json?v=1`);
  await using agent = await connect({ args, env: { MC8YP_TOKEN: "abc" } });
  assert.equal(await agent.value('return serviceSpecs.api.paths["/pumps"].get.summary', "query"), "List the pumps");
  assert.match((await cli(args)).stderr, /api\.json\?v=1: the platform answers 401/);
  assert.match((await cli(withDocument(api, `${other.url}/api.json`))).stderr, /only the host of --url/);
  assert.deepEqual(other.requests, []);
});

const OVERLAY = `\uFEFFoverlay: 1.0.0
info: { title: Ours, version: "1" }
actions:
  - target: $.paths['/search'].post
    update: { x-mc8yp-risk: low, parameters: [{ name: added, in: query }] }
  - target: $.paths.*[?@.operationId == 'wipe']
    update: { x-mc8yp-exclude: true }
  - target: $.paths['/search'].post.parameters[?@.deprecated]
    remove: true
  - target: $.paths["/it's"].get
    update: { summary: Quoted }
  - target: $.paths['/gone']
    update: { summary: Gone }
  - target: $.paths['/restart']
    remove: true
`.replaceAll("\n", "\r\n");

const PUBLISHED = `openapi: 3.0.0
paths:
  /search:
    post: &shared
      parameters: [{ name: a, in: query, deprecated: true }, { name: b, in: query, deprecated: true }, { name: c, in: query }]
  /order: { post: *shared }
  /wipe: { get: { operationId: wipe } }
  /it's: { get: {} }
  /restart: { get: { summary: Restart the line } }
`;

Deno.test("--overlay changes what it selects, and nothing else", async (t) => {
  await using api = startApi({}, () => ({ ok: true }));
  const args = (overlay) => {
    writeFiles(api.folder, { "docs/api.yaml": PUBLISHED, "docs/ours.yaml": overlay });
    return withDocument(api, join(api.folder, "docs"), "--overlay", join(api.folder, "docs/ours.yaml"));
  };
  await using agent = await connect({ args: args(OVERLAY) });
  assert.match(await request(agent, { method: "POST", path: "/search" }), /ok: true/);
  assert.match(await request(agent, { method: "POST", path: "/order" }), /NOT DONE/);
  for (const path of ["/wipe", "/restart"]) assert.match(await request(agent, { path }), /x-mc8yp-exclude/);
  const paths = await agent.value("return serviceSpecs.api.paths", "query");
  assert.deepEqual(paths["/search"].post.parameters.map(({ name }) => name), ["c", "added"]);
  assert.equal(paths["/it's"].get.summary, "Quoted");
  assert.match(agent.stderr, /in action 5, the target .* selects nothing/);

  await t.step("a slip that would leave an operation unguarded stops the start", async () => {
    const slips = [
      [
        { target: "$.paths['/wpie'].get", update: { "x-mc8yp-exclude": true } },
        /action 1, the target .* selects nothing/,
      ],
      [{ target: "$.paths./wipe", remove: true }, /is not a JSONPath/],
      [{ target: "$.paths['/wipe']", "x-mc8yp-exclude": true }, /meant to be under "update"/],
      [{ target: "$.paths['/wipe']", update: { "x-mc8yp-exlude": true } }, /x-mc8yp-exlude is none of/],
    ];
    for (const [action, reason] of slips) {
      const { code, stderr } = await cli(args({ overlay: "1.0.0", actions: [action] }));
      assert.ok(code === 1 && reason.test(stderr), stderr);
    }
  });
});
