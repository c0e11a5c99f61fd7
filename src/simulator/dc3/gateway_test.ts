import assert from "node:assert/strict";
import { join } from "node:path";
import { Ajv } from "ajv";
import { DC3_DIR, dc3sOwnDocuments } from "../../../tests/support/dc3_documents.ts";
import { testWith } from "../../../tests/support/needs.ts";
import { dc3Documents, routesOf } from "./documents.ts";
import { startDc3 } from "./gateway.ts";

const withoutNulls = (key, value) => key && value === null ? undefined : value;

/** Calls every route with valid input, and gives each one's answer. */
async function callEveryRoute(dc3, generation) {
  const { user: name, password, principalId } = dc3.plant.accounts.admin;
  const send = (method, path, body, headers) =>
    fetch(`${dc3.url}/api/v3/${path}`, {
      method,
      headers: { "content-type": "application/json", ...headers },
      body: JSON.stringify(body, (_key, value) => typeof value === "bigint" ? String(value) : value),
    });
  const login = await send("POST", "auth/token/generate", {
    tenant: "default",
    name,
    password,
    salt: crypto.randomUUID(),
  });
  await login.text();
  const headers = { "x-auth-tenant": "default", "x-auth-login": name, cookie: login.headers.get("set-cookie") };
  const [device] = dc3.plant.devices;
  const point = dc3.plant.points[2];
  const answers = [];
  for (const route of routesOf(generation)) {
    const [, entity, action] = route.path.split("/");
    const row = action === "delete" ? dc3.plant.devices.at(-1) : (dc3.plant[`${entity}s`] ?? dc3.plant.alerts)[0];
    const query = new URLSearchParams({
      ...{
        id: row.id,
        version: row.version,
        source: "device",
        commandId: "first",
        command_id: "first",
        principal_id: principalId,
      },
      ...{ device_id: device.id, point_id: point.id, driver_id: device.driverId },
    });
    const fields = {
      ...row,
      deviceId: device.id,
      pointId: point.id,
      value: "5",
      commandId: "first",
      rangeKey: "today",
    };
    const body = route.body && (route.body === "id[]" ? [device.id] : { ...fields, confirmFlag: 0 });
    const response = await send(route.method, `${route.path}?${query}`, body, headers);
    const text = await response.text();
    assert.ok(response.ok, `${route.path}: ${text}`);
    const isJson = response.headers.get("content-type") === "application/json";
    if (response.status !== 204) {
      answers.push({ route, status: response.status, body: isJson ? JSON.parse(text, withoutNulls) : text });
    }
  }
  return answers;
}

function assertValid(answers, documentOf) {
  // DC3 itself sends ids as text, times without an offset and a byte as a number, whatever its documents say.
  const ajv = new Ajv({ strict: false, validateSchema: false, unicodeRegExp: false, logger: false, coerceTypes: true });
  for (const { route, status, body } of answers) {
    const [, service, path] = /^(\w+)(.*)/.exec(route.path);
    const { paths, components } = documentOf(service);
    const operation = paths[path][route.method.toLowerCase()];
    const [{ schema }] = Object.values(operation.responses[status].content);
    assert.ok(ajv.validate({ ...schema, components }, body), `${route.path}: ${ajv.errorsText()}`);
    assert.equal(operation["x-dc3-ai"].riskLevel, route.risk, route.path);
    assert.notDeepEqual(body?.data?.records ?? body?.items ?? body?.data, [], route.path);
  }
}

for (const generation of ["A", "B"]) {
  Deno.test(`the simulated DC3 of generation ${generation} answers as its own documents say`, async () => {
    await using dc3 = startDc3({ generation });
    const textOf = (service) => dc3Documents(generation).find(({ source }) => source === `${service}.json`).bytes;
    assertValid(await callEveryRoute(dc3, generation), (name) => JSON.parse(new TextDecoder().decode(textOf(name))));
  });
}

testWith(dc3sOwnDocuments, "the simulated DC3's answers and risks are those of DC3's own documents", async () => {
  await using dc3 = startDc3();
  const documentOf = (service) => JSON.parse(Deno.readTextFileSync(join(DC3_DIR, `${service}.json`)));
  // They also declare a point's history as texts, where DC3 sends rows.
  const answers = (await callEveryRoute(dc3, "A")).filter(({ route }) => !route.path.includes("list_history"));
  assertValid(answers, documentOf);
});
