import { isIP } from "node:net";
import { isLoopback } from "../../core/mod.ts";
import { CROSS_SITE, hasForeignOrigin } from "./origin.ts";

/** Where the server is, as its callers see it. */
export interface Site {
  /** The address that links begin with, without a trailing slash. */
  urlFor(request: Request): string;
  /** Why the request's Host or Origin is not accepted, if it is not. */
  refusalOf(request: Request): string | undefined;
}

export const hostnameOf = (host: string | null): string => URL.parse(`http://${host}`)?.hostname ?? "";

/** Guards against DNS rebinding and other sites' pages, as the Streamable HTTP transport requires. */
export function directSite(
  { host, publicUrl, allowedHosts }: { host: string; publicUrl?: string; allowedHosts: string[] },
): Site {
  const named = [...allowedHosts, ...publicUrl ? [publicUrl] : []].map((name) =>
    hostnameOf(name.trim().replace(/^\w+:\/\//, ""))
  );
  const known = new Set(["localhost", "127.0.0.1", "[::1]", hostnameOf(host), ...named]);
  return {
    urlFor: (request) => publicUrl ?? `http://${request.headers.get("host")}`,
    refusalOf(request) {
      const hostname = hostnameOf(request.headers.get("host"));
      // A page can rebind only a name, so an address is safe wherever the server can be reached by one.
      if (!known.has(hostname) && (isLoopback(host) || !isIP(hostname.replace(/^\[|\]$/g, "")))) {
        return `This server does not answer to the host "${hostname}": start it with --allowed-host or --public-url`;
      }
      if (hasForeignOrigin(request, (from) => known.has(from.hostname) || from.hostname === hostname)) {
        return CROSS_SITE;
      }
    },
  };
}
