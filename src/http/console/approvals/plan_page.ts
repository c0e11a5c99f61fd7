import { html } from "hono/html";
import { counted, grouped, principalId } from "../../../core/mod.ts";
import {
  type Decider,
  describeProgress,
  describeRollouts,
  kindsText,
  obstacleTo,
  type PlanDetail,
  summarize,
} from "../../../plans/mod.ts";
import type { Store } from "../../../store/mod.ts";
import { type Html, type HtmlPage, notice, text, when } from "../layout.ts";
import type { PageRequest } from "../require_sign_in.ts";
import { attachmentsView } from "./attachments.ts";
import { decisionViews, standingView } from "./standing.ts";
import { stepsView } from "./steps.ts";
import { figuresView, findingsView, groupsView, whereView } from "./summary.ts";
import { View } from "./view.ts";
import { STATUSES } from "./words.ts";

function leftOutView(view: View): Html | false {
  const { left, numbers } = view.out;
  const following = numbers.size - new Set(left.flatMap(({ steps }) => steps)).size;
  const reached = left.filter(({ stillReachedBy }) => stillReachedBy.length);
  return left.length > 0 && html`
    <section class="notice info" id="left-out">
      <h2>Left out: ${counted(numbers.size, "step")}</h2>
      <p class="row">${left.map(({ choice, label }) =>
        html`<a class="button small" href="${view.toggle([choice], "left-out")}" aria-label="Put back: ${label}">${
          text(label)
        } ✕</a>`
      )}</p>
      ${following > 0 && html`<p>${grouped(following)} of them only for needing another's result.</p>`}
      ${reached.map(({ label, stillReachedBy }) =>
        html`<p class="bad toned">Step ${stillReachedBy.join(", ")} still reaches ${text(label)} through a group.</p>`
      )}
    </section>
  `;
}

/** `problem` is why the last click came to nothing. */
export async function planPage(
  store: Store,
  visit: PageRequest,
  decider: Decider,
  plan: PlanDetail,
  problem?: string,
): Promise<HtmlPage> {
  const { base, request, formToken, access: { caller } } = visit;
  const isPending = plan.status === "pending";
  const query = new URL(request.url).searchParams;
  const view = new View(`${base}/approvals/${plan.id}`, query, plan, !obstacleTo("approve", decider, plan));
  const whole = summarize(plan);
  const { numbers, kept } = view.out;
  const summary = numbers.size ? summarize(plan, kept) : whole;
  const writes = counted(plan.stepCount, "write");
  const title = isPending ? `Approve ${writes}?` : `${STATUSES[plan.status][0]}: ${writes}`;
  const lines = (all: string[]): Html[] => all.map((line) => html`<div>${text(line)}</div>`);
  // Steps that are left out are in no wave.
  const pace = describeRollouts({
    ...plan,
    steps: plan.steps.map((step) => numbers.has(step.number) ? { ...step, item: undefined } : step),
  });
  const isOwner = principalId(plan.owner) === caller.principal.id;
  const { ways, bar } = decisionViews(plan, decider, isOwner, view, formToken);
  const body = html`
    <div id="standing" data-live>
      <h1>${plan.undoOf && "Undo: "}${isPending ? title : text(kindsText(plan.kinds))}</h1>
      <p class="lead">${isPending && html`<b>${text(kindsText(plan.kinds))}</b><br>`}${text(plan.headline ?? "")}</p>
      <p class="quiet">
        As <b>${text(plan.user)}</b> on <b>${text(plan.tenant)}</b><br>
        <small>Asked by ${text(plan.client)} ${when(plan.createdAt)} · ${plan.id} ·
          <a href="${base}/activity/${plan.runId}">Its script and run</a></small>
      </p>
      ${!isPending && standingView(plan, lines(plan.startedAt ? describeProgress(plan) : []), view)}
      ${pace.length > 0 && notice(isPending ? "info" : "", html`${lines(pace)}`)}
      ${summary.sent && notice("bad", text(summary.sent))} ${summary.notes.map((note) => notice("warn", text(note)))}
    </div>
    ${ways}
    ${problem && notice("bad", html`${problem.split("\n").map((line) => html`<p>${text(line)}</p>`)}`)}
    <div id="summary" data-live="${isPending ? "proposed" : "decided"}">
      ${figuresView(summary, kept.length)} ${leftOutView(view)} ${findingsView(whole.findings, view)}
      ${groupsView(summary.groups, view)} ${await attachmentsView(store, plan, view)}
      ${whereView(summary.devices, view)}
    </div>
    ${stepsView(plan, whole.findings, view)} ${bar}
  `;
  return { title, body };
}
