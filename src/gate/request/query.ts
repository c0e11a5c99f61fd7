import { closest, distance } from "fastest-levenshtein";
import { type ApiCall, isObject, oneLine, type QueryPairs } from "../../core/mod.ts";
import type { Operation, Parameter } from "../../catalog/mod.ts";
import { notSent } from "./path.ts";

const DELIMITERS: Record<string, string> = { spaceDelimited: " ", pipeDelimited: "|" };
/** Web frameworks that take these as the request's real method. */
const METHOD_OVERRIDE = /^(_method|x-(http-)?method(-override)?|x-http-method|\$httpmethod)$/i;

export interface Filters {
  pairs: QueryPairs;
  /** The parameters as they were named, which an object's pairs do not show. */
  names: string[];
  /** Those whose value was empty or undefined. They are not in `pairs`. */
  blank: string[];
}

export const queryParametersOf = (operation?: Operation): Parameter[] =>
  operation?.parameters.filter((parameter) => parameter.in === "query") ?? [];

const isBlank = (value: unknown): boolean =>
  value === undefined || value === null || (typeof value === "string" && /^\s*$|^undefined$/.test(value));

/** The call's query string and `query` together, encoded as the operation declares. */
export function encodeFilters(search: string, query: ApiCall["query"] = {}, operation?: Operation): Filters {
  const encoded = search.replace(/(?<=\d\d:\d\d(?:\.\d{1,9})?)\+(?=\d\d:?\d\d)/g, "%2B");
  // Outside a time zone a plus stands for a space, which is in doubt beside real spaces or within raw quotes.
  const isInDoubt = (pair: string): boolean =>
    pair.split("'").some((part, index) => part.includes("+") && (index % 2 || pair.includes(" ")));
  if (encoded.split("&").some(isInDoubt)) {
    throw notSent(`a "+" in the path's query string would be read as a space: pass the filter in query`);
  }
  const inPath = [...new URLSearchParams(encoded)];
  const given: [string, unknown][] = Array.isArray(query) ? query : Object.entries(query);
  const twice = inPath.find(([name]) => given.some(([other]) => other === name));
  if (twice) throw notSent(`"${oneLine(twice[0])}" is given both in the path and in query`);

  const filters: Filters = { pairs: [], names: [], blank: [] };
  for (const [name, value] of [...inPath, ...given]) {
    if (METHOD_OVERRIDE.test(name)) throw notSent(`"${name}" would replace the method: use the method option`);
    const items = Array.isArray(value) ? value : isObject(value) ? Object.values(value) : [value];
    filters.names.push(name);
    if (items.length === 0 || items.some(isBlank)) {
      if (items.some((item) => !isBlank(item))) {
        throw notSent(`the filter "${oneLine(name)}" holds an empty or undefined item`);
      }
      filters.blank.push(name);
      continue;
    }
    const declared = queryParametersOf(operation).find((parameter) => parameter.name === name);
    for (const pair of encodeParameter(name, value, declared)) filters.pairs.push(pair);
  }
  return filters;
}

/** See https://spec.openapis.org/oas/v3.0.3#style-examples. */
function encodeParameter(name: string, value: unknown, declared?: Parameter): QueryPairs {
  const text = (item: unknown): string => {
    if (typeof item === "object") throw notSent(`the filter "${oneLine(name)}" holds an object: pass its id or a text`);
    return String(item).toWellFormed();
  };
  if (isObject(value) && (declared?.schema.type === "object" || declared?.style === "deepObject")) {
    const entries = Object.entries(value).map(([key, item]): [string, string] => [key, text(item)]);
    if (declared.style === "deepObject") return entries.map(([key, item]) => [`${name}[${key}]`, item]);
    return declared.explode ? entries : [[name, entries.flat().join(",")]];
  }
  if (!Array.isArray(value)) return [[name.toWellFormed(), text(value)]];
  if (declared && !declared.explode) return [[name, value.map(text).join(DELIMITERS[declared.style] ?? ",")]];
  return value.map((item) => [name.toWellFormed(), text(item)]);
}

const bare = (name: string): string => name.toLowerCase().replace(/[^a-z\d]/g, "");
const wordsOf = (name: string): string => name.split(/(?=[A-Z])|[^a-zA-Z\d]/).map(bare).sort().join();

/** Another letter case, a typo or two, words swapped (`fromDate`), or `Id` added or left off. */
function isSlipFor(name: string, valid: string): boolean {
  const [typed, meant] = [bare(name), bare(valid)];
  const typos = Math.min(2, Math.floor(meant.length / 4));
  return distance(typed, meant) <= typos || wordsOf(name) === wordsOf(valid) || typed === `${meant}id` ||
    meant === `${typed}id` || [...typed].sort().join() === [...meant].sort().join();
}

/**
 * Platforms ignore a filter that they do not know, and then act on everything. `valid` is absent where nothing is
 * known of the path. Throws `INVALID`, and returns notices.
 */
export function checkFilters(filters: Filters, valid: string[] | undefined, isWrite: boolean): string[] {
  const notices: string[] = [];
  const choices = valid?.length ? `The valid ones are ${oneLine(valid.join(", "), 900)}` : "It takes none";
  for (const name of new Set(filters.names)) {
    const shown = `"${oneLine(name, 80)}"`;
    if (valid && !valid.includes(name) && !valid.includes(name.replace(/\[.*\]$/, ""))) {
      const meant = valid.find((candidate) => isSlipFor(name.slice(0, 80), candidate));
      const nearest = meant ?? (isWrite && valid.length ? closest(name.slice(0, 80), valid) : undefined);
      const problem = `${shown} is not a parameter that this operation is known to honour`;
      if (meant || isWrite) throw notSent(`${problem}${nearest ? `; the nearest is "${nearest}"` : ""}. ${choices}`);
      notices.push(`${problem}, so the answer may not be filtered by it. ${choices}`);
    } else if (filters.blank.includes(name)) {
      if (isWrite) {
        throw notSent(`the filter ${shown} is empty or undefined, and without it the write would reach more`);
      }
      notices.push(`The filter ${shown} was empty or undefined and was left out, so the answer is NOT filtered by it`);
    }
  }
  return notices;
}
