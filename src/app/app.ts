import { totalmem } from "node:os";
import process from "node:process";
import { type Clock, commandLine, Failure, isLoopback, messageOf, systemClock } from "../core/mod.ts";
import { type AuditSink, settleOutcomes } from "../audit/mod.ts";
import { withSingleSignOn } from "../auth/sso/authorizer.ts";
import type { SsoClient } from "../auth/sso/provider.ts";
import { isReadOnly, isService, parsePolicy, type Policy, summarizeWrites } from "../gate/mod.ts";
import { notifier } from "../plans/mod.ts";
import { type Connection, Runner } from "../run/mod.ts";
import { SandboxPool } from "../sandbox/mod.ts";
import { closeLapsedPlans, forgetLapsedAccess, forgetLapsedResults, forgetOldRecords } from "../store/mod.ts";
import { forgetLapsedFiles, retentionDays, setRetention, Store } from "../store/mod.ts";
import { filesInFolder, filesInStore } from "./files.ts";
import { limitsFrom, policySettingsFrom } from "./flags.ts";
import { homeFolder } from "./installation.ts";
import type { Invocation } from "./invocation.ts";
import { LocalCallers, usesKeyring } from "./local_callers.ts";
import { log } from "../core/terminal.ts";
import { chooseTarget, type Target } from "./platforms.ts";

const TIDY_EVERY_MS = 10 * 60_000;
const MB = 2 ** 20;

/** The parts that run scripts and plans, wired from the flags. */
export interface App extends AsyncDisposable {
  target: Target;
  policy: Policy;
  clock: Clock;
  runner: Runner;
  /** With this machine's own credentials. */
  localConnection(client: string, own?: Partial<Connection>): Connection;
}

export interface AppOptions {
  /** A server tidies the store. */
  isServer?: boolean;
  /** It serves many people, and not only the one who started it. */
  isShared?: boolean;
  /** Each principal has files of their own, in the store. Otherwise there is one folder. */
  storesFiles?: boolean;
  store?: Store;
  sinks?: AuditSink[];
  ssoClient?: SsoClient;
  /** Told of failures in the background. */
  warn?(message: string): void;
}

export const databaseUrlOf = ({ flags, variables }: Invocation): string | undefined =>
  (flags.database ?? variables.MC8YP_DATABASE_URL)?.trim() || undefined;

export function openStore(invocation: Invocation, say = log): Store {
  const { variables } = invocation;
  const databaseUrl = databaseUrlOf(invocation);
  if (databaseUrl && !/^postgres(ql)?:\/\//i.test(databaseUrl)) {
    const message = "Cannot use --database: it must begin with postgres://. For SQLite, set MC8YP_HOME to a folder";
    throw new Failure("INVALID", message);
  }
  return new Store({
    home: homeFolder(variables),
    databaseUrl,
    say,
    secret: variables.MC8YP_SECRET_KEY?.trim() || undefined,
    oldSecret: variables.MC8YP_OLD_SECRET_KEY?.trim() || undefined,
  });
}

export const operatorPolicy = ({ flags }: Invocation): Policy => parsePolicy("the operator", policySettingsFrom(flags));

async function keepRecordsFor(store: Store, days: number, warn: (message: string) => void): Promise<void> {
  await setRetention(store, days);
  const kept = await retentionDays(store);
  if (kept > Math.ceil(days)) {
    warn(`This store keeps its records for ${kept} days. To shorten that: ${commandLine(`audit --keep-days ${days}`)}`);
  }
}

export async function openApp(invocation: Invocation, options: AppOptions = {}): Promise<App> {
  const { flags, installation } = invocation;
  const { isServer = false, store = openStore(invocation), sinks = [], warn = log } = options;
  const policy = operatorPolicy(invocation);
  const limits = limitsFrom(flags);
  const filesOf = options.storesFiles ? filesInStore(invocation, store) : filesInFolder(invocation);
  const machineBytes = Math.min(totalmem() / 2, process.constrainedMemory?.() || Infinity);
  const maxTotalBytes = flags.maxMemoryMb ? flags.maxMemoryMb * MB : Math.min(2048 * MB, machineBytes);
  const pool = new SandboxPool({
    launch: installation.launch,
    maxRunBytes: limits.runBytes,
    maxTotalBytes,
    isShared: options.isShared ?? false,
  });

  const isReal = (url: string): boolean => !isLoopback(new URL(url));
  const chosen: Target = await chooseTarget(
    invocation,
    async () => target.url ? isReal(target.url) : (await callers.list()).some(({ principal }) => isReal(principal.url)),
  );
  const keeper = { store, clock: systemClock, client: options.ssoClient };
  const target: Target = { ...chosen, platform: withSingleSignOn(chosen.platform, keeper) };
  const callers = new LocalCallers(target, usesKeyring(invocation), systemClock);
  // What the operator named must be usable before anything is served.
  if (flags.spec || flags.openapi) await target.platform.catalog();
  const address = (flags.notify ?? invocation.variables.MC8YP_NOTIFY)?.trim();
  const hook = address ? notifier(address, store, warn) : undefined;
  const runner = new Runner({
    platform: target.platform,
    store,
    pool,
    limits,
    filesOf,
    sinks: hook ? [...sinks, hook] : sinks,
    clock: systemClock,
  });
  let unsavedDays = flags.auditDays;
  async function saveRetention(): Promise<void> {
    if (unsavedDays) await keepRecordsFor(store, unsavedDays, warn);
    unsavedDays = undefined;
  }
  const report = (error: unknown): void => warn(messageOf(error));
  // A server does so when it tidies or ends, since its start must not wait for an upgrade of the store.
  if (!isServer) await saveRetention().catch(report);

  const closing = new AbortController();
  const chores: ((store: Store, signal: AbortSignal) => Promise<void>)[] = [
    forgetOldRecords,
    settleOutcomes,
    forgetLapsedResults,
    forgetLapsedFiles,
    forgetLapsedAccess,
    closeLapsedPlans,
  ];
  // A store that was down at the start must learn how long to keep its records before any is erased.
  const tidy = () =>
    saveRetention().then(() => Promise.all(chores.map((chore) => chore(store, closing.signal)))).catch(report);
  const timers = isServer ? [setTimeout(tidy, 2000), setInterval(tidy, TIDY_EVERY_MS)] : [];

  return {
    target,
    policy,
    clock: systemClock,
    runner,
    localConnection: (client, own) => ({
      policy,
      client,
      callers: () => callers.list(),
      confirm: (caller) => callers.confirm(caller, store),
      credentialHelp: () => callers.help,
      ...own,
    }),
    async [Symbol.asyncDispose]() {
      for (const timer of timers) clearTimeout(timer);
      closing.abort();
      await runner.close();
      if (isServer) await saveRetention().catch(report);
      await hook?.[Symbol.asyncDispose]();
      await Promise.all([store.close(), target.simulator?.[Symbol.asyncDispose]()]);
    },
  };
}

/** What a server says as it starts. The documents load meanwhile. */
export function announce(
  { policy, target: { platform } }: App,
  say: (message: string) => void = log,
  describeWrites: (policy: Policy) => string = summarizeWrites,
): void {
  // Nothing lifts the operator's read-only, so it needs no qualifying.
  say((isReadOnly(policy) ? summarizeWrites : describeWrites)(policy));
  const services = policy.layers.flatMap((layer) => layer.disabled).filter((name) => isService(platform, name));
  if (services.length) say(`Disabled as the names of services or documents: ${services.join(", ")}.`);
  const load = () => platform.catalog().then(({ notice }) => notice && say(notice), (error) => say(messageOf(error)));
  // After a moment, so that a client which is already waiting gets its first answer before the parsing.
  setTimeout(load, 20);
}

let interrupted: Promise<void> | undefined;

/** Resolves when the process is asked to end. Asking again ends it at once. */
export function interruption(): Promise<void> {
  return interrupted ??= new Promise((resolve) => {
    let firstAt: number | undefined;
    for (const signal of ["SIGINT", "SIGTERM", "SIGHUP"]) {
      process.on(signal, () => {
        // A signal to the whole group arrives twice: directly, and passed on by the launcher.
        if (Date.now() - (firstAt ??= Date.now()) > 1000) Deno.exit(1);
        resolve();
      });
    }
  });
}
