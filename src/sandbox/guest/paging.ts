/** `paginate`. The server decides which page comes next; the pages are parsed here. */
import { outlineOf, parseJson } from "../../core/json.ts";
import { type ItemIdentity, type PageUse, SeenItems } from "../../core/seen_items.ts";
import { encodeCall } from "./encode.ts";
import { ask } from "./host.ts";
import { callServer, currentItem, tell } from "./runtime.ts";

/** The server's word on a page, once it has seen the outline. */
export interface TurnReply extends PageUse {
  itemsAt: string[];
  /** Items that moved to the page before once that had been read. */
  missed: unknown[];
  /** How many of the page's items have come before. The server may know of more than were found here. */
  repeats: number;
  /** How many of those and of the page's items, after its repeats, are within the limit. */
  take: number;
  more: boolean;
  identity?: ItemIdentity;
  hasUniqueIds?: boolean;
}

const walks = new Set<Walk>();

const idOf = (item: unknown): unknown => (item as { id?: unknown } | null)?.id;

function itemsOf(body: unknown, itemsAt: string[]): unknown[] {
  const items = itemsAt.reduce((at, key) => (at as Record<string, unknown> | null)?.[key], body);
  return Array.isArray(items) ? items : [];
}

/** Some APIs go on from the last item of the answer's one list. */
function lastIdIn(body: unknown): unknown {
  const lists = Array.isArray(body) ? [body] : Object.values(body ?? {}).filter(Array.isArray);
  const id = lists.length === 1 ? idOf(lists[0]!.at(-1)) : undefined;
  return typeof id === "string" || typeof id === "number" ? id : undefined;
}

class Walk {
  readonly #call: Record<string, unknown>;
  readonly pages: unknown[][] = [];
  #cursor?: number;
  #loading?: Promise<void>;
  #itemsAt: string[] = [];
  #keyOf: (item: unknown) => unknown = idOf;
  #lastKeys: unknown[] = [];
  #seen?: SeenItems;
  more = true;

  constructor(call: Record<string, unknown>) {
    this.#call = call;
  }

  /** A failed page stays failed, whoever asked for it first. */
  loadPage(): Promise<void> {
    return this.#loading ??= this.#fetchPage().then(() => this.#loading = undefined);
  }

  async #fetchPage(): Promise<void> {
    const { limit, ...call } = this.#call;
    const input = this.#cursor ? { cursor: this.#cursor } : { call, limit, item: currentItem() };
    const { value: cursor, content } = await callServer<number>("page", input);
    this.#cursor = cursor;
    const body = parseJson(content);
    // Only the first page's turn says where the items are, and that page has no repeats.
    let items = itemsOf(body, this.#itemsAt);
    let fresh = this.#seen?.unseen(items) ?? items.slice(this.#repeatsIn(items));
    const page = { repeats: items.length - fresh.length, joins: this.#seen?.joins(items), outline: outlineOf(body) };
    const turn = ask<TurnReply>("turnPage", { cursor, ...page, lastId: lastIdIn(body) });
    if (turn.hasUniqueIds === false) this.#keyOf = (item) => JSON.stringify(item);
    if (String(turn.itemsAt) !== String(this.#itemsAt)) {
      fresh = items = itemsOf(body, this.#itemsAt = turn.itemsAt);
    }
    if (turn.identity) (this.#seen ??= new SeenItems(turn.identity)).add(items, turn);
    else this.#lastKeys = items.map(this.#keyOf);
    this.pages.push(turn.missed.concat(fresh.slice(turn.repeats - page.repeats)).slice(0, turn.take));
    this.more = turn.more;
  }

  /** New records push a newest-first list along, so that a page begins with the end of the one before. */
  #repeatsIn(items: unknown[]): number {
    const earlier = this.#lastKeys;
    const first = items.length ? this.#keyOf(items[0]) : undefined;
    const start = first === undefined ? -1 : earlier.indexOf(first);
    if (start < 0) return 0;
    // Items that nothing tells apart may be equal by chance, so only a whole page of them counts.
    const isVague = idOf(items[0]) === undefined || new Set(earlier).size < earlier.length;
    if (isVague && (this.#keyOf === idOf || start > 0 || items.length > earlier.length)) return 0;
    const overlap = earlier.slice(start, start + items.length);
    return overlap.every((key, index) => key === this.#keyOf(items[index])) ? overlap.length : 0;
  }

  close(): void {
    walks.delete(this);
    if (this.more && this.#cursor) tell("closePages", this.#cursor);
    this.more = false;
  }
}

async function* pagesOf(call: Record<string, unknown>): AsyncGenerator<unknown[]> {
  const walk = new Walk(call);
  walks.add(walk);
  try {
    while (walk.pages.length || walk.more) {
      if (walk.pages.length) yield walk.pages.shift()!;
      else await walk.loadPage();
    }
  } finally {
    walk.close();
  }
}

/**
 * Settles once a write can no longer shift the pages being read. Clearing alarms while paging through the active ones
 * would move unread items onto pages already read.
 */
export function finishPaging(call: unknown): Promise<unknown> | undefined {
  const unfinished = [...walks].filter((walk) => walk.more);
  if (unfinished.length === 0 || !ask("isWrite", call)) return undefined;
  return Promise.all(unfinished.map(async (walk) => {
    while (walk.more) await walk.loadPage();
  }));
}

export function paginate(options: unknown): object {
  const allowed = ["path", "params", "query", "limit", "method", "body", "headers"];
  const call = encodeCall(options, allowed, "paginate");
  const misused = (): never => {
    throw new TypeError("paginate() is not an array: use `await ….toArray()` or `for await (const item of …)`");
  };
  return Object.defineProperty(
    {
      async *[Symbol.asyncIterator](): AsyncGenerator<unknown> {
        for await (const page of pagesOf(call)) for (const item of page) yield item;
      },
      async toArray(): Promise<unknown[]> {
        return (await Array.fromAsync(pagesOf(call))).flat();
      },
      [Symbol.iterator]: misused,
      toJSON: misused,
    },
    "length",
    { get: misused },
  );
}
