import assert from "node:assert/strict";
import { segmentsOf } from "../../core/mod.ts";
import { officialDocuments, OPENAPI_DIR, testWith } from "../../../tests/support/needs.ts";
import { catalog, platform, prepared } from "./_testing.ts";
import { cumulocityPlatform } from "./mod.ts";
import { SPECS } from "./specs/snapshots.ts";
import { WRITES } from "./writes/write_table.ts";

function classify(line, json, more) {
  const [method, path] = line.split(" ");
  const { request } = prepared({ method, path, json, ...more });
  return platform.classify(request, segmentsOf(request.path), catalog);
}

function writesIn({ documents }) {
  return documents.flatMap(({ spec }) =>
    Object.entries(spec.paths).flatMap(([path, item]) =>
      ["post", "put", "patch", "delete"].filter((method) => item[method])
        .map((method) => ({ method: method.toUpperCase(), path: path.replace(/\{[^}]*\}/g, "1") }))
    )
  );
}

testWith(officialDocuments, "the table names every write of every snapshot, and every delete is high", async () => {
  for (const spec of SPECS) {
    const official = cumulocityPlatform({ snapshots: { spec, folder: OPENAPI_DIR, cache: "", download: false } });
    const writes = writesIn((await official.catalog()).catalog);
    assert.ok(writes.length > 130 && writes.some(({ path }) => path.startsWith("/service/dtm/")));
    assert.deepEqual(writes.filter((write) => !WRITES.find(write)), [], spec);
    assert.deepEqual(writes.filter((write) => write.method === "DELETE" && WRITES.find(write).risk !== "high"), []);
  }
});

Deno.test("the table names every write of the built-in document", () => {
  assert.ok(writesIn(catalog).length > 10);
  assert.deepEqual(writesIn(catalog).filter((write) => !WRITES.find(write)), []);
});

Deno.test("risk follows the method, the path in any letter case, and the body", () => {
  const reading = (id) => ({ source: { id }, type: "t" });
  const child = (id) => ({ managedObject: { id } });
  for (
    const [risk, line, body] of [
      ["low", "GET /alarm/alarms"],
      ["low", "POST /identity/search", {}],
      ["low", "POST /service/dtm/definitions/properties/compose", {}],
      ["medium", "POST /ALARM/Alarms", {}],
      ["medium", "PUT /inventory/managedObjects/1", { name: "Pump" }],
      ["high", "PUT /inventory/managedObjects/1", { owner: "eve" }],
      ["high", "PUT /inventory/managedObjects/1", { com_cumulocity_model_Agent: null }],
      ["high", "PUT /service/dtm/assets/1", { c8y_Global: {} }],
      ["medium", "POST /inventory/managedObjects", { com_cumulocity_model_Agent: {} }],
      ["high", "POST /inventory/managedObjects", { managedObjects: [{}, {}] }],
      ["medium", "POST /inventory/managedObjects/1/childAssets", child("2")],
      ["high", "POST /inventory/managedObjects/1/childAssets", { references: [child("2"), child("3")] }],
      ["medium", "POST /measurement/measurements", { measurements: [reading("1"), reading("1")] }],
      ["high", "POST /measurement/measurements", { measurements: [reading("1"), reading("2")] }],
      ["high", "POST /measurement/measurements", { measurements: Array(101).fill(reading("1")) }],
      ["high", "PUT /alarm/alarms?source=1", { status: "CLEARED" }],
      ["high", "POST /devicecontrol/operations", {}],
      ["high", "PUT /inventory/binaries/1", {}],
      ["high", "PATCH /alarm/alarms/1", {}],
      ["high", "POST /service/datahub/sql", {}],
      ["high", "TRACE /alarm/alarms"],
    ]
  ) assert.equal(classify(line, body).risk, risk, `${line} ${JSON.stringify(body)}`);
});

Deno.test("a body that the risk depends on is high unless it is JSON", () => {
  const body = { kind: "bytes", base64: btoa('{"owner":"eve"}') };
  const headers = { "content-type": "application/json" };
  assert.equal(classify("PUT /inventory/managedObjects/1", undefined, { body, headers }).risk, "high");
  assert.equal(classify("POST /event/events/1/binaries", undefined, { body }).risk, "medium");
});

Deno.test("calls that return or issue secrets are marked, and their neighbours are not", () => {
  for (
    const line of [
      "GET /tenant/options",
      "HEAD /Tenant/OPTIONS/a/b",
      "GET /application/applications/1/bootstrapUser",
      "GET /application/applications/1/logs/pod",
      "GET /application/currentApplication/subscriptions",
      "GET /tenant/loginOptions/OAUTH2",
      "POST /tenant/oauth/token",
      "POST /notification2/token",
      "POST /devicecontrol/deviceCredentials",
      "POST /user/currentUser/totpSecret",
      "POST /.well-known/est/simpleenroll",
    ]
  ) assert.equal(classify(line).secret, true, line);
  for (const line of ["GET /application/applications/1", "GET /tenant/currentTenant", "GET /tenant/loginOptions"]) {
    assert.equal(classify(line).secret, undefined, line);
  }
});

Deno.test("the server's own address is refused under each of its names", () => {
  assert.match(classify("GET /service/mc8yp-server/health").refusal, /own address/);
  assert.match(classify("POST /Service/MC8YP-Server/mcp").refusal, /own address/);
  assert.equal(classify("GET /service/mc8yp-server-2/mcp").refusal, undefined);
});

Deno.test("a path's family is core, dtm or its service under every name", () => {
  const wider = catalog.with([{ family: "Orders", aliases: ["order-service"], spec: { paths: {} } }]);
  const familiesOf = (path) => platform.familiesOf(segmentsOf(path), wider);
  assert.deepEqual(familiesOf("/not/in/any/document"), ["core"]);
  assert.deepEqual(familiesOf("/SERVICE/Dtm/new"), ["dtm"]);
  assert.deepEqual(familiesOf("/service/order-service/x"), ["order-service", "orders"]);
  assert.deepEqual(platform.aliasesOf(["service", "orders", "x"], wider), [["service", "order-service", "x"]]);
});

Deno.test("devicesIn() finds the objects in the path, the filters and the body", () => {
  const devicesIn = (call) => platform.devicesIn(prepared(call).request);
  const link = { method: "POST", path: "/inventory/managedObjects/1/childAssets", json: { managedObject: { id: 2 } } };
  assert.deepEqual(devicesIn(link), ["1", "2"]);
  assert.deepEqual(devicesIn({ path: "/alarm/alarms?source=3" }), ["3"]);
  assert.deepEqual(devicesIn({ method: "POST", path: "/devicecontrol/operations", json: { deviceId: "4" } }), ["4"]);
  assert.deepEqual(devicesIn({ path: "/alarm/alarms/5" }), []);
});
