/**
 * The sandbox process's main thread: starts the Worker, and watches over what the Worker cannot be trusted with.
 * It outlives callers, so nothing of a script is ever given to it.
 */
import { NEXT_WORKER_SIGNAL, OUT_OF_MEMORY_EXIT, REUSED, WORKER_BYTES } from "../protocol.ts";

const REPORT_STEP_BYTES = 2 * 2 ** 20;
const maxGrowthBytes = Number(Deno.args[1]);
const baselineBytes = Deno.memoryUsage().rss;
const grownBytes = (): number => Math.max(0, Deno.memoryUsage().rss - baselineBytes);

/** Throws once the server has gone, however it went, which ends this process even while a script spins. */
const report = (line: string): number => Deno.stderr.writeSync(new TextEncoder().encode(`${line}\n`));

let hasUnusedWorker = false;
let reportedBytes = 0;
let reportedAt = 0;

function watch(): void {
  // Heap limits do not count buffers, so the limit is on resident memory.
  const bytes = grownBytes();
  if (bytes > maxGrowthBytes) Deno.exit(OUT_OF_MEMORY_EXIT);
  const changed = Math.abs(bytes - reportedBytes) > REPORT_STEP_BYTES;
  if (changed || Date.now() - reportedAt > 500) {
    [reportedBytes, reportedAt] = [bytes, Date.now()];
    report(`memory ${bytes}`);
  }
  setTimeout(watch, changed ? 5 : 40);
}

function startWorker(): void {
  // A Worker can send the signal too. That must not put two where the server expects one.
  if (hasUnusedWorker) return;
  hasUnusedWorker = true;
  // What earlier callers have left resident would count against the next one's limit.
  if (grownBytes() > 1.5 * WORKER_BYTES) Deno.exit(OUT_OF_MEMORY_EXIT);
  const url = new URL(import.meta.url.endsWith(".ts") ? "worker.ts" : "worker.js", import.meta.url);
  // Its name tells it the baseline, since it is sent no message.
  const options = { type: "module", name: String(baselineBytes), deno: { permissions: "none" } };
  const worker = new Worker(url, options as WorkerOptions);
  worker.onerror = (event) => {
    console.error(event.message);
    Deno.exit(1);
  };
  // A Worker tells of its first script beforehand. Until then there is nothing to watch, and no use of the processor.
  worker.addEventListener("message", () => {
    hasUnusedWorker = false;
    if (!reportedAt) watch();
  }, { once: true });
}

// Ctrl-C and service managers signal a whole group. The server lets running scripts finish, and then ends this process.
const signals: Deno.Signal[] = Deno.build.os === "windows" ? ["SIGINT"] : ["SIGINT", "SIGTERM", "SIGHUP"];
for (const signal of signals) Deno.addSignalListener(signal, () => {});

if (Deno.args[2] === REUSED) {
  // The server notes which threads there are without a Worker, and asks for one whenever there are no others.
  const asking = setInterval(report, 500, "vacant");
  Deno.addSignalListener(NEXT_WORKER_SIGNAL, () => {
    clearInterval(asking);
    // After any message that came at the same time.
    setTimeout(startWorker);
  });
  report("vacant");
} else startWorker();
