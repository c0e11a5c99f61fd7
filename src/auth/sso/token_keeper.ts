/**
 * A provider's refresh token may work only once, so a credential holds no token, just the id and key of a row in the
 * store. Every copy of it, in a plan, on another replica or in the keyring, then shares one line of renewals.
 */
import { type Clock, commandLine, Failure, pause } from "../../core/mod.ts";
import type { Credential } from "../../platforms/mod.ts";
import { deleteSignOn, findSignOn, leaseSignOn, putSignOn, replaceSignOn, type Store } from "../../store/mod.ts";
import { Seal } from "../../store/seal.ts";
import { isRefusal } from "../signin/login_check.ts";
import { type ProviderTokens, refreshed, type SsoClient } from "./provider.ts";

export type SignOn = NonNullable<Credential["signOn"]>;

export interface KeeperDeps {
  store: Store;
  clock: Clock;
  /** The operator's, which may have a secret. */
  client?: SsoClient;
}

/** Longer than a request to the provider may take. */
const LEASE_MS = 20_000;
const POLL_MS = 40;
const RENEW_EARLY_MS = 60_000;

const closed = ({ id, key }: SignOn, tokens: ProviderTokens): string => new Seal(key).close(JSON.stringify(tokens), id);

/** `undefined` once a later sign-on has taken the row, under a key of its own. */
function opened({ id, key }: SignOn, stored: string): ProviderTokens | undefined {
  try {
    return JSON.parse(new Seal(key).open(stored, id));
  } catch {
    return undefined;
  }
}

export const keepTokens = (store: Store, signOn: SignOn, tokens: ProviderTokens): Promise<void> =>
  putSignOn(store, signOn.id, closed(signOn, tokens));

/** When it is time to renew them. */
const dueAt = ({ issuedAt, expiresAt }: ProviderTokens): number =>
  expiresAt - Math.min(RENEW_EARLY_MS, (expiresAt - issuedAt) / 4);

/**
 * The tokens, renewed first if they are due or if the platform has `rejected` that access token. Throws
 * `AUTHENTICATION` once the sign-on has ended, and `NETWORK` while the provider cannot be asked.
 */
export async function currentTokens(deps: KeeperDeps, signOn: SignOn, rejected?: string): Promise<ProviderTokens> {
  const { store, clock } = deps;
  const { id } = signOn;
  const remedy = id.startsWith("keyring_") ? `run ${commandLine("creds add --sso")}` : "sign in again";
  for (;; await pause(POLL_MS)) {
    const stored = await findSignOn(store, id);
    const tokens = stored && opened(signOn, stored);
    if (!stored || !tokens) throw new Failure("AUTHENTICATION", `The single sign-on has ended: ${remedy}`);
    const isUsable = (): boolean => tokens.accessToken !== rejected && clock.now() < tokens.expiresAt;
    if (isUsable() && clock.now() < dueAt(tokens)) return tokens;
    if (!tokens.refreshToken) {
      if (clock.now() < tokens.expiresAt) return tokens;
      throw new Failure("AUTHENTICATION", `The single sign-on has ended, since its token cannot be renewed: ${remedy}`);
    }
    if (!await leaseSignOn(store, id, stored, LEASE_MS)) {
      if (isUsable()) return tokens;
      continue;
    }
    let next;
    try {
      next = await refreshed(tokens, clock.now(), deps.client);
    } catch (error) {
      if (isRefusal(error)) {
        await deleteSignOn(store, { id, tokens: stored });
        continue;
      }
      // The lease stays, so that a provider which is down is not asked before every request.
      if (isUsable()) return tokens;
      await replaceSignOn(store, id, stored, stored);
      throw error;
    }
    await replaceSignOn(store, id, stored, closed(signOn, next));
    return next;
  }
}
