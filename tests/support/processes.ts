import { existsSync } from "node:fs";

export const procfs = { missing: existsSync("/proc/self/task") ? undefined : "there is no /proc" };

const read = (path) =>
  existsSync(path) ? Promise.try(() => Deno.readTextFile(path)).catch(() => "") : Promise.resolve("");

/** The ids of a process's children. */
export async function childrenOf(pid) {
  const lists = await Promise.all(
    [...Deno.readDirSync(`/proc/${pid}/task`)].map(({ name }) => read(`/proc/${pid}/task/${name}/children`)),
  );
  return lists.join(" ").split(/\s+/).filter(Boolean).map(Number);
}

export const isAlive = async (pid) => /^State:\s+[^ZX]/m.test(await read(`/proc/${pid}/status`));

/** The proportional set size of a process and its children together, in MB. */
export async function memoryOf(pid) {
  const rollups = await Promise.all([pid, ...await childrenOf(pid)].map((each) => read(`/proc/${each}/smaps_rollup`)));
  return rollups.reduce((sum, text) => sum + Number(/^Pss:\s+(\d+)/m.exec(text)?.[1] ?? 0) / 1024, 0);
}

/** How much processor time the living threads of a process and its children have had, and how often they got it. */
export async function processorUseOf(pid) {
  const use = { ms: 0, turns: 0 };
  for (const each of [pid, ...await childrenOf(pid)]) {
    for (const { name } of await Array.fromAsync(Deno.readDir(`/proc/${each}/task`)).catch(() => [])) {
      const [nanoseconds = 0, , turns = 0] = (await read(`/proc/${each}/task/${name}/schedstat`)).split(" ").map(
        Number,
      );
      use.ms += nanoseconds / 1e6;
      use.turns += turns;
    }
  }
  return use;
}

/** All the processor time of a process and its children, ended or not, in steps of 10 ms. */
export async function processorMsOf(pid) {
  const stats = await Promise.all([pid, ...await childrenOf(pid)].map((each) => read(`/proc/${each}/stat`)));
  const ticks = stats.flatMap((stat) => stat.slice(stat.lastIndexOf(")")).split(" ").slice(12, 16));
  return ticks.reduce((sum, each) => sum + 10 * Number(each), 0);
}
