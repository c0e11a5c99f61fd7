import type { Journal } from "../audit/mod.ts";
import type { Exchange, FilePin, Relay } from "../core/mod.ts";
import type { Platform } from "../platforms/mod.ts";
import type { Caller } from "./caller.ts";
import type { Limits } from "./limits.ts";
import type { Policy } from "./policy/policy.ts";
import type { PolicyContext, Verdict } from "./policy/verdict.ts";
import type { Prepared } from "./request/canonical.ts";

export type KnownApis = Pick<PolicyContext, "catalog" | "hasUnlistedServices">;

/** The documents by which requests are judged. They grow when the tenant's own services are found. */
export interface CatalogSource {
  known(): KnownApis;
  /** Looks for the services, for at most `waitMs`. */
  withServices(options?: { waitMs?: number; refresh?: boolean }): Promise<KnownApis>;
}

/** Checks the file against its pin, and gives a way to read it. */
export type OpenFile = (pin: FilePin, signal: AbortSignal) => Promise<() => AsyncIterable<Uint8Array>>;

export interface GateContext {
  readonly platform: Platform;
  readonly catalogs: CatalogSource;
  readonly policy: Policy;
  readonly caller: Caller;
  readonly limits: Limits;
  readonly journal: Journal;
  /** Once it aborts, nothing more is sent. Its reason is a `Failure`. */
  readonly signal: AbortSignal;
  /** Needed where a request may send a file. */
  readonly openFile?: OpenFile;
  /** Holds every write. */
  readonly dryRun?: boolean;
  /** Takes so many unasked writes out of the caller's budget for the hour, if it has them. */
  readonly spendUnasked?: (count: number) => Promise<boolean>;
  /** For work that has no time limit as a whole: how long one read may take. */
  readonly readTimeoutMs?: number;
}

/** A request that has passed the rules and the checks. Only the gate makes one. */
export interface Admission extends Prepared {
  readonly verdict: Verdict;
  readonly notices: string[];
  /** Asked for by the server itself, not by the caller. */
  readonly internal?: boolean;
  readonly isUnmasked?: boolean;
  readonly divert?: Exchange["divert"];
  /** Carries it out, in place of the platform's own way. */
  readonly relay?: Relay;
}

export const policyContextOf = (
  { platform, policy, catalogs }: Pick<GateContext, "platform" | "policy" | "catalogs">,
): PolicyContext => ({ platform, policy, ...catalogs.known() });
