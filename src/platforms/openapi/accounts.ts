import { basicHeader, cookieValue, Failure, normalizeUrl, parseBasic, parseBearer } from "../../core/mod.ts";
import type { Catalog } from "../../catalog/mod.ts";
import { RenewingAuthorizer } from "../shared/renewing_authorizer.ts";
import { valueAt } from "../shared/values.ts";
import type { Accounts, Authorizer, Credential } from "../platform.ts";
import { issuerFor, issueToken } from "./client_credentials.ts";
import { credentialHeadersOf, isCredentialHeader, isHttp, keysIn, parseHeaderLines } from "./credentials.ts";
import { plainHeaders, schemesOf, secretsIn, tokenHeader } from "./credentials.ts";
import type { HeaderValues, Variables } from "./credentials.ts";
import type { Api } from "./documents.ts";
import { identificationBy } from "./identity.ts";

/** A longer value may be a key, unless its header is named as a setting. */
const MAX_SETTING_CHARS = 15;
const SETTING = /version|^accept|tenant|org|project|region|locale|lang/;

const only = (headers: HeaderValues, keeps: (name: string, value: string) => boolean): HeaderValues =>
  Object.fromEntries(Object.entries(headers).filter(([name, value]) => keeps(name, value)));

/** Of the operator's `lines`, those that may be a credential are never sent for a caller who comes over HTTP. */
export function accountsOf(api: Api, catalog: Catalog, lines: readonly string[], variables: Variables): Accounts {
  const schemes = schemesOf(api.documents);
  const isSecret = (name: string, value: string) =>
    isCredentialHeader(name, schemes) || (value.length > MAX_SETTING_CHARS && !SETTING.test(name));
  const own = parseHeaderLines(lines);
  const settings = only(own, (name, value) => !isSecret(name, value));
  const takesBasic = schemes.length === 0 || schemes.some((scheme) => isHttp(scheme, "basic"));
  const takesClients = !takesBasic && schemes.some((scheme) => valueAt(scheme, "flows", "clientCredentials"));
  const identification = identificationBy(catalog, settings);
  const baseUrlOf = (input: string) => api.baseUrlFor(normalizeUrl(input));
  const client = (url: string, user: string, password: string): Credential => (
    { url, user, password, issuer: issuerFor(api.documents, variables, url) }
  );

  function authorizer(credential: Credential): Authorizer {
    const { user, password, issuer, headers: given } = credential;
    const plain = user && password && !issuer ? { authorization: basicHeader(user, password) } : undefined;
    const headers = { ...settings, ...given ?? plain };
    const secrets = secretsIn(only(headers, isSecret));
    if (issuer) return new RenewingAuthorizer(() => issueToken({ ...credential, headers }), [...secrets, password!]);
    return { headers: () => Promise.resolve(headers), secrets: () => secrets };
  }

  const [shared, kept] = [settings, only(own, isSecret)].map((headers) => Object.keys(headers).join(", "));
  return {
    ...identification,
    variables: "--url and, if the API needs a credential, --header, MC8YP_TOKEN, or MC8YP_CLIENT_ID and " +
      "MC8YP_CLIENT_SECRET",
    normalizeUrl: baseUrlOf,
    urlFrom: () => undefined,
    withoutKeyring: true,
    whenServing: [
      shared && `Sent for every caller, from --header: ${shared}.`,
      kept && `Not sent, since each caller brings a credential and this --header may be one: ${kept}.`,
    ].filter(Boolean).join(" "),

    fromEnvironment(given, url) {
      const [id, secret] = [given.MC8YP_CLIENT_ID?.trim(), given.MC8YP_CLIENT_SECRET?.trim()];
      if (!id && !secret) return { url, headers: plainHeaders(lines, given, schemes) };
      if (!id || !secret) throw new Failure("INVALID", "Set both MC8YP_CLIENT_ID and MC8YP_CLIENT_SECRET, or neither");
      if (given.MC8YP_TOKEN?.trim()) {
        throw new Failure("INVALID", "Set either MC8YP_TOKEN or MC8YP_CLIENT_ID, not both");
      }
      return { ...client(url, id, secret), headers: own };
    },

    fromRequest(headers, url) {
      const basic = takesClients && parseBasic(headers.get("authorization"));
      if (basic) return client(url, basic.user, basic.password);
      const brought = only(Object.fromEntries(headers), (name, value) => (
        value !== "" && credentialHeadersOf(schemes).includes(name)
      ));
      const cookies = keysIn(schemes, "cookie").filter((name) => cookieValue(headers, name));
      if (cookies.length) brought.cookie = cookies.map((name) => `${name}=${cookieValue(headers, name)}`).join("; ");
      const names = Object.keys(brought);
      // Many clients can send nothing but a bearer token, whatever the API calls its header.
      const token = names.length === 1 && !keysIn(schemes, "header").some((name) => /^authorization$/i.test(name)) &&
        parseBearer(headers.get("authorization"));
      return names.length ? { url, headers: token ? tokenHeader(token, schemes, "the token") : brought } : undefined;
    },

    async signIn(form) {
      const { identify } = identification;
      const [url, user, password] = [baseUrlOf(form.url), form.user.trim(), form.password];
      if (takesBasic || takesClients) {
        const credential = takesBasic ? { url, user, password } : client(url, user, password.trim());
        const isAccepted = await identify(credential, authorizer(credential)).catch((error) => {
          // An API with clients takes their tokens too.
          if (takesBasic || error.code === "NETWORK") throw error;
        });
        if (isAccepted) return credential;
      }
      // The token stays in `password` too: another token may have other rights, so it counts as a new password.
      const withToken = { url, user, password, headers: tokenHeader(password.trim(), schemes, "the token") };
      const identity = await identify(withToken, authorizer(withToken)).catch((cause) => {
        if (!(cause instanceof Failure && cause.code === "AUTHENTICATION")) throw cause;
        throw new Failure(cause.code, `${cause.message}. This API takes a token: give yours as the password`, {
          cause,
        });
      });
      return { ...withToken, user: identity.user };
    },
    authorizer,
  };
}
