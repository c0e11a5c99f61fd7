import { Failure } from "../core/mod.ts";
import type { Caller } from "../gate/mod.ts";
import type { Store } from "../store/mod.ts";
import { digestOf, newSecret } from "./_secrets.ts";
import type { AuthDeps } from "./deps.ts";
import { checkLogin, SESSION_MS } from "./sessions.ts";

const TICKET_MS = 120_000;

const purposeOf = (origin: string): string => `console ticket ${origin}`;

/** The address that opens `page` signed in. Only someone who can read the store's key can make one. */
export async function ticketFor(store: Store, page: URL): Promise<string> {
  const ticket = await store.use(({ seal, now }) =>
    seal.close(JSON.stringify([newSecret("ticket"), now() + TICKET_MS, page.pathname]), purposeOf(page.origin))
  );
  return `${page.origin}/sign-in?${new URLSearchParams({ ticket })}`;
}

/**
 * Who is at the console of a process on their own machine. There is one such person: the owner of the credential that
 * the process has. Sessions are in memory, and no password is kept.
 */
export class LocalSessions {
  readonly #sessions = new Map<string, { owner: string[]; until: number }>();
  readonly #usedTickets = new Set<string>();

  constructor(private readonly deps: AuthDeps, private readonly caller: () => Promise<Caller>) {}

  /** Returns the new session's cookie. Throws as `Sessions.signIn` does. */
  async signIn(form: { user: string; password: string; code?: string }, address: string): Promise<string> {
    const { verifier, platform: { accounts } } = this.deps;
    if (accounts.cannotIdentify) {
      throw new Failure("AUTHENTICATION", "This API does not say who is calling, so no password can sign you in");
    }
    const own = await this.caller();
    const credential = await checkLogin(this.deps, { ...form, tenantId: own.credential.tenantId }, address);
    const [visitor, owner] = await Promise.all([credential, own.credential].map((each) => verifier.verify(each)));
    if (visitor!.caller.principal.id === owner!.caller.principal.id) return this.#open(own);
    throw new Failure("AUTHENTICATION", "That is not the account with which this machine's agent works");
  }

  /** `undefined` for a ticket that is forged, used, late or for another address. */
  async redeem(ticket: string, origin: string): Promise<{ cookie: string; path: string } | undefined> {
    const { store } = this.deps;
    const opened = await store.use(({ seal, now }) =>
      Promise.try(() => [now(), ...JSON.parse(seal.open(ticket, purposeOf(origin)))]).catch(() => [])
    );
    const [now, id, until, path] = opened as [number, string?, number?, string?];
    if (!id || until! < now || this.#usedTickets.has(id)) return undefined;
    this.#usedTickets.add(id);
    return { cookie: this.#open(await this.caller()), path: path! };
  }

  /** A session ends when the machine's credential comes to be someone else's. */
  async find(cookie: string): Promise<{ caller: Caller; isApprover: false } | undefined> {
    const session = this.#sessions.get(digestOf(cookie));
    const caller = session && session.until > this.deps.clock.now() ? await this.caller() : undefined;
    return caller && [caller.principal.id, caller.fingerprint].some((id) => session!.owner.includes(id))
      ? { caller, isApprover: false }
      : undefined;
  }

  signOut(cookie: string): void {
    this.#sessions.delete(digestOf(cookie));
  }

  #open({ principal, fingerprint }: Caller): string {
    const cookie = newSecret("session");
    // A credential that was taken at its word gets another principal once the platform answers.
    this.#sessions.set(digestOf(cookie), {
      owner: [principal.id, fingerprint],
      until: this.deps.clock.now() + SESSION_MS,
    });
    return cookie;
  }
}
