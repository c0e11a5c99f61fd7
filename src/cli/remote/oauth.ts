/** The grants, through `oauth4webapi`. See https://modelcontextprotocol.io/specification/2026-07-28/basic/authorization. */
import * as oauth from "oauth4webapi";
import { commandLine, Failure, isConfidential, isLoopback, messageOf, oneLine } from "../../core/mod.ts";
import { SCOPES } from "../../auth/access.ts";
import { fetchOnce } from "../../core/fetch_once.ts";
import type { Redirect } from "./redirect.ts";

export interface Registration {
  /** As it was discovered at login, so that no later answer can send the tokens elsewhere. */
  server: oauth.AuthorizationServer;
  /** The gateway's `/mcp` address. */
  resource: string;
  clientId: string;
  clientSecret?: string;
  askedScope?: string;
}

export interface GatewayTokens extends Registration {
  accessToken: string;
  expiresAt: number;
  refreshToken?: string;
  scope: string;
}

const optionsFor = (resource: string) => ({
  [oauth.customFetch]: (url: string, options: Parameters<typeof fetchOnce>[1]) => {
    if (isConfidential(new URL(url))) return fetchOnce(url, options);
    throw new Failure("INVALID", `Cannot log in at ${oneLine(url)}: it is not https`);
  },
  [oauth.allowInsecureRequests]: isLoopback(new URL(resource)),
  additionalParameters: { resource },
});

const clientOf = ({ clientId, clientSecret }: Registration): [oauth.Client, oauth.ClientAuth] => [
  { client_id: clientId },
  clientSecret ? oauth.ClientSecretBasic(clientSecret) : oauth.None(),
];

/** Gives the library's errors a code. A server that is only unwell has not refused the login. */
async function attempt<Result>(what: string, work: () => Promise<Result>): Promise<Result> {
  try {
    return await work();
  } catch (cause) {
    if (cause instanceof Failure) throw cause;
    const { error, error_description: description, status, cause: inner } = cause as Partial<oauth.ResponseBodyError>;
    const httpStatus = status ?? (inner instanceof Response ? inner.status : 0);
    const isChallenge = cause instanceof oauth.WWWAuthenticateChallengeError;
    const reason = isChallenge
      ? "the client's id or secret was not accepted"
      : description ?? error ?? messageOf(cause);
    const code = httpStatus >= 500 || httpStatus === 429 ? "NETWORK" : "AUTHENTICATION";
    throw new Failure(code, `Cannot ${what}: ${oneLine(reason, 400)}${httpStatus ? ` (${httpStatus})` : ""}`, {
      cause,
    });
  }
}

/** The resource's authorization server, by RFC 9728 and RFC 8414. */
export function discover(resource: string): Promise<oauth.AuthorizationServer> {
  return attempt(`find the OAuth server of ${resource}`, async () => {
    const options = optionsFor(resource);
    const response = await oauth.resourceDiscoveryRequest(new URL(resource), options);
    if (response.status === 404) {
      throw new Failure("INVALID", `Cannot log in: ${resource} offers no OAuth. Is it started with serve --oauth?`);
    }
    const [issuer] =
      (await oauth.processResourceDiscoveryResponse(new URL(resource), response)).authorization_servers ?? [];
    if (!issuer) throw new Error("it names none");
    const url = new URL(issuer);
    return oauth.processDiscoveryResponse(url, await oauth.discoveryRequest(url, { ...options, algorithm: "oauth2" }));
  });
}

function savedFrom(
  registration: Registration & Partial<GatewayTokens>,
  tokens: oauth.TokenEndpointResponse,
): GatewayTokens {
  return {
    ...registration,
    accessToken: tokens.access_token,
    expiresAt: Date.now() + (tokens.expires_in ?? 300) * 1000,
    refreshToken: tokens.refresh_token ?? registration.refreshToken,
    scope: tokens.scope ?? registration.scope ?? "",
  };
}

export function loginAsClient(registration: Registration): Promise<GatewayTokens> {
  const { server, resource, askedScope } = registration;
  const [client, proof] = clientOf(registration);
  return attempt("log in", async () => {
    const parameters: Record<string, string> = askedScope ? { scope: askedScope } : {};
    const response = await oauth.clientCredentialsGrantRequest(server, client, proof, parameters, optionsFor(resource));
    return savedFrom(registration, await oauth.processClientCredentialsResponse(server, client, response));
  });
}

/** Registers this program, and has the person authorize it. They choose the rights there, so all are asked for. */
export function loginAsPerson(place: Omit<Registration, "clientId">, redirect: Redirect): Promise<GatewayTokens> {
  const { server, resource, askedScope: scope = SCOPES.join(" ") } = place;
  const options = optionsFor(resource);
  return attempt("log in", async () => {
    if (!server.code_challenge_methods_supported?.includes("S256")) throw new Error("the server does not offer PKCE");
    const { client_id: clientId } = await oauth.processDynamicClientRegistrationResponse(
      await oauth.dynamicClientRegistrationRequest(server, {
        client_name: "mc8yp command line",
        application_type: "native",
        redirect_uris: [redirect.uri],
        grant_types: ["authorization_code", "refresh_token"],
        response_types: ["code"],
        token_endpoint_auth_method: "none",
        scope,
      }, options),
    );
    const registration = { ...place, clientId };
    const [client, proof] = clientOf(registration);
    const [verifier, state] = [oauth.generateRandomCodeVerifier(), oauth.generateRandomState()];
    const url = new URL(server.authorization_endpoint!);
    oauth.checkProtocol(url, !isLoopback(url));
    const parameters = {
      response_type: "code",
      client_id: clientId,
      redirect_uri: redirect.uri,
      code_challenge: await oauth.calculatePKCECodeChallenge(verifier),
      code_challenge_method: "S256",
      scope,
      state,
      resource,
    };
    for (const [name, value] of Object.entries(parameters)) url.searchParams.set(name, value);
    // This compares `iss` with the issuer (RFC 9207) before the code goes anywhere.
    const answer = oauth.validateAuthResponse(server, client, await redirect.visit(url, state), state);
    const response = await oauth.authorizationCodeGrantRequest(
      server,
      client,
      proof,
      answer,
      redirect.uri,
      verifier,
      options,
    );
    return savedFrom(registration, await oauth.processAuthorizationCodeResponse(server, client, response));
  });
}

export function renew(saved: GatewayTokens): Promise<GatewayTokens> {
  const { server, resource, refreshToken } = saved;
  if (saved.clientSecret) return loginAsClient(saved);
  const [client, proof] = clientOf(saved);
  return attempt(`renew the login, so run ${commandLine("auth login --oauth")}`, async () => {
    if (!refreshToken) throw new Error("it has ended");
    const response = await oauth.refreshTokenGrantRequest(server, client, proof, refreshToken, optionsFor(resource));
    return savedFrom(saved, await oauth.processRefreshTokenResponse(server, client, response));
  });
}

export function revoke(saved: GatewayTokens): Promise<void> {
  const { server, resource, refreshToken, accessToken } = saved;
  return attempt("revoke the login", async () => {
    const options = { ...optionsFor(resource), additionalParameters: {} };
    await oauth.processRevocationResponse(
      await oauth.revocationRequest(server, ...clientOf(saved), refreshToken ?? accessToken, options),
    );
  });
}
