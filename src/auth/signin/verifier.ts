import QuickLRU from "quick-lru";
import { type Clock, Failure } from "../../core/mod.ts";
import { type Caller, callerFor, fingerprintOf } from "../../gate/mod.ts";
import type { Authorizer, Credential, Identity, Platform } from "../../platforms/mod.ts";

const TRUST_MS = 30_000;

export interface Verified {
  caller: Caller;
  identity: Identity;
}

/** Asks the platform whether it accepts a credential, and remembers a yes briefly. */
export class Verifier {
  readonly #known = new QuickLRU<string, { authorizer: Authorizer; until: number; verified: Promise<Verified> }>({
    maxSize: 1000,
  });

  constructor(private readonly platform: Platform, private readonly clock: Clock) {}

  /**
   * Throws `AUTHENTICATION` when the platform does not accept it, and `NETWORK` when it cannot be asked.
   * `fresh` asks again, however recent the last answer.
   */
  verify(credential: Credential, { fresh = false } = {}): Promise<Verified> {
    const key = fingerprintOf(credential);
    const known = this.#known.get(key);
    if (!fresh && known && known.until > this.clock.now()) return known.verified;
    const { accounts } = this.platform;
    // It outlasts the check, so that a platform which issues tokens is not asked for one twice a minute.
    const authorizer = known?.authorizer ?? accounts.authorizer(credential);
    const verified = accounts.identify(credential, authorizer).then((identity) => {
      return { identity, caller: callerFor(this.platform, credential, identity, authorizer) };
    });
    verified.catch(() => this.#known.delete(key));
    this.#known.set(key, { authorizer, until: this.clock.now() + TRUST_MS, verified });
    return verified;
  }
}

/** For `catch`: the platform's no becomes `undefined`, while a platform that could not be asked stays an error. */
export function unlessRefused(error: unknown): undefined {
  if (!(error instanceof Failure && error.code === "AUTHENTICATION")) throw error;
}
