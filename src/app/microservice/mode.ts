import { Failure, log, messageOf, normalizeUrl, oneLine, print } from "../../core/mod.ts";
import { microserviceAuthenticator } from "./sign_in.ts";
import { microserviceAudit } from "./audit.ts";
import { type AuditSink } from "../../audit/mod.ts";
import { summarizeWrites } from "../../gate/mod.ts";
import { proxiedSite } from "./site.ts";
import { SERVICE_NAME } from "../../platforms/cumulocity/microservice/manifest.ts";
import { Subscriptions } from "../../platforms/cumulocity/microservice/subscriptions.ts";
import { Store, trimMemoryStore } from "../../store/mod.ts";
import { limitsFrom } from "../flags.ts";
import type { Invocation } from "../invocation.ts";
import type { ServeFlags, ServeMode } from "../serve_mode.ts";
import { databaseUrlOf, openStore } from "../app.ts";

const MB = 2 ** 20;
/** What the platform gives a service whose manifest names no limit. */
const DEFAULT_MEMORY_LIMIT = "512M";
const LEAST_MEMORY_BYTES = 256e6;
const MAX_STORE_BYTES = 32 * MB;
const MAX_RESULT_BYTES = 48 * MB;

/** Sizes as Kubernetes writes them: `M` is a million bytes, and `Mi` 2 to the 20th. */
function memoryLimitBytes(text: string): number {
  const [, amount, unit = "", binary] = /^(\d+(?:\.\d+)?) ?(?:([kmgt])(i)?)?b?$/i.exec(text) ?? [];
  const bytes = Number(amount) * (binary ? 1024 : 1000) ** (unit ? "kmgt".indexOf(unit.toLowerCase()) + 1 : 0);
  if (bytes >= LEAST_MEMORY_BYTES) return bytes;
  throw new Failure("INVALID", `Cannot use MEMORY_LIMIT "${oneLine(text)}": it must be a size of 256M or more`);
}

/** The platform restarts a container that passes its limit, and the watchdog sees growth only after the fact. */
function memoryFlags({ flags }: Invocation, limitBytes: number): Record<string, number> {
  const { runBytes, responseBytes } = limitsFrom(flags);
  const atMost = (givenBytes: number, share: number): number =>
    Math.floor(Math.min(givenBytes, limitBytes * share) / MB);
  return {
    maxMemoryMb: atMost((flags.maxMemoryMb ?? Infinity) * MB, 0.8),
    maxRunMemoryMb: atMost(runBytes, 0.3),
    maxResponseMb: Math.min(responseBytes / MB, atMost(Infinity, 0.07)),
  };
}

function storeFor(invocation: Invocation, limitBytes: number): Store {
  if (!databaseUrlOf(invocation)) return new Store({ maxResultBytes: Math.min(MAX_RESULT_BYTES, limitBytes / 20) });
  if (invocation.variables.MC8YP_SECRET_KEY?.trim()) return openStore(invocation);
  const message = "Cannot use a database without MC8YP_SECRET_KEY: a key on disk would not last a restart";
  throw new Failure("INVALID", message);
}

function trimming(store: Store, maxBytes: number): AuditSink {
  let running: Promise<void> | undefined;
  return {
    onCall() {
      running ??= trimMemoryStore(store, maxBytes).catch((error) => log(messageOf(error)))
        .finally(() => running = undefined);
    },
  };
}

/** Serves every tenant that subscribes, from behind Cumulocity's proxy. */
export function microserviceMode(invocation: Invocation<ServeFlags>): ServeMode {
  const { flags, variables } = invocation;
  const refused = [
    flags.oauth && "--oauth",
    flags.ssoIssuer && "--sso-issuer",
    flags.demo && "--demo",
    flags.publicUrl && "--public-url",
    flags.platform !== "cumulocity" && "--platform",
  ].find(Boolean);
  if (refused) throw new Failure("INVALID", `Cannot use ${refused} in a microservice (C8Y_BOOTSTRAP_USER is set)`);
  const required = (name: string): string => {
    const value = variables[name]?.trim();
    if (value) return value;
    throw new Failure("INVALID", `Cannot run as a microservice: C8Y_BOOTSTRAP_USER is set, so set ${name} too`);
  };

  const bootstrap = {
    url: normalizeUrl(flags.url ?? required("C8Y_BASEURL")),
    tenantId: required("C8Y_BOOTSTRAP_TENANT"),
    user: required("C8Y_BOOTSTRAP_USER"),
    password: required("C8Y_BOOTSTRAP_PASSWORD"),
  };
  const applicationName = variables.APPLICATION_NAME?.trim() || SERVICE_NAME;
  const subscriptions = new Subscriptions(bootstrap, applicationName);
  const limitBytes = memoryLimitBytes(variables.MEMORY_LIMIT?.trim() || DEFAULT_MEMORY_LIMIT);
  const memory = memoryFlags(invocation, limitBytes);
  const store = storeFor(invocation, limitBytes);
  const sinks = [microserviceAudit(subscriptions, print)];
  if (!store.isLasting) sinks.push(trimming(store, Math.min(MAX_STORE_BYTES, limitBytes / 32)));

  return {
    invocation: {
      ...invocation,
      flags: { ...flags, ...memory, url: bootstrap.url },
      variables: { ...variables, HOST: variables.HOST?.trim() || "0.0.0.0", MC8YP_KEYRING: "off" },
    },
    app: { store, sinks },
    isLogShared: true,
    describeWrites: (operator) =>
      `${summarizeWrites(operator)} That is the default: a tenant's settings or a connection can enable more.`,
    open(deps) {
      const { url, say } = deps;
      const authenticator = microserviceAuthenticator(deps, subscriptions);
      say(`Running as the microservice ${applicationName} in ${memory.maxMemoryMb} MB.`);
      if (!store.isLasting) say("There is no database, so a restart drops pending plans and the data for undo.");
      return { authenticator, site: proxiedSite(url, applicationName, authenticator.domainOf) };
    },
  };
}
