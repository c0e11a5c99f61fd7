/** Where codes may be sent: https, this machine (RFC 8252 section 7.3), or an application's own scheme (7.1). */
import { isLoopback } from "../../core/mod.ts";

const BROWSER_SCHEMES =
  /^(about|blob|chrome.*|data|file|filesystem|ftp|intent|javascript|mailto|vbscript|view-source|wss?):$/;

/** Why a client cannot register this redirect, if it cannot. */
export function faultOfRedirect(text: string): string | undefined {
  const url = URL.parse(text);
  if (!url || /[^!-~]/.test(text)) return "is not an absolute URL";
  if (text.includes("#") || url.username || url.password) return "cannot have a fragment or a user name";
  if (url.protocol === "http:" && !isLoopback(url)) return "must use https, unless it is on loopback";
  return BROWSER_SCHEMES.test(url.protocol) ? `cannot use the scheme ${url.protocol}` : undefined;
}

/** Exact, but for the port on loopback, which a native client picks anew each time. */
export function matchesRedirect(registered: string, given: string): boolean {
  const withoutPort = (text: string): string => text.replace(/^(http:\/\/(?:\[::1\]|[\w.]+)):\d+(?=[/?]|$)/, "$1");
  if (faultOfRedirect(given)) return false;
  return registered === given || withoutPort(registered) === withoutPort(given);
}
