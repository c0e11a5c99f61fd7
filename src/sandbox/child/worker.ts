/** The Worker: runs one script after another, each in a context of its own that was made ahead of time. */
import vm from "node:vm";
import { hasMessageForScript, isForScript, post, receive } from "./channel.ts";
import guestSource from "../guest/bundle.min.ts";
import type guestExports from "../guest/mod.ts";
import type { TurnReport } from "../guest/runtime.ts";
import { bridge } from "./bridge.ts";
import { prepareUnparsed } from "./unparsed.ts";
import type { PreparedScript, SourceError } from "./prepare.ts";
import type { ServerMessage, Setup } from "../protocol.ts";

/** Evaluates to a function that takes the bridge and returns the guest's exports. */
const guestScript = new vm.Script(guestSource, { filename: "mc8yp" });
// A context runs its pending promise jobs after each evaluation, so evaluating nothing runs them.
const nothing = new vm.Script("");

interface ScriptRealm {
  context: vm.Context;
  guest: typeof guestExports;
}

function makeRealm(): ScriptRealm {
  const context = vm.createContext(vm.constants.DONT_CONTEXTIFY, {
    microtaskMode: "afterEvaluate",
    codeGeneration: { strings: false, wasm: false },
  });
  return { context, guest: { ...guestScript.runInContext(context)(bridge) } };
}

/** Promises that were rejected with nobody listening. Their reasons only go back into the context. */
const rejections: unknown[] = [];
addEventListener("unhandledrejection", (event) => {
  event.preventDefault();
  rejections.push(event.reason);
});

async function prepare(code: string): Promise<PreparedScript> {
  const body = prepareUnparsed(code);
  return body === undefined ? (await import("./prepare.ts")).prepareScript(code) : { body };
}

/** Returns once the script has ended. */
function runToEnd({ context, guest }: ScriptRealm, { body, linesMoved }: PreparedScript, setup: Setup): TurnReport {
  // Only under the name "script" is an error given its line.
  const filename = linesMoved ? "transformed" : "script";
  // The function is the context's own, and only goes back into it.
  const main = new vm.Script(`(async () => {${body}\n})`, { filename }).runInContext(context);
  guest.start(main, JSON.stringify(setup));
  for (let seen = 1;; seen++) {
    nothing.runInContext(context);
    if (!hasMessageForScript()) {
      const report: TurnReport = JSON.parse(guest.endTurn());
      if (report.ending) return report;
      post({ type: "turn", seen, calls: report.calls, wakeMs: report.wakeMs });
    }
    const next = receive(isForScript);
    if (next.message.type === "reply") guest.deliver(JSON.stringify(next.message), next.content);
    else while (guest.fireTimer()) nothing.runInContext(context);
  }
}

/** A shorter run cannot have filled much memory. */
const MEASURED_RUN_MS = 4;

/** The main thread's next report may come only once the next run has begun, which would be ended for this one's use. */
function growthSince(startedAt: number): number | undefined {
  return performance.now() - startedAt < MEASURED_RUN_MS ? undefined : Deno.memoryUsage().rss - Number(self.name);
}

async function serveRun(realm: ScriptRealm, code: string, setup: Setup): Promise<void> {
  const startedAt = performance.now();
  try {
    let report = runToEnd(realm, await prepare(code), setup);
    // The runtime reports rejected promises only between turns of its event loop.
    await new Promise(setImmediate);
    // Work that failed where the script did not await it must not pass for done.
    if (rejections.length) {
      realm.guest.fail(rejections[0]);
      report = JSON.parse(realm.guest.endTurn());
      // Describing the reason runs the script's code, and what that rejects must not reach the next run.
      await new Promise(setImmediate);
      rejections.length = 0;
    }
    const { ending, calls, early, timers } = report;
    const value = ending === "done" ? new TextEncoder().encode(realm.guest.valueJson()) : undefined;
    const grownBytes = growthSince(startedAt);
    if (ending === "done") post({ type: "done", calls, early, timers, grownBytes }, value);
    else post({ type: "failed", ...ending!, grownBytes });
  } catch (error) {
    if (!(error instanceof SyntaxError)) throw new Error("The script broke its context");
    post({ type: "failed", message: `SyntaxError: ${error.message}`, line: (error as SourceError).line });
  }
}

/** A script of our own, after which a caller's first finds most of the code that it needs compiled. */
async function rehearse(realm: ScriptRealm): Promise<void> {
  const code = `const list = await Promise.all([{ id: "1" }].map(async ({ id }) => \`\${id}\`)); return { list }`;
  const stubs = [{ name: "search", at: ["search"] }];
  runToEnd(realm, await prepare(code), { client: "api", stubs, maxOpenCalls: 1, maxLogChars: 1, maxValueChars: 100 });
  await new Promise(setImmediate);
}

/** The server's next order. Any other message is a reply that the last script no longer waited for. */
function nextOrder(): Exclude<ServerMessage, { type: "reply" | "wake" }> {
  for (;;) {
    const { message } = receive();
    if (message.type !== "reply" && message.type !== "wake") return message;
  }
}

async function serve(): Promise<void> {
  let realm = makeRealm();
  let isWatched = false;
  for (;;) {
    const order = nextOrder();
    if ("token" in order) {
      post({ type: "echo", token: order.token });
      if (order.type === "leave") break;
      continue;
    }
    if (order.type === "rehearse") await rehearse(realm);
    else {
      // The main thread watches memory only from the first script on.
      if (!isWatched) (globalThis as unknown as Worker).postMessage("first script");
      isWatched = true;
      await serveRun(realm, order.code, order.setup);
    }
    realm = makeRealm();
  }
  close();
}

// Left unhandled it would count as a script's rejection, and a spare sandbox would outlive its server.
serve().catch(reportError);
