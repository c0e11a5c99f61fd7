/** Goes through the gateway's pages and OAuth flow with plain requests, as a browser and a client would. */
import assert from "node:assert/strict";
import { hash } from "node:crypto";

export const REDIRECT = "http://127.0.0.1/callback";

/** A browser without scripts: it keeps cookies, submits forms with their token, and follows no redirect. */
export function visitor() {
  const cookies = new Map();
  const self = {
    cookie: () => [...cookies].map((pair) => pair.join("=")).join("; "),
    async open(address, init = {}) {
      const headers = { cookie: self.cookie(), ...init.headers };
      const response = await fetch(address, { ...init, headers, redirect: "manual" });
      for (const line of response.headers.getSetCookie()) cookies.set(...line.split(";")[0].split("="));
      const html = await response.text();
      const [token, shown] = ["token", "shown"].map((name) => RegExp(`name="${name}" value="([^"]*)"`).exec(html)?.[1]);
      const text = html.replace(/<head>.*<\/head>|<[^>]*>/gs, "").replace(/\s+/g, " ");
      const { status } = response;
      return {
        status,
        headers: response.headers,
        location: response.headers.get("location"),
        html,
        text,
        token,
        shown,
      };
    },
    /** Opens the page and submits these fields from it. */
    async submit(address, fields, headers = { "sec-fetch-site": "same-origin" }) {
      const { token = "", shown = "" } = await self.open(address);
      return self.open(address, { method: "POST", headers, body: new URLSearchParams({ token, shown, ...fields }) });
    },
    /** `account` is one of a simulated tenant's. */
    signIn: (address, { user, password, code }) =>
      self.submit(address, { intent: "sign-in", user, password, code: code?.() ?? "" }),
  };
  return self;
}

/** A visitor who has signed in at the server. */
export async function signedIn(url, account) {
  const person = visitor();
  const { status, text } = await person.signIn(`${url}/approvals`, account);
  assert.equal(status, 303, text);
  return person;
}

/** Posts a form to `/oauth2/<endpoint>`, and gives the answer's fields with its `status`. */
export async function post(url, endpoint, fields) {
  const response = await fetch(`${url}/oauth2/${endpoint}`, { method: "POST", body: new URLSearchParams(fields) });
  return { status: response.status, ...await response.json() };
}

export async function register(url, metadata = {}, headers = {}) {
  const all = {
    client_name: "Test client",
    redirect_uris: [REDIRECT],
    token_endpoint_auth_method: "none",
    ...metadata,
  };
  const response = await fetch(`${url}/oauth2/register`, { method: "POST", headers, body: JSON.stringify(all) });
  return { status: response.status, ...await response.json() };
}

/** Signs in and consents at an authorization address. Returns the URL that the browser is sent to. */
export async function consentAt(address, account, consent = "ask") {
  const person = await signedIn(new URL(address).origin, account);
  const { location, text } = await person.submit(address, { intent: "allow", consent });
  assert.ok(location, text);
  return new URL(location);
}

/** The address of an authorization request, and its PKCE verifier. */
export function authorization(url, client_id, more = {}) {
  const code_verifier = crypto.randomUUID() + crypto.randomUUID();
  const query = new URLSearchParams({
    response_type: "code",
    client_id,
    redirect_uri: REDIRECT,
    code_challenge: hash("sha256", code_verifier, "base64url"),
    code_challenge_method: "S256",
    ...more,
  });
  return { address: `${url}/oauth2/authorize?${query}`, code_verifier };
}

/** The form that exchanges a fresh code. */
export async function codeFor(url, account, { consent, scope = "", name = "Test client", clientId } = {}) {
  const client_id = clientId ?? (await register(url, { client_name: name })).client_id;
  const { address, code_verifier } = authorization(url, client_id, { scope });
  const reply = await consentAt(address, account, consent);
  const code = reply.searchParams.get("code");
  assert.ok(code, reply.href);
  return { grant_type: "authorization_code", client_id, code, code_verifier, redirect_uri: REDIRECT };
}

/**
 * The token response for an account of the simulated tenant, with `client_id` and the `headers` that carry the token.
 * Options: `consent` ("read-only", "ask" or "allow-writes"; default "ask"), `scope`, the client's `name` or `clientId`.
 */
export async function tokenFor(url, account, options) {
  const form = await codeFor(url, account, options);
  const tokens = await post(url, "token", form);
  assert.equal(tokens.status, 200, tokens.error_description);
  return { ...tokens, client_id: form.client_id, headers: { authorization: `Bearer ${tokens.access_token}` } };
}

export const refresh = (url, { client_id, refresh_token }, more) =>
  post(url, "token", { grant_type: "refresh_token", client_id, refresh_token, ...more });

/** The HTTP status that `/mcp` gives to a request with this access token. */
export async function statusWith(url, token) {
  const response = await fetch(`${url}/mcp`, {
    method: "POST",
    headers: {
      authorization: `Bearer ${token}`,
      "content-type": "application/json",
      accept: "application/json, text/event-stream",
    },
    body: JSON.stringify({ jsonrpc: "2.0", id: 1, method: "tools/list" }),
  });
  await response.body?.cancel();
  return response.status;
}
