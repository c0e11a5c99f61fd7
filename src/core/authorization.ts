import { Buffer } from "node:buffer";

/** Where an answer held a secret, such as the caller's own credential. It has a text of its own, so that it is never written back. */
export const CREDENTIAL_MASK = "[redacted credential]";

/** The user and password of a Basic `Authorization` header (RFC 7617). The password may hold colons. */
export function parseBasic(
  header: string | null,
  { needsPassword = true } = {},
): { user: string; password: string } | undefined {
  const encoded = /^Basic +([\w+/=-]+)$/i.exec(header ?? "")?.[1] ?? "";
  const [, user, password = ""] = /^([^:]+):?(.*)$/s.exec(Buffer.from(encoded, "base64").toString()) ?? [];
  return user && (password || !needsPassword) ? { user, password } : undefined;
}

export function basicHeader(user: string, password: string): string {
  return `Basic ${Buffer.from(`${user}:${password}`).toString("base64")}`;
}

export function parseBearer(header: string | null): string | undefined {
  return /^Bearer +(\S+)$/i.exec(header ?? "")?.[1];
}

export function cookieValue(headers: Headers, name: string): string | undefined {
  const pair = headers.get("cookie")?.split(/;\s*/).find((cookie) => cookie.startsWith(`${name}=`));
  return pair?.slice(name.length + 1).replace(/^"(.*)"$/, "$1") || undefined;
}

/** When a token ends, in milliseconds since 1970, if it is a JWT that says so. Nothing is verified. */
export function expiryOf(token: string): number | undefined {
  try {
    const { exp } = JSON.parse(Buffer.from(token.split(".")[1] ?? "", "base64url").toString());
    return typeof exp === "number" ? exp * 1000 : undefined;
  } catch {
    return undefined;
  }
}
