/** Finds the OpenAPI documents that the tenant's microservices declare in their manifests. */

import {
  type ApiRequest,
  isObject,
  type JsonObject,
  messageOf,
  outlineOf,
  PlatformError,
  responseJson,
  responseText,
  type Send,
} from "../../api/mod.ts";
import type { ApiDocument } from "../../catalog/types.ts";
import { pager } from "./paging.ts";
import { listAt, textAt, valueAt } from "./routes.ts";

/** Manifests are large, and proxies have cut long lists off. */
const PAGE_SIZE = 50;
const MAX_PAGES = 40;
const MAX_DOCUMENTS = 200;
const MAX_DOCUMENT_BYTES = 8 * 2 ** 20;
const PARALLEL_DOWNLOADS = 4;

interface Source {
  contextPath: string;
  aliases: string[];
  /** As the manifest has it. */
  path: string;
}

async function* microservices(send: Send): AsyncGenerator<unknown> {
  // Without the tenant's id, the list is only longer.
  const tenant = await send({ path: "/tenant/currentTenant" }).then(responseJson, () => undefined);
  const tenantId = textAt(tenant, "name");
  const query: ApiRequest["query"] = [["type", "MICROSERVICE"], ["pageSize", String(PAGE_SIZE)]];
  if (tenantId) query.push(["tenant", tenantId]);
  const walk = pager({ method: "GET", path: "/application/applications", query, headers: {} }, undefined);
  try {
    let request = walk.first as ApiRequest | undefined;
    for (let pages = 0; request; pages++) {
      if (pages === MAX_PAGES) throw new Error(`there are more than ${MAX_PAGES * PAGE_SIZE}`);
      const response = await send(request);
      const page = responseJson(response);
      request = walk.turn({ request, headers: response.headers, outline: outlineOf(page) }).next as typeof request;
      yield* listAt(page, "applications") ?? [];
    }
  } catch (error) {
    // Listing applications takes a role, while everyone may see what the tenant subscribes to.
    const subscribed = listAt(tenant, "applications", "references");
    if (!(error instanceof PlatformError && error.status === 403 && subscribed)) throw error;
    yield* subscribed.map((reference) => valueAt(reference, "application"));
  }
}

function sourcesOf(application: unknown, skipped: ReadonlySet<string>): Source[] {
  const name = textAt(application, "name");
  const contextPath = textAt(application, "contextPath") ?? textAt(application, "manifest", "contextPath") ?? name;
  const isUsable = (text = "") => /^\w[\w.~-]*$/.test(text) && !skipped.has(text.toLowerCase());
  if (!contextPath || !isUsable(contextPath) || skipped.has(name?.toLowerCase() ?? "")) return [];
  const aliases = name && name !== contextPath && isUsable(name) ? [name] : [];
  const declared = [valueAt(application, "manifest", "openApiSpec")].flat();
  return declared.flatMap((entry) => textAt(entry) || textAt(entry, "path") || [])
    .map((path) => ({ contextPath, aliases, path }));
}

/** `path` below the service's prefix, whether or not it had it, or `undefined` when it could lead anywhere else. */
function within({ contextPath, aliases }: Source, path: string): string | undefined {
  if (/(^|\/)\.\.?([/;?#]|$)|\\|%(2e|2f|5c|25)|:\/\/|\p{Cc}/iu.test(path)) return undefined;
  const rooted = `/${path}`.replace(/\/{2,}/g, "/");
  const prefix = [contextPath, ...aliases].map((name) => `/service/${name}`)
    .find((candidate) => `${rooted}/`.startsWith(`${candidate}/`));
  return `/service/${contextPath}${rooted.slice(prefix?.length)}`;
}

/** The document with the paths under which the tenant serves it. */
function mounted(spec: JsonObject, source: Source): JsonObject {
  const { servers, basePath, paths, ...rest } = spec;
  const server = textAt([servers].flat()[0], "url");
  const base = (server ?? textAt(basePath) ?? "").replace(/^([a-z]+:)?\/\/[^/]*|^\{[^}]*\}/i, "");
  const entries = Object.entries(paths as JsonObject).flatMap(([path, item]) => {
    const served = path.startsWith("/") && within(source, path.startsWith("/service/") ? path : base + path);
    return served ? [[served, item]] : [];
  });
  return { ...rest, paths: Object.fromEntries(entries) };
}

async function download(send: Send, source: Source): Promise<ApiDocument> {
  const path = within(source, source.path);
  if (!path) throw new Error("its openApiSpec is not a path inside the service");
  const response = await send({ path });
  if (response.body.length > MAX_DOCUMENT_BYTES) throw new Error(`it is over ${MAX_DOCUMENT_BYTES / 2 ** 20} MB`);
  // YAML's aliases can form cycles, which the round trip refuses.
  const spec = responseJson(response) ??
    JSON.parse(JSON.stringify((await import("yaml")).parse(responseText(response), { logLevel: "error" })));
  if (!isObject(spec) || !isObject(spec.paths)) throw new Error("it is not an OpenAPI document");
  return { family: source.contextPath, aliases: source.aliases, spec: mounted(spec, source) };
}

/** `ownNames` are this server's lower-case names under `/service/`. */
export async function discover(
  send: Send,
  ownNames: ReadonlySet<string>,
): Promise<{ documents: ApiDocument[]; problems: string[] }> {
  const skipped = new Set([...ownNames, "core", "dtm"]);
  const sources = new Map<string, Source>();
  const problems: string[] = [];
  const reasonOf = (error: unknown) => messageOf(error).split("\n")[0]!.slice(0, 200);
  try {
    for await (const application of microservices(send)) {
      for (const source of sourcesOf(application, skipped)) sources.set(`${source.contextPath} ${source.path}`, source);
    }
  } catch (error) {
    problems.push(`Cannot list all of the tenant's microservices: ${reasonOf(error)}`);
  }
  if (sources.size > MAX_DOCUMENTS) {
    problems.push(`Only ${MAX_DOCUMENTS} of ${sources.size} service documents are read`);
  }

  const documents: (ApiDocument | undefined)[] = [];
  const queue = [...sources.values()].slice(0, MAX_DOCUMENTS).entries();
  await Promise.all(Array.from({ length: PARALLEL_DOWNLOADS }, async () => {
    for (const [index, source] of queue) {
      try {
        documents[index] = await download(send, source);
      } catch (error) {
        problems.push(`Cannot read the document of the service "${source.contextPath}": ${reasonOf(error)}`);
      }
    }
  }));
  return { documents: documents.filter((document) => document !== undefined), problems };
}
