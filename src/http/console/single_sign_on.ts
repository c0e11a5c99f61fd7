/** The way to the identity provider and back. The browser carries all state, so any replica can take the answer. */
import { html } from "hono/html";
import { parse, serialize } from "hono/utils/cookie";
import { Sessions } from "../../auth/mod.ts";
import type { Attempt } from "../../auth/sso/browser_flow.ts";
import { Failure } from "../../core/mod.ts";
import type { ConsoleDeps } from "../deps.ts";
import { sessionCookies } from "../middleware/session_cookie.ts";
import { problemPage, respond, seeOther } from "./layout.ts";

export const CALLBACK_PATH = "/sso/callback";
const ATTEMPT_MS = 15 * 60_000;
const PURPOSE = "single sign-on";

/** `page` is the path and query to return to. */
type Trip = Attempt & { page: string; until: number };

const isSecure = (base: string): boolean => base.startsWith("https:");
/** One for each attempt, so that two tabs do not spoil each other's. */
const nameFor = (base: string, state: string): string =>
  `${isSecure(base) ? "__Host-" : ""}mc8yp-sso-${state.replace(/\W/g, "").slice(0, 12)}`;

function tripCookie(base: string, state: string, value = ""): string {
  const secure = isSecure(base);
  const [path, maxAge] = [secure ? "/" : new URL(base + CALLBACK_PATH).pathname, value ? ATTEMPT_MS / 1000 : 0];
  return serialize(nameFor(base, state), value, { path, secure, maxAge, httpOnly: true, sameSite: "Lax" });
}

export async function leaveForProvider(
  { singleSignOn, store, clock }: ConsoleDeps,
  base: string,
  page: string,
  { asksConsent = false } = {},
): Promise<Response> {
  const { url, attempt } = await singleSignOn!.begin(base + CALLBACK_PATH, asksConsent);
  const trip: Trip = { ...attempt, page, until: clock.now() + ATTEMPT_MS };
  const sealed = await store.use(({ seal }) => seal.close(JSON.stringify(trip), PURPOSE));
  return seeOther(url, [tripCookie(base, attempt.state, sealed)]);
}

export async function returnFromProvider(deps: ConsoleDeps, request: Request): Promise<Response> {
  const { singleSignOn, store, clock, site } = deps;
  const [base, answer] = [site.urlFor(request), new URL(request.url).searchParams];
  const state = answer.get("state") ?? "";
  const sealed = parse(request.headers.get("cookie") ?? "")[nameFor(base, state)] ?? "";
  const trip = await store.use(({ seal }): Trip => JSON.parse(seal.open(sealed, PURPOSE))).catch(() => undefined);
  let response;
  try {
    if (!trip || trip.until < clock.now()) {
      throw new Failure("AUTHENTICATION", "This sign-in is over, or was begun in another browser");
    }
    const tokens = await singleSignOn!.finish(base + CALLBACK_PATH, answer, trip);
    response = tokens
      ? seeOther(base + trip.page, sessionCookies(base, await new Sessions(deps).signInWith(tokens)))
      : await leaveForProvider(deps, base, trip.page, { asksConsent: true });
  } catch (error) {
    if (!(error instanceof Failure)) throw error;
    const again = html`<p><a href="${base}${trip?.page ?? "/approvals"}">Try again</a></p>`;
    response = respond(problemPage(error.code === "AUTHENTICATION" ? 403 : 503, "Not signed in", error.message, again));
  }
  response.headers.append("set-cookie", tripCookie(base, state));
  return response;
}
