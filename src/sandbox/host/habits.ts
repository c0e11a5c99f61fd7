/** What the pool has learnt of each key from its recent runs. */

/** A run older than this is slow, and nobody waits behind it. */
export const SLOW_RUN_MS = 40;
/**
 * More runs at once help only while they wait for the platform, so a key gets a sandbox for each so many milliseconds
 * that its runs take. This is more than a run's work for the processor, so that a busy machine does not grow the pool.
 */
const MS_PER_SANDBOX = 4;
/** Calls that come closer together than this are worth a process's memory. Others are as well served by a spare. */
const STREAM_GAP_MS = 500;

interface Habit {
  /** The quickest of the recent runs: the others may have waited for the processor. */
  usualMs: number;
  seenAt: number;
  isStream: boolean;
}

export class Habits {
  readonly #byKey = new Map<string, Habit>();

  noteCall(key: string): void {
    const now = performance.now();
    const { usualMs = MS_PER_SANDBOX, seenAt = -Infinity } = this.#byKey.get(key) ?? {};
    this.#byKey.set(key, { usualMs, seenAt: now, isStream: now - seenAt < STREAM_GAP_MS });
  }

  noteRun(key: string, tookMs: number): void {
    const habit = this.#byKey.get(key);
    if (habit) Object.assign(habit, { usualMs: Math.min(tookMs, habit.usualMs), seenAt: performance.now() });
  }

  /** How many quick runs of this key are worth having at once. */
  widthOf(key: string): number {
    return 1 + Math.ceil((this.#byKey.get(key)?.usualMs ?? MS_PER_SANDBOX) / MS_PER_SANDBOX);
  }

  /** Whether the key's next call is likely to come at once. */
  isStreaming(key: string): boolean {
    const habit = this.#byKey.get(key);
    return habit !== undefined && habit.isStream && performance.now() - habit.seenAt < STREAM_GAP_MS;
  }

  /** Lets old runs count for less, and forgets keys that have gone. */
  age(present: Set<string | undefined>): void {
    for (const [key, habit] of this.#byKey) {
      habit.usualMs = Math.min(2 * habit.usualMs, SLOW_RUN_MS);
      if (!present.has(key) && performance.now() - habit.seenAt > STREAM_GAP_MS) this.#byKey.delete(key);
    }
  }
}
