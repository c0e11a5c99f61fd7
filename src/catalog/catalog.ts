import { decodeLoosely, METHODS, PathTable, splitPath } from "../core/mod.ts";
import { nearestOperations } from "./search/nearest.ts";
import { operationsOf } from "./parse/operations.ts";
import { objectOf } from "./parse/references.ts";
import type { ApiDocument, Catalog, CatalogHints, Operation } from "./types.ts";

/** Where two documents describe one operation, the earlier wins. */
export function createCatalog(documents: readonly ApiDocument[], hints: CatalogHints): Catalog {
  return extend(undefined, documents, hints);
}

function extend(base: Catalog | undefined, added: readonly ApiDocument[], hints: CatalogHints): Catalog {
  const byKey = new Map<string, Operation>();
  for (const operation of added.flatMap(operationsOf)) {
    if (byKey.has(operation.key) || base?.match(operation.method, splitPath(operation.path))) continue;
    byKey.set(operation.key, operation);
  }
  const own = [...byKey.values()];
  const isVisible = (operation: Operation) => !hints.isHidden?.(operation);
  const operations = [...base?.operations ?? [], ...own.filter(isVisible)];
  const hidden = own.filter((operation) => !isVisible(operation));
  const documents = [...base?.documents ?? [], ...added.map((document) => without(document, hidden))];

  const exactTable = once(() => tableOf(own, false));
  const foldedTable = once(() => tableOf(own, true));
  const searchIndex = once(async () => (await import("./search/search.ts")).indexOperations(operations, hints));
  const proseIndex = once(async () => (await import("./search/docs.ts")).indexProse(documents, operations, hints));

  const catalog: Catalog = {
    documents,
    operations,
    match: (method, segments, options) =>
      base?.match(method, segments, options) ??
        (options?.ignoreCase ? foldedTable() : exactTable()).find(method.toUpperCase(), segments),
    find(key) {
      const found = byKey.get(key) ?? findByPath(catalog, key.trim()) ?? findById(operations, key.trim());
      return found && isVisible(found) ? found : undefined;
    },
    nearest: (method, path, limit = 3) => nearestOperations(operations, method.toUpperCase(), path).slice(0, limit),
    search: async (words, limit = 10) => (await catalog.rank(words)).operations.slice(0, limit),
    async rank(words) {
      // "get alarm" is plain words, though it also spells a key.
      const named = /^[^/]*\w\s+\w[^/]*$/.test(words.slice(0, 200)) ? undefined : catalog.find(words);
      const ranking = (await searchIndex())(words);
      return named ? { operations: [...new Set([named, ...ranking.operations])], match: "clear" } : ranking;
    },
    resources: once(async () => (await import("./search/resources.ts")).resourcesOf(operations)),
    describe: async (operation, access, options) =>
      (await import("./describe/describe.ts")).describe(operation, access, hints, options?.types),
    docs: async (words, guide, more = "") =>
      /^(guide)?$/i.test(words.trim()) ? guide : (await proseIndex())(words, `${guide}\n${more}`),
    inputSchemas: async (operation) => (await import("./describe/input_schemas.ts")).inputSchemas(operation),
    with: (more) => more.length > 0 ? extend(catalog, more, hints) : catalog,
  };
  return catalog;
}

/** The document as scripts may read it. */
function without(document: ApiDocument, hidden: readonly Operation[]): ApiDocument {
  const own = hidden.filter((operation) => operation.document === document);
  if (own.length === 0) return document;
  const paths = { ...objectOf(document.spec.paths) };
  for (const { path, method } of own) {
    const kept = Object.entries(objectOf(paths[path])).filter(([name]) => name.toUpperCase() !== method);
    if (kept.some(([name]) => METHODS.some((each) => each === name.toUpperCase()))) {
      paths[path] = Object.fromEntries(kept);
    } else delete paths[path];
  }
  return { ...document, spec: { ...document.spec, paths } };
}

function once<T>(make: () => T): () => T {
  let made: T | undefined;
  return () => made ??= make();
}

function tableOf(operations: readonly Operation[], ignoreCase: boolean): PathTable<Operation> {
  const table = new PathTable<Operation>({ ignoreCase });
  for (const operation of operations) table.add(operation.method, operation.path, operation);
  return table;
}

const TYPED_KEY = new RegExp(`^(?:(${METHODS.join("|")})(?:[\\s:]+|(?=/)))?(?:https?://[^/]+)?([^?#]*)`, "i");

function findByPath(catalog: Catalog, key: string): Operation | undefined {
  const [, method, path = ""] = TYPED_KEY.exec(key)!;
  if (!method && !path.includes("/")) return undefined;
  const segments = splitPath(path).map(decodeLoosely);
  const matchWith = (method: string) =>
    catalog.match(method, segments) ?? catalog.match(method, segments, { ignoreCase: true });
  if (method) return matchWith(method);
  const candidates = METHODS.flatMap((method) => matchWith(method) ?? []);
  return candidates.length === 1 ? candidates[0] : candidates.find(({ method }) => method === "GET");
}

/** An id that several operations share names none of them. */
function findById(operations: readonly Operation[], id: string): Operation | undefined {
  const folded = id.toLowerCase();
  const found = operations.filter(({ raw }) =>
    typeof raw.operationId === "string" && raw.operationId.toLowerCase() === folded
  );
  return found.length === 1 ? found[0] : undefined;
}
