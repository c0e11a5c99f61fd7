import assert from "node:assert/strict";
import { join } from "node:path";
import { tuningAccuracy } from "../bench/search/accuracy.ts";
import { connect } from "./support/agent.ts";
import { officialDocuments, OPENAPI_DIR, testWith } from "./support/needs.ts";
import { on, openApiFixture } from "./support/platform_fixtures.ts";

const answering = (summary, properties = {}) => ({
  summary,
  responses: { 200: { content: { "application/json": { schema: { properties } } } } },
});
const document = {
  openapi: "3.1.0",
  paths: {
    "/v1/things": { get: answering("List things"), post: answering("Create a thing") },
    "/v1/things/{id}": { get: answering("Get a thing", { warrantyEnd: {} }), delete: answering("Delete a thing") },
    "/v1/things/{id}/telemetry": { get: answering("Get telemetry") },
    "/v1/things/{id}/rpc": { post: answering("Send an RPC") },
    "/v1/thingtypes": { get: answering("") },
    "/v1/incidents": { get: answering("List incidents of any type") },
    "/v1/containers": { get: answering("List containers"), post: answering("Create a container") },
    "/v1/containers/{id}": { patch: answering("Update a container"), put: answering("Update a container") },
    "/v1/containers/{id}/image": { put: answering("Update a container") },
    "/v1/containers/{id}/lock": { put: answering("Lock a container"), delete: answering("Unlock a container") },
    "/v1/containers/{id}/members": { get: answering("List members") },
    "/v1/prefixes": { get: answering("List prefixes") },
    "/v1/notes": { get: answering("List notes") },
    "/v1/east/tariffs": { get: answering("List tariffs") },
    "/v1/west/tariffs": { get: answering("List tariffs") },
  },
};

Deno.test("search on an API that has no hints", async (t) => {
  await using fixture = openApiFixture({ document });
  await using agent = await connect(on(fixture));
  const search = async (words) => (await agent.call("query", { search: words })).text;

  await t.step("takes operators' words to the API's own, and prefers the API's own use of a word", async () => {
    const expected = {
      "which machines do we have": "GET /v1/things",
      "scrap the pump": "DELETE /v1/things/{id}",
      "boiler temperature last week": "GET /v1/things/{id}/telemetry",
      "reboot the gateway": "POST /v1/things/{id}/rpc",
      "start the motor": "POST /v1/things/{id}/rpc",
      "any faults": "GET /v1/incidents",
      "thing types": "GET /v1/thingtypes",
      "when does the warranty of this device end": "GET /v1/things/{id}",
      "show the containers": "GET /v1/containers",
      "unlock the container": "DELETE /v1/containers/{id}/lock",
      "make the container private": "PATCH /v1/containers/{id}",
      "who is in the container": "GET /v1/containers/{id}/members",
      "which subnets are there": "GET /v1/prefixes",
      "read the notes": "GET /v1/notes",
      "the container's members": "GET /v1/containers/{id}/members",
      "get thing": "GET /v1/things/{id}",
      "give the container a new name": "PATCH /v1/containers/{id}",
      "change the fan speed": "POST /v1/things/{id}/rpc",
    };
    for (const [words, key] of Object.entries(expected)) assert.equal((await search(words)).split(":")[0], key, words);
  });

  await t.step("does not fill the first hits with variants of one operation", async () => {
    const hits = await agent.value('return search("update a container").map((hit) => hit.operation)', "query");
    assert.deepEqual(hits.slice(0, 2), ["PATCH /v1/containers/{id}", "PUT /v1/containers/{id}/image"]);
  });

  await t.step("gives the first hit's types only when it is clear", async () => {
    assert.match(await search("telemetry"), /Call: [^]*type Result/);
    const close = await search("tariffs");
    assert.match(close, /east[^]*west[^]*Call: [^]*For types, search "METHOD \/path"/);
    assert.doesNotMatch(close, /type Result/);
    assert.match(await search("GET /v1/west/tariffs"), /^GET \/v1\/west[^]*type Result/);
  });

  await t.step("gives the API's resources for a weak match, and never nothing", async () => {
    for (const words of ["zebra", "order pizza lunch warranty"]) {
      const text = await search(words);
      assert.match(text, /No operation matches well[^]*\/v1\/things \(6\), .*\/v1\/incidents \(1\)/);
      assert.doesNotMatch(text, /Call: /);
    }
    const { text, all } = await agent.query('search("zebra").map((hit) => hit.operation)');
    assert.deepEqual(JSON.parse(text).slice(0, 3), ["GET /v1/containers", "GET /v1/things", "GET /v1/thingtypes"]);
    assert.match(all, /Nothing matches "zebra"/);
  });
});

testWith(
  officialDocuments,
  "the first three hits answer 90% of every third of the tuning questions on DC3 and on makers' documents",
  async () => {
    for (const api of ["DC3", "hawkBit", "InfluxDB", "ThingsBoard", "ChirpStack"] as const) {
      const { top3 } = await tuningAccuracy(api, OPENAPI_DIR, 3);
      assert.ok(top3 >= 0.9, `${api}: ${top3}`);
    }
  },
);

testWith(officialDocuments, "hawkBit's targets are found as devices", async () => {
  const hawkbit = join(OPENAPI_DIR, "real", "hawkbit.json");
  await using fixture = openApiFixture({ document: JSON.parse(Deno.readTextFileSync(hawkbit)) });
  await using agent = await connect(on(fixture));
  assert.match((await agent.call("query", { search: "list all devices" })).text, /^GET \/rest\/v1\/targets:/);
});

testWith(
  officialDocuments,
  "ThingsBoard's lists come before its lookups by id, and its entities are devices",
  async () => {
    const thingsboard = join(OPENAPI_DIR, "real", "thingsboard.json");
    await using fixture = openApiFixture({ document: JSON.parse(Deno.readTextFileSync(thingsboard)) });
    await using agent = await connect(on(fixture));
    const firstThree = (words) =>
      agent.value(`return search("${words}").slice(0, 3).map((hit) => hit.operation)`, "query");
    assert.match(String(await firstThree("list all assets")), /GET \/api\/tenant\/assets/);
    assert.match(String(await firstThree("latest temperature of a sensor")), /values\/timeseries/);
  },
);
