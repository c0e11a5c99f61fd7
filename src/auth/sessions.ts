import { Failure, newId, ownerOfId, within } from "../core/mod.ts";
import { callerFor, fingerprintOf } from "../gate/mod.ts";
import type { Credential } from "../platforms/mod.ts";
import { deleteCredential, deleteSession, findCredential, findSession } from "../store/mod.ts";
import { insertSession, noteApproverRole, putCredential } from "../store/mod.ts";
import { digestOf, newSecret } from "./_secrets.ts";
import { holdsRole } from "./approver.ts";
import type { AuthDeps } from "./deps.ts";
import { attempt } from "./signin/attempts.ts";
import { verifyStoredLogin } from "./signin/stored_login.ts";
import { unlessRefused, type Verified } from "./signin/verifier.ts";

export const SESSION_MS = 12 * 3_600_000;
const OUTAGE_MS = 4000;

export interface SignedIn extends Verified {
  credentialId: string;
  isApprover: boolean;
  /** The platform could not be asked. */
  isUnconfirmed?: boolean;
}

/** Who is at a browser. The platform checks every login; a session is a random cookie that leads to its credential. */
export class Sessions {
  constructor(private readonly deps: AuthDeps) {}

  /** Returns the new session's cookie. Throws `AUTHENTICATION`, `CODE_REQUIRED` or `TooManyAttempts`. */
  async signIn(form: { user: string; password: string; code?: string }, address: string): Promise<string> {
    const { platform, store, verifier, url, clock } = this.deps;
    const account = form.user.split("/").at(-1)!.trim().toLowerCase();
    const counts = [
      await attempt(this.deps, "failed logins from this address", address),
      await attempt(this.deps, "failed logins for this account", account),
    ];
    const forgive = (): Promise<unknown> => Promise.all(counts.map((uncount) => uncount()));
    const credential = await platform.accounts.signIn({ ...form, url }).catch(async (error) => {
      if (!(error instanceof Failure && error.code === "AUTHENTICATION")) await forgive();
      throw error;
    });
    await forgive();

    const owner = (await verifier.verify(credential, { fresh: true })).caller.principal.id;
    const id = await this.#credentialToReplace(owner, credential) ?? newId("login");
    const cookie = newSecret("session");
    await insertSession(store, digestOf(cookie), id, clock.now() + SESSION_MS);
    await putCredential(store, { id, credential }, owner);
    return cookie;
  }

  /** `undefined` when the session has ended, or the platform no longer accepts its credential. */
  async find(cookie: string): Promise<SignedIn | undefined> {
    const { platform, store, approverRole } = this.deps;
    const session = await findSession<Credential>(store, digestOf(cookie));
    const verified = await verifyStoredLogin(this.deps, session);
    if (!session || !verified) return undefined;
    const isApprover = await holdsRole(platform, verified, approverRole);
    const held = isApprover ? approverRole : undefined;
    if (held !== session.approverRole) await noteApproverRole(store, digestOf(cookie), held);
    return { ...verified, credentialId: session.id, isApprover };
  }

  /** The same, but while the platform does not answer, the person is who they last were. Only for taking access away. */
  async findEvenInOutage(cookie: string): Promise<SignedIn | undefined> {
    const { platform, store, url, approverRole } = this.deps;
    const asking = this.find(cookie).then((found) => ({ found }), (error) => {
      if (!(error instanceof Failure)) throw error;
    });
    const answer = await within(OUTAGE_MS, asking);
    if (answer) return answer.found;
    const session = await findSession<Credential>(store, digestOf(cookie));
    if (session?.credential.url !== url) return undefined;
    const identity = { ...ownerOfId(session.person), roles: [], may: { low: false, medium: false, high: false } };
    const caller = callerFor(platform, session.credential, identity);
    const isApprover = approverRole !== undefined && session.approverRole === approverRole;
    return { caller, identity, credentialId: session.id, isApprover, isUnconfirmed: true };
  }

  signOut(cookie: string): Promise<void> {
    return deleteSession(this.deps.store, digestOf(cookie));
  }

  /**
   * All of a person's browsers and connections move to their newest credential, so that together they need only one of
   * the sessions that the platform allows. What the platform has already cut off, by a new password say, stays so.
   */
  async #credentialToReplace(person: string, credential: Credential): Promise<string | undefined> {
    const { store, verifier } = this.deps;
    const earlier = await findCredential<Credential>(store, { person });
    if (!earlier) return undefined;
    if (fingerprintOf(earlier.credential) === fingerprintOf(credential)) return earlier.id;
    // A platform may go on honouring a token that it issued for the old password.
    const isOutdated = credential.password && earlier.credential.password &&
      credential.password !== earlier.credential.password;
    if (!isOutdated && await verifier.verify(earlier.credential, { fresh: true }).catch(unlessRefused)) {
      return earlier.id;
    }
    await deleteCredential(store, earlier.id);
  }
}
