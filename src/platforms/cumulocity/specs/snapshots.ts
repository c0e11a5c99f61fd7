import { existsSync } from "node:fs";
import { mkdir, readFile, rename, rm, stat, writeFile } from "node:fs/promises";
import { dirname, join } from "node:path";
import essentialsText from "../../../../openapi/essentials.yaml" with { type: "text" };
import publishedSources from "../../../../openapi/sources.json" with { type: "json" };
import { commandLine, exchange, Failure, messageOf } from "../../../core/mod.ts";
import { type ApiDocument, parseDocument } from "../../../catalog/mod.ts";

export const SPECS = ["release", "2026", "2025", "2024"] as const;

export interface SnapshotOptions {
  /** Set only when the user named a core snapshot. */
  spec?: string;
  /** `MC8YP_OPENAPI_DIR`: the only place looked in, and nothing is downloaded. */
  folder?: string;
  /** A build's own folder. When it holds a single core snapshot, that is the default. */
  embedded?: string;
  cache: string;
  /** Whether `loadSnapshots` may fetch what is missing. */
  download: boolean | (() => Promise<boolean>);
  /** Addresses by family and snapshot, in place of those in `openapi/sources.json`. */
  sources?: Record<string, Record<string, string>>;
}

export interface SnapshotStatus {
  /** One of `SPECS`, or `dtm`. */
  name: string;
  family: string;
  /** Where it is published. */
  url?: string;
  /** Whether a server with these options would use it. */
  selected: boolean;
  /** This and the rest are absent when it is not at hand. */
  origin?: Origin;
  path?: string;
  bytes?: number;
  /** In ISO 8601. */
  modified?: string;
}

type Origin = "folder" | "cache" | "embedded";

interface Snapshot {
  name: string;
  family: "core" | "dtm";
  version: string;
}

const DTM: Snapshot = { name: "dtm", family: "dtm", version: "release" };
const DTM_PREFIX = "/service/dtm";
const CORES: Snapshot[] = SPECS.map((name) => ({ name, family: "core", version: name }));
const SNAPSHOTS = [...CORES, DTM];

/** A first tool call waits for this download; `specs pull` can afford a slow line. */
const FIRST_USE_TIMEOUT_MS = 10_000;
const PULL_TIMEOUT_MS = 120_000;

/**
 * The core and DTM documents. One that cannot be had is replaced by its part of `essentials.yaml`, with a notice.
 * Throws `INVALID` when the snapshot named in `spec` cannot be had.
 */
export async function loadSnapshots(options: SnapshotOptions): Promise<{ documents: ApiDocument[]; notice?: string }> {
  const wanted = [selectedCore(options), DTM];
  const outcomes = await Promise.allSettled(wanted.map((snapshot) => obtain(snapshot, options)));
  const documents: ApiDocument[] = [];
  const missing: string[] = [];
  let essentials: ApiDocument | undefined;
  for (const [index, outcome] of outcomes.entries()) {
    const { family, name } = wanted[index]!;
    if (outcome.status === "fulfilled") {
      documents.push(outcome.value);
      continue;
    }
    if (family === "core" && options.spec !== undefined) {
      throw new Failure("INVALID", `Cannot use --spec ${name}: ${messageOf(outcome.reason)}. ${remedy(options)}`);
    }
    essentials ??= await parseDocument(new TextEncoder().encode(essentialsText), { source: "essentials.yaml", family });
    documents.push(partOf(essentials, family));
    missing.push(`${family}: ${messageOf(outcome.reason)}`);
  }
  if (missing.length === 0) return { documents };
  const notice = `Using mc8yp's own description of the everyday operations in place of the official OpenAPI ` +
    `documents (${missing.join("; ")}). Operations that it lacks can still be called. ${remedy(options)}.`;
  return { documents, notice };
}

/** Downloads snapshots into the cache: those named, or else all. Throws when one fails, keeping the others. */
export async function pullSnapshots(
  options: SnapshotOptions,
  names: readonly string[] = [],
): Promise<SnapshotStatus[]> {
  if (options.folder !== undefined) {
    throw new Failure("INVALID", "Cannot pull snapshots while MC8YP_OPENAPI_DIR is set: only that folder is used");
  }
  const wanted = names.length > 0 ? [...new Set(names.map((name) => named(name, SNAPSHOTS)))] : SNAPSHOTS;
  const outcomes = await Promise.allSettled(wanted.map(async (snapshot) => {
    const { bytes } = await download(snapshot, options, PULL_TIMEOUT_MS);
    await keep(snapshot, options, bytes);
  }));
  const errors = outcomes.flatMap((outcome, index) =>
    outcome.status === "rejected" ? { name: wanted[index]!.name, error: outcome.reason } : []
  );
  if (errors.length > 0) {
    const { error } = errors[0]!;
    const lines = errors.map(({ name, error }) => `Cannot pull "${name}": ${messageOf(error)}`);
    throw new Failure(error instanceof Failure ? error.code : "STORE", lines.join("\n"), { cause: error });
  }
  return (await listSnapshots(options)).filter(({ name }) => wanted.some((snapshot) => snapshot.name === name));
}

/** Every snapshot, and where it is at hand. */
export function listSnapshots(options: SnapshotOptions): Promise<SnapshotStatus[]> {
  const selected = [selectedCore(options), DTM];
  return Promise.all(SNAPSHOTS.map(async (snapshot) => {
    const { name, family } = snapshot;
    const status = { name, family, url: urlOf(snapshot, options), selected: selected.includes(snapshot) };
    const [copy] = copiesOf(snapshot, options);
    if (!copy) return status;
    const { size, mtime } = await stat(copy.path);
    return { ...status, ...copy, bytes: size, modified: mtime.toISOString() };
  }));
}

function named(name: string, choices: Snapshot[]): Snapshot {
  const found = choices.find((snapshot) => snapshot.name === name.trim().toLowerCase());
  if (found) return found;
  const known = choices.map((snapshot) => snapshot.name).join(", ");
  throw new Failure("INVALID", `Unknown snapshot ${JSON.stringify(name)}: choose from ${known}`);
}

function selectedCore({ spec, folder, embedded }: SnapshotOptions): Snapshot {
  if (spec !== undefined) return named(spec, CORES);
  const built = CORES.filter((core) => folder === undefined && embedded && existsSync(fileOf(core, embedded)));
  return built.length === 1 ? built[0]! : CORES[0]!;
}

function fileOf({ family, version }: Snapshot, folder: string): string {
  return join(folder, family, `${version}.json`);
}

function urlOf({ family, version }: Snapshot, options: SnapshotOptions): string | undefined {
  const sources: SnapshotOptions["sources"] = options.sources ?? publishedSources;
  return sources[family]?.[version];
}

/** The cache comes before a build's own copy, or `specs pull` would change nothing. */
function copiesOf(snapshot: Snapshot, options: SnapshotOptions): { origin: Origin; path: string }[] {
  const origins: Origin[] = options.folder === undefined ? ["cache", "embedded"] : ["folder"];
  return origins.flatMap((origin) => {
    const folder = options[origin];
    return folder !== undefined && existsSync(fileOf(snapshot, folder))
      ? { origin, path: fileOf(snapshot, folder) }
      : [];
  });
}

function remedy({ folder }: SnapshotOptions): string {
  return folder === undefined
    ? `The operator can fetch the official documents with \`${commandLine("specs pull")}\``
    : "The operator can add the file to MC8YP_OPENAPI_DIR, or unset that variable";
}

function parse({ family }: Snapshot, bytes: Uint8Array, source: string): Promise<ApiDocument> {
  return parseDocument(bytes, { source, family, prefix: family === "dtm" ? DTM_PREFIX : undefined });
}

async function obtain(snapshot: Snapshot, options: SnapshotOptions): Promise<ApiDocument> {
  let problem = options.folder === undefined ? "not downloaded" : `${fileOf(snapshot, options.folder)} is missing`;
  for (const { path } of copiesOf(snapshot, options)) {
    try {
      return await parse(snapshot, await readFile(path), path);
    } catch (error) {
      problem = messageOf(error);
    }
  }
  const mayDownload = () => typeof options.download === "boolean" ? options.download : options.download();
  if (options.folder !== undefined || !await mayDownload()) throw new Failure("INVALID", problem);
  const { document, bytes } = await download(snapshot, options, FIRST_USE_TIMEOUT_MS);
  // On a read-only disk the document still serves this process.
  await keep(snapshot, options, bytes).catch(() => {});
  return document;
}

async function download(
  snapshot: Snapshot,
  options: SnapshotOptions,
  timeoutMs: number,
): Promise<{ document: ApiDocument; bytes: Uint8Array }> {
  const source = urlOf(snapshot, options);
  if (source === undefined) throw new Failure("INVALID", "no address is known for it");
  const signal = AbortSignal.timeout(timeoutMs);
  let url = source;
  // No credential is sent, so following a redirect gives nothing away.
  for (let redirects = 0;; redirects++) {
    const { status, headers, body } = await exchange(url, { signal });
    if (status === 200) return { document: await parse(snapshot, body, source), bytes: body };
    const next = status >= 300 && status < 400 && headers.has("location") && URL.parse(headers.get("location")!, url);
    if (!next || next.protocol !== new URL(source).protocol || redirects === 5) {
      throw new Failure("NETWORK", `${source} answered ${status}`);
    }
    url = next.href;
  }
}

/** Writes beside the file and renames, so that another process never reads half of it. */
async function keep(snapshot: Snapshot, { cache }: SnapshotOptions, bytes: Uint8Array): Promise<void> {
  const path = fileOf(snapshot, cache);
  const partial = `${path}.${crypto.randomUUID()}.partial`;
  await mkdir(dirname(path), { recursive: true });
  try {
    await writeFile(partial, bytes);
    await rename(partial, path);
  } finally {
    await rm(partial, { force: true });
  }
}

function partOf({ spec }: ApiDocument, family: Snapshot["family"]): ApiDocument {
  const belongs = ([path]: [string, unknown]) => path.startsWith(`${DTM_PREFIX}/`) === (family === "dtm");
  return { family, spec: { ...spec, paths: Object.fromEntries(Object.entries(spec.paths as object).filter(belongs)) } };
}
