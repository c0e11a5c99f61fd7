import { Failure, isObject, messageOf } from "../api/mod.ts";

/** The JSON in a keyring entry, whose account is `tenantUrl`. */
export interface SavedLogin {
  tenantUrl: string;
  user?: string;
  password?: string;
  tenantId?: string;
  token?: string;
  expiresAt?: number;
}

type Library = typeof import("@napi-rs/keyring");

/** Without this, Linux falls back to the kernel's keys, which are gone after a restart. */
const LASTING = { linux: { store: "secret-service" } } as const;

async function withKeyring<Result>(work: (library: Library) => Promise<Result>): Promise<Result> {
  try {
    return await work(await import("@napi-rs/keyring"));
  } catch (cause) {
    throw new Failure("STORE", `No keyring can be used here (${messageOf(cause).split("\n")[0]})`, { cause });
  }
}

/** Each login with the account that it is filed under. Entries that are not ours are left out. */
export async function listLogins(service: string): Promise<{ account: string; login: SavedLogin }[]> {
  const entries = await withKeyring(({ findCredentialsAsync }) => findCredentialsAsync(service));
  return entries.flatMap(({ account, password }) => {
    try {
      const login = JSON.parse(password);
      return isObject(login) && typeof login.tenantUrl === "string"
        ? { account, login: login as unknown as SavedLogin }
        : [];
    } catch {
      return [];
    }
  });
}

export function saveLogin(service: string, login: SavedLogin): Promise<void> {
  return withKeyring(({ AsyncEntry }) =>
    new AsyncEntry(service, login.tenantUrl, LASTING).setPassword(JSON.stringify(login))
  );
}

export function removeLogin(service: string, account: string): Promise<boolean> {
  return withKeyring(({ AsyncEntry }) => new AsyncEntry(service, account, LASTING).deleteCredential());
}
