import { Failure, log, newId, oneLine, systemClock } from "../../core/mod.ts";
import { newSecret } from "../../auth/_secrets.ts";
import { identifyByToken, requireBearerTokens } from "../../auth/sso/authorizer.ts";
import { issuerOf, signInByDevice } from "../../auth/sso/device_flow.ts";
import { normalizeIssuer, type SsoClient } from "../../auth/sso/provider.ts";
import { keepTokens } from "../../auth/sso/token_keeper.ts";
import type { Credential, Platform } from "../../platforms/mod.ts";
import type { Store } from "../../store/mod.ts";
import type { SsoFlags } from "../../app/flags.ts";

/** What the flags leave out is taken from the platform's own login page. */
async function clientFor({ accounts }: Platform, url: string, flags: SsoFlags): Promise<SsoClient> {
  const [issuer, clientId] = [flags.ssoIssuer?.trim(), flags.ssoClientId?.trim()];
  if (issuer && clientId) return { issuer: normalizeIssuer(issuer), clientId, scope: flags.ssoScope };
  const address = await accounts.signOnAddress?.(url);
  const [ownId, ownScope] = ["client_id", "scope"].map((name) => address?.searchParams.get(name));
  if (!address || !ownId) {
    throw new Failure("INVALID", `${url} names no identity provider: give --sso-issuer and --sso-client-id`);
  }
  return {
    issuer: issuer ? normalizeIssuer(issuer) : await issuerOf(address),
    clientId: clientId || ownId,
    scope: flags.ssoScope ?? (ownScope ? `${ownScope} offline_access` : undefined),
  };
}

/** The tokens go into the store, since Windows keeps at most 2,560 bytes in an entry. The credential holds their key. */
export async function signInBySso(platform: Platform, store: Store, url: string, flags: SsoFlags): Promise<Credential> {
  requireBearerTokens(platform, url);
  // A store that cannot be opened should say so before the person goes to their browser.
  await store.use(() => {});
  const tokens = await signInByDevice(await clientFor(platform, url, flags), systemClock, (address, code) => {
    log(`Open ${oneLine(address, 2000)} in a browser, and confirm the code ${oneLine(code)}`);
  });
  const { tenantId, user } = await identifyByToken(platform, url, tokens.accessToken);
  const signOn = { id: newId("keyring"), key: newSecret("key") };
  await keepTokens(store, signOn, tokens);
  return { url, tenantId, user, signOn, expiresAt: tokens.refreshToken ? undefined : tokens.expiresAt };
}
