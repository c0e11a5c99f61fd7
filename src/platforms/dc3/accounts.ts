import { Failure, normalizeUrl, parseBasic } from "../../core/mod.ts";
import type { Accounts, Credential } from "../platform.ts";
import { identify } from "./identity.ts";
import { dc3Authorizer, DEFAULT_TENANT } from "./login.ts";

/** People also give the address of the API, or of one service. */
function gatewayOf(input: string): string {
  return normalizeUrl(input).replace(/(?<=[^/])\/api\/v3(\/.*)?$/i, "");
}

/** `name` may be `tenant/user`. A login name can hold a slash too, so with a tenant given only that one is taken off. */
function credentialOf(url: string, name: string, password: string, tenant?: string): Credential {
  const [, prefix, rest] = /^([^/]+)\/(.+)$/s.exec(name.trim()) ?? [];
  const tenantId = tenant?.trim() || prefix || DEFAULT_TENANT;
  return { url, tenantId, user: prefix === tenantId ? rest : name.trim(), password };
}

export const accounts: Accounts = {
  variables: "DC3_USER and DC3_PASSWORD (and DC3_TENANT, unless it is default), with --url or DC3_URL",
  normalizeUrl: gatewayOf,
  urlFrom: ({ DC3_URL }) => DC3_URL?.trim() ? gatewayOf(DC3_URL) : undefined,

  fromEnvironment({ DC3_TENANT, DC3_USER, DC3_PASSWORD }, url) {
    const [name, password] = [DC3_USER?.trim(), DC3_PASSWORD?.replace(/[\r\n]+$/, "")];
    if (name && password) return credentialOf(url, name, password, DC3_TENANT);
    if (!name && !password) return undefined;
    const [present, missing] = name ? ["DC3_USER", "DC3_PASSWORD"] : ["DC3_PASSWORD", "DC3_USER"];
    throw new Failure("AUTHENTICATION", `Cannot log in: ${present} is set, so set ${missing} too`);
  },

  fromRequest(headers, url) {
    const basic = parseBasic(headers.get("authorization"));
    return basic && credentialOf(url, basic.user, basic.password);
  },

  async signIn({ url, tenantId, user, password }) {
    const credential = credentialOf(gatewayOf(url), user, password, tenantId);
    await dc3Authorizer(credential).headers();
    return credential;
  },

  authorizer: dc3Authorizer,
  identify,
};
