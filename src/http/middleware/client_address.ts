import { BlockList, isIPv4, isIPv6 } from "node:net";
import type { Context } from "hono";

const PRIVATE = new BlockList();
for (const [network, bits] of [["10.0.0.0", 8], ["127.0.0.0", 8], ["172.16.0.0", 12], ["192.168.0.0", 16]] as const) {
  PRIVATE.addSubnet(network, bits);
}
PRIVATE.addSubnet("fc00::", 7, "ipv6");
PRIVATE.addAddress("::1", "ipv6");

const isPrivate = (address: string): boolean =>
  isIPv4(address) ? PRIVATE.check(address) : isIPv6(address) && PRIVATE.check(address, "ipv6");

/**
 * The nearest public address on the request's way here, so that one stranger cannot use up the limits of everyone
 * behind the same proxy. What `X-Forwarded-For` says before that address is the stranger's own word.
 */
export function addressOf({ env, req }: Context): string {
  const peer = (env as Deno.ServeHandlerInfo<Deno.NetAddr>).remoteAddr.hostname;
  const forwarded = req.header("x-forwarded-for")?.split(",") ?? [];
  const hops = [...forwarded.map((hop) => hop.trim().replace(/^([\d.]+):\d+$/, "$1")), peer];
  return hops.findLast((hop) => !isPrivate(hop)) ?? hops[0]!;
}
