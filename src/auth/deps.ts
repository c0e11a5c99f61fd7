import type { Clock } from "../core/mod.ts";
import type { Policy } from "../gate/mod.ts";
import type { Platform } from "../platforms/mod.ts";
import type { Store } from "../store/mod.ts";
import type { Verifier } from "./signin/verifier.ts";

/** What every way of signing in is made from. */
export interface AuthDeps {
  platform: Platform;
  /** The platform's address. */
  url: string;
  /** The operator's. */
  policy: Policy;
  /** The operator's `--approver-role`. */
  approverRole?: string;
  store: Store;
  verifier: Verifier;
  clock: Clock;
}
