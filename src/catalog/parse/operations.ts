import { isObject, type JsonObject, type Method, METHODS } from "../../core/mod.ts";
import { listOf, objectOf, resolveReference, targetOfReference, textOf } from "./references.ts";
import type { ApiDocument, Operation, Parameter } from "../types.ts";

const PARAMETER_PLACES = ["path", "query", "header", "cookie"] as const;

/** Why a node cannot be read: its reference leads nowhere, or it is a parameter with no known place. */
export function faultIn(spec: JsonObject, node: unknown): string | undefined {
  let { $ref, in: place } = objectOf(node);
  for (let hops = 0; typeof $ref === "string"; hops++) {
    const target = hops < 32 ? targetOfReference(spec, $ref) : undefined;
    if (target === undefined) {
      const reason = $ref.startsWith("#") ? "points to nothing" : "leads to a file or URL that was not read";
      return `the reference ${JSON.stringify($ref)} ${reason}`;
    }
    ({ $ref, in: place } = objectOf(target));
  }
  if (typeof place !== "string" || PARAMETER_PLACES.some((known) => known === place)) return undefined;
  return `"in": ${JSON.stringify(place)} is none of ${PARAMETER_PLACES.join(", ")}`;
}

/** The document's operations, one for each method and path. */
export function operationsOf(document: ApiDocument): Operation[] {
  const byKey = new Map<string, DocumentedOperation>();
  // A path key with a query string is a second use of the plain path's operation, so the plain ones go first.
  const entries = Object.entries(objectOf(document.spec.paths)).filter(([path]) => path.startsWith("/"))
    .sort(([a], [b]) => Number(a.includes("?")) - Number(b.includes("?")));
  for (const [pathKey, node] of entries) {
    const isLost = faultIn(document.spec, node);
    const item = isLost
      ? Object.fromEntries(METHODS.map((method) => [method, node]))
      : resolveReference(document.spec, node);
    for (const [name, given] of Object.entries(item)) {
      const method = METHODS.find((candidate) => candidate === name.toUpperCase());
      if (!method || !isObject(given)) continue;
      const raw = faultIn(document.spec, given) ? given : resolveReference(document.spec, given);
      const operation = new DocumentedOperation(method, pathKey.replace(/[?#].*/s, ""), raw, document, item);
      const plain = byKey.get(operation.key);
      if (plain) plain.addUse(operation);
      else byKey.set(operation.key, operation);
    }
  }
  return [...byKey.values()];
}

/** The request body's media type objects, by type. */
export function requestContent({ document, raw }: Operation): JsonObject {
  return objectOf(resolveReference(document.spec, raw.requestBody).content);
}

/** The media type objects of the successful responses, by type. */
export function responseContent({ document, raw }: Operation): JsonObject {
  const responses = objectOf(raw.responses);
  const statuses = Object.keys(responses).filter((status) => status.startsWith("2"));
  const content: JsonObject = {};
  for (const status of statuses.length > 0 ? statuses : ["default"]) {
    const types = objectOf(resolveReference(document.spec, responses[status]).content);
    for (const [type, media] of Object.entries(types)) content[type] ??= media;
  }
  return content;
}

/** Works out what needs references only when asked, which keeps the first request quick. */
class DocumentedOperation implements Operation {
  readonly key: string;
  readonly summary: string;
  readonly #pathItem: JsonObject;
  readonly #otherUses: Operation[] = [];
  #parameters?: Parameter[];
  #requestTypes?: string[];
  #responseTypes?: string[];

  constructor(
    readonly method: Method,
    readonly path: string,
    readonly raw: JsonObject,
    readonly document: ApiDocument,
    pathItem: JsonObject,
  ) {
    this.key = `${method} ${path}`;
    this.#pathItem = pathItem;
    const summary = textOf(raw.summary) || textOf(pathItem.summary) || textOf(raw.description).split(/\.\s/)[0]!;
    this.summary = (summary || textOf(raw.operationId)).slice(0, 200).replace(/\s+/g, " ").trim();
  }

  addUse(other: Operation): void {
    this.#otherUses.push(other);
  }

  get parameters(): Parameter[] {
    return this.#parameters ??= this.#readParameters();
  }

  get fault(): string | undefined {
    const { raw, document } = this;
    const inputs = [raw, raw.requestBody, ...listOf(this.#pathItem.parameters), ...listOf(raw.parameters)];
    return inputs.values().map((node) => faultIn(document.spec, node)).find(Boolean);
  }

  get requestTypes(): string[] {
    return this.#requestTypes ??= Object.keys(requestContent(this));
  }

  get responseTypes(): string[] {
    return this.#responseTypes ??= Object.keys(responseContent(this));
  }

  #readParameters(): Parameter[] {
    const undeclared = [...this.path.matchAll(/\{([^}]+)\}/g)].map(([, name]) => ({ name, in: "path" }));
    const nodes = [...undeclared, ...listOf(this.#pathItem.parameters), ...listOf(this.raw.parameters)];
    const own = nodes.flatMap((node) => readParameter(this.document.spec, node));
    const byPlace = new Map(own.map((parameter) => [`${parameter.in} ${parameter.name}`, parameter]));
    for (const parameter of this.#otherUses.flatMap((use) => use.parameters)) {
      const place = `${parameter.in} ${parameter.name}`;
      if (!byPlace.has(place)) byPlace.set(place, { ...parameter, required: false });
    }
    return [...byPlace.values()];
  }
}

function readParameter(spec: JsonObject, node: unknown): Parameter[] {
  const raw = resolveReference(spec, node);
  const place = PARAMETER_PLACES.find((candidate) => candidate === raw.in);
  if (!place || raw.name === undefined) return [];
  const style = textOf(raw.style) || (place === "query" || place === "cookie" ? "form" : "simple");
  const schema = resolveReference(spec, raw.schema ?? objectOf(Object.values(objectOf(raw.content))[0]).schema);
  return [{
    name: String(raw.name),
    in: place,
    required: place === "path" || raw.required === true,
    description: textOf(raw.description) || textOf(schema.description),
    style,
    explode: typeof raw.explode === "boolean" ? raw.explode : style === "form",
    schema,
    ...isObject(raw.content) && { mediaType: Object.keys(raw.content)[0] },
    ...raw.allowReserved === true && { allowReserved: true },
    ...raw.allowEmptyValue === true && { allowEmptyValue: true },
  }];
}
