import { type ApiRequest, splitPath } from "../../core/mod.ts";
import type { Operation, Parameter } from "../../catalog/mod.ts";
import { takesList, takesObject } from "./styles.ts";

/** All of RFC 3986's reserved characters but those that would end or change a value in a query. */
const RESERVED = /%(2[4CF]|3[ABDF]|40)/g;

const isJoined = (parameter: Parameter): boolean =>
  !parameter.mediaType && (takesList(parameter) || takesObject(parameter));

/**
 * The path and query string as they go on the wire. The canonical form encodes every reserved character, and a server
 * looks for a style's own ones unencoded. Some services only answer a path that ends as their document has it.
 */
export function wireTarget({ path, query }: ApiRequest, operation: Operation | undefined): string {
  const declared = (place: Parameter["in"]) => operation?.parameters.filter((each) => each.in === place) ?? [];
  const styled = declared("path").filter((each) => each.style === "matrix" || isJoined(each));
  const segments = splitPath(path).map((segment, index) => {
    const own = styled.filter(({ name }) => splitPath(operation!.path)[index]?.includes(`{${name}}`));
    if (own.some(({ style }) => style === "matrix")) return segment.replace(/%(2C|3[BD])/g, decodeURIComponent);
    return own.length ? segment.replace(/%(2C|3D)/g, decodeURIComponent) : segment;
  });
  const pairs = query.map(([name, value]) => {
    const parameter = declared("query").find((each) => each.name === name);
    const kept = parameter?.allowReserved ? RESERVED : parameter && !parameter.explode && isJoined(parameter) && /%2C/g;
    const text = encodeURIComponent(value);
    return `${encodeURIComponent(name)}=${kept ? text.replace(kept, decodeURIComponent) : text}`;
  });
  const end = segments.length && operation?.path.endsWith("/") ? "/" : "";
  return `/${segments.join("/")}${end}${pairs.length ? `?${pairs.join("&")}` : ""}`;
}

/** The request's headers with the credential's, whose cookies come after those of the script and replace them. */
export function withCredential(headers: Record<string, string>, credential: Record<string, string>) {
  if (!headers.cookie || !credential.cookie) return { ...headers, ...credential };
  const pairs = `${headers.cookie}; ${credential.cookie}`.split(/;\s*/);
  const byName = new Map(pairs.map((pair) => [pair.split("=")[0], pair]));
  return { ...headers, ...credential, cookie: [...byName.values()].join("; ") };
}
