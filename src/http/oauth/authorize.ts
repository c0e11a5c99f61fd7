/** `/oauth2/authorize`. The request stays in the address through login and consent, so any replica can go on. */
import { isLoopback, oneLine } from "../../core/mod.ts";
import type { Context } from "hono";
import { html } from "hono/html";
import { CONSENTS, narrowAccess } from "../../auth/mod.ts";
import { type Client, findClient, type Grants, liveGrants, matchesRedirect, OAuthError } from "../../auth/oauth/mod.ts";
import type { Store } from "../../store/mod.ts";
import { problemPage, respond, seeOther, text } from "../console/layout.ts";
import { requireSignIn } from "../console/require_sign_in.ts";
import type { HttpDeps } from "../deps.ts";
import { addressOf } from "../middleware/client_address.ts";
import { browserName } from "./browser_name.ts";
import { consentPage } from "./consent_page.ts";
import { Parameters } from "./parameters.ts";

const TITLE = "Cannot connect this client";

/** Until both are known to be right, nothing may be sent to the redirect. */
async function addresseeOf(store: Store, parameters: Parameters): Promise<{ client: Client; redirectUri: string }> {
  const client = await findClient(store, parameters.required("client_id"));
  if (!client) {
    const remedy = "clear this server's sign-in in the client, so that it registers again";
    throw new OAuthError("invalid_client", `This gateway does not know the client, or has revoked it: ${remedy}`);
  }
  const { redirectUris } = client;
  const redirectUri = parameters.optional("redirect_uri") ?? (redirectUris.length === 1 ? redirectUris[0]! : "");
  if (redirectUris.some((registered) => matchesRedirect(registered, redirectUri))) return { client, redirectUri };
  throw new OAuthError("invalid_request", "redirect_uri is not one that the client registered");
}

function challengeIn(parameters: Parameters): string {
  if (parameters.required("response_type") !== "code") {
    throw new OAuthError("unsupported_response_type", "response_type must be code");
  }
  const challenge = parameters.optional("code_challenge") ?? "";
  if (parameters.optional("code_challenge_method") === "S256" && /^[\w-]{43}$/.test(challenge)) return challenge;
  throw new OAuthError("invalid_request", "PKCE is required: send code_challenge, with code_challenge_method=S256");
}

export async function authorize(deps: HttpDeps, grants: Grants, context: Context): Promise<Response> {
  const issuer = deps.site.urlFor(context.req.raw);
  const parameters = new Parameters(new URL(context.req.url).search);
  let replyUrl: ((fields: Record<string, string>) => URL) | undefined;
  try {
    const { client, redirectUri } = await addresseeOf(deps.store, parameters);
    const state = parameters.optional("state");
    const reply = replyUrl = (fields) => {
      const added = new URLSearchParams({ ...fields, ...state && { state }, iss: issuer });
      return new URL(`${redirectUri}${redirectUri.includes("?") ? "&" : "?"}${added}`);
    };
    const [challenge, scopes] = [challengeIn(parameters), parameters.scopes()];
    parameters.checkResource(issuer);

    return await requireSignIn(deps, context, async (page) => {
      const { form, signedIn } = page;
      const most = narrowAccess({ consent: "allow-writes", scopes }, signedIn!.identity.may);
      if (!form) {
        const earlier = await liveGrants(deps.store, { owner: page.access.caller.principal.id });
        return consentPage(page, { client, redirectUri, most, earlier });
      }
      const consent = CONSENTS.find((each) => each === form.get("consent"));
      if (form.get("intent") !== "allow" || !consent) {
        return seeOther(reply(new OAuthError("access_denied", "The person did not allow it").fields).href);
      }
      const origin = `${browserName(page.request)} at ${oneLine(addressOf(context), 45)}`;
      const chosen = { consent, scopes, origin, token: form.get("token")!, endsNamesakes: form.has("end-namesakes") };
      const fields = await grants.authorize(client, signedIn!, chosen, { challenge, redirectUri })
        .then((code) => ({ code }), (error) => error instanceof OAuthError ? error.fields : Promise.reject(error));
      return seeOther(reply(fields).href);
    });
  } catch (error) {
    if (!(error instanceof OAuthError)) throw error;
    const url = replyUrl?.(error.fields);
    if (url && isLoopback(url)) return seeOther(url.href);
    // Anyone can register an address, so a redirect without a click would serve phishing (RFC 9700 section 4.11.2).
    const link = url && html`<p><a href="${url.href}">Return to ${text(url.host || url.protocol)}</a></p>`;
    return respond(problemPage(400, TITLE, error.message, link));
  }
}
