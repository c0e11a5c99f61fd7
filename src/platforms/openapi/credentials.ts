/** Where a document's security schemes put a credential. */
import { Failure, type JsonObject, parseBasic } from "../../core/mod.ts";
import { type ApiDocument, resolveReference } from "../../catalog/mod.ts";
import { objectAt, textAt } from "../shared/values.ts";

export type Variables = Record<string, string | undefined>;
export type HeaderValues = Record<string, string>;

const HEADER_NAME = /^[\w!#$%&'*+.^`|~-]+$/;
const NAMES_A_CREDENTIAL = /auth|key|token|secret|pass|pwd|cookie|session|credential|jwt|sign|user|login|sudo|access/;
/** As in `Authorization: Token YOUR_TOKEN` and `with 'ApiKey' prefix`. */
const DESCRIBED_PREFIX = /authorization: ([a-z]+) \S|["'`]([a-z]+) ?["'`] (?:prefix|followed by a space)/i;

/** Lines such as `X-Api-Key: abc`, by lower-case name. A message never repeats one, since it may be all secret. */
export function parseHeaderLines(lines: readonly string[]): HeaderValues {
  return Object.fromEntries(lines.map((line) => {
    const [, name = "", value = ""] = /^([^:]*):(.*)$/s.exec(line)?.map((part) => part.trim()) ?? [];
    if (!HEADER_NAME.test(name) || !/^[ -~]+$/.test(value)) {
      throw new Failure("INVALID", 'Cannot use a --header: write it as "Name: value", on one line of ASCII text');
    }
    return [name.toLowerCase(), value];
  }));
}

export function schemesOf(documents: readonly ApiDocument[]): JsonObject[] {
  return documents.flatMap(({ spec }) =>
    Object.values(objectAt(spec, "components", "securitySchemes")).map((node) => resolveReference(spec, node))
  );
}

export const isHttp = (scheme: JsonObject, name: "basic" | "bearer"): boolean =>
  scheme.type === "http" && String(scheme.scheme).toLowerCase() === name;

/** The names of the API keys that go in one place. */
export const keysIn = (schemes: JsonObject[], place: "header" | "query" | "cookie"): string[] =>
  schemes.filter((scheme) => scheme.type === "apiKey" && scheme.in === place).map(({ name }) => String(name));

/** The lower-case headers in which a credential may come. */
export function credentialHeadersOf(schemes: JsonObject[]): string[] {
  const names = ["authorization", ...keysIn(schemes, "header").map((name) => name.toLowerCase())];
  return [...new Set(names)].filter((name) => HEADER_NAME.test(name));
}

export const isCredentialHeader = (name: string, schemes: JsonObject[]): boolean =>
  name.startsWith("?") || NAMES_A_CREDENTIAL.test(name) || credentialHeadersOf(schemes).includes(name);

const takesBearer = (schemes: JsonObject[]): boolean =>
  schemes.some((scheme) => isHttp(scheme, "bearer") || scheme.type === "oauth2" || scheme.type === "openIdConnect");

/** The query parameter that takes the token, where the document offers no header for one. */
export function queryKeyOf(schemes: JsonObject[]): string | undefined {
  const names = new Set(keysIn(schemes, "query"));
  return names.size === 1 && !takesBearer(schemes) && !keysIn(schemes, "header").length ? [...names][0] : undefined;
}

/** `source` is what messages call the token. One with a space in it has its prefix already. */
export function tokenHeader(token: string, schemes: JsonObject[], source: string): HeaderValues {
  if (!/^[ -~]+$/.test(token)) {
    throw new Failure("INVALID", `Cannot use ${source}: it holds a line break or a character outside ASCII`);
  }
  const inQuery = queryKeyOf(schemes);
  if (inQuery) return { [`?${inQuery}`]: token };
  const keys = takesBearer(schemes) ? [] : keysIn(schemes, "header").map((name) => name.toLowerCase());
  const likely = keys.filter((name) => name.endsWith("authorization"));
  const names = [...new Set(keys.includes("authorization") ? [] : likely.length ? likely : keys)];
  if (names.length > 1) {
    throw new Failure("INVALID", `Cannot tell whether ${source} goes in ${names.join(" or ")}: use --header`);
  }
  const [cookie] = keysIn(schemes, "cookie");
  if (cookie && schemes.every((scheme) => scheme.in === "cookie")) return { cookie: `${cookie}=${token}` };
  const [name = "authorization"] = names;
  if (token.includes(" ") || !name.endsWith("authorization")) return { [name]: token };
  const key = keys.length ? schemes.find((scheme) => String(scheme.name).toLowerCase() === name) : undefined;
  const described = DESCRIBED_PREFIX.exec(textAt(key, "description") ?? "")?.slice(1).find(Boolean);
  const isJwt = /^eyJ[\w-]+\.[\w-]+\./.test(token);
  const prefix = isJwt ? "Bearer" : described ?? (name === "authorization" ? "Bearer" : undefined);
  return { [name]: prefix ? `${prefix} ${token}` : token };
}

/** The operator's headers, with `MC8YP_TOKEN` unless they hold a credential in one of the schemes' headers. */
export function plainHeaders(lines: readonly string[] = [], { MC8YP_TOKEN }: Variables, schemes: JsonObject[] = []) {
  const own = parseHeaderLines(lines);
  const token = credentialHeadersOf(schemes).some((name) => name in own) ? undefined : MC8YP_TOKEN?.trim();
  return { ...(token && tokenHeader(token, schemes, "MC8YP_TOKEN")), ...own };
}

/** An API may repeat a whole value, or only what follows its scheme or a cookie's name. */
export function secretsIn(headers: HeaderValues): string[] {
  const parts = Object.entries(headers).flatMap(([name, value]) => [
    value,
    name.startsWith("?") && encodeURIComponent(value),
    ...name === "cookie"
      ? value.split(/(?:^|;\s*)[^=;]*=/)
      : [value.replace(/^\S+ +/, ""), parseBasic(value)?.password],
  ]);
  return [...new Set(parts)].filter((part): part is string => !!part);
}
