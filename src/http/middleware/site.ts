import { isIP } from "node:net";

/** Where the server is, as its callers see it. */
export interface Site {
  /** The address that links begin with, without a trailing slash. */
  urlFor(request: Request): string;
  /** Why the request's Host or Origin is not accepted, if it is not. */
  refusalOf(request: Request): string | undefined;
}

const LOOPBACK = ["localhost", "127.0.0.1", "[::1]"];

export const hostnameOf = (host: string | null): string => URL.parse(`http://${host}`)?.hostname ?? "";

/** Guards against DNS rebinding and other sites' pages, as the Streamable HTTP transport requires. */
export function directSite(
  { host, publicUrl, allowedHosts }: { host: string; publicUrl?: string; allowedHosts: string[] },
): Site {
  const named = [...allowedHosts, ...publicUrl ? [publicUrl] : []].map((name) =>
    hostnameOf(name.trim().replace(/^\w+:\/\//, ""))
  );
  const known = new Set([...LOOPBACK, hostnameOf(host), ...named]);
  const isLocal = LOOPBACK.includes(hostnameOf(host)) || host === "::1";
  return {
    urlFor: (request) => publicUrl ?? `http://${request.headers.get("host")}`,
    refusalOf({ headers }) {
      const hostname = hostnameOf(headers.get("host"));
      // A page can rebind only a name, so an address is safe wherever the server can be reached by one.
      if (!known.has(hostname) && (isLocal || !isIP(hostname.replace(/^\[|\]$/g, "")))) {
        return `This server does not answer to the host "${hostname}": start it with --allowed-host or --public-url`;
      }
      const origin = headers.get("origin");
      if (origin === null) return undefined;
      const from = URL.parse(origin)?.hostname ?? "";
      return known.has(from) || from === hostname ? undefined : "Requests from another site's pages are not accepted";
    },
  };
}

/** Browsers send `Sec-Fetch-Site` to https and loopback, and `Origin` with every POST. */
export function isFromOwnPage({ headers }: Request, base: string): boolean {
  const site = headers.get("sec-fetch-site");
  return site ? site === "same-origin" : headers.get("origin") === new URL(base).origin;
}
