import { Failure, log, oneLine, printJson, printTable, showTime, systemClock } from "../../core/mod.ts";
import { type Consent, type Scope, SCOPES, Verifier } from "../../auth/mod.ts";
import { bindClient, type ClientRecord, liveGrants, rotateKey } from "../../auth/oauth/mod.ts";
import { deleteClient, requireSameKey, selectClients } from "../../store/mod.ts";
import { signInByPrompt } from "./creds.ts";
import { policySettingsFrom } from "../../app/flags.ts";
import type { Invocation } from "../../app/invocation.ts";
import { chooseTarget } from "../../app/platforms.ts";
import { openStore } from "../../app/app.ts";

type AddFlags = { user?: string; tenant?: string; scope?: string; json?: boolean };

function scopesIn(text?: string): readonly Scope[] {
  if (text === undefined) return SCOPES;
  const named = text.trim().toLowerCase().split(/[\s,]+/);
  const unknown = named.find((name) => !SCOPES.includes(name as Scope));
  if (unknown === undefined) return SCOPES.filter((scope) => named.includes(scope));
  throw new Failure("INVALID", `There is no scope "${oneLine(unknown)}": choose from ${SCOPES.join(", ")}`);
}

export async function add(invocation: Invocation<AddFlags>): Promise<void> {
  const { flags, args: [name] } = invocation;
  const { restrict, allow, disable, preApprove, allowSecrets } = policySettingsFrom(flags);
  // A limit that was accepted and then dropped would leave the client open.
  if ([restrict, allow, disable, preApprove, allowSecrets].some((rules) => rules?.length) || flags.demo) {
    const message = "A client takes only --read-only, --allow-writes and --scope: give other flags to serve";
    throw new Failure("INVALID", message);
  }
  const consent: Consent = flags.readOnly ? "read-only" : flags.allowWrites ? "allow-writes" : "ask";
  const asked = { consent, scopes: scopesIn(flags.scope) };
  await using store = openStore(invocation);
  await requireSameKey(store);
  const target = await chooseTarget(invocation, () => Promise.resolve(false));
  const { platform, url } = target;
  const credential = (!flags.user && target.credential()) ||
    await signInByPrompt(platform, { url, user: flags.user, tenantId: flags.tenant });
  const deps = { store, verifier: new Verifier(platform, systemClock), clock: systemClock };
  const client = await bindClient(deps, { name: name!, credential, asked });

  const shown = { client_id: client.id, client_secret: client.secret, scope: client.scopes.join(" ") };
  if (flags.json || !Deno.stdout.isTerminal()) printJson(shown);
  else printTable(Object.entries(shown));
  log(`The client acts as ${client.user} on ${client.tenant} (${client.consent}). Its secret is shown only this once.`);
  if (credential.expiresAt && !credential.password) {
    log(`It stops working at ${showTime(credential.expiresAt)}, when the account's token ends.`);
  }
}

export async function list(invocation: Invocation<{ json?: boolean }>): Promise<void> {
  await using store = openStore(invocation);
  const grants = Map.groupBy(await liveGrants(store, {}), ({ clientId }) => clientId);
  const rows = (await selectClients<ClientRecord>(store)).map(({ id, name, createdAt, account }) => {
    const connected = grants.get(id)?.map(({ credential, consent }) => `${credential.user} (${consent})`);
    return {
      id,
      name,
      grant: account ? "client_credentials" : "authorization_code",
      created: showTime(createdAt),
      accounts: account ? [`${account.user} (${account.consent})`] : [...new Set(connected)],
    };
  });
  if (invocation.flags.json) return printJson(rows);
  if (rows.length === 0) return log("There are no clients.");
  const cells = rows.map((row) => Object.values({ ...row, accounts: row.accounts.join(", ") }));
  printTable([["CLIENT", "NAME", "GRANT", "CREATED", "ACCOUNTS"], ...cells]);
}

export async function revoke(invocation: Invocation): Promise<void> {
  await using store = openStore(invocation);
  const id = invocation.args[0]!.trim().toLowerCase();
  if (!await deleteClient(store, { id })) {
    throw new Failure("INVALID", `There is no client "${oneLine(id)}" in ${store.location}: see mc8yp clients list`);
  }
  log(`Revoked ${id} and all its tokens.`);
}

export async function rotate(invocation: Invocation<{ now?: boolean }>): Promise<void> {
  await using store = openStore(invocation);
  await requireSameKey(store);
  const { now } = invocation.flags;
  const { id } = await rotateKey(store, systemClock, { dropEarlier: now });
  log(`${id} signs from now on. Tokens of earlier keys ${now ? "are refused" : "last until they expire"}.`);
}
