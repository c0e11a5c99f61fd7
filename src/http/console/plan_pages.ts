import { html } from "hono/html";
import { counted, grouped } from "../../core/mod.ts";
import { groupSteps, type Plan } from "../../plans/mod.ts";
import type { RequestRecord } from "../../audit/mod.ts";
import { type Html, type HtmlPage, notice, tag, text, type Tone, when } from "./layout.ts";
import { groupView, STEP_TONES, stepsView } from "./plan_steps.ts";
import type { PageRequest } from "./require_sign_in.ts";

const STATUSES: Record<Plan["status"], [label: string, tone: Tone, meaning: string]> = {
  pending: ["Waiting for you", "warn", "Nothing has been sent."],
  approved: ["Approved", "warn", "Nothing has been sent yet."],
  applying: ["Applying", "", "It goes on if you close this page."],
  applied: ["Applied", "good", "You can go back to your agent."],
  rejected: ["Rejected", "", "Nothing was sent."],
  expired: ["Expired", "", "Nothing was sent. Ask your agent for a new plan."],
  drifted: ["Out of date", "bad", "Nothing was sent, since the platform has changed. Ask your agent for a new plan."],
  stopped: ["Stopped", "bad", "It will send nothing more."],
  interrupted: ["Interrupted", "bad", "Its server stopped, and it will send nothing more."],
};

function planCard(plan: Plan, base: string): Html {
  const kinds = [...Map.groupBy(plan.steps, ({ kind }) => kind)].map(([kind, { length }]) =>
    `${kind} × ${grouped(length)}`
  );
  const title = kinds.slice(0, 3).join(", ") +
    (kinds.length > 3 ? ` and ${counted(kinds.length - 3, "more kind")}` : "");
  const [label, tone] = STATUSES[plan.status];
  return html`
    <section class="card">
      <div class="row">
        <h2 class="grow"><a href="${base}/approvals/${plan.id}">${text(title)}</a></h2>
        ${tag(label, tone)}
      </div>
      <small>Asked by ${text(plan.client)} ${when(plan.createdAt)} · ${plan.id}</small>
    </section>
  `;
}

export function listPage({ base, access: { caller } }: PageRequest, open: Plan[], earlier: Plan[]): HtmlPage {
  const cards = (plans: Plan[]): Html[] => plans.map((plan) => planCard(plan, base));
  const body = html`
    <h1>Approvals</h1>
    <p class="quiet">Changes that agents want to make as you on ${text(caller.principal.tenantLabel)}.</p>
    ${open.length ? cards(open) : html`<p class="card">Nothing is waiting for your approval.</p>`}
    ${earlier.length > 0 && html`<h3>Earlier</h3>${cards(earlier)}`}
  `;
  return { title: "Approvals", body };
}

function outcomeView(plan: Plan, outcomes: RequestRecord[] | undefined): Html {
  const [label, tone, meaning] = STATUSES[plan.status];
  const isRunning = plan.status === "applying";
  const counts = Map.groupBy(outcomes ?? [], ({ status }) => status);
  const done = counts.get("done")?.length ?? 0;
  const tally = [...counts].map(([status, { length }]) => tag(`${grouped(length)} ${status}`, STEP_TONES[status]));
  const unknown = outcomes?.findIndex(({ status }) => status === "unknown") ?? -1;
  const { method, target } = plan.steps[unknown] ?? {};
  const progress = html`
    <progress max="${plan.steps.length}" value="${done}"></progress>
    <p>${grouped(done)} of ${counted(plan.steps.length, "step")} done</p>
  `;
  const account = html`
    ${outcomes && html`<p class="row">${tally}</p>`}
    ${plan.ending?.split("\n").map((line) => html`<p>${text(line)}</p>`)}
    ${unknown >= 0 && html`
      <p>Step ${unknown + 1} (<code>${text(
        `${method} ${target}`,
      )}</code>) got no answer. Check on the platform whether it took effect.</p>
    `}
    ${outcomes && html`
      <p><small>Approved by ${text(plan.approver ?? "")}. To take back what can be, ask your agent to undo <code>${plan
        .runId}</code>.</small></p>
    `}
  `;
  return notice(tone, html`<p><b>${label}.</b> ${meaning}</p>${isRunning ? progress : account}`);
}

/** Below the steps, so that nobody reaches the button without passing all of them. */
function decisionForm(plan: Plan, formToken: Html): Html {
  const lasting = plan.steps.filter((step) => step.reversibility === "irreversible").length;
  return html`
    <form method="post" class="row">
      ${formToken}
      <button class="main ${lasting ? "bad" : ""}" name="intent" value="approve">${plan.status === "pending"
        ? "Approve and apply"
        : "Apply"}</button>
      <button name="intent" value="reject">Reject</button>
      ${lasting > 0 && tag(`${counted(lasting, "write")} cannot be undone`, "bad")}
      <small>Nothing has been sent. Expires ${when(plan.expiresAt)}.</small>
    </form>
  `;
}

/** `outcomes` are given once an apply has begun. `problem` is why the last one could not. */
export function planPage(
  { base, request, formToken }: PageRequest,
  plan: Plan,
  { outcomes, problem }: { outcomes?: RequestRecord[]; problem?: string },
): HtmlPage {
  const writes = counted(plan.steps.length, "write");
  const title = plan.status === "pending" ? `Approve ${writes}?` : `Plan of ${writes}`;
  const asked = Number(/^[1-9]\d*$/.exec(new URL(request.url).searchParams.get("page") ?? "")?.[0]) || undefined;
  const isLive = plan.status === "applying";
  const groups = groupSteps(plan.steps);
  const body = html`
    <h1>${title}</h1>
    <p>
      On <b>${text(plan.tenant)}</b> as <b>${text(plan.user)}</b><br>
      <small>Asked by ${text(plan.client)} ${when(plan.createdAt)} · ${plan.id}</small>
    </p>
    ${plan.status !== "pending" && outcomeView(plan, outcomes)}
    ${problem && notice("bad", html`It could not be applied. ${text(problem)}`)}
    ${groups.map(groupView)}
    ${!isLive && stepsView(plan.steps, { address: `${base}/approvals/${plan.id}`, outcomes, asked })}
    ${(plan.status === "pending" || plan.status === "approved") && decisionForm(plan, formToken)}
  `;
  return { title, body, isLive };
}
