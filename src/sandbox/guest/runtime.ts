/** The script's event loop: its open calls, its timers and its ending. */
import type { GuestCall, LooseEnds, ScriptError, Setup } from "../protocol.ts";
import { host, parse, stringify } from "./host.ts";
import { toJson } from "./values.ts";

export interface Answer<Value = unknown> {
  value: Value;
  /** The reply's payload: text, or bytes as base64. */
  content: string;
}

export interface TurnReport extends LooseEnds {
  calls: GuestCall[];
  wakeMs?: number;
  ending?: "done" | { message: string; code?: string; line?: number };
}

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

/** The run does not end while a call is unanswered, even if the script forgot to await it. */
export function callServer<Value>(name: string, input: unknown): Promise<Answer<Value>> {
  // Made now, so that its stack names the script's line.
  const error = new Error();
  const id = nextId++;
  queued.push({ id, name, input });
  return new Promise((resolve, reject) => {
    open.set(id, (reply, content) => {
      if (reply.error) reject(Object.assign(error, reply.error));
      else resolve({ value: reply.value as Value, content });
    });
  });
}

/** Tells the server at the end of this turn; there is no reply. */
export function tell(name: string, input: unknown): void {
  outbox.push({ id: -1, name, input });
}

/** Most scripts have no rollout, and need not ask. */
let hasItems = false;

/** The rollout item that the running code works for, through any number of awaits. */
export const currentItem = (): number | undefined => hasItems && Number(host("item")) || undefined;

export function asItem<Value>(item: number | undefined, work: () => Value): Value {
  const outer = currentItem();
  hasItems = true;
  host("enterItem", String(item));
  try {
    return work();
  } finally {
    host("enterItem", String(outer));
  }
}

/** Ends the run with what the script threw or left rejected. */
export function fail(error: unknown): void {
  if (typeof ending === "object") return;
  try {
    if (!(error instanceof Error)) throw new Error(`The script threw ${toJson(error, 1e6)?.slice(0, 2000)}`);
    const line = Number(/\bscript:(\d+):/.exec(String(error.stack))?.[1]) || undefined;
    const { code } = error as { code?: unknown };
    const message = (error.name === "Error" && error.message ? error.message : String(error)).slice(0, 4000);
    ending = { message, line, code: typeof code === "string" ? code : undefined };
  } catch (thrown) {
    ending = { message: thrown instanceof Error ? String(thrown.message) : "The script threw an unreadable value" };
  }
}

export function addTimer(callback: unknown, delayMs: unknown, args: unknown[], repeat: boolean): number {
  if (typeof callback !== "function") throw new TypeError("A timer's first argument must be a function");
  const [id, item] = [nextId++, currentItem()];
  const schedule = (): unknown => timers.set(id, { at: Date.now() + Math.max(1, Number(delayMs) || 0), repeat, run });
  const run = (): void => {
    if (repeat) schedule();
    else timers.delete(id);
    if (!item) return callback(...args);
    tell("itemWaited", { item, waitMs: Number(delayMs) || 0 });
    asItem(item, () => callback(...args));
  };
  schedule();
  return id;
}

export const clearTimer = (id: number): void => void timers.delete(id);

function earliestTimer(): { at: number; run(): void } | undefined {
  let earliest;
  // A script with no value is still at work. A distant timer, though, is more likely a lost race's timeout.
  const horizon = !ending ? Infinity : value ? returnedAt + 2000 : Date.now() + 5000;
  for (const timer of typeof ending === "object" ? [] : timers.values()) {
    if (timer.at < (earliest?.at ?? horizon) && !(ending && timer.repeat)) earliest = timer;
  }
  return earliest;
}

export function runMain(main: () => Promise<unknown>, given: Setup): void {
  setup = given;
  main().then((result) => typeof result === "function" ? result() : result).then((result) => {
    value = toJson(result, setup.maxValueChars) ?? "";
    ending ??= "done";
    returnedAt = Date.now();
    if (value) early = open.size;
  }).catch(fail);
}

export function deliver(replyJson: string, content: string): void {
  const reply = parse(replyJson);
  open.get(reply.id)?.(reply, content);
  if (open.delete(reply.id)) answered++;
}

/** Runs one timer that is due, and returns whether there was one. */
export function fireTimer(): boolean {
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
}

/** A `TurnReport`, as JSON. */
export function endTurn(): string {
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
}

export const valueJson = (): string => value;
