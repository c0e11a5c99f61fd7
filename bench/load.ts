/** Many calls at once. */
import { checked, oneGet } from "./latency.ts";
import { httpPeer } from "./peer.ts";
import { type BenchTenant, median, medians, ms, printTable, type Program, serverFor, startEach } from "./rig.ts";
import { support, tenantProcess, timed, type Way } from "./rig.ts";

export type Call = () => Promise<void>;

export interface Load {
  rate: number;
  /** For each call, in the server and its sandboxes. */
  processorMs: number;
  peakMb: number;
}

const CLIENTS = 16;
const ROUNDS = 4;

/** One GET for each of these accounts' headers. */
export function callsOf(url: string, tenant: BenchTenant, accounts: Record<string, string>[]): Promise<Call[]> {
  return Promise.all(accounts.map(async (headers, index) => {
    const id = tenant.deviceIds[index % tenant.deviceIds.length]!;
    return checked(await httpPeer(url, headers, "legacy"), "execute", () => ({ code: oneGet(id) }), id);
  }));
}

export const oneAccount = (url: string, tenant: BenchTenant, clients = CLIENTS): Promise<Call[]> =>
  callsOf(url, tenant, Array(clients).fill(tenant.headers));

/** Each client calls again as soon as it has its answer. */
async function drive(clients: Call[], seconds: number): Promise<{ count: number; rate: number }> {
  const end = performance.now() + seconds * 1000;
  let count = 0;
  const elapsedMs = await timed(() =>
    Promise.all(clients.map(async (call) => {
      for (; performance.now() < end; count++) await call();
    }))
  );
  return { count, rate: count / elapsedMs * 1000 };
}

/** Calls a second from 16 clients, after a warm-up of the same length. */
export async function throughput(url: string, tenant: BenchTenant, seconds = 8): Promise<number> {
  const clients = await oneAccount(url, tenant);
  await drive(clients, seconds);
  return (await drive(clients, seconds)).rate;
}

export async function loadOn({ process: { pid } }: Program, clients: Call[], seconds: number): Promise<Load> {
  const { memoryOf, processorMsOf } = await support("processes");
  const before = await processorMsOf(pid);
  const samples: Promise<number>[] = [];
  const sampler = setInterval(() => samples.push(memoryOf(pid)), 400);
  const { count, rate } = await drive(clients, seconds).finally(() => clearInterval(sampler));
  const processorMs = (await processorMsOf(pid) - before) / count;
  return { rate, processorMs, peakMb: Math.max(...await Promise.all(samples)) };
}

/** One GET alone, the first beside 16 slow runs, and those that follow. */
async function besideSlowRuns(server: Program, tenant: BenchTenant): Promise<string> {
  const [quick] = await oneAccount(`${server.url}/mcp`, tenant, 1) as [Call];
  const peer = await httpPeer(`${server.url}/mcp`, tenant.headers);
  const [alone] = await medians(100, quick);
  const slow = Array.from(
    { length: CLIENTS },
    checked(peer, "execute", () => ({ code: "await new Promise((r) => setTimeout(r, 3000)); 1" }), "1"),
  );
  await new Promise((resolve) => setTimeout(resolve, 2000));
  const first = await timed(quick);
  const [beside] = await medians(100, quick);
  await Promise.all(slow);
  return `${ms(beside!)} (${(beside! / alone!).toFixed(2)} × alone); the first ${ms(first)}`;
}

export async function reportLoad(ways: Way[], seconds: number): Promise<void> {
  await using tenant = await tenantProcess({ devices: 100, replay: true });
  const rows = [];
  // Alone, since processes that run side by side share their program's pages, and so look smaller.
  for (const way of ways) {
    await using server = await serverFor(tenant, [], way);
    const { peakMb } = await loadOn(server, await oneAccount(`${server.url}/mcp`, tenant), 1.5 * seconds);
    rows.push([way.name, `${peakMb.toFixed(0)} MB PSS`, await besideSlowRuns(server, tenant)]);
  }

  await using stack = new AsyncDisposableStack();
  const servers = await startEach(stack, ways, (way) => serverFor(tenant, [], way));
  const clients = await Promise.all(servers.map(({ url }) => oneAccount(`${url}/mcp`, tenant)));
  const loads = servers.map((): Load[] => []);
  for (const each of clients) await drive(each, seconds);
  for (let round = 0; round < ROUNDS; round++) {
    for (const [index, server] of servers.entries()) {
      await drive(clients[index]!, 0.3);
      loads[index]!.push(await loadOn(server, clients[index]!, seconds / ROUNDS));
    }
  }
  printTable("16 HTTP clients of one account", [
    ["Started as", "Peak memory", "One GET beside 16 slow runs", "Rate", "Processor time for a call"],
    ...rows.map((row, index) => [
      ...row,
      `${median(loads[index]!.map(({ rate }) => rate)).toFixed(0)} calls/s`,
      ms(median(loads[index]!.map(({ processorMs }) => processorMs))),
    ]),
  ]);
}
