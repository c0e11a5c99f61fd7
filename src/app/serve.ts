import { Failure, isLoopback, messageOf, normalizeUrl, oneLine, systemClock, within } from "../core/mod.ts";
import { platformAuthenticator, Verifier } from "../auth/mod.ts";
import { requireBearerTokens } from "../auth/sso/authorizer.ts";
import { mayReadUnder, summarizeWrites } from "../gate/mod.ts";
import { CALLBACK_PATH, createRoutes, directSite, Metrics, RateLimit } from "../http/mod.ts";
import { requireSameKey } from "../store/mod.ts";
import type { Invocation } from "./invocation.ts";
import { ServerLog } from "./server_log.ts";
import { browserFlowFor } from "./single_sign_on.ts";
import { hostOf, type ServeFlags, type ServeMode } from "./serve_mode.ts";
import { announce, databaseUrlOf, interruption, openApp, openStore } from "./app.ts";

/** Under the 30 seconds after which container platforms kill. */
const DRAIN_MS = 20_000;
const DEFAULT_CALLS_PER_MINUTE = 1200;

async function modeOf(invocation: Invocation<ServeFlags>): Promise<ServeMode> {
  if (invocation.variables.C8Y_BOOTSTRAP_USER) {
    return (await import("./microservice/mode.ts")).microserviceMode(invocation);
  }
  if (invocation.flags.twoPerson && !invocation.flags.approverRole?.trim()) {
    throw new Failure("INVALID", "Cannot use --two-person without --approver-role: nobody could approve");
  }
  if (invocation.flags.oauth) return (await import("./serve_oauth.ts")).oauthMode(invocation);
  return {
    invocation,
    describeWrites: (operator) =>
      operator.allowWrites
        ? summarizeWrites(operator)
        : `${summarizeWrites(operator)} That is the default: a connection can enable medium-risk writes for itself.`,
    open: (deps) => ({ site: deps.site, authenticator: platformAuthenticator(deps, deps.demoCredential) }),
  };
}

/** A server that only this machine can reach has no other callers to be fair to. */
function rateLimitFor(host: string, flags: ServeFlags): RateLimit | undefined {
  const isPrivate = isLoopback(host) && !flags.oauth && !flags.publicUrl && !flags.allowedHost;
  const callsPerMinute = flags.rateLimit ?? (isPrivate ? 0 : DEFAULT_CALLS_PER_MINUTE);
  return callsPerMinute ? new RateLimit(callsPerMinute) : undefined;
}

export async function serve(given: Invocation<ServeFlags>): Promise<void> {
  const mode = await modeOf(given);
  const { invocation } = mode;
  const { flags, variables } = invocation;
  const host = hostOf(invocation);
  const port = (flags.port ?? (variables.PORT || variables.SERVER_PORT))?.trim() || "3000";
  if (!/^\d+$/.test(port) || Number(port) > 65535) {
    throw new Failure("INVALID", `Cannot listen on "${oneLine(port)}": it is not a port`);
  }

  const singleSignOn = await browserFlowFor(invocation, systemClock);

  await using log = new ServerLog();
  const metrics = new Metrics();
  // A mode with sinks of its own logs its calls itself.
  const sinks = [...mode.app?.sinks ?? [log], metrics];
  await using app = await openApp(invocation, {
    ...mode.app,
    store: mode.app?.store ?? openStore(invocation, log.info),
    sinks,
    isServer: true,
    isShared: true,
    storesFiles: true,
    ssoClient: singleSignOn?.client,
    warn: log.error,
  });
  const { runner, policy, clock, target: { platform, url, simulator, credential } } = app;
  if (!url) {
    throw new Failure("INVALID", `Cannot serve without the address of ${platform.title}: give --url, or try --demo`);
  }
  const { cannotIdentify } = platform.accounts;
  if (cannotIdentify) {
    throw new Failure("INVALID", `Cannot serve, since callers could not be checked: ${cannotIdentify}`);
  }
  if (singleSignOn) requireBearerTokens(platform, url);
  const publicUrl = flags.publicUrl && normalizeUrl(flags.publicUrl).replace(/\/mcp$/, "");
  const site = directSite({ host, publicUrl, allowedHosts: flags.allowedHost ?? [] });
  const verifier = new Verifier(platform, clock, flags.oauth ? mayReadUnder(platform, policy) : undefined);
  const auth = { platform, url, policy, store: runner.deps.store, clock, verifier };
  const approverRole = flags.approverRole?.trim();
  const serving = {
    ...auth,
    approverRole,
    site,
    singleSignOn,
    demoCredential: simulator && credential(),
    say: log.info,
  };
  const opened = mode.open(serving);
  const routes = createRoutes(
    { ...serving, runner, metrics, tools: flags.tools, rateLimit: rateLimitFor(host, flags), ...opened },
    // A message can quote what a caller sent.
    (error) => log.error(`Internal error: ${mode.isLogShared ? error.name : error.message}`),
  );

  // An upgrade of the store can take minutes. A probe that got no answer would restart it, and it would begin again.
  const ready = Promise.withResolvers<void>();
  let handle: Deno.ServeHandler = async (request, info) => {
    if (new URL(request.url).pathname !== "/health") await ready.promise;
    return routes.fetch(request, info);
  };
  const server = listen(host, Number(port), (request, info) => handle(request, info));
  if (flags.oauth || databaseUrlOf(invocation)) await requireSameKey(runner.deps.store);
  handle = routes.fetch;
  ready.resolve();
  runner.deps.executor.pickUp(url, (principal) => opened.authenticator.policyFor?.(principal) ?? policy);

  const interrupted = interruption();
  log.info(`Serving ${url} at http://${host.includes(":") ? `[${host}]` : host}:${server.addr.port}/mcp`);
  if (platform.accounts.whenServing) log.info(platform.accounts.whenServing);
  if (singleSignOn) {
    const callback = `${publicUrl || `http://${host}:${server.addr.port}`}${CALLBACK_PATH}`;
    const say = () => log.info(`Single sign-on is on. The provider must allow the redirect ${callback}`);
    singleSignOn.provider().then(say, (error) => log.error(messageOf(error)));
  }
  announce(app, log.info, mode.describeWrites);
  await interrupted;
  const closed = server.shutdown();
  await runner.close(DRAIN_MS);
  await within(2000, closed);
}

function listen(hostname: string, port: number, handler: Deno.ServeHandler): Deno.HttpServer<Deno.NetAddr> {
  try {
    return Deno.serve({ hostname, port, onListen() {} }, handler);
  } catch (error) {
    throw new Failure("NETWORK", `Cannot listen on ${hostname}:${port}: ${messageOf(error)}`);
  }
}
