// Rasterizing takes hundreds of milliseconds, and WebAssembly never gives memory back. So each chart is painted in a
// Worker of its own, which runs this same file: its address is known in a checkout and in a bundle alike.
import type { Chart } from "./types.ts";

const WORKER_NAME = "mc8yp-chart";

let lastTurn: Promise<unknown> = Promise.resolve();

/** Paints charts one at a time, which bounds the memory that they take. */
export function paint(chart: Chart): Promise<Uint8Array> {
  const png = lastTurn.then(() => paintInWorker(chart));
  lastTurn = png.catch(() => {});
  return png;
}

function paintInWorker(chart: Chart): Promise<Uint8Array> {
  const worker = new Worker(import.meta.url, { type: "module", name: WORKER_NAME });
  return new Promise<Uint8Array>((resolve, reject) => {
    worker.onmessage = ({ data }) => resolve(data);
    worker.onerror = (event) => {
      // An unhandled error in a Worker would end the server.
      event.preventDefault();
      reject(new Error(`Cannot draw the chart: ${event.message}`));
    };
    worker.postMessage(chart);
  }).finally(() => worker.terminate());
}

const scope = globalThis as unknown as Pick<Worker, "onmessage" | "postMessage"> & { name?: string };
if (scope.name === WORKER_NAME) {
  scope.onmessage = async ({ data }) => {
    const { toPng } = await import("./png.ts");
    scope.postMessage(await toPng(data));
  };
}
