import { Failure } from "../../core/mod.ts";
import type { Launch } from "./launch.ts";
import { WORKER_BYTES } from "../protocol.ts";
import { Habits, SLOW_RUN_MS } from "./habits.ts";
import { NEW_SANDBOX_BYTES, Sandbox } from "./sandbox.ts";
import { ServerMemory } from "./server_memory.ts";
import { canSeeThreads } from "./threads.ts";

export interface PoolOptions {
  launch: Launch;
  maxRunBytes: number;
  /** For the server and all its sandboxes together. */
  maxTotalBytes: number;
  /** Whether many people call: a spare is then kept ready for the next, and processes are reused. */
  isShared: boolean;
}

export interface Borrower {
  /** A Worker is only ever reused under the same key: one credential and one policy. */
  key: string;
  /** Who is held to a fair share of the pool. */
  owner: string;
  signal: AbortSignal;
}

interface Slot {
  sandbox: Sandbox;
  state: "starting" | "idle" | "busy";
  since: number;
  /** Absent for a spare, whose Worker has never run a script. */
  key?: string;
  owner?: string;
  /** Whether a script has ever run in the process. It then watches itself, which takes a little of the processor. */
  isUsed?: boolean;
}

interface Waiter extends Borrower {
  since: number;
  resolve(sandbox: Sandbox): void;
  reject(failure: unknown): void;
}

const BUSY_AFTER_MS = 1000;
/** How long a key keeps its last sandbox, and its others. */
const IDLE_MS = 30_000;
const SURPLUS_MS = 1500;
const MAX_WAITERS_PER_OWNER = 128;
/** Starting is work for the processor alone, so more at once would only take memory. */
const MAX_STARTING = Math.min(navigator.hardwareConcurrency + 1, 8);
/** So many keys may keep an idle sandbox before a spare is made from one of theirs. */
const KEPT_IDLE = 3;
/** What one owner may hold of all the sandboxes that fit. */
const OWNER_SHARE = 2 / 3;

const busy = (reason: string): Failure =>
  new Failure("BUSY", `The server is busy: ${reason}. Nothing ran; try again shortly`);

/** Whether it goes on waiting. If not, it has been refused. */
function waitsForRoom(waiter: Waiter, now: number): boolean {
  if (now - waiter.since < BUSY_AFTER_MS) return true;
  waiter.reject(busy("every sandbox that fits in its memory (--max-memory-mb), or your share of them, is in use"));
  return false;
}

/** Lends out sandboxes: grows while runs wait behind slow ones, shrinks when idle, and keeps within its memory. */
export class SandboxPool {
  readonly #options: PoolOptions;
  readonly #slots = new Map<Sandbox, Slot>();
  readonly #habits = new Habits();
  readonly #server = new ServerMemory();
  readonly #reusesProcesses: boolean;
  readonly #exits = new Set<Promise<void>>();
  #sweeper?: ReturnType<typeof setInterval>;
  #waiters: Waiter[] = [];
  #recheck?: ReturnType<typeof setTimeout>;
  #closed = false;
  #failedToStart = false;

  constructor(options: PoolOptions) {
    this.#options = options;
    this.#reusesProcesses = options.isShared && canSeeThreads();
    this.#dispatch();
  }

  get usage(): { sandboxes: number; busy: number; waiting: number; bytes: number } {
    const running = this.#where((slot) => slot.state === "busy").length;
    return { sandboxes: this.#slots.size, busy: running, waiting: this.#waiters.length, bytes: this.#usedBytes() };
  }

  /** Starts a sandbox for a script that is about to come, so that it starts while the rest is prepared. */
  warmUp(): void {
    if (this.#slots.size > 0 || this.#closed) return;
    this.#start();
    this.#keepSweeping();
  }

  /** Throws `BUSY` past capacity, and the signal's reason when that comes first. */
  borrow(borrower: Borrower): Promise<Sandbox> {
    if (this.#closed) throw busy("it is shutting down");
    if (this.#waiters.filter(({ owner }) => owner === borrower.owner).length >= MAX_WAITERS_PER_OWNER) {
      throw busy(`${MAX_WAITERS_PER_OWNER} of your calls are already waiting`);
    }
    this.#habits.noteCall(borrower.key);
    this.#keepSweeping();
    return new Promise((resolve, reject) => {
      this.#waiters.push({ ...borrower, since: performance.now(), resolve, reject });
      this.#dispatch();
    });
  }

  giveBack(sandbox: Sandbox): void {
    const slot = this.#slots.get(sandbox);
    if (slot?.key) this.#habits.noteRun(slot.key, performance.now() - slot.since);
    // What a run leaves resident would count against the next one's limit.
    if (sandbox.failure || sandbox.grownBytes > WORKER_BYTES + this.#options.maxRunBytes / 3) this.#retire(sandbox);
    else if (slot) Object.assign(slot, { state: "idle", since: performance.now() });
    this.#dispatch();
  }

  async close(): Promise<void> {
    this.#closed = true;
    clearInterval(this.#sweeper);
    clearTimeout(this.#recheck);
    for (const waiter of this.#waiters.splice(0)) waiter.reject(busy("it is shutting down"));
    for (const sandbox of this.#slots.keys()) this.#retire(sandbox);
    await Promise.all(this.#exits);
  }

  #where(test: (slot: Slot) => boolean): Slot[] {
    return this.#slots.values().filter(test).toArray();
  }

  /** Longest idle first. */
  #idle(): Slot[] {
    return this.#where((slot) => slot.state === "idle").sort((a, b) => a.since - b.since);
  }

  #startingCount(): number {
    return this.#where((slot) => slot.state === "starting").length;
  }

  #usedBytes(): number {
    return this.#slots.keys().reduce((sum, sandbox) => sum + sandbox.bytes, this.#server.bytes);
  }

  #dispatch(): void {
    if (this.#closed) return;
    const now = performance.now();
    // New sandboxes on their way, less those that earlier waiters are counting on.
    let unclaimed = this.#startingCount();
    const claims = new Map<string, number>();
    // Keys whose runs will soon make way for their waiters.
    const moving = new Set<string>();
    this.#waiters = this.#waiters.filter((waiter) => {
      if (waiter.signal.aborted) return void waiter.reject(waiter.signal.reason);
      if (moving.has(waiter.key)) return true;
      const own = this.#where((slot) => slot.key === waiter.key);
      const claimed = claims.get(waiter.key) ?? 0;
      const quick = own.filter((slot) => slot.state === "busy" && now - slot.since < SLOW_RUN_MS).length;
      if (quick > 0 && quick + claimed >= this.#habits.widthOf(waiter.key)) return moving.add(waiter.key);
      // The most recently used, so that the others can go idle and be retired.
      const warm = own.filter((slot) => slot.state === "idle").sort((a, b) => b.since - a.since)[0];
      if (warm) return void this.#lend(warm, waiter);
      // Doubling at most, so that a burst of quick runs does not start a sandbox each.
      if (claimed >= Math.max(1, own.length)) return true;
      if (this.#isWithinShare(waiter.owner, claimed)) {
        const [spare] = this.#where((slot) => slot.state === "idle" && !slot.key);
        if (spare) return void this.#lend(spare, waiter);
        if (unclaimed > 0) unclaimed--;
        else if (this.#startingCount() >= MAX_STARTING) return true;
        else if (!this.#renewIdle(0)) {
          if (!this.#makeRoom()) return this.#startingCount() > 0 || waitsForRoom(waiter, now);
          const failure = this.#start();
          if (failure) return void waiter.reject(failure);
        }
        return claims.set(waiter.key, claimed + 1);
      }
      return waitsForRoom(waiter, now);
    });

    this.#keepSpare();
    if (this.#waiters.length === 0) return;
    this.#recheck ??= setTimeout(() => {
      this.#recheck = undefined;
      this.#dispatch();
    }, SLOW_RUN_MS / 4);
  }

  #keepSpare(): void {
    if (!this.#options.isShared || this.#failedToStart || this.#slots.values().some((slot) => !slot.key)) return;
    if (!this.#renewIdle(this.#hasRoom() ? KEPT_IDLE : 1) && this.#hasRoom()) this.#start();
  }

  #lend(slot: Slot, { key, owner, resolve }: Waiter): void {
    Object.assign(slot, { state: "busy", since: performance.now(), key, owner, isUsed: true });
    resolve(slot.sandbox);
  }

  #isWithinShare(owner: string, claimed: number): boolean {
    const fitting = (this.#options.maxTotalBytes - this.#server.bytes) / NEW_SANDBOX_BYTES;
    const held = this.#where((slot) => slot.state === "busy" && slot.owner === owner).length + claimed;
    return held < Math.max(1, Math.floor(fitting * OWNER_SHARE));
  }

  #hasRoom(): boolean {
    return this.#slots.size === 0 || this.#usedBytes() + NEW_SANDBOX_BYTES <= this.#options.maxTotalBytes;
  }

  #makeRoom(): boolean {
    while (!this.#hasRoom()) if (!this.#retireOldestIdle()) return false;
    return true;
  }

  #retireOldestIdle(): boolean {
    const [oldest] = this.#idle();
    if (oldest) this.#retire(oldest.sandbox);
    return Boolean(oldest);
  }

  /** Makes a spare of the sandbox that is least likely to be missed, if more than `kept` could be given up. */
  #renewIdle(kept: number): boolean {
    if (!this.#reusesProcesses) return false;
    const spared = this.#idle().filter(({ key }) => key && !this.#habits.isStreaming(key));
    const [slot] = spared;
    if (!slot || spared.length <= kept) return false;
    Object.assign(slot, { state: "starting", key: undefined, owner: undefined });
    slot.sandbox.renew().then(() => this.#takeStarted(slot));
    return true;
  }

  #takeStarted(slot: Slot): void {
    if (slot.sandbox.failure) this.#slots.delete(slot.sandbox);
    Object.assign(slot, { state: "idle", since: performance.now() });
    this.#dispatch();
    if (!slot.key && this.#options.isShared) slot.sandbox.post({ type: "rehearse" });
  }

  /** Returns a failure when no process can be made. It must not throw: timers and other sandboxes' events lead here. */
  #start(): Failure | undefined {
    let sandbox: Sandbox;
    try {
      sandbox = new Sandbox(this.#options.launch, this.#options.maxRunBytes, this.#reusesProcesses);
    } catch (cause) {
      this.#failedToStart = true;
      const reason = (cause as { code?: string }).code ?? (cause as Error).name;
      const message = `The script did not run: its sandbox cannot be started (${reason}). ` +
        "If mc8yp or Deno has been upgraded or moved, start mc8yp again";
      return new Failure("SCRIPT", message, { cause });
    }
    const slot: Slot = { sandbox, state: "starting", since: performance.now() };
    this.#slots.set(sandbox, slot);
    sandbox.onMemory = () => this.#keepWithinMemory();
    sandbox.started.then(() => {
      // A sandbox that cannot start fails one waiter, and is not started over and over as a spare.
      this.#failedToStart = Boolean(sandbox.failure);
      if (sandbox.failure) this.#waiters.shift()?.reject(sandbox.failure);
      this.#takeStarted(slot);
    });
    this.#exits.add(sandbox.exited);
    sandbox.exited.then(() => {
      this.#exits.delete(sandbox.exited);
      if (this.#slots.delete(sandbox)) this.#dispatch();
    });
  }

  #retire(
    sandbox: Sandbox,
    failure = new Failure("CANCELLED", "The script was ended: the server is shutting down"),
  ): void {
    this.#slots.delete(sandbox);
    sandbox.kill(failure);
  }

  /** Idle sandboxes go first, then the server's garbage, then the largest run, so that a hog ends no run but its own. */
  #keepWithinMemory(): void {
    while (this.#usedBytes() > this.#options.maxTotalBytes) {
      if (this.#slots.size > 1 && this.#retireOldestIdle()) continue;
      const [largest] = this.#where((slot) => slot.state === "busy").sort((a, b) => b.sandbox.bytes - a.sandbox.bytes);
      if (!largest || largest.sandbox.bytes < 1.5 * NEW_SANDBOX_BYTES) return;
      if (this.#server.shrink()) continue;
      const megabytes = Math.round(this.#options.maxTotalBytes / 2 ** 20);
      const message =
        `The script was ended: it was the largest when the server's ${megabytes} MB of memory ran out (--max-memory-mb)`;
      this.#retire(largest.sandbox, new Failure("LIMIT", message));
    }
  }

  #keepSweeping(): void {
    if (this.#sweeper) return;
    this.#server.measure();
    Deno.unrefTimer(this.#sweeper = setInterval(() => this.#sweep(), 1000));
  }

  /** A shared pool's spare stays, unless it uses the processor. */
  #expires({ isUsed }: Slot): boolean {
    return isUsed || !this.#options.isShared;
  }

  #sweep(): void {
    this.#server.measure();
    // Its garbage must not keep a waiter out.
    if (this.#waiters.length && !this.#hasRoom()) this.#server.shrink();
    const keys = new Set(this.#where((slot) => slot.state === "busy").map(({ key }) => key));
    for (const slot of this.#idle().reverse()) {
      const keepMs = keys.has(slot.key) ? SURPLUS_MS : this.#expires(slot) ? IDLE_MS : Infinity;
      if (performance.now() - slot.since > keepMs) this.#retire(slot.sandbox);
      else keys.add(slot.key);
    }
    this.#dispatch();
    this.#habits.age(keys);
    if (this.#waiters.length || this.#slots.values().some((slot) => this.#expires(slot))) return;
    // An idle server has no timer running.
    clearInterval(this.#sweeper);
    this.#sweeper = undefined;
  }
}
