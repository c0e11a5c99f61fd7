import type { ApiResponse, Failure } from "../core/mod.ts";
import type { Caller, Policy } from "../gate/mod.ts";
import type { Plan } from "../plans/mod.ts";
import type { RequestRecord } from "../store/mod.ts";

/** Who is at the other end, and under which policy. */
export interface Connection {
  policy: Policy;
  /** The client program, for the audit. */
  client: string;
  /** One over HTTP. On stdio, every tenant that has a credential. */
  callers(): Promise<Caller[]>;
  /** What to do when no credential is known. */
  credentialHelp?(): string;
  /** Where a person can approve plans in a browser. */
  approvalsUrl?: string;
  /** A person at the terminal, and not an agent. */
  isTerminal?: boolean;
}

export interface CallOptions {
  /** Aborts when the client cancels or goes away. */
  signal?: AbortSignal;
  /** Called about once a second while the call lasts. */
  onProgress?(message: string): void;
}

export interface RunOptions extends CallOptions {
  tenantUrl?: string;
  /** Holds every write. */
  dryRun?: boolean;
}

/** All that came of one call. */
export interface Outcome {
  runId: string;
  /** The script's value as JSON; empty for `undefined`. */
  json?: string;
  /** The answer to a single request. */
  response?: ApiResponse;
  failure?: Failure;
  /** The plan that the call made, or was asked to apply. */
  plan?: Plan;
  /** Whether the value rests on no stand-in id, and on no read that a held write might have changed. */
  holdsOnceApplied?: boolean;
  /** Writes that were sent; for an apply, every step of the plan. */
  writes: RequestRecord[];
  notices: string[];
  logs: string[];
  /** PNG files. */
  images: Uint8Array[];
  /** Whose it is, once that is known. */
  caller?: Caller;
}
