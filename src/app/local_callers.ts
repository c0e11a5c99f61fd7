import { confirmCaller } from "../auth/principal.ts";
import { LoginCheck } from "../auth/signin/login_check.ts";
import { type Clock, commandLine, Failure, messageOf, within } from "../core/mod.ts";
import { type Caller, callerFor, fingerprintOf } from "../gate/mod.ts";
import type { Credential, Platform } from "../platforms/mod.ts";
import { listKeyringEntries, type Store } from "../store/mod.ts";
import type { Invocation } from "./invocation.ts";
import type { Target } from "./platforms.ts";

const KEYRING_FRESH_MS = 5000;
const CONFIRM_WAIT_MS = 5000;
/** Each try with a wrong password is a failed login. */
const CONFIRM_RETRY_MS = 60_000;

export const keyringService = ({ name }: Platform): string => name === "cumulocity" ? "mc8yp" : `mc8yp-${name}`;

const KEYRING_OFF = "The keyring is turned off (MC8YP_KEYRING=off)";

export const usesKeyring = ({ variables }: Invocation): boolean =>
  variables.MC8YP_KEYRING?.trim().toLowerCase() !== "off";

/** The keyring's logins. Each goes by the address inside it: keyrings have matched and named entries wrongly. */
export async function savedCredentials(
  platform: Platform,
  isKeyringOn: boolean,
): Promise<{ account: string; credential: Credential }[]> {
  if (!isKeyringOn) throw new Failure("STORE", KEYRING_OFF);
  return (await listKeyringEntries(keyringService(platform))).flatMap(({ account, entry }) => {
    const { tenantUrl, user, password, tenantId, token, expiresAt, signOn } = entry;
    try {
      const url = platform.accounts.normalizeUrl(tenantUrl);
      return { account, credential: { url, user, password, tenantId, token, expiresAt, signOn } };
    } catch {
      return [];
    }
  });
}

/** The callers that this machine's variables and keyring stand for. */
export class LocalCallers {
  readonly #target: Target;
  readonly #callers = new Map<string, Caller>();
  readonly #confirmations = new Map<string, { caller: Promise<Caller>; retryAt: number }>();
  #listing?: Promise<Credential[]>;
  #listedAt = 0;
  #keyringProblem?: string;

  constructor(target: Target, readonly usesKeyring: boolean, readonly clock: Clock) {
    this.#target = target;
  }

  get help(): string {
    const { variables, withoutKeyring } = this.#target.platform.accounts;
    if (withoutKeyring) return `Give ${variables}`;
    if (this.#keyringProblem) return `${this.#keyringProblem}, so set ${variables}`;
    return `Run \`${commandLine("creds add")}\`, or set ${variables}`;
  }

  /** Read again now and then, so that `creds add` and `creds remove` need no restart. */
  async list(): Promise<Caller[]> {
    if (!this.#listing || this.clock.now() - this.#listedAt > KEYRING_FRESH_MS) {
      // One reading at a time, since each may ask the person to unlock the keyring.
      this.#listedAt = Infinity;
      this.#listing = this.credentials().finally(() => this.#listedAt = this.clock.now());
    }
    return (await this.#listing).map((credential) => this.#callerFor(credential));
  }

  /** Asks the platform once for each credential. While it does not say, the credential is taken at its word. */
  async confirm(listed: Caller, store: Store): Promise<Caller> {
    const { platform } = this.#target;
    const { fingerprint } = listed;
    if (platform.accounts.cannotIdentify || platform.accounts.identifiesByTrial) return listed;
    const known = this.#confirmations.get(fingerprint);
    if (known && known.retryAt > this.clock.now()) return known.caller;
    const confirming = confirmCaller(platform, store, listed).then((caller) => {
      this.#callers.set(fingerprint, caller);
      this.#confirmations.set(fingerprint, { caller: Promise.resolve(caller), retryAt: Infinity });
      return caller;
    }, () => listed);
    const caller = within(CONFIRM_WAIT_MS, confirming).then((caller) => caller ?? listed);
    this.#confirmations.set(fingerprint, { caller, retryAt: this.clock.now() + CONFIRM_RETRY_MS });
    return await caller;
  }

  /** One for each tenant, read afresh. */
  async credentials(): Promise<Credential[]> {
    const { platform, url, simulator } = this.#target;
    const given = this.#target.credential();
    const skipsKeyring = simulator || platform.accounts.withoutKeyring;
    this.#keyringProblem = undefined;
    const saved = skipsKeyring ? [] : await savedCredentials(platform, this.usesKeyring).catch((error) => {
      this.#keyringProblem = messageOf(error);
      return [];
    });
    // An address with no credential beside it picks one of the saved logins, and no other stands in for it.
    const wanted = saved.map(({ credential }) => credential).filter((credential) =>
      given || !url || credential.url === url
    );
    const byUrl = new Map([...wanted, ...given ? [given] : []].map((credential) => [credential.url, credential]));
    return [...byUrl.values()];
  }

  #callerFor(credential: Credential): Caller {
    const { platform } = this.#target;
    return this.#callers.getOrInsertComputed(fingerprintOf(credential), () => {
      const { authorizer } = new LoginCheck(platform.accounts, credential, this.clock);
      return callerFor(platform, credential, undefined, authorizer);
    });
  }
}
