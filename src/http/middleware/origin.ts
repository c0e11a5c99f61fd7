/** Whose page sent a request, by the headers that a browser sets and no page can: https://www.w3.org/TR/fetch-metadata/ */

export const CROSS_SITE = "Requests from another site's pages are not accepted";

/** Whether there is an `Origin`, and it is not one of ours. */
export function hasForeignOrigin({ headers }: Request, isOurs: (origin: URL) => boolean): boolean {
  if (!headers.has("origin")) return false;
  const origin = URL.parse(headers.get("origin")!);
  return !origin || !isOurs(origin);
}

/**
 * Browsers send `Sec-Fetch-Site` to https and loopback, and `Origin` with every POST. Another port of the same host is
 * another origin. Without `siteUrl`, no `Origin` counts as ours.
 */
export function senderOf(request: Request, siteUrl?: string): "own page" | "other page" | "address bar" | "program" {
  const site = request.headers.get("sec-fetch-site");
  if (site !== null) return site === "same-origin" ? "own page" : site === "none" ? "address bar" : "other page";
  if (!request.headers.has("origin")) return "program";
  return hasForeignOrigin(request, ({ origin }) => origin === URL.parse(siteUrl ?? "")?.origin)
    ? "other page"
    : "own page";
}
