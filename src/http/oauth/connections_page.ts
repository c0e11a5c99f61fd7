import { html } from "hono/html";
import type { GrantedAccess } from "../../auth/mod.ts";
import { type ClientRecord, liveGrants } from "../../auth/oauth/mod.ts";
import { deleteClient, deleteGrant, selectClients, type Store } from "../../store/mod.ts";
import { type Html, type HtmlPage, seeOther, tag, text, when } from "../console/layout.ts";
import type { PageRequest } from "../console/require_sign_in.ts";
import { CONSENT_WORDS } from "./consent_page.ts";

/** What can act as this person: the clients that they let in, and those that the operator bound to their account. */
export async function showConnections(store: Store, page: PageRequest): Promise<HtmlPage | Response> {
  const { access: { caller: { principal: { id: owner, tenantLabel } } }, form, formToken, base } = page;
  if (form) {
    const id = /^\w+$/.exec(form.get("revoke") ?? "")?.[0] ?? "";
    await (id.startsWith("client_") ? deleteClient : deleteGrant)(store, { id, owner });
    return seeOther(`${base}/connections`);
  }
  const card = (id: string, name: string, { consent, scopes }: GrantedAccess, history: Html): Html =>
    html`
      <form method="post" class="card row">
        ${formToken}
        <div class="grow">
          <div class="row"><h2>${text(name)}</h2>${tag(
            CONSENT_WORDS[consent][0],
            consent === "allow-writes" ? "warn" : "",
          )}</div>
          <small>${history}<br><code>${scopes.join(" ")}</code></small>
        </div>
        <button name="revoke" value="${id}">Revoke</button>
      </form>
    `;
  const grants = (await liveGrants(store, { owner })).filter(({ client }) => !client.account);
  const cards = [
    ...grants.map((grant) => {
      const use = grant.usedAt ? html`last token ${when(grant.usedAt)}` : "no token yet";
      return card(grant.id, grant.client.name, grant, html`Connected ${when(grant.createdAt)}, ${use}`);
    }),
    ...(await selectClients<Required<ClientRecord>>(store, { owner })).map(({ id, name, account, createdAt }) =>
      card(id, name, account, html`Added by the operator ${when(createdAt)}`)
    ),
  ];
  const body = html`
    <h1>Connections</h1>
    <p class="quiet">These can act as you on ${text(tenantLabel)}. Revoking one takes effect at once.</p>
    ${cards.length ? cards : html`<p class="card">No client is connected to your account.</p>`}
  `;
  return { title: "Connections", body };
}
