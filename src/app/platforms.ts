import { join } from "node:path";
import { Failure, oneLine } from "../core/mod.ts";
import type { SnapshotOptions } from "../platforms/cumulocity/specs/snapshots.ts";
import type { Credential, DocumentFile, Platform } from "../platforms/mod.ts";
import { onLastPort } from "./demo_port.ts";
import type { Flags } from "./flags.ts";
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
  const cache = join(homeFolder(variables), "openapi");
  return { spec: flags.spec, folder, embedded: installation.embedded, cache, download: false };
}

interface Choice {
  invocation: Invocation;
  files: DocumentFile[];
  hasRealTenant(): Promise<boolean>;
}

interface Adapter {
  load(choice: Choice): Promise<Platform>;
  /** Starts the simulated platform of `--demo`. */
  simulate?(flags: Flags, port?: number): Promise<{ simulator: AsyncDisposable; credential: Credential }>;
  /** The flags that mean nothing for this platform. */
  refuses: ("header" | "spec")[];
}

const ADAPTERS: Record<string, Adapter> = {
  cumulocity: {
    refuses: ["header"],
    async load({ invocation, files, hasRealTenant }) {
      const { cumulocityPlatform } = await import("../platforms/cumulocity/mod.ts");
      const snapshots = { ...snapshotOptions(invocation), download: hasRealTenant };
      const { C8Y_BOOTSTRAP_USER, APPLICATION_KEY, C8Y_APPLICATION_KEY } = invocation.variables;
      const options = {
        snapshots,
        applicationKey: (C8Y_BOOTSTRAP_USER ? APPLICATION_KEY : C8Y_APPLICATION_KEY)?.trim(),
      };
      if (files.length === 0) return cumulocityPlatform(options);
      const { withAddedDocuments } = await import("../platforms/openapi/added_documents.ts");
      return withAddedDocuments(files, (extraDocuments) => cumulocityPlatform({ ...options, extraDocuments }));
    },
    async simulate({ demoDevices }, port) {
      const { DEMO_TENANT, startTenant } = await import("../simulator/mod.ts");
      const simulator = await startTenant({ ...DEMO_TENANT, devices: demoDevices, port });
      const { url, tenantId, accounts: { admin } } = simulator;
      return { simulator, credential: { url, tenantId, ...admin } };
    },
  },
  dc3: {
    refuses: ["header", "spec"],
    async load({ invocation: { flags }, files }) {
      const documents = flags.demo && files.length === 0 ? (await import("../simulator/mod.ts")).dc3Documents() : files;
      return (await import("../platforms/dc3/mod.ts")).dc3Platform(documents);
    },
    async simulate(_flags, port) {
      const simulator = (await import("../simulator/mod.ts")).startDc3({ recordRequests: false, port });
      const { url, tenantId, plant: { accounts: { admin: { user, password } } } } = simulator;
      return { simulator, credential: { url, tenantId, user, password } };
    },
  },
  openapi: {
    refuses: ["spec"],
    async load({ invocation: { flags: { url, header }, variables }, files }) {
      if (!url || files.length === 0) {
        throw new Failure("INVALID", "--platform openapi needs --url (the API's address) and --openapi (its document)");
      }
      return (await import("../platforms/openapi/mod.ts")).openApiPlatform(files, { url, headers: header, variables });
    },
  },
};

function adapterFor(flags: Flags): Adapter {
  const name = flags.platform;
  if (!Object.hasOwn(ADAPTERS, name)) {
    throw new Failure("INVALID", `There is no platform "${oneLine(name)}": choose ${Object.keys(ADAPTERS).join(", ")}`);
  }
  const adapter = ADAPTERS[name]!;
  const refused = flags.demo && !adapter.simulate ? "demo" : adapter.refuses.find((flag) => flags[flag]);
  if (refused) throw new Failure("INVALID", `Cannot use --${refused} with --platform ${name}`);
  if (flags.demoDevices && name !== "cumulocity") {
    throw new Failure("INVALID", `Cannot use --demo-devices with --platform ${name}`);
  }
  return adapter;
}

async function documentsFor({ flags, variables }: Invocation): Promise<DocumentFile[]> {
  const { openapi, overlay, url, header } = flags;
  if (overlay && !openapi) throw new Failure("INVALID", "Cannot use --overlay without a document from --openapi");
  if (!openapi) return [];
  const { readDocumentFiles } = await import("../platforms/shared/documents/read.ts");
  const credential = async () => (await import("../platforms/openapi/credentials.ts")).plainHeaders(header, variables);
  return readDocumentFiles(openapi, { overlays: overlay, url, credential });
}

/** `hasRealTenant` decides whether the official documents are downloaded when they are missing. */
export async function chooseTarget(invocation: Invocation, hasRealTenant: () => Promise<boolean>): Promise<Target> {
  const { flags, variables } = invocation;
  const adapter = adapterFor(flags);
  const platform = await adapter.load({ invocation, files: await documentsFor(invocation), hasRealTenant });
  const { accounts } = platform;
  if (flags.demo) {
    const start = (port?: number) => adapter.simulate!(flags, port);
    const { simulator, credential } = await ("oauth" in flags ? onLastPort(homeFolder(variables), start) : start());
    return { platform, url: credential.url, credential: () => credential, simulator };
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
