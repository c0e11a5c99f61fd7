import { hash } from "node:crypto";
import QuickLRU from "quick-lru";
import type { ApiDocument, Catalog } from "../catalog/mod.ts";
import { type Clock, messageOf, oneLine, within } from "../core/mod.ts";
import type { CatalogSource, GateContext, KnownApis } from "./context.ts";
import { Gate } from "./gate.ts";
import { usesMcp } from "./policy/policy.ts";

const FRESH_MS = 10 * 60_000;
/** The pause after a discovery has failed twice in the same way. */
const RETRY_MS = 60_000;
const DISCOVERY_TIMEOUT_MS = 30_000;
/** A shorter wait is a question about the core API, which is not troubled with what is missing elsewhere. */
const BRIEF_MS = 1000;

interface Entry {
  catalog?: Catalog;
  freshUntil: number;
  problems: string[];
  /** Whether some discovery has listed every service. The catalog keeps their names through later failures. */
  hasAllNames?: boolean;
  pending?: Promise<true>;
  /** Whether a call has already waited for this discovery in vain. */
  isSlow?: boolean;
}

type Asker = Omit<GateContext, "catalogs" | "signal">;

/** Each credential and policy has its own, since the platform shows each account only what it may read. */
const keyOf = ({ caller, policy }: Pick<Asker, "caller" | "policy">): string =>
  `${caller.fingerprint} ${JSON.stringify(policy.layers)}`;

/** A document without paths only records a service's names. */
export const hasPaths = ({ spec }: ApiDocument): boolean => Object.keys(spec.paths ?? {}).length > 0;

export const fixedCatalog = (catalog: Catalog): CatalogSource => ({
  known: () => ({ catalog }),
  withServices: () => Promise.resolve({ catalog }),
});

/** The documents of the tenant's own services. A failed discovery is tried again, and breaks nothing else. */
export class TenantServices {
  readonly #entries = new QuickLRU<string, Entry>({ maxSize: 500 });
  /** By content, so that accounts which see the same documents share one catalog and its search index. */
  readonly #catalogs = new QuickLRU<string, Catalog>({ maxSize: 50 });
  readonly #closing = new AbortController();

  constructor(readonly clock: Clock) {}

  /** What is known so far, without asking the tenant. */
  known(asker: Pick<Asker, "caller" | "policy">): Catalog | undefined {
    return this.#entries.get(keyOf(asker))?.catalog;
  }

  /** The documents of one call. `base` is the catalog without any service. */
  sourceFor(asker: Asker, base: Catalog, onProblem: (text: string) => void): CatalogSource {
    if (!asker.platform.discover) return fixedCatalog(base);
    let known: KnownApis = { catalog: this.known(asker) ?? base };
    return {
      known: () => known,
      withServices: async ({ waitMs = 5000, refresh = false } = {}) => {
        const { catalog = base, problems, hasAllNames } = await this.#discover(asker, base, waitMs, refresh);
        if (problems.length && waitMs > BRIEF_MS) {
          onProblem(`The tenant's own services may be missing: ${oneLine(problems.join("; "), 600)}`);
        }
        return known = { catalog, hasUnlistedServices: !hasAllNames };
      },
    };
  }

  close(): void {
    this.#closing.abort();
  }

  /** Waits for at most `waitMs`; the discovery itself goes on. */
  async #discover(asker: Asker, base: Catalog, waitMs: number, refresh: boolean): Promise<Omit<Entry, "freshUntil">> {
    const entry = this.#entries.get(keyOf(asker)) ?? { freshUntil: 0, problems: [] };
    this.#entries.set(keyOf(asker), entry);
    if (refresh || entry.freshUntil < this.clock.now()) entry.pending ??= this.#ask(entry, asker, base);
    const mayWait = refresh || ((!entry.catalog || entry.problems.length > 0) && (waitMs > BRIEF_MS || !entry.isSlow));
    if (entry.pending && mayWait) entry.isSlow = !await within(waitMs, entry.pending);
    const isMissing = entry.pending && (refresh || !entry.catalog);
    return isMissing ? { ...entry, problems: ["they are still being looked for"] } : entry;
  }

  async #ask(entry: Entry, asker: Asker, base: Catalog): Promise<true> {
    const signal = AbortSignal.any([this.#closing.signal, AbortSignal.timeout(DISCOVERY_TIMEOUT_MS)]);
    const earlierProblems = entry.problems.join();
    try {
      const gate = new Gate({ ...asker, catalogs: fixedCatalog(base), signal });
      const { documents, problems, hasAllNames } = await asker.platform.discover!(
        gate.fetch,
        (names) => usesMcp(asker.policy, names),
      );
      // A service that is down for now keeps the document that it gave before.
      const earlier = problems.length ? entry.catalog?.documents.slice(base.documents.length) ?? [] : [];
      const replaces = (old: ApiDocument) => (found: ApiDocument) =>
        found.family === old.family && found.mcp?.endpoint.path === old.mcp?.endpoint.path &&
        (hasPaths(found) || !hasPaths(old));
      const all = [...documents, ...earlier.filter((old) => !documents.some(replaces(old)))];
      const digest = hash("sha256", JSON.stringify(all));
      this.#catalogs.set(digest, entry.catalog = this.#catalogs.get(digest) ?? base.with(all));
      entry.problems = problems;
      entry.hasAllNames ||= hasAllNames;
    } catch (error) {
      entry.problems = [messageOf(error).replaceAll("\n", " ")];
    }
    const now = this.clock.now();
    const retryAt = entry.problems.join() === earlierProblems ? now + RETRY_MS : 0;
    entry.freshUntil = entry.problems.length ? retryAt : now + FRESH_MS;
    entry.pending = undefined;
    return true;
  }
}
