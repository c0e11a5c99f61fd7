import { basename, extname, join } from "node:path";
import { Failure, messageOf, oneLine } from "../api/mod.ts";
import { type ApiDocument, parseDocument } from "../catalog/mod.ts";
import type { SnapshotOptions } from "../platforms/cumulocity/snapshots.ts";
import type { Credential, Platform } from "../platforms/mod.ts";
import { homeFolder } from "./installation.ts";
import type { Invocation } from "./invocation.ts";

export interface Target {
  platform: Platform;
  /** The address from a flag or a variable. */
  url?: string;
  /** The credential from flags or variables, for stdio and the terminal. Throws when they hold half of one. */
  credential(): Credential | undefined;
  /** With `--demo`. */
  simulator?: AsyncDisposable;
}

export function snapshotOptions({ flags, variables, installation }: Invocation): SnapshotOptions {
  const folder = variables.MC8YP_OPENAPI_DIR?.trim() || undefined;
  return {
    spec: flags.spec,
    folder,
    embedded: installation.embedded,
    cache: join(homeFolder(variables), "openapi"),
    download: false,
  };
}

async function readDocument(path: string): Promise<ApiDocument> {
  const bytes = await Deno.readFile(path).catch((error) => {
    throw new Failure("INVALID", `Cannot read --openapi ${oneLine(path)}: ${messageOf(error)}`);
  });
  return parseDocument(bytes, { source: path, family: basename(path, extname(path)).toLowerCase() });
}

/** `hasRealTenant` decides whether the official documents are downloaded when they are missing. */
export async function chooseTarget(invocation: Invocation, hasRealTenant: () => Promise<boolean>): Promise<Target> {
  const { flags, variables } = invocation;
  if (flags.platform !== "cumulocity") {
    throw new Failure("INVALID", `There is no platform "${oneLine(flags.platform)}"`);
  }
  const platform = (await import("../platforms/cumulocity/mod.ts")).cumulocityPlatform({
    snapshots: { ...snapshotOptions(invocation), download: hasRealTenant },
    extraDocuments: () => Promise.all((flags.openapi ?? []).map(readDocument)),
  });
  const { accounts } = platform;
  if (flags.demo) {
    const simulator = await (await import("../demo/mod.ts")).startTenant({ recordRequests: false });
    const { url, tenantId, accounts: { admin } } = simulator;
    return { platform, url, credential: () => ({ url, tenantId, ...admin }), simulator };
  }
  const named = accounts.urlFrom(variables);
  const url = flags.url ? accounts.normalizeUrl(flags.url) : named;
  // The variables' credential belongs to the variables' address, and goes to no other.
  return {
    platform,
    url,
    credential: () => url && (named ?? url) === url ? accounts.fromEnvironment(variables, url) : undefined,
  };
}
