/** What a person judges a plan by. Its size does not grow with the plan's. */
import { html } from "hono/html";
import { counted, grouped } from "../../../core/mod.ts";
import { deviceOf, type Devices, type Finding, type Group, REVERSIBILITY_WORDS } from "../../../plans/mod.ts";
import { type Summary, type Tally, type Variant, withStepNumbers } from "../../../plans/mod.ts";
import { type Html, tag, text } from "../layout.ts";
import { changesView, code, lineView } from "../changes.ts";
import type { View } from "./view.ts";

const MAX = {
  sites: 12,
  groups: 4,
  findings: 12,
  kinds: 30,
  variants: 4,
  fields: 12,
  values: 6,
  devices: 8,
  lines: 12,
};
const MAX_VALUE_CHARS = 2000;
/** More would not fit into an address. */
const MAX_CHOICES = 100;
const REVERSIBILITY_TONES = { reversible: "good", cancellable: "warn", irreversible: "bad" } as const;

/** The first items, and a link to the rest. */
function first<Item>(items: Item[], max: number, noun: string, link: string, show: (item: Item) => Html): Html {
  const rest = items.length > max &&
    html`<a class="more" href="${link}">${counted(items.length - max, `more ${noun}`)}</a>`;
  return html`${items.slice(0, max).map(show)}${rest}`;
}

const chips = (names: string[], link: string, max = MAX.devices): Html | false =>
  names.length > 0 &&
  html`<div class="chips">${
    first(names, max, "device", link, (name) =>
      html`
        <span>${text(name)}</span>
      `)
  }</div>`;

export function figuresView({ devices, lasting, cancellable, findings }: Summary, writes: number): Html {
  const [, amount = "0", noun = "devices"] = /^(.*) (devices?)$/.exec(devices.count) ?? [];
  const odd = new Set(findings.flatMap(({ steps }) => steps)).size;
  const figure = (value: string, words: string, tone = ""): Html =>
    html`<div class="${tone}"><b>${value}</b> <span>${words}</span></div>`;
  return html`
    <div class="figures">
      ${figure(grouped(writes), writes === 1 ? "write" : "writes")}
      ${devices.count && figure(amount.replace(/^an (\w+).*/, "$1"), noun)}
      ${(lasting > 0 || cancellable === 0) && figure(grouped(lasting), "cannot be undone", lasting ? "bad" : "")}
      ${cancellable > 0 && figure(grouped(cancellable), "final once begun")}
      ${figure(grouped(odd), "unusual", odd ? "warn" : "")}
    </div>
  `;
}

/** `all` are the findings before anything is left out, so that their numbers stay. */
export function findingsView(all: Finding[], view: View): Html | false {
  const rows = all.map((finding, index) => {
    const steps = finding.steps.filter(({ number }) => !view.out.numbers.has(number));
    const link = view.steps({ finding: index + 1 });
    const names = [...new Set(steps.map((step) => deviceOf(step)[0] ?? `step ${step.number}`))];
    const choices = steps.map(({ number }) => `step:${number}`);
    return steps.length > 0 && html`
      <li>
        <div class="grow">${text(withStepNumbers(finding.text))} ${chips(names, link, 5)}</div>
        <div class="row">
          <a href="${link}">${counted(steps.length, "step")}</a>
          ${view.mayChoose && steps.length <= MAX_CHOICES &&
            html`<a class="button small" href="${view.toggle(choices, "left-out")}">Leave out</a>`}
        </div>
      </li>
    `;
  }).filter(Boolean);
  const rest = rows.slice(MAX.findings, MAX_CHOICES);
  return rows.length > 0 && html`
    <section class="notice warn" id="unusual">
      <h2>Unusual</h2>
      <ul class="list">${rows.slice(0, MAX.findings)}</ul>
      ${rest.length > 0 &&
        html`<details><summary>${grouped(rows.length - MAX.findings)} more</summary><ul class="list">${rest}</ul>${
          rows.length > MAX_CHOICES && html`<p>The rest are marked in the list of steps.</p>`
        }</details>`}
    </section>
  `;
}

export function whereView({ sites }: Devices, view: View): Html | false {
  const rows = first(sites, MAX.sites, "site", view.steps(), ({ name, count, groups }) =>
    html`
      <div class="site">
        <a href="${view.steps({ q: name })}">${text(name)}</a>
        <meter max="${sites[0]!.count}" value="${count}" aria-hidden="true"></meter>
        <b>${grouped(count)}</b>
        <small>${text(
          groups.slice(0, MAX.groups).map(([group, count]) => `${group}: ${grouped(count)}`).join(" · "),
        )}${groups.length > MAX.groups && ` · ${counted(groups.length - MAX.groups, "more group")}`}</small>
      </div>
    `);
  return sites.length > 0 && html`<section class="card"><h2>Where</h2>${rows}</section>`;
}

function tallyView({ field, values, befores }: Tally, view: View): Html {
  const rows = first(values, MAX.values, "value", view.steps({ q: field }), ({ after, steps, oddity }) =>
    html`
      <div class="value">
        <ins class="${oddity && "warn"}">${code(after, 160)}</ins> ${oddity && tag("unusual", "warn")}
        <span class="quiet">${steps.length === 1 && deviceOf(steps[0]!)[0]
          ? text(deviceOf(steps[0]!)[0]!)
          : `× ${grouped(steps.length)}`}</span>
      </div>
    `);
  const now = befores.length > MAX.values
    ? `${grouped(befores.length)} different values`
    : befores.map(([value, count], index) => html`${index > 0 && ", "}${code(value, 60)} × ${grouped(count)}`);
  return html`
    <div class="change">
      <span class="field">${code(field)}</span>
      <div>${rows} ${befores.length > 0 && html`<div><small>Before: ${now}</small></div>`}</div>
    </div>
  `;
}

function variantView({ request, lines, devices, steps }: Variant, view: View): Html {
  const step = steps[0]!;
  const own = view.steps({ q: `#${step.number}` });
  const values = [...lines, ...step.changes?.flatMap(({ after }) => after ?? []) ?? []];
  return html`
    <div class="variant">
      ${chips(devices, view.steps({ q: step.kind }))}
      ${first(changesView(step, MAX_VALUE_CHARS), 2 * MAX.fields, "field", own, (change) => change)}
      ${first(lines, MAX.lines, "line", own, (line) => lineView(line, MAX_VALUE_CHARS))}
      ${values.some(({ length }) => length > MAX_VALUE_CHARS) &&
        html`<p><a href="${own}">A long value is cut here: read all of it</a></p>`}
      ${step.note && html`<p>${text(step.note)}.</p>`}
      <small>${code(request, 400)}${steps.length > 1 && ` × ${grouped(steps.length)}`}</small>
    </div>
  `;
}

/** For many steps that are not all alike: how often each value and each line occurs. */
function talliesView({ kind, steps, tallies, variants }: Group, view: View): Html {
  const link = view.steps({ q: kind });
  const rarestFirst = (linesOf: (variant: Variant) => string[]): string[] => {
    const counts = new Map<string, number>();
    for (const variant of variants) {
      for (const line of linesOf(variant)) counts.set(line, (counts.get(line) ?? 0) + variant.steps.length);
    }
    return [...counts].sort(([, a], [, b]) => a - b).map(([line, count]) => `${line} × ${grouped(count)}`);
  };
  const notes = rarestFirst(({ steps }) => steps[0]!.note ? [steps[0]!.note] : []);
  return html`
    <div class="variant">
      ${chips([...new Set(steps.flatMap(deviceOf))], link, 4)}
      ${first(tallies, MAX.fields, "field", link, (tally) => tallyView(tally, view))}
      ${first(rarestFirst(({ lines }) => lines), MAX.values, "line", link, (line) => lineView(line, 400))}
      ${first(notes, MAX.values, "note", link, (note) => html`<p>${text(note)}</p>`)}
      ${first(
        rarestFirst(({ request }) => [request]),
        3,
        "request",
        link,
        (line) => html`<div><small>${code(line, 400)}</small></div>`,
      )}
    </div>
  `;
}

function groupView(group: Group, view: View): Html {
  const { kind, steps, risk, reversibility, reach, reached, variants } = group;
  const link = view.steps({ q: kind });
  const body = variants.length > 1 && steps.length > MAX.variants
    ? talliesView(group, view)
    : variants.map((variant) => variantView(variant, view));
  return html`
    <section class="card">
      <div class="row">
        <h2 class="grow">${text(kind)} × ${grouped(steps.length)}</h2>
        ${tag(`${risk} risk`, risk === "high" ? "bad" : "warn")}
        ${tag(REVERSIBILITY_WORDS[reversibility], REVERSIBILITY_TONES[reversibility])}
        ${view.mayChoose && steps.length < view.out.kept.length &&
          html`<a class="button small" href="${
            view.toggle([`kind:${kind}`], "left-out")
          }" aria-label="Leave out: ${kind}">Leave out</a>`}
      </div>
      ${reach && html`<p><b>${text(reach.replace("r", "R"))}</b></p>`} ${chips(reached, link, 3 * MAX.devices)} ${body}
    </section>
  `;
}

export const groupsView = (groups: Group[], view: View): Html =>
  first(groups, MAX.kinds, "kind", view.steps(), (group) => groupView(group, view));
