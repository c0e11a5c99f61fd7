import assert from "node:assert/strict";
import { officialDocuments, OPENAPI_DIR, testWith } from "../../../../tests/support/needs.ts";
import { connect, platform, prepared } from "../_testing.ts";
import { BULK_WRITES, MISNOMERS } from "./filters.ts";
import { cumulocityPlatform } from "../mod.ts";

function check(line, json, headers) {
  const [, method, path] = /^(\S+) (.*)$/.exec(line);
  const { request, operation } = prepared({ method, path, json, headers });
  return platform.check(request, operation);
}

Deno.test("a filter that the tenant would ignore, or an undefined one on a delete, sends nothing", async () => {
  await using plant = await connect();
  const path = "/devicecontrol/operations";
  await assert.rejects(plant.send({ path, query: { source: "42" } }), /Use deviceId. Valid parameters: .*status/);
  await assert.rejects(plant.send({ method: "DELETE", path, query: { deviceId: undefined } }), /deviceId/);
  await assert.rejects(plant.send({ method: "DELETE", path, query: { deviceId: "1", fragmentType: "a" } }), /honour/);
  assert.deepEqual(plant.tenant.requests, []);
});

Deno.test("a request that the tenant would misread is refused with the right form", () => {
  const status = { status: "CLEARED" };
  const objects = "/inventory/managedObjects";
  for (
    const [advice, line, body, headers] of [
      [/no filter/, "DELETE /devicecontrol/operations"],
      [/no filter/, "DELETE /alarm/alarms?withSourceAssets=true"],
      [/update each by its id/, "PUT /alarm/alarms?source=1&type=a", status],
      [/only the status/, "PUT /alarm/alarms?source=1", { severity: "MINOR" }],
      [/each severity/, "PUT /alarm/alarms?severity=MAJOR&severity=MINOR", status],
      [/each severity/, "GET /alarm/alarms/count?severity=MAJOR,MINOR"],
      [/ignores status/, "GET /alarm/alarms?resolved=false&status=ACTIVE"],
      [/one of ACTIVE/, "GET /alarm/alarms?status=active"],
      [/one of PENDING/, "DELETE /devicecontrol/operations?status=FAILED,SUCCESSFUL"],
      [/one of true, false/, `DELETE ${objects}/1?cascade=no`],
      [/together with source/, "GET /alarm/alarms?withSourceDevices=true"],
      [/Use fragmentType/, "DELETE /measurement/measurements?source=1&valueFragmentType=a"],
      [/Use source/, "GET /event/events?deviceId=1"],
      [/only the first "source"/, "GET /event/events?source=1&source=2"],
      [/seconds and zone/, "GET /event/events?dateFrom=2026-03-01T08:00"],
      [/seconds and zone/, "GET /event/events?dateFrom=1767225600000"],
      [/exclusive/, "GET /event/events?dateFrom=2026-03-01&dateTo=2026-03-01"],
      [/paginate/, `GET ${objects}?pageSize=5000`],
      [/name eq/, `GET ${objects}?name=Pump`],
      [/and type eq 'a'/, `GET ${objects}?type=a&q=has(b)`],
      [/ignores q/, `GET ${objects}?query=has(a)&q=has(b)`],
      [/id eq '7'/, "GET /service/dtm/assets?query=$filter=id eq 7"],
      [/lastUpdated/, `PUT ${objects}/1`, { lastUpdated: "2026-03-01T08:00:00Z" }],
      [/not the one in the path/, `PUT ${objects}/1`, { id: "2" }],
      [/managedObject: \{ id \}/, `POST ${objects}/1/childAssets`, { id: "2" }],
      [/managedobjectreference\+json/, `POST ${objects}/1/childAssets`, { managedObject: { id: "2" } }, {
        "content-type": "application/vnd.com.nsn.cumulocity.managedobject+json",
      }],
      [/as deviceId/, "POST /devicecontrol/operations", { deviceId: "", c8y_Restart: {} }],
      [/erases them all/, "PUT /user/inventoryroles/1", { name: "a" }],
    ]
  ) assert.throws(() => check(line, body, headers), { code: "INVALID", message: advice }, line);
});

Deno.test("sound requests pass without a word, and other services' parameters are their own", () => {
  for (
    const line of [
      "GET /alarm/alarms?severity=MAJOR&severity=MINOR&dateFrom=2026-03-01&dateTo=2026-03-01T08:00:00.5+01:00",
      "GET /measurement/measurements/series?source=1&series=a.b&series=c.d",
      "GET /tenant/statistics?dateFrom=2026-03-01&dateTo=2026-03-01",
      "DELETE /measurement/measurements?source=1&dateTo=2026-03-01T08:00:00Z",
      "GET /service/reports/daily?dateFrom=yesterday&tag=a&tag=b&pageSize=9000",
      "GET /alarm/alarms?constructor=1",
    ]
  ) assert.deepEqual(check(line), [], line);
});

Deno.test("a text search for several words says that any one of them matches", () => {
  assert.match(check("GET /inventory/managedObjects?text=PMP-100002")[0], /double quotes/);
  assert.deepEqual(check('GET /inventory/managedObjects?text="PMP-100002"'), []);
});

testWith(
  officialDocuments,
  "a bulk write's filters are the document's, and no documented filter is a misnomer",
  async () => {
    const official = cumulocityPlatform({ snapshots: { folder: OPENAPI_DIR, cache: "", download: false } });
    let bulkWrites = 0;
    for (const operation of (await official.catalog()).catalog.operations) {
      const declared = operation.parameters.filter((parameter) => parameter.in === "query").map(({ name }) => name);
      assert.deepEqual(declared.filter((name) => MISNOMERS.find(operation)?.[name]), [], operation.key);
      if (!BULK_WRITES.find(operation)) continue;
      assert.deepEqual(BULK_WRITES.find(operation).toSorted(), declared.sort(), operation.key);
      bulkWrites++;
    }
    assert.equal(bulkWrites, 7);
  },
);
