/** The endpoints that clients call themselves. */
import { unescape } from "node:querystring";
import { Failure, mediaTypeOf, parseBasic } from "../../core/mod.ts";
import { TooManyAttempts } from "../../auth/mod.ts";
import { authenticateClient, type Client, type Grants, OAuthError, type TokenResponse } from "../../auth/oauth/mod.ts";
import type { Store } from "../../store/mod.ts";
import { Parameters } from "./parameters.ts";

export interface ClientRequest {
  issuer: string;
  client: Client;
  parameters: Parameters;
}

/** Reads the form, and checks the client's secret from the header or the form (RFC 6749 section 2.3.1). */
export async function readClientRequest(store: Store, issuer: string, request: Request): Promise<ClientRequest> {
  if (mediaTypeOf(request.headers.get("content-type")) !== "application/x-www-form-urlencoded") {
    throw new OAuthError("invalid_request", "The body must be application/x-www-form-urlencoded");
  }
  const parameters = new Parameters(await request.text());
  const basic = parseBasic(request.headers.get("authorization"), { needsPassword: false });
  const [id, secret] = basic
    ? [unescape(basic.user), unescape(basic.password)]
    : [parameters.optional("client_id"), parameters.optional("client_secret")];
  return { issuer, parameters, client: await authenticateClient(store, id, secret) };
}

export function issueTokens(grants: Grants, { issuer, client, parameters }: ClientRequest): Promise<TokenResponse> {
  parameters.checkResource(issuer);
  const request = { issuer, client, scopes: parameters.scopes() };
  switch (parameters.required("grant_type")) {
    case "authorization_code":
      return grants.exchangeCode(request, parameters.required("code"), {
        verifier: parameters.required("code_verifier"),
        redirectUri: parameters.optional("redirect_uri"),
      });
    case "refresh_token":
      return grants.refresh(request, parameters.required("refresh_token"));
    case "client_credentials":
      return grants.forClient(request);
    default:
      throw new OAuthError("unsupported_grant_type", "Use authorization_code, refresh_token or client_credentials");
  }
}

/** The work's result as JSON, or its error in OAuth's form. */
export async function answer(work: () => Promise<object>, status = 200): Promise<Response> {
  const json = (body: object, status: number, headers?: Record<string, string>): Response =>
    Response.json(body, { status, headers: { "cache-control": "no-store", pragma: "no-cache", ...headers } });
  try {
    return json(await work(), status);
  } catch (error) {
    if (error instanceof OAuthError) {
      if (error.code !== "invalid_client") return json(error.fields, 400);
      return json(error.fields, 401, { "www-authenticate": 'Basic realm="mc8yp"' });
    }
    if (!(error instanceof Failure)) throw error;
    const { fields } = new OAuthError("temporarily_unavailable", error.message);
    if (error instanceof TooManyAttempts) return json(fields, 429, { "retry-after": String(error.retryAfterSeconds) });
    return json(fields, 503);
  }
}
