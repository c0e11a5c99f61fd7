/** One call at a time, through each interface, beside plain `fetch`. */
import { httpPeer, type Peer, stdioPeer } from "./peer.ts";
import {
  type BenchTenant,
  BUNDLE,
  expect,
  medians,
  ms,
  printTable,
  serverFor,
  startEach,
  support,
  tenantProcess,
  type Way,
} from "./rig.ts";

const PAGE = "/inventory/managedObjects?pageSize=2000";
const CENSUS = `async () => {
  const found = [];
  for (const [path, item] of Object.entries(coreSpec.paths)) {
    for (const [method, operation] of Object.entries(item)) if (/alarm/i.test(operation.summary ?? "")) found.push(method + " " + path);
  }
  return found.length > 3;
}`;
const QUESTIONS = [
  "open alarms of a pump",
  "reboot a gateway",
  "temperature readings last week",
  "devices in a group",
  "who deleted it",
];

const pathOf = (id: string): string => `/inventory/managedObjects/${id}`;
export const oneGet = (id: string): string =>
  `async () => (await cumulocity.request({ method: "GET", path: "${pathOf(id)}" })).id`;

export function checked(peer: Peer, tool: string, input: () => object, expected: string): () => Promise<void> {
  return async () => {
    const { value, text, isError } = await peer.call(tool, input());
    expect(!isError && value.includes(expected), text);
  };
}

function getter(
  base: string,
  headers: Record<string, string>,
): (path: string) => Promise<{ id: string; managedObjects: unknown[] }> {
  return async (path) => {
    const response = await fetch(base + path, { headers: { ...headers, accept: "application/json" } });
    expect(response.ok, `${path} gave ${response.status}`);
    return response.json();
  };
}

const above = ([floor, ...own]: number[]): string[] => own.map((each) => `${ms(each)} (floor + ${ms(each - floor!)})`);
const times = ([floor, ...own]: number[]): string[] =>
  own.map((each) => `${ms(each)} (${(each / floor!).toFixed(2)} × floor)`);

export const HEADING = [
  "Interface",
  "One GET",
  "50 GETs in a row",
  "2,000 objects to a count",
  "`query` over all paths",
];

/** The cases that any server with `query` and `execute` can run: a row for each peer. `rounds` is for the smallest. */
export async function commonCases(peers: Peer[], tenant: BenchTenant, rounds = 500): Promise<string[][]> {
  const get = getter(tenant.url, tenant.headers);
  const ids = tenant.deviceIds.slice(0, 50);
  const execute = (code: string, expected: string) =>
    peers.map((peer) => checked(peer, "execute", () => ({ code }), expected));
  const inRow = `async () => { let n = 0; for (const path of ${
    JSON.stringify(ids.map(pathOf))
  }) n += "id" in await cumulocity.request({ method: "GET", path }); return n }`;
  const count = `async () => (await cumulocity.request({ method: "GET", path: "${PAGE}" })).managedObjects.length`;
  const getAll = async (): Promise<void> => {
    for (const id of ids) await get(pathOf(id));
  };
  const few = Math.ceil(rounds / 15);
  const columns = [
    above(await medians(rounds, () => get(pathOf(ids[0]!)), ...execute(oneGet(ids[0]!), ids[0]!))),
    times(await medians(few, getAll, ...execute(inRow, "50"))),
    times(await medians(few, () => get(PAGE), ...execute(count, "2000"))),
    (await medians(few, ...peers.map((peer) => checked(peer, "query", () => ({ code: CENSUS }), "true")))).map(ms),
  ];
  return peers.map((_, index) => columns.map((column) => column[index]!));
}

async function withSearch(name: string, ways: Way[], peers: Peer[], tenant: BenchTenant): Promise<string[][]> {
  const rows = await commonCases(peers, tenant);
  const searches = await medians(
    100,
    ...peers.map((peer) => {
      let asked = 0;
      return checked(peer, "query", () => ({ search: QUESTIONS[asked++ % QUESTIONS.length] }), "Call:");
    }),
  );
  return rows.map((row, index) => [`${name}: ${ways[index]!.name}`, ...row, ms(searches[index]!)]);
}

/** The ways take turns over HTTP and stdio. The other interfaces are measured on the bundle. */
export async function reportLatency(ways: Way[]): Promise<void> {
  await using tenant = await tenantProcess({ devices: 2000, replay: true });
  await using stack = new AsyncDisposableStack();
  const servers = await startEach(stack, ways, (way) => serverFor(tenant, [], way));
  const server = servers[ways.indexOf(BUNDLE)]!;
  const overHttp = (era?: "legacy") =>
    Promise.all(servers.map(({ url }) => httpPeer(`${url}/mcp`, tenant.headers, era)));
  await using gateway = await serverFor(tenant, ["--oauth", "--rate-limit", "0"]);
  const { headers: token } = await (await support("oauth")).tokenFor(gateway.url, tenant.accounts.admin);
  const rows = [
    [...HEADING, "`search`"],
    ...await withSearch(
      "stdio",
      ways,
      await startEach(stack, ways, (way) => stdioPeer(tenant, [], undefined, way)),
      tenant,
    ),
    ...await withSearch("HTTP, 2026-07-28", ways, await overHttp(), tenant),
    ...await withSearch("HTTP, 2025-11-25", ways, await overHttp("legacy"), tenant),
    ...await withSearch("HTTP with OAuth", [BUNDLE], [await httpPeer(`${gateway.url}/mcp`, token)], tenant),
  ];
  printTable("Scripts", rows);

  const [id = ""] = tenant.deviceIds;
  const [get, rest] = [getter(tenant.url, tenant.headers), getter(`${gateway.url}/api`, token)];
  const catalog = await httpPeer(`${server.url}/mcp?tools=catalog`, tenant.headers);
  const { cli, scratch } = await support("program");
  using home = scratch();
  const run = (code: string) => async () =>
    expect((await cli(["run", "-e", code], { tenant, home: home.path, ...BUNDLE.options })).code === 0, code);
  const row = async (
    name: string,
    rounds: number,
    small: () => Promise<unknown>,
    large: () => Promise<unknown>,
  ): Promise<string[]> => [
    name,
    ...above(await medians(rounds, () => get(pathOf(id)), small)),
    ...times(await medians(Math.min(rounds, 15), () => get(PAGE), large)),
  ];
  printTable("Other interfaces", [
    ["Interface", "One GET", "2,000 objects"],
    await row("`/api` with OAuth", 500, () => rest(pathOf(id)), () => rest(PAGE)),
    await row(
      "Catalog tool (the page is cut and kept)",
      500,
      checked(catalog, "get_inventory_managedObjects_by_id", () => ({ params: { id } }), id),
      checked(catalog, "get_inventory_managedObjects", () => ({ query: { pageSize: 2000 } }), "managedObjects"),
    ),
    await row(
      "`mc8yp run`, start to exit",
      5,
      run(oneGet(id)),
      run(`(await cumulocity.request({ path: "${PAGE}" })).managedObjects.length`),
    ),
  ]);
}
