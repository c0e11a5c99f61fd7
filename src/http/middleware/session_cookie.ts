import { parse, serialize } from "hono/utils/cookie";
import { SESSION_MS } from "../../auth/mod.ts";

const PAGE_PATHS = ["/activity", "/approvals", "/connections", "/files", "/oauth2/authorize"];

/** Cookies ignore ports, so two servers on one host need two names. */
const nameFor = ({ protocol, port }: URL): string =>
  `${protocol === "https:" ? "__Host-" : ""}mc8yp-session${port && `-${port}`}`;

export function sessionIn(request: Request, base: string): string | undefined {
  const name = nameFor(new URL(base));
  return parse(request.headers.get("cookie") ?? "", name)[name];
}

/** The `Set-Cookie` headers that begin a session, or end it when there is no `value`. */
export function sessionCookies(base: string, value = ""): string[] {
  const url = new URL(base);
  const secure = url.protocol === "https:";
  // On loopback a cookie for "/" would also go to an agent's OAuth callback, which is only another port.
  const paths = secure ? ["/"] : PAGE_PATHS.map((path) => new URL(base + path).pathname);
  const maxAge = value ? SESSION_MS / 1000 : 0;
  // Lax, since people arrive by links from chats and clients.
  return paths.map((path) => serialize(nameFor(url), value, { path, secure, maxAge, httpOnly: true, sameSite: "Lax" }));
}
