/** Lets only a person through to a page: the sign-in, the session, and the checks on every form. */
import type { Context } from "hono";
import { html } from "hono/html";
import { Failure, WrongLogin } from "../../core/mod.ts";
import { type Access, Sessions, type SignedIn, TooManyAttempts } from "../../auth/mod.ts";
import type { HttpDeps } from "../deps.ts";
import { addressOf } from "../middleware/client_address.ts";
import { sessionCookies, sessionIn } from "../middleware/session_cookie.ts";
import { senderOf } from "../middleware/origin.ts";
import { type Html, type HtmlPage, problemPage, respond, seeOther, text } from "./layout.ts";
import { type SignInForm, signInPage } from "./sign_in_form.ts";
import { leaveForProvider } from "./single_sign_on.ts";

/** One request from a person. */
export interface PageRequest {
  request: Request;
  /** The address that links begin with. */
  base: string;
  access: Access;
  /** Absent where a proxy has signed the person in. */
  signedIn?: SignedIn;
  /** What they submitted from one of our own pages. Absent for a GET. */
  form?: URLSearchParams;
  /** The hidden field that every form must have. */
  formToken: Html;
}

/** `holder` is what the token of their forms is tied to. */
type Person = Pick<PageRequest, "access" | "signedIn"> & { holder: string };

const REFUSED_FORM = "The form did not come from this server's page, or is out of date: open the page again";
const refuseForm = (): Response => respond(problemPage(403, "Nothing was done", REFUSED_FORM));

/**
 * What `show` makes of the request, or the sign-in form, which posts to the same address. A page that can only take
 * access away works `evenInOutage`, when the platform cannot be asked about the person.
 */
export async function requireSignIn(
  deps: HttpDeps,
  context: Context,
  show: (page: PageRequest) => Promise<HtmlPage | Response>,
  { evenInOutage = false } = {},
): Promise<Response> {
  const request = context.req.raw;
  const { authenticator, site, store } = deps;
  try {
    const form = request.method === "POST" ? new URLSearchParams(await request.text()) : undefined;
    if (form && senderOf(request, site.urlFor(request)) !== "own page") return refuseForm();
    const proxied = await authenticator.person?.(request);
    const person: Person | Response = proxied
      ? { access: proxied, holder: proxied.caller.principal.id }
      : await personOfSession(deps, context, evenInOutage, form);
    if (person instanceof Response) return person;

    const { access, signedIn, holder } = person;
    const [base, purpose, seal] = [site.urlFor(request), `form ${holder}`, await store.use(({ seal }) => seal)];
    if (form && !await Promise.try(() => seal.open(form.get("token") ?? "", purpose)).catch(() => "")) {
      return refuseForm();
    }
    const formToken = html`<input type="hidden" name="token" value="${seal.close("form", purpose)}">`;
    const page = await show({ request, base, access, signedIn, form, formToken });
    if (page instanceof Response) return page;
    const nav = html`
      <a href="${base}/approvals">Approvals</a>
      <a href="${base}/activity">Activity</a>
      <a href="${base}/files">Files</a>
      ${authenticator.isOAuth && html`<a href="${base}/connections">Connections</a>`}
      <span class="grow"></span>
      <span class="quiet">${text(access.caller.principal.user)}</span>
      ${signedIn &&
        html`<form method="post"><button class="link" name="intent" value="sign-out">Sign out</button></form>`}
    `;
    return respond(page, { nav, isProxied: !signedIn });
  } catch (error) {
    if (!(error instanceof Failure)) throw error;
    return respond(problemPage(error.code === "AUTHENTICATION" ? 403 : 503, "Cannot show this page", error.message));
  }
}

/** Also signs in and out. The `Authorization` header is never looked at: that is how agents call. */
async function personOfSession(
  deps: HttpDeps,
  context: Context,
  evenInOutage: boolean,
  form?: URLSearchParams,
): Promise<Person | Response> {
  const { site, policy } = deps;
  const sessions = new Sessions(deps);
  const request = context.req.raw;
  const base = site.urlFor(request);
  const { pathname, search } = new URL(request.url);
  const cookie = sessionIn(request, base);
  async function replaceSession(next?: string): Promise<Response> {
    if (cookie) await sessions.signOut(cookie);
    return seeOther(base + pathname + search, sessionCookies(base, next));
  }
  if (form?.get("intent") === "sign-out") return replaceSession();
  if (form?.get("intent") === "single-sign-on" && deps.singleSignOn) {
    return leaveForProvider(deps, base, pathname + search).catch((error) => refuseSignIn(deps, error, ""));
  }
  if (form?.get("intent") === "sign-in") {
    const [user = "", password = "", code] = ["user", "password", "code"].map((name) => form.get(name) || undefined);
    return sessions.signIn({ user, password, code }, addressOf(context))
      .then(replaceSession, (error) => refuseSignIn(deps, error, user));
  }
  const signedIn = cookie && await (evenInOutage ? sessions.findEvenInOutage(cookie) : sessions.find(cookie));
  if (signedIn) {
    const { caller, isApprover } = signedIn;
    return { access: { caller, policy, mayEnable: false, isApprover }, signedIn, holder: cookie };
  }
  const { user, password } = deps.demoCredential ?? {};
  const ended = form && { status: 403, problem: "Nothing was done, since you are not signed in" };
  return askToSignIn(deps, { user, password, ...ended });
}

function refuseSignIn(deps: HttpDeps, error: unknown, user: string): Response {
  if (!(error instanceof Failure)) throw error;
  const needsCode = error.code === "CODE_REQUIRED";
  const status = error.code === "LIMIT" ? 429 : needsCode || error.code === "AUTHENTICATION" ? 403 : 503;
  const problem = needsCode
    ? "Enter your password again, with the code from your authenticator app"
    : error instanceof WrongLogin
    ? `${deps.platform.title} did not accept the ${error.given}. Check them, and that the account is enabled`
    : error.message;
  const response = askToSignIn(deps, { user, needsCode, status, problem });
  if (error instanceof TooManyAttempts) response.headers.set("retry-after", String(error.retryAfterSeconds));
  return response;
}

function askToSignIn({ platform, url, singleSignOn }: HttpDeps, form: Omit<SignInForm, "title" | "url">): Response {
  return respond(signInPage({ title: platform.title, url, provider: singleSignOn?.client.issuer, ...form }));
}
