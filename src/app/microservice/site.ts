import { isLoopback } from "../../core/mod.ts";
import { CROSS_SITE, hasForeignOrigin } from "../../http/middleware/origin.ts";
import { hostnameOf, type Site } from "../../http/middleware/site.ts";

export interface ProxiedSiteOptions {
  /** The platform's address inside the cluster, which no browser can open. */
  clusterUrl: string;
  /** The path that the proxy has cut off. */
  prefixOf(request: Request): string;
  /** The public host name of the caller's tenant, once that is known. */
  domainOf(request: Request): string | undefined;
}

/** Each proxy on the way adds a value, and the first is the caller's. */
const forwarded = ({ headers }: Request, name: string): string | undefined =>
  headers.get(`x-forwarded-${name}`)?.split(",")[0]?.trim() || undefined;

/** The host name that the caller addressed. */
export const forwardedHostname = (request: Request): string => hostnameOf(forwarded(request, "host") ?? "");

/** A server that is reached only through a proxy, under any number of host names. */
export function proxiedSite({ clusterUrl, prefixOf, domainOf }: ProxiedSiteOptions): Site {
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
      return (addressed ?? (domain ? `https://${domain}` : cluster.origin)) + prefixOf(request);
    },
    refusalOf(request) {
      // A service in the cluster may pass on the Origin of the page that it works for.
      if (isFromCluster(request)) return undefined;
      if (hasForeignOrigin(request, ({ hostname }) => hostname === forwardedHostname(request))) return CROSS_SITE;
    },
  };
}
