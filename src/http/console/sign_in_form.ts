import { html } from "hono/html";
import { type HtmlPage, notice, text } from "./layout.ts";

export interface SignInForm {
  /** The platform's name and address. */
  title: string;
  url: string;
  /** The address of the identity provider, where there is single sign-on. */
  provider?: string;
  user?: string;
  /** Only ever the simulated tenant's. */
  password?: string;
  /** On the person's own machine: the command that opens this page signed in. */
  command?: string;
  problem?: string;
  needsCode?: boolean;
  status?: number;
}

/** The code is asked for along with the password, so that no page or store holds a password between two steps. */
export function signInPage(form: SignInForm): HtmlPage {
  const { title, url, provider, user, password, command, problem, needsCode, status } = form;
  const withPassword = html`
    <form method="post" class="card">
      <input type="hidden" name="intent" value="sign-in">
      <label>User name
        <input name="user" value="${user}" autocomplete="username" autocapitalize="none" required ${!user &&
          !provider &&
          "autofocus"}>
      </label>
      <label>Password
        <input name="password" type="password" value="${password}" autocomplete="current-password" required ${user &&
          "autofocus"}>
      </label>
      <label>One-time code ${!needsCode && html`<small>(if you use an authenticator app)</small>`}
        <input name="code" inputmode="numeric" autocomplete="one-time-code" ${needsCode && "required"}>
      </label>
      <button class="main">Sign in</button>
    </form>
  `;
  const withProvider = provider && html`
    <form method="post" class="card">
      <button class="main" name="intent" value="single-sign-on" ${!user &&
        "autofocus"}>Sign in with single sign-on</button>
      <p><small>You go to ${new URL(provider).host}, and come back here.</small></p>
    </form>
    <details ${user && "open"}><summary>Use a password instead</summary>${withPassword}</details>
  `;
  const body = html`
    <h1>Sign in</h1>
    <p class="quiet">Use your ${title} account on <b>${new URL(url).host}</b>.</p>
    ${problem && notice(needsCode ? "warn" : "bad", text(problem))}
    ${password && notice("", "This is a simulated platform, so its administrator's login is filled in.")}
    ${withProvider || withPassword}
    ${command && html`
      <div class="card">
        Without a password, as with a token or single sign-on, run this in a terminal:
        <div class="line"><code>${command}</code></div>
      </div>
    `}
  `;
  return { title: "Sign in", body, status, isNarrow: true, leavesSite: provider !== undefined };
}
