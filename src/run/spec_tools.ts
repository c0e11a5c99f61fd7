import { type ApiRequest, Failure, jsonBody, newId, oneLine, splitPath } from "../core/mod.ts";
import type { ApiDocument, Catalog, Operation, OperationAccess, Resource } from "../catalog/mod.ts";
import { hasPaths, isService, judge, type PolicyContext, policyContextOf } from "../gate/mod.ts";
import type { CallContext } from "./call.ts";

/** How long a question about the core API waits for the tenant's own services, the first time only. */
const BRIEF_WAIT_MS = 300;
const MAX_RESOURCES = 80;

/** Sandboxes keep a document that they have read, under a name that no other document ever has. */
const versions = new WeakMap<ApiDocument, string>();
const versionOf = (document: ApiDocument): string => versions.getOrInsertComputed(document, () => newId("document"));

/** How the policy sees an operation, judged on a request that could be made of it. */
export function accessTo(policyContext: PolicyContext, { method, path }: Operation): OperationAccess {
  const segments = splitPath(path).map((segment) => encodeURIComponent(segment.replace(/\{[^}]*\}/g, "1")));
  const body = jsonBody({});
  const request: ApiRequest = { method, path: `/${segments.join("/")}`, query: [], headers: {}, body };
  const { risk, action } = judge(policyContext, request);
  return { risk, allowed: action !== "refuse" };
}

type Hit = { operation: string; summary: string } & OperationAccess;

const lineOf = ({ operation, summary, risk, allowed }: Hit): string =>
  `${operation}: ${summary}${risk === "low" ? "" : ` [${risk} risk]`}${allowed ? "" : " [blocked by policy]"}`;

function indexOf(resources: Resource[]): string {
  if (resources.length === 0) return "This API has no documented operation.";
  const named = resources.slice(0, MAX_RESOURCES).map(({ path, operations }) => `${path} (${operations.length})`);
  const rest = resources.length > MAX_RESOURCES ? ` and ${resources.length - MAX_RESOURCES} smaller ones` : "";
  return "No operation matches well. Search again in the API's own words. " +
    `Its resources, with their numbers of operations:\n${named.join(", ")}${rest}`;
}

/** Answers what scripts ask about the API's documents. */
export class SpecTools {
  readonly #call: CallContext;
  readonly #named = new Map<string, ApiDocument>();

  constructor(call: CallContext) {
    this.#call = call;
  }

  get #context(): PolicyContext {
    const { deps: { platform }, connection: { policy }, catalogs } = this.#call;
    return policyContextOf({ platform, policy, catalogs });
  }

  async #withServices(options?: { waitMs?: number; refresh?: boolean }): Promise<Catalog> {
    return (await this.#call.catalogs.withServices(options)).catalog;
  }

  /** Where nothing matches, the plainest operation of each resource. */
  async search(words: string): Promise<Hit[]> {
    const catalog = await this.#withServices({ waitMs: BRIEF_WAIT_MS });
    const found = await catalog.search(words);
    if (found.length > 0) return found.map((operation) => this.#hit(operation));
    this.#call.notices.add(`Nothing matches "${oneLine(words)}", so search gave one operation of each resource`);
    return (await catalog.resources()).slice(0, MAX_RESOURCES).map(({ operations }) => this.#hit(operations[0]!));
  }

  async describe(key: string): Promise<string> {
    const catalog = this.#context.catalog.find(key) ? this.#context.catalog : await this.#withServices();
    const operation = catalog.find(key);
    if (operation) return catalog.describe(operation, accessTo(this.#context, operation));
    const [, method = "GET", path] = /^\s*(\w+)?[\s:]*(\/\S*)/.exec(key) ?? [];
    const nearest = path ? catalog.nearest(method, path) : await catalog.search(key, 3);
    const hint = nearest.length ? `The nearest are ${nearest.map((each) => each.key).join(", ")}` : "Try search(words)";
    throw new Failure("INVALID", `There is no operation "${oneLine(key)}". ${hint}`);
  }

  async docs(words: string, guide: string): Promise<string> {
    const catalog = await this.#withServices({ waitMs: BRIEF_WAIT_MS });
    return catalog.docs(words, guide, this.#context.platform.agentGuide.recipes);
  }

  /** The best operations, and as much of the first as it deserves: tokens spent on a wrong one are lost. */
  async answer(words: string): Promise<string> {
    const catalog = await this.#withServices({ waitMs: BRIEF_WAIT_MS });
    const { operations, match } = await catalog.rank(words.slice(0, 1000));
    const list = operations.slice(0, 6).map((operation) => lineOf(this.#hit(operation))).join("\n");
    if (match === "weak") return `${list}\n\n${indexOf(await catalog.resources())}`.trim();
    const [first, types] = [operations[0]!, match === "clear"];
    const description = await catalog.describe(first, accessTo(this.#context, first), { types });
    return `${list}\n\n${description}${types ? "" : '\nOthers match as well. For types, search "METHOD /path".'}`;
  }

  async refreshServices(): Promise<string[]> {
    return [...this.#services(await this.#withServices({ refresh: true, waitMs: 20_000 })).keys()];
  }

  specsEnabled(): Record<string, boolean> {
    const { platform, policy } = this.#context;
    const isEnabled = (family: string): boolean => policy.layers.every((layer) => !layer.disabled.includes(family));
    return Object.fromEntries(Object.keys(platform.specGlobals).map((family) => [family, isEnabled(family)]));
  }

  /** The version under which the sandbox can ask for the family's document. */
  spec(family: string): string | undefined {
    const document = this.#context.catalog.documents.find((each) => each.family === family);
    return document && this.#name(document);
  }

  /** A service's further documents are `name/2` and so on: merged, their components could clash. */
  async serviceSpecs(): Promise<[name: string, version: string][]> {
    return [...this.#services(await this.#withServices())].flatMap(([family, documents]) =>
      documents.map((each, index): [string, string] => [index ? `${family}/${index + 1}` : family, this.#name(each)])
    );
  }

  document(version: string): string {
    const document = this.#named.get(version);
    if (!document) throw new Failure("INVALID", "There is no such document");
    return JSON.stringify(document.spec);
  }

  #hit(operation: Operation): Hit {
    return { operation: operation.key, summary: oneLine(operation.summary), ...accessTo(this.#context, operation) };
  }

  #services({ documents }: Catalog): Map<string, ApiDocument[]> {
    const { platform } = this.#context;
    const own = documents.filter((document) => isService(platform, document.family) && hasPaths(document));
    return Map.groupBy(own, ({ family }) => family);
  }

  #name(document: ApiDocument): string {
    this.#named.set(versionOf(document), document);
    return versionOf(document);
  }
}
