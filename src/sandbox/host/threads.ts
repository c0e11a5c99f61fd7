/**
 * Which threads a process has, as the kernel says. The runtime cannot be asked: a Worker that it calls ended may still
 * spin, and may have left other Workers, reads or writes behind on the process's pipes.
 */

/** Linux shows threads in /proc, which the runtime opens only to a program that has every permission. */
export function canSeeThreads(): boolean {
  try {
    return Deno.statSync("/proc/self/task").nlink! > 2;
  } catch {
    return false;
  }
}

/** Each thread's id with the time of its start, since ids are used again. Throws once the process has gone. */
export function threadsOf(pid: number): Set<string> {
  const folder = `/proc/${pid}/task`;
  const threads = new Set<string>();
  for (const { name } of [...Deno.readDirSync(folder)]) {
    try {
      const stat = Deno.readTextFileSync(`${folder}/${name}/stat`);
      threads.add(`${name} ${stat.slice(stat.lastIndexOf(")")).split(" ")[20]}`);
    } catch {
      // It has just ended.
    }
  }
  return threads;
}

/** Whether every thread of the process is among `known`. */
export function hasOnly(pid: number, known: Set<string>): boolean {
  // A listing can miss threads that come and go, but the count is of one moment. Known threads that are listed after
  // it were there at that moment, so if they are as many, there was no other.
  const count = Deno.statSync(`/proc/${pid}/task`).nlink! - 2;
  return count > 0 && count <= known.size && count === threadsOf(pid).intersection(known).size;
}
