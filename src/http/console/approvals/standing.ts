/** Where a plan stands, and what the person can do about it. */
import { html } from "hono/html";
import { counted, grouped } from "../../../core/mod.ts";
import { describeTrouble } from "../../../output/mod.ts";
import { type Decider, isToWithdraw, obstacleTo, type PlanDetail, type Step, versionOf } from "../../../plans/mod.ts";
import { HELD_UP } from "../../../store/mod.ts";
import { type Html, notice, tag, text, when } from "../layout.ts";
import type { View } from "./view.ts";
import { STATUSES, STEP_TONES } from "./words.ts";

const DECISIONS: Record<string, string> = {
  approve: "Approved",
  retry: "Resumed",
  skip: "Resumed",
  stop: "Stopped",
  reject: "Ended",
};

const button = (intent: string, label: string, style = ""): Html =>
  html`<button id="${intent}" class="${style}" name="intent" value="${intent}">${label}</button>`;

function historyOf({ decisions, startedAt }: PlanDetail): Html[] {
  return (startedAt ? decisions : []).map(({ decision, by, at, steps = [], failedOnly }) => {
    const how = { approve: "leaving out", skip: "skipping", retry: "retrying" }[decision];
    const which = steps.length > 0 && `, ${how} ${counted(steps.length, "step")}${failedOnly ? " alone" : ""}`;
    return html`<div><small>${DECISIONS[decision]} by ${text(by)} ${when(at)}${which}</small></div>`;
  });
}

/** `pace` is how a rollout stands. */
export function standingView(plan: PlanDetail, pace: Html[], view: View): Html {
  const { status, stepCount, startedAt, hasCredential, holder } = plan;
  const [label, tone, meaning] = STATUSES[status];
  const counts = Map.groupBy(plan.steps, ({ status }) => status);
  const count = (...statuses: Step["status"][]): number => statuses.flatMap((each) => counts.get(each) ?? []).length;
  const [settled, sent] = [stepCount - count("not sent", "sending"), count("done", "sent", "failed", "unknown")];
  const tally = [...counts].map(([status, { length }]) =>
    html`
      <a href="${view.steps({ q: `is:${status}` })}">${tag(`${grouped(length)} ${status}`, STEP_TONES[status])}</a>
    `
  );
  const lines = (HELD_UP.includes(status) ? describeTrouble(plan).replace(/^\S+ is held up\. /, "") : plan.ending)
    ?.split("\n");
  const isUnattended = (status === "approved" || status === "interrupted") && !hasCredential && !holder;
  return notice(
    tone,
    html`
      <p><b>${label}.</b> ${isUnattended ? `It is sent when ${plan.user} or their agent applies it.` : meaning}</p>
      ${startedAt && html`
        <progress max="${stepCount}" value="${settled}" aria-label="Progress"></progress>
        <p class="row">${tally}${status === "applying" &&
          html`<span class="grow"></span>${grouped(sent)} of ${counted(sent + stepCount - settled, "step")} sent`}</p>
      `}
      ${!HELD_UP.includes(status) && pace} ${lines?.map((line) => html`<p>${text(line)}</p>`)} ${historyOf(plan)}
    `,
  );
}

function approval(plan: PlanDetail, obstacle: string | undefined, { out: { kept } }: View): Html {
  const lasting = kept.filter((step) => step.reversibility === "irreversible").length;
  const part = kept.length < plan.stepCount ? ` ${grouped(kept.length)} of ${grouped(plan.stepCount)}` : "";
  return html`
    <span class="grow">
      ${obstacle
        ? html`You cannot approve it: ${text(obstacle)}.`
        : lasting > 0 && tag(`${counted(lasting, "write")} cannot be undone`, "bad")}
      <small id="expiry" data-live>Expires ${when(plan.expiresAt)}</small>
    </span>
    ${button("reject", "Reject")}
    ${!obstacle && kept.length > 0 && button("approve", `Approve${part} and apply`, lasting ? "main bad" : "main")}
  `;
}

function buttonsFor(plan: PlanDetail, decider: Decider, isOwner: boolean, view: View): Html | false {
  const { status, steps, startedAt, sentBefore } = plan;
  const gap = html`<span class="grow"></span>`;
  if (status === "pending") return approval(plan, obstacleTo("approve", decider, plan), view);
  if (status === "applying" || status === "approved" || status === "interrupted") {
    const effect = startedAt ? "It stops between two steps, and can go on later." : "Until it begins, this rejects it.";
    return html`${button("stop", "Stop", "bad")}<small>${effect}</small>${gap}${
      isOwner && !plan.holder && button("apply", "Apply")
    }`;
  }
  const mayGoBack = (step: Step): boolean =>
    ["done", "sent"].includes(step.status) && step.reversibility !== "irreversible";
  const mayUndo = isOwner && (sentBefore > 0 || steps.some(mayGoBack));
  if (!HELD_UP.includes(status)) {
    return mayUndo &&
      html`${gap}<small>You see the undo as a plan before it is sent.</small>${button("undo", "Undo…")}`;
  }
  const obstacle = obstacleTo("retry", decider, plan);
  const mayRetryAlone = steps.some(({ item, isTrouble }) => item && isTrouble);
  const ways = obstacle
    ? html`<span>You cannot make it go on: ${text(obstacle)}.</span>`
    : steps.some((step) => step.isTrouble)
    ? html`${button("skip", "Skip and go on")}${
      mayRetryAlone && button("retry-alone", "Retry the failed items alone")
    }${button("retry", "Retry and go on")}`
    : button("retry", "Go on", "main");
  const mayWithdraw = isOwner && !plan.holder && steps.some(isToWithdraw);
  return html`${mayWithdraw && button("withdraw", "Withdraw", "main")}${ways}${button("reject", "End the plan")}${
    mayUndo && button("end-and-undo", "End and undo…")
  }`;
}

/**
 * The ways past trouble stand below the account of it, and all other buttons in a bar that stays in sight. So the bar
 * hides no warning, and Retry does not take the place of Stop.
 */
export function decisionViews(
  plan: PlanDetail,
  decider: Decider,
  isOwner: boolean,
  view: View,
  formToken: Html,
): { ways: Html; bar: Html } {
  const [buttons, shown] = [buttonsFor(plan, decider, isOwner, view), versionOf(plan)];
  const form = (id: string, style: string, content: Html | false): Html =>
    html`
      <form method="post" id="${id}" class="${style}" data-live="${plan.status}${shown}${!plan.holder}" ${!content &&
        "hidden"}>
        ${formToken} <input type="hidden" name="shown" value="${shown}">
        ${view.choices.map((choice) => html`<input type="hidden" name="out" value="${choice}">`)} ${content}
      </form>
    `;
  const isHeldUp = HELD_UP.includes(plan.status);
  return {
    ways: form("ways", "row ways", isHeldUp && buttons),
    bar: form("decision", "row bar", !isHeldUp && buttons),
  };
}
