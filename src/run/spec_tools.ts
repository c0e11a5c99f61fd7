import { type ApiRequest, Failure, jsonBody, newId, oneLine, splitPath } from "../core/mod.ts";
import type { ApiDocument, Catalog, Operation, OperationAccess } from "../catalog/mod.ts";
import { hasPaths, isService, judge, type PolicyContext, policyContextOf } from "../gate/mod.ts";
import type { CallContext } from "./call.ts";

/** How long a question about the core API waits for the tenant's own services, the first time only. */
const BRIEF_WAIT_MS = 300;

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

  async search(words: string): Promise<({ operation: string; summary: string } & OperationAccess)[]> {
    const catalog = await this.#withServices({ waitMs: BRIEF_WAIT_MS });
    return (await catalog.search(words)).map((operation) => ({
      operation: operation.key,
      summary: oneLine(operation.summary),
      ...accessTo(this.#context, operation),
    }));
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
    return catalog.docs(words, guide);
  }

  /** The best operations, and enough of the first to use it. */
  async answer(words: string): Promise<string> {
    const hits = (await this.search(words.slice(0, 1000))).slice(0, 6);
    if (!hits[0]) return "No operation matches. Try other words, or docs(words) in code.";
    const lines = hits.map(({ operation, summary, risk, allowed }) =>
      `${operation}: ${summary}${risk === "low" ? "" : ` [${risk} risk]`}${allowed ? "" : " [blocked by policy]"}`
    );
    return `${lines.join("\n")}\n\n${await this.describe(hits[0].operation)}`;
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
