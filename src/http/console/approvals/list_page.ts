import { html } from "hono/html";
import { grouped } from "../../../core/mod.ts";
import { kindsText, type Plan } from "../../../plans/mod.ts";
import { HELD_UP } from "../../../store/mod.ts";
import { type Html, type HtmlPage, notice, tag, text, when } from "../layout.ts";
import type { PageRequest } from "../require_sign_in.ts";
import { STATUSES } from "./words.ts";

function planRow(plan: Plan, { base, access: { isApprover } }: PageRequest): Html {
  const [label, tone] = STATUSES[plan.status];
  return html`
    <li>
      <div class="grow">
        <h3><a id="${plan.id}" href="${base}/approvals/${plan.id}">${plan.undoOf && "Undo: "}${text(
          kindsText(plan.kinds),
        )}</a></h3>
        ${plan.headline && html`<div>${text(plan.headline)}</div>`}
        <small>${isApprover && html`
          <b>${text(plan.user)}</b> ·
        `}${text(plan.client)} · ${when(plan.createdAt)}</small>
      </div>
      <div class="row">${plan.status === "pending" && plan.risk === "high" && tag("high risk", "bad")} ${tag(
        label,
        tone,
      )}</div>
    </li>
  `;
}

/** `isCut` says that older plans are open too. */
export function listPage(visit: PageRequest, open: Plan[], earlier: Plan[], isCut: boolean): HtmlPage {
  const { caller: { principal }, isApprover } = visit.access;
  const section = (title: string, plans: Plan[]): Html | false =>
    plans.length > 0 &&
    html`
      <h2 class="label">${title}</h2>
      <ul class="card list">${plans.map((plan) => planRow(plan, visit))}</ul>
    `;
  const waiting = open.filter(({ status }) => status === "pending" || HELD_UP.includes(status));
  const whose = isApprover ? "for you and everyone else" : "as you";
  const older = html`These are the newest ${grouped(open.length)} open plans.
    <a href="${visit.base}/activity?show=change">Activity</a> has the older ones.`;
  const body = html`
    <h1>Approvals</h1>
    <p class="quiet">Changes that agents want to make ${whose} on ${text(principal.tenantLabel)}.</p>
    <div id="plans" data-live>
      ${isCut && notice("warn", older)}
      ${section("To decide", waiting) || html`<p class="card empty">Nothing is waiting for your approval.</p>`}
      ${section("Running", open.filter((plan) => !waiting.includes(plan)))} ${section("Earlier", earlier)}
    </div>
  `;
  return { title: waiting.length ? `(${waiting.length}) Approvals` : "Approvals", body };
}
