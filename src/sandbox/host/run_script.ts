import { Failure, type FailureCode, isObject, messageOf, PlatformError } from "../../core/mod.ts";
import type { Frame } from "../frames.ts";
import type { Decoding, GuestCall, LooseEnds, ScriptError, Setup } from "../protocol.ts";
import type { Sandbox } from "./sandbox.ts";

export interface Served {
  value?: unknown;
  payload?: Uint8Array;
  decoding?: Decoding;
  /** Called once the sandbox has taken the payload. */
  onTaken?(): void;
}

export interface Script {
  code: string;
  setup: Setup;
  /** Its reason, a `Failure`, becomes the run's. */
  signal: AbortSignal;
  maxBusyMs: number;
  /** Answers one of the script's calls. `input` is outside input. */
  serve(name: string, input: unknown): Served | Promise<Served>;
  onLog(text: string): void;
  /** The script has waited this long for a timer, and for nothing else. */
  onWait?(waitMs: number): void;
}

export type Ending =
  /** `json` is empty for `undefined`. */
  | LooseEnds & { json: string; failure?: undefined }
  | { failure: Failure; line?: number };

const PASSED_ON: FailureCode[] = ["INVALID", "POLICY_DENIED", "PLATFORM", "NETWORK", "AUTHENTICATION", "LIMIT"];

/** Runs one script in a sandbox. Trusts nothing that the sandbox says, and kills it unless it ends in good order. */
export function runScript(sandbox: Sandbox, script: Script): Promise<Ending> {
  const { promise, resolve } = Promise.withResolvers<Ending>();
  let posted = 1;
  let openCalls = 0;
  let asking = false;
  /** Since when the sandbox has had work that it has not reported on. */
  let busySince: number | undefined = performance.now();
  let wakeTimer: ReturnType<typeof setTimeout> | undefined;
  let ended = false;

  const abort = (): void => sandbox.kill(script.signal.reason);
  const busyTimer = setInterval(() => {
    if (asking || busySince === undefined || performance.now() - busySince < script.maxBusyMs) return;
    const seconds = script.maxBusyMs / 1000;
    sandbox.kill(
      new Failure("LIMIT", `The script was ended: it ran for ${seconds} s without yielding (--max-busy-seconds)`),
    );
  }, Math.min(250, script.maxBusyMs / 4));

  function end(ending: Ending): void {
    ended = true;
    sandbox.listener = undefined;
    clearInterval(busyTimer);
    clearTimeout(wakeTimer);
    script.signal.removeEventListener("abort", abort);
    resolve(ending);
  }

  function expectTurn(): void {
    posted++;
    busySince ??= performance.now();
  }

  async function answer({ id, name, input }: GuestCall): Promise<void> {
    if (id > 0 && ++openCalls > script.setup.maxOpenCalls) return malformed();
    let served: Served = {};
    let error: ScriptError | undefined;
    try {
      served = await script.serve(name, input);
    } catch (thrown) {
      error = describeError(thrown);
    }
    if (!ended && id >= 0) {
      if (id > 0) {
        openCalls--;
        expectTurn();
      } else {
        asking = false;
        busySince = performance.now();
      }
      await sandbox.post({ type: "reply", id, value: served.value, decoding: served.decoding, error }, served.payload);
    }
    served.onTaken?.();
  }

  function malformed(): void {
    sandbox.kill(new Failure("SCRIPT", "The script was ended: its sandbox sent a malformed message"));
  }

  function onFrame({ message, payload }: Frame): void {
    if (!isObject(message)) return malformed();
    const { type, calls, call, text, seen, wakeMs, line, code, early, timers, grownBytes } = message;
    if (typeof grownBytes === "number") sandbox.grownBytes = Math.max(grownBytes, sandbox.grownBytes);
    if (type === "log" && typeof text === "string") return script.onLog(text);
    if (type === "ask" && isCall(call) && call.id === 0 && !asking) {
      asking = true;
      return void answer(call);
    }
    if (type === "failed" && typeof message.message === "string") {
      const failure = new Failure(
        PASSED_ON.find((known) => known === code) ?? "SCRIPT",
        message.message.slice(0, 4000),
      );
      return end({ failure, line: typeof line === "number" ? line : undefined });
    }
    if ((type !== "turn" && type !== "done") || !Array.isArray(calls) || !calls.every(isCall)) return malformed();
    if (calls.some(({ id }) => id === 0 || (id > 0 && type === "done"))) return malformed();
    for (const each of calls) if (!ended) answer(each);
    if (ended) return;
    if (type === "done") {
      return end({ json: new TextDecoder().decode(payload), early: Number(early) || 0, timers: Number(timers) || 0 });
    }
    busySince = seen === posted ? undefined : performance.now();
    clearTimeout(wakeTimer);
    if (typeof wakeMs !== "number") return;
    wakeTimer = setTimeout(() => {
      if (openCalls === 0) script.onWait?.(wakeMs);
      expectTurn();
      sandbox.post({ type: "wake" });
    }, Math.min(wakeMs, 2 ** 30));
  }

  const failure = sandbox.failure ?? script.signal.reason;
  if (failure) end({ failure });
  else {
    sandbox.listener = { onFrame, onEnd: (failure) => end({ failure }) };
    script.signal.addEventListener("abort", abort);
    sandbox.post({ type: "run", code: script.code, setup: script.setup });
  }
  return promise;
}

function isCall(value: unknown): value is GuestCall {
  return isObject(value) && Number.isInteger(value.id) && typeof value.name === "string";
}

function describeError(error: unknown): ScriptError {
  const { status, body } = error instanceof PlatformError ? error : { status: undefined, body: undefined };
  return { message: messageOf(error), code: error instanceof Failure ? error.code : undefined, status, body };
}
