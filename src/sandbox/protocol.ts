/** What the server and a sandbox say to each other over the child's standard input and output. */

/**
 * A function that scripts can call and the server answers. The call's input is the array of its arguments as JSON,
 * without trailing `undefined`s. It returns the reply's payload, parsed as JSON, or else the reply's value.
 */
export interface Stub {
  /** The call's name. */
  name: string;
  /** Its path under `globalThis`, such as `["files", "list"]`. */
  at: string[];
  /** Whether it returns a promise. Otherwise it blocks. */
  isAsync?: boolean;
}

/** What a script is given. */
export interface Setup {
  /** The name of the platform's client. Absent for `query`. */
  client?: string;
  hasFilter?: boolean;
  /** Globals that stand for a document, by family. */
  specGlobals?: Record<string, string>;
  stubs: Stub[];
  args?: Record<string, string>;
  maxOpenCalls: number;
  maxLogChars: number;
  maxValueChars: number;
}

export interface ScriptError {
  message: string;
  code?: string;
  status?: number;
  body?: unknown;
}

/** How a reply's payload reaches the script: as text in this character set, or as bytes. */
export type Decoding = { charset: string } | "bytes";

export type ServerMessage =
  /** A Worker's first message and its last. It echoes the token, which shows that the pipes hold nothing older. */
  | { type: "enter" | "leave"; token: string }
  /** Nobody is waiting for the Worker, so it has time to get ready. There is no answer. */
  | { type: "rehearse" }
  | { type: "run"; code: string; setup: Setup }
  | { type: "reply"; id: number; value?: unknown; error?: ScriptError; decoding?: Decoding }
  | { type: "wake" };

export interface GuestCall {
  id: number;
  name: string;
  input: unknown;
}

export interface LooseEnds {
  /** Requests that were unanswered when the script gave its value. */
  early: number;
  /** Timers that were not waited for. */
  timers: number;
}

/** What the process has grown by when a run ends, where the run was long enough to have changed it. */
type Growth = { grownBytes?: number };

export type SandboxMessage =
  | { type: "echo"; token: string }
  /** The script has yielded, having handled `seen` messages of this run. */
  | { type: "turn"; seen: number; calls: GuestCall[]; wakeMs?: number }
  /** A call whose reply the script waits for without yielding. */
  | { type: "ask"; call: GuestCall }
  | { type: "log"; text: string }
  /** The payload is the value as JSON; it is empty for `undefined`. */
  | LooseEnds & Growth & { type: "done"; calls: GuestCall[] }
  | Growth & { type: "failed"; message: string; code?: string; line?: number };

/** The child's exit code when it has passed its memory limit. */
export const OUT_OF_MEMORY_EXIT = 86;

/** What the Worker takes for itself, which a run is not charged for. */
export const WORKER_BYTES = 24 * 2 ** 20;

/** The child's last argument when it is to have one Worker after another, each started by the signal. */
export const REUSED = "reused";
/** One that neither the runtime nor a terminal uses. */
export const NEXT_WORKER_SIGNAL = "SIGURG";
