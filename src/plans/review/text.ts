/** A plan's summary as text, for the client's question, the terminal and the agent. */
import { counted, grouped, oneLine } from "../../core/mod.ts";
import type { PlanDetail, ShownStep } from "../plan.ts";
import { deviceOf, type Devices } from "./reach.ts";
import { type Group, REVERSIBILITY_WORDS, summarize, type Variant, withStepNumbers } from "./summary.ts";
import { REMOVED, shortened, splitAtDifference, type Tally } from "./values.ts";

/** Around the place where two long values differ. */
const CONTEXT_CHARS = 60;
/** The lines of all steps share this, so that those of a short plan are whole. */
const BUDGET_CHARS = 6000;

/** Shortens lists and lines unless all is wanted. */
class Cutter {
  constructor(readonly isWhole: boolean, readonly maxChars: number) {}

  list<Item>(items: Item[], max: number, noun: string, show: (item: Item) => string | string[] = String): string[] {
    if (this.isWhole || items.length <= max) return items.flatMap(show);
    return [...items.slice(0, max).flatMap(show), `… and ${counted(items.length - max, `more ${noun}`)}`];
  }

  line(text: string, maxChars = this.maxChars): string {
    return withStepNumbers(this.isWhole ? text : shortened(text, maxChars));
  }

  /** Long values are cut where they are the same. */
  change(before: string, after: string): string {
    if (this.isWhole || before.length + after.length <= 4 * CONTEXT_CHARS) return this.line(`${before} → ${after}`);
    return splitAtDifference(before, after).map(([start, middle, end]) =>
      this.line(start, CONTEXT_CHARS) + this.line(middle) + this.line(end, CONTEXT_CHARS)
    ).join(" → ");
  }
}

function changeLines({ changes = [], reversibility }: ShownStep, cut: Cutter): string[] {
  return changes.map(({ field, before, after = REMOVED }) => {
    const isUnread = before === undefined && reversibility !== "reversible";
    return `${field}: ${isUnread ? cut.line(after) : cut.change(before ?? "(none)", after)}`;
  });
}

function variantLines({ request, lines, devices, steps: [step] }: Variant, cut: Cutter, maxLines: number): string[] {
  const names = cut.list(devices, 8, "device").join(", ");
  const details = [
    ...cut.list(lines, maxLines, "line", (line) => cut.line(line)),
    ...cut.list(changeLines(step!, cut), maxLines, "field"),
    ...step!.note ? [step!.note] : [],
  ];
  return [`${cut.line(request)}${names && ` on ${names}`}`, ...details.map((line) => `  ${line}`)];
}

function tallyLine({ field, values }: Tally, cut: Cutter): string {
  const counts = cut.list(
    values,
    5,
    "value",
    ({ after, steps, oddity }) => `${cut.line(after, 80)} × ${grouped(steps.length)}${oddity ? " (UNUSUAL)" : ""}`,
  );
  return `In all, ${field} → ${counts.join(", ")}`;
}

function groupText(group: Group, cut: Cutter, maxVariants: number, maxLines: number): string {
  const { kind, steps, risk, reversibility, reach, reached, tallies, variants } = group;
  const heading = [`${kind} × ${grouped(steps.length)}`, reach, `${risk} risk`, REVERSIBILITY_WORDS[reversibility]];
  const body = [
    ...cut.list(variants, maxVariants, "different step", (variant) => variantLines(variant, cut, maxLines)),
    ...variants.length > maxVariants ? cut.list(tallies, 12, "field", (tally) => tallyLine(tally, cut)) : [],
    ...reached.length ? [`Devices reached: ${cut.list(reached, 20, "device").join(", ")}`] : [],
  ];
  return [heading.filter(Boolean).join(" · "), ...body.map((line) => `  ${line}`)].join("\n");
}

function whereText({ count, sites }: Devices, cut: Cutter): string {
  const places = cut.list(sites, 8, "site", ({ name, count, groups }) => {
    const within = cut.list(
      groups,
      sites.length > 3 ? 1 : 4,
      "group",
      ([group, count]) => `${group}: ${grouped(count)}`,
    );
    return `${name}: ${grouped(count)}${groups.length ? ` (${within.join(", ")})` : ""}`;
  });
  return [count && `Touches ${count}`, ...places.map((line) => `  ${cut.line(line, 400)}`)].join("\n");
}

/** The summary gives a body as its changes, which leave out what the platform is not known to act on. */
function requestsText({ steps }: PlanDetail): string {
  const lines = steps.map(({ number, method, target, headers, mediaTypes, body }) =>
    withStepNumbers([`${number}. ${method} ${target}`, headers, mediaTypes, body].filter(Boolean).join("\n    "))
  );
  return ["Every request, in order", ...lines].join("\n  ");
}

/** With `whereAll`, long lists are cut, and it gives the place where the rest and the files can be read. */
export function renderPlan(plan: PlanDetail, whereAll?: string): string {
  const { devices, lasting, sent, notes, pace, findings, groups } = summarize(plan);
  const maxVariants = groups.length > 4 ? 2 : 6;
  const shown = groups.reduce((sum, { variants }) => sum + Math.min(variants.length, maxVariants), 0);
  const cut = new Cutter(!whereAll, Math.max(300, Math.floor(BUDGET_CHARS / 4 / shown) * 2));
  const unusual = cut.list(findings, 10, "finding", ({ text, steps }) => {
    const where = cut.list(steps, 5, "step", (step) => [...deviceOf(step), `step ${step.number}`].join(" in "));
    return `UNUSUAL: ${withStepNumbers(text)}. ${where.join(", ")}`;
  });
  const blocks = [
    `${plan.id}: ${counted(plan.steps.length, "write")} on ${plan.tenant} as ${oneLine(plan.user)}`,
    [whereText(devices, cut), lasting && `${counted(lasting, "write")} cannot be undone`, sent, ...pace]
      .filter(Boolean).join("\n"),
    ...notes.map((note) => `Note: ${note}`),
    unusual.join("\n"),
    ...cut.list(groups, 20, "kind", (group) => groupText(group, cut, maxVariants, shown > 2 ? 8 : 20)),
  ];
  const files = plan.steps.some(({ attachments }) => attachments) ? ", with WHAT ITS FILES HOLD" : "";
  return [...blocks, whereAll ? `All of it${files}: ${whereAll}` : requestsText(plan)].filter(Boolean).join("\n\n");
}
