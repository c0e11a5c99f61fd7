/** Signing in at a terminal, with a browser anywhere: RFC 8628. */
import * as oauth from "oauth4webapi";
import { type Clock, Failure, pause } from "../../core/mod.ts";
import { askProvider, discover, type ProviderTokens, REQUEST_OPTIONS, scopeOf } from "./provider.ts";
import { type SsoClient, tokensFrom } from "./provider.ts";

/** Section 3.2 and 3.5. */
const INTERVAL_STEP_SECONDS = 5;

/** The issuer that has this authorization endpoint. Its own path begins the endpoint's, but for Microsoft's `/oauth2`. */
export async function issuerOf(endpoint: URL): Promise<string> {
  const segments = endpoint.pathname.split("/").slice(0, -1);
  const paths = segments.map((_, index) => segments.slice(0, segments.length - index).join("/"));
  for (const path of new Set(paths.flatMap((path) => [path, path.replace("/oauth2/", "/")]))) {
    const server = await discover(endpoint.origin + path).catch((error) => {
      // Anything but an answer would be the same for every path.
      if (!(error.cause instanceof oauth.OperationProcessingError)) throw error;
    });
    if (server?.authorization_endpoint?.split("?")[0] === endpoint.origin + endpoint.pathname) {
      return endpoint.origin + path;
    }
  }
  throw new Failure("INVALID", `Cannot find the OpenID provider behind ${endpoint.origin}: give --sso-issuer`);
}

/** `show` tells the person where to go. Returns once they have signed in there. */
export function signInByDevice(
  settings: SsoClient,
  clock: Clock,
  show: (address: string, code: string) => void,
): Promise<ProviderTokens> {
  const { issuer, clientId } = settings;
  const [client, proof] = [{ client_id: clientId }, oauth.None()];
  return askProvider(`sign in at ${issuer} as the client ${clientId}`, async () => {
    const server = await discover(issuer);
    if (!server.device_authorization_endpoint) throw new Error("the provider does not offer the device flow");
    const device = await oauth.processDeviceAuthorizationResponse(
      server,
      client,
      await oauth.deviceAuthorizationRequest(server, client, proof, { scope: scopeOf(settings) }, REQUEST_OPTIONS),
    );
    show(device.verification_uri_complete ?? device.verification_uri, device.user_code);
    let seconds = device.interval ?? INTERVAL_STEP_SECONDS;
    for (const deadline = clock.now() + device.expires_in * 1000; clock.now() < deadline;) {
      await pause(seconds * 1000);
      const response = await oauth.deviceCodeGrantRequest(server, client, proof, device.device_code, REQUEST_OPTIONS);
      try {
        const tokens = await oauth.processDeviceCodeResponse(server, client, response);
        return tokensFrom({ server, clientId }, tokens, clock.now());
      } catch (error) {
        const { error: code } = error as oauth.ResponseBodyError;
        if (code === "slow_down") seconds += INTERVAL_STEP_SECONDS;
        else if (code !== "authorization_pending") throw error;
      }
    }
    throw new Failure("AUTHENTICATION", "Nobody signed in before the code ran out");
  });
}
