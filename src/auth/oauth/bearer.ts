import { Failure, parseBearer } from "../../core/mod.ts";
import type { Authorizer } from "../../platforms/mod.ts";
import { stillStands } from "../../store/mod.ts";
import { type Authenticator, SCOPES } from "../access.ts";
import { policyUnder } from "../granted_access.ts";
import { endRefusedLogin, verifyStoredLogin } from "../signin/stored_login.ts";
import { type Grant, liveGrants, loginOf, type OAuthDeps } from "./grants.ts";

const tokenIn = ({ headers }: Request): string | undefined => parseBearer(headers.get("authorization"));

/** A script outlasts the check of its call's token, so the store is asked again before each of its requests. */
function whileGranted(deps: OAuthDeps, grant: Grant, authorizer: Authorizer): Authorizer {
  const { store, verifier, clock } = deps;
  return {
    ...authorizer,
    async headers() {
      const headers = await authorizer.headers();
      // A bound client's grant lapses with its token, and a long script must not.
      const stands = clock.now() < grant.expiresAt
        ? stillStands(store, "grants", grant.id)
        : stillStands(store, "clients", grant.clientId);
      if (await stands) return headers;
      throw new Failure("AUTHENTICATION", "The request was not sent, since this connection has been revoked");
    },
    async renew(rejected) {
      if (await authorizer.renew?.(rejected)) return true;
      if (verifier.hasRefused(grant.credential)) await endRefusedLogin(deps, loginOf(grant));
      return false;
    },
  };
}

/** Callers bring this gateway's access tokens (RFC 6750), and nothing else is accepted or passed on. */
export function bearerAuthenticator(deps: OAuthDeps, issuerFor: (request: Request) => string): Authenticator {
  const { store, tokens, url, policy } = deps;
  return {
    isOAuth: true,

    async authenticate(request) {
      const token = tokenIn(request);
      if (!token) {
        throw new Failure("AUTHENTICATION", "This gateway takes only its own OAuth access tokens, as a Bearer header");
      }
      const claims = await tokens.verify(issuerFor(request), token);
      // Never cached, so that a revocation on any replica counts at once.
      const [grant] = await liveGrants(store, { id: claims.grantId, keyId: claims.keyId });
      if (grant?.credential.url !== url) throw new Failure("AUTHENTICATION", "The access token has been revoked");
      const { caller } = await verifyStoredLogin(deps, loginOf(grant)) ?? {};
      if (!caller) {
        const message = "The platform no longer accepts the login behind this token: sign in again";
        throw new Failure("AUTHENTICATION", message);
      }
      const scopes = grant.scopes.filter((scope) => claims.scopes.includes(scope));
      const { name: client, account } = grant.client;
      return {
        caller: { ...caller, authorizer: whileGranted(deps, grant, caller.authorizer) },
        scopes,
        policy: policyUnder(policy, { consent: grant.consent, scopes }),
        mayEnable: false,
        grant: { id: grant.id, client, clientId: grant.clientId, isUnattended: account !== undefined },
      };
    },

    challenge(request, needed) {
      const error = needed ? "insufficient_scope" : tokenIn(request) && "invalid_token";
      const resource = new URL(request.url).pathname.startsWith("/mcp") ? "mcp" : "api";
      // All scopes at first, since not every client can step up later. The person narrows them.
      const fields = {
        error,
        scope: (needed ?? SCOPES).join(" "),
        resource_metadata: `${issuerFor(request)}/.well-known/oauth-protected-resource/${resource}`,
      };
      const given = Object.entries(fields).flatMap(([name, value]) => value ? `${name}="${value}"` : []);
      return `Bearer ${given.join(", ")}`;
    },
  };
}
