/** The credentials that sessions, grants and bound clients rest on. */
import { fingerprintOf } from "../../gate/mod.ts";
import type { Credential } from "../../platforms/mod.ts";
import { deleteCredential, findCredential, type StoredCredential } from "../../store/mod.ts";
import type { AuthDeps } from "../deps.ts";
import { unlessRefused, type Verified } from "./verifier.ts";

export type StoredLogin = StoredCredential<Credential>;

/** Ends all that rests on it, for good and on every replica, unless its person has signed in anew meanwhile. */
export async function endRefusedLogin({ store }: AuthDeps, { id, credential }: StoredLogin): Promise<void> {
  const present = await findCredential<Credential>(store, { id });
  if (present && fingerprintOf(present.credential) === fingerprintOf(credential)) await deleteCredential(store, id);
}

/** `undefined` when it is for another platform, or when the platform refuses it, which ends it. */
export async function verifyStoredLogin(
  deps: AuthDeps,
  login: StoredLogin | undefined,
  { fresh = false } = {},
): Promise<Verified | undefined> {
  const { verifier, url } = deps;
  if (login?.credential.url !== url) return undefined;
  // A remembered refusal may be older than a sign-in on another replica.
  fresh ||= verifier.hasRefused(login.credential);
  const verified = await verifier.verify(login.credential, { fresh }).catch(unlessRefused);
  if (!verified) await endRefusedLogin(deps, login);
  return verified;
}
