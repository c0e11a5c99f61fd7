import { isLoopback } from "../../core/mod.ts";
import { html } from "hono/html";
import { isReadOnly } from "../../gate/mod.ts";
import { type Consent, CONSENTS, type GrantedAccess, type Scope } from "../../auth/mod.ts";
import { type Client, type Grant, isNamesake } from "../../auth/oauth/mod.ts";
import { type Html, type HtmlPage, notice, text, when } from "../console/layout.ts";
import type { PageRequest } from "../console/require_sign_in.ts";

export const CONSENT_WORDS: Record<Consent, [label: string, meaning: string]> = {
  "read-only": ["Read-only", "It can look, and can change nothing."],
  "ask": ["Ask before each change", "Every change waits for your approval."],
  "allow-writes": [
    "Medium-risk changes unasked",
    "It can create and change single objects, alarms, events and the like by itself. Anything riskier needs approval.",
  ],
};

const SCOPE_WORDS: Record<Scope, string> = {
  "mcp:tools:list": "See the list of tools",
  "mcp:tools:call": "Call the API with your rights",
  "mcp:tools:call:high": "Propose high-risk changes, such as deletes and device commands, unless you choose read-only",
  "mcp:resources:read": "Read the API's documents and your kept results",
};

/** A client chooses its own name, so where the code goes is the one thing about it that is certain. */
function destinationOf(redirectUri: string): Html {
  const url = new URL(redirectUri);
  if (url.protocol === "https:" && !isLoopback(url)) return html`the site <b>${url.host}</b>`;
  const address = /^https?:$/.test(url.protocol) ? url.host : `${url.protocol}//${url.host}`;
  return html`a program on this computer (<b>${address}</b>)`;
}

/** What becomes of the connections that this client, or one of its name, has already. */
function earlierConnections(client: Client, grants: Grant[]): Html {
  const line = ({ consent, createdAt, origin }: Grant): Html =>
    html`<small>${CONSENT_WORDS[consent][0]}, connected ${when(createdAt)}${
      origin && html`
        from ${text(origin)}
      `
    }</small>`;
  const replaced = grants.filter(({ clientId, usedAt }) => clientId === client.id && usedAt);
  const namesakes = grants.filter((grant) => isNamesake(grant, client));
  return html`
    ${replaced.map((grant) =>
      html`<p>It is connected already. Another choice ends that connection, and stops its plans.<br>${line(grant)}</p>`
    )}
    ${namesakes.length > 0 && html`
      <label class="choice">
        <span><input type="checkbox" name="end-namesakes"></span>
        <span><b>Also revoke the earlier “${text(client.name)}”, with its plans</b>${namesakes.map(line)}</span>
      </label>
    `}
  `;
}

/** `most` is what the client asked for, as far as the person's roles allow it. */
export function consentPage(
  { access: { caller, policy }, formToken, base }: PageRequest,
  { client, redirectUri, most, earlier }: {
    client: Client;
    redirectUri: string;
    most: GrantedAccess;
    earlier: Grant[];
  },
): HtmlPage {
  const limit = isReadOnly(policy)
    ? "The operator has made this gateway read-only."
    : most.consent === "read-only"
    ? "Your roles allow no changes."
    : !most.scopes.includes("mcp:tools:call") && "The client has not asked to call the API.";
  const preApproved = policy.preApproved.map((rule) => rule.text).join(", ");
  const choices = (limit ? ["read-only" as const] : CONSENTS).map((consent) => {
    const [label, meaning] = CONSENT_WORDS[consent];
    const more = consent === "allow-writes" && preApproved &&
      html`<small>The operator has approved these in advance, whatever their risk: <code>${
        text(preApproved)
      }</code></small>`;
    return html`
      <label class="choice">
        <input type="radio" name="consent" value="${consent}" ${(limit || consent === "ask") && "checked"}>
        <span><b>${label}</b><small>${meaning} ${limit}</small>${more}</span>
      </label>
    `;
  });
  const scopes = most.scopes.filter((scope) => !limit || scope !== "mcp:tools:call:high");
  const body = html`
    <h1>Connect “${text(client.name)}”?</h1>
    <p>It will act as <b>${text(caller.principal.user)}</b> on <b>${text(caller.principal.tenantLabel)}</b>.</p>
    ${notice("", html`Access goes to ${destinationOf(redirectUri)}. Go on only if you have just asked it to connect.`)}
    <form method="post" class="card">
      ${formToken}
      <b>It asks to</b>
      <ul>
        ${scopes.map((scope) => html`<li title="${scope}">${SCOPE_WORDS[scope]}</li>`)}
        ${scopes.length === 0 && html`<li>Do nothing that your roles allow</li>`}
      </ul>
      <fieldset><legend>How far may it go?</legend>${choices}</fieldset>
      ${earlierConnections(client, earlier)}
      <div class="row">
        <button class="main" name="intent" value="allow">Allow</button>
        <button name="intent" value="deny">Deny</button>
      </div>
    </form>
    <small>It never sees your password. You can revoke it at any time under <a href="${base}/connections">Connections</a>.</small>
  `;
  return { title: "Connect a client", body, isNarrow: true, leavesSite: true };
}
