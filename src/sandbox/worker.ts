/** The Worker: runs one script after another, each in a context of its own that was made ahead of time. */
import vm from "node:vm";
import { hasMail, post, receive } from "./channel.ts";
import { GUEST_SOURCE } from "./guest/mod.ts";
import type { Entrances, TurnReport } from "./guest/runtime.ts";
import { bridge } from "./host.ts";
import { prepareScript, type SourceError } from "./prepare.ts";
import type { Setup } from "./protocol.ts";

const installer = new vm.Script(GUEST_SOURCE, { filename: "mc8yp" });
// A context runs its pending promise jobs after each evaluation, so evaluating nothing runs them.
const nothing = new vm.Script("");

interface Stage {
  context: vm.Context;
  guest: Entrances;
}

function makeStage(): Stage {
  const context = vm.createContext(vm.constants.DONT_CONTEXTIFY, {
    microtaskMode: "afterEvaluate",
    codeGeneration: { strings: false, wasm: false },
  });
  return { context, guest: { ...installer.runInContext(context)(bridge) } };
}

function play({ context, guest }: Stage, code: string, setup: Setup): void {
  // The function is the context's own, and only goes back into it.
  const main = new vm.Script(`(async () => {${prepareScript(code)}\n})`, { filename: "script" }).runInContext(context);
  guest.start(main, JSON.stringify(setup));
  for (let seen = 1;; seen++) {
    nothing.runInContext(context);
    if (!hasMail()) {
      const { calls, wakeMs, abandoned, ending }: TurnReport = JSON.parse(guest.endTurn());
      if (ending === "done") return post({ type: "done", abandoned, calls }, new TextEncoder().encode(guest.value()));
      if (ending) return post({ type: "failed", ...ending });
      post({ type: "turn", seen, calls, wakeMs });
    }
    const next = receive();
    if (next.message.type === "reply") guest.deliver(JSON.stringify(next.message), next.content);
    else while (guest.fireTimer()) nothing.runInContext(context);
  }
}

// A script's own rejected promises end up here, and nothing may look at them.
addEventListener("unhandledrejection", (event) => event.preventDefault());

const { port1, port2 } = new MessageChannel();
port1.onmessage = () => {
  const stage = makeStage();
  post({ type: "ready" });
  let { message } = receive();
  // Replies that the last script no longer waited for.
  while (message.type !== "run") message = receive().message;
  try {
    play(stage, message.code, message.setup);
  } catch (error) {
    if (!(error instanceof SyntaxError)) throw new Error("The script broke its context");
    post({ type: "failed", message: `SyntaxError: ${error.message}`, line: (error as SourceError).line });
  }
  // A turn of the event loop lets the runtime drop what it holds of the finished context.
  port2.postMessage(null);
};
port2.postMessage(null);
