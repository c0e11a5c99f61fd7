import { Buffer } from "node:buffer";
import {
  type ApiCall,
  type ApiRequest,
  type ApiResponse,
  counted,
  Failure,
  isObject,
  outlinedLength,
  responseJson,
} from "../core/mod.ts";
import type { Admission } from "../gate/mod.ts";
import type { CollectionPage, Pager } from "../platforms/mod.ts";
import type { TurnReply } from "../sandbox/mod.ts";
import { NO_SHIFT, RepeatedItems, type Shift, shiftOf } from "./missed_items.ts";
import { describe, type Requests } from "./requests.ts";

type Fetched = Promise<{ admission: Admission; response: ApiResponse }>;

/** What pages fetched early may hold of the server's memory, for one collection. */
const MAX_AHEAD_BYTES = 24 * 2 ** 20;

interface Cursor {
  pager: Pager;
  limit: number;
  items: number;
  /** The rollout item that it is for. */
  item?: number;
  next?: ApiCall;
  /** The page that the script has been given, until its outline comes back. */
  given?: Awaited<Fetched> & { shift?: Shift };
  /** The page before `next`, where pages may shift. */
  behind?: Awaited<Fetched> & { itemsAt: string[] };
  /** Until it has found one. */
  repeated?: RepeatedItems;
  ahead: Map<string, Fetched>;
  closing: AbortController;
}

const partAt = (page: unknown, keys: string[]): unknown =>
  keys.reduce((at, key) => isObject(at) ? at[key] : undefined, page);

const itemsOf = (response: ApiResponse, itemsAt: string[]): unknown[] =>
  [partAt(responseJson(response), itemsAt) ?? []].flat();

/** The server's side of `paginate`. */
export class Pagination {
  readonly #requests: Requests;
  readonly #cursors = new Map<number, Cursor>();
  #lastId = 0;

  /** `onNothing` is told of a walk that found no item. */
  constructor(requests: Requests, readonly onNothing: (page: CollectionPage) => void) {
    this.#requests = requests;
  }

  /** Opens a collection, or gives an open one's next page. */
  async page(
    given: number | undefined,
    call: unknown,
    limit?: number,
    item?: number,
  ): Promise<{ id: number; response: ApiResponse }> {
    const id = given ?? await this.#open(call, limit, item);
    const cursor = this.#cursors.get(id);
    if (!cursor?.next) throw new Failure("INVALID", "The collection has no further page");
    const key = JSON.stringify(cursor.next);
    const fetched = cursor.ahead.get(key) ?? this.#fetch(cursor, cursor.next);
    cursor.ahead.delete(key);
    cursor.next = undefined;
    const { admission, response } = await fetched;
    cursor.given = { admission, response, shift: await this.#shiftBefore(response, cursor) };
    return { id, response };
  }

  turn(id: number, page: Partial<CollectionPage> & { repeats: number }): TurnReply {
    const cursor = this.#cursors.get(id);
    if (!cursor?.given) throw new Failure("INVALID", "No page is waiting to be turned");
    const { admission, response, shift } = cursor.given;
    const [{ request }, { headers, body: { length: bytes } }] = [admission, response];
    const { outline } = page;
    const { missed, pushed } = shift ?? NO_SHIFT;
    // The sandbox knows an item again only by its id, or while nothing in it has changed.
    const repeats = cursor.pager.identity ? page.repeats : Math.max(page.repeats, pushed);
    const { next, ahead = [], isEmpty, mayShift, doubt: own, ...use } = cursor.pager.turn({
      ...page,
      request,
      headers,
      outline,
      repeats,
    });
    const { itemsAt, isDropped } = use;
    const doubt = shift ? own : "the list changed between two of its pages";
    const length = isEmpty ? 0 : outlinedLength(partAt(outline, itemsAt));
    if (length === undefined) {
      throw new Failure("PLATFORM", `The answer to ${describe(request)} holds no list of items`);
    }
    const fresh = isDropped ? 0 : length - repeats + missed.length;
    const take = Math.min(fresh, cursor.limit - cursor.items);
    cursor.items += take;
    const isFull = cursor.items === cursor.limit;
    if (isFull && (next || take < fresh)) {
      const text = `paginate stopped at its limit of ${counted(cursor.limit, "item")}, so the list may be incomplete`;
      this.#requests.call.notices.add(`${describe(request)}: ${text}`);
    }
    if (doubt) {
      this.#requests.call.notices.add(
        `${describe(request)}: ${doubt}, so it may be incomplete or repeat an item. Read it again`,
      );
    }
    const twice = cursor.repeated?.remarkOn(
      missed.concat(itemsOf(response, itemsAt).slice(repeats)).slice(0, take),
      shift,
    );
    if (twice) {
      this.#requests.call.notices.add(`${describe(request)}: ${twice}`);
      cursor.repeated = undefined;
    }
    if (!next && cursor.items === 0) this.onNothing({ request: cursor.pager.first as ApiRequest, headers, outline });
    if (isFull || !next) {
      this.close(id);
      return { ...use, missed, repeats, take, more: false };
    }
    Object.assign(cursor, { next, given: undefined, behind: mayShift ? { admission, response, itemsAt } : undefined });
    const room = Math.min(MAX_AHEAD_BYTES / bytes, this.#requests.gate.context.limits.requests - this.#requests.count);
    const wanted = new Set([next, ...ahead].map((call) => JSON.stringify(call)));
    for (const key of cursor.ahead.keys()) if (!wanted.has(key)) cursor.ahead.delete(key);
    // Only where the platform says that it is safe.
    for (const call of ahead.length ? [next, ...ahead].slice(0, room) : []) {
      cursor.ahead.getOrInsertComputed(JSON.stringify(call), () => this.#fetch(cursor, call)).catch(() => {});
    }
    const { identity, hasUniqueIds } = cursor.pager;
    return { ...use, missed, repeats, take, more: true, identity, hasUniqueIds };
  }

  close(id: number): void {
    this.#cursors.get(id)?.closing.abort(new Failure("CANCELLED", "The page is no longer wanted"));
    this.#cursors.delete(id);
  }

  async #open(call: unknown, limit?: number, item?: number): Promise<number> {
    const { request, operation } = await this.#requests.admit(call, { readFor: "paginate" });
    // Nothing is sent for this admission: the pager makes the first request from it.
    this.#requests.count--;
    const pager = this.#requests.gate.context.platform.pager(request, operation, limit);
    const cursor = { pager, limit: limit ?? Infinity, items: 0, item, next: pager.first };
    const repeated = pager.hasUniqueIds === false ? new RepeatedItems(pager.idField) : undefined;
    this.#cursors.set(++this.#lastId, { ...cursor, repeated, ahead: new Map(), closing: new AbortController() });
    return this.#lastId;
  }

  async #shiftBefore(following: ApiResponse, cursor: Cursor): Promise<Shift | undefined> {
    if (!cursor.behind) return NO_SHIFT;
    const { admission, response: was, itemsAt } = cursor.behind;
    const { response: now } = await this.#fetch(cursor, admission.request);
    if (Buffer.compare(was.body, now.body) === 0) return NO_SHIFT;
    return shiftOf(itemsOf(was, itemsAt), itemsOf(following, itemsAt), itemsOf(now, itemsAt), cursor.pager.idField);
  }

  async #fetch(cursor: Cursor, call: ApiCall): Fetched {
    // What a later page's request adds to the first one's is the platform's own, as in a link.
    const admission = await this.#requests.admit(call, { readFor: "paginate", isQuiet: call !== cursor.pager.first });
    return {
      admission,
      response: await this.#requests.pass(admission, { signal: cursor.closing.signal, item: cursor.item }),
    };
  }
}
