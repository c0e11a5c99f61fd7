import { messageOf, within } from "../core/mod.ts";
import type { ApiDocument, Catalog } from "../catalog/mod.ts";
import { type Caller, describePolicy, Gate, type GateContext } from "./mod.ts";

const FRESH_MS = 10 * 60_000;
/** The pause after a discovery has failed twice in the same way. */
const RETRY_MS = 60_000;
const DISCOVERY_TIMEOUT_MS = 30_000;
const MAX_TENANTS = 100;

interface Entry {
  catalog?: Catalog;
  freshUntil: number;
  problems: string[];
  /** Who met those problems. Another account or policy may not. */
  asker?: string;
  pending?: Promise<true>;
  /** Whether a call has already waited for this discovery in vain. */
  isSlow?: boolean;
}

const keyOf = ({ principal: { url, tenantId } }: Caller): string => `${url} ${tenantId}`;
const askerOf = ({ caller, policy }: GateContext): string =>
  [caller.principal.id, ...describePolicy(policy)].join("\n");

/** A document without paths only records a service's names. */
export const hasPaths = ({ spec }: ApiDocument): boolean => Object.keys(spec.paths ?? {}).length > 0;

/** The documents of each tenant's own services. A failed discovery is tried again, and breaks nothing else. */
export class TenantServices {
  readonly #entries = new Map<string, Entry>();
  readonly #closing = new AbortController();

  /** What is known so far, without asking the tenant. */
  known(caller: Caller | undefined): Catalog | undefined {
    return caller && this.#entries.get(keyOf(caller))?.catalog;
  }

  /** Waits for at most `waitMs`; the discovery itself goes on. `base` is the catalog without any service. */
  async discover(
    context: GateContext,
    base: Catalog,
    { waitMs = 5000, refresh = false },
  ): Promise<{ catalog: Catalog; problems: string[] }> {
    if (!context.platform.discover) return { catalog: base, problems: [] };
    if (this.#entries.size >= MAX_TENANTS && !this.#entries.has(keyOf(context.caller))) {
      this.#entries.delete(this.#entries.keys().next().value!);
    }
    const entry = this.#entries.getOrInsert(keyOf(context.caller), { freshUntil: 0, problems: [] });
    const hasFailed = entry.problems.length > 0;
    if (refresh || entry.freshUntil < Date.now() || (hasFailed && entry.asker !== askerOf(context))) {
      entry.pending ??= this.#ask(entry, context, base);
    }
    const mayWait = refresh || ((!entry.catalog || hasFailed) && (waitMs > 1000 || !entry.isSlow));
    if (entry.pending && mayWait) entry.isSlow = !await within(waitMs, entry.pending);
    const isMissing = entry.pending && (refresh || !entry.catalog);
    return {
      catalog: entry.catalog ?? base,
      problems: isMissing ? ["they are still being looked for"] : entry.problems,
    };
  }

  close(): void {
    this.#closing.abort();
  }

  async #ask(entry: Entry, context: GateContext, base: Catalog): Promise<true> {
    const signal = AbortSignal.any([this.#closing.signal, AbortSignal.timeout(DISCOVERY_TIMEOUT_MS)]);
    const earlierProblems = entry.problems.join();
    try {
      const { documents, problems } = await context.platform.discover!(
        new Gate({ ...context, catalog: base, signal }).fetch,
      );
      // A service that is down for now keeps the document that it gave before.
      const earlier = problems.length ? entry.catalog?.documents.slice(base.documents.length) ?? [] : [];
      const replaces = (old: ApiDocument) => (found: ApiDocument) =>
        found.family === old.family && (hasPaths(found) || !hasPaths(old));
      const kept = earlier.filter((old) => !documents.some(replaces(old)));
      entry.catalog = base.with([...documents, ...kept]);
      entry.problems = problems;
    } catch (error) {
      entry.problems = [messageOf(error).replaceAll("\n", " ")];
    }
    const retryAt = entry.problems.join() === earlierProblems ? Date.now() + RETRY_MS : 0;
    entry.freshUntil = entry.problems.length ? retryAt : Date.now() + FRESH_MS;
    entry.asker = askerOf(context);
    entry.pending = undefined;
    return true;
  }
}
