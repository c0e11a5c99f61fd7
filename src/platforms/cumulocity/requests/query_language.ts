/** The inventory query language: writing values into it, and finding what the tenant would misread without a word. */

import { Failure } from "../../../core/mod.ts";

/** A value as a literal; an array becomes a comma list. A `*` stays the wildcard, which the language cannot escape. */
export function quote(value: unknown): string {
  if (Array.isArray(value) && value.length > 0) return value.map(quote).join(",");
  if (value === null || typeof value === "boolean") return String(value);
  if (typeof value === "number" && Number.isFinite(value)) {
    if (Number.isSafeInteger(value)) return String(value);
    // Unlike `String`, this never writes an exponent.
    return `${value.toLocaleString("en-US", { useGrouping: false, maximumSignificantDigits: 21 })}d`;
  }
  if (typeof value !== "string") {
    const what = Array.isArray(value) ? "an empty array" : typeof value === "object" ? "an object" : String(value);
    const message = `Cannot write ${what} into a query: give a string, number, boolean, Date, null or a list`;
    throw new Failure("INVALID", message);
  }
  // With a wildcard in it, the tenant reads the text as a regular expression.
  const special = value.includes("*") ? /[\\()[\]{}.+?|^$]/g : /[\\()[\]{}]/g;
  return `'${value.replace(special, "\\$&").replaceAll("'", "''")}'`;
}

const TOKEN = /'(?:[^']|'')*'|\$(?:filter|orderby)=|[(),]|[^\s(),']+|'/g;
const COMPARISONS = ["eq", "gt", "ge", "lt", "le"];
const DATE_FIELDS = ["creationTime", "lastUpdated"];
const TEXT_FIELDS = ["id", "type", "name", "owner"];
const STANDARD_FIELDS = [
  ...TEXT_FIELDS,
  ...DATE_FIELDS,
  ...["self", "supportedMeasurements", "childAssets", "childDevices", "childAdditions", "externalIds"],
];

function misreadComparison(field: string, operator: string, value: string): string | undefined {
  if ((field === "id" || field === "_id") && /^\d+$/.test(value)) {
    return `ids are text, so a bare number matches nothing. Write ${field} ${operator} '${value}'`;
  }
  if (DATE_FIELDS.includes(field) && value !== "null") {
    return `a date test without .date matches nothing. Write ${field}.date ${operator} ${value}`;
  }
  if (/^-?\d+\.\d+$/.test(value)) {
    return `a decimal without a suffix is compared as text. Write ${field} ${operator} ${value}d, or '${value}' for text`;
  }
  if (value.startsWith("'") && value.includes("*")) {
    const escaped = value.replace(/\\.|[()[\]{}+?|^$]/gs, (found) => found.length === 1 ? `\\${found}` : found);
    if (escaped !== value) {
      return `text with a * is read as a regular expression. Write ${field} ${operator} ${escaped}, as cumulocity.filter does`;
    }
  }
}

function misreadHas(field: string): string {
  const instead = TEXT_FIELDS.includes(field) ? `Write ${field} eq '*'` : "Read the objects and test it in the script";
  return `has() and hasany() see only custom fragments, so ${field} never matches. ${instead}`;
}

/** Why the tenant would answer this query with 200 and the wrong objects. A query that it rejects is left to it. */
export function misreadingOf(query: string): string | undefined {
  const tokens: string[] = query.match(TOKEN) ?? [];
  if (tokens.includes("'")) return undefined;
  const orderAt = tokens.indexOf("$orderby=");
  if (orderAt > 0 && !tokens.includes("$filter=")) {
    return `a filter before $orderby is dropped unless it is marked. Write $filter=${query.trim()}`;
  }
  let isInHas = false;
  for (const [index, token] of tokens.entries()) {
    const [next = "", afterNext] = tokens.slice(index + 1, index + 3);
    if ((token === "has" || token === "hasany") && next === "(") isInHas = true;
    else if (token === ")") isInHas = false;
    else if (isInHas && STANDARD_FIELDS.includes(token)) return misreadHas(token);
    const misreading = afterNext && COMPARISONS.includes(next) && misreadComparison(token, next, afterNext);
    if (misreading) return misreading;
  }
}
