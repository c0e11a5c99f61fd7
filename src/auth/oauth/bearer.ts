import { Failure, parseBearer } from "../../core/mod.ts";
import { type Authenticator, SCOPES } from "../access.ts";
import { policyUnder } from "../granted_access.ts";
import { unlessRefused } from "../signin/verifier.ts";
import { liveGrants, type OAuthDeps } from "./grants.ts";

const tokenIn = ({ headers }: Request): string | undefined => parseBearer(headers.get("authorization"));

/** Callers bring this gateway's access tokens (RFC 6750), and nothing else is accepted or passed on. */
export function bearerAuthenticator(deps: OAuthDeps, issuerFor: (request: Request) => string): Authenticator {
  const { store, tokens, verifier, url, policy } = deps;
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
      const { caller } = await verifier.verify(grant.credential).catch(unlessRefused) ?? {};
      if (!caller) {
        const message = "The platform no longer accepts the login behind this token: sign in again";
        throw new Failure("AUTHENTICATION", message);
      }
      const scopes = grant.scopes.filter((scope) => claims.scopes.includes(scope));
      const { name: client, account } = grant.client;
      return {
        caller,
        scopes,
        policy: policyUnder(policy, { consent: grant.consent, scopes }),
        mayEnable: false,
        grant: { id: grant.id, client, isUnattended: account !== undefined },
      };
    },

    challenge(request, needed) {
      const error = needed ? "insufficient_scope" : tokenIn(request) && "invalid_token";
      // All scopes at first, since not every client can step up later. The person narrows them.
      const fields = {
        error,
        scope: (needed ?? SCOPES).join(" "),
        resource_metadata: `${issuerFor(request)}/.well-known/oauth-protected-resource/mcp`,
      };
      const given = Object.entries(fields).flatMap(([name, value]) => value ? `${name}="${value}"` : []);
      return `Bearer ${given.join(", ")}`;
    },
  };
}
