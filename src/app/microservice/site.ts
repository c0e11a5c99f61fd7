import { isLoopback } from "../../core/mod.ts";
import { CROSS_SITE, hasForeignOrigin } from "../../http/middleware/origin.ts";
import { hostnameOf, type Site } from "../../http/middleware/site.ts";
import { ownPrefixes } from "../../platforms/cumulocity/microservice/requests.ts";

/** Each proxy on the way adds a value, and the first is the caller's. */
const forwarded = ({ headers }: Request, name: string): string | undefined =>
  headers.get(`x-forwarded-${name}`)?.split(",")[0]?.trim() || undefined;

/** The host name that the caller addressed. */
export const forwardedHostname = (request: Request): string => hostnameOf(forwarded(request, "host") ?? "");

/**
 * A server that is reached only through a proxy, under any number of host names. No browser can open `clusterUrl`.
 * `domainOf` gives the public host name of the caller's tenant, once that is known.
 */
export function proxiedSite(
  clusterUrl: string,
  name: string,
  domainOf: (request: Request) => string | undefined,
): Site {
  const cluster = new URL(clusterUrl);
  // A platform on this machine, or one reached over TLS, is at the address that browsers use too.
  const isPrivate = cluster.protocol === "http:" && !isLoopback(cluster);
  const isFromCluster = (request: Request): boolean => isPrivate && forwardedHostname(request) === cluster.hostname;

  function originOf(request: Request): string | undefined {
    const scheme = forwarded(request, "proto")?.toLowerCase() === "http" ? "http" : "https";
    return URL.parse(`${scheme}://${forwarded(request, "host") ?? ""}`)?.origin;
  }

  return {
    urlFor(request) {
      const domain = domainOf(request);
      const addressed = isFromCluster(request) ? undefined : originOf(request);
      return (addressed ?? (domain ? `https://${domain}` : cluster.origin)) + ownPrefixes(request.headers, name)[0];
    },
    refusalOf(request) {
      // A service in the cluster may pass on the Origin of the page that it works for.
      if (isFromCluster(request)) return undefined;
      if (hasForeignOrigin(request, ({ hostname }) => hostname === forwardedHostname(request))) return CROSS_SITE;
    },
  };
}
