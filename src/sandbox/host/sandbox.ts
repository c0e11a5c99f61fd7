import { Failure, isObject } from "../../core/mod.ts";
import { encodeFrame, type Frame, FrameReader } from "../frames.ts";
import { type Launch, launchArguments } from "./launch.ts";
import { NEXT_WORKER_SIGNAL, OUT_OF_MEMORY_EXIT, type ServerMessage, WORKER_BYTES } from "../protocol.ts";
import { hasOnly, threadsOf } from "./threads.ts";

/** Private memory of a sandbox before its Worker starts. */
const BASE_BYTES = 10 * 2 ** 20;
export const NEW_SANDBOX_BYTES = BASE_BYTES + WORKER_BYTES;
const MAX_FRAME_BYTES = 96 * 2 ** 20;
/** How long a Worker may take to go and the next to come: a hundred times the usual. */
const RENEWAL_MS = 2000;

export interface Listener {
  onFrame(frame: Frame): void;
  onEnd(failure: Failure): void;
}

/** One child process, as the server sees it. */
export class Sandbox {
  /** Settles, without ever rejecting, once the Worker is waiting for a script or the process has ended. */
  readonly started: Promise<void>;
  readonly exited: Promise<void>;
  /** Why it ended. */
  failure?: Failure;
  grownBytes = WORKER_BYTES;
  listener?: Listener;
  onMemory?: () => void;
  readonly #process: Deno.ChildProcess;
  readonly #input: WritableStreamDefaultWriter<Uint8Array>;
  /** The token that is to be echoed, and who waits for that or for the end. */
  #awaited?: { token: string; resolve(): void };
  /** The threads that the process had before its first Worker. */
  #ownThreads?: Set<string>;
  #errorOutput = "";

  constructor(launch: Launch, readonly maxRunBytes: number, readonly isReused: boolean) {
    this.#process = new Deno.Command(launch.command, {
      args: launchArguments(launch, maxRunBytes, isReused),
      clearEnv: true,
      env: launch.variables,
      stdin: "piped",
      stdout: "piped",
      stderr: "piped",
    }).spawn();
    this.#input = this.#process.stdin.getWriter();
    this.started = this.#exchange("enter");
    this.exited = Promise.all([this.#process.status, this.#readReports(), this.#readFrames()])
      .then(([status]) => this.kill(this.#explain(status)));
  }

  get bytes(): number {
    return BASE_BYTES + this.grownBytes;
  }

  /** Settles once the sandbox has taken the message, or has ended. */
  post(message: ServerMessage, payload?: Uint8Array): Promise<void> {
    return encodeFrame(message, payload).map((chunk) => this.#input.write(chunk).catch(() => {})).at(-1)!;
  }

  /**
   * Replaces the Worker, and with it the heap, so that the process can serve another caller. The old Worker is not
   * trusted to go: unless it has read all that was sent to it and every thread that it started has ended, the process
   * is killed. Never rejects; `failure` tells.
   */
  async renew(): Promise<void> {
    const giveUp = (): void => this.kill(new Failure("SCRIPT", "The sandbox could not be renewed"));
    const timer = setTimeout(giveUp, RENEWAL_MS);
    try {
      await this.#exchange("leave");
      do {
        await new Promise((resolve) => setTimeout(resolve, 1));
      } while (!this.failure && !hasOnly(this.#process.pid, this.#ownThreads!));
      if (this.failure) return;
      this.#process.kill(NEXT_WORKER_SIGNAL);
      await this.#exchange("enter");
      // It would be quoted to the next caller after a crash.
      this.#errorOutput = "";
    } catch {
      giveUp();
    } finally {
      clearTimeout(timer);
    }
  }

  kill(failure: Failure): void {
    if (this.failure) return;
    this.failure = failure;
    try {
      this.#process.kill("SIGKILL");
    } catch {
      // It has already exited.
    }
    this.#input.abort().catch(() => {});
    this.#awaited?.resolve();
    this.listener?.onEnd(failure);
  }

  #exchange(type: "enter" | "leave"): Promise<void> {
    if (this.failure) return Promise.resolve();
    const token = crypto.randomUUID();
    this.post({ type, token });
    return new Promise((resolve) => this.#awaited = { token, resolve });
  }

  #takeEcho(message: unknown): void {
    const awaited = this.#awaited;
    if (!awaited || !isObject(message) || message.token !== awaited.token) throw new Error("It spoke out of turn");
    this.#awaited = undefined;
    awaited.resolve();
  }

  #startFirstWorker(): void {
    try {
      this.#ownThreads = threadsOf(this.#process.pid);
      this.#process.kill(NEXT_WORKER_SIGNAL);
    } catch {
      // It has exited, which `exited` reports.
    }
  }

  async #readFrames(): Promise<void> {
    const reader = new FrameReader(MAX_FRAME_BYTES);
    const output = this.#process.stdout.getReader({ mode: "byob" });
    try {
      // Into one buffer: the default reader would allocate 64 KB for each message.
      for (let buffer = new ArrayBuffer(2 ** 16);;) {
        const { value: chunk, done } = await output.read(new Uint8Array(buffer));
        if (done) return;
        buffer = chunk.buffer;
        for (const frame of reader.push(chunk)) {
          if (this.listener) this.listener.onFrame(frame);
          else this.#takeEcho(frame.message);
        }
      }
    } catch (cause) {
      const message = cause instanceof RangeError
        ? `The script was ended: it sent more than ${MAX_FRAME_BYTES / 2 ** 20} MB at once`
        : "The script was ended: its sandbox sent a malformed message";
      this.kill(new Failure("SCRIPT", message, { cause }));
      await output.cancel().catch(() => {});
    }
  }

  async #readReports(): Promise<void> {
    const decoder = new TextDecoder();
    for await (const chunk of this.#process.stderr) {
      const other = decoder.decode(chunk).replace(/^(?:memory (\d+)|vacant)\n/gm, (_line, bytes) => {
        if (bytes) this.grownBytes = Number(bytes);
        else if (this.isReused && !this.#ownThreads) this.#startFirstWorker();
        return "";
      });
      if (this.#errorOutput.length < 2000) this.#errorOutput += other.slice(0, 2000);
      this.onMemory?.();
    }
  }

  #explain(status: Deno.CommandStatus): Failure {
    if (status.code === OUT_OF_MEMORY_EXIT || /out of memory|Fatal JavaScript invalid size/i.test(this.#errorOutput)) {
      return new Failure(
        "LIMIT",
        `The script was ended: it used more than ${this.maxRunBytes / 2 ** 20} MB of memory (--max-run-memory-mb). ` +
          "Reduce items as they arrive instead of collecting them",
      );
    }
    const reason = this.#errorOutput.trim().split("\n")[0]?.slice(0, 200) ||
      (status.signal ?? `exit code ${status.code}`);
    return new Failure("SCRIPT", `The script's sandbox crashed (${reason})`);
  }
}
