/** Lets only a person through to a page: the login, the session, and the checks on every form. */
import type { Context } from "hono";
import { html } from "hono/html";
import { Failure } from "../../core/mod.ts";
import { type Access, People, type SignedIn, TooManyAttempts } from "../../auth/mod.ts";
import type { Caller } from "../../gate/mod.ts";
import type { HttpDeps } from "../deps.ts";
import { sessionCookies, sessionIn } from "./cookie.ts";
import { addressOf, isFromOwnPage } from "./incoming.ts";
import { type Html, type HtmlPage, problemPage, respond, seeOther, text } from "./layout.ts";
import { type LoginForm, loginPage } from "./login_form.ts";

export type Lobby = Pick<HttpDeps, "runner" | "authenticator" | "site" | "url" | "verifier" | "policy">;

/** One request from a person. */
export interface Visit {
  request: Request;
  /** The address that links begin with. */
  base: string;
  access: Access;
  /** Absent where a proxy has logged the person in. */
  signedIn?: SignedIn;
  /** What they submitted from one of our own pages. Absent for a GET. */
  form?: URLSearchParams;
  /** The hidden field that every form must have. */
  formToken: Html;
}

type Show = (visit: Visit) => Promise<HtmlPage | Response>;

const REFUSED_FORM = "The form did not come from this server's page, or is out of date: open the page again";

export class Reception {
  readonly #lobby: Lobby;
  readonly #people: People;

  constructor(lobby: Lobby) {
    const { runner: { platform, store }, verifier, url } = this.#lobby = lobby;
    this.#people = new People({ platform, store, verifier, url });
  }

  /** What `show` makes of the visit, or the login form, which posts to the same address. */
  async receive(context: Context, show: Show): Promise<Response> {
    const request = context.req.raw;
    const { authenticator, site } = this.#lobby;
    try {
      const form = request.method === "POST" ? new URLSearchParams(await request.text()) : undefined;
      if (form && !isFromOwnPage(request, site.urlFor(request))) {
        return respond(problemPage(403, "Nothing was done", REFUSED_FORM));
      }
      if (!authenticator.person) return await this.#withSession(context, form, show);
      const access = await authenticator.person(request);
      return await this.#admit({ request, base: site.urlFor(request), access, form }, access.caller.principal.id, show);
    } catch (error) {
      if (!(error instanceof Failure)) throw error;
      return respond(problemPage(error.code === "AUTHENTICATION" ? 403 : 503, "Cannot show this page", error.message));
    }
  }

  /** The `Authorization` header is never looked at: that is how agents call. */
  async #withSession(context: Context, form: URLSearchParams | undefined, show: Show): Promise<Response> {
    const request = context.req.raw;
    const base = this.#lobby.site.urlFor(request);
    const { pathname, search } = new URL(request.url);
    const here = base + pathname + search;
    const cookie = sessionIn(request, base);
    if (form?.get("intent") === "sign-out") {
      if (cookie) await this.#people.signOut(cookie);
      return seeOther(here, sessionCookies(base));
    }
    if (form?.get("intent") === "sign-in") {
      const [user = "", password = "", code] = ["user", "password", "code"].map((name) => form.get(name) || undefined);
      return this.#people.signIn({ user, password, code }, addressOf(context)).then(async (session) => {
        if (cookie) await this.#people.signOut(cookie);
        return seeOther(here, sessionCookies(base, session));
      }, (error) => this.#refuseLogin(error, user));
    }
    const signedIn = cookie && await this.#people.find(cookie);
    if (!signedIn) {
      const { user, password } = this.#lobby.authenticator.demoLogin ?? {};
      const ended = form && { status: 403, problem: "Nothing was done, since you are not signed in" };
      return this.#loginForm({ user, password, ...ended });
    }
    const access = { caller: signedIn.caller, policy: this.#lobby.policy, mayEnable: false };
    return this.#admit({ request, base, access, signedIn, form }, cookie, show);
  }

  /** `holder` is what the form's token is tied to. */
  async #admit(arrival: Omit<Visit, "formToken">, holder: string, show: Show): Promise<Response> {
    const { store } = this.#lobby.runner;
    const { form, access: { caller }, base, signedIn } = arrival;
    const purpose = `form ${holder}`;
    const token = await store.use(({ seal }) => seal.close("form", purpose));
    if (
      form &&
      !await store.use(({ seal }) => Promise.try(() => seal.open(form.get("token") ?? "", purpose)).catch(() => ""))
    ) {
      return respond(problemPage(403, "Nothing was done", REFUSED_FORM));
    }
    const page = await show({ ...arrival, formToken: html`<input type="hidden" name="token" value="${token}">` });
    if (page instanceof Response) return page;
    return respond(page, { nav: this.#nav(base, caller, Boolean(signedIn)), isProxied: !signedIn });
  }

  #nav(base: string, { principal: { user } }: Caller, canSignOut: boolean): Html {
    return html`
      <a href="${base}/approvals">Approvals</a>
      ${this.#lobby.authenticator.hasConnections && html`<a href="${base}/connections">Connections</a>`}
      <span class="grow"></span>
      <span class="quiet">${text(user)}</span>
      ${canSignOut &&
        html`<form method="post"><button class="link" name="intent" value="sign-out">Sign out</button></form>`}
    `;
  }

  #refuseLogin(error: unknown, user: string): Response {
    if (!(error instanceof Failure)) throw error;
    const needsCode = error.code === "CODE_REQUIRED";
    const status = error.code === "LIMIT" ? 429 : needsCode || error.code === "AUTHENTICATION" ? 403 : 503;
    const problem = needsCode ? "Enter your password again, with the code from your authenticator app" : error.message;
    const response = this.#loginForm({ user, needsCode, status, problem });
    if (error instanceof TooManyAttempts) response.headers.set("retry-after", String(error.retryAfterSeconds));
    return response;
  }

  #loginForm(form: Omit<LoginForm, "title" | "url">): Response {
    const { runner: { platform: { title } }, url } = this.#lobby;
    return respond(loginPage({ title, url, ...form }));
  }
}
