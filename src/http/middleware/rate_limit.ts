import QuickLRU from "quick-lru";

const MINUTE_MS = 60_000;

/** A token bucket for each key, which holds a minute's worth. It is this process's own: replicas count apart. */
export class RateLimit {
  /** When each bucket will be full again. */
  readonly #fullAt = new QuickLRU<string, number>({ maxSize: 50_000 });

  constructor(readonly perMinute: number) {}

  /** Takes `count` and returns 0, or takes nothing and returns the whole seconds to wait. */
  take(key: string, count = 1, now = performance.now()): number {
    const owedMs = Math.max((this.#fullAt.get(key) ?? 0) - now, 0) + count * MINUTE_MS / this.perMinute;
    // Rounded, so that fractions which add up to a minute cost nobody their last call.
    if (Math.round(owedMs) > MINUTE_MS) return Math.ceil((owedMs - MINUTE_MS) / 1000);
    this.#fullAt.set(key, now + owedMs);
    return 0;
  }
}
