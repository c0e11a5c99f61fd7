import { type ApiRequest, type ApiResponse, Failure, isSafeMethod, responseJson, segmentsOf } from "../../core/mod.ts";
import { type CatalogHints, createCatalog } from "../../catalog/mod.ts";
import { shapeByDocument } from "../shared/bodies.ts";
import { candidatesFor, operationsAt, worstOf } from "../shared/classification.ts";
import type { DocumentFile } from "../shared/document_files.ts";
import { plainError } from "../shared/errors.ts";
import { objectAt, textAt, valueAt } from "../shared/values.ts";
import type { Classification, Platform, Reading } from "../platform.ts";
import { accountsOf, credentialHeadersOf, parseHeaderLines } from "./accounts.ts";
import { readApi } from "./documents.ts";
import { classificationOf, isExcluded } from "./extensions.ts";
import { witnessIn } from "./identity.ts";
import { isCollection, pagingAt } from "./paging.ts";
import { AGENT_GUIDE } from "./agent_guide.ts";
import { writesOf } from "./writes.ts";

export interface OpenApiOptions {
  /** As the operator typed it. */
  url: string;
  /** The operator's credential, as lines such as `X-Api-Key: abc`. */
  headers?: readonly string[];
}

const HINTS: CatalogHints = { client: "api", isCollection, isHidden: isExcluded };

/** Knows problem details (RFC 9457) and the commonest other forms. A list of errors is shown whole. */
function errorIn(response: ApiResponse): string | undefined {
  if (response.status < 400) return undefined;
  const body = responseJson(response);
  const words = textAt(body, "detail") ?? textAt(body, "message") ?? textAt(body, "error", "message");
  return (!valueAt(body, "errors") && words) || plainError(response);
}

/** Any API, as its documents describe it. Throws `INVALID` for one that cannot be used. */
export async function openApiPlatform(files: readonly DocumentFile[], options: OpenApiOptions): Promise<Platform> {
  const ownHeaders = parseHeaderLines(options.headers ?? []);
  const api = await readApi(files);
  const catalog = createCatalog(api.documents, HINTS);
  // Where two documents describe one operation the catalog keeps the first, but the stricter must count.
  const eachDocument = files.length > 1 ? api.documents.map((one) => createCatalog([one], HINTS)) : [catalog];
  const accounts = accountsOf(api, ownHeaders, witnessIn(catalog));
  const baseUrl = accounts.normalizeUrl(options.url);
  const base = segmentsOf(new URL(baseUrl).pathname);
  const credentialHeaders = [...credentialHeadersOf(api.documents), ...Object.keys(ownHeaders)];

  const documented = (request: ApiRequest, reading: Reading) =>
    eachDocument.flatMap((one) => candidatesFor(request, reading, one));
  /** What a path that repeats the base path is meant to be. */
  const withoutBase = (request: ApiRequest, reading: Reading) =>
    base.length > 0 && base.every((segment, index) => segment.toLowerCase() === reading[index]?.toLowerCase())
      ? documented(request, reading.slice(base.length))
      : [];

  function classify(request: ApiRequest, reading: Reading): Classification {
    const operations = [...documented(request, reading), ...withoutBase(request, reading)];
    if (operations.length === 0) return { risk: isSafeMethod(request.method) ? "low" : "high" };
    return worstOf(operations.map(classificationOf));
  }

  function familiesOf(reading: Reading): string[] {
    const serving = eachDocument.flatMap((one) => operationsAt(reading, one)).map(({ document }) => document);
    const sharesStart = (path: string) => path.split("/")[1]?.toLowerCase() === reading[0]?.toLowerCase();
    const neighbours = () => api.documents.filter(({ spec }) => Object.keys(objectAt(spec, "paths")).some(sharesStart));
    return (serving.length > 0 ? serving : neighbours()).map(({ family }) => family);
  }

  return {
    name: "openapi",
    title: "API",
    client: HINTS.client,
    agentGuide: AGENT_GUIDE,
    accounts,
    writes: writesOf(catalog),
    catalog: () => Promise.resolve({ catalog }),
    specGlobals: {},
    familiesOf,
    // A deny rule holds whether or not it was written with the base path.
    aliasesOf: (reading) => base.length > 0 ? [[...base, ...reading]] : [],
    classify,
    scriptHeaders: (operation) =>
      (operation?.parameters ?? []).filter((parameter) => parameter.in === "header")
        .map(({ name }) => name.toLowerCase()).filter((name) => !credentialHeaders.includes(name)),
    shape: shapeByDocument,
    check(request, operation) {
      const [meant] = operation ? [] : withoutBase(request, segmentsOf(request.path));
      if (meant) throw new Failure("INVALID", `Nothing was sent: leave out the base path, as in ${meant.key}`);
      return [];
    },
    errorIn,
    ...pagingAt(baseUrl),
  };
}
