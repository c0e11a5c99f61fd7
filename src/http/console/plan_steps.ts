/** A plan's steps: grouped for a quick judgement, and one by one. */
import { html } from "hono/html";
import { counted, grouped } from "../../core/mod.ts";
import {
  type Group,
  type PlanDetail,
  REVERSIBILITY_WORDS,
  type ShownStep,
  type Step,
  type Variant,
} from "../../plans/mod.ts";
import { type Html, tag, text, type Tone } from "./layout.ts";

const FIRST_DEVICES = 10;
const FIRST_VARIANTS = 4;
const STEPS_PER_PAGE = 200;

const REVERSIBILITY_TONES = { reversible: "good", cancellable: "warn", irreversible: "bad" } as const;
export const STEP_TONES: Partial<Record<Step["status"], Tone>> = {
  done: "good",
  failed: "bad",
  conflict: "bad",
  unknown: "bad",
};

/** The first few, and the rest behind a click. */
function folded(items: Html[], first: number, noun: string): Html {
  if (items.length <= first + 1) return html`${items}`;
  const more = counted(items.length - first, `more ${noun}`);
  return html`${items.slice(0, first)}<details><summary>${more}</summary>${items.slice(first)}</details>`;
}

const sent = (line?: string): Html | undefined => line ? html`<code class="sent">${text(line)}</code>` : undefined;

function changesOf({ changes = [], detail, headers, note, reversibility }: ShownStep): Html {
  const rows = changes.map(({ field, before, after }) =>
    html`
      <tr>
        <td>${sent(field)}</td>
        <td class="before">${sent(before) ??
          html`<small>${reversibility === "reversible" ? "not set" : "–"}</small>`}</td>
        <td class="after">${sent(after) ?? html`<b class="before">removed</b>`}</td>
      </tr>
    `
  );
  return html`
    ${sent(detail)}
    <table class="changes"><tr><th>Field</th><th>Before</th><th>After</th></tr>${rows}</table>
    ${sent(headers)}${note && html`<p>${text(note)}</p>`}
  `;
}

function variantView({ request, lines, devices, steps }: Variant): Html {
  const step = steps[0]!;
  const names = devices.map((device) => html`<span>${text(device)}</span>${" "}`);
  const contents = lines.map((line) => line === step.note ? html`<p>${text(line)}</p>` : sent(line));
  return html`
    <div class="variant">
      <div class="devices">${folded(names, FIRST_DEVICES, "device")}</div>
      ${step.changes?.length ? changesOf(step) : contents}
      <code class="quiet">${text(request)}${steps.length > 1 && ` × ${grouped(steps.length)}`}</code>
    </div>
  `;
}

export function groupView({ kind, count, risk, reversibility, reach, variants }: Group): Html {
  return html`
    <section class="card">
      <div class="row">
        <h2 class="grow">${text(kind)} × ${grouped(count)}</h2>
        ${tag(`${risk} risk`, risk === "high" ? "bad" : "warn")}
        ${tag(REVERSIBILITY_WORDS[reversibility], REVERSIBILITY_TONES[reversibility])}
      </div>
      ${reach && html`<p><b>${text(reach.replace("r", "R"))}</b></p>`}
      ${folded(variants.map(variantView), FIRST_VARIANTS, "different step")}
    </section>
  `;
}

/** In the order of sending. `asked` is the page that a link named. */
export function stepsView(
  { steps, startedAt }: PlanDetail,
  { address, asked }: { address: string; asked?: number },
): Html {
  const pages = Math.ceil(steps.length / STEPS_PER_PAGE);
  const page = Math.min(asked ?? 1, pages);
  const start = (page - 1) * STEPS_PER_PAGE;
  const rows = steps.slice(start, start + STEPS_PER_PAGE).map((step, offset) => {
    const device = step.deviceName ? `${step.deviceName} (${step.deviceId})` : step.deviceId;
    return html`
      <tr>
        <td>${start + offset + 1}</td>
        <td>
          <b>${text(step.kind)}</b> ${device && text(device)}
          ${[`${step.method} ${step.target}`, step.headers, step.body, step.outcome].map(sent)}
        </td>
        <td>${startedAt && tag(step.status, STEP_TONES[step.status])}</td>
      </tr>
    `;
  });
  const links = Array.from({ length: pages }, (_, index) => {
    const range = `${index * STEPS_PER_PAGE + 1}–${Math.min((index + 1) * STEPS_PER_PAGE, steps.length)}`;
    return index + 1 === page ? html`<b>${range}</b>` : html`<a href="${address}?page=${index + 1}#steps">${range}</a>`;
  });
  return html`
    <details class="card" id="steps" ${asked !== undefined && "open"}>
      <summary>Every step, in order</summary>
      ${pages > 1 && html`<p class="row">${links}</p>`}
      <table class="steps">${rows}</table>
    </details>
  `;
}
