import { messageOf } from "../api/mod.ts";
import { type Caller, callerFor, fingerprintOf } from "../gate/mod.ts";
import type { Credential, Platform } from "../platforms/mod.ts";
import { listLogins } from "../store/mod.ts";
import type { Target } from "./platforms.ts";

const KEYRING_FRESH_MS = 5000;

export const keyringService = ({ name }: Platform): string => name === "cumulocity" ? "mc8yp" : `mc8yp-${name}`;

/** The keyring's logins. Each goes by the address inside it: keyrings have matched and named entries wrongly. */
export async function savedCredentials(platform: Platform): Promise<{ account: string; credential: Credential }[]> {
  return (await listLogins(keyringService(platform))).flatMap(
    ({ account, login: { tenantUrl, user, password, tenantId, token, expiresAt } }) => {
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
    const variables = `set ${this.#target.platform.accounts.variables}`;
    return this.#keyringProblem
      ? `${this.#keyringProblem}, so ${variables}`
      : `Run \`mc8yp creds add\`, or ${variables}`;
  }

  /** Read again now and then, so that `creds add` and `creds remove` need no restart. */
  list(): Promise<Caller[]> {
    if (!this.#listing || Date.now() - this.#listedAt > KEYRING_FRESH_MS) {
      [this.#listing, this.#listedAt] = [this.#read(), Date.now()];
    }
    return this.#listing;
  }

  async #read(): Promise<Caller[]> {
    const { platform, url, simulator } = this.#target;
    const given = this.#target.credential();
    const skipsKeyring = simulator || !this.usesKeyring || platform.accounts.withoutKeyring;
    const saved = skipsKeyring ? [] : await savedCredentials(platform).catch((error) => {
      this.#keyringProblem = messageOf(error);
      return [];
    });
    // An address with no credential beside it picks one of the saved logins, and no other stands in for it.
    const wanted = saved.map(({ credential }) => credential).filter((credential) =>
      given || !url || credential.url === url
    );
    const byUrl = new Map([...wanted, ...given ? [given] : []].map((credential) => [credential.url, credential]));
    return [...byUrl.values()].map((credential) =>
      this.#callers.getOrInsertComputed(fingerprintOf(credential), () => callerFor(platform, credential))
    );
  }
}
