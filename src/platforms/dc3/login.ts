import { type ApiResponse, exchange, expiryOf, Failure, WrongLogin } from "../../core/mod.ts";
import { textAt } from "../shared/values.ts";
import type { Authorizer, Credential } from "../platform.ts";
import { errorIn, payloadOf, unwrap } from "./envelope.ts";
import { AUTH } from "./paths.ts";

export const DEFAULT_TENANT = "default";
export const TOKEN_HEADER = "x-auth-token";

const RENEW_EARLY_MS = 60_000;
/** DC3 locks an account after five failed logins in a row, however far apart, so each refusal stands much longer. */
const FIRST_REFUSAL_MS = 30_000;
const REFUSAL_GROWTH = 30;
/** A path that answers 401 to every token must not cost a login for each request. */
const MAX_RENEWALS_A_MINUTE = 3;

interface Session {
  headers: Record<string, string>;
  token: string;
  renewAt: number;
}

async function ask({ url, password = "" }: Credential, step: string, body: object): Promise<ApiResponse> {
  const path = `${AUTH}/token/${step}`;
  const response = await exchange(url + path, {
    method: "POST",
    headers: { "content-type": "application/json", accept: "application/json, */*;q=0.8" },
    body: JSON.stringify(body),
  });
  const { status } = response;
  const words = errorIn(response)?.replaceAll(password, "***");
  if (words === undefined && status < 300) return unwrap(response);
  if (status === 429 || status >= 500) throw new Failure("NETWORK", `Cannot log in to ${url} at the moment: ${words}`);
  // Both generations give their errors a code. The first step has not sent the password yet.
  if (words === undefined || (step === "salt" && !textAt(payloadOf(response), "code"))) {
    throw new Failure("INVALID", `${url} does not answer like a DC3 gateway: ${path} gave status ${status}`);
  }
  throw new WrongLogin(url, "tenant, user name and password", words);
}

async function logIn(credential: Credential): Promise<Session> {
  const { url, tenantId: tenant = DEFAULT_TENANT, user: name, password } = credential;
  if (!name || !password) throw new Failure("AUTHENTICATION", `Cannot log in to ${url} without a user and a password`);
  const salted = payloadOf(await ask(credential, "salt", { tenant, name }));
  // Release 2026.10 puts it in an object.
  const salt = textAt(salted, "salt") ?? textAt(salted);
  if (!salt) throw new Failure("INVALID", `${url} does not answer like a DC3 gateway: the login gave no salt`);
  const { headers } = await ask(credential, "generate", { tenant, name, salt, password });
  // Generation A gives the token nowhere else.
  const token = headers.getSetCookie().map((cookie) => /^dc3-token=([^;\s]+)/.exec(cookie)?.[1]).find(Boolean);
  if (!token) throw new Failure("INVALID", `${url} does not answer like a DC3 gateway: the login set no dc3-token`);
  const renewAt = (expiryOf(token) ?? Infinity) - RENEW_EARLY_MS;
  return {
    token,
    // Where our clock is far ahead of DC3's, a 401 has to tell when the token has ended.
    renewAt: renewAt > Date.now() ? renewAt : Infinity,
    headers: { "x-auth-tenant": tenant, "x-auth-login": name, [TOKEN_HEADER]: JSON.stringify({ salt, token }) },
  };
}

/** Logs in on first use, and again when the token ends. Requests that need a token meanwhile share that login. */
export class Dc3Authorizer implements Authorizer {
  readonly #credential: Credential;
  #session?: Session;
  #pending?: Promise<Session>;
  #refusal?: { failure: Failure; standsMs: number; until: number };
  /** Earlier ones too, since an answer under way may still repeat one. */
  #tokens: string[] = [];
  #renewedAt: number[] = [];

  constructor(credential: Credential) {
    this.#credential = credential;
  }

  async headers(): Promise<Record<string, string>> {
    if (this.#session && Date.now() < this.#session.renewAt) return this.#session.headers;
    if (this.#refusal && Date.now() < this.#refusal.until) throw this.#refusal.failure;
    this.#pending ??= this.#logIn().finally(() => this.#pending = undefined);
    return (await this.#pending).headers;
  }

  renew(rejected: Record<string, string>): Promise<boolean> {
    if (this.#session?.headers[TOKEN_HEADER] !== rejected[TOKEN_HEADER]) return Promise.resolve(true);
    this.#renewedAt = this.#renewedAt.filter((at) => at > Date.now() - 60_000);
    if (this.#renewedAt.length >= MAX_RENEWALS_A_MINUTE) return Promise.resolve(false);
    this.#renewedAt.push(Date.now());
    this.#session = undefined;
    return Promise.resolve(true);
  }

  secrets(): string[] {
    const { password } = this.#credential;
    // The token's claims hold DC3's signing secret, so they must not appear even by themselves.
    return [
      ...this.#tokens,
      ...this.#tokens.flatMap((token) => token.split(".")[1] ?? []),
      ...password ? [password] : [],
    ];
  }

  async #logIn(): Promise<Session> {
    try {
      this.#session = await logIn(this.#credential);
      this.#refusal = undefined;
      this.#tokens = [this.#session.token, ...this.#tokens.slice(0, MAX_RENEWALS_A_MINUTE)];
      return this.#session;
    } catch (failure) {
      if (failure instanceof Failure && failure.code === "AUTHENTICATION") {
        const standsMs = this.#refusal ? this.#refusal.standsMs * REFUSAL_GROWTH : FIRST_REFUSAL_MS;
        this.#refusal = { failure, standsMs, until: Date.now() + standsMs };
      }
      throw failure;
    }
  }
}
