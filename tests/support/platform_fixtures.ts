/**
 * Each platform's simulated server, and how to reach it. For the contract, a fixture also gives the source of three
 * calls on one collection: `list` it, and `rename` (medium risk) or `remove` (high risk) the `item` of that list.
 */
import { join } from "node:path";
import { dc3Documents, startDc3, startTenant } from "../../src/simulator/mod.ts";
import { ordersDocument, startOrdersApi, TOKENS } from "./orders_api.ts";
import { basic, scratch } from "./program.ts";

/** `files` are written to a folder that lasts as long as the server. */
function withFolder(server, files) {
  const folder = scratch();
  for (const { source, bytes } of files) Deno.writeFileSync(join(folder.path, source), bytes);
  return {
    server,
    folder: folder.path,
    async [Symbol.asyncDispose]() {
      await server.close();
      folder[Symbol.dispose]();
    },
  };
}

export async function cumulocityFixture() {
  const server = await startTenant();
  const { admin, reader } = server.accounts;
  const one = 'path: "/inventory/managedObjects/{id}", params: { id: item.id }';
  return {
    ...withFolder(server, []),
    args: [],
    env: { C8Y_HOST: server.url, C8Y_TENANT: server.tenantId, C8Y_USER: admin.user, C8Y_PASSWORD: admin.password },
    callers: [admin, reader].map((account) => ({ authorization: basic(account, server.tenantId) })),
    stranger: { authorization: basic({ ...admin, password: "wrong" }, server.tenantId) },
    secret: admin.password,
    client: "cumulocity",
    title: "Cumulocity",
    search: "list managed objects",
    operation: "GET /inventory/managedObjects",
    family: "core",
    nameField: "name",
    names: () => [...server.state.managedObjects.values()].filter((each) => each.c8y_IsDevice).map(({ name }) => name),
    list: '{ path: "/inventory/managedObjects", query: { fragmentType: "c8y_IsDevice", pageSize: 25 } }',
    rename: `{ method: "PUT", ${one}, body: { name } }`,
    remove: `{ method: "DELETE", ${one} }`,
    missing: '{ path: "/inventory/managedObjects/1" }',
    removal: "DELETE:/inventory/**",
  };
}

/** `documents` may be those of the other generation, or a folder. */
export function dc3Fixture({ generation = "A", documents = generation, devices = 130, account = "admin" } = {}) {
  const server = startDc3({ generation, devices });
  const { accounts } = server.plant;
  const fixture = withFolder(server, documents.length === 1 ? dc3Documents(documents) : []);
  const [method, version] = generation === "A" ? ["POST", ""] : ["DELETE", ", version: item.version"];
  return {
    ...fixture,
    args: ["--platform", "dc3", "--url", server.url, "--openapi", documents.length === 1 ? fixture.folder : documents],
    env: { DC3_TENANT: server.tenantId, DC3_USER: accounts[account].user, DC3_PASSWORD: accounts[account].password },
    callers: [accounts.admin, accounts.viewer].map((each) => ({ authorization: basic(each, server.tenantId) })),
    stranger: { authorization: basic({ ...accounts.admin, password: "wrong" }, server.tenantId) },
    secret: accounts.admin.password,
    client: "dc3",
    title: "DC3",
    search: "list devices",
    operation: "POST /api/v3/manager/device/list",
    family: "manager",
    nameField: "deviceName",
    names: () => server.plant.devices.map(({ deviceName }) => deviceName),
    list: '{ method: "POST", path: "/api/v3/manager/device/list" }',
    rename: '{ method: "POST", path: "/api/v3/manager/device/update", body: { ...item, deviceName: name } }',
    remove: `{ method: "${method}", path: "/api/v3/manager/device/delete", query: { id: item.id${version} } }`,
    missing: '{ path: "/api/v3/manager/device/get_by_id", query: { id: 1 } }',
    removal: `${method}:/api/v3/manager/*/delete`,
  };
}

export function openApiFixture({ document = ordersDocument(), open = false, path = "" } = {}) {
  const server = startOrdersApi({ open });
  const fixture = withFolder(server, [{
    source: "mes.json",
    bytes: new TextEncoder().encode(JSON.stringify(document)),
  }]);
  const one = 'path: "/orders/{id}", params: { id: item.id }';
  return {
    ...fixture,
    args: ["--platform", "openapi", "--url", server.url + path, "--openapi", join(fixture.folder, "mes.json")],
    env: open ? {} : { MC8YP_TOKEN: TOKENS.ada },
    callers: [{ authorization: `Bearer ${TOKENS.ada}` }, { "x-key": TOKENS.bob }],
    stranger: { authorization: "Bearer wrong" },
    secret: TOKENS.ada,
    client: "api",
    title: "API",
    search: "list production orders",
    operation: "GET /orders",
    family: "mes",
    nameField: "name",
    names: () => server.orders.map(({ name }) => name),
    list: '{ path: "/orders" }',
    rename: `{ method: "PATCH", ${one}, body: { name } }`,
    remove: `{ method: "DELETE", ${one} }`,
    missing: '{ path: "/orders/999" }',
    removal: "DELETE:/orders/**",
  };
}

export const FIXTURES = {
  cumulocity: cumulocityFixture,
  "dc3, generation A": dc3Fixture,
  "dc3, generation B": () => dc3Fixture({ generation: "B" }),
  openapi: openApiFixture,
};

/** The options of `connect`, `cli` and `startServer` for a fixture, with further flags. */
export const on = ({ args, env }, ...flags) => ({ args: [...args, ...flags], env });
