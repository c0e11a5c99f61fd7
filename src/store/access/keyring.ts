import { Failure, isObject, messageOf, within } from "../../core/mod.ts";

/** The JSON in a keyring entry, whose account is `tenantUrl`. */
export interface KeyringEntry {
  tenantUrl: string;
  user?: string;
  password?: string;
  tenantId?: string;
  token?: string;
  expiresAt?: number;
  signOn?: { id: string; key: string };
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

function isEntry(value: unknown): value is KeyringEntry {
  const has = (field: keyof KeyringEntry): boolean => isObject(value) && typeof value[field] === "string";
  return has("tenantUrl") &&
    (has("token") || isObject((value as KeyringEntry).signOn) || (has("user") && has("password")));
}

/** Each entry with the account that it is filed under. Those that are not ours are left out. */
export async function listKeyringEntries(service: string): Promise<{ account: string; entry: KeyringEntry }[]> {
  const entries = await withKeyring(({ findCredentialsAsync }) => findCredentialsAsync(service));
  return entries.flatMap(({ account, password }) => {
    try {
      const entry = JSON.parse(password);
      return isEntry(entry) ? { account, entry } : [];
    } catch {
      return [];
    }
  });
}

export function saveKeyringEntry(service: string, entry: KeyringEntry): Promise<void> {
  return withKeyring(({ AsyncEntry }) =>
    new AsyncEntry(service, entry.tenantUrl, LASTING).setPassword(JSON.stringify(entry))
  );
}

export function removeKeyringEntry(service: string, account: string): Promise<boolean> {
  return withKeyring(({ AsyncEntry }) => new AsyncEntry(service, account, LASTING).deleteCredential());
}
