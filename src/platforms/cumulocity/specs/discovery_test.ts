import assert from "node:assert/strict";
import { connect, platform } from "../_testing.ts";

const get = { get: { summary: "Read", responses: { 200: { description: "OK" } } } };
const documentWith = (paths, more) => ({
  openapi: "3.0.3",
  paths: Object.fromEntries(paths.map((path) => [path, get])),
  ...more,
});
const pathsByFamily = ({ documents }) =>
  Object.fromEntries(documents.map(({ family, spec }) => [family, Object.keys(spec.paths)]));

Deno.test("the last of many services is found in small pages, and a dropped page is a problem for that try only", async () => {
  const manifest = { description: "x".repeat(9000) };
  await using plant = await connect({
    applications: [
      ...Array.from({ length: 300 }, (_, index) => ({ name: `web${index}`, type: "HOSTED", manifest })),
      ...Array.from({ length: 129 }, (_, index) => ({ name: `service${index}`, manifest })),
      { name: "last", document: documentWith(["/things"]) },
    ],
  });
  let isDropping = false;
  plant.tenant.intercept(async (request, next) => {
    const response = await next();
    const isDropped = (await response.clone().bytes()).length > 2 ** 20 ||
      (isDropping && request.url.includes("currentPage=3"));
    return isDropped ? new Response('{"applications":[{"na') : response;
  });
  isDropping = true;
  const partial = await platform.discover(plant.gate.fetch);
  assert.deepEqual(Object.keys(pathsByFamily(partial)), ["maintenance"]);
  assert.match(partial.problems.join(), /Cannot list all/);
  isDropping = false;
  const whole = await platform.discover(plant.gate.fetch);
  assert.deepEqual([pathsByFamily(whole).last, whole.problems], [["/service/last/things"], []]);
});

Deno.test("paths stay inside their service, a bad service spoils no other, and dtm and this server are skipped", async () => {
  const document = documentWith(["/a"]);
  const yaml = "\uFEFFopenapi: 3.0.3\r\npaths:\r\n  /a:\r\n    get: {summary: Read}\r\n";
  await using plant = await connect({
    applications: [
      { name: "order-service", contextPath: "orders", document: documentWith(["/a", "/service/orders/b"]) },
      { name: "based", document: documentWith(["/a"], { servers: [{ url: "http://localhost:8080/api/" }] }) },
      { name: "sly", document: documentWith(["/../../user/x", "/%2e%2e/x", "/service/dtm/assets"]) },
      { name: "listed", openApiSpec: [{ label: "API", path: "/docs/api.yaml" }], handler: () => new Response(yaml) },
      { name: "escaping", openApiSpec: "../../tenant/currentTenant" },
      { name: "stopped", openApiSpec: "openapi.json" },
      { name: "garbled", openApiSpec: "openapi.json", handler: () => new Response("<html>") },
      ...["mc8yp-server", "core"].map((name) => ({ name, document })),
    ],
  });
  const found = await platform.discover(plant.gate.fetch);
  const { maintenance: _, ...paths } = pathsByFamily(found);
  assert.deepEqual(paths, {
    orders: ["/service/orders/a", "/service/orders/b"],
    based: ["/service/based/api/a"],
    sly: ["/service/sly/service/dtm/assets"],
    listed: ["/service/listed/a"],
  });
  assert.deepEqual(found.documents.find(({ family }) => family === "orders").aliases, ["order-service"]);
  assert.deepEqual(found.problems.map((problem) => /"(\w+)"/.exec(problem)[1]).sort(), [
    "escaping",
    "garbled",
    "stopped",
  ]);
});

Deno.test("a user who may not list applications falls back on the tenant's subscriptions", async () => {
  await using plant = await connect({ as: "siteUser" });
  const subscription = { application: plant.tenant.state.applications.find(({ name }) => name === "maintenance") };
  plant.tenant.intercept((request, next) =>
    request.url.endsWith("/currentTenant")
      ? Response.json({ name: "t100", applications: { references: [subscription] } })
      : next()
  );
  const found = await platform.discover(plant.gate.fetch);
  assert.deepEqual([Object.keys(pathsByFamily(found)), found.problems], [["maintenance"], []]);
});
