import {
  commandLine,
  counted,
  Failure,
  log,
  normalizeUrl,
  oneLine,
  ownerOfId,
  printJson,
  printTable,
} from "../../core/mod.ts";
import { showTime, systemClock } from "../../core/mod.ts";
import { Journal } from "../../audit/mod.ts";
import { tenantLabelOf } from "../../gate/mod.ts";
import { type Consent, type Scope, SCOPES, Verifier } from "../../auth/mod.ts";
import { bindClient, type ClientRecord, liveGrants, rotateKey } from "../../auth/oauth/mod.ts";
import { connectedPeople, type ConnectedPerson } from "../../auth/oauth/mod.ts";
import { cutOff, deleteClient, deleteGrant, requireSameKey, selectClients } from "../../store/mod.ts";
import { SAME_STORE, selectSigningKeys, type Store } from "../../store/mod.ts";
import { CLIENT, personAtTerminal } from "../terminal.ts";
import { signInByPrompt } from "./creds.ts";
import { policySettingsFrom } from "../../app/flags.ts";
import type { Invocation } from "../../app/invocation.ts";
import { chooseTarget } from "../../app/platforms.ts";
import { openStore } from "../../app/app.ts";

type AddFlags = { user?: string; tenant?: string; scope?: string; json?: boolean };
type RevokeFlags = { user?: string; tenant?: string };

function scopesIn(text?: string): readonly Scope[] {
  if (text === undefined) return SCOPES;
  const named = text.trim().toLowerCase().split(/[\s,]+/);
  const unknown = named.find((name) => !SCOPES.includes(name as Scope));
  if (unknown === undefined) return SCOPES.filter((scope) => named.includes(scope));
  throw new Failure("INVALID", `There is no scope "${oneLine(unknown)}": choose from ${SCOPES.join(", ")}`);
}

/** Files it in the audit of each person whose access it changes. */
async function record(store: Store, owners: string[], tool: string, script: string): Promise<void> {
  const facts = { tool, client: CLIENT, by: personAtTerminal(), script };
  const callers = [...new Set(owners)].map((id) => {
    const owner = ownerOfId(id);
    return { principal: { ...owner, id, tenantLabel: tenantLabelOf(owner) } };
  });
  for (const caller of callers.length ? callers : [undefined]) {
    const journal = new Journal({ store, clock: systemClock, sinks: [] }, facts, caller);
    await journal.finish("ok");
    for (const problem of journal.problems) log(problem);
  }
}

export async function add(invocation: Invocation<AddFlags>): Promise<void> {
  const { flags, args: [name] } = invocation;
  const { restrict, allow, disable, noMcp, preApprove, allowSecrets } = policySettingsFrom(flags);
  // A limit that was accepted and then dropped would leave the client open.
  if ([restrict, allow, disable, noMcp, preApprove, allowSecrets].some((rules) => rules?.length) || flags.demo) {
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
  const deps = { store, verifier: new Verifier(platform, systemClock, () => true), clock: systemClock };
  const client = await bindClient(deps, { name: name!, credential, asked });
  await record(store, [client.owner], "add client", `Added ${name!.trim()} (${client.id}): ${client.consent}`);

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
    const connected = grants.get(id)?.map(({ owner, consent }) => `${ownerOfId(owner).user} (${consent})`);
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

/** The one person whom the flags name. Letter case counts only where it must. */
async function personNamed(store: Store, { flags }: Invocation<RevokeFlags>): Promise<ConnectedPerson> {
  const typed = flags.user!.trim();
  const people = await connectedPeople(
    store,
    ({ url, tenantId }) =>
      (!flags.url || new URL(url).host === new URL(normalizeUrl(flags.url)).host) &&
      (!flags.tenant || tenantId === flags.tenant.trim()),
  );
  const namesOf = ({ tenantId, user }: ConnectedPerson): string[] => [user, `${tenantId}/${user}`];
  const alike = people.filter((person) => namesOf(person).some((name) => name.toLowerCase() === typed.toLowerCase()));
  const exact = alike.filter((person) => namesOf(person).includes(typed));
  const [person, another] = exact.length ? exact : alike;
  if (person && !another) return person;
  const shown = (person ? alike : people).map(({ url, tenantId, user }) =>
    person ? `${tenantId}/${user} at ${url}` : user
  );
  const problem = person
    ? `Several people are called "${oneLine(typed)}", so add --tenant or --url`
    : `Nobody called "${oneLine(typed)}" has a client or a session in ${store.location}. Those who have`;
  throw new Failure("INVALID", `${problem}: ${oneLine(shown.join(", ") || "none", 600)}`);
}

export async function revoke(invocation: Invocation<RevokeFlags>): Promise<void> {
  const id = invocation.args[0]?.trim().toLowerCase();
  if (!id === !invocation.flags.user?.trim()) throw new Failure("INVALID", "Give either a client's id or --user");
  await using store = openStore(invocation);
  await requireSameKey(store);
  if (!id) {
    const { id, user, connections, sessions } = await personNamed(store, invocation);
    await cutOff(store, id);
    await record(store, [id], "revoke", `Cut off ${user}`);
    const ended = `${counted(connections.length, "client")} and ${counted(sessions, "browser session")}`;
    return log(
      `Cut off ${oneLine(user)}: ${ended}. They can sign in again unless the platform disables their account.`,
    );
  }
  const [client] = await selectClients<ClientRecord>(store, { id });
  const grants = (await liveGrants(store, {})).filter((grant) => grant.id === id || grant.clientId === id);
  const name = (client ?? grants[0]?.client)?.name;
  if (name === undefined) {
    throw new Failure(
      "INVALID",
      `There is no client "${oneLine(id)}" in ${store.location}: see ${commandLine("clients list")}`,
    );
  }
  await (client ? deleteClient : deleteGrant)(store, { id });
  await record(store, [client, ...grants].flatMap((each) => each?.owner ?? []), "revoke", `Revoked ${name} (${id})`);
  log(`Revoked ${id} and all its tokens.`);
}

export async function rotate(invocation: Invocation<{ now?: boolean }>): Promise<void> {
  await using store = openStore(invocation);
  if ((await selectSigningKeys(store)).length === 0) {
    throw new Failure("INVALID", `No token has been signed with ${store.location}: ${SAME_STORE}`);
  }
  await requireSameKey(store);
  const { now } = invocation.flags;
  const { id } = await rotateKey(store, systemClock, { dropEarlier: now });
  await record(store, [], "rotate key", `${id} signs from now on${now ? ", and earlier tokens are refused" : ""}`);
  log(`${id} signs from now on. Tokens of earlier keys ${now ? "are refused" : "last until they expire"}.`);
}
