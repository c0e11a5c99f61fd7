import { html } from "hono/html";
import { counted, grouped } from "../../core/mod.ts";
import { groupSteps, type Plan, type PlanDetail, versionOf } from "../../plans/mod.ts";
import { describeTrouble } from "../../output/mod.ts";
import { HELD_UP, RUNNING } from "../../store/mod.ts";
import { type Html, type HtmlPage, notice, tag, text, type Tone, when } from "./layout.ts";
import { groupView, STEP_TONES, stepsView } from "./plan_steps.ts";
import type { PageRequest } from "./require_sign_in.ts";

const STATUSES: Record<Plan["status"], [label: string, tone: Tone, meaning: string]> = {
  pending: ["Waiting for you", "warn", "Nothing has been sent."],
  approved: ["Approved", "warn", "It is about to be sent."],
  applying: ["Applying", "", "It goes on if you close this page."],
  confirming: ["Sent", "", "Some devices have not reported yet."],
  interrupted: ["Interrupted", "warn", "It goes on by itself, and sends nothing twice."],
  paused: ["Paused", "bad", "It sends nothing more until you decide."],
  stopped: ["Stopped", "bad", "It sends nothing more until you decide."],
  applied: ["Applied", "good", "You can go back to your agent."],
  rejected: ["Rejected", "", "Nothing of this plan was sent."],
  expired: ["Expired", "", "Nothing of this plan was sent. Ask your agent for a new one."],
  ended: ["Ended", "bad", "It will send nothing more."],
};

function planCard(plan: Plan, base: string): Html {
  const kinds = plan.kinds.map(([kind, count]) => `${kind} × ${grouped(count)}`);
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

function outcomeView(plan: PlanDetail): Html {
  const [label, tone, meaning] = STATUSES[plan.status];
  const counts = Map.groupBy(plan.steps, ({ status }) => status);
  const settled = plan.stepCount - (counts.get("not sent")?.length ?? 0) - (counts.get("sending")?.length ?? 0);
  const tally = [...counts].map(([status, { length }]) => tag(`${grouped(length)} ${status}`, STEP_TONES[status]));
  const progress = html`
    <progress max="${plan.stepCount}" value="${settled}"></progress>
    <p>${grouped(settled)} of ${counted(plan.stepCount, "step")} sent</p>
  `;
  const lines = (HELD_UP.includes(plan.status) ? describeTrouble(plan) : plan.ending)?.split("\n");
  const account = html`
    ${plan.startedAt && html`<p class="row">${tally}</p>`}
    ${lines?.map((line) => html`<p>${text(line)}</p>`)}
    ${plan.startedAt && html`
      <p><small>Approved by ${text(plan.approver ?? "")}. To take back what can be, ask your agent to undo <code>${plan
        .runId}</code>.</small></p>
    `}
  `;
  return notice(tone, html`<p><b>${label}.</b> ${meaning}</p>${plan.status === "applying" ? progress : account}`);
}

function buttonsFor({ status, steps, expiresAt }: PlanDetail): Html | undefined {
  const button = (intent: string, label: string, style = ""): Html =>
    html`<button class="${style}" name="intent" value="${intent}">${label}</button>`;
  const lasting = steps.filter((step) => step.reversibility === "irreversible").length;
  if (status === "pending") {
    return html`
      ${button("approve", "Approve and apply", lasting ? "main bad" : "main")}${button("reject", "Reject")}
      ${lasting > 0 && tag(`${counted(lasting, "write")} cannot be undone`, "bad")}
      <small>Nothing has been sent. Expires ${when(expiresAt)}.</small>
    `;
  }
  if (status === "applying") return button("stop", "Stop");
  if (status === "approved" || status === "interrupted") {
    return html`${button("apply", "Apply", "main")}${button("stop", "Stop")}`;
  }
  if (!HELD_UP.includes(status)) return undefined;
  const ways = steps.some((step) => step.isTrouble)
    ? html`${button("retry", "Retry and go on")}${button("skip", "Skip and go on")}`
    : button("retry", "Go on", "main");
  return html`${ways}${button("reject", "End the plan")}`;
}

/** `problem` is why the last click came to nothing. */
export function planPage({ base, request, formToken }: PageRequest, plan: PlanDetail, problem?: string): HtmlPage {
  const writes = counted(plan.stepCount, "write");
  const title = plan.status === "pending" ? `Approve ${writes}?` : `Plan of ${writes}`;
  const asked = Number(/^[1-9]\d*$/.exec(new URL(request.url).searchParams.get("page") ?? "")?.[0]) || undefined;
  const isLive = RUNNING.includes(plan.status);
  const buttons = buttonsFor(plan);
  // The buttons are below the steps, so that nobody reaches them without passing all of those.
  const body = html`
    <h1>${title}</h1>
    <p>
      On <b>${text(plan.tenant)}</b> as <b>${text(plan.user)}</b><br>
      <small>Asked by ${text(plan.client)} ${when(plan.createdAt)} · ${plan.id}</small>
    </p>
    ${plan.status !== "pending" && outcomeView(plan)}
    ${problem && notice("bad", html`It could not be applied. ${text(problem)}`)}
    ${plan.warnings.map((warning) => notice("warn", text(warning)))}
    ${groupSteps(plan.steps).map(groupView)}
    ${plan.status !== "applying" && stepsView(plan, { address: `${base}/approvals/${plan.id}`, asked })}
    ${buttons &&
      html`<form method="post" class="row">${formToken}<input type="hidden" name="shown" value="${
        versionOf(plan)
      }">${buttons}</form>`}
  `;
  return { title, body, isLive };
}
