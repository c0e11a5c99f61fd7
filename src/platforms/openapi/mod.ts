import { type ApiRequest, type ApiResponse, isSafeMethod, responseJson, segmentsOf } from "../../core/mod.ts";
import { cookieValue, notSent, queryValue, withQuery } from "../../core/mod.ts";
import { type Catalog, type CatalogHints, createCatalog, type Operation } from "../../catalog/mod.ts";
import { shapeByDocument } from "../shared/bodies.ts";
import { candidatesFor, operationsAt, worstOf } from "../shared/classification.ts";
import { type DocumentFile, noticeOn } from "../shared/document_files.ts";
import { plainError } from "../shared/errors.ts";
import { propertiesOf, typesIn, variantsOf } from "../shared/schemas.ts";
import { objectAt, textAt, valueAt } from "../shared/values.ts";
import type { Classification, Platform, Reading } from "../platform.ts";
import { accountsOf } from "./accounts.ts";
import { credentialHeadersOf, keysIn, parseHeaderLines, queryKeyOf, schemesOf, type Variables } from "./credentials.ts";
import { readApi } from "./documents.ts";
import { classificationOf, extensionsOf, isExcluded } from "./extensions.ts";
import { isCollection, pagingAt, pagingInputs } from "./paging/mod.ts";
import { asksForSecret, escapesMask, maskSecrets, namesSecret } from "./secrets.ts";
import { AGENT_GUIDE } from "./agent_guide.ts";
import { writesOf } from "./writes/mod.ts";

export interface OpenApiOptions {
  /** As the operator typed it. */
  url: string;
  /** The operator's credential, as lines such as `X-Api-Key: abc`. */
  headers?: readonly string[];
  variables?: Variables;
}

const HINTS: CatalogHints = { client: "api", isCollection, pagingInputs, isHidden: isExcluded };

/** Knows problem details (RFC 9457) and the commonest other forms. A list of errors is shown whole. */
function errorIn(response: ApiResponse): string | undefined {
  if (response.status < 400) return undefined;
  const body = responseJson(response);
  const words = textAt(body, "detail") ?? textAt(body, "message") ?? textAt(body, "error", "message");
  return (!valueAt(body, "errors") && words) || plainError(response);
}

/** The fields of an exploded object go under their own names, and one that lists no fields takes any. */
function queryNamesOf(operation: Operation | undefined, { query }: ApiRequest): string[] {
  return (operation?.parameters ?? []).filter((each) => each.in === "query").flatMap((parameter) => {
    const { spec } = operation!.document;
    const schemas = variantsOf(spec, [parameter.schema]);
    const isSpread = parameter.style === "form" && parameter.explode && !parameter.mediaType &&
      typesIn(schemas).includes("object");
    if (!isSpread) return parameter.name;
    const fields = [...propertiesOf(spec, schemas).keys()];
    const takesAny = fields.length === 0 || schemas.some((schema) => schema.additionalProperties);
    return [parameter.name, ...fields, ...takesAny ? query.map(([name]) => name) : []];
  });
}

/** OpenAPI cannot say that a parameter may hold slashes, so only its name tells. */
const TAKES_SLASHES = /(path|filename|[{_]ref|branch|[*+])\}$|\{\*\w*\}$/i;

/** The nearest operations whose last parameter could take the rest of the path, slashes and all, as a file's does. */
function spanning(reading: Reading, operationsAt: (start: Reading) => Operation[]): Operation[] {
  for (let length = reading.length - 1; length > 0; length--) {
    const found = operationsAt(reading.slice(0, length)).filter(({ path }) => path.endsWith("}"));
    if (found.length > 0) return found;
  }
  return [];
}

/** Any API, as its documents describe it. Throws `INVALID` for one that cannot be used. */
export async function openApiPlatform(files: readonly DocumentFile[], options: OpenApiOptions): Promise<Platform> {
  const ownHeaders = parseHeaderLines(options.headers ?? []);
  const api = await readApi(files);
  const exact = createCatalog(api.documents, HINTS);
  const catalog: Catalog = {
    ...exact,
    match: (method, segments, options) =>
      exact.match(method, segments, options) ??
        spanning(segments, (start) => [exact.match(method, start, options) ?? []].flat())
          .find(({ path }) => TAKES_SLASHES.test(path)),
  };
  // Where two documents describe one operation the catalog keeps the first, but the stricter must count.
  const eachDocument = files.length > 1 ? api.documents.map((one) => createCatalog([one], HINTS)) : [exact];
  const accounts = accountsOf(api, catalog, options.headers ?? [], options.variables ?? {});
  const baseUrl = accounts.normalizeUrl(options.url);
  const base = segmentsOf(new URL(baseUrl).pathname);
  const schemes = schemesOf(api.documents);
  const credentialHeaders = [...credentialHeadersOf(schemes), ...Object.keys(ownHeaders)];
  const queryKey = queryKeyOf(schemes);
  const isOurs = (header: string) => header === "cookie" || credentialHeaders.includes(header);

  const documented = (request: ApiRequest, reading: Reading) =>
    eachDocument.flatMap((one) => candidatesFor(request, reading, one));
  /** What a path that repeats the base path is meant to be. */
  const withoutBase = (request: ApiRequest, reading: Reading) =>
    base.length > 0 && base.every((segment, index) => segment.toLowerCase() === reading[index]?.toLowerCase())
      ? documented(request, reading.slice(base.length))
      : [];

  function classify(request: ApiRequest, reading: Reading): Classification {
    const operations = [...documented(request, reading), ...withoutBase(request, reading)];
    const { method } = request;
    if (operations.length === 0) {
      const unknown = { risk: isSafeMethod(method) ? "low" : "high", secret: namesSecret(method, reading) } as const;
      return worstOf([unknown, ...spanning(reading, (start) => documented(request, start)).map(classificationOf)]);
    }
    const secret = operations.some((each) =>
      extensionsOf(each).secret !== false && (escapesMask(request, each) || asksForSecret(each, reading))
    );
    return worstOf([...operations.map(classificationOf), { risk: "low", secret }]);
  }

  function check(request: ApiRequest, operation: Operation | undefined): string[] {
    const [meant] = operation ? [] : withoutBase(request, segmentsOf(request.path));
    if (meant) throw notSent(`leave out the base path, as in ${meant.key}`);
    // Such as Gitea's `sudo`, with which a script could act as someone else. An operation may have its own use for one.
    const own = operation?.parameters.map(({ name }) => name) ?? [];
    const key = keysIn(schemes, "query").find((name) => !own.includes(name) && queryValue(request, name)) ??
      keysIn(schemes, "cookie").find((name) => cookieValue(new Headers(request.headers), name));
    if (key) throw notSent(`"${key}" is one of the API's credentials, which only the server sets`);
    return [];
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
    catalog: () => Promise.resolve({ catalog, notice: noticeOn(files, api.documents) }),
    specGlobals: {},
    familiesOf,
    // A deny rule holds whether or not it was written with the base path.
    aliasesOf: (reading) => base.length > 0 ? [[...base, ...reading]] : [],
    classify,
    scriptHeaders: (operation) =>
      (operation?.parameters ?? []).flatMap(({ name, in: place }) =>
        place === "cookie" ? place : place === "header" && !isOurs(name.toLowerCase()) ? name.toLowerCase() : []
      ),
    // Links and redirects repeat the key, and it is added again as the request leaves.
    shape: (request, operation) =>
      shapeByDocument(queryKey ? withQuery(request, { [queryKey]: undefined }) : request, operation),
    validQuery(request) {
      const operation = catalog.match(request.method, segmentsOf(request.path));
      return operation && queryNamesOf(operation, request).concat(queryKey ?? []);
    },
    check,
    maskSecrets: (response, operation) =>
      operation && extensionsOf(operation).secret === false ? response : maskSecrets(response, operation, queryKey),
    errorIn,
    ...pagingAt(baseUrl, queryKey),
  };
}
