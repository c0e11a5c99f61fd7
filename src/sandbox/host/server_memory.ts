import process from "node:process";

/** Less growth than this is not worth the pause of a collection, which is tens of milliseconds. */
const WORTH_COLLECTING_BYTES = 32 * 2 ** 20;

/** The engine keeps the garbage of large values for as long as it is under its own limit, which is far above ours. */
function collectGarbage(): void {
  process.getBuiltinModule("node:v8").setFlagsFromString("--expose-gc");
  const gc = process.getBuiltinModule("node:vm").runInNewContext("gc");
  // Only this kind gives the memory back to the system.
  gc({ type: "major", execution: "sync", flavor: "last-resort" });
}

/** The server's own part of the memory that it shares with its sandboxes. */
export class ServerMemory {
  /** As last measured. */
  bytes = Deno.memoryUsage().rss;
  #leastSinceCollection = this.bytes;

  measure(): void {
    this.bytes = Deno.memoryUsage().rss;
    this.#leastSinceCollection = Math.min(this.#leastSinceCollection, this.bytes);
  }

  /** Collects garbage if there may be much. Returns whether the server is now smaller than it was last measured. */
  shrink(): boolean {
    const before = this.bytes;
    this.measure();
    if (this.bytes > this.#leastSinceCollection + WORTH_COLLECTING_BYTES) {
      collectGarbage();
      this.#leastSinceCollection = this.bytes = Deno.memoryUsage().rss;
    }
    return this.bytes < before;
  }
}
