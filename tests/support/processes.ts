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
