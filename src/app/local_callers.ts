import { Failure, messageOf } from "../core/mod.ts";
import { type Caller, callerFor, fingerprintOf } from "../gate/mod.ts";
import type { Credential, Platform } from "../platforms/mod.ts";
import { listKeyringEntries } from "../store/mod.ts";
import type { Invocation } from "./invocation.ts";
import type { Target } from "./platforms.ts";

const KEYRING_FRESH_MS = 5000;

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
  return (await listKeyringEntries(keyringService(platform))).flatMap(
    ({ account, entry: { tenantUrl, user, password, tenantId, token, expiresAt } }) => {
      try {
        return {
          account,
          credential: { url: platform.accounts.normalizeUrl(tenantUrl), user, password, tenantId, token, expiresAt },
        };
      } catch {
        return [];
      }
    },
  );
}

/** The callers that this machine's variables and keyring stand for. */
export class LocalCallers {
  readonly #target: Target;
  readonly #callers = new Map<string, Caller>();
  #listing?: Promise<Caller[]>;
  #listedAt = 0;
  #keyringProblem?: string;

  constructor(target: Target, readonly usesKeyring: boolean) {
    this.#target = target;
  }

  get help(): string {
    const { variables, withoutKeyring } = this.#target.platform.accounts;
    if (withoutKeyring) return `Give ${variables}`;
    return `${this.#keyringProblem ? `${this.#keyringProblem}, so` : "Run `mc8yp creds add`, or"} set ${variables}`;
  }

  /** Read again now and then, so that `creds add` and `creds remove` need no restart. */
  list(): Promise<Caller[]> {
    if (!this.#listing || Date.now() - this.#listedAt > KEYRING_FRESH_MS) {
      // One reading at a time, since each may ask the person to unlock the keyring.
      this.#listedAt = Infinity;
      this.#listing = this.credentials().then((all) => all.map((credential) => this.#callerFor(credential)))
        .finally(() => this.#listedAt = Date.now());
    }
    return this.#listing;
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
    return this.#callers.getOrInsertComputed(fingerprintOf(credential), () => callerFor(platform, credential));
  }
}
