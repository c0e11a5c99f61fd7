import { commandLine, counted, exchange, Failure, messageOf, systemClock, VERSION } from "../../core/mod.ts";
import { withSingleSignOn } from "../../auth/sso/authorizer.ts";
import { createCatalog } from "../../catalog/mod.ts";
import { mayReadUnder } from "../../gate/mod.ts";
import type { Credential } from "../../platforms/mod.ts";
import { Runner } from "../../run/mod.ts";
import { SandboxPool } from "../../sandbox/mod.ts";
import { forgetLapsedResults, Store } from "../../store/mod.ts";
import { filesInFolder } from "../../app/files.ts";
import { limitsFrom } from "../../app/flags.ts";
import type { Invocation } from "../../app/invocation.ts";
import { LocalCallers, savedCredentials, usesKeyring } from "../../app/local_callers.ts";
import { exitCodeOf, print } from "../../core/terminal.ts";
import { chooseTarget, type Target } from "../../app/platforms.ts";
import { databaseUrlOf, openStore, operatorPolicy } from "../../app/app.ts";

interface Finding {
  /** A note is something to know, with which mc8yp still works. */
  status: "ok" | "note" | "FAILED";
  text: string;
  remedy?: string;
  exitCode?: number;
}

const ok = (text: string): Finding => ({ status: "ok", text });
const note = (text: string, remedy?: string): Finding => ({ status: "note", text, remedy });
const failed = (error: unknown, remedy?: string): Finding => {
  return { status: "FAILED", text: messageOf(error), remedy, exitCode: exitCodeOf(error) };
};

async function checkKeyring(invocation: Invocation, { platform, simulator }: Target): Promise<Finding> {
  if (simulator || platform.accounts.withoutKeyring) return ok("Not needed");
  try {
    return ok(`${counted((await savedCredentials(platform, usesKeyring(invocation))).length, "login")} saved`);
  } catch (error) {
    const remedy = "To save logins, unlock it; Linux needs a Secret Service, such as gnome-keyring";
    return note(messageOf(error), usesKeyring(invocation) ? remedy : undefined);
  }
}

async function findCredentials(invocation: Invocation, target: Target): Promise<[Finding, Credential[]]> {
  const callers = new LocalCallers(target, usesKeyring(invocation), systemClock);
  try {
    const credentials = await callers.credentials();
    if (credentials.length === 0) {
      const none = new Failure("AUTHENTICATION", `There are no credentials${target.url ? ` for ${target.url}` : ""}`);
      return [failed(none, callers.help), []];
    }
    const given = target.credential()?.url;
    const source = target.simulator ? "--demo" : "variables or flags";
    const sources = credentials.map(({ url }) => `${url} from ${url === given ? source : "the keyring"}`);
    return [ok(sources.join(", ")), credentials];
  } catch (error) {
    return [failed(error), []];
  }
}

function tenantFailure({ variables }: Invocation, error: unknown, url: string, withoutKeyring = false): Finding {
  if (exitCodeOf(error) === 3 && withoutKeyring) return failed(error, "Correct the variables or --header");
  if (exitCodeOf(error) === 3) {
    return failed(error, `Correct the variables, or save the login again with \`${commandLine("creds add")} ${url}\``);
  }
  // A certificate's error brings its own remedy.
  if (/certificate|CA file/.test(messageOf(error))) return failed(error);
  if (exitCodeOf(error) !== 2) return failed(error, "Check that this is the platform's address, and that it is up");
  const name = `${new URL(url).protocol.slice(0, -1)}_proxy`;
  // Named and not shown, since a proxy's address may hold a password.
  const proxy = [name.toUpperCase(), name, "ALL_PROXY", "all_proxy"].find((each) => variables[each]);
  const route = proxy
    ? `and the proxy in ${proxy}; list the host in NO_PROXY to go without it`
    : `and the network; behind a proxy, set ${name.toUpperCase()}`;
  return failed(error, `Check the address ${route}`);
}

async function checkTenant(
  invocation: Invocation,
  { platform }: Target,
  url: string,
  credential?: Credential,
): Promise<Finding> {
  await using store = credential?.signOn ? openStore(invocation) : undefined;
  const { accounts } = store ? withSingleSignOn(platform, { store, clock: systemClock }) : platform;
  try {
    if (!credential || accounts.cannotIdentify) {
      await exchange(url, { method: "HEAD" });
      return note(`${url} answers, and no login was tried`, accounts.cannotIdentify);
    }
    const mayRead = mayReadUnder(platform, operatorPolicy(invocation));
    const { user, tenantId, may } = await accounts.identify(credential, accounts.authorizer(credential), mayRead);
    const accepted = `${url} accepts ${user}${tenantId && ` of ${tenantId}`}`;
    return may.low ? ok(accepted) : note(`${accepted}, who may read nothing`, "Ask its administrator for a role");
  } catch (error) {
    if (accounts.identifiesByTrial && error instanceof Failure && error.code === "INVALID") {
      return note(`${url} answers, but the credential could not be checked`, error.message);
    }
    return tenantFailure(invocation, error, url, accounts.withoutKeyring);
  }
}

async function checkSnapshots({ platform }: Target): Promise<Finding> {
  try {
    const { catalog, notice } = await platform.catalog();
    return notice ? note(notice) : ok(`Loaded ${catalog.documents.map(({ family }) => family).join(", ")}`);
  } catch (error) {
    return failed(error);
  }
}

async function checkStore(invocation: Invocation): Promise<Finding> {
  try {
    await using store = openStore(invocation);
    // A write that loses nothing.
    await forgetLapsedResults(store);
    return ok(`${store.location} can be written`);
  } catch (error) {
    const remedy = databaseUrlOf(invocation)
      ? "Check the database's address and password, and that it is running"
      : "Set MC8YP_HOME to a folder that you can write to, or move a damaged mc8yp.db out of it";
    return failed(error, `${remedy}. Without the store, no write is sent`);
  }
}

async function checkSandbox(invocation: Invocation, { platform }: Target): Promise<Finding> {
  const { flags, installation: { launch } } = invocation;
  const limits = limitsFrom(flags);
  const pool = new SandboxPool({ launch, maxRunBytes: limits.runBytes, maxTotalBytes: Infinity, isShared: false });
  // Its own store and no documents, so that it fails for no other check's reason.
  await using store = new Store({});
  const catalog = () => Promise.resolve({ catalog: createCatalog([], { client: platform.client }) });
  const runner = new Runner({
    platform: { ...platform, catalog },
    store,
    pool,
    limits,
    filesOf: filesInFolder(invocation),
    sinks: [],
    clock: systemClock,
  });
  const connection = { policy: operatorPolicy(invocation), client: "doctor", callers: () => Promise.resolve([]) };
  const outcome = await runner.query(connection, { code: "[6 * 7, typeof Deno, typeof fetch].join()" });
  await runner.close();
  const json = outcome.kind === "value" && outcome.value.json;
  if (json === '"42,undefined,undefined"') return ok("A script ran, with no access to the runtime or the network");
  const remedy = `Check the limit flags, and that this user may start ${launch.command}; else install mc8yp again`;
  return failed(outcome.kind === "failed" ? outcome.failure : `A test script gave ${json}`, remedy);
}

/** Exits with the code of the first failure. */
export async function doctor(invocation: Invocation): Promise<number> {
  operatorPolicy(invocation);
  let exitCode = 0;
  function report(topic: string, { status, text, remedy, exitCode: own = 0 }: Finding): void {
    const lines = [text, remedy ?? []].flat().join("\n").replaceAll("\n", `\n${" ".repeat(21)}`);
    print(`${status.padEnd(8)}${topic.padEnd(13)}${lines}`);
    exitCode ||= own;
  }

  const target = await chooseTarget(invocation, () => Promise.resolve(false));
  await using _simulator = target.simulator;
  print(`mc8yp ${VERSION} on Deno ${Deno.version.deno} (${Deno.build.target})`);
  const [found, credentials] = await findCredentials(invocation, target);
  report("credentials", found);
  const tenants = credentials.map((credential) => checkTenant(invocation, target, credential.url, credential));
  if (tenants.length === 0 && target.url) tenants.push(checkTenant(invocation, target, target.url));
  if (tenants.length === 0) report("tenant", note("None is known"));
  for (const tenant of tenants) report("tenant", await tenant);
  report("keyring", await checkKeyring(invocation, target));
  report("snapshots", await checkSnapshots(target));
  report("store", await checkStore(invocation));
  report("sandbox", await checkSandbox(invocation, target));
  return exitCode;
}
