import { type ApiRequest, Failure, newId, oneLine, splitPath } from "../core/mod.ts";
import type { ApiDocument, Catalog, Operation, OperationAccess } from "../catalog/mod.ts";
import { isService, judge, type PolicyContext } from "../gate/mod.ts";
import { hasPaths } from "../gate/tenant_services.ts";

/** How long a question about the core API waits for the tenant's own services, the first time only. */
const BRIEF_WAIT_MS = 300;

/** Sandboxes keep a document that they have read, under a name that no other document ever has. */
const versions = new WeakMap<ApiDocument, string>();
const versionOf = (document: ApiDocument): string => versions.getOrInsertComputed(document, () => newId("document"));

/** How the policy sees an operation, judged on a request that could be made of it. */
export function accessTo(policyContext: PolicyContext, { method, path }: Operation): OperationAccess {
  const segments = splitPath(path).map((segment) => encodeURIComponent(segment.replace(/\{[^}]*\}/g, "1")));
  const request: ApiRequest = {
    method,
    path: `/${segments.join("/")}`,
    query: [],
    headers: {},
    body: { kind: "json", text: "{}" },
  };
  const { risk, action } = judge(policyContext, request);
  return { risk, allowed: action !== "refuse" };
}

export interface Library {
  policyContext: PolicyContext;
  /** The catalog with the tenant's own services, as far as they can be had in this time. */
  withServices(options: { waitMs?: number; refresh?: boolean }): Promise<Catalog>;
  guide(): string;
}

function wordsOf(input: unknown, form: string): string {
  if (typeof input !== "string") throw new Failure("INVALID", `The form is ${form}`);
  return input.slice(0, 1000);
}

/** Answers what scripts ask about the API's documents. */
export class Explorer {
  readonly #library: Library;
  readonly #named = new Map<string, ApiDocument>();

  constructor(library: Library) {
    this.#library = library;
  }

  async search(input: unknown): Promise<({ operation: string; summary: string } & OperationAccess)[]> {
    const words = wordsOf(input, 'search("plain words")');
    const catalog = await this.#library.withServices({ waitMs: BRIEF_WAIT_MS });
    return (await catalog.search(words)).map((operation) => ({
      operation: operation.key,
      summary: oneLine(operation.summary),
      ...accessTo({ ...this.#library.policyContext, catalog }, operation),
    }));
  }

  async describe(input: unknown): Promise<string> {
    const key = wordsOf((input as { operation?: unknown } | null)?.operation ?? input, 'describe("GET /path")');
    const { policyContext } = this.#library;
    const catalog = policyContext.catalog.find(key) ? policyContext.catalog : await this.#library.withServices({});
    const operation = catalog.find(key);
    if (operation) return catalog.describe(operation, accessTo({ ...policyContext, catalog }, operation));
    const [, method = "GET", path] = /^\s*(\w+)?[\s:]*(\/\S*)/.exec(key) ?? [];
    const nearest = path ? catalog.nearest(method, path) : await catalog.search(key, 3);
    const hint = nearest.length ? `The nearest are ${nearest.map((each) => each.key).join(", ")}` : "Try search(words)";
    throw new Failure("INVALID", `There is no operation "${oneLine(key)}". ${hint}`);
  }

  async docs(input: unknown): Promise<string> {
    const catalog = await this.#library.withServices({ waitMs: BRIEF_WAIT_MS });
    return catalog.docs(wordsOf(input ?? "", 'docs("plain words")'), this.#library.guide());
  }

  /** The best operations, and enough of the first to use it. */
  async answer(words: string): Promise<string> {
    const hits = (await this.search(words)).slice(0, 6);
    if (!hits[0]) return "No operation matches. Try other words, or docs(words) in code.";
    const lines = hits.map(({ operation, summary, risk, allowed }) =>
      `${operation}: ${summary}${risk === "low" ? "" : ` [${risk} risk]`}${allowed ? "" : " [blocked by policy]"}`
    );
    return `${lines.join("\n")}\n\n${await this.describe(hits[0].operation)}`;
  }

  async refreshServices(): Promise<string[]> {
    return [...this.#services(await this.#library.withServices({ refresh: true, waitMs: 20_000 })).keys()];
  }

  specsEnabled(): Record<string, boolean> {
    const { platform, policy } = this.#library.policyContext;
    const isEnabled = (family: string): boolean => policy.layers.every((layer) => !layer.disabled.includes(family));
    return Object.fromEntries(Object.keys(platform.specGlobals).map((family) => [family, isEnabled(family)]));
  }

  /** The version under which the sandbox can ask for the family's document. */
  spec(family: unknown): string | undefined {
    const document = this.#library.policyContext.catalog.documents.find((each) => each.family === family);
    return document && this.#name(document);
  }

  /** A service's further documents are `name/2` and so on: merged, their components could clash. */
  async serviceSpecs(): Promise<[name: string, version: string][]> {
    return [...this.#services(await this.#library.withServices({}))].flatMap(([family, documents]) =>
      documents.map((each, index): [string, string] => [index ? `${family}/${index + 1}` : family, this.#name(each)])
    );
  }

  document(version: unknown): string {
    const document = this.#named.get(String(version));
    if (!document) throw new Failure("INVALID", "There is no such document");
    return JSON.stringify(document.spec);
  }

  #services({ documents }: Catalog): Map<string, ApiDocument[]> {
    const { platform } = this.#library.policyContext;
    const own = documents.filter((document) => isService(platform, document.family) && hasPaths(document));
    return Map.groupBy(own, ({ family }) => family);
  }

  #name(document: ApiDocument): string {
    this.#named.set(versionOf(document), document);
    return versionOf(document);
  }
}
