import { html } from "hono/html";
import { connectedPeople, revokeConnection } from "../../auth/oauth/mod.ts";
import { Journal } from "../../audit/mod.ts";
import type { Owner } from "../../core/mod.ts";
import { cutOff } from "../../store/mod.ts";
import { type HtmlPage, problemPage, seeOther, text } from "../console/layout.ts";
import type { PageRequest } from "../console/require_sign_in.ts";
import type { HttpDeps } from "../deps.ts";
import { cutOffPage, endedPage, listPage } from "./connections_page.ts";

/** `/connections`: a person's own, and for an approver those of the whole tenant. */
export async function showConnections({ store, runner }: HttpDeps, page: PageRequest): Promise<HtmlPage | Response> {
  const { access: { caller, isApprover = false }, form, base, request } = page;
  const { principal } = caller;
  const inTenant = ({ url, tenantId }: Owner): boolean => url === principal.url && tenantId === principal.tenantId;
  const people = await connectedPeople(store, (each) => inTenant(each) && (isApprover || each.user === principal.user));
  const own = people.find(({ id }) => id === principal.id)?.connections ?? [];
  const others = people.filter(({ id }) => id !== principal.id);
  const named = (user?: string | null) => others.find((person) => person.user === user);
  const holderOf = (id?: string | null, among = people) =>
    among.find(({ connections }) => connections.some((each) => each.id === id));

  if (form) {
    const record = (script: string): Promise<void> =>
      new Journal(runner.deps, { tool: "revoke", client: "the connections page", script }, caller).finish("ok");
    const [id, user] = [form.get("revoke"), form.get("cut-off")];
    const [holder, person] = [holderOf(id), named(user)];
    if (holder) {
      const connection = holder.connections.find((each) => each.id === id)!;
      await revokeConnection(store, connection);
      await record(`Revoked ${connection.name} (${id}) of ${holder.user}`);
    } else if (person) {
      await cutOff(store, person.id);
      await record(`Cut off ${person.user}`);
    } else if (!isApprover && (user || holderOf(id, await connectedPeople(store, inTenant)))) {
      return problemPage(403, "Nothing was done", "That needs the approver role, which you do not hold now");
    }
    return seeOther(`${base}/connections?${new URLSearchParams(id ? { revoked: id } : { person: user ?? "" })}`);
  }

  const query = new URL(request.url).searchParams;
  const user = query.get("person");
  if (isApprover && user && user !== principal.user) {
    const person = named(user);
    if (person) return cutOffPage(page, person);
    return endedPage(page, "Cut off", html`${text(user)} has no client and no browser session here.`, own);
  }
  if (query.has("revoked") && !holderOf(query.get("revoked"))) {
    return endedPage(page, "Revoked", "That client can send nothing more, and its plans are stopped.", own);
  }
  return listPage(page, own, others);
}
