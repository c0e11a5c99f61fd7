import { Failure, normalizeUrl } from "../api/mod.ts";
import { bearerLogin, Grants, isLoopback, Tokens } from "../auth/oauth/mod.ts";
import { oauthRoutes } from "../http/oauth/mod.ts";
import { requireSameKey } from "../store/mod.ts";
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
    async open({ workshop: { runner, policy, target }, url, verifier, site: given, say }) {
      const { store } = runner;
      await requireSameKey(store);
      const urlFor = (request: Request): string =>
        invocation.flags.publicUrl ? given.urlFor(request) : new URL(given.urlFor(request)).origin;
      const site = { ...given, urlFor };
      const tokens = new Tokens(store);
      const grants = new Grants({ store, tokens, verifier, url, say });
      const authenticator = {
        ...bearerLogin({ store, tokens, verifier, url, policy, issuerFor: urlFor }),
        demoLogin: target.simulator && target.credential(),
      };
      say(
        "OAuth is on: whatever the flags say, medium-risk writes run unasked only where a grant allows it.",
      );
      const routes = oauthRoutes({ runner, authenticator, site, url, verifier, policy }, { tokens, grants });
      return { site, authenticator, routes };
    },
  };
}
