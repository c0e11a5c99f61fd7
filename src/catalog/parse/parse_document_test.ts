import assert from "node:assert/strict";
import { basePathOf, createCatalog, parseDocument } from "../mod.ts";

const parse = (text, options) =>
  parseDocument(new TextEncoder().encode(text), { source: "plant.txt", family: "plant", ...options });
const catalogOf = async (text, options) => createCatalog([await parse(text, options)], { client: "api" });
const withPaths = (paths, rest) => JSON.stringify({ openapi: "3.1.0", paths, ...rest });

const YAML = `openapi: 3.0
x-common: &common
  summary: Shared
  parameters: [{ name: site, in: query }]
paths:
  /pumps:
    get:
      <<: *common
      summary: List pumps
      responses:
        200: {
          content: { text/csv: {} },
        }
  /old-pumps: { $ref: "#/paths/~1pumps" }
`;

Deno.test("YAML with anchors, merge keys and a path item by reference reads the same however it was saved", async () => {
  const { operations } = await catalogOf(YAML);
  assert.deepEqual(
    operations.map(({ key, summary, parameters, responseTypes }) => [key, summary, parameters[0].name, responseTypes]),
    [["GET /pumps", "List pumps", "site", ["text/csv"]], ["GET /old-pumps", "List pumps", "site", ["text/csv"]]],
  );
  const { spec } = await parse(YAML);
  for (const text of [`\uFEFF${YAML.replaceAll("\n", "\r\n")}`, `\uFEFF\r\n${JSON.stringify(spec)}`]) {
    assert.deepEqual((await parse(text)).spec, spec);
  }
});

Deno.test("an anchor that hundreds of operations share is accepted", async () => {
  const more = Array.from({ length: 300 }, (_, n) => `  /p${n}: { get: *common }\n`).join("");
  assert.equal((await catalogOf(YAML + more)).operations.length, 302);
});

Deno.test("a prefix goes before each path that lacks it, and references into paths still hold", async () => {
  const text = withPaths({
    "/a": { get: { parameters: [{ name: "site", in: "query" }] } },
    "/svc/b": { get: { parameters: [{ $ref: "#/paths/~1a/get/parameters/0" }] } },
    "/svcs": { $ref: "#/paths/~1a" },
  });
  const { operations } = await catalogOf(text, { prefix: "svc/" });
  assert.deepEqual(operations.map(({ path, parameters }) => `${path} ${parameters[0].name}`), [
    "/svc/a site",
    "/svc/b site",
    "/svc/svcs site",
  ]);
});

Deno.test("a reference that no operation needs does no harm", async () => {
  const text = withPaths({ "/a": { get: { "x-sample": { $ref: "sample.js" } } } }, {
    components: { schemas: { Unused: { $ref: "other.yaml#/A" } } },
  });
  assert.equal((await catalogOf(text)).operations.length, 1);
});

Deno.test("a part that cannot be read is named with its place, and marks only the operations that take it", async () => {
  const { operations, documents: [{ faults }] } = await catalogOf(withPaths({
    "/a": { get: { parameters: [{ name: "q", in: "Query" }] }, put: { requestBody: { $ref: "#/x/Body" } }, post: {} },
    "/b": { get: { responses: { 200: { $ref: "#/components/Gone" } } } },
  }, { x: { Body: { $ref: "common.yaml#/Body" } } }));
  assert.deepEqual(operations.filter(({ fault }) => fault).map(({ key }) => key), ["GET /a", "PUT /a"]);
  for (
    const place of [/get > parameters > 0, "in": "Query"/, /x > Body, .*"common.yaml#\/Body"/, /200, .* to nothing/]
  ) {
    assert.match(faults.join("\n"), place);
  }
});

Deno.test("a document that cannot be used is refused with its source and the place", async () => {
  const levels = Array.from({ length: 30 }, (_, n) => `l${n + 1}: &l${n + 1} [*l${n}, *l${n}, *l${n}]`);
  const cases = [
    ['{\n"openapi": "3.0.0",\n"paths": oops }', /JSON at line 3, column 10/],
    ['{\n"openapi": "3.0.0",\n// note\n"paths": {} }', /JSON at line 3, column 1/],
    ["openapi: 3.0.0\npaths:\n\t/a: {}", /YAML at line 3/],
    ["openapi: 3.0.0\npaths: {}\npaths: {}", /line 3.*duplicate/],
    ["<html>Sign in</html>", /no "openapi" field/],
    ["", /no "openapi" field/],
    [withPaths({}), /no operations/],
    ["openapi: 3.0.0\npaths: &loop\n  /a: *loop", /paths > \/a is inside its own anchor/],
    ["openapi: 3.0.0\npaths: *missing", /line 2.*missing/],
    [`l0: &l0 { a: b }\n${levels.join("\n")}`, /at l\d+.*grow/],
  ];
  for (const [text, reason] of cases) {
    await assert.rejects(parse(text), { code: "INVALID", message: new RegExp(`plant\\.txt: .*${reason.source}`) });
  }
  await assert.rejects(parseDocument(Uint8Array.of(0xff, 0xfe, 0x7b, 0), { source: "a", family: "a" }), /UTF-8/);
});

Deno.test("basePathOf() takes the path of the first server, with its variables' defaults", () => {
  const expected = {
    "https://{host}:8443/api/{version}/": "/api/v2",
    "https://<TENANT_DOMAIN>": "",
    "{host}/api": "/api",
    "{unknown}/api": "/api",
    "plant.example/api": "/api",
    "localhost:8080/api": "/api",
    "/api/v1.0": "/api/v1.0",
    "v1.0": "/v1.0",
    "./": "",
  };
  const variables = { host: { default: "plant.example" }, version: { default: "v2" } };
  for (const [url, path] of Object.entries(expected)) assert.equal(basePathOf({ servers: [{ url, variables }] }), path);
  assert.equal(basePathOf({}), "");
});
