import { hash } from "node:crypto";
import type { Credential, Login, Platform } from "../platforms/mod.ts";

/** Someone on whose behalf requests are sent. */
export interface Caller {
  url: string;
  /** Empty where the platform has no tenants, or a local credential does not say. */
  tenantId: string;
  user: string;
  /** Whose plans, results and audit records these are. It outlives any one token. */
  owner: string;
  /** Differs between any two credentials. */
  fingerprint: string;
  login: Login;
  /** The tenant as people know it. */
  tenantLabel: string;
}

export const fingerprintOf = (credential: Credential): string => hash("sha256", JSON.stringify(credential));

/** `identity` is what the platform says of the credential; a local one is taken at its word. */
export function callerFor(
  platform: Platform,
  credential: Credential,
  identity?: { tenantId: string; user: string },
  login: Login = platform.accounts.login(credential),
): Caller {
  const { url } = credential;
  const fingerprint = fingerprintOf(credential);
  const tenantId = identity?.tenantId ?? credential.tenantId ?? "";
  const user = identity?.user ?? credential.user ?? `token ${fingerprint.slice(0, 12)}`;
  const tenantLabel = tenantId ? `${url} (${tenantId})` : url;
  return { url, tenantId, user, owner: JSON.stringify([url, tenantId, user]), fingerprint, login, tenantLabel };
}
