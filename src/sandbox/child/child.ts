/** The sandbox process's main thread: starts the Worker, and watches over what the Worker cannot be trusted with. */
import { OUT_OF_MEMORY_EXIT } from "../protocol.ts";

const REPORT_STEP_BYTES = 2 * 2 ** 20;
const maxGrowthBytes = Number(Deno.args.at(-1));
const baselineBytes = Deno.memoryUsage().rss;

const workerUrl = new URL(import.meta.url.endsWith(".ts") ? "worker.ts" : "worker.js", import.meta.url);
const worker = new Worker(workerUrl, { type: "module", deno: { permissions: "none" } } as WorkerOptions);
worker.onerror = (event) => {
  console.error(event.message);
  Deno.exit(1);
};

// Ctrl-C and service managers signal a whole group. The server lets running scripts finish, and then ends this process.
const signals: Deno.Signal[] = Deno.build.os === "windows" ? ["SIGINT"] : ["SIGINT", "SIGTERM", "SIGHUP"];
for (const signal of signals) Deno.addSignalListener(signal, () => {});

let reportedBytes = 0;
let reportedAt = 0;

function watch(): void {
  // Heap limits do not count buffers, so the limit is on resident memory.
  const grownBytes = Math.max(0, Deno.memoryUsage().rss - baselineBytes);
  if (grownBytes > maxGrowthBytes) Deno.exit(OUT_OF_MEMORY_EXIT);
  const changed = Math.abs(grownBytes - reportedBytes) > REPORT_STEP_BYTES;
  if (changed || Date.now() - reportedAt > 500) {
    [reportedBytes, reportedAt] = [grownBytes, Date.now()];
    // Throws once the server has gone, however it went, which ends this process even while a script spins.
    Deno.stderr.writeSync(new TextEncoder().encode(`memory ${grownBytes}\n`));
  }
  setTimeout(watch, changed ? 5 : 40);
}
watch();
