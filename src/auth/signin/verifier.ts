import QuickLRU from "quick-lru";
import type { Clock } from "../../core/mod.ts";
import { type Caller, callerFor } from "../../gate/mod.ts";
import type { Credential, Identity, MayRead, Platform } from "../../platforms/mod.ts";
import { isRefusal, LoginCheck } from "./login_check.ts";

const TRUST_MS = 30_000;

export interface Verified {
  caller: Caller;
  identity: Identity;
}

/** Asks the platform whether it accepts a credential, and remembers its answer briefly. */
export class Verifier {
  readonly #known = new QuickLRU<string, { check: LoginCheck; until: number; verified: Promise<Verified> }>({
    maxSize: 1000,
  });

  /** Give `mayRead` where it matters what an account may do. */
  constructor(private readonly platform: Platform, private readonly clock: Clock, private readonly mayRead?: MayRead) {}

  /**
   * Throws `AUTHENTICATION` when the platform does not accept it, and `NETWORK` when it cannot be asked.
   * `fresh` asks again, however recent the last answer.
   */
  verify(credential: Credential, { fresh = false } = {}): Promise<Verified> {
    const key = JSON.stringify(credential);
    const known = this.#known.get(key);
    if (!fresh && known?.check.refusal) return Promise.reject(known.check.refusal);
    if (!fresh && known && known.until > this.clock.now()) return known.verified;
    // It outlasts the answer, so that a platform which issues tokens is not asked for one twice a minute.
    const check = known?.check ?? new LoginCheck(this.platform.accounts, credential, this.clock, this.mayRead);
    const verified = check.identify().then((identity) => {
      return { identity, caller: callerFor(this.platform, credential, identity, check.authorizer) };
    });
    const entry = { check, until: this.clock.now() + TRUST_MS, verified };
    verified.catch(() => entry.until = 0);
    this.#known.set(key, entry);
    return verified;
  }

  /** Whether the platform has just refused it. Asks nothing. */
  hasRefused(credential: Credential): boolean {
    return this.#known.peek(JSON.stringify(credential))?.check.refusal !== undefined;
  }
}

/** For `catch`: the platform's no becomes `undefined`, while a platform that could not be asked stays an error. */
export function unlessRefused(error: unknown): undefined {
  if (!isRefusal(error)) throw error;
}
