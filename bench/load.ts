/** Start-up, and many calls at once. */
import { checked, oneGet } from "./latency.ts";
import { httpPeer, stdioPeer } from "./peer.ts";
import { type BenchTenant, median, medians, ms, printTable, serverFor, support, tenantProcess, timed } from "./rig.ts";

const CLIENTS = 16;

/** Calls a second from 16 clients, after a warm-up of the same length. */
export async function throughput(url: string, tenant: BenchTenant, seconds = 8): Promise<number> {
  const calls = await Promise.all(
    tenant.deviceIds.slice(0, CLIENTS).map(async (id) => {
      return checked(await httpPeer(url, tenant.headers, "legacy"), "execute", () => ({ code: oneGet(id) }), id);
    }),
  );
  async function round(): Promise<number> {
    const end = performance.now() + seconds * 1000;
    let count = 0;
    const elapsedMs = await timed(() =>
      Promise.all(calls.map(async (call) => {
        for (; performance.now() < end; count++) await call();
      }))
    );
    return count / elapsedMs * 1000;
  }
  await round();
  return round();
}

export async function reportLoad(): Promise<void> {
  await using tenant = await tenantProcess({ devices: 100, replay: true });
  const { memoryOf, childrenOf } = await support("processes");
  using home = (await support("program")).scratch();
  const [id = ""] = tenant.deviceIds;

  const starts: [opened: number, answered: number][] = [];
  for (let round = 0; round < 9; round++) {
    const start = performance.now();
    await using peer = await stdioPeer(tenant, [], home.path);
    const opened = performance.now() - start;
    await checked(peer, "execute", () => ({ code: oneGet(id) }), id)();
    starts.push([opened, performance.now() - start]);
  }

  await using server = await serverFor(tenant);
  const samples: number[] = [];
  const sampler = setInterval(async () => samples.push(await memoryOf(server.process.pid)), 500);
  const rate = await throughput(`${server.url}/mcp`, tenant);
  clearInterval(sampler);
  const sandboxes = (await childrenOf(server.process.pid)).length;

  const peer = await httpPeer(`${server.url}/mcp`, tenant.headers);
  const quick = checked(peer, "execute", () => ({ code: oneGet(id) }), id);
  const [alone] = await medians(100, quick);
  const slow = Array.from(
    { length: CLIENTS },
    checked(peer, "execute", () => ({ code: "await new Promise((r) => setTimeout(r, 4000)); 1" }), "1"),
  );
  await new Promise((resolve) => setTimeout(resolve, 2000));
  const first = await timed(quick);
  const [beside] = await medians(100, quick);
  await Promise.all(slow);

  printTable("Start and load", [
    ["Work", "Result"],
    [
      "Start to `initialize`; to the first result",
      [0, 1].map((index) => ms(median(starts.map((start) => start[index]!)))).join("; "),
    ],
    ["16 HTTP clients of one account, one GET each", `${rate.toFixed(0)} calls/s`],
    [
      "Peak memory of all processes under that load",
      `${Math.max(...samples).toFixed(0)} MB PSS (${sandboxes} sandboxes)`,
    ],
    [
      "One GET beside 16 slow runs",
      `${ms(beside!)} (${(beside! / alone!).toFixed(2)} × alone); the first ${ms(first)}`,
    ],
  ]);
}
