import { join } from "node:path";
import { type Clock, Failure, messageOf, systemClock } from "../core/mod.ts";
import type { Database } from "./tables.ts";
import type { Seal } from "./seal.ts";

export interface OpenStore extends Database {
  seal: Seal;
  now(): number;
}

export interface StoreOptions {
  /** The folder of the SQLite file and the key. Without it, and without `databaseUrl`, nothing outlasts the process. */
  home?: string;
  databaseUrl?: string;
  /** Defaults to the one in the home folder. */
  secret?: string;
  /** The room for all kept results together. Defaults to 1 GB in a lasting store, and 48 MB in memory. */
  maxResultBytes?: number;
  clock?: Clock;
}

/** Opens on first use, and again after a failure to open. */
export class Store {
  readonly #options: StoreOptions;
  #opening?: Promise<OpenStore>;

  constructor(options: StoreOptions) {
    this.#options = options;
  }

  /** Where it is, fit to show. */
  get location(): string {
    const { home, databaseUrl } = this.#options;
    const url = URL.parse(databaseUrl ?? "");
    return databaseUrl ? `postgres://${url?.host}${url?.pathname}` : home ? join(home, "mc8yp.db") : ":memory:";
  }

  get isLasting(): boolean {
    return this.location !== ":memory:";
  }

  get maxResultBytes(): number {
    return this.#options.maxResultBytes ?? (this.isLasting ? 1024 : 48) * 2 ** 20;
  }

  /** The room for everyone's files together. */
  get maxFileBytes(): number {
    return this.isLasting ? Infinity : this.maxResultBytes;
  }

  /** Any error that is not a `Failure` becomes one with the code `STORE`. */
  async use<Result>(work: (store: OpenStore) => Result | Promise<Result>): Promise<Result> {
    try {
      return await work(await (this.#opening ??= this.#open()));
    } catch (cause) {
      throw cause instanceof Failure ? cause : this.#failure(cause);
    }
  }

  async close(): Promise<void> {
    const opening = this.#opening;
    this.#opening = Promise.reject(this.#failure("it is closed"));
    this.#opening.catch(() => {});
    await opening?.then((store) => store.close(), () => {});
  }

  [Symbol.asyncDispose](): Promise<void> {
    return this.close();
  }

  #failure(cause: unknown): Failure {
    return new Failure("STORE", `Cannot use the store at ${this.location}: ${messageOf(cause)}`, { cause });
  }

  async #open(): Promise<OpenStore> {
    const { home, databaseUrl, secret, clock = systemClock } = this.#options;
    try {
      const { newSecret, Seal, secretIn } = await import("./seal.ts");
      if (home) await Deno.mkdir(home, { recursive: true, mode: 0o700 });
      const seal = new Seal(secret ?? (home ? await secretIn(join(home, "secret.key")) : newSecret()));
      const engine = databaseUrl
        ? await (await import("./postgres.ts")).openPostgres(databaseUrl, seal)
        : await (await import("./sqlite.ts")).openSqlite(this.location, seal);
      return { ...engine, seal, now: () => clock.now() };
    } catch (cause) {
      this.#opening = undefined;
      throw this.#failure(cause);
    }
  }
}
