import assert from "node:assert/strict";
import { startTenant } from "../src/simulator/mod.ts";
import { approve, connect } from "./support/agent.ts";

const BLOCKED = /^Request blocked by MCP connection policy\./;
const APPLICATIONS = "/application/applications";

const documentOf = (path, summary) => ({
  openapi: "3.0.3",
  info: { title: summary, version: "1" },
  paths: { [path]: { get: { summary, responses: { 200: { description: "Found" } } } } },
});
const handler = (request) => Response.json({ served: new URL(request.url).pathname });
const service = (name, path, summary) => ({ name, handler, document: documentOf(path, summary) });
const get = (agent, path) => agent.execute(`return await cumulocity.request({ path: "${path}" })`);
const serviceNames = (agent) => agent.value("return Object.keys(serviceSpecs)", "query");
const listings = (tenant) => tenant.requests.filter(({ path }) => path === APPLICATIONS);

Deno.test("the tenant's own services", async (t) => {
  const documents = {
    "/meters.json": documentOf("/meters", "List heat meters"),
    "/tariffs.json": documentOf("/tariffs", "List tariffs"),
  };
  await using tenant = await startTenant({
    applications: [
      { ...service("billing-service", "/invoices", "List unpaid invoices"), contextPath: "billing" },
      {
        name: "energy",
        openApiSpec: Object.keys(documents).map((path) => ({ label: path, path })),
        handler: (request) => Response.json(documents[new URL(request.url).pathname]),
      },
      { name: "doors-service", contextPath: "doors", handler },
    ],
  });
  await using agent = await connect({ tenant, transport: "http" });
  const connectWith = (search) => connect({ tenant, url: `${agent.server.url}/mcp`, search });

  await t.step("a connection that has disabled one does not hide it from the others", async () => {
    await using narrow = await connectWith("?openapi-disabled=billing");
    for (let times = 0; times < 3; times++) await serviceNames(narrow);
    assert.ok((await serviceNames(agent)).includes("billing"));
  });

  await t.step("are found by search and describe, and called through the gate", async () => {
    const { text } = await agent.call("query", { search: "unpaid invoices" });
    assert.match(text, /^GET \/service\/billing\/invoices: List unpaid invoices/);
    const described = await agent.value('return describe("GET /service/billing/invoices")', "query");
    assert.deepEqual(await agent.value(`return ${/^Call: (.*)/m.exec(described)[1]}`), { served: "/invoices" });
    const write = await agent.execute(
      'await cumulocity.request({ method: "POST", path: "/service/maintenance/workOrders", body: { task: "Oil" } })',
    );
    assert.ok(write.plan, write.all);
    assert.ok(tenant.requests.every(({ method }) => method === "GET"));
  });

  await t.step("answer a held write as they declare", async () => {
    const schema = { type: "object", properties: { id: { type: "integer" }, number: { type: "integer" } } };
    const post = { responses: { 201: { description: "Made", content: { "application/json": { schema } } } } };
    const bodies = [];
    await using own = await startTenant({
      applications: [{
        name: "tickets",
        document: { ...documentOf("/tickets"), paths: { "/tickets": { post } } },
        handler: async (request) => (bodies.push(await request.json()), Response.json({ id: 3, number: 4 })),
      }],
    });
    await using asked = await connect({ tenant: own, elicit: approve });
    const { all } = await asked.execute(
      `const open = (body) => cumulocity.request({ method: "POST", path: "/service/tickets/tickets", body });
      const first = await open({}); await open({ parent: first.id, after: first.number })`,
    );
    assert.deepEqual(bodies, [{}, { parent: 3, after: 4 }], all);
  });

  await t.step("show each of their documents in serviceSpecs and in search", async () => {
    const paths = await agent.value(
      "return Object.entries(serviceSpecs).map(([name, spec]) => [name, Object.keys(spec.paths)[0]])",
      "query",
    );
    assert.deepEqual(Object.fromEntries(paths), {
      "maintenance": "/service/maintenance/workOrders",
      "billing": "/service/billing/invoices",
      "energy": "/service/energy/meters",
      "energy/2": "/service/energy/tariffs",
    });
    assert.match((await agent.call("query", { search: "heat meters" })).text, /^GET \/service\/energy\/meters/);
    assert.match((await agent.call("query", { search: "tariffs" })).text, /^GET \/service\/energy\/tariffs/);
  });

  await t.step("are remembered until a refresh", async () => {
    const earlier = listings(tenant).length;
    tenant.addApplication(service("weather", "/forecasts", "List forecasts"));
    assert.ok(!(await serviceNames(agent)).includes("weather"));
    assert.equal(listings(tenant).length, earlier);
    const names = await agent.value("return refreshServices()", "query");
    assert.deepEqual(names, ["maintenance", "billing", "energy", "weather"]);
    assert.match((await agent.call("query", { search: "forecasts" })).text, /^GET \/service\/weather\/forecasts/);
  });

  await t.step("keep their document while they are down, and are not asked again on every call", async () => {
    tenant.state.services.delete("weather");
    assert.match((await agent.query("return refreshServices()")).all, /may be missing.*"weather"/);
    assert.ok((await serviceNames(agent)).includes("weather"));
    const earlier = listings(tenant).length;
    await serviceNames(agent);
    assert.equal(listings(tenant).length, earlier);
  });

  for (const suffix of ["-service", ""]) {
    await t.step(`-d takes their ${suffix ? "name" : "context path"}, with or without a document`, async () => {
      await using narrow = await connect({ tenant, args: ["-d", `billing${suffix}`, "-d", `doors${suffix}`] });
      for (const name of ["billing", "billing-service", "doors", "doors-service"]) {
        assert.match((await get(narrow, `/service/${name}/secret`)).text, BLOCKED, name);
      }
      assert.ok(!tenant.requests.some(({ path }) => path.endsWith("/secret")));
      assert.equal((await get(narrow, "/service/maintenance/workOrders")).isError, false);
    });
  }
});

Deno.test("discovery among hundreds of applications uses small pages, and gets over a dropped one", async () => {
  const manifest = { description: "x".repeat(10_000) };
  const many = (length, type) => Array.from({ length }, (_, n) => ({ name: `${type}-${n}`, type, manifest }));
  await using tenant = await startTenant({
    applications: [...many(300, "HOSTED"), ...many(129, "MICROSERVICE"), {
      ...service("last-service", "/parcels", "List parcels"),
      contextPath: "last",
    }],
  });
  let dropsLeft = 1;
  tenant.intercept(async (request, next) => {
    const response = await next();
    const body = await response.bytes();
    const isDropped = body.length > 1e6 || (request.url.includes("currentPage=2") && dropsLeft-- > 0);
    return new Response(isDropped ? body.slice(0, 1000) : body, response);
  });
  await using agent = await connect({ tenant });

  const first = await agent.query("return Object.keys(serviceSpecs)");
  assert.deepEqual(JSON.parse(first.text), ["maintenance"]);
  assert.match(first.all, /services may be missing/);
  assert.equal((await get(agent, "/alarm/alarms/count")).text, String(tenant.state.alarms.length));
  assert.deepEqual(await serviceNames(agent), ["maintenance", "last"]);
  for (const { query } of listings(tenant)) {
    assert.ok(query.get("type") === "MICROSERVICE" && Number(query.get("pageSize")) <= 100);
  }

  dropsLeft = Infinity;
  await using partly = await connect({ tenant, args: ["-r", "/service/last-service/pay/**"] });
  assert.match((await get(partly, "/service/last/pay/1")).text, /^Request blocked.*\n.*may be another name for it/);
});

Deno.test("a stalled discovery does not hold up the core API", async () => {
  await using tenant = await startTenant();
  const stall = Promise.withResolvers();
  tenant.intercept((request, next) => request.url.includes(APPLICATIONS) ? stall.promise.then(next) : next());
  await using agent = await connect({ tenant });

  const found = await agent.call("query", { search: "active alarms" });
  assert.match(found.text, /^GET \/alarm\/alarms:/);
  assert.doesNotMatch(found.all, /may be missing/);
  assert.equal((await get(agent, "/alarm/alarms/count")).text, String(tenant.state.alarms.length));
  assert.equal(listings(tenant).length, 1);
  stall.resolve();
  assert.deepEqual(await serviceNames(agent), ["maintenance"]);
});

Deno.test("a disabled service stays blocked under its other name when the services cannot be listed", async () => {
  const applications = [{ name: "billing-service", contextPath: "billing", handler: () => Response.json("reached") }];
  await using tenant = await startTenant({ applications });
  await using agent = await connect({ tenant, args: ["-d", "billing-service", "-r", "/application/**"] });
  const { text } = await agent.execute(`cumulocity.request({ path: "/service/billing/x" })`);
  assert.match(text, /^Request blocked.*\n.*may be another name for it/);
  assert.equal(await agent.value(`return typeof await cumulocity.request({ path: "/service/dtm/assets" })`), "object");

  await using ruled = await connect({
    tenant,
    args: ["-r", "GET:/service/billing-service/pay/**", "-r", "/application/**"],
  });
  const read = async (path) => (await ruled.execute(`cumulocity.request({ path: "${path}" })`)).text;
  assert.match(await read("/service/billing/pay/1"), /^Request blocked.*\n.*may be another name for it/);
  assert.equal(await read("/service/billing/other"), "reached");
});

for (const first of ["admin", "reader"]) {
  Deno.test(`each account sees the services' documents that it may read (${first} asks first)`, async () => {
    const document = documentOf("/salaries", "List salaries");
    const handler = (_request, { user }) =>
      user === "admin" ? Response.json(document) : new Response(null, { status: 403 });
    await using tenant = await startTenant({ applications: [{ name: "payroll", openApiSpec: "/api.json", handler }] });
    await using admin = await connect({ tenant, transport: "http" });
    await using reader = await connect({ tenant, account: tenant.accounts.reader, url: `${admin.server.url}/mcp` });
    for (const agent of first === "admin" ? [admin, reader] : [reader, admin]) {
      assert.equal((await serviceNames(agent)).includes("payroll"), agent === admin);
    }
  });
}
