/** The open items of one wave, and which of them may send next. */
import { isTroubled, type LiveStep } from "./progress.ts";

export type Item = LiveStep[];

/** An item that has stood still for so long is no longer in the middle of its work. */
const STALE_MS = 3_600_000;

export const nextOf = (item: Item): LiveStep | undefined =>
  item.find(({ status }) => ["not sent", "sending", "waiting"].includes(status));
export const isOpen = (item: Item): boolean => !item.some(isTroubled) && nextOf(item) !== undefined;
export const lastActive = (steps: LiveStep[]): number =>
  steps.reduce((last, { outcome }) => Math.max(last, outcome.endedAt ?? outcome.sentAt ?? 0), 0);

/** Such an item is finished first, and outside the window too. One that is sent again starts anew. */
function isUnderWay(item: Item, now: number): boolean {
  const { status, outcome } = nextOf(item)!;
  return status === "waiting" || (!outcome.isAgain && now - lastActive(item) < STALE_MS);
}

export class ItemQueue {
  /** Those that have been taken, and not given back. */
  readonly sending = new Set<Item>();
  #begun: Item[];
  /** This and `#ready` are taken from the end. */
  readonly #fresh: Item[];
  #ready: Item[] = [];

  constructor(items: Item[], now: number, readonly maxSending: number) {
    const { begun = [], fresh = [] } = Object.groupBy(
      items.filter(isOpen),
      (item) => isUnderWay(item, now) ? "begun" : "fresh",
    );
    [this.#begun, this.#fresh] = [begun, fresh.reverse()];
    this.refresh();
  }

  get hasFresh(): boolean {
    return this.#fresh.length > 0;
  }

  get hasReady(): boolean {
    return this.#ready.length > 0;
  }

  get hasRoom(): boolean {
    return this.sending.size < this.maxSending;
  }

  get isFinished(): boolean {
    return !this.hasFresh && this.#begun.length === 0;
  }

  /** Drops the items that have ended, and finds those whose next step can go. */
  refresh(): void {
    this.#begun = this.#begun.filter((item) => this.sending.has(item) || isOpen(item));
    this.#ready = this.#begun.filter((item) => !this.sending.has(item) && nextOf(item)!.status === "not sent")
      .reverse();
  }

  /** An item that has begun and can go on, if there is room. */
  takeReady(): Item | undefined {
    return this.#take(this.#ready);
  }

  /** The next item to begin, if there is room. */
  takeFresh(): Item | undefined {
    const item = this.#take(this.#fresh);
    if (item) this.#begun.push(item);
    return item;
  }

  #take(items: Item[]): Item | undefined {
    const item = this.hasRoom ? items.pop() : undefined;
    if (item) this.sending.add(item);
    return item;
  }
}
