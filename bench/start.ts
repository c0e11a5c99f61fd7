/** A stdio server: how soon it answers, and what it costs while nobody calls. */
import { setTimeout as delay } from "node:timers/promises";
import { checked, oneGet } from "./latency.ts";
import { type Peer, stdioPeer } from "./peer.ts";
import { type BenchTenant, median, ms, printTable, support, tenantProcess, type Way } from "./rig.ts";

const STARTS = 11;
/** Past the time for which a used sandbox is kept, and the runtime's last collections of garbage. */
const SETTLE_MS = 36_000;
const WATCH_MS = 4000;

const getThrough = (peer: Peer, { deviceIds: [id = ""] }: BenchTenant): Promise<void> =>
  checked(peer, "execute", () => ({ code: oneGet(id) }), id)();

export async function reportStart(ways: Way[]): Promise<void> {
  await using tenant = await tenantProcess({ devices: 100, replay: true });
  using home = (await support("program")).scratch();
  const times = ways.map(() => ({ opened: [] as number[], answered: [] as number[] }));
  for (let round = 0; round < STARTS; round++) {
    for (const [index, way] of ways.entries()) {
      const start = performance.now();
      await using peer = await stdioPeer(tenant, [], `${home.path}/${index}`, way);
      times[index]!.opened.push(performance.now() - start);
      await getThrough(peer, tenant);
      times[index]!.answered.push(performance.now() - start);
    }
  }
  printTable("Start", [
    ["Started as", "To `initialize`", "To the first result"],
    ...times.map(({ opened, answered }, index) => [ways[index]!.name, ms(median(opened)), ms(median(answered))]),
  ]);
}

export async function reportIdle(ways: Way[]): Promise<void> {
  await using tenant = await tenantProcess({ devices: 100, replay: true });
  const { memoryOf, processorUseOf } = await support("processes");
  const rows = [];
  // Alone, since processes that run side by side share their program's pages, and so look smaller.
  for (const way of ways) {
    await using peer = await stdioPeer(tenant, [], undefined, way);
    await delay(1500);
    const unusedMb = await memoryOf(peer.pid);
    await getThrough(peer, tenant);
    await delay(1500);
    rows.push([way.name, ...[unusedMb, await memoryOf(peer.pid)].map((mb) => `${mb.toFixed(0)} MB PSS`)]);
  }

  await using stack = new AsyncDisposableStack();
  const uses = await Promise.all(ways.map(async (way) => {
    const peer = stack.use(await stdioPeer(tenant, [], undefined, way));
    await getThrough(peer, tenant);
    await delay(SETTLE_MS);
    const before = await processorUseOf(peer.pid);
    const after = await delay(WATCH_MS).then(() => processorUseOf(peer.pid));
    const each = (name: string): string => ((after[name] - before[name]) * 1000 / WATCH_MS).toFixed(1);
    return `${each("ms")} ms and ${each("turns")} wake-ups a second`;
  }));
  printTable("An idle stdio server and its sandbox", [
    ["Started as", "Before any call", "After a call", `Processor, ${SETTLE_MS / 1000} s after a call`],
    ...rows.map((row, index) => [...row, uses[index]!]),
  ]);
}
