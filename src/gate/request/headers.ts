import { decodeLoosely, isObject, notSent, oneLine } from "../../core/mod.ts";
import type { Operation } from "../../catalog/mod.ts";
import { fits, mediaText, pairsOf, takesObject, textOf } from "./styles.ts";

export const STANDARD_HEADERS = [
  ...["accept", "accept-language", "content-type", "content-disposition", "range"],
  ...["if-match", "if-none-match", "if-modified-since", "if-unmodified-since"],
];
/** Whatever a document declares: these carry credentials, or change the method, the path or the host. */
const NEVER_FROM_SCRIPTS =
  /^(authorization|host|forwarded|via|connection|upgrade|te|content-(length|encoding)|transfer-encoding|proxy-.*|x-(http-)?method.*|x-(forwarded|original|rewrite|real|host).*)$/;

/** Only those that the operation declares, from an object or from a header's text. */
function cookieHeader(given: unknown, operation: Operation | undefined): string {
  const declared = operation?.parameters.filter((each) => each.in === "cookie") ?? [];
  const names = declared.flatMap((
    each,
  ) => [each.name, ...takesObject(each) ? Object.keys(each.schema.properties ?? {}) : []]);
  const entries = isObject(given)
    ? Object.entries(given)
    : String(given).split(";").map((pair) => pair.trim().split(/=(.*)/s, 2).map(decodeLoosely) as [string, string]);
  const pairs = entries.flatMap(([name, value]) => {
    const parameter = declared.find((each) => each.name === name);
    if (!parameter || !isObject(given)) return [[name, value]];
    return parameter.mediaType ? [[name, mediaText(value, parameter)]] : pairsOf(name, value, parameter);
  });
  return pairs.map(([name, value]) => {
    if (!names.includes(name as string) || value === undefined) {
      const choices = declared.map((each) => each.name).join(", ") || "none";
      throw notSent(`the cookie "${oneLine(String(name), 80)}" cannot be set; this operation takes ${choices}`);
    }
    // What RFC 6265 does not allow in a value, and the sign that encodes it.
    return `${name}=${String(value).toWellFormed().replace(/[^!#$&-+\--:<-[\]-~,]+/g, encodeURIComponent)}`;
  }).join("; ");
}

/** `platformHeaders` are those that the platform lets scripts set. Throws `INVALID`. */
export function canonicalHeaders(
  given: Record<string, unknown>,
  platformHeaders: string[],
  operation: Operation | undefined,
): Record<string, string> {
  const allowed = [...STANDARD_HEADERS, ...platformHeaders.filter((name) => !NEVER_FROM_SCRIPTS.test(name))];
  return Object.fromEntries(
    Object.entries(given).map(([written, value]) => {
      const name = written.trim().toLowerCase();
      if (!allowed.includes(name)) {
        throw notSent(`the header "${oneLine(written, 80)}" cannot be set; those that can are ${allowed.join(", ")}`);
      }
      const declared = operation?.parameters.find((each) => each.in === "header" && each.name.toLowerCase() === name);
      if (name === "cookie") value = cookieHeader(value, operation);
      else if (declared && isStructured(value) && fits(value, declared)) value = textOf(value, declared);
      if (typeof value === "object" || !/^[\t\x20-\x7e]*$/.test(String(value))) {
        throw notSent(`the header "${name}" must be one line of ASCII text`);
      }
      return [name, String(value).trim()];
    }),
  );
}

const isStructured = (value: unknown): boolean => typeof value === "object" && value !== null;
