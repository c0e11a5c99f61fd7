/** Finds the OpenAPI documents and the MCP servers that the tenant's microservices declare in their manifests. */

import pLimit from "p-limit";
import { type ApiRequest, messageOf, oneLine, PlatformError, responseJson, type Send } from "../../../core/mod.ts";
import { type ApiDocument, basePathOf, parseDocument } from "../../../catalog/mod.ts";
import { pagesOf } from "../../shared/pages.ts";
import { describeServer, fetchTools, isUsableTool } from "../../shared/mcp/tools.ts";
import { pager } from "../requests/paging.ts";
import { listAt, textAt, valueAt } from "../routes.ts";

/** Manifests are large, and proxies have cut long lists off. */
const PAGE_SIZE = 50;
const MAX_PAGES = 40;
const MAX_DOCUMENTS = 200;
const MAX_DOCUMENT_BYTES = 8 * 2 ** 20;
const PARALLEL_DOWNLOADS = 4;

interface Service {
  contextPath: string;
  aliases: string[];
}

interface Source extends Service {
  /** As the manifest has it. */
  path: string;
  isMcp?: boolean;
}

async function* microservices(send: Send): AsyncGenerator<unknown> {
  // Without the tenant's id, the list is only longer.
  const tenant = await send({ path: "/tenant/currentTenant" }).then(responseJson, () => undefined);
  const tenantId = textAt(tenant, "name");
  const query: ApiRequest["query"] = [["type", "MICROSERVICE"], ["pageSize", String(PAGE_SIZE)]];
  if (tenantId) query.push(["tenant", tenantId]);
  const walk = pager({ method: "GET", path: "/application/applications", query, headers: {} }, undefined);
  try {
    let pages = 0;
    for await (const items of pagesOf(walk, send)) {
      if (++pages > MAX_PAGES) throw new Error(`there are more than ${MAX_PAGES * PAGE_SIZE}`);
      yield* items;
    }
  } catch (error) {
    // Listing applications takes a role, while everyone may see what the tenant subscribes to.
    const subscribed = listAt(tenant, "applications", "references");
    if (!(error instanceof PlatformError && error.status === 403 && subscribed)) throw error;
    yield* subscribed.map((reference) => valueAt(reference, "application"));
  }
}

function serviceOf(application: unknown, skipped: ReadonlySet<string>): Service | undefined {
  const name = textAt(application, "name");
  const contextPath = textAt(application, "contextPath") ?? textAt(application, "manifest", "contextPath") ?? name;
  const isUsable = (text = "") => /^\w[\w.~-]*$/.test(text) && !skipped.has(text.toLowerCase());
  if (!contextPath || !isUsable(contextPath) || skipped.has(name?.toLowerCase() ?? "")) return undefined;
  return { contextPath, aliases: name && name !== contextPath && isUsable(name) ? [name] : [] };
}

function declaredPaths(application: unknown): string[] {
  const declared = [valueAt(application, "manifest", "openApiSpec")].flat();
  return declared.flatMap((entry) => textAt(entry) || textAt(entry, "path") || []);
}

/** Servers of the type `sse` speak a transport that the protocol has dropped. */
function declaredServers(application: unknown): string[] {
  const declared = listAt(application, "manifest", "exposeMcpServers") ?? [];
  return declared.flatMap((entry) => textAt(entry, "type") === "http" && textAt(entry, "url") || []);
}

/** `path` below the service's prefix, whether or not it had it, or `undefined` when it could lead anywhere else. */
function inside({ contextPath, aliases }: Source, path: string): string | undefined {
  if (/(^|\/)\.\.?([/;?#]|$)|\\|%(2e|2f|5c|25)|:\/\/|\p{Cc}/iu.test(path)) return undefined;
  const rooted = `/${path}`.replace(/\/{2,}/g, "/");
  const prefix = [contextPath, ...aliases].map((name) => `/service/${name}`)
    .find((candidate) => `${rooted}/`.startsWith(`${candidate}/`));
  return `/service/${contextPath}${rooted.slice(prefix?.length)}`;
}

async function download(send: Send, source: Source): Promise<ApiDocument> {
  const { contextPath: family, aliases } = source;
  const path = inside(source, source.path);
  if (!path) throw new Error("its openApiSpec is not a path inside the service");
  const { body } = await send({ path });
  if (body.length > MAX_DOCUMENT_BYTES) throw new Error(`it is over ${MAX_DOCUMENT_BYTES / 2 ** 20} MB`);

  const root = `/service/${family}`;
  const parse = async (prefix: string) => (await parseDocument(body, { source: path, family, prefix })).spec;
  let spec = await parse(root);
  const base = inside(source, basePathOf(spec))?.replace(/\/$/, "") ?? root;
  if (base !== root) spec = await parse(base);
  const paths = Object.entries(spec.paths!).filter(([template]) => inside(source, template) === template);
  const { servers: _, ...rest } = spec;
  return { family, aliases, spec: { ...rest, paths: Object.fromEntries(paths) } };
}

/** A server whose tools cannot be had, or are not wanted, still gets a document, so that nothing else is sent to it. */
async function askServer(send: Send, source: Source, isWanted: boolean, problems: string[]): Promise<ApiDocument[]> {
  const { contextPath: family, aliases } = source;
  const complain = (reason: string): [] => {
    if (isWanted) problems.push(`Cannot use all MCP tools of the service "${family}": ${oneLine(reason, 300)}`);
    return [];
  };
  const [, path, search] = /^([\w.~/-]+)(\?[^#]*)?$/.exec(inside(source, source.path) ?? "") ?? [];
  if (!path) return complain("its url is not a path inside the service");
  const endpoint = { path, query: [...new URLSearchParams(search)] };
  const tools = isWanted ? await fetchTools(endpoint, send).catch((error) => complain(messageOf(error))) : [];
  const odd = tools.find((tool) => !isUsableTool(tool));
  if (odd) complain(`the name "${odd.name}" has more than letters, digits, "_", "-" and "."`);
  return [{ family, aliases, ...describeServer(endpoint, tools) }];
}

/** `ownNames` are this server's lower-case names under `/service/`. */
export async function discover(
  send: Send,
  ownNames: ReadonlySet<string>,
  usesMcp: (names: string[]) => boolean,
): Promise<{ documents: ApiDocument[]; problems: string[]; hasAllNames: boolean }> {
  const skipped = new Set([...ownNames, "core", "dtm"]);
  const services: Service[] = [];
  const sources = new Map<string, Source>();
  const problems: string[] = [];
  const reasonOf = (error: unknown) => oneLine(messageOf(error), 300);
  try {
    for await (const application of microservices(send)) {
      const service = serviceOf(application, skipped);
      if (!service) continue;
      services.push(service);
      for (const path of declaredPaths(application)) {
        sources.set(`${service.contextPath} ${path}`, { ...service, path });
      }
      for (const path of declaredServers(application)) {
        sources.set(`${service.contextPath} mcp ${path}`, { ...service, path, isMcp: true });
      }
    }
  } catch (error) {
    problems.push(`Cannot list all of the tenant's microservices: ${reasonOf(error)}`);
  }
  const hasAllNames = problems.length === 0;
  if (sources.size > MAX_DOCUMENTS) {
    problems.push(`Only ${MAX_DOCUMENTS} of ${sources.size} service documents are read`);
  }

  const read = async (source: Source): Promise<ApiDocument[]> =>
    source.isMcp
      ? await askServer(send, source, usesMcp([source.contextPath, ...source.aliases]), problems)
      : [await download(send, source)];
  const limit = pLimit(PARALLEL_DOWNLOADS);
  const documents = await Promise.all(
    [...sources.values()].slice(0, MAX_DOCUMENTS).map((source) =>
      limit(read, source).catch((error) => {
        problems.push(`Cannot read the document of the service "${source.contextPath}": ${reasonOf(error)}`);
        return [];
      })
    ),
  );
  const described = new Set(documents.flat().map(({ family }) => family));
  // A rule about one of a service's names must cover the other, even when no document can be had.
  const namesOnly = services.filter(({ contextPath, aliases }) => aliases.length > 0 && !described.has(contextPath))
    .map(({ contextPath: family, aliases }) => ({ family, aliases, spec: { paths: {} } }));
  return { documents: [...documents.flat(), ...namesOnly], problems, hasAllNames };
}
