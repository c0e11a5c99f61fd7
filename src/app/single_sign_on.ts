import type { BrowserFlow } from "../auth/sso/browser_flow.ts";
import { type Clock, Failure, isConfidential } from "../core/mod.ts";
import type { Invocation } from "./invocation.ts";
import type { SsoFlags } from "./flags.ts";

/** The pages' single sign-on, if the flags ask for one. */
export async function browserFlowFor(
  { flags, variables }: Invocation<SsoFlags>,
  clock: Clock,
): Promise<BrowserFlow | undefined> {
  const { ssoIssuer, ssoClientId, ssoScope: scope } = flags;
  if ((ssoIssuer ?? ssoClientId ?? scope) === undefined) return undefined;
  const clientId = ssoClientId?.trim();
  if (!ssoIssuer?.trim() || !clientId) {
    throw new Failure("INVALID", "Single sign-on needs both --sso-issuer and --sso-client-id");
  }
  const issuer = (await import("../auth/sso/provider.ts")).normalizeIssuer(ssoIssuer);
  if (!isConfidential(new URL(issuer))) throw new Failure("INVALID", "Cannot use --sso-issuer: it must be https");
  const client = { issuer, clientId, scope, clientSecret: variables.MC8YP_SSO_CLIENT_SECRET?.trim() || undefined };
  return new (await import("../auth/sso/browser_flow.ts")).BrowserFlow(client, clock);
}
