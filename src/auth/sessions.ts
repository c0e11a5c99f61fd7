import { Failure, newId, ownerOfId, principalId, within } from "../core/mod.ts";
import { type Caller, callerFor, fingerprintOf } from "../gate/mod.ts";
import type { Lent } from "../plans/mod.ts";
import type { Credential } from "../platforms/mod.ts";
import { deleteCredential, deleteSession, findCredential, findSession } from "../store/mod.ts";
import { insertSession, lendToPlansOf, noteApproverRole, putCredential } from "../store/mod.ts";
import { digestOf, newSecret } from "./_secrets.ts";
import { holdsRole } from "./approver.ts";
import type { AuthDeps } from "./deps.ts";
import { attempt } from "./signin/attempts.ts";
import { type StoredLogin, verifyStoredLogin } from "./signin/stored_login.ts";
import type { Verified } from "./signin/verifier.ts";
import { identifyByToken } from "./sso/authorizer.ts";
import type { ProviderTokens } from "./sso/provider.ts";

export const SESSION_MS = 12 * 3_600_000;
const OUTAGE_MS = 4000;

export interface SignedIn extends Verified {
  credentialId: string;
  isApprover: boolean;
  /** The platform could not be asked. */
  isUnconfirmed?: boolean;
}

/** Has the platform check what a person typed, unless there have been too many wrong tries. */
export async function checkLogin(
  deps: AuthDeps,
  form: { user: string; password: string; code?: string; tenantId?: string },
  address: string,
): Promise<Credential> {
  const { platform, url } = deps;
  const account = form.user.split("/").at(-1)!.trim().toLowerCase();
  const counts = [
    await attempt(deps, "failed logins from this address", address),
    await attempt(deps, "failed logins for this account", account),
  ];
  const uncountAll = (): Promise<unknown> => Promise.all(counts.map((uncount) => uncount()));
  const credential = await platform.accounts.signIn({ ...form, url }).catch(async (error) => {
    if (!(error instanceof Failure && error.code === "AUTHENTICATION")) await uncountAll();
    throw error;
  });
  await uncountAll();
  return credential;
}

/** Who is at a browser. The platform checks every login; a session is a random cookie that leads to its credential. */
export class Sessions {
  constructor(private readonly deps: AuthDeps) {}

  /** Returns the new session's cookie. Throws `AUTHENTICATION`, `CODE_REQUIRED` or `TooManyAttempts`. */
  async signIn(form: { user: string; password: string; code?: string }, address: string): Promise<string> {
    const credential = await checkLogin(this.deps, form, address);
    const { caller } = await this.deps.verifier.verify(credential, { fresh: true });
    const id = (await this.#loginToReplace(caller.principal.id, credential))?.id ?? newId("login");
    const cookie = await this.#open(id);
    await this.#keep(id, caller);
    return cookie;
  }

  /** The same, for someone whom the identity provider has signed in. Throws `AUTHENTICATION`. */
  async signInWith(tokens: ProviderTokens): Promise<string> {
    const { platform, store, url } = this.deps;
    const identity = await identifyByToken(platform, url, tokens.accessToken);
    const { tenantId, user } = identity;
    const earlier = await this.#loginToReplace(principalId({ url, tenantId, user }));
    const id = earlier?.id ?? newId("login");
    // Under the same key, so that the person's plans go on with the new tokens.
    const signOn = earlier?.credential.signOn ?? { id, key: newSecret("key") };
    const cookie = await this.#open(id);
    await (await import("./sso/token_keeper.ts")).keepTokens(store, signOn, tokens);
    await this.#keep(id, callerFor(platform, { url, tenantId, user, signOn }, identity));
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

  /** Their connections' plans move to it too, since those may last longer than the earlier token. */
  async #keep(id: string, { principal, credential }: Caller): Promise<void> {
    await putCredential(this.deps.store, { id, credential }, principal.id);
    await lendToPlansOf(this.deps.store, id, { principal, credential } satisfies Lent);
  }

  async #open(loginId: string): Promise<string> {
    const cookie = newSecret("session");
    await insertSession(this.deps.store, digestOf(cookie), loginId, this.deps.clock.now() + SESSION_MS);
    return cookie;
  }

  /**
   * All of a person's browsers and connections move to their newest credential, so that together they need only one of
   * the sessions that the platform allows. What the platform has already cut off, by a new password say, stays so.
   */
  async #loginToReplace(person: string, credential?: Credential): Promise<StoredLogin | undefined> {
    const { store } = this.deps;
    const earlier = await findCredential<Credential>(store, { person });
    if (!earlier) return undefined;
    if (credential && fingerprintOf(earlier.credential) === fingerprintOf(credential)) return earlier;
    // A platform may go on honouring a token that it issued for the old password.
    if (credential?.password && earlier.credential.password && credential.password !== earlier.credential.password) {
      return void await deleteCredential(store, earlier.id);
    }
    // An identity provider that cannot renew the earlier one must not stand in the way of the new.
    const stands = await verifyStoredLogin(this.deps, earlier, { fresh: true }).catch((error) => {
      if (earlier.credential.signOn) return true;
      throw error;
    });
    return stands ? earlier : undefined;
  }
}
