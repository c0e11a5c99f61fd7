/** What a walk over pages that overlap has seen. The sandbox's bundle has it too, so it imports nothing. */

/** How to know an item again. */
export interface ItemIdentity {
  /** The keys that lead to its id. Without them, or without an id there, it is known by its whole content. */
  idAt?: string[];
  /** The keys that lead to each value that decides its place, where those can change. */
  placedBy?: string[][];
}

/** What the pager has made of a page. */
export interface PageUse {
  /** Items may be missing before it, so it is read again from further back. */
  isDropped?: boolean;
  /** The next page begins another pass over the collection. */
  endsPass?: boolean;
}

/** At least this many of the latest items are remembered. */
export const REMEMBERED_ITEMS = 40_000;

const valueAt = (item: unknown, keys: string[]): unknown =>
  keys.reduce((value, key) => (value as Record<string, unknown> | undefined)?.[key], item);

export class SeenItems {
  readonly #identity: ItemIdentity;
  /** In which pass, and at which place, each item was last seen. */
  #recent = new Map<unknown, unknown>();
  #older = new Map<unknown, unknown>();
  #pass = 1;

  constructor(identity: ItemIdentity) {
    this.#identity = identity;
  }

  #keyOf(item: unknown): unknown {
    const { idAt } = this.#identity;
    return (idAt && valueAt(item, idAt)) ?? JSON.stringify(item);
  }

  #placeOf(item: unknown): unknown {
    const { placedBy } = this.#identity;
    return placedBy ? JSON.stringify([this.#pass, placedBy.map((keys) => valueAt(item, keys))]) : this.#pass;
  }

  #lastPlaceOf(item: unknown): unknown {
    const key = this.#keyOf(item);
    return this.#recent.get(key) ?? this.#older.get(key);
  }

  /** Whether a page begins with an item that this pass has seen there, so that none can lie unseen before it. */
  joins(items: unknown[]): boolean {
    return items.length > 0 && this.#lastPlaceOf(items[0]) === this.#placeOf(items[0]);
  }

  unseen(items: unknown[]): unknown[] {
    return items.filter((item) => !this.#lastPlaceOf(item));
  }

  add(items: unknown[], { isDropped, endsPass }: PageUse): void {
    if (isDropped) return;
    // Items that keep their order never come back from far behind.
    if (!this.#identity.placedBy && this.#recent.size > REMEMBERED_ITEMS) {
      [this.#older, this.#recent] = [this.#recent, new Map()];
    }
    for (const item of items) this.#recent.set(this.#keyOf(item), this.#placeOf(item));
    if (endsPass) this.#pass++;
  }
}
