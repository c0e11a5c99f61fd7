import { Failure, isConfidential, isLoopback, normalizeUrl } from "../core/mod.ts";
import { policyUnder, SCOPES } from "../auth/mod.ts";
import { bearerAuthenticator, Grants, Tokens } from "../auth/oauth/mod.ts";
import { summarizeWrites } from "../gate/mod.ts";
import { oauthRoutes } from "../http/oauth/mod.ts";
import type { Invocation } from "./invocation.ts";
import { hostOf, type ServeFlags, type ServeMode } from "./serve_mode.ts";

/** The issuer must be the operator's word, or a loopback name: never what a stranger puts into `Host`. */
function checkAddress(invocation: Invocation<ServeFlags>): void {
  const { publicUrl, allowedHost } = invocation.flags;
  if (publicUrl) {
    if (isConfidential(new URL(normalizeUrl(publicUrl)))) return;
    throw new Failure("INVALID", "Cannot use --oauth with an http --public-url: passwords and tokens need https");
  }
  if (isLoopback(hostOf(invocation)) && !allowedHost?.length) return;
  throw new Failure(
    "INVALID",
    "Cannot use --oauth beyond loopback without --public-url: give the https address that clients will use",
  );
}

export function oauthMode(invocation: Invocation<ServeFlags>): ServeMode {
  checkAddress(invocation);
  return {
    invocation,
    describeWrites(operator) {
      const widest = summarizeWrites(policyUnder(operator, { consent: "allow-writes", scopes: SCOPES }));
      return `${widest} That is under the widest OAuth consent: under the other two, every write is held or refused.`;
    },
    open({ site, ...given }) {
      const urlFor = (request: Request): string =>
        invocation.flags.publicUrl ? site.urlFor(request) : new URL(site.urlFor(request)).origin;
      const oauth = { ...given, tokens: new Tokens(given.store, given.clock) };
      return {
        site: { ...site, urlFor },
        authenticator: bearerAuthenticator(oauth, urlFor),
        routes: (deps) => oauthRoutes(deps, oauth.tokens, new Grants(oauth)),
      };
    },
  };
}
