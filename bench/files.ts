/** Large files, each at a tenth of its size and whole: the peak of memory should be the same. Linux only. */
import { readFileSync } from "node:fs";
import { httpPeer, type Peer, stdioPeer } from "./peer.ts";
import { type BenchTenant, expect, printTable, serverFor, support, tenantProcess, timed } from "./rig.ts";

const MB = 2 ** 20;
const ARGS = ["--timeout", "600"];

type Case = [name: string, size: number, work: (peer: Peer, size: number) => Promise<unknown>];

async function execute(peer: Peer, code: string, expected: string): Promise<void> {
  const { text, isError } = await peer.call("execute", { code });
  expect(!isError && text.includes(expected), text);
}

const saveRows = (name: string) => (peer: Peer, size: number): Promise<void> =>
  execute(
    peer,
    `async function* rows() {
      for (let n = 0; n < ${size}; n++) {
        yield { time: new Date(17e11 + n * 6e4), device: "Pump " + n % 20, series: "T", value: Math.sin(n), unit: "°C" };
      }
    }
    await files.save("${name}", rows())`,
    `rows: ${size}`,
  );

const CASES: Case[] = [["Rows to CSV", 1e6, saveRows("a.csv")], ["Rows to XLSX", 1e6, saveRows("a.xlsx")]];

const peakMb = (pid: number | string): number =>
  Math.round(Number(/VmHWM:\s+(\d+)/.exec(readFileSync(`/proc/${pid}/status`, "utf8"))![1]) * 1024 / MB);

function peaks(pid: number): string {
  const children = readFileSync(`/proc/${pid}/task/${pid}/children`, "utf8").trim().split(" ");
  return `${peakMb(pid)} MB + ${Math.max(...children.map(peakMb))} MB`;
}

async function measure(
  tenant: BenchTenant,
  isStored: boolean,
  work: (peer: Peer) => Promise<unknown>,
): Promise<string> {
  using home = (await support("program")).scratch();
  await using server = isStored ? await serverFor(tenant, ARGS) : undefined;
  await using local = isStored ? undefined : await stdioPeer(tenant, ARGS, home.path);
  const peer = local ?? await httpPeer(`${server!.url}/mcp`, tenant.headers);
  const elapsedMs = await timed(() => work(peer));
  return `${(elapsedMs / 1000).toFixed(1)} s, ${peaks(local?.pid ?? server!.process.pid)}`;
}

export async function reportFiles(): Promise<void> {
  await using tenant = await tenantProcess({ devices: 10 });
  const rows = [["Job", "Files in", "Size", "A tenth", "Whole"]];
  for (const [name, size, work] of CASES) {
    for (const isStored of [false, true]) {
      const cells = [name, isStored ? "SQLite" : "A folder", size.toLocaleString("en")];
      for (const each of [size / 10, size]) cells.push(await measure(tenant, isStored, (peer) => work(peer, each)));
      rows.push(cells);
    }
  }
  printTable("Files: time, and the peak memory of the server + its sandbox", rows);
}
