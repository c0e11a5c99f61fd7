import { closest, distance } from "fastest-levenshtein";
import { type ApiCall, bareName, isObject, notSent, oneLine, type QueryPairs } from "../../core/mod.ts";
import type { Operation, Parameter } from "../../catalog/mod.ts";
import { mediaText, pairsOf, takesObject } from "./styles.ts";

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

function pairsIn(search: string): [string, string][] {
  const encoded = search.replace(/(?<=\d\d:\d\d(?:\.\d{1,9})?)\+(?=\d\d:?\d\d)/g, "%2B");
  // Outside a time zone a plus stands for a space, which is in doubt beside real spaces or within raw quotes.
  const isInDoubt = (pair: string): boolean =>
    pair.split("'").some((part, index) => part.includes("+") && (index % 2 || pair.includes(" ")));
  if (encoded.split("&").some(isInDoubt)) {
    throw notSent(`a "+" in the path's query string would be read as a space: pass the filter in query`);
  }
  return [...new URLSearchParams(encoded)];
}

/** The call's query string and `query` together, encoded as the operation declares. */
export function encodeFilters(search: string, query: ApiCall["query"] = {}, operation?: Operation): Filters {
  const inPath = search ? pairsIn(search) : [];
  const given: [string, unknown][] = Array.isArray(query) ? query : Object.entries(query);
  const twice = inPath.find(([name]) => given.some(([other]) => other === name));
  if (twice) throw notSent(`"${oneLine(twice[0])}" is given both in the path and in query`);

  const filters: Filters = { pairs: [], names: [], blank: [] };
  for (const [index, [name, value]] of [...inPath, ...given].entries()) {
    if (METHOD_OVERRIDE.test(name)) throw notSent(`"${name}" would replace the method: use the method option`);
    const items = Array.isArray(value) ? value : isObject(value) ? Object.values(value) : [value];
    filters.names.push(name);
    const declared = queryParametersOf(operation).find((parameter) => parameter.name === name);
    if (declared?.allowEmptyValue && value === "") {
      filters.pairs.push([name, ""]);
      continue;
    }
    // Pairs are as they go on the wire already.
    const isWritten = typeof value === "string" && (index < inPath.length || Array.isArray(query));
    if (declared?.mediaType && !isBlank(value) && !isWritten) {
      filters.pairs.push([name, mediaText(value, declared)]);
      continue;
    }
    if (Array.isArray(value) && value.length === 0) {
      throw notSent(
        `the filter "${oneLine(name)}" is an empty list, which would match everything. ` +
          "Skip the request where the list is empty, or leave the filter out",
      );
    }
    if (items.length === 0 || items.some(isBlank)) {
      if (items.some((item) => !isBlank(item))) {
        throw notSent(`the filter "${oneLine(name)}" holds an empty or undefined item`);
      }
      filters.blank.push(name);
      continue;
    }
    for (const pair of encodeParameter(name, value, declared)) filters.pairs.push(pair);
  }
  return filters;
}

function encodeParameter(name: string, value: unknown, declared?: Parameter): QueryPairs {
  if (isObject(value) && !(declared && takesObject(declared))) {
    throw notSent(`the filter "${oneLine(name)}" holds an object: pass its id or a text`);
  }
  const pairs = pairsOf(name.toWellFormed(), value, declared ?? { style: "form", explode: true });
  const override = pairs.find(([key]) => METHOD_OVERRIDE.test(key));
  if (override) throw notSent(`"${override[0]}" would replace the method: use the method option`);
  return pairs;
}

const wordsOf = (name: string): string => name.split(/(?=[A-Z])|[^a-zA-Z\d]/).map(bareName).sort().join();

/** Another letter case, a typo or two, words swapped (`fromDate`), or `Id` added or left off. */
function isSlipFor(name: string, valid: string): boolean {
  const [typed, meant] = [bareName(name), bareName(valid)];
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
