/** A plan arranged for a person: steps grouped by kind, and within a kind by what they send. */
import { counted, grouped, oneLine, type Risk } from "../api/mod.ts";
import type { Reversibility } from "../platforms/mod.ts";
import type { Plan, ShownStep } from "./plan.ts";

export type NumberedStep = ShownStep & { number: number };

/** Steps that differ in nothing but their device, so that one which differs in anything else stands out. */
export interface Variant {
  /** Such as `POST /devicecontrol/operations`. */
  request: string;
  /** What is sent or changed, a line each. */
  lines: string[];
  /** Such as `Pump 3 (1042)`. */
  devices: string[];
  steps: NumberedStep[];
}

export interface Group {
  kind: string;
  risk: Risk;
  reversibility: Reversibility;
  count: number;
  /** Such as `reaches 240 devices, 12 alarms`; empty when there is nothing to say. */
  reach: string;
  /** The rarest first. */
  variants: Variant[];
}

export const REVERSIBILITY_WORDS: Record<Reversibility, string> = {
  reversible: "reversible",
  cancellable: "cancellable while pending",
  irreversible: "IRREVERSIBLE",
};

function reachOf(steps: ShownStep[]): string {
  const totals = new Map<string, number | null>();
  for (const [noun, count] of steps.flatMap((step) => Object.entries(step.reach ?? {}))) {
    const sum = totals.get(noun);
    totals.set(noun, count === null || sum === null ? null : count + (sum ?? 0));
  }
  const parts = [...totals].map(([noun, count]) => {
    if (count === null) return `an UNKNOWN number of ${noun}`;
    return `${grouped(count)} ${count === 1 ? noun.replace(/s$/, "") : noun}`;
  });
  return parts.length ? `reaches ${parts.join(", ")}` : "";
}

function variantOf(step: ShownStep): Pick<Variant, "request" | "lines"> {
  const id = step.deviceId;
  const general = (text: string): string => id ? text.replaceAll(`"${id}"`, '"{id}"') : text;
  const target = step.target.split("/").map((segment) => segment === id ? "{id}" : segment).join("/");
  const changes = step.changes?.map(({ field, before, after }) =>
    `${field}: ${before ?? "(none)"} → ${after ?? "(removed)"}`
  );
  const sent = changes?.length ? changes : [changes ? "changes nothing" : step.body && general(step.body)];
  const detail = step.detail && !step.body?.includes(step.detail) ? step.detail : undefined;
  return {
    request: `${step.method} ${target}`,
    lines: [detail, ...sent, step.headers, step.note].filter(Boolean) as string[],
  };
}

function deviceOf({ deviceId, deviceName }: ShownStep): string[] {
  if (!deviceId) return [];
  const step = /^new_\w+_(\d+)$/.exec(deviceId)?.[1];
  return [step ? `(made in step ${step})` : deviceName ? `${oneLine(deviceName, 80)} (${deviceId})` : deviceId];
}

export function groupSteps(steps: ShownStep[]): Group[] {
  const numbered = steps.map((step, index) => ({ ...step, number: index + 1 }));
  return Map.groupBy(numbered, (step) => `${step.kind} ${step.risk} ${step.reversibility}`).values().map((members) => {
    const alike = Map.groupBy(members, (step) => JSON.stringify(variantOf(step)));
    const variants = alike.values().map((steps) => ({
      ...variantOf(steps[0]!),
      devices: steps.flatMap(deviceOf),
      steps,
    }));
    const { kind, risk, reversibility } = members[0]!;
    const rarestFirst = variants.toArray().sort((a, b) => a.steps.length - b.steps.length);
    return { kind, risk, reversibility, count: members.length, reach: reachOf(members), variants: rarestFirst };
  }).toArray();
}

/** The plan as text. Unless it is `whole`, long lists are cut and the text says where the rest can be seen. */
export function renderPlan(plan: Plan, { whole = false } = {}): string {
  const [maxVariants, maxDevices, maxLines, maxChars] = whole
    ? [Infinity, Infinity, Infinity, Infinity]
    : [6, 8, 8, 300];
  let isCut = false;
  const cut = <Item>(items: Item[], max: number, noun: string): [shown: Item[], rest: string[]] => {
    isCut ||= items.length > max;
    return [items.slice(0, max), items.length > max ? [`… and ${counted(items.length - max, `more ${noun}`)}`] : []];
  };
  const [groups, otherKinds] = cut(groupSteps(plan.steps), whole ? Infinity : 20, "kind");
  const blocks = groups.map(({ kind, count, risk, reversibility, reach, variants }) => {
    const heading = [`${kind} × ${grouped(count)}`, reach, `${risk} risk`, REVERSIBILITY_WORDS[reversibility]];
    const [shown, others] = cut(variants, groups.length > 4 && !whole ? 2 : maxVariants, "different step");
    const body = shown.flatMap(({ request, lines, devices }) => {
      const names = cut(devices, maxDevices, "device").flat().join(", ");
      isCut ||= lines.some((line) => line.length > maxChars);
      const details = cut(lines, maxLines, "line").flat().map((line) => `    ${oneLine(line, maxChars)}`);
      return [`  ${request}${names && ` on ${names}`}`, ...details];
    });
    return [heading.filter(Boolean).join(" · "), ...body, ...others.map((line) => `  ${line}`)].join("\n");
  });
  const title = `${plan.id}: ${counted(plan.steps.length, "write")} on ${plan.tenant} as ${oneLine(plan.user)}`;
  return [title, ...blocks, ...otherKinds, ...isCut ? [`All of it: mc8yp plans show ${plan.id}`] : []].join("\n\n");
}
