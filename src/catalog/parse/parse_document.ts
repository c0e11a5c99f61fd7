import { Failure, isObject, type JsonObject, messageOf } from "../../core/mod.ts";
import { checkReferences } from "./check_references.ts";
import { faultIn, operationsOf } from "./operations.ts";
import { keysOf, listOf, objectOf, referenceTo, resolveReference, textOf } from "./references.ts";
import type { ApiDocument } from "../types.ts";

export interface DocumentOrigin {
  /** The file or address, for messages. */
  source: string;
  family: string;
  /** Put before each path that lacks it. */
  prefix?: string;
}

/**
 * Reads OpenAPI 3 or Swagger 2, in JSON or YAML. Throws `INVALID`, with the source and the place, for one that cannot
 * be used at all.
 */
export async function parseDocument(bytes: Uint8Array, origin: DocumentOrigin): Promise<ApiDocument> {
  const { source, family, prefix = "" } = origin;
  try {
    const spec = await asVersion3(await parseTree(bytes, source));
    const { references, faults } = checkReferences(spec);
    movePaths(spec, tidyPrefix(prefix), references);
    const document = { family, spec, faults };
    if (operationsOf(document).length === 0) throw new SyntaxError('it has no operations under "paths"');
    return document;
  } catch (cause) {
    throw new Failure("INVALID", `Cannot use the OpenAPI document ${source}: ${messageOf(cause)}`, { cause });
  }
}

/** The path of the document's first server, such as `/api/v1`; empty when it has none. */
export function basePathOf(spec: JsonObject): string {
  const server = objectOf(listOf(spec.servers)[0]);
  const defaultOf = (name: string) => objectOf(objectOf(server.variables)[name]).default;
  const url = textOf(server.url).trim().replace(/\{([^}]*)\}/g, (whole, name) => String(defaultOf(name) ?? whole));
  // Not `new URL`: hosts such as `<TENANT_DOMAIN>` are common, and so is a host without a scheme.
  const origin = /^(?:[^/]*\/\/[^/]*|localhost\b[^/]*|[^/.][^/]*(?:\.[a-z]|\.\d+\.\d+\.|:\d)[^/]*|\{[^/]*)/i;
  return tidyPrefix(url.replace(origin, "").replace(/[?#].*/s, ""));
}

function tidyPrefix(prefix: string): string {
  return prefix.split("/").filter((segment) => segment && segment !== ".").map((segment) => `/${segment}`).join("");
}

function decode(bytes: Uint8Array): string {
  try {
    return new TextDecoder("utf-8", { fatal: true }).decode(bytes);
  } catch {
    throw new SyntaxError("it is not UTF-8 text; save it as UTF-8");
  }
}

/** Any JSON or YAML file. Throws a `SyntaxError` that names the place. */
export async function parseTree(bytes: Uint8Array, source: string): Promise<unknown> {
  const text = decode(bytes);
  // YAML would take broken JSON and misread it: a comment becomes part of the next key.
  const looksLikeJson = /^\s*[{[]/.test(text);
  if (looksLikeJson || /\.json$/i.test(source) && /^\s*\//.test(text)) {
    try {
      return JSON.parse(text);
    } catch (error) {
      if (!/\.ya?ml$/i.test(source)) throw new SyntaxError(placeJsonError(text, messageOf(error)));
    }
  }
  return (await import("./parse_yaml.ts")).parseYaml(text);
}

/** V8 gives no position for an unexpected token, so this looks for the shortest beginning that holds one. */
function placeJsonError(text: string, message: string): string {
  const stated = /(?: in JSON)? at position (\d+).*/s.exec(message);
  let [low, high] = stated ? [Number(stated[1]), Number(stated[1])] : [0, text.length];
  while (low < high) {
    const middle = (low + high) >>> 1;
    if (hasUnexpectedToken(text.slice(0, middle + 1))) high = middle;
    else low = middle + 1;
  }
  const lines = text.slice(0, low).split("\n");
  const reason = message.slice(0, stated?.index).replace(/, (\.\.\.)?".*/s, "");
  return `invalid JSON at line ${lines.length}, column ${lines.at(-1)!.length + 1}: ${reason}`;
}

function hasUnexpectedToken(text: string): boolean {
  try {
    JSON.parse(text);
    return false;
  } catch (error) {
    return messageOf(error).startsWith("Unexpected token");
  }
}

async function asVersion3(spec: unknown): Promise<JsonObject> {
  if (isObject(spec) && /^2(\.|$)/.test(String(spec.swagger).trim())) {
    return (await import("./swagger.ts")).fromSwagger(spec);
  }
  if (!isObject(spec) || spec.openapi === undefined) {
    throw new SyntaxError('it has no "openapi" field at the top, nor "swagger": "2.0"');
  }
  if (!/^3(\.|$)/.test(String(spec.openapi).trim())) {
    throw new SyntaxError(`its "openapi" field is ${JSON.stringify(spec.openapi)}, and only version 3 can be read`);
  }
  return spec;
}

/** Gives each path its prefix and its own item, and keeps the references that lead into `paths` pointing right. */
function movePaths(spec: JsonObject, prefix: string, references: Iterable<JsonObject>): void {
  const moved = (key: string) => {
    const path = key.trim().replace(/^\/?/, "/");
    return `${path}/`.startsWith(`${prefix}/`) ? path : prefix + path;
  };
  for (const node of references) {
    const [section, path, ...rest] = keysOf(textOf(node.$ref));
    // A reference to a whole item is followed below, while the old keys still stand.
    if (section === "paths" && rest.length > 0) node.$ref = referenceTo([section, moved(path!), ...rest]);
  }
  const paths: Record<string, JsonObject> = {};
  for (const [key, item] of Object.entries(objectOf(spec.paths))) {
    if (key.startsWith("x-")) continue;
    // A lost item keeps its reference, so that its path is not taken for one without rules.
    const own = faultIn(spec, item) ? objectOf(item) : resolveReference(spec, item);
    paths[moved(key)] = { ...own, ...paths[moved(key)] };
  }
  spec.paths = paths;
}
