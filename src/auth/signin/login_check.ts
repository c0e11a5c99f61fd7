import { type Clock, Failure } from "../../core/mod.ts";
import type { Accounts, Authorizer, Credential, Identity, MayRead } from "../../platforms/mod.ts";

/** The wait doubles with each refusal in a row. */
const FIRST_WAIT_MS = 30_000;
const LONGEST_WAIT_MS = 5 * 60_000;

export const isRefusal = (error: unknown): error is Failure =>
  error instanceof Failure && error.code === "AUTHENTICATION";

/**
 * One credential in use. Once the platform has refused it, it is not sent again for a while: each try is a failed
 * login, and platforms lock accounts for those.
 */
export class LoginCheck {
  #own: Authorizer;
  #asking?: Promise<Identity>;
  /** The check that a 401 has caused. */
  #recheck?: Promise<unknown>;
  #refusal?: { failure: Failure; waitMs: number; until: number };

  constructor(
    private readonly accounts: Accounts,
    private readonly credential: Credential,
    private readonly clock: Clock,
    private readonly mayRead?: MayRead,
  ) {
    this.#own = accounts.authorizer(credential);
  }

  /** The platform's no, while it stands. */
  get refusal(): Failure | undefined {
    return this.#refusal && this.clock.now() < this.#refusal.until ? this.#refusal.failure : undefined;
  }

  readonly authorizer: Authorizer = {
    headers: async () => {
      await this.#recheck;
      if (this.refusal) throw this.refusal;
      return await this.#own.headers();
    },
    renew: async (rejected) => {
      if (this.refusal) return false;
      if (await this.#own.renew?.(rejected)) return true;
      // One service may answer 401 to a login that is good.
      await (this.#recheck = this.identify().catch(() => {}));
      return false;
    },
    secrets: () => this.#own.secrets(),
  };

  /** Asks the platform, even while a refusal stands. Callers at the same time share one question. */
  identify(): Promise<Identity> {
    return this.#asking ??= this.#ask().finally(() => this.#asking = undefined);
  }

  async #ask(): Promise<Identity> {
    const { accounts, credential } = this;
    // An authorizer may remember the refusal too.
    if (this.#refusal) this.#own = accounts.authorizer(credential);
    try {
      const identity = await accounts.identify(credential, this.#own, this.mayRead);
      this.#refusal = undefined;
      return identity;
    } catch (failure) {
      if (!isRefusal(failure)) throw failure;
      const waitMs = Math.min(2 * (this.#refusal?.waitMs ?? FIRST_WAIT_MS / 2), LONGEST_WAIT_MS);
      const message = `${failure.message}. So that the account is not locked, they are tried at most every ${
        waitMs / 1000
      } s`;
      this.#refusal = { failure: new Failure(failure.code, message), waitMs, until: this.clock.now() + waitMs };
      throw failure;
    }
  }
}
