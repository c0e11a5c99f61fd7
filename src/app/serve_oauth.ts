import { Failure, normalizeUrl } from "../core/mod.ts";
import { policyUnder, SCOPES } from "../auth/mod.ts";
import { bearerAuthenticator, Grants, isLoopback, Tokens } from "../auth/oauth/mod.ts";
import { summarizeWrites } from "../gate/mod.ts";
import { oauthRoutes } from "../http/oauth/mod.ts";
import type { Invocation } from "./invocation.ts";
import type { ServeFlags, ServeMode } from "./serve_mode.ts";

/** The issuer must be the operator's word, or a loopback name: never what a stranger puts into `Host`. */
function checkAddress({ flags, variables }: Invocation<ServeFlags>): void {
  if (flags.publicUrl) {
    const url = new URL(normalizeUrl(flags.publicUrl));
    if (url.protocol === "https:" || isLoopback(url)) return;
    throw new Failure("INVALID", "Cannot use --oauth with an http --public-url: passwords and tokens need https");
  }
  const host = (flags.host ?? variables.HOST)?.trim().toLowerCase() || "127.0.0.1";
  if (["127.0.0.1", "localhost", "::1"].includes(host) && !flags.allowedHost?.length) return;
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
    open({ app: { runner, policy, target }, url, verifier, site: given, say }) {
      const { store } = runner;
      const urlFor = (request: Request): string =>
        invocation.flags.publicUrl ? given.urlFor(request) : new URL(given.urlFor(request)).origin;
      const site = { ...given, urlFor };
      const tokens = new Tokens(store);
      const grants = new Grants({ store, tokens, verifier, url, say });
      const authenticator = {
        ...bearerAuthenticator({ store, tokens, verifier, url, policy, issuerFor: urlFor }),
        demoAccount: target.simulator && target.credential(),
      };
      return Promise.resolve({ site, authenticator, routes: (deps) => oauthRoutes(deps, { tokens, grants }) });
    },
  };
}
