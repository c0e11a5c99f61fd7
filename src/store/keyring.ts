import { Failure, isObject, messageOf, within } from "../core/mod.ts";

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

/** Long enough to unlock a keyring that asks, and shorter than an MCP client waits. */
const UNLOCK_MS = 45_000;

async function withKeyring<Result>(work: (library: Library) => Promise<Result>): Promise<Result> {
  try {
    const answer = await within(UNLOCK_MS, work(await import("@napi-rs/keyring")).then((result) => ({ result })));
    if (!answer) throw new Error("it does not answer, and may be waiting to be unlocked");
    return answer.result;
  } catch (cause) {
    throw new Failure("STORE", `No keyring can be used here (${messageOf(cause).split("\n")[0]})`, { cause });
  }
}

function isLogin(value: unknown): value is SavedLogin {
  const has = (field: keyof SavedLogin): boolean => isObject(value) && typeof value[field] === "string";
  return has("tenantUrl") && (has("token") || (has("user") && has("password")));
}

/** Each login with the account that it is filed under. Entries that are not ours are left out. */
export async function listLogins(service: string): Promise<{ account: string; login: SavedLogin }[]> {
  const entries = await withKeyring(({ findCredentialsAsync }) => findCredentialsAsync(service));
  return entries.flatMap(({ account, password }) => {
    try {
      const login = JSON.parse(password);
      return isLogin(login) ? { account, login } : [];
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
