import { html } from "hono/html";
import { type ClientConnection, type ConnectedPerson } from "../../auth/oauth/mod.ts";
import { counted } from "../../core/mod.ts";
import { type Html, type HtmlPage, notice, tag, text, when } from "../console/layout.ts";
import type { PageRequest } from "../console/require_sign_in.ts";
import { CONSENT_WORDS } from "./consent_page.ts";

const TITLE = "Connections";

function historyOf({ isBound, createdAt, usedAt, origin }: ClientConnection): Html {
  const start = isBound ? "Added by the operator" : "Connected";
  const use = usedAt ? html`Last renewed ${when(usedAt)}.` : !isBound && "The client has not finished connecting.";
  return html`${start} ${when(createdAt)}${origin && html`, from ${text(origin)}`}. ${use}`;
}

function connectionRow({ formToken }: PageRequest, connection: ClientConnection, frame: "card" | "variant"): Html {
  const { id, name, consent, scopes } = connection;
  return html`
    <form method="post" class="${frame} row">
      ${formToken}
      <div class="grow">
        <div class="row">
          <b id="${id}">${text(name)}</b>
          ${tag(CONSENT_WORDS[consent][0], consent === "allow-writes" ? "warn" : "")}
        </div>
        <small>${historyOf(connection)}<br><code title="${scopes.join(" ")}">${id}</code></small>
      </div>
      <button name="revoke" value="${id}" aria-describedby="${id}">Revoke</button>
    </form>
  `;
}

const holdingsOf = ({ connections, sessions }: ConnectedPerson): string =>
  `${counted(connections.length, "client")} and ${counted(sessions, "browser session")}`;

function personCard(page: PageRequest, person: ConnectedPerson): Html {
  return html`
    <section class="card">
      <div class="row">
        <h2>${text(person.user)}</h2>
        <small class="grow">${holdingsOf(person)}</small>
        <a href="${page.base}/connections?${new URLSearchParams({ person: person.user })}"
          aria-label="Cut off ${person.user}">Cut off…</a>
      </div>
      ${person.connections.map((connection) => connectionRow(page, connection, "variant"))}
    </section>
  `;
}

const NONE = "No client is connected to your account.";

/** `others` are the rest of the tenant, for an approver. */
export function listPage(page: PageRequest, own: ClientConnection[], others: ConnectedPerson[]): HtmlPage {
  const { access: { caller: { principal }, isApprover }, signedIn, base } = page;
  const body = html`
    <h1>${TITLE}</h1>
    <p class="quiet">These can act as you on ${text(principal.tenantLabel)}. Revoking one takes effect at once.</p>
    ${signedIn?.isUnconfirmed && notice("warn", "The platform does not answer. You can still revoke.")}
    ${own.map((connection) => connectionRow(page, connection, "card"))}
    ${own.length === 0 && html`<p class="card">${NONE} <a href="${base}/">Connect one</a></p>`}
    ${isApprover && html`
      <br>
      <h2>Everyone else in the tenant</h2>
      ${others.map((person) => personCard(page, person))}
      ${others.length === 0 && html`<p class="card">Nobody else is connected or signed in.</p>`}
    `}
  `;
  return { title: TITLE, body };
}

export function cutOffPage({ formToken, base }: PageRequest, person: ConnectedPerson): HtmlPage {
  const body = html`
    <h1>Cut off ${text(person.user)}?</h1>
    <form method="post" class="card">
      ${formToken}
      <p>This ends their ${holdingsOf(person)}, stops their scripts and plans, and erases their stored login.</p>
      <ul>${person.connections.map(({ name, isBound }) =>
        html`<li>${text(name)}${isBound && " (added by the operator)"}</li>`
      )}</ul>
      <p>They can sign in again unless you also disable their account on the platform.</p>
      <div class="row">
        <button class="main bad" name="cut-off" value="${person.user}">Cut off</button>
        <a href="${base}/connections">Cancel</a>
      </div>
    </form>
  `;
  return { title: "Cut off a person", body, isNarrow: true };
}

/** It has no button, so the second half of a double click finds nothing to end. */
export function endedPage(
  { base }: PageRequest,
  title: string,
  news: Html | string,
  own: ClientConnection[],
): HtmlPage {
  const left = own.length ? `Your account has ${counted(own.length, "connection")}.` : NONE;
  const body = html`
    <h1>${title}</h1>
    ${notice("good", news)}
    <p>Only a rollout withdraws what it has queued on devices. The <a href="${base}/approvals">plans</a> show what stays.</p>
    <p>${left}</p>
    <p><a href="${base}/connections" autofocus>Back to the list</a></p>
  `;
  return { title, body };
}
