import type { Platform } from "../platforms/mod.ts";
import type { Verified } from "./signin/verifier.ts";

/** Each lasts as long as the verifier trusts the platform's last word on that account. */
const groups = new WeakMap<Verified, string[]>();

/** Whether the account has a permission of this name, or is in a group of this name. Letter case does not count. */
export async function holdsRole({ accounts }: Platform, verified: Verified, role?: string): Promise<boolean> {
  if (!role) return false;
  const isIn = (names: readonly string[]): boolean => names.some((name) => name.toLowerCase() === role.toLowerCase());
  const { caller: { credential, authorizer }, identity } = verified;
  if (isIn(identity.roles)) return true;
  if (!groups.has(verified)) groups.set(verified, await accounts.groupsOf?.(credential, authorizer) ?? []);
  return isIn(groups.get(verified)!);
}
