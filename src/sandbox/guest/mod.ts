/**
 * All that scripts see. `deno task guest` bundles these modules into `bundle.min.ts`, which is evaluated anew in each
 * script's context. They can use the language's own globals, and none of the runtime's.
 */
import type { Setup } from "../protocol.ts";
import { filter, request } from "./client.ts";
import { structuredClone } from "./clone.ts";
import { limitLog } from "./console.ts";
import { save } from "./files.ts";
import { host, parse } from "./host.ts";
import { paginate } from "./paging.ts";
import { rollout } from "./rollout.ts";
import { addTimer, clearTimer, deliver, endTurn, fail, fireTimer, runMain, valueJson } from "./runtime.ts";
import { defineSpecs } from "./specs.ts";
import { defineStub } from "./stubs.ts";
import { atob, btoa, TextDecoder, TextEncoder } from "./text.ts";
import { URL, URLSearchParams } from "./url.ts";

// Call sites and WebAssembly's errors are objects of the Worker's realm; the others block or call back later.
Object.defineProperty(Error, "prepareStackTrace", { value: undefined, writable: false, configurable: false });
Object.defineProperty(globalThis, "Error", { value: Error, writable: false, configurable: false });
for (const name of ["WebAssembly", "SharedArrayBuffer", "Atomics", "FinalizationRegistry", "queueMicrotask"]) {
  Reflect.deleteProperty(globalThis, name);
}

const classes = { TextEncoder, TextDecoder, URL, URLSearchParams };
// Minifying takes their names.
for (const [name, each] of Object.entries(classes)) Object.defineProperty(each, "name", { value: name });

Object.assign(globalThis, classes, { atob, btoa, structuredClone }, {
  setTimeout: (callback: unknown, ms: unknown, ...args: unknown[]) => addTimer(callback, ms, args, false),
  setInterval: (callback: unknown, ms: unknown, ...args: unknown[]) => addTimer(callback, ms, args, true),
  clearTimeout: clearTimer,
  clearInterval: clearTimer,
  queueMicrotask: (callback: () => void) => void Promise.resolve().then(callback).catch(fail),
  performance: { now: () => Number(host("now")) },
  files: { save },
  crypto: { randomUUID: () => host("uuid") },
});

function start(main: () => Promise<unknown>, setupJson: string): void {
  const setup: Setup = parse(setupJson);
  const { client, hasFilter, specGlobals } = setup;
  limitLog(setup.maxLogChars);
  if (specGlobals) defineSpecs(specGlobals);
  if (client) Object.assign(globalThis, { [client]: { paginate, request, rollout, ...hasFilter && { filter } } });
  Object.assign(globalThis, { args: setup.args ?? {} });
  setup.stubs.forEach(defineStub);
  runMain(main, setup);
}

/** What the Worker calls. Only primitives come back. */
export default { start, deliver, fireTimer, endTurn, valueJson, fail };
