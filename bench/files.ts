/** Large files, each at a tenth of its size and whole: the peak of memory should be the same. Linux only. */
import { randomBytes } from "node:crypto";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { httpPeer, type Peer, stdioPeer } from "./peer.ts";
import { type BenchTenant, expect, printTable, serverFor, support, tenantProcess, timed } from "./rig.ts";

const MB = 2 ** 20;
const ARGS = ["--timeout", "600", "--pre-approve", "POST:/inventory/binaries"];

type Case = [name: string, size: number, work: (place: Place, size: number) => Promise<unknown>];

interface Place {
  peer: Peer;
  put(name: string, content: ReadableStream<Uint8Array>): Promise<unknown>;
}

async function execute(peer: Peer, code: string, expected: string): Promise<void> {
  const { text, isError } = await peer.call("execute", { code });
  expect(!isError && text.includes(expected), text);
}

const saveRows = (name: string) => ({ peer }: Place, size: number): Promise<void> =>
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

const noise = new Uint8Array(randomBytes(MB));
const megabytes = (count: number): ReadableStream<Uint8Array> => ReadableStream.from(Array(count).fill(noise));
let receivedBytes = 0;

const CASES: Case[] = [
  ["Rows to CSV", 1e6, saveRows("a.csv")],
  ["Rows to XLSX", 1e6, saveRows("a.xlsx")],
  ["MB put there, then sent to the tenant", 500, async ({ peer, put }, size) => {
    await put("a.bin", megabytes(size));
    receivedBytes = 0;
    const code =
      'await cumulocity.request({ method: "POST", path: "/inventory/binaries", body: { file: files.ref("a.bin") } })';
    await execute(peer, code, "1 done");
    expect(Math.floor(receivedBytes / MB) === size, `${receivedBytes} bytes arrived`);
  }],
  ["MB downloaded", 500, ({ peer }, size) => {
    return execute(
      peer,
      `await cumulocity.request({ path: "/inventory/binaries/${size}", saveAs: "a.bin" })`,
      `bytes: ${size * MB}`,
    );
  }],
];

/** The simulator would hold a whole file in memory, so this stands before it. A binary's id is its size. */
function withStreamedBinaries({ url }: BenchTenant): Deno.HttpServer<Deno.NetAddr> {
  return Deno.serve({ hostname: "127.0.0.1", port: 0, onListen() {} }, async (request) => {
    const { pathname, search } = new URL(request.url);
    if (!pathname.startsWith("/inventory/binaries")) return fetch(url + pathname + search, request);
    if (request.method === "GET") return new Response(megabytes(Number(pathname.split("/").at(-1))));
    for await (const chunk of request.body!) receivedBytes += chunk.length;
    return Response.json({ id: "1" }, { status: 201 });
  });
}

const peakMb = (pid: number | string): number =>
  Math.round(Number(/VmHWM:\s+(\d+)/.exec(readFileSync(`/proc/${pid}/status`, "utf8"))![1]) * 1024 / MB);

function peaks(pid: number): string {
  const children = readFileSync(`/proc/${pid}/task/${pid}/children`, "utf8").trim().split(" ");
  return `${peakMb(pid)} MB + ${Math.max(...children.map(peakMb))} MB`;
}

async function measure(
  tenant: BenchTenant,
  isStored: boolean,
  work: (place: Place) => Promise<unknown>,
): Promise<string> {
  using home = (await support("program")).scratch();
  await using server = isStored ? await serverFor(tenant, ARGS) : undefined;
  await using local = isStored ? undefined : await stdioPeer(tenant, [...ARGS, "--files", home.path]);
  const peer = local ?? await httpPeer(`${server!.url}/mcp`, tenant.headers);
  const put: Place["put"] = (name, body) =>
    server
      ? fetch(`${server.url}/files/${name}`, { method: "PUT", headers: tenant.headers, body }).then((answer) =>
        answer.text()
      )
      : Deno.writeFile(join(home.path, name), body);
  const elapsedMs = await timed(() => work({ peer, put }));
  return `${(elapsedMs / 1000).toFixed(1)} s, ${peaks(local?.pid ?? server!.process.pid)}`;
}

export async function reportFiles(): Promise<void> {
  await using simulated = await tenantProcess({ devices: 10 });
  await using front = withStreamedBinaries(simulated);
  const tenant = { ...simulated, url: `http://127.0.0.1:${front.addr.port}` };
  const rows = [["Job", "Files in", "Size", "A tenth", "Whole"]];
  for (const [name, size, work] of CASES) {
    for (const isStored of [false, true]) {
      const cells = [name, isStored ? "SQLite" : "A folder", size.toLocaleString("en")];
      for (const each of [size / 10, size]) cells.push(await measure(tenant, isStored, (place) => work(place, each)));
      rows.push(cells);
    }
  }
  printTable("Files: time, and the peak memory of the server + its sandbox", rows);
}
