import { hash } from "node:crypto";
import { type Owner, type Principal, principalId } from "../core/mod.ts";
import type { Authorizer, Credential, Identity, Platform } from "../platforms/mod.ts";

/** A principal, and the credential with which the platform is reached for them. */
export interface Caller {
  readonly principal: Principal;
  readonly credential: Credential;
  readonly authorizer: Authorizer;
  /** Differs between any two credentials. */
  readonly fingerprint: string;
}

export const fingerprintOf = (credential: Credential): string => hash("sha256", JSON.stringify(credential));

export const tenantLabelOf = ({ url, tenantId }: Omit<Owner, "user">): string =>
  tenantId ? `${url} (${tenantId})` : url;

/** `identity` is what the platform says of the credential. Without one, the credential is taken at its word. */
export function callerFor(
  platform: Platform,
  credential: Credential,
  identity?: Omit<Identity, "may">,
  authorizer: Authorizer = platform.accounts.authorizer(credential),
): Caller {
  const { url } = credential;
  const fingerprint = fingerprintOf(credential);
  const claimed = { tenantId: credential.tenantId ?? "", user: credential.user ?? `token ${fingerprint.slice(0, 12)}` };
  const { tenantId, user, roles } = identity ?? { ...claimed, roles: [] };
  const [id, tenantLabel] = [principalId({ url, tenantId, user }), tenantLabelOf({ url, tenantId })];
  const principal = { id, platform: platform.name, url, tenantId, user, roles, tenantLabel };
  return { principal, credential, authorizer, fingerprint };
}
