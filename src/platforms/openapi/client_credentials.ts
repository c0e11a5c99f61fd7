/** OAuth's client credentials grant (RFC 6749, section 4.4). */
import { basicHeader, exchange, Failure, isLoopback, oneLine, responseJson } from "../../core/mod.ts";
import type { ApiDocument } from "../../catalog/mod.ts";
import type { IssuedToken } from "../shared/renewing_authorizer.ts";
import { countAt, listAt, objectAt, textAt } from "../shared/values.ts";
import type { Credential } from "../platform.ts";
import { schemesOf, type Variables } from "./credentials.ts";

const RENEW_EARLY_MS = 60_000;

const declaredUrl = (document: ApiDocument): string | undefined =>
  schemesOf([document]).map((scheme) => textAt(scheme, "flows", "clientCredentials", "tokenUrl")).find(Boolean);

/** Those that the document asks of every call. */
function scopeIn({ spec }: ApiDocument): string {
  const isGranted = (name: string) => textAt(spec, "components", "securitySchemes", name, "type") === "oauth2";
  const needs = (listAt(spec, "security") ?? []).flatMap((each) => Object.entries(objectAt(each)));
  return [needs.find(([name]) => isGranted(name))?.[1] ?? []].flat().join(" ");
}

/**
 * Where tokens are issued for the API at `url`. The secret goes there, so a document can name no other host than the
 * API's own: that takes the operator's word. Throws `INVALID`.
 */
export function issuerFor(documents: readonly ApiDocument[], variables: Variables, url: string): Credential["issuer"] {
  const document = documents.find(declaredUrl);
  const scope = variables.MC8YP_SCOPE?.trim() ?? (document ? scopeIn(document) : "");
  const named = variables.MC8YP_TOKEN_URL?.trim();
  const refuse = (reason: string) => new Failure("INVALID", `Cannot log in with client credentials: ${reason}`);
  if (named) {
    const given = URL.parse(named);
    const isSafe = given?.protocol === "https:" ||
      (given?.protocol === "http:" && (isLoopback(given) || url.startsWith("http:")));
    if (!isSafe) throw refuse("MC8YP_TOKEN_URL must be a URL that begins with https://");
    return { url: given.href, scope };
  }
  const declared = document && URL.parse(declaredUrl(document)!, `${url}/`);
  if (!declared) throw refuse("the document has no such flow, so set MC8YP_TOKEN_URL");
  const { origin } = new URL(url);
  const server = URL.parse(textAt(listAt(document.spec, "servers")?.[0], "url") ?? "");
  if (declared.origin !== origin && declared.origin !== server?.origin) {
    throw refuse(`the document has them sent to another host. If you trust it, set MC8YP_TOKEN_URL=${declared.href}`);
  }
  return { url: origin + declared.pathname + declared.search, scope };
}

const formEncoded = (text: string): string => String(new URLSearchParams({ "": text })).slice(1);

export async function issueToken({ issuer, user = "", password = "", headers }: Credential): Promise<IssuedToken> {
  const { url, scope } = issuer!;
  const askedAt = Date.now();
  const response = await exchange(url, {
    method: "POST",
    headers: { accept: "application/json", authorization: basicHeader(formEncoded(user), formEncoded(password)) },
    body: new URLSearchParams({ grant_type: "client_credentials", ...scope && { scope } }),
  });
  const answer = responseJson(response);
  const token = textAt(answer, "access_token");
  if (response.status >= 300 || !token || !/^[!-~]+$/.test(token)) {
    const words = [response.status, textAt(answer, "error"), textAt(answer, "error_description")].filter(Boolean);
    const said = oneLine(words.join(", ").replaceAll(password, "***"));
    const code = response.status === 429 || response.status >= 500 ? "NETWORK" : "AUTHENTICATION";
    throw new Failure(code, `${url} gave no token for the client ${oneLine(user)}: ${said}`);
  }
  const lifeMs = (countAt(answer, "expires_in") || Infinity) * 1000;
  return {
    headers: { ...headers, authorization: `Bearer ${token}` },
    secrets: [token],
    renewAt: askedAt + lifeMs - Math.min(RENEW_EARLY_MS, lifeMs / 4),
  };
}
