import { commandLine, exchange, Failure, normalizeUrl, responseJson, WrongLogin } from "../../../core/mod.ts";
import { basicHeader, cookieValue, expiryOf, parseBasic, parseBearer } from "../../../core/authorization.ts";
import type { Accounts, Authorizer, Credential } from "../../platform.ts";
import { errorIn } from "../requests/errors.ts";
import { globalRolesOf, identify } from "./identity.ts";
import { signOnAddress } from "./single_sign_on.ts";
import { textAt } from "../routes.ts";

/** The password in the Basic header that the microservice proxy adds for a caller with a cookie. */
const PROXY_PASSWORD = "<fake password>";

/** An address copied from a browser has an application's path in it. */
function originOf(input: string): string {
  return new URL(normalizeUrl(input)).origin;
}

/** User names cannot hold a slash, so what comes before one is the tenant. */
function accountOf(name: string, tenantId?: string): { tenantId?: string; user: string } {
  const [, prefix = tenantId?.trim(), user = ""] = /^(?:([^/]+)\/)?(.*)$/s.exec(name.trim())!;
  return prefix ? { tenantId: prefix, user } : { user };
}

function basicOf({ tenantId, user = "", password = "" }: Credential): string {
  return basicHeader(tenantId && !user.includes("/") ? `${tenantId}/${user}` : user, password);
}

function fromEnvironment(variables: Record<string, string | undefined>, url: string): Credential | undefined {
  const token = variables.C8Y_TOKEN?.trim().replace(/^Bearer\s+/i, "");
  const name = variables.C8Y_USER?.trim() || variables.C8Y_USERNAME?.trim();
  const password = variables.C8Y_PASSWORD?.replace(/[\r\n]+$/, "");
  if (token && /[^!-~]/.test(token)) {
    throw new Failure("INVALID", "Cannot use C8Y_TOKEN: it holds a space, a line break or a character outside ASCII");
  }
  if (!token && !name !== !password) {
    const [present, missing] = name ? ["C8Y_USER", "C8Y_PASSWORD or C8Y_TOKEN"] : ["C8Y_PASSWORD", "C8Y_USER"];
    throw new Failure("AUTHENTICATION", `Cannot log in: ${present} is set, so set ${missing} too`);
  }
  if (!token && !name) return undefined;
  return {
    url,
    ...(name && accountOf(name, variables.C8Y_TENANT)),
    ...(name && password && { password }),
    ...(token && { token, expiresAt: expiryOf(token) }),
  };
}

function fromRequest(headers: Headers, url: string): Credential | undefined {
  const tfatoken = headers.get("tfatoken");
  const common = { url, ...(tfatoken && { headers: { tfatoken } }) };
  const token = cookieValue(headers, "authorization") ?? parseBearer(headers.get("authorization"));
  if (token) return { ...common, token };
  const basic = parseBasic(headers.get("authorization"));
  if (!basic || basic.password === PROXY_PASSWORD) return undefined;
  return { ...common, ...accountOf(basic.user), password: basic.password };
}

function createAuthorizer(credential: Credential, commonHeaders: Record<string, string>): Authorizer {
  const { url, token, password, expiresAt = Infinity } = credential;
  const basic = password === undefined ? undefined : basicOf(credential);
  let bearer = token && `Bearer ${token}`;
  return {
    headers() {
      const authorization = (Date.now() < expiresAt && bearer) || basic;
      if (authorization) return Promise.resolve({ ...commonHeaders, ...credential.headers, authorization });
      const ended = Number.isFinite(expiresAt) ? `ended at ${new Date(expiresAt).toISOString()}` : "is missing";
      const remedy = `log in again with "${commandLine("creds add")}", or set a new C8Y_TOKEN`;
      return Promise.reject(new Failure("AUTHENTICATION", `The token for ${url} ${ended}: ${remedy}`));
    },
    // A session of go-c8y-cli exports both, and its token may have been logged out since.
    renew(rejected) {
      const canFallBack = basic !== undefined && rejected.authorization !== basic;
      if (canFallBack) bearer = undefined;
      return Promise.resolve(canFallBack);
    },
    secrets: () =>
      [token, password, basic?.slice("Basic ".length), ...Object.values(credential.headers ?? {})]
        .filter((secret): secret is string => !!secret),
  };
}

/** Logs in through OAI-Secure, the only way to give a TOTP code. */
async function requestToken({ url, tenantId, user = "", password = "" }: Credential, code?: string): Promise<string> {
  const address = `${url}/tenant/oauth/token${tenantId ? `?tenant_id=${encodeURIComponent(tenantId)}` : ""}`;
  const body = new URLSearchParams({
    grant_type: "PASSWORD",
    username: user,
    password,
    ...(code && { tfa_code: code }),
  });
  const response = await exchange(address, { method: "POST", headers: { accept: "application/json" }, body });
  const token = textAt(responseJson(response), "access_token");
  if (token) return token;
  const words = (errorIn(response) ?? `status ${response.status}`).replaceAll(password, "***");
  if (/TOTP setup required/i.test(words)) {
    throw new Failure("AUTHENTICATION", `Cannot log in to ${url}: set up two-factor login in the browser first`);
  }
  if (!code && /TOTP code required/i.test(words)) {
    throw new Failure("CODE_REQUIRED", `${url} asks for the code from your authenticator app`);
  }
  if (response.status >= 500) throw new Failure("NETWORK", `Cannot log in to ${url} at the moment: ${words}`);
  const given = code ? "user name, password and code" : "user name and password";
  throw new WrongLogin(url, given, words);
}

/** `applicationKey` marks requests as an application's, so that they do not count as a device's sign of life. */
export function cumulocityAccounts(applicationKey?: string): Accounts {
  const authorizer = (credential: Credential) =>
    createAuthorizer(credential, applicationKey ? { "x-cumulocity-application-key": applicationKey } : {});
  const confirmed = async (credential: Credential) => {
    const { tenantId } = await identify(credential, authorizer(credential));
    return { ...credential, tenantId };
  };

  return {
    variables: "C8Y_HOST with C8Y_TOKEN, or with C8Y_USER and C8Y_PASSWORD (and C8Y_TENANT if needed)",
    normalizeUrl: originOf,
    urlFrom({ C8Y_HOST, C8Y_BASEURL, C8Y_URL }) {
      const address = [C8Y_HOST, C8Y_BASEURL, C8Y_URL].find((value) => value?.trim());
      return address && originOf(address);
    },
    fromEnvironment,
    fromRequest,
    authorizer,
    identify,
    groupsOf: globalRolesOf,
    signOnAddress,

    async signIn(form) {
      const account = { url: originOf(form.url), ...accountOf(form.user, form.tenantId) };
      if (!account.user || !form.password) {
        throw new Failure("AUTHENTICATION", "Cannot log in without a user name and a password");
      }
      const withPassword = { ...account, password: form.password };
      const code = form.code?.replace(/\s/g, "");
      try {
        if (!code) return await confirmed(withPassword);
      } catch (error) {
        // Basic fails for a user with TOTP and where the tenant forbids it. The token endpoint tells which it is.
        if (!(error instanceof Failure && error.code === "AUTHENTICATION")) throw error;
      }
      const token = await requestToken(withPassword, code);
      return confirmed({ ...account, token, expiresAt: expiryOf(token) });
    },
  };
}
