/** Holds the simulated tenant, `essentials.yaml` and the official documents to each other. */

import assert from "node:assert/strict";
import { join } from "node:path";
import { Ajv } from "ajv";
import addFormats from "ajv-formats";
import { load as parse } from "js-yaml";
import { basic, plainClient } from "../src/simulator/cumulocity/_test_client.ts";
import { startTenant } from "../src/simulator/mod.ts";
import { officialDocuments, OPENAPI_DIR, testWith } from "./support/needs.ts";

const essentials = parse(Deno.readTextFileSync(new URL("../openapi/essentials.yaml", import.meta.url)));

/** A document's operations by `METHOD path`, with parameters, bodies and answers resolved. */
function operationsOf(document, prefix = "") {
  const resolve = (node) => node?.$ref ? resolve(node.$ref.split("/").slice(1).reduce((o, k) => o[k], document)) : node;
  const ajv = new Ajv({ strict: false, validateSchema: false, allErrors: true, logger: false });
  addFormats(ajv);
  const forAjv = (schema) =>
    JSON.parse(JSON.stringify(schema), function (key, value) {
      // Without a type, `nullable` means nothing in OpenAPI 3.0, and ajv refuses it.
      if (key === "nullable" && !this.type) return undefined;
      // The official alternatives overlap, so that no value could match exactly one.
      if (value?.oneOf) return { ...value, oneOf: undefined, anyOf: value.oneOf };
      return key === "$ref" ? `document${value}` : value;
    });
  ajv.addSchema({ $id: "document", components: forAjv(document.components) });
  const compile = (schema) => ajv.compile(forAjv(schema));
  return Object.entries(document.paths).flatMap(([path, item]) =>
    ["get", "post", "put", "delete"].filter((method) => item[method]).map((method) => {
      const { parameters = [], requestBody, responses } = item[method];
      return [`${method.toUpperCase()} ${prefix}${path}`, {
        query: [...item.parameters ?? [], ...parameters].map(resolve).filter((each) => each.in === "query")
          .map(({ name, required = false, explode = true, schema }) => {
            return { name, required, repeats: resolve(schema).type === "array" ? explode : undefined };
          }).sort((a, b) => a.name.localeCompare(b.name)),
        bodyTypes: Object.keys(resolve(requestBody)?.content ?? {}).sort(),
        answer: (status) => resolve(responses[status]),
        compile,
      }];
    })
  );
}

function official() {
  const read = (family) => JSON.parse(Deno.readTextFileSync(join(OPENAPI_DIR, family, "release.json")));
  return new Map([...operationsOf(read("core")), ...operationsOf(read("dtm"), "/service/dtm")]);
}

/** Calls each operation of the essentials with valid input. Returns the answers by operation. */
async function tour() {
  await using tenant = await startTenant({ operationDelayMs: Infinity, externalIdNeedsVendorType: false });
  const send = plainClient(tenant.url, { authorization: basic(tenant.accounts.admin) });
  const answers = new Map();
  const values = { tenantId: "t100" };
  const call = async (operation, body, query = "", headers = {}) => {
    const answer = await send(operation.replace(/\{(\w+)\}/g, (_, name) => values[name]) + query, body, headers);
    answers.set(operation, answer);
    return answer.body;
  };
  const get = async (...paths) => {
    for (const path of paths) await call(`GET ${path}`);
  };
  /** Creates, lists, reads and updates a record, runs `more`, and deletes it. */
  const life = async (path, body, changes, { key = "id", more, deletes = true } = {}) => {
    values[key] = (await call(`POST ${path}`, body)).id;
    await get(path, `${path}/{${key}}`);
    if (changes) await call(`PUT ${path}/{${key}}`, changes);
    await more?.();
    if (deletes) await call(`DELETE ${path}/{${key}}`);
  };
  const idOf = (name) => tenant.state.managedObjects.values().find((object) => object.name === name).id;
  const [device, line] = [idOf("Baker's oven"), idOf("Hamburg line 1")];
  const report = { source: { id: device }, type: "t", text: "x", time: new Date().toISOString() };
  const text = { "content-type": "text/plain" };

  const objects = "/inventory/managedObjects";
  await life(objects, { name: "Box" }, { name: "Crate" }, {
    async more() {
      await call(`PUT ${objects}`, { managedObjects: [{ id: values.id, name: "Case" }] });
      values.childId = device;
      for (const path of ["Assets", "Devices", "Additions"].map((kind) => `${objects}/{id}/child${kind}`)) {
        await call(`POST ${path}`, { managedObject: { id: device } });
        await get(path, `${path}/{childId}`);
        await call(`DELETE ${path}/{childId}`);
        await call(`DELETE ${path}`, { references: [{ managedObject: { id: device } }] });
      }
    },
  });
  const form = new FormData();
  form.set("object", JSON.stringify({ name: "a.txt", type: "text/plain" }));
  form.set("file", new Blob(["a"]));
  await life("/inventory/binaries", form, undefined, {
    more: () => call("PUT /inventory/binaries/{id}", "b", "", text),
  });

  const sheet = new FormData();
  sheet.set("file", new Blob(["ID;CREDENTIALS\nnew-1;Long-enough-1"]));
  await call("POST /devicecontrol/bulkNewDeviceRequests", sheet);

  const serial = { type: "serial", externalId: "1" };
  Object.assign(values, serial, { id: device });
  await call(`GET ${objects}/{id}`, undefined, "?withParents=true&withLatestValues=true&withChildrenCount=true");
  await get(...["availability", "supportedMeasurements", "supportedSeries"].map((part) => `${objects}/{id}/${part}`));
  await call("POST /identity/globalIds/{id}/externalIds", serial);
  await get("/identity/globalIds/{id}/externalIds", "/identity/externalIds/{type}/{externalId}");
  await call("POST /identity/search", { externalIds: [serial] });
  await call("DELETE /identity/externalIds/{type}/{externalId}");

  await life("/alarm/alarms", { ...report, severity: "MAJOR" }, { status: "CLEARED" }, { deletes: false });
  await call("PUT /alarm/alarms", { status: "CLEARED" }, `?source=${device}`);
  await life("/event/events", report, { text: "y" }, {
    async more() {
      for (const method of ["POST", "PUT"]) await call(`${method} /event/events/{id}/binaries`, "a", "", text);
      for (const method of ["GET", "DELETE"]) await call(`${method} /event/events/{id}/binaries`);
    },
  });
  await call("POST /measurement/measurements", { ...report, c8y_Power: { active: { value: 1, unit: "kW" } } });
  await get("/alarm/alarms/count", "/measurement/measurements");
  const days = `?source=${device}&dateFrom=2000-01-01&dateTo=2100-01-01&aggregationType=DAILY`;
  await call("GET /measurement/measurements/series", undefined, days);
  const restart = { c8y_Restart: {} };
  await life("/devicecontrol/operations", { deviceId: device, ...restart }, { status: "FAILED" }, { deletes: false });
  const bulk = { groupId: line, startDate: "2100-01-01T00:00:00Z", creationRamp: 1, operationPrototype: restart };
  await life("/devicecontrol/bulkoperations", bulk, { creationRamp: 2 });
  for (const path of ["alarm/alarms", "event/events", "measurement/measurements", "devicecontrol/operations"]) {
    await call(`DELETE /${path}`, undefined, `?source=${device}`);
  }
  await life("/audit/auditRecords", { ...report, type: "Inventory", activity: "a" }, undefined, { deletes: false });
  await life("/retention/retentions", { maximumAge: 30 }, { maximumAge: 40 });

  const [users, groups] = ["/user/{tenantId}/users", "/user/{tenantId}/groups"];
  Object.assign(values, { username: "admin", groupName: "admins", roleId: "ROLE_ALARM_READ", userId: "nobody" });
  await life(groups, { name: "guests" }, { name: "visitors" }, {
    key: "groupId",
    async more() {
      const holders = [`${groups}/{groupId}`, `${users}/{userId}`];
      for (const holder of holders) await call(`POST ${holder}/roles`, { role: { self: "/ROLE_ALARM_READ" } });
      await call(`POST ${groups}/{groupId}/users`, { user: { self: "/nobody" } });
      await get(`${groups}/{groupId}/users`, `${groups}/{groupId}/roles`, `${users}/{userId}/groups`);
      for (const holder of holders) await call(`DELETE ${holder}/roles/{roleId}`);
      await call(`DELETE ${groups}/{groupId}/users/{userId}`);
    },
  });
  const assignments = `${users}/{userId}/roles/inventory`;
  values.id = (await call(`POST ${assignments}`, { managedObject: line, roles: [{ name: "Reader" }] })).id;
  await get(assignments, "/user/inventoryroles", "/user/inventoryroles/{id}", "/user/roles", "/user/currentUser");
  await call(`DELETE ${assignments}/{id}`);
  await get("/user/{tenantId}/userByName/{username}", "/user/{tenantId}/groupByName/{groupName}");
  await life(users, { userName: "ann", email: "ann@factory.example" }, { enabled: false }, { key: "userId" });

  const [category, option] = ["/tenant/options/{category}", "/tenant/options/{category}/{key}"];
  Object.assign(values, { category: "a", key: "b", id: tenant.state.applications[0].id, name: "maintenance" });
  await call("POST /tenant/options", { category: "a", key: "b", value: "1" });
  await call(`PUT ${category}`, { b: "2" });
  await call(`PUT ${option}`, { value: "3" });
  await get("/tenant/currentTenant", "/tenant/options", category, option);
  await call(`DELETE ${option}`);
  await get(...["", "/{id}", "ByName/{name}", "ByUser/{username}"].map((part) => `/application/applications${part}`));

  Object.assign(values, { assetId: line, identifier: "c8y_DeviceGroup" });
  const assets = ["", "/count", "/{assetId}", "/{assetId}/subAssets", "/{assetId}/linkedSeries"];
  await get(...assets.map((part) => `/service/dtm/assets${part}`));
  await get("/service/dtm/definitions/assets", "/service/dtm/definitions/assets/{identifier}");
  return answers;
}

/** Each way in which the answers differ from what the operations declare, by operation. */
function departures(answers, operations) {
  const found = {};
  for (const [key, { status, headers, body }] of answers) {
    const { answer, compile } = operations.get(key);
    const { content = {} } = answer(status) ?? {};
    if (status >= 300 || !answer(status)) found[key] = `status ${status}`;
    if (found[key] || typeof body === "string" || Object.keys(content).length === 0) continue;
    const type = headers.get("content-type").split(";")[0];
    const validate = content[type] && compile(content[type].schema);
    if (!validate) found[key] = `type ${type}`;
    else if (!validate(body)) {
      const problems = validate.errors.map(({ instancePath, message }) => `${instancePath} ${message}`);
      found[key] = [...new Set(problems.map((problem) => problem.replace(/\/\d+\b/g, "/*")))].join("; ");
    }
  }
  return found;
}

Deno.test("the simulated tenant serves each operation of the essentials as they describe it", async () => {
  const [answers, operations] = [await tour(), new Map(operationsOf(essentials))];
  assert.deepEqual([...answers.keys()].sort(), [...operations.keys()].sort());
  assert.deepEqual(departures(answers, operations), {});
});

testWith(officialDocuments, "the simulated tenant's answers fit the official schemas, but for known gaps", async () => {
  assert.deepEqual(departures(await tour(), official()), {
    // Real tenants have been seen to send these ids as numbers.
    "GET /devicecontrol/bulkoperations": "/bulkOperations/*/id must be string",
    "GET /devicecontrol/bulkoperations/{id}": "/id must be string",
    "POST /devicecontrol/bulkoperations": "/id must be string",
    "PUT /devicecontrol/bulkoperations/{id}": "/id must be string",
    // The schema gives this list the type of one of its items.
    "GET /user/{tenantId}/groups/{groupId}/roles": "/references must be object",
  });
});

testWith(officialDocuments, "the essentials have the official paths, query parameters and body types", () => {
  const operations = official();
  for (const [key, { query, bodyTypes }] of operationsOf(essentials)) {
    assert.ok(operations.has(key), key);
    assert.deepEqual(query, operations.get(key).query, key);
    assert.deepEqual(bodyTypes, operations.get(key).bodyTypes, key);
  }
});
