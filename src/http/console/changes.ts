/** Values, and what a step does to them. */
import { html } from "hono/html";
import { shortened, type ShownStep, splitAtDifference, withStepNumbers } from "../../plans/mod.ts";
import { type Html, text } from "./layout.ts";

/** Values up to this long are compared at a glance. */
const SHORT_CHARS = 40;
const CONTEXT_CHARS = 80;

export const code = (value: string, maxChars = Infinity): Html =>
  html`<code>${text(withStepNumbers(shortened(value, maxChars)))}</code>`;

export const lineView = (line: string, maxChars?: number): Html =>
  html`<div class="line">${code(line, maxChars)}</div>`;

/** Long values have the place where they differ marked, and are cut only where they are the same. */
function pair(before: string, after: string, maxChars: number): Html[] {
  if (before.length + after.length <= 2 * SHORT_CHARS) return [code(before), code(after)];
  const context = Number.isFinite(maxChars) ? CONTEXT_CHARS : Infinity;
  return splitAtDifference(before, after).map(([start, middle, end]) =>
    html`${code(start, context)}<mark>${code(middle, maxChars)}</mark>${code(end, context)}`
  );
}

export function changesView(
  { changes = [], reversibility }: Pick<ShownStep, "changes" | "reversibility">,
  maxChars = Infinity,
): Html[] {
  return changes.map(({ field, before, after }) => {
    const [was, is] = before !== undefined && after !== undefined
      ? pair(before, after, maxChars)
      : [before, after].map((value) => value === undefined ? undefined : code(value, maxChars));
    const old = was ? html`<del>${was}</del>` : reversibility === "reversible" && html`<small>not set</small>`;
    return html`
      <div class="change">
        <span class="field">${code(field)}</span>
        <span>${old && html`
          ${old} <span class="quiet">→</span>
        `}${is ? html`<ins>${is}</ins>` : html`<b class="bad toned">removed</b>`}</span>
      </div>
    `;
  });
}
