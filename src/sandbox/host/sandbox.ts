import { Failure } from "../../core/mod.ts";
import { encodeFrame, type Frame, FrameReader } from "../frames.ts";
import { type Launch, launchArguments } from "./launch.ts";
import { OUT_OF_MEMORY_EXIT, type ServerMessage } from "../protocol.ts";

/** Private memory of a sandbox before its Worker starts. */
const BASE_BYTES = 10 * 2 ** 20;
/** What the Worker takes for itself, which a run is not charged for. */
export const WORKER_BYTES = 24 * 2 ** 20;
export const NEW_SANDBOX_BYTES = BASE_BYTES + WORKER_BYTES;
const MAX_FRAME_BYTES = 96 * 2 ** 20;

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
  readonly #start = Promise.withResolvers<void>();
  #lastWords = "";

  constructor(launch: Launch, readonly maxRunBytes: number) {
    this.#process = new Deno.Command(launch.command, {
      args: launchArguments(launch, maxRunBytes, maxRunBytes + WORKER_BYTES),
      clearEnv: true,
      env: launch.variables,
      stdin: "piped",
      stdout: "piped",
      stderr: "piped",
    }).spawn();
    this.#input = this.#process.stdin.getWriter();
    this.started = this.#start.promise;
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

  kill(failure: Failure): void {
    if (this.failure) return;
    this.failure = failure;
    try {
      this.#process.kill("SIGKILL");
    } catch {
      // It has already exited.
    }
    this.#input.abort().catch(() => {});
    this.#start.resolve();
    this.listener?.onEnd(failure);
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
          if ((frame.message as { type: unknown }).type === "ready") this.#start.resolve();
          else if (this.listener) this.listener.onFrame(frame);
          else throw new Error("It spoke while no script was running");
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
      const other = decoder.decode(chunk).replace(/^memory (\d+)\n/gm, (_line, bytes) => {
        this.grownBytes = Number(bytes);
        return "";
      });
      if (this.#lastWords.length < 2000) this.#lastWords += other.slice(0, 2000);
      this.onMemory?.();
    }
  }

  #explain(status: Deno.CommandStatus): Failure {
    if (status.code === OUT_OF_MEMORY_EXIT || /out of memory|Fatal JavaScript invalid size/i.test(this.#lastWords)) {
      return new Failure(
        "LIMIT",
        `The script was ended: it used more than ${this.maxRunBytes / 2 ** 20} MB of memory (--max-run-memory-mb). ` +
          "Reduce items as they arrive instead of collecting them",
      );
    }
    const reason = this.#lastWords.trim().split("\n")[0]?.slice(0, 200) ||
      (status.signal ?? `exit code ${status.code}`);
    return new Failure("SCRIPT", `The script's sandbox crashed (${reason})`);
  }
}
