/** Talking to an OpenID provider, through `oauth4webapi`. */
import * as oauth from "oauth4webapi";
import { fetchOnce } from "../../core/fetch_once.ts";
import { expiryOf, Failure, isConfidential, messageOf, normalizeUrl, oneLine } from "../../core/mod.ts";

/** How mc8yp is registered at a provider. */
export interface SsoClient {
  issuer: string;
  clientId: string;
  clientSecret?: string;
  scope?: string;
}

export interface ProviderTokens {
  /** As it was discovered at the sign-in, so that no later answer can send the tokens elsewhere. */
  server: oauth.AuthorizationServer;
  clientId: string;
  accessToken: string;
  refreshToken?: string;
  issuedAt: number;
  expiresAt: number;
}

const DEFAULT_SCOPE = "openid profile email offline_access";
/** For a provider that does not say. A 401 renews it earlier. */
const ASSUMED_LIFE_MS = 3_600_000;

export const REQUEST_OPTIONS = {
  [oauth.customFetch]: (url: string, options: Parameters<typeof fetchOnce>[1]) => {
    if (isConfidential(new URL(url))) return fetchOnce(url, options);
    throw new Failure("INVALID", `Cannot use the identity provider at ${oneLine(url)}: it is not https`);
  },
  [oauth.allowInsecureRequests]: true,
};

export const scopeOf = ({ scope }: SsoClient): string =>
  [...new Set(["openid", ...(scope?.trim() || DEFAULT_SCOPE).split(/[\s,]+/)])].join(" ");

/** As people type it, or copy the address of its metadata. */
export const normalizeIssuer = (typed: string): string =>
  normalizeUrl(typed).replace(/\/\.well-known\/openid-configuration$/, "");

export function proofOf(server: oauth.AuthorizationServer, secret?: string): oauth.ClientAuth {
  if (!secret) return oauth.None();
  // Providers disagree on how a secret is escaped in a Basic header.
  const takesForm = server.token_endpoint_auth_methods_supported?.includes("client_secret_post");
  return takesForm ? oauth.ClientSecretPost(secret) : oauth.ClientSecretBasic(secret);
}

/** Only a no to the person is `AUTHENTICATION`. A provider that is unwell, or a wrong secret of ours, ends no login. */
export async function askProvider<Result>(what: string, work: () => Promise<Result>): Promise<Result> {
  try {
    return await work();
  } catch (cause) {
    if (cause instanceof Failure) throw cause;
    const { error = "", error_description: description } = cause as Partial<oauth.ResponseBodyError>;
    const isOurs = cause instanceof oauth.WWWAuthenticateChallengeError || error === "invalid_client";
    const reason = isOurs
      ? "the provider did not accept the client's id or secret"
      : description ?? (error || messageOf(cause));
    const isRefusal = ["invalid_grant", "access_denied", "expired_token"].includes(error);
    throw new Failure(isRefusal ? "AUTHENTICATION" : "NETWORK", `Cannot ${what}: ${oneLine(reason, 400)}`, { cause });
  }
}

/** https://openid.net/specs/openid-connect-discovery-1_0.html */
export function discover(issuer: string): Promise<oauth.AuthorizationServer> {
  return askProvider(`find an OpenID provider at ${issuer}`, async () => {
    const response = await oauth.discoveryRequest(new URL(issuer), REQUEST_OPTIONS);
    const { issuer: named } = await response.clone().json().catch(() => ({}));
    // Some issuers end in a slash, which nobody can be expected to know.
    return oauth.processDiscoveryResponse(new URL(named === `${issuer}/` ? named : issuer), response);
  });
}

export function tokensFrom(
  earlier: Pick<ProviderTokens, "server" | "clientId" | "refreshToken">,
  { access_token, refresh_token, expires_in }: oauth.TokenEndpointResponse,
  now: number,
): ProviderTokens {
  return {
    ...earlier,
    accessToken: access_token,
    refreshToken: refresh_token ?? earlier.refreshToken,
    issuedAt: now,
    expiresAt: expires_in ? now + expires_in * 1000 : expiryOf(access_token) ?? now + ASSUMED_LIFE_MS,
  };
}

/** The secret of `configured` is sent only if the tokens are that client's. */
export function refreshed(tokens: ProviderTokens, now: number, configured?: SsoClient): Promise<ProviderTokens> {
  const { server, clientId, refreshToken } = tokens;
  const isConfigured = configured?.clientId === clientId && configured.issuer === normalizeIssuer(server.issuer);
  const client = { client_id: clientId };
  const proof = proofOf(server, isConfigured ? configured.clientSecret : undefined);
  return askProvider("renew the single sign-on", async () => {
    const response = await oauth.refreshTokenGrantRequest(server, client, proof, refreshToken!, REQUEST_OPTIONS);
    return tokensFrom(tokens, await oauth.processRefreshTokenResponse(server, client, response), now);
  });
}
