import assert from "node:assert/strict";
import { setImmediate as turn } from "node:timers/promises";

/** Time passes only when everything waits for it. One sleeper wakes at a time, so the same seed gives the same run. */
export class VirtualClock {
  #now = Date.UTC(2030, 0, 1);
  /** The next one last. */
  #sleepers = [];

  now = () => this.#now;

  sleep = (timeMs, signal) => {
    if (signal?.aborted) return Promise.resolve();
    const { promise, resolve } = Promise.withResolvers();
    const sleeper = { at: this.#now + Math.max(0, Math.ceil(timeMs)), wake };
    function wake() {
      sleeper.hasWoken = true;
      signal?.removeEventListener("abort", wake);
      resolve();
    }
    signal?.addEventListener("abort", wake);
    this.#sleepers.splice(this.#sleepers.findLastIndex(({ at }) => at > sleeper.at) + 1, 0, sleeper);
    return promise;
  };

  /** Lets time pass until `work` has settled, and fails if that takes more than `limitMs`. */
  async run(work, limitMs) {
    let isOver = false;
    work.finally(() => isOver = true).catch(() => {});
    for (const end = this.#now + limitMs; await turn(), !isOver;) {
      let next;
      do next = this.#sleepers.pop(); while (next?.hasWoken);
      assert.ok(next?.at <= end, "The plans have not come to an end");
      this.#now = next.at;
      next.wake();
    }
    return work;
  }
}
