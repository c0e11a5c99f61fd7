/** Each job at its usual size and at ten times that: time and memory should grow no faster than the job. */
import { type Peer, stdioPeer } from "./peer.ts";
import { type BenchTenant, expect, ms, printTable, support, tenantProcess, timed } from "./rig.ts";

type Job = [name: string, size: number, work: (peer: Peer, size: number) => Promise<unknown>];

async function execute(peer: Peer, code: string, expected: RegExp | string, more = {}): Promise<string> {
  const { text, isError } = await peer.call("execute", { code, ...more });
  expect(!isError && Boolean(text.match(expected)), text);
  return text;
}

const COUNT = (limit = "undefined"): string =>
  `let n = 0; for await (const _ of cumulocity.paginate({ path: "/inventory/managedObjects", query: { fragmentType: "c8y_IsDevice" }, limit: ${limit} })) n++; n`;

function jobsOn({ deviceIds }: BenchTenant): Job[] {
  const forEach = (size: number, body: string): string =>
    `for (const id of ${JSON.stringify(deviceIds.slice(0, size))}) { ${body} }`;
  const edits = (size: number): string =>
    forEach(
      size,
      `await cumulocity.request({ method: "PUT", path: "/inventory/managedObjects/" + id, body: { note: Math.random() } })`,
    );
  const done = (size: number): string => `${size.toLocaleString("en")} done`;
  return [
    [
      "A plan of edits: rehearse and show",
      500,
      (peer, size) => execute(peer, edits(size), /^NOT DONE/, { dryRun: true }),
    ],
    ["A plan of edits: rehearse, show, apply", 500, (peer, size) => execute(peer, edits(size), done(size))],
    ["That plan, and its undo", 500, async (peer, size) => {
      const [run] = /run_\w+/.exec(await execute(peer, edits(size), done(size)))!;
      await execute(peer, `await cumulocity.undo("${run}")`, done(size));
    }],
    ["GETs side by side", 900, (peer, size) => {
      const code = `const all = []; ${
        forEach(size, `all.push(cumulocity.request({ path: "/inventory/managedObjects/" + id }))`)
      } (await Promise.all(all)).length`;
      return execute(peer, code, `^${size}$`);
    }],
    ["`paginate`, objects", 2000, (peer, size) => execute(peer, COUNT(String(size)), `^${size}`)],
    ["A value that is cut and kept, rows", 20_000, (peer, size) => {
      return execute(peer, `Array.from({ length: ${size} }, (_, id) => ({ id, name: "Pump " + id }))`, /INCOMPLETE/);
    }],
    ["A script, lines", 2000, (peer, size) => execute(peer, `let n = 0;\n${"n += 1;\n".repeat(size)}n`, `^${size}$`)],
    ["A chart, points", 10_000, (peer, size) => {
      return execute(
        peer,
        `chart({ series: [{ points: Array.from({ length: ${size} }, (_, x) => [17e11 + x * 6e4, Math.sin(x / 99)]) }] }); 1`,
        /^1/,
      );
    }],
  ];
}

/** In a server of its own: the time, and the most memory that all its processes held. */
async function cost(
  tenant: BenchTenant,
  warmUp: (peer: Peer) => Promise<unknown>,
  work: (peer: Peer) => Promise<unknown>,
): Promise<[number, number]> {
  const { memoryOf } = await support("processes");
  await using peer = await stdioPeer(tenant);
  await warmUp(peer);
  const samples = [memoryOf(peer.pid)];
  const sampler = setInterval(() => samples.push(memoryOf(peer.pid)), 200);
  const elapsedMs = await timed(() => work(peer)).finally(() => clearInterval(sampler));
  return [elapsedMs, Math.max(...await Promise.all([...samples, memoryOf(peer.pid)]))];
}

export async function reportScale(): Promise<void> {
  const rows = [["Job", "Size", "Time", "Time at 10 × the size", "Memory", "Memory at 10 × the size"]];
  {
    await using tenant = await tenantProcess({ devices: 20_000 });
    for (const [name, size, work] of jobsOn(tenant)) {
      const costAt = (factor: number) =>
        cost(tenant, (peer) => work(peer, size / 5), (peer) => work(peer, size * factor));
      const [[time, memory], [largeTime, largeMemory]] = [await costAt(1), await costAt(10)];
      const ratios = [largeTime / time, largeMemory / memory].map((ratio) => `${ratio.toFixed(1)} ×`);
      rows.push([name, size.toLocaleString("en"), ms(time), ratios[0]!, `${memory.toFixed(0)} MB`, ratios[1]!]);
    }
  }
  printTable("Ten times the size", rows);

  await using slow = await tenantProcess({ devices: 100_000, latencyMs: 200 });
  const loop = `let n = 0;
    for (let currentPage = 1;; currentPage++) {
      const { managedObjects } = await cumulocity.request({ path: "/inventory/managedObjects", query: { fragmentType: "c8y_IsDevice", pageSize: 2000, currentPage } });
      if (managedObjects.length === 0) return n;
      n += managedObjects.length;
    }`;
  const costOf = (code: string) =>
    cost(slow, (peer) => execute(peer, "1", "1"), (peer) => execute(peer, code, /^100000$/));
  const [[looped], [paged, memory]] = [await costOf(loop), await costOf(COUNT())];
  printTable("100,000 objects at 200 ms a page", [
    ["Page by page", "`paginate`", "Memory of all processes"],
    [ms(looped), `${ms(paged)} (${(looped / paged).toFixed(1)} × as fast)`, `${memory.toFixed(0)} MB PSS`],
  ]);
}
