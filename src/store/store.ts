import { join } from "node:path";
import { type Clock, Failure, messageOf, systemClock } from "../core/mod.ts";
import type { Database } from "./tables.ts";
import { claimKey, followKeyChange, isUsedUnderAnotherKey, OldKey } from "./key_check.ts";
import type { KeySource } from "./keys.ts";
import type { Seal } from "./seal.ts";

export interface OpenStore extends Database {
  seal: Seal;
  now(): number;
}

export interface StoreOptions extends KeySource {
  /** The folder of the SQLite file and the key. Without it, and without `databaseUrl`, nothing outlasts the process. */
  home?: string;
  databaseUrl?: string;
  /** The room for all kept results together. Defaults to 1 GB in a lasting store, and 48 MB in memory. */
  maxResultBytes?: number;
  clock?: Clock;
  /** Told when opening it will take long. */
  say?(message: string): void;
}

/** How soon a process that uses the store notices a change of its key. */
export const KEY_CHECK_MS = 1000;

/** For a command that finds an empty store, and must not report that it has made anything safe. */
export const SAME_STORE = "give this command the server's MC8YP_HOME, or its --database";

/** Opens on first use, and again after a failure to open. */
export class Store {
  readonly #options: StoreOptions;
  #opening?: Promise<OpenStore>;
  #keyCheck?: { done: Promise<void>; until: number };
  #hasOldKey = false;

  constructor(options: StoreOptions) {
    this.#options = options;
  }

  /** Where it is, fit to show. */
  get location(): string {
    const { home, databaseUrl } = this.#options;
    const url = URL.parse(databaseUrl ?? "");
    return databaseUrl ? `postgres://${url?.host}${url?.pathname}` : home ? join(home, "mc8yp.db") : ":memory:";
  }

  get keySource(): KeySource {
    return this.#options;
  }

  /** Whether the last use found that the store's key has been changed to one that this process lacks. */
  get hasOldKey(): boolean {
    return this.#hasOldKey;
  }

  get isLasting(): boolean {
    return Boolean(this.#options.databaseUrl || this.#options.home);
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
      const open = await (this.#opening ??= this.#open());
      if (this.isLasting) await this.#followKey(open);
      return await work(open);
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

  #followKey(open: OpenStore): Promise<void> {
    // Not the store's clock, which may stand still.
    const now = Date.now();
    if (this.#keyCheck && now < this.#keyCheck.until) return this.#keyCheck.done;
    const reload = async () => open.seal.useKeys(await (await import("./keys.ts")).readKeys(this.#options));
    const check = this.#keyCheck = { done: followKeyChange(open, open.seal, reload), until: now + KEY_CHECK_MS };
    check.done.then(() => this.#hasOldKey = false, (error) => {
      check.until = 0;
      this.#hasOldKey ||= error instanceof OldKey;
    });
    return check.done;
  }

  #failure(cause: unknown): Failure {
    return new Failure("STORE", `Cannot use the store at ${this.location}: ${messageOf(cause)}`, { cause });
  }

  async #open(): Promise<OpenStore> {
    const { home, databaseUrl, clock = systemClock, say } = this.#options;
    try {
      const [{ Seal }, { readKeys }] = await Promise.all([import("./seal.ts"), import("./keys.ts")]);
      if (home) await Deno.mkdir(home, { recursive: true, mode: 0o700 });
      const seal = new Seal(...await readKeys(this.#options));
      const onUpgrade = () => say?.(`Upgrading the store at ${this.location}. A large one takes minutes.`);
      const engine = databaseUrl
        ? await (await import("./postgres.ts")).openPostgres(databaseUrl, { seal, onUpgrade })
        : await (await import("./sqlite.ts")).openSqlite(this.location, { seal, onUpgrade });
      return { ...engine, seal, now: () => clock.now() };
    } catch (cause) {
      this.#opening = undefined;
      throw this.#failure(cause);
    }
  }
}

/** The first process to ask marks the database with its key. Throws `STORE` in a process that has another. */
export async function requireSameKey(store: Store): Promise<void> {
  const isSame = async (open: OpenStore) => !await isUsedUnderAnotherKey(open, open.seal) && claimKey(open, open.seal);
  if (await store.use(isSame)) return;
  throw new Failure(
    "STORE",
    `Cannot use the store at ${store.location}: it is encrypted under another key. Give every replica and ` +
      "command the same MC8YP_SECRET_KEY. If the first had none, its key is the file secret.key in its data folder",
  );
}
