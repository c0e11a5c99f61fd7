/** Takes a rollout through its waves. All that it knows is in the steps, so any executor can go on from any point. */
import { counted, Failure } from "../../core/mod.ts";
import type { Gate } from "../../gate/mod.ts";
import { wavesOf } from "../rollout/items.ts";
import { failuresAllowed, type Rollout } from "../rollout/options.ts";
import { nextOpen, showWindow } from "../rollout/window.ts";
import { AlarmWatch } from "./alarms.ts";
import { confirm } from "./confirm.ts";
import { isTroubled, type LiveStep, type Progress } from "./progress.ts";
import type { StepSender } from "./step.ts";
import { reopenWithdrawn } from "./withdraw.ts";

type Item = LiveStep[];

/** Between two looks at the platform: while things happen, and at most. */
const LOOK_MS = { least: 200, most: 30_000 };
/** An item that has stood still for so long is no longer in the middle of its work. */
const STALE_MS = 3_600_000;

const nextOf = (item: Item): LiveStep | undefined =>
  item.find(({ status }) => ["not sent", "sending", "waiting"].includes(status));
const hasBegun = (item: Item): boolean => item.some(({ outcome }) => outcome.sentAt);
const isOpen = (item: Item): boolean => !item.some(isTroubled) && nextOf(item) !== undefined;
const lastActive = (steps: LiveStep[]): number =>
  steps.reduce((last, { outcome }) => Math.max(last, outcome.endedAt ?? outcome.sentAt ?? 0), 0);
const showTime = (time: number): string => `${new Date(time).toISOString().slice(0, 19).replace("T", " ")} UTC`;

export class Waves {
  readonly #waves: Item[][];
  /** With those that the approver left out. */
  readonly #stepsByItem: Map<number | undefined, LiveStep[]>;
  readonly #failed: Set<Item>;
  readonly #alarms?: AlarmWatch;
  readonly #sending = new Set<Item>();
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
      await this.#send(items.filter(isOpen));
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
    const { window } = this.rollout;
    // An item in the middle of its work is finished first, and outside the window too. One that is sent again starts anew.
    const isUnderWay = (item: Item): boolean => {
      const { status, outcome } = nextOf(item)!;
      return status === "waiting" || (!outcome.isAgain && clock.now() - lastActive(item) < STALE_MS);
    };
    const groups = Object.groupBy(items, (item) => isUnderWay(item) ? "begun" : "fresh");
    // Taken from the end.
    const fresh = groups.fresh?.reverse() ?? [];
    let begun = groups.begun ?? [];
    const tasks = new Set<Promise<void>>();
    const track = (task: Promise<void>): void => {
      const tracked = task.catch((error) => void this.#errors.push(error))
        .finally(() => (tasks.delete(tracked), this.#wake.abort()));
      tasks.add(tracked);
    };
    const hasRoom = (): boolean => this.#sending.size < this.gate.context.limits.inFlight;
    let [ready, isLooking] = [[] as Item[], false];
    const refresh = (): void => {
      begun = begun.filter((item) => this.#sending.has(item) || isOpen(item));
      ready = begun.filter((item) => !this.#sending.has(item) && nextOf(item)!.status === "not sent").reverse();
    };
    refresh();
    try {
      while (!this.#hasHalted && !this.#errors.length && !lease.turn.aborted) {
        this.#wake = new AbortController();
        const now = clock.now();
        const opensAt = window && fresh.length ? nextOpen(window, now) : now;
        while (hasRoom() && ready.length) track(this.#sendItem(ready.pop()!));
        while (hasRoom() && fresh.length && Math.max(opensAt, this.#nextStartAt) <= now) {
          this.#noteStart(now);
          begun.push(fresh.at(-1)!);
          track(this.#sendItem(fresh.pop()!));
        }
        if (tasks.size === 0) {
          refresh();
          if (!fresh.length && !begun.length) break;
          if (ready.length) continue;
          const wave = `Wave ${this.#wave + 1} of ${this.#waves.length}`;
          if (opensAt > now) await this.announce(`${wave} waits for ${showWindow(window!)}, from ${showTime(opensAt)}`);
          else await this.announce(fresh.length ? undefined : `${wave} waits for its devices`);
        } else if (this.#sending.size) await this.announce();
        if (!isLooking && now >= this.#lookAt) {
          isLooking = true;
          track(this.#look().then(refresh).finally(() => isLooking = false));
        }
        const startAt = fresh.length && hasRoom() ? Math.max(opensAt, this.#nextStartAt) : Infinity;
        await this.#sleepUntil(Math.min(startAt, isLooking ? now + LOOK_MS.most : this.#lookAt));
      }
    } catch (error) {
      this.#errors.push(error);
    }
    await Promise.all(tasks);
    lease.turn.throwIfAborted();
    if (this.#errors.length) {
      throw this.#errors.find((error) => (error as Failure).code === "AUTHENTICATION") ?? this.#errors[0];
    }
  }

  /** Sends the item's steps up to one that waits for its device. */
  async #sendItem(item: Item): Promise<void> {
    const { deps: { clock }, turn } = this.progress.lease;
    this.#sending.add(item);
    try {
      for (let step; isOpen(item) && (step = nextOf(item)!).status === "not sent";) {
        // The wait before a step that is not sent still lies between the two that are.
        const all = this.#stepsByItem.get(step.contents.item)!;
        const dueAt = all.slice(0, all.indexOf(step))
          .reduce((at, { contents, outcome }) => outcome.sentAt ?? at + (contents.waitMs ?? 0), 0) +
          (step.contents.waitMs ?? 0);
        // Its turn comes again after a look, and others have its place meanwhile.
        if (dueAt > clock.now()) return await clock.sleep(Math.min(dueAt - clock.now(), LOOK_MS.least), turn);
        if (this.#hasHalted || this.#errors.length) return;
        await this.sender.send(step);
        if (isTroubled(step)) this.#failed.add(item);
        this.#lookMs = LOOK_MS.least;
        this.#lookAt = Math.min(this.#lookAt, clock.now() + this.#lookMs);
      }
    } finally {
      this.#sending.delete(item);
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
