/** Takes a rollout through its waves. All that it knows is in the steps, so any executor can go on from any point. */
import { counted, Failure } from "../../core/mod.ts";
import type { Gate } from "../../gate/mod.ts";
import { wavesOf } from "../rollout/items.ts";
import { failuresAllowed, type Rollout } from "../rollout/options.ts";
import { nextOpen, showWindow } from "../rollout/window.ts";
import { AlarmWatch } from "./alarms.ts";
import { confirm } from "./confirm.ts";
import { isOpen, type Item, ItemQueue, lastActive, nextOf } from "./item_queue.ts";
import { isTroubled, type LiveStep, type Progress } from "./progress.ts";
import type { StepSender } from "./step.ts";
import { turnOf, withDueTimes } from "./waits.ts";
import { reopenWithdrawn } from "./withdraw.ts";

/** Between two looks at the platform: while things happen, and at most. */
const LOOK_MS = { least: 200, most: 30_000 };

const hasBegun = (item: Item): boolean => item.some(({ outcome }) => outcome.sentAt);
const showTime = (time: number): string => `${new Date(time).toISOString().slice(0, 19).replace("T", " ")} UTC`;

export class Waves {
  readonly #waves: Item[][];
  /** With those that the approver left out. */
  readonly #stepsByItem: Map<number | undefined, LiveStep[]>;
  readonly #failed: Set<Item>;
  readonly #alarms?: AlarmWatch;
  readonly #tasks = new Set<Promise<void>>();
  readonly #errors: unknown[] = [];
  #wave = 0;
  /** A step before the rollout has failed since it began. */
  #isHeldUp = false;
  #nextStartAt = 0;
  #lookMs = LOOK_MS.least;
  #lookAt = 0;
  /** When the last look began. */
  #lookedAt = 0;
  #wake = new AbortController();

  constructor(
    readonly rollout: Rollout,
    readonly progress: Progress,
    readonly gate: Gate,
    readonly sender: StepSender,
    /** Told what is being waited for, or `undefined` when nothing is. */
    readonly announce: (waiting?: string) => Promise<void>,
  ) {
    this.#waves = wavesOf(
      rollout,
      progress.steps,
      ({ contents, outcome }) => outcome.isLeftOut ? undefined : contents.item,
    );
    const own = progress.steps.slice(rollout.first - 1, rollout.last);
    this.#stepsByItem = Map.groupBy(own, ({ contents }) => contents.item);
    this.#failed = new Set(this.#waves.flat().filter((item) => item.some(isTroubled)));
    this.#alarms = rollout.haltOnAlarm ? new AlarmWatch(progress, gate, rollout.haltOnAlarm) : undefined;
    for (const { outcome: { sentAt } } of this.#waves.flat(2)) if (sentAt) this.#noteStart(sentAt);
  }

  /** Returns why it has halted, if it has. With `only`, the items of those steps are all that it sends. */
  async run(only?: number[]): Promise<string | undefined> {
    const { progress, gate, rollout: { haltOnAlarm } } = this;
    const chosen = only && new Set(only);
    const waves = this.#waves.map((items) =>
      items.filter((item) => item.some(({ number }) => chosen?.has(number) ?? true))
    );
    const lastBegun = this.#waves.findLastIndex((items) =>
      items.some((item) => hasBegun(item) || this.#failed.has(item))
    );
    this.#wave = Math.max(0, lastBegun);
    if (!this.#hasHalted) {
      await reopenWithdrawn(progress, gate, waves.flat(2));
      // Nothing more starts before what has happened meanwhile is known.
      await this.#look();
    }
    for (const [index, items] of waves.entries()) {
      this.#wave = Math.max(index, lastBegun);
      await this.#send(items);
      if (!only && (haltOnAlarm || index < waves.length - 1)) await this.#soak(items);
      if (!this.#hasHalted) continue;
      if (this.#isHeldUp) return;
      return `Halted in wave ${this.#wave + 1} of ${waves.length}: ${
        counted(this.#failed.size, "item")
      } failed, with ${this.#allowed} allowed`;
    }
  }

  get #allowed(): number {
    return failuresAllowed(this.rollout, this.#waves.slice(0, this.#wave + 1));
  }

  get #hasHalted(): boolean {
    return this.#isHeldUp || this.#failed.size > this.#allowed;
  }

  #noteStart(at: number): void {
    const { perMinute } = this.rollout;
    if (perMinute) this.#nextStartAt = Math.max(this.#nextStartAt, at + 60_000 / perMinute);
  }

  /** Until each item has ended, or the rollout halts. No request is on its way afterwards. */
  async #send(items: Item[]): Promise<void> {
    const { lease, lease: { deps: { clock } } } = this.progress;
    const queue = new ItemQueue(items, clock.now(), this.gate.context.limits.inFlight);
    let isLooking = false;
    try {
      while (!this.#hasHalted && !this.#errors.length && !lease.turn.aborted) {
        this.#wake = new AbortController();
        const now = clock.now();
        const opensAt = this.rollout.window && queue.hasFresh ? nextOpen(this.rollout.window, now) : now;
        this.#startItems(queue, opensAt, now);
        if (this.#tasks.size === 0) {
          queue.refresh();
          if (queue.isFinished) break;
          if (queue.hasReady) continue;
          await this.announce(this.#waitsFor(queue, opensAt, now));
        } else if (queue.sending.size) await this.announce();
        if (!isLooking && now >= this.#lookAt) {
          isLooking = true;
          this.#track(this.#look().then(() => queue.refresh()).finally(() => isLooking = false));
        }
        const startAt = queue.hasFresh && queue.hasRoom ? Math.max(opensAt, this.#nextStartAt) : Infinity;
        await this.#sleepUntil(Math.min(startAt, isLooking ? now + LOOK_MS.most : this.#lookAt));
      }
    } catch (error) {
      this.#errors.push(error);
    }
    await Promise.all(this.#tasks);
    lease.turn.throwIfAborted();
    if (this.#errors.length) {
      throw this.#errors.find((error) => (error as Failure).code === "AUTHENTICATION") ?? this.#errors[0];
    }
  }

  /** As many as there is room for: first those that have begun, and then what the window and the pace allow. */
  #startItems(queue: ItemQueue, opensAt: number, now: number): void {
    const start = (item: Item): void => this.#track(this.#sendItem(item).finally(() => queue.sending.delete(item)));
    for (let item; (item = queue.takeReady());) start(item);
    for (let item; Math.max(opensAt, this.#nextStartAt) <= now && (item = queue.takeFresh());) {
      this.#noteStart(now);
      start(item);
    }
  }

  /** Lets it run beside the loop of `#send`, which wakes when it ends. */
  #track(task: Promise<void>): void {
    const tracked = task.catch((error) => void this.#errors.push(error))
      .finally(() => (this.#tasks.delete(tracked), this.#wake.abort()));
    this.#tasks.add(tracked);
  }

  /** While nothing is on its way. A wait for the pace is not worth telling. */
  #waitsFor(queue: ItemQueue, opensAt: number, now: number): string | undefined {
    const wave = `Wave ${this.#wave + 1} of ${this.#waves.length}`;
    if (opensAt > now) return `${wave} waits for ${showWindow(this.rollout.window!)}, from ${showTime(opensAt)}`;
    return queue.hasFresh ? undefined : `${wave} waits for its devices`;
  }

  /** Sends the item's steps up to one that waits for its device. */
  async #sendItem(item: Item): Promise<void> {
    const { deps: { clock }, turn } = this.progress.lease;
    for (const [{ steps: [step] }, dueAt] of withDueTimes(this.#stepsByItem.get(item[0]!.contents.item)!.map(turnOf))) {
      if (!isOpen(item) || nextOf(item)!.status !== "not sent") return;
      if (step !== nextOf(item)) continue;
      // Its turn comes again after a look, and others have its place meanwhile.
      if (dueAt > clock.now()) return await clock.sleep(Math.min(dueAt - clock.now(), LOOK_MS.least), turn);
      if (this.#hasHalted || this.#errors.length) return;
      await this.sender.send(step!);
      if (isTroubled(step!)) this.#failed.add(item);
      this.#lookMs = LOOK_MS.least;
      this.#lookAt = Math.min(this.#lookAt, clock.now() + this.#lookMs);
    }
  }

  /** Asks about all devices at once, less often the longer nothing happens. */
  async #look(): Promise<void> {
    const { progress, rollout: { first, last, timeoutMs, soakMs } } = this;
    const { clock } = progress.lease.deps;
    const start = clock.now();
    const steps = progress.steps.slice(first - 1, last);
    const changed = [...await confirm(progress, this.gate), ...await this.#alarms?.look(steps) ?? []];
    if (changed.some(isTroubled)) {
      for (const item of this.#waves.flat()) if (item.some(isTroubled)) this.#failed.add(item);
      this.#isHeldUp = Boolean(progress.trouble);
    }
    this.#lookedAt = start;
    const most = Math.min(LOOK_MS.most, timeoutMs / 4, soakMs / 4 || Infinity);
    this.#lookMs = Math.max(LOOK_MS.least, changed.length ? this.#lookMs / 2 : Math.min(1.5 * this.#lookMs, most));
    this.#lookAt = clock.now() + Math.max(this.#lookMs, Math.min(2 * (clock.now() - start), most));
  }

  async #soak(items: Item[]): Promise<void> {
    const { lease, lease: { deps: { clock } } } = this.progress;
    const until = lastActive(items.flat()) + this.rollout.soakMs;
    if (until > clock.now() && !this.#hasHalted) {
      await this.announce(`Wave ${this.#wave + 1} of ${this.#waves.length} is watched until ${showTime(until)}`);
    }
    this.#wake = new AbortController();
    while (this.#lookedAt <= until && !this.#hasHalted) {
      await this.#sleepUntil(Math.min(until + 1, this.#lookAt));
      lease.turn.throwIfAborted();
      await this.#look();
    }
  }

  #sleepUntil(time: number): Promise<void> {
    const { deps: { clock }, turn } = this.progress.lease;
    const wake = this.#wake;
    const onTurn = (): void => wake.abort();
    if (turn.aborted) onTurn();
    turn.addEventListener("abort", onTurn);
    return clock.sleep(Math.max(0, time - clock.now()), wake.signal).finally(() =>
      turn.removeEventListener("abort", onTurn)
    );
  }
}
