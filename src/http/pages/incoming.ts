import type { Context } from "hono";
import { bodyLimit } from "hono/body-limit";

/** Forms and registrations come from strangers, and are small. */
export const smallBody = bodyLimit({
  maxSize: 16 * 1024,
  onError: (context) =>
    context.json({ error: "invalid_request", error_description: "The body may have at most 16 KB" }, 413),
});

/** The peer's address. Headers that name another can be forged, so all callers behind one proxy count as one. */
export function addressOf({ env }: Context): string {
  return (env as Deno.ServeHandlerInfo<Deno.NetAddr> | undefined)?.remoteAddr?.hostname ?? "unknown";
}

/** Browsers send `Sec-Fetch-Site` to https and loopback, and `Origin` with every POST. */
export function isFromOwnPage({ headers }: Request, base: string): boolean {
  const site = headers.get("sec-fetch-site");
  return site ? site === "same-origin" : headers.get("origin") === new URL(base).origin;
}
