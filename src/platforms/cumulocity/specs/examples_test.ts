/** The calls that `describe` prints. */
import assert from "node:assert/strict";
import { isJsonType, mediaTypeOf } from "../../../core/mod.ts";
import { prepare } from "../../../gate/mod.ts";
import { encodeCall } from "../../../sandbox/guest/encode.ts";
import { officialDocuments, OPENAPI_DIR, testWith } from "../../../../tests/support/needs.ts";
import { catalog as essentials, connect, platform } from "../_testing.ts";
import { cumulocityPlatform } from "../mod.ts";
import { SPECS } from "./snapshots.ts";

const AsyncFunction = (async () => {}).constructor;
const officialCatalog = async (spec) =>
  (await cumulocityPlatform({ snapshots: { spec, folder: OPENAPI_DIR, cache: "", download: false } }).catalog())
    .catalog;

/** The printed call as the sandbox would pass it on. `fill` gives the value of each `<placeholder>`. */
async function printedCall(catalog, operation, fill) {
  const text = /^Call: (.*)/m.exec(await catalog.describe(operation, { risk: "low", allowed: true }))[1];
  let hour = 0;
  const time = () => `2099-01-01T0${hour++}:00:00Z`;
  const source = text.replace(
    /<([^<>]+)>/g,
    (_, name) => /time|date/i.test(name) ? time() : name.includes("|") ? name.split("|")[0] : fill(name),
  );
  const client = {
    request: (call) => call,
    paginate: ({ limit: _, ...call }) => ({ toArray: () => call }),
    filter: (texts, ...values) => String.raw(texts, ...values.map(platform.quote)),
  };
  const call = await new AsyncFunction("cumulocity", `return ${source}`)(client);
  return encodeCall(call, Object.keys(call), "request");
}

/** A tenant that has one of everything, and the values that name those things in a call to `operation`. */
async function furnished({ key, path }) {
  const plant = await connect({ devices: 10, operationDelayMs: Infinity, firmwareRepository: true });
  const { state, accounts } = plant.tenant;
  const [gateway, device, , , , stranger] = plant.devices.map(({ id }) => id);
  const site = accounts.siteUser.siteId;
  const [event, binary] = [state.events[0].id, state.files.keys().next().value];
  if (!key.startsWith("POST")) state.files.set(event, state.files.get(binary));
  for (const kind of ["childAssets", "childAdditions"]) state.hierarchy.link(gateway, kind, device);
  state.operations.push({ id: "1", deviceId: device, status: "PENDING", creationTime: "2026-01-01T00:00:00Z" });
  const bulk = { id: 1, status: "ACTIVE", creationRamp: 1, operationPrototype: {}, deviceIds: [] };
  state.bulkOperations.push({ ...bulk, startDate: "2099-01-01" });
  state.auditRecords.push({ id: "1", type: "Alarm", time: "2026-01-01T00:00:00Z" });
  Object.assign(state.users.get("site-user"), { groups: [2], roles: ["ROLE_ALARM_READ"] });

  const idByArea = {
    "/inventory/binaries": binary,
    "/inventory": gateway,
    "/identity": gateway,
    "/alarm": state.alarms[0].id,
    "/event": event,
    "/application": state.applications[0].id,
    "": "1",
  };
  const isNew = key.startsWith("POST") && !key.endsWith("search");
  const values = {
    id: Object.entries(idByArea).find(([area]) => path.startsWith(area))[1],
    deviceId: device,
    childId: isNew ? stranger : device,
    groupId: path.startsWith("/user") ? "2" : site,
    assetId: site,
    managedObject: gateway,
    tenantId: "t100",
    userId: isNew ? "nobody" : "site-user",
    username: "admin",
    groupName: "admins",
    roleId: isNew ? "ROLE_ALARM_ADMIN" : "ROLE_ALARM_READ",
    self: path.endsWith("/roles") ? "/user/roles/ROLE_ALARM_ADMIN" : "/user/t100/users/nobody",
    category: "access.control",
    key: "allow.origin",
    identifier: "c8y_DeviceGroup",
    ...!isNew && { "type": "c8y_Serial", "externalId": "GW-100001", "serial number": "GW-100001" },
  };
  return { plant, fill: (name) => values[name] ?? "maintenance" };
}

async function runAll(catalog) {
  const failures = {};
  for (const { key } of essentials.operations) {
    const operation = catalog.find(key);
    const { plant, fill } = await furnished(operation);
    await using _ = plant;
    const call = await printedCall(catalog, operation, fill);
    const { request } = prepare(platform, catalog, call);
    await plant.send(request).catch(({ message }) => /--allow-secrets/.test(message) || (failures[key] = message));
    if (call.body?.text.includes("maintenance") && key.includes("binaries")) {
      const stored = plant.tenant.state.files.values().map(({ bytes }) => new TextDecoder().decode(bytes));
      assert.ok(stored.some((text) => text === "maintenance"), `${key} did not store the file itself`);
    }
  }
  assert.deepEqual(failures, {});
}

Deno.test("the tenant takes each call that is printed from the essentials", () => runAll(essentials));

testWith(officialDocuments, "it takes the same calls as the official documents print them", async () => {
  await runAll(await officialCatalog());
});

testWith(officialDocuments, "each printed call passes our checks, with media types that it declares", async () => {
  const wrong = new Set();
  for (const spec of SPECS) {
    const catalog = await officialCatalog(spec);
    for (const operation of catalog.operations) {
      const { key, requestTypes, responseTypes } = operation;
      try {
        const { request } = prepare(platform, catalog, await printedCall(catalog, operation, () => "1"));
        platform.check(request, operation);
        const fits = (types, type) =>
          types.some((declared) => mediaTypeOf(declared) === type || isJsonType(declared) && isJsonType(type));
        const sent = request.body?.kind === "form"
          ? "multipart/form-data"
          : mediaTypeOf(request.headers["content-type"]);
        assert.ok(!request.body || fits(requestTypes, sent), `sends ${sent}, not ${requestTypes}`);
        const offered = responseTypes.flatMap((types) => types.split(","));
        const { accept } = request.headers;
        const isAccepted = accept.split(",").some((type) =>
          mediaTypeOf(type) === "*/*" || fits(offered, mediaTypeOf(type))
        );
        assert.ok(offered.length === 0 || offered.includes("*/*") || isAccepted, `accepts ${accept}, not ${offered}`);
      } catch (error) {
        wrong.add(`${key}: ${error.message}`);
      }
    }
  }
  assert.deepEqual([...wrong], []);
});

Deno.test("media types that select what a call does need no document", () => {
  const headersOf = (call) => prepare(platform, essentials, encodeCall(call, Object.keys(call), "request")).request;
  const version = headersOf({ path: "/application/applications/1/versions", query: { tag: "latest" } });
  assert.equal(version.headers.accept, "application/vnd.com.nsn.cumulocity.applicationVersion+json");
  const token = headersOf({ method: "POST", path: "/tenant/oauth/token", body: { username: "a&b" } });
  assert.deepEqual([token.headers["content-type"], token.body.text], [
    "application/x-www-form-urlencoded",
    "username=a%26b",
  ]);
  const enrolment = headersOf({ method: "POST", path: "/.well-known/est/simpleenroll", body: "MIIB" });
  assert.equal(enrolment.headers["content-type"], "application/pkcs10");
});
