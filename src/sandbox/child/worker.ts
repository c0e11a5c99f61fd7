/** The Worker: runs one script after another, each in a context of its own that was made ahead of time. */
import vm from "node:vm";
import { hasMail, post, receive } from "./channel.ts";
import guestSource from "../guest/bundle.min.js" with { type: "text" };
import type entrances from "../guest/mod.ts";
import type { TurnReport } from "../guest/runtime.ts";
import { bridge } from "./bridge.ts";
import { prepareScript, type SourceError } from "./prepare.ts";
import type { Setup } from "../protocol.ts";

/** Evaluates to a function that takes the bridge and returns the entrances. */
const guestScript = new vm.Script(guestSource, { filename: "mc8yp" });
// A context runs its pending promise jobs after each evaluation, so evaluating nothing runs them.
const nothing = new vm.Script("");

interface Stage {
  context: vm.Context;
  guest: typeof entrances;
}

function makeStage(): Stage {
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

/** Returns once the script has ended. */
function play({ context, guest }: Stage, code: string, setup: Setup): TurnReport {
  // The function is the context's own, and only goes back into it.
  const main = new vm.Script(`(async () => {${prepareScript(code)}\n})`, { filename: "script" }).runInContext(context);
  guest.start(main, JSON.stringify(setup));
  for (let seen = 1;; seen++) {
    nothing.runInContext(context);
    if (!hasMail()) {
      const report: TurnReport = JSON.parse(guest.endTurn());
      if (report.ending) return report;
      post({ type: "turn", seen, calls: report.calls, wakeMs: report.wakeMs });
    }
    const next = receive();
    if (next.message.type === "reply") guest.deliver(JSON.stringify(next.message), next.content);
    else while (guest.fireTimer()) nothing.runInContext(context);
  }
}

async function serveRun(stage: Stage): Promise<void> {
  // Anything else is a reply that the last script no longer waited for.
  let { message } = receive();
  while (message.type !== "run") message = receive().message;
  try {
    let report = play(stage, message.code, message.setup);
    // The runtime reports rejected promises only between turns of its event loop.
    await new Promise(setImmediate);
    // Work that failed where the script did not await it must not pass for done.
    if (rejections.length) {
      stage.guest.fail(rejections.splice(0)[0]);
      report = JSON.parse(stage.guest.endTurn());
    }
    const { ending, calls, early, timers } = report;
    if (ending === "done") {
      post({ type: "done", calls, early, timers }, new TextEncoder().encode(stage.guest.valueJson()));
    } else post({ type: "failed", ...ending! });
  } catch (error) {
    if (!(error instanceof SyntaxError)) throw new Error("The script broke its context");
    post({ type: "failed", message: `SyntaxError: ${error.message}`, line: (error as SourceError).line });
  }
}

let stage = makeStage();
post({ type: "ready" });
for (;; stage = makeStage()) await serveRun(stage);
