/** Lets only a person through to a page: the sign-in, the session, and the checks on every form. */
import type { Context } from "hono";
import { html } from "hono/html";
import { commandLine, Failure, WrongLogin } from "../../core/mod.ts";
import { type Access, Sessions, type SignedIn, TooManyAttempts } from "../../auth/mod.ts";
import type { Connection } from "../../run/mod.ts";
import type { ConsoleDeps } from "../deps.ts";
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
  /** For what the page does on the platform as the person. */
  connection: Connection;
  /** Absent where a proxy has signed the person in, and on their own machine. */
  signedIn?: SignedIn;
  /** What they submitted from one of our own pages. Absent for a GET. */
  form?: URLSearchParams;
  /** The hidden field that every form must have. */
  formToken: Html;
}

/** `holder` is what the token of their forms is tied to. */
type Person = Pick<PageRequest, "access" | "signedIn"> & { holder: string };

export const CLIENT = "the approvals page";
const REFUSED_FORM = "The form did not come from this server's page, or is out of date: open the page again";
const refuseForm = (): Response => respond(problemPage(403, "Nothing was done", REFUSED_FORM));

function navOf({ authenticator }: ConsoleDeps, { request, base, access }: PageRequest): Html {
  const section = new URL(request.url).pathname.split("/")[1];
  const links = ["Approvals", "Activity", "Files", ...authenticator.isOAuth ? ["Connections"] : []].map((name) => {
    const path = name.toLowerCase();
    return html`<a href="${base}/${path}" ${path === section && html`aria-current="page"`}>${name}</a>`;
  });
  const signOut = html`<button class="link" name="intent" value="sign-out">Sign out</button>`;
  return html`
    ${links}
    <form method="post" class="row person">
      <span class="quiet">${text(access.caller.principal.user)}</span> ${!authenticator.person && signOut}
    </form>
  `;
}

/**
 * What `show` makes of the request, or the sign-in form, which posts to the same address. A page that can only take
 * access away works `evenInOutage`, when the platform cannot be asked about the person.
 */
export async function requireSignIn(
  deps: ConsoleDeps,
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
    const token = seal.close("form", purpose);
    const formToken = html`<input type="hidden" name="token" value="${token}">`;
    // A process on the person's own machine keeps no credential in the store.
    const [callers, lends] = [() => Promise.resolve([access.caller]), deps.local ? undefined : {}];
    const connection = {
      policy: access.policy,
      client: CLIENT,
      callers,
      lends,
      linkTo: ({ id }: { id: string }) => `${base}/approvals/${id}`,
    };
    const visit = { request, base, access, connection, signedIn, form, formToken };
    const page = await show(visit);
    if (!(page instanceof Response)) {
      return respond(page, { nav: navOf(deps, visit), token, isProxied: Boolean(proxied) });
    }
    // A script that posts a form cannot read where a redirect leads.
    const location = request.headers.has("x-from-script") && page.headers.get("location");
    return location ? new Response(null, { status: 204, headers: { "x-location": location } }) : page;
  } catch (error) {
    if (!(error instanceof Failure)) throw error;
    return respond(problemPage(error.code === "AUTHENTICATION" ? 403 : 503, "Cannot show this page", error.message));
  }
}

/** Also signs in and out. The `Authorization` header is never looked at: that is how agents call. */
async function personOfSession(
  deps: ConsoleDeps,
  context: Context,
  evenInOutage: boolean,
  form?: URLSearchParams,
): Promise<Person | Response> {
  const { site, policy, local } = deps;
  const stored = new Sessions(deps);
  const sessions = local ?? stored;
  const request = context.req.raw;
  const base = site.urlFor(request);
  const { pathname, search } = new URL(request.url);
  const cookie = sessionIn(request, base);
  const command = local && commandLine(`console ${base}${/^(\/\w+)*/.exec(pathname)![0]}`);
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
      .then(replaceSession, (error) => refuseSignIn(deps, error, user, command));
  }
  const signedIn = cookie && !local
    ? await (evenInOutage ? stored.findEvenInOutage(cookie) : stored.find(cookie))
    : undefined;
  const person = signedIn ?? (cookie ? await local?.find(cookie) : undefined);
  if (person) {
    const { caller, isApprover } = person;
    return { access: { caller, policy, mayEnable: false, isApprover }, signedIn, holder: cookie! };
  }
  const { user, password } = deps.demoCredential ?? {};
  const ended = form && { status: 403, problem: "Nothing was done, since you are not signed in" };
  return askToSignIn(deps, { user, password, command, ...ended });
}

function refuseSignIn(deps: ConsoleDeps, error: unknown, user: string, command?: string): Response {
  if (!(error instanceof Failure)) throw error;
  const needsCode = error.code === "CODE_REQUIRED";
  const status = error.code === "LIMIT" ? 429 : needsCode || error.code === "AUTHENTICATION" ? 403 : 503;
  const problem = needsCode
    ? "Enter your password again, with the code from your authenticator app"
    : error instanceof WrongLogin
    ? `${deps.platform.title} did not accept the ${error.given}. Check them, and that the account is enabled`
    : error.message;
  const response = askToSignIn(deps, { user, needsCode, status, problem, command });
  if (error instanceof TooManyAttempts) response.headers.set("retry-after", String(error.retryAfterSeconds));
  return response;
}

function askToSignIn({ platform, url, singleSignOn }: ConsoleDeps, form: Omit<SignInForm, "title" | "url">): Response {
  return respond(signInPage({ title: platform.title, url, provider: singleSignOn?.client.issuer, ...form }));
}
