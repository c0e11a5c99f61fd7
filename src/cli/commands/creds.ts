import { commandLine, Failure, log, messageOf, printJson, printTable, showTime } from "../../core/mod.ts";
import type { Credential, Platform } from "../../platforms/mod.ts";
import { deleteSignOn, removeKeyringEntry, saveKeyringEntry } from "../../store/mod.ts";
import { openStore } from "../../app/app.ts";
import type { SsoFlags } from "../../app/flags.ts";
import type { Invocation } from "../../app/invocation.ts";
import { keyringService, savedCredentials, usesKeyring } from "../../app/local_callers.ts";
import { chooseTarget } from "../../app/platforms.ts";
import { openPrompts } from "../prompts.ts";

type Saved = Awaited<ReturnType<typeof savedCredentials>>;

/** Reads the keyring first, so that nobody types a password that cannot be saved. */
async function openKeyring(invocation: Invocation): Promise<{ platform: Platform; saved: Saved; url?: string }> {
  if (invocation.flags.demo) throw new Failure("INVALID", "Cannot use --demo with creds: it needs no saved login");
  const { platform } = await chooseTarget(invocation, () => Promise.resolve(false));
  if (platform.accounts.withoutKeyring) {
    const message = `No login is saved for --platform ${platform.name}: give ${platform.accounts.variables}`;
    throw new Failure("INVALID", message);
  }
  const saved = await savedCredentials(platform, usesKeyring(invocation)).catch((error) => {
    throw new Failure("STORE", `${messageOf(error)}. Set ${platform.accounts.variables} instead`);
  });
  return { platform, saved, url: invocation.args[0] ?? invocation.flags.url };
}

export async function signInByPrompt(
  platform: Platform,
  given: { url?: string; user?: string; tenantId?: string },
): Promise<Credential> {
  const ask = await openPrompts();
  const url = platform.accounts.normalizeUrl(given.url ?? await ask(`${platform.title} address`));
  const user = given.user ?? await ask("User name");
  const form = { url, user: user.trim(), tenantId: given.tenantId, password: await ask("Password", { masked: true }) };
  return platform.accounts.signIn(form).catch(async (error) => {
    if (!(error instanceof Failure && error.code === "CODE_REQUIRED")) throw error;
    return platform.accounts.signIn({ ...form, code: await ask("One-time code") });
  });
}

type AddFlags = SsoFlags & { user?: string; tenant?: string; sso?: boolean };

async function signIn(invocation: Invocation<AddFlags>, platform: Platform, url?: string): Promise<Credential> {
  const { flags } = invocation;
  if (!(flags.sso || flags.ssoIssuer || flags.ssoClientId || flags.ssoScope)) {
    return signInByPrompt(platform, { url, user: flags.user, tenantId: flags.tenant });
  }
  if (flags.user || flags.tenant) {
    throw new Failure("INVALID", "Cannot use --user or --tenant with --sso: the sign-in says who you are");
  }
  const address = platform.accounts.normalizeUrl(url ?? await (await openPrompts())(`${platform.title} address`));
  await using store = openStore(invocation);
  return await (await import("./creds_sso.ts")).signInBySso(platform, store, address, flags);
}

/** The tokens of single sign-ons that have left the keyring. */
async function forgetSignOns(invocation: Invocation, gone: Saved): Promise<void> {
  for (const { credential: { signOn } } of gone) {
    if (!signOn) continue;
    await using store = openStore(invocation);
    await deleteSignOn(store, { id: signOn.id });
  }
}

export async function add(invocation: Invocation<AddFlags>): Promise<void> {
  const { platform, saved, url: named } = await openKeyring(invocation);
  const { url, ...entry } = await signIn(invocation, platform, named);
  await saveKeyringEntry(keyringService(platform), { tenantUrl: url, ...entry });
  // An entry for the same tenant under another spelling would compete with this one.
  for (const { account, credential } of saved) {
    if (credential.url === url && account !== url) await removeKeyringEntry(keyringService(platform), account);
  }
  await forgetSignOns(invocation, saved.filter(({ credential }) => credential.url === url));
  log(
    `Saved the login of ${entry.user} for ${url}${entry.expiresAt ? `, good until ${showTime(entry.expiresAt)}` : ""}.`,
  );
}

export async function list(invocation: Invocation<{ json?: boolean }>): Promise<void> {
  const { saved } = await openKeyring(invocation);
  const rows = saved.map(({ credential: { url, tenantId, user, expiresAt, signOn } }) => {
    const expires = expiresAt ? showTime(expiresAt) : undefined;
    return { tenantUrl: url, tenantId, user, expires, sso: signOn && "yes" };
  });
  if (invocation.flags.json) printJson(rows);
  else if (rows.length) printTable([["TENANT", "ID", "USER", "EXPIRES", "SSO"], ...rows.map(Object.values)]);
  else log(`No login is saved. Add one with ${commandLine("creds add")}`);
}

export async function remove(invocation: Invocation): Promise<void> {
  const { platform, saved, url: named } = await openKeyring(invocation);
  const known = saved.map(({ credential }) => credential.url).join(", ") || "none";
  const url = platform.accounts.normalizeUrl(
    named ?? await (await openPrompts())(`Address to forget (saved: ${known})`),
  );
  const matching = saved.filter(({ credential }) => credential.url === url);
  if (matching.length === 0) throw new Failure("INVALID", `No login is saved for ${url}. Saved: ${known}`);
  for (const { account } of matching) {
    if (!await removeKeyringEntry(keyringService(platform), account)) {
      throw new Failure("STORE", `The keyring did not remove ${url}`);
    }
  }
  await forgetSignOns(invocation, matching);
  log(`Removed the login for ${url}.`);
}
