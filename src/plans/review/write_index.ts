import type { ApiRequest } from "../../core/mod.ts";
import type { Admission } from "../../gate/mod.ts";
import type { Platform } from "../../platforms/mod.ts";

/** Writes by path and by device, and the latest of each operation, so that a read is compared with few of them. */
export class WriteIndex {
  readonly #platform: Platform;
  readonly #byPlace = new Map<string, ApiRequest[]>();
  readonly #latest = new Map<string, ApiRequest>();

  constructor(platform: Platform) {
    this.#platform = platform;
  }

  add({ request, operation }: Admission): void {
    for (const place of this.#placesOf(request)) this.#byPlace.getOrInsert(place, []).push(request);
    this.#latest.set(operation?.key ?? `${request.method} ${request.path.replace(/\d+/g, "")}`, request);
  }

  /** Whether one of the writes would change what this read shows. */
  affects(read: ApiRequest): boolean {
    if (this.#latest.size === 0) return false;
    const affects = (write: ApiRequest): boolean => this.#platform.writes.affects(write, read);
    return this.#latest.values().some(affects) ||
      this.#placesOf(read).some((place) => this.#byPlace.get(place)?.some(affects));
  }

  #placesOf(request: ApiRequest): string[] {
    return [request.path, ...this.#platform.devicesIn?.(request) ?? []];
  }
}
