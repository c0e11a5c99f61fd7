import { Failure } from "../../core/mod.ts";
import type { Authorizer } from "../platform.ts";

/** DC3 locks an account after five failed logins in a row, however far apart, so each refusal stands much longer. */
const FIRST_REFUSAL_MS = 30_000;
const REFUSAL_GROWTH = 30;
/** A path that answers 401 to every token must not cost a login for each request. */
const MAX_RENEWALS_A_MINUTE = 3;

export interface IssuedToken {
  headers: Record<string, string>;
  /** Every text that would give it away. */
  secrets: string[];
  /** In milliseconds since 1970. */
  renewAt: number;
}

/** Logs in on first use, and again when the token ends. Requests that need a token meanwhile share that login. */
export class RenewingAuthorizer implements Authorizer {
  readonly #issue: () => Promise<IssuedToken>;
  readonly #ownSecrets: string[];
  #token?: IssuedToken;
  #pending?: Promise<IssuedToken>;
  #refusal?: { failure: Failure; standsMs: number; until: number };
  /** Earlier ones too, since an answer under way may still repeat one. */
  #issued: IssuedToken[] = [];
  #renewedAt: number[] = [];

  constructor(issue: () => Promise<IssuedToken>, ownSecrets: string[]) {
    this.#issue = issue;
    this.#ownSecrets = ownSecrets;
  }

  async headers(): Promise<Record<string, string>> {
    if (this.#token && Date.now() < this.#token.renewAt) return this.#token.headers;
    if (this.#refusal && Date.now() < this.#refusal.until) throw this.#refusal.failure;
    this.#pending ??= this.#logIn().finally(() => this.#pending = undefined);
    return (await this.#pending).headers;
  }

  renew(rejected: Record<string, string>): Promise<boolean> {
    const current = this.#token?.headers;
    const isReplaced = !current || Object.keys(current).some((name) => current[name] !== rejected[name]);
    if (isReplaced) return Promise.resolve(true);
    this.#renewedAt = this.#renewedAt.filter((at) => at > Date.now() - 60_000);
    if (this.#renewedAt.length >= MAX_RENEWALS_A_MINUTE) return Promise.resolve(false);
    this.#renewedAt.push(Date.now());
    this.#token = undefined;
    return Promise.resolve(true);
  }

  secrets(): string[] {
    return [...this.#issued.flatMap(({ secrets }) => secrets), ...this.#ownSecrets];
  }

  async #logIn(): Promise<IssuedToken> {
    try {
      this.#token = await this.#issue();
      this.#refusal = undefined;
      this.#issued = [this.#token, ...this.#issued.slice(0, MAX_RENEWALS_A_MINUTE)];
      return this.#token;
    } catch (failure) {
      if (failure instanceof Failure && failure.code === "AUTHENTICATION") {
        const standsMs = this.#refusal ? this.#refusal.standsMs * REFUSAL_GROWTH : FIRST_REFUSAL_MS;
        this.#refusal = { failure, standsMs, until: Date.now() + standsMs };
      }
      throw failure;
    }
  }
}
