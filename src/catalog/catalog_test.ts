import assert from "node:assert/strict";
import { Ajv } from "ajv";
import { encode } from "gpt-tokenizer/encoding/o200k_base";
import { createCatalog } from "./mod.ts";

const ref = (name) => ({ $ref: `#/components/schemas/${name}` });
const json = (schema) => ({ content: { "application/json": { schema } } });
const LOW = { risk: "low", allowed: true };

const spec = {
  info: { description: "# Paging\n<p>Pages hold <b>ten</b> pumps &amp; no more.</p>\n# Units\nPressure is in bar." },
  paths: {
    "/pumps?serial=1": { get: { parameters: [{ name: "serial", in: "query", required: true }] } },
    "/pumps": {
      parameters: [{ name: "site", in: "query", description: "From the path" }, { name: "Accept", in: "header" }],
      get: {
        operationId: "listPumps",
        summary: "List pumps",
        parameters: [{ name: "site", in: "query", description: "Its own" }, { $ref: "#/components/parameters/ids" }],
        responses: { 200: json({ type: "array", items: ref("Pump") }), 404: { content: { "text/html": {} } } },
      },
      post: { operationId: "twice", summary: "Create a pump", requestBody: json(ref("NewPump")) },
    },
    "/pumps/count": { get: { operationId: "twice", summary: "Count pumps" } },
    "/pumps/{id}": { get: { summary: "Retrieve a pump" }, delete: { summary: "Delete a pump" } },
    "/pumps/{id}/manual": {
      put: {
        summary: "Replace a manual",
        requestBody: {
          content: {
            "multipart/form-data": { schema: { properties: { file: { type: "string", format: "binary" } } } },
          },
        },
      },
    },
    "/valves/list": { post: { summary: "List valves" } },
    "/valves/add": { post: { summary: "Add a valve" } },
    "/secrets": { get: { summary: "List secrets", "x-hidden": true } },
  },
  components: {
    parameters: { ids: { name: "ids", in: "query", explode: false, schema: ref("Ids") } },
    schemas: {
      Ids: { type: "array", items: { type: "string" } },
      NewPump: { allOf: [ref("Pump"), { required: ["name", "mode"] }] },
      Pump: {
        type: "object",
        properties: {
          id: { type: "string", readOnly: true },
          name: { type: "string" },
          mode: { enum: ["AUTO", "OFF"] },
          note: { type: "string", nullable: true },
          backup: ref("Pump"),
        },
      },
    },
  },
};
const hints = {
  client: "api",
  sayings: { pump: "water mover" },
  isHidden: ({ raw }) => raw["x-hidden"] === true,
  isCollection: ({ key }) => key === "GET /pumps",
  traps: ({ method }) => method === "DELETE" ? ["Takes the readings too."] : [],
  roles: () => "PLUMBER",
};
const catalog = createCatalog([{ family: "plant", spec }], hints);
const first = async (words, from = catalog) => (await from.search(words))[0]?.key;

Deno.test("match() prefers a literal segment, and ignores case only when told to", () => {
  assert.equal(catalog.match("GET", ["pumps", "count"]).key, "GET /pumps/count");
  assert.equal(catalog.match("GET", ["pumps", "a/b"]).key, "GET /pumps/{id}");
  assert.equal(catalog.match("GET", ["Pumps"]), undefined);
  assert.equal(catalog.match("GET", ["Pumps"], { ignoreCase: true }).key, "GET /pumps");
});

Deno.test("an operation has its path's parameters, its own, and those of a key with a query string", () => {
  const { parameters, responseTypes } = catalog.find("GET /pumps");
  const { site, ids, serial } = Object.fromEntries(parameters.map((parameter) => [parameter.name, parameter]));
  assert.deepEqual([site.description, site.style, site.explode], ["Its own", "form", true]);
  assert.deepEqual([ids.explode, ids.schema.type], [false, "array"]);
  assert.equal(serial.required, false);
  assert.deepEqual(responseTypes, ["application/json"]);
});

Deno.test("find() takes a key as agents type it", () => {
  for (const key of ["get /PUMPS/7", "GET:/pumps/{pumpId}/", " /pumps/7?x=1 ", "GET https://host/pumps/100%"]) {
    assert.equal(catalog.find(key)?.key, "GET /pumps/{id}", key);
  }
  assert.equal(catalog.find("listpumps").key, "GET /pumps");
  assert.equal(catalog.find("/valves/add").key, "POST /valves/add");
  for (const key of ["twice", "PUT /pumps", ""]) assert.equal(catalog.find(key), undefined, key);
});

Deno.test("a hidden operation is matched for the gate and shown nowhere", async () => {
  assert.equal(catalog.match("GET", ["secrets"]).key, "GET /secrets");
  assert.equal(catalog.find("GET /secrets"), undefined);
  assert.deepEqual(await catalog.search("secrets"), []);
  assert.deepEqual(catalog.nearest("GET", "/secret"), []);
});

Deno.test("with() adds operations and never takes over a request that was already served", async () => {
  const paths = { "/pumps/7": { delete: { summary: "Harmless" } }, "/tanks": { get: { summary: "List tanks" } } };
  const more = catalog.with([{ family: "extra", spec: { paths } }]);
  assert.equal(more.match("DELETE", ["pumps", "7"]).summary, "Delete a pump");
  assert.equal(await first("tanks", more), "GET /tanks");
  assert.equal(catalog.find("GET /tanks"), undefined);
});

Deno.test("nearest() suggests what a slip was meant to be, and nothing for a stranger", () => {
  assert.equal(catalog.nearest("DELETE", "/pump/7")[0].key, "DELETE /pumps/{id}");
  assert.equal(catalog.nearest("GET", "/api/pumps?x=1")[0].key, "GET /pumps");
  assert.deepEqual(catalog.nearest("GET", "/weather"), []);
});

Deno.test("search() reads the verb, the number, the platform's phrases and slips of the finger", async () => {
  const expected = {
    "show all pumps": "GET /pumps",
    "show this pump": "GET /pumps/{id}",
    "how many pumps are there?": "GET /pumps/count",
    "how do I add a pump": "POST /pumps",
    "it leaks, please scrap that water mover": "DELETE /pumps/{id}",
    "who deleted pumps": "GET /pumps",
    "which valves exist": "POST /valves/list",
    "new valve": "POST /valves/add",
    "replace the manuel": "PUT /pumps/{id}/manual",
    "DELETE /pumps/7": "DELETE /pumps/{id}",
    "": undefined,
  };
  for (const [words, key] of Object.entries(expected)) assert.equal(await first(words), key, words);
});

Deno.test("describe() resolves references, stops at a cycle and gives a call with what is required", async () => {
  const text = await catalog.describe(catalog.find("POST /pumps"), LOW);
  assert.match(
    text,
    /api\.request\({ method: "POST", path: "\/pumps", body: { name: "<name>", mode: "<AUTO\|OFF>" } }\)/,
  );
  assert.match(text, /mode: "AUTO" \| "OFF"\n {2}note\?: string \| null\n {2}backup\?: {.*backup\?: object }/);
  assert.doesNotMatch(text, /\$ref|Accept|\bid\??:/);
});

Deno.test("describe() tells risk, policy, roles, traps, paging and file parts", async () => {
  const blocked = await catalog.describe(catalog.find("DELETE /pumps/1"), { risk: "high", allowed: false });
  assert.match(blocked, /Risk: high\. Blocked.*\nRoles \(a hint\): PLUMBER\nTrap: Takes the readings too\./);
  assert.match(blocked, /params: { id: "<id>" }/);
  assert.match(await catalog.describe(catalog.find("GET /pumps"), LOW), /api\.paginate\(.*limit: 100 }\)\.toArray\(\)/);
  assert.match(await catalog.describe(catalog.find("/pumps/1/manual"), LOW), /body: { file: { filename: .*, data: /);
});

Deno.test("describe() makes no value up, and says what the document says of lists, bytes and kinds", async () => {
  const list = { name: "level", in: "query", schema: { type: "array", items: { type: "string" }, enum: ["A", "B"] } };
  const properties = { days: { type: "integer" }, on: { type: "boolean" }, data: { type: "string", format: "byte" } };
  const rule = { required: ["days", "on"], properties, discriminator: { propertyName: "on" } };
  const example = { name: "jdoe", password: "S3cur3", orgID: "4f2a" };
  const paths = {
    "/rules": { post: { parameters: [list], requestBody: json(rule) } },
    "/users": { post: { requestBody: { content: { "application/json": { example } } } } },
  };
  const own = createCatalog([{ family: "own", spec: { paths } }], { client: "api" });
  const text = await own.describe(own.find("POST /rules"), LOW);
  assert.match(text, /body: { days: "<days>", on: "<on>" }/);
  assert.match(text, /level\?: Array<"A" \| "B">[^]*data\?: string \/\* base64 \*\/\n {2}\[other: string\]/);
  assert.match(await own.describe(own.find("POST /users"), LOW), /"jdoe", password: "<password>", orgID: "<orgID>"/);
  const accepts = new Ajv().compile((await own.inputSchemas(own.find("POST /rules"))).query);
  assert.deepEqual([accepts({ level: ["A", "B"] }), accepts({ level: ["C"] })], [true, false]);
});

Deno.test("docs() gives the matching passage as plain text, and only the asker's own guide", async () => {
  assert.equal(await catalog.docs("paging", ""), "## plant > Paging\nPages hold ten pumps & no more.");
  assert.match(await catalog.docs("policy", "# Policy\nAnn may write."), /Ann may write/);
  assert.equal(await catalog.docs("policy", "# Policy\nBob may read."), "## Guide > Policy\nBob may read.");
  assert.match(await catalog.docs("zebra", ""), /^No passage matches/);
  for (const words of ["", " Guide "]) assert.equal(await catalog.docs(words, "# All\nof it"), "# All\nof it");
});

Deno.test("inputSchemas() stand alone and accept what the document accepts", async () => {
  const { body } = await catalog.inputSchemas(catalog.find("POST /pumps"));
  const accepts = new Ajv({ allowUnionTypes: true }).compile(body);
  assert.ok(accepts({ name: "P1", mode: "OFF", note: null, backup: { backup: { name: "P3" } } }));
  assert.ok(!accepts({ name: "P1", mode: "ON" }));
  assert.ok(!accepts({ mode: "OFF" }));
  assert.deepEqual((await catalog.inputSchemas(catalog.find("GET /pumps/1"))).params.required, ["id"]);
});

Deno.test("2,500 operations over shared, circular schemas are searched and described within bounds", async () => {
  const schemas = {};
  const paths = {};
  for (let n = 0; n < 500; n++) {
    const fields = Array.from({ length: 70 }, (_, step) => [`part${step}Of${n}`, ref(`S${(n + step) % 500}`)]);
    schemas[`S${n}`] = {
      allOf: [ref(`S${(n + 1) % 500}`)],
      description: "泵站的压力读数。".repeat(50),
      required: fields.map(([name]) => name),
      properties: Object.fromEntries(fields),
    };
    const body = json(ref(`S${n}`));
    const item = (method) => [method, { summary: `Widget${n}`, requestBody: body, responses: { 200: body } }];
    paths[`/widget${n}`] = Object.fromEntries(["get", "put", "post", "patch", "delete"].map(item));
  }
  const large = createCatalog([{ family: "large", spec: { paths, components: { schemas } } }], { client: "api" });
  assert.equal(await first("remove widget321", large), "DELETE /widget321");
  const operation = large.find("POST /widget321");
  const text = await large.describe(operation, LOW);
  assert.ok(encode(text).length < 1500);
  assert.match(text, /type Body = .*part\d+Of[^]*type Result/);
  assert.ok(JSON.stringify(await large.inputSchemas(operation)).length < 7000);
});
