/** Who someone is, however they logged in. Plans, results and audit records belong to a principal. */
export interface Principal {
  /** Equal exactly when `url`, `tenantId` and `user` are. */
  readonly id: string;
  /** As in `--platform`. */
  readonly platform: string;
  readonly url: string;
  /** Empty where the platform has no tenants, or would not say. */
  readonly tenantId: string;
  readonly user: string;
  /** The platform's own names for what the account may do. */
  readonly roles: readonly string[];
  /** The tenant as people know it. */
  readonly tenantLabel: string;
}

/** What the store keeps of a principal. */
export type Owner = Pick<Principal, "url" | "tenantId" | "user">;

/** What the audit says of one. */
export type NamedOwner = Owner & Pick<Principal, "id" | "tenantLabel">;

export const principalId = ({ url, tenantId, user }: Owner): string => JSON.stringify([url, tenantId, user]);

export function ownerOfId(id: string): Owner {
  const [url, tenantId, user] = JSON.parse(id);
  return { url, tenantId, user };
}
