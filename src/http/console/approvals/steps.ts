/** A plan's steps one by one, with all that each sends. */
import { html } from "hono/html";
import { counted, grouped } from "../../../core/mod.ts";
import { deviceOf, type Finding, type PlanDetail, searchSteps, type Step } from "../../../plans/mod.ts";
import { type Html, tag, text } from "../layout.ts";
import { changesView, lineView } from "../changes.ts";
import { attachmentLink } from "./attachments.ts";
import type { View } from "./view.ts";
import { STEP_TONES } from "./words.ts";

const STEPS_PER_PAGE = 50;

function choicesFor({ number, deviceId }: Step, sharesDevice: boolean, view: View): Html {
  const [own, device] = [`step:${number}`, `device:${deviceId}`];
  const link = (choice: string, words: string): Html =>
    html`<a class="button small" href="${view.toggle([choice], `step-${number}`)}">${words}</a>`;
  if (!view.out.numbers.has(number)) {
    return html`${link(own, "Leave out")} ${sharesDevice && link(device, "Leave out device")}`;
  }
  const made = [own, device].find((choice) => view.choices.includes(choice));
  return html`${tag("left out", "warn")} ${made && link(made, "Put back")}`;
}

function stepView(step: Step, marks: Html, oddities: string[], view: View): Html {
  const { number, kind, places, detail, files = [], facts = [], headers, mediaTypes, body, note, outcome } = step;
  const reached = step.reached?.devices?.filter(({ id }) => id !== step.deviceId)
    .flatMap(({ id, name }) => deviceOf({ deviceId: id, deviceName: name }));
  const request = [`${step.method} ${step.target}`, headers, mediaTypes, body].flatMap((line) =>
    line ? lineView(line) : []
  );
  return html`
    <li id="step-${number}" class="${view.out.numbers.has(number) && "out"}">
      <span class="number">${number}</span>
      <div class="grow">
        <b>${text(deviceOf(step)[0] ?? kind)}</b>
        <small>${text(
          [step.deviceId && kind, ...places?.map((path) => path.join(" › ")) ?? []].filter(Boolean).join(" · "),
        )}</small>
        ${changesView(step)} ${[detail, ...files, ...facts].map((line) => line && lineView(line))}
        ${step.attachments?.map((each) => attachmentLink(each, view.address))}
        ${oddities.map((oddity) => html`<p class="warn toned">${text(oddity)}</p>`)}
        ${outcome && html`<p class="${STEP_TONES[step.status]} toned">${text(outcome)}</p>`}
        <details id="request-${number}" ${!step.changes?.length && !detail && body && "open"}>
          <summary>Request</summary>
          ${request} ${reached?.length ? html`<p>Reaches ${text(reached.join(", "))}</p>` : ""}
          ${note && html`<p>${text(note)}.</p>`}
        </details>
      </div>
      <div class="row">${marks}</div>
    </li>
  `;
}

function pager(page: number, count: number, view: View): Html | false {
  const pages = Math.ceil(count / STEPS_PER_PAGE);
  const link = (to: number, words: string): Html | false =>
    to !== page && to >= 1 && to <= pages && html`<a class="button small" href="${view.toPage(to)}">${words}</a>`;
  const range = `${grouped((page - 1) * STEPS_PER_PAGE + 1)}–${grouped(Math.min(page * STEPS_PER_PAGE, count))}`;
  return pages > 1 && html`
    <nav class="row" aria-label="Pages of steps">
      <span class="grow quiet">${range} of ${grouped(count)}</span>
      ${link(1, "First")} ${link(page - 1, "Previous")} ${link(page + 1, "Next")} ${link(pages, "Last")}
    </nav>
  `;
}

/** In the order of sending. */
export function stepsView({ steps, startedAt }: PlanDetail, findings: Finding[], view: View): Html {
  const finding = findings[view.finding - 1];
  const found = finding ? finding.steps.map(({ number }) => steps[number - 1]!) : searchSteps(steps, view.search);
  const page = Math.min(view.page, Math.ceil(found.length / STEPS_PER_PAGE));
  const odd = Map.groupBy(
    findings.flatMap(({ text, steps }) => steps.map(({ number }) => ({ number, text }))),
    ({ number }) => number,
  );
  const byDevice = Map.groupBy(steps, ({ deviceId }) => deviceId);
  const rows = found.slice((page - 1) * STEPS_PER_PAGE, page * STEPS_PER_PAGE).map((step) => {
    const sharesDevice = step.deviceId !== undefined && byDevice.get(step.deviceId)!.length > 1;
    const marks = html`
      ${odd.has(step.number) && tag("unusual", "warn")} ${startedAt && tag(step.status, STEP_TONES[step.status])}
      ${view.mayChoose && steps.length > 1 && choicesFor(step, sharesDevice, view)}
    `;
    return stepView(step, marks, odd.get(step.number)?.map(({ text }) => text) ?? [], view);
  });
  const choice = `search:${view.search}`;
  const filter = (finding || view.search) && html`
    <p class="row">
      <span class="grow">${counted(found.length, "step")} of ${grouped(steps.length)}${finding &&
        html`: ${text(finding.text)}`}</span>
      ${view.mayChoose && !finding && found.length > 0 && !view.choices.includes(choice) &&
        html`<a class="button small" href="${view.toggle([choice], "left-out")}">Leave these out</a>`}
      <a href="${view.steps()}">Show all</a>
    </p>
  `;
  const isAsked = ["q", "finding", "page", "out"].some((name) => view.query.has(name));
  return html`
    <details class="card" id="steps" ${(isAsked || startedAt) && "open"}>
      <summary>
        <h2>Every step, in order</h2>
      </summary>
      <form class="row search" role="search" action="${view.address}#steps">
        ${view.choices.map((choice) => html`<input type="hidden" name="out" value="${choice}">`)}
        <input class="grow" type="search" name="q" value="${view.search}" aria-label="Search the steps"
          placeholder="Device, site, field, value or status">
        <button>Search</button>
      </form>
      <div id="step-list" data-live>${filter}<ol class="list steps">${rows}</ol>${pager(page, found.length, view)}</div>
    </details>
  `;
}
