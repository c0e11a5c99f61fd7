import type { RequestRecord } from "../audit/mod.ts";
import type { ApiResponse, Failure } from "../core/mod.ts";
import type { PlanDetail } from "../plans/mod.ts";

/** What a script or a request gave. */
export interface Value {
  /** Whole; empty for `undefined`. */
  json: string;
  /** Within the result's limit. */
  text: string;
  /** What `text` leaves out, and where the rest is. */
  cut?: string;
}

export type Result =
  | { kind: "value"; value: Value }
  /** The platform's answer to a single request, as it came. */
  | { kind: "response"; response: ApiResponse }
  /** `holdsOnceApplied`: the value rests on no stand-in, and on no read that a held write might have changed. */
  | { kind: "held"; plan: PlanDetail; value?: Value; holdsOnceApplied: boolean }
  /** Where a plan stands, with what became of each step. */
  | { kind: "plan"; plan: PlanDetail }
  | { kind: "failed"; failure: Failure };

/** All that came of one call: one of these kinds of result, or a failure. */
export type Outcome<Kind extends Result["kind"] = Result["kind"]> = Extract<Result, { kind: Kind | "failed" }> & {
  runId: string;
  /** Those that the call itself sent. */
  writes: RequestRecord[];
  notices: string[];
  logs: string[];
  /** PNG files. */
  images: Uint8Array[];
};
