import type { Bridge, Service } from "../child/bridge.ts";
import type { GuestCall, LooseEnds, ScriptError, Setup } from "../protocol.ts";

export interface Answer<Value = unknown> {
  value: Value;
  /** The reply's payload: text, or bytes as base64. */
  content: string;
}

/** What the installers share. It is never reachable from a script's globals. */
export interface Guest {
  host(service: Service, first?: string, second?: string): string;
  /** Asks the server and waits without yielding. */
  ask<Value>(name: string, input: unknown): Value;
  /** The run does not end while a call is unanswered, even if the script forgot to await it. */
  call<Value>(name: string, input: unknown): Promise<Answer<Value>>;
  /** Tells the server at the end of this turn; there is no reply. */
  tell(name: string, input: unknown): void;
  define(globals: Record<string, unknown>): void;
  /** Called once the run's setup is known. */
  onStart: ((setup: Setup) => void)[];
  toJson(value: unknown, maxChars: number): string | undefined;
  bytesOf(value: unknown): Uint8Array | undefined;
  parseJson(text: string): unknown;
  outlineOf(value: unknown): unknown;
  /** Checks a request's options and puts them in the form that the server takes. */
  encodeCall(options: unknown, allowed: string[], what: string): Record<string, unknown>;
  /** Set while collections are being paged: settles once a write can no longer shift their pages. */
  finishPaging?(call: unknown): Promise<unknown> | undefined;
  client: Record<string, unknown>;
}

export interface TurnReport extends LooseEnds {
  calls: GuestCall[];
  wakeMs?: number;
  ending?: "done" | { message: string; code?: string; line?: number };
}

/** What the Worker calls. Only strings come back. */
export interface Entrances {
  start(main: () => Promise<unknown>, setup: string): void;
  deliver(reply: string, content: string): void;
  /** Runs one timer that is due, and returns whether there was one. */
  fireTimer(): boolean;
  endTurn(): string;
  value(): string;
  /** Ends the run with what the script threw or left rejected. */
  fail(error: unknown): void;
}

export function installRuntime(bridge: Bridge): { guest: Guest; entrances: Entrances } {
  // GuestCall sites and WebAssembly's errors are objects of the Worker's realm; the others block or call back later.
  Object.defineProperty(Error, "prepareStackTrace", { value: undefined, writable: false, configurable: false });
  Object.defineProperty(globalThis, "Error", { value: Error, writable: false, configurable: false });
  for (const name of ["WebAssembly", "SharedArrayBuffer", "Atomics", "FinalizationRegistry", "queueMicrotask"]) {
    Reflect.deleteProperty(globalThis, name);
  }

  const { parse, stringify } = JSON;
  const open = new Map<number, (reply: { value?: unknown; error?: ScriptError }, content: string) => void>();
  const timers = new Map<number, { at: number; repeat: boolean; run(): void }>();
  const queued: GuestCall[] = [];
  let outbox: GuestCall[] = [];
  let nextId = 1;
  let dequeued = 0;
  let answered = 0;
  let early = 0;
  let returnedAt = 0;
  let setup: Setup;
  let ending: TurnReport["ending"];
  let value = "";
  let dueBy: number | undefined;

  const guest = {
    onStart: [],
    client: {},
    host(service, first, second) {
      let answer, failure;
      try {
        answer = bridge(service, first, second);
        if (answer === undefined) failure = bridge("failure");
      } catch {
        // A stack overflow inside the bridge is an error of the Worker's realm, so it must not be passed on.
        throw new RangeError("Maximum call stack size exceeded");
      }
      if (answer === undefined) throw new TypeError(failure);
      return answer;
    },
    ask(name, input) {
      const reply = parse(guest.host("ask", name, stringify(input ?? null)));
      if (reply.error) throw Object.assign(new Error(), reply.error);
      return reply.value;
    },
    call(name, input) {
      // Made now, so that its stack names the script's line.
      const error = new Error();
      const id = nextId++;
      queued.push({ id, name, input });
      return new Promise((resolve, reject) => {
        open.set(id, (reply, content) => {
          if (reply.error) reject(Object.assign(error, reply.error));
          else resolve({ value: reply.value as never, content });
        });
      });
    },
    tell(name, input) {
      outbox.push({ id: -1, name, input });
    },
    define: (globals) => void Object.assign(globalThis, globals),
  } as Partial<Guest> as Guest;

  function fail(error: unknown): void {
    if (typeof ending === "object") return;
    try {
      if (!(error instanceof Error)) throw new Error(`The script threw ${guest.toJson(error, 1e6)?.slice(0, 2000)}`);
      const line = Number(/\bscript:(\d+):/.exec(String(error.stack))?.[1]) || undefined;
      const { code } = error as { code?: unknown };
      const message = (error.name === "Error" && error.message ? error.message : String(error)).slice(0, 4000);
      ending = { message, line, code: typeof code === "string" ? code : undefined };
    } catch (thrown) {
      ending = { message: thrown instanceof Error ? String(thrown.message) : "The script threw an unreadable value" };
    }
  }

  function addTimer(callback: unknown, delayMs: unknown, args: unknown[], repeat: boolean): number {
    if (typeof callback !== "function") throw new TypeError("A timer's first argument must be a function");
    const id = nextId++;
    const schedule = (): unknown => timers.set(id, { at: Date.now() + Math.max(1, Number(delayMs) || 0), repeat, run });
    const run = (): void => {
      if (repeat) schedule();
      else timers.delete(id);
      callback(...args);
    };
    schedule();
    return id;
  }

  function earliestTimer(): { at: number; run(): void } | undefined {
    let earliest;
    // A script with no value is still at work. A distant timer, though, is more likely a lost race's timeout.
    const horizon = !ending ? Infinity : value ? returnedAt + 2000 : Date.now() + 5000;
    for (const timer of typeof ending === "object" ? [] : timers.values()) {
      if (timer.at < (earliest?.at ?? horizon) && !(ending && timer.repeat)) earliest = timer;
    }
    return earliest;
  }

  guest.define({
    setTimeout: (callback: unknown, ms: unknown, ...args: unknown[]) => addTimer(callback, ms, args, false),
    setInterval: (callback: unknown, ms: unknown, ...args: unknown[]) => addTimer(callback, ms, args, true),
    clearTimeout: (id: number) => void timers.delete(id),
    clearInterval: (id: number) => void timers.delete(id),
    queueMicrotask: (callback: () => void) => void Promise.resolve().then(callback).catch(fail),
    performance: { now: () => Number(guest.host("now")) },
    crypto: { randomUUID: () => guest.host("uuid") },
  });

  const entrances: Entrances = {
    start(main, setupJson) {
      setup = parse(setupJson);
      for (const prepare of guest.onStart) prepare(setup);
      main().then((result) => typeof result === "function" ? result() : result).then((result) => {
        value = guest.toJson(result, setup.maxValueChars) ?? "";
        ending ??= "done";
        returnedAt = Date.now();
        if (value) early = open.size;
      }).catch(fail);
    },
    deliver(replyJson, content) {
      const reply = parse(replyJson);
      open.get(reply.id)?.(reply, content);
      if (open.delete(reply.id)) answered++;
    },
    fireTimer() {
      // Timers set during this round wait for the next, so that they cannot keep the script from yielding.
      dueBy ??= Date.now();
      const timer = earliestTimer();
      if (!timer || timer.at > dueBy) return Boolean(dueBy = undefined);
      try {
        timer.run();
      } catch (error) {
        fail(error);
      }
      return true;
    },
    endTurn() {
      const timer = earliestTimer();
      const waiting = !ending || (ending === "done" && (open.size > 0 || Boolean(timer)));
      const calls = outbox;
      outbox = [];
      for (; waiting && dequeued < queued.length && dequeued - answered < setup.maxOpenCalls; dequeued++) {
        calls.push(queued[dequeued]!);
        delete queued[dequeued];
      }
      const stuck = waiting && open.size === 0 && !timer;
      if (stuck) fail(new Error("The script awaits a promise that can never settle: no request or timer is pending"));
      const wakeMs = timer && Math.max(0, timer.at - Date.now());
      return stringify({ calls, wakeMs, early, timers: timers.size, ending: waiting && !stuck ? undefined : ending });
    },
    value: () => value,
    fail,
  };
  return { guest, entrances };
}
