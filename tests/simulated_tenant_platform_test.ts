import assert from "node:assert/strict";
import { basic, plainClient } from "../src/simulator/cumulocity/_test_client.ts";
import { startPlatform } from "../src/simulator/mod.ts";

const manifest = {
  name: "probe",
  requiredRoles: ["ROLE_ALARM_READ"],
  settings: [{ key: "mode", defaultValue: "safe" }, { key: "credentials.key", defaultValue: "secret" }],
};

async function start() {
  const platform = await startPlatform({ tenants: [{ devices: 5 }, { devices: 10 }], manifest });
  const as = (account, tenantId) => plainClient(platform.url, { authorization: basic(account, tenantId) });
  return { ...platform, as };
}

function serve(platform, handler) {
  const service = Deno.serve({ hostname: "127.0.0.1", port: 0, onListen() {} }, handler);
  platform.routeTo(`http://127.0.0.1:${service.addr.port}`);
  return service;
}

Deno.test("on the shared address the credential chooses the tenant", async () => {
  await using platform = await start();
  const [first, second] = platform.tenants.map(({ accounts }) => accounts.admin);
  const count = (...credential) =>
    platform.as(...credential)("GET /inventory/managedObjects/count?fragmentType=c8y_IsDevice");
  assert.deepEqual([(await count(first, "t100")).body, (await count(second, "t200")).body], ["5", "10"]);
  assert.deepEqual([(await count(first, "t200")).status, (await count(first)).status], [401, 401]);
  assert.deepEqual(platform.requests.map(({ tenantId }) => tenantId), ["t100", "t200", "t200", undefined]);
});

Deno.test("subscriptions come and go, each with a service user and settings of its own", async () => {
  await using platform = await start();
  const path = "/application/currentApplication";
  const bootstrap = platform.as(platform.bootstrap, "t100");
  const subscriptions = async () => (await bootstrap(`GET ${path}/subscriptions`)).body.users;
  const [, { tenant, name, password }] = await subscriptions();
  const service = platform.as({ user: name, password }, tenant);
  const admin = platform.as(platform.tenants[1].accounts.admin, "t200");

  await admin("PUT /tenant/options/probe/mode", { value: "bold" });
  assert.deepEqual((await service(`GET ${path}/settings`)).body, { mode: "bold", "credentials.key": "secret" });
  assert.equal((await bootstrap(`GET ${path}/settings`)).body.mode, "safe");
  assert.equal((await admin("GET /tenant/options/probe/credentials.key")).body.value, "<<Encrypted>>");
  assert.equal((await admin(`GET ${path}/settings`)).status, 403);
  assert.equal((await service(`GET ${path}/subscriptions`)).status, 403);
  assert.equal((await service("GET /alarm/alarms")).status, 200);
  assert.equal((await service("GET /event/events")).status, 403);

  platform.unsubscribe("t200");
  assert.deepEqual((await subscriptions()).map(({ tenant }) => tenant), ["t100"]);
  assert.equal((await service("GET /alarm/alarms")).status, 401);
  assert.equal((await admin("GET /service/probe/health")).status, 404);
  platform.subscribe("t200");
  assert.equal((await platform.as(platform.serviceUser("t200"), "t200")(`GET ${path}/settings`)).body.mode, "bold");
});

Deno.test("the proxy lets only known callers through, and gives cookie callers a dummy Basic header", async () => {
  await using platform = await start();
  await using _service = serve(
    platform,
    async (request) =>
      Response.json({ url: request.url, body: await request.text(), ...Object.fromEntries(request.headers) }),
  );
  const send = plainClient(platform.url, {});
  assert.equal((await send("POST /service/probe/mcp", {})).status, 401);

  const { user: username, password } = platform.tenants[1].accounts.reader;
  const form = new URLSearchParams({ grant_type: "PASSWORD", username, password });
  const cookies = (await send("POST /tenant/oauth?tenant_id=t200", form)).headers.getSetCookie()
    .map((cookie) => cookie.split(";")[0]);
  const cookie = cookies.join("; ");
  assert.equal((await send("POST /service/probe/mcp", {}, { cookie })).status, 401);
  const browser = { cookie, "x-xsrf-token": cookies[1].split("=")[1] };
  const seen = (await send("POST /service/probe/mcp?r=%2Fa", { n: 1 }, browser)).body;
  assert.match(seen.url, /^http:\/\/127\.0\.0\.1:\d+\/mcp\?r=%2Fa$/);
  assert.deepEqual(
    [seen.body, seen.cookie, seen["x-forwarded-prefix"], seen["x-forwarded-host"], atob(seen.authorization.slice(6))],
    ['{"n":1}', cookie, "/service/probe", new URL(platform.url).host, "t200/reader:<fake password>"],
  );
  const forwarded = { ...browser, authorization: seen.authorization };
  assert.equal((await send("GET /user/currentUser", undefined, forwarded)).status, 401);
});

Deno.test("the proxy streams an answer while the service is still writing it", async () => {
  await using platform = await start();
  const { readable, writable } = new TextEncoderStream();
  await using _service = serve(
    platform,
    () => new Response(readable, { headers: { "content-type": "text/event-stream" } }),
  );
  const writer = writable.getWriter();
  const written = writer.write("data: first\n\n");
  const authorization = basic(platform.tenants[0].accounts.nobody, "t100");
  const response = await fetch(`${platform.url}/service/probe/events`, { headers: { authorization } });
  const reader = response.body.pipeThrough(new TextDecoderStream()).getReader();
  assert.equal((await reader.read()).value, "data: first\n\n");
  await written;
  await writer.close();
  assert.equal((await reader.read()).done, true);
});
