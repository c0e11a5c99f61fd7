/** Who a credential on this machine belongs to. It may name no tenant, an alias or, as a token, nobody at all. */
import { type Caller, callerFor } from "../gate/mod.ts";
import type { Credential, Platform } from "../platforms/mod.ts";
import { hasRecords, moveRecords, type Store } from "../store/mod.ts";

/**
 * Asks the platform who the caller is, and files under that principal what was recorded while the credential was
 * taken at its word. Throws when the platform does not say.
 */
export async function confirmCaller(
  platform: Platform,
  store: Store,
  { credential, authorizer }: Caller,
): Promise<Caller> {
  const identify = async (credential: Credential, own = platform.accounts.authorizer(credential)): Promise<Caller> =>
    callerFor(platform, credential, await platform.accounts.identify(credential, own), own);
  const caller = await identify(credential, authorizer);

  async function adopt(given: Credential): Promise<void> {
    const claimed = callerFor(platform, given).principal;
    if (claimed.id === caller.principal.id || !await hasRecords(store, claimed)) return;
    // Without its tenant, the same name may be someone else's.
    if (given !== credential && (await identify(given)).principal.id !== caller.principal.id) return;
    await moveRecords(store, claimed, caller.principal);
  }
  // Reads go on without the store, and the next start tries again.
  await adopt(credential).then(() => adopt({ ...credential, tenantId: undefined })).catch(() => {});
  return caller;
}
