/** Refresh tokens rotate (RFC 9700 section 4.14.2), but real clients send one twice: in parallel, or minutes late. */
import { createHmac } from "node:crypto";
import { findOAuthToken, insertOAuthToken, spendOAuthToken, type Store } from "../../store/mod.ts";
import { digestOf, newSecret } from "../_secrets.ts";

export const REFRESH_MS = 30 * 86_400_000;
/** Hosts have been seen to use a token again after almost 8 minutes. */
const REUSE_MS = 10 * 60_000;

/** It takes both the store and the earlier token to know it, so no token need be stored. */
const successorOf = (token: string, salt: string): string =>
  `mc8yp_refresh_${createHmac("sha256", salt).update(token).digest("base64url")}`;

/**
 * Spends a code or a refresh token, and returns the refresh token that follows it. With `mayReuse`, one that was spent
 * in the last minutes gives the newest of its successors. `undefined` means that it was used twice.
 */
export async function nextRefreshToken(
  store: Store,
  token: string,
  { grantId, now, mayReuse }: { grantId: string; now: number; mayReuse: boolean },
): Promise<string | undefined> {
  let spent = await findOAuthToken(store, digestOf(token));
  if (spent && !spent.isSpent) {
    const salt = newSecret("salt");
    const next = successorOf(token, salt);
    await insertOAuthToken(store, { hash: digestOf(next), grantId, expiresAt: now + REFRESH_MS, contents: {} });
    // Last, so that a failure on the way leaves the client a token to try again with.
    if (await spendOAuthToken(store, spent.hash, mayReuse ? { salt, until: now + REUSE_MS } : undefined)) return next;
    spent = await findOAuthToken(store, spent.hash);
  }
  while (spent?.salt) {
    token = successorOf(token, spent.salt);
    spent = await findOAuthToken(store, digestOf(token));
  }
  return spent && !spent.isSpent ? token : undefined;
}
