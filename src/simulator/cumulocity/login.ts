import { Buffer } from "node:buffer";
import { randomBytes } from "node:crypto";
import type { ReceivedRequest } from "../server.ts";
import { TOTP_STEP_MS, totpCode } from "../totp.ts";
import { bodyType } from "./body.ts";
import { emptyResponse, jsonResponse, linkTo, type Tenant } from "./call.ts";
import { Refusal } from "./refusal.ts";
import type { Session, TenantState, User } from "./state.ts";

export interface Credential {
  /** From the `tenant/` prefix of a user name. */
  tenantId?: string;
  userName?: string;
  password?: string;
  token?: string;
  inCookie?: boolean;
}

/** The `Authorization` header wins over the cookie, so a dummy Basic header that is passed on fails. */
export function credentialOf(headers: Headers): Credential {
  const [, scheme = "", value = ""] = /^(\w+) +(.*)$/.exec(headers.get("authorization") ?? "") ?? [];
  if (scheme.toLowerCase() === "bearer") return { token: value };
  if (scheme.toLowerCase() === "basic") {
    const [, name = "", password] = /^([^:]*):(.*)$/s.exec(Buffer.from(value, "base64").toString()) ?? [];
    return { ...splitName(name), password };
  }
  const token = /(?:^|;\s*)authorization=([^;]+)/.exec(headers.get("cookie") ?? "")?.[1];
  return token ? { token, inCookie: true } : {};
}

function splitName(name: string): Credential {
  const slash = name.indexOf("/");
  return { tenantId: slash < 0 ? undefined : name.slice(0, slash), userName: name.slice(slash + 1) };
}

export function unauthorized(reason = "Bad credentials"): Refusal {
  return new Refusal(401, "security/Unauthorized", `Invalid credentials! : ${reason}`);
}

function checkPassword(state: TenantState, { tenantId, userName = "", password }: Credential): User | undefined {
  const user = state.users.get(userName);
  const isRight = user?.enabled && user.password === password && (tenantId ?? state.tenantId) === state.tenantId;
  return isRight ? user : undefined;
}

export function authenticate(state: TenantState, { headers, method }: ReceivedRequest): User | Refusal {
  const credential = credentialOf(headers);
  if (credential.token === undefined) {
    const user = checkPassword(state, credential);
    return user?.totpSecret ? unauthorized("TFA TOTP code required") : user ?? unauthorized();
  }
  const session = state.sessions.get(credential.token);
  const user = session && state.users.get(session.userName);
  if (!session || !user?.enabled) return unauthorized("User has been logged out");
  if (session.expiresAtMs <= Date.now()) return unauthorized("The token has expired");
  // A browser can follow a link with the cookie alone.
  const needsXsrf = credential.inCookie && (method !== "GET" || headers.has("x-xsrf-token"));
  return needsXsrf && headers.get("x-xsrf-token") !== session.xsrfToken ? unauthorized("Invalid XSRF token") : user;
}

function openSession({ state, quirks }: Tenant, user: User): Session & { token: string } {
  const issuedAt = Math.floor(Date.now() / 1000);
  const exp = issuedAt + quirks.tokenLifeSeconds;
  const session = { userName: user.userName, xsrfToken: randomBytes(10).toString("hex"), expiresAtMs: exp * 1000 };
  const claims = {
    sub: user.userName,
    ten: state.tenantId,
    iss: state.domain,
    aud: state.domain,
    iat: issuedAt,
    nbf: issuedAt,
    exp,
    jti: crypto.randomUUID(),
    tci: crypto.randomUUID(),
    tfa: Boolean(user.totpSecret),
    xsrfToken: session.xsrfToken,
  };
  // Only the tenant ever checks a token, and it looks it up, so the signature is just random bytes.
  const token = [JSON.stringify({ alg: "RS256", typ: "JWT" }), JSON.stringify(claims), randomBytes(32)]
    .map((part) => Buffer.from(part).toString("base64url")).join(".");
  state.sessions.set(token, session);
  const own = [...state.sessions].filter(([, { userName }]) => userName === user.userName);
  for (const [ended] of own.slice(0, -quirks.maxSessionsPerUser)) state.sessions.delete(ended);
  return { ...session, token };
}

export function loginCredential({ body, query }: ReceivedRequest): Credential & { form: URLSearchParams } {
  const form = new URLSearchParams(new TextDecoder().decode(body));
  const { tenantId, userName } = splitName(form.get("username") ?? "");
  return { tenantId: query.get("tenant_id") || tenantId, userName, password: form.get("password") ?? "", form };
}

function logIn(tenant: Tenant, request: ReceivedRequest, withCookies: boolean): Response {
  if (bodyType(request) !== "application/x-www-form-urlencoded") return emptyResponse(415);
  const { form, ...credential } = loginCredential(request);
  if (form.get("grant_type") !== "PASSWORD") throw new Refusal(400, "general/badRequest", "Unsupported grant type");
  const user = checkPassword(tenant.state, credential);
  if (!user) throw unauthorized();
  if (user.totpSecret) {
    const code = form.get("tfa_code");
    if (!code) throw unauthorized("TFA TOTP code required");
    const accepted = [0, TOTP_STEP_MS].map((ageMs) => totpCode(user.totpSecret!, Date.now() - ageMs));
    if (!accepted.includes(code)) throw unauthorized("Invalid verification code");
  }
  const { token, xsrfToken } = openSession(tenant, user);
  if (!withCookies) return jsonResponse("json", { access_token: token });
  const cookies = [`authorization=${token}; Path=/; HttpOnly`, `XSRF-TOKEN=${xsrfToken}; Path=/`];
  return new Response(null, { headers: cookies.map((cookie) => ["set-cookie", cookie]) });
}

/** The operations that need no credentials. */
export const openOperations: Record<string, (tenant: Tenant, request: ReceivedRequest) => Response> = {
  "POST /tenant/oauth/token": (tenant, request) => logIn(tenant, request, false),
  "POST /tenant/oauth": (tenant, request) => logIn(tenant, request, true),
  "GET /tenant/loginOptions": (tenant) =>
    jsonResponse("loginoptioncollection", {
      self: linkTo(tenant, "/tenant/loginOptions"),
      loginOptions: [
        {
          id: "oauth2-internal",
          type: "OAUTH2_INTERNAL",
          grantType: "PASSWORD",
          userManagementSource: "INTERNAL",
          visibleOnLoginPage: true,
          tfaStrategy: "TOTP",
          initRequest: linkTo(tenant, `/tenant/oauth?tenant_id=${tenant.state.tenantId}`),
        },
        { id: "basic", type: "BASIC", userManagementSource: "INTERNAL", visibleOnLoginPage: false },
      ],
    }),
};
