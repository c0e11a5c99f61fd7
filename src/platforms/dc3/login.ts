import { type ApiResponse, exchange, expiryOf, Failure, WrongLogin } from "../../core/mod.ts";
import { type IssuedToken, RenewingAuthorizer } from "../shared/renewing_authorizer.ts";
import { textAt } from "../shared/values.ts";
import type { Authorizer, Credential } from "../platform.ts";
import { errorIn, payloadOf, unwrap } from "./envelope.ts";
import { AUTH } from "./paths.ts";

export const DEFAULT_TENANT = "default";
export const TOKEN_HEADER = "x-auth-token";

const RENEW_EARLY_MS = 60_000;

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

async function logIn(credential: Credential): Promise<IssuedToken> {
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
    // The token's claims hold DC3's signing secret, so they must not appear even by themselves.
    secrets: [token, ...token.split(".").slice(1, 2)],
    // Where our clock is far ahead of DC3's, a 401 has to tell when the token has ended.
    renewAt: renewAt > Date.now() ? renewAt : Infinity,
    headers: { "x-auth-tenant": tenant, "x-auth-login": name, [TOKEN_HEADER]: JSON.stringify({ salt, token }) },
  };
}

export const dc3Authorizer = (credential: Credential): Authorizer =>
  new RenewingAuthorizer(() => logIn(credential), credential.password ? [credential.password] : []);
