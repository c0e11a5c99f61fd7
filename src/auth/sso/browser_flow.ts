/** OpenID Connect's code flow, with PKCE: https://openid.net/specs/openid-connect-core-1_0.html#CodeFlowAuth */
import * as oauth from "oauth4webapi";
import type { Clock } from "../../core/mod.ts";
import { askProvider, discover, proofOf, type ProviderTokens, REQUEST_OPTIONS } from "./provider.ts";
import { scopeOf, type SsoClient, tokensFrom } from "./provider.ts";

/** What the browser keeps, sealed, while it is at the provider. */
export interface Attempt {
  state: string;
  nonce: string;
  verifier: string;
  asksConsent: boolean;
}

export class BrowserFlow {
  #server?: oauth.AuthorizationServer;

  constructor(readonly client: SsoClient, private readonly clock: Clock) {}

  async provider(): Promise<oauth.AuthorizationServer> {
    return this.#server ??= await discover(this.client.issuer);
  }

  async begin(redirectUri: string, asksConsent: boolean): Promise<{ url: string; attempt: Attempt }> {
    const [state, nonce] = [oauth.generateRandomState(), oauth.generateRandomNonce()];
    const verifier = oauth.generateRandomCodeVerifier();
    const url = new URL((await this.provider()).authorization_endpoint!);
    const parameters = {
      response_type: "code",
      client_id: this.client.clientId,
      redirect_uri: redirectUri,
      scope: scopeOf(this.client),
      code_challenge: await oauth.calculatePKCECodeChallenge(verifier),
      code_challenge_method: "S256",
      state,
      nonce,
      ...asksConsent && { prompt: "consent" },
    };
    for (const [name, value] of Object.entries(parameters)) url.searchParams.set(name, value);
    return { url: url.href, attempt: { state, nonce, verifier, asksConsent } };
  }

  /**
   * `undefined` asks for another attempt, with consent. The standard lets a provider withhold `offline_access` without
   * that prompt, but to send it always would have others ask at every sign-in, or refuse people who may not consent.
   */
  finish(redirectUri: string, answer: URLSearchParams, attempt: Attempt): Promise<ProviderTokens | undefined> {
    const { clientId, clientSecret } = this.client;
    const client = { client_id: clientId };
    return askProvider("sign you in", async () => {
      const server = await this.provider();
      const response = await oauth.authorizationCodeGrantRequest(
        server,
        client,
        proofOf(server, clientSecret),
        oauth.validateAuthResponse(server, client, answer, attempt.state),
        redirectUri,
        attempt.verifier,
        REQUEST_OPTIONS,
      );
      const result = await oauth.processAuthorizationCodeResponse(server, client, response, {
        expectedNonce: attempt.nonce,
      });
      const isWithheld = !result.refresh_token && scopeOf(this.client).includes("offline_access");
      return isWithheld && !attempt.asksConsent
        ? undefined
        : tokensFrom({ server, clientId }, result, this.clock.now());
    });
  }
}
