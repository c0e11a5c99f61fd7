/** A plan arranged for a person: steps grouped by kind, and within a kind by what they send. */
import { counted, grouped, isStandIn, oneLine, type Risk, stepOfStandIn } from "../../core/mod.ts";
import type { Reversibility } from "../../platforms/mod.ts";
import { describeRollouts } from "../rollout/describe.ts";
import type { PlanDetail, ShownStep } from "../plan.ts";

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
  /** Such as `sets name × 40`, the rarest first. */
  effects: string[];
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
  const more = steps.some((step) => step.mayReachMore) ? " now, PLUS whatever earlier steps of this plan add" : "";
  return parts.length ? `reaches ${parts.join(", ")}${more}` : "";
}

function variantOf(step: ShownStep): Pick<Variant, "request" | "lines"> {
  const id = step.deviceId;
  const general = (text: string): string => id ? text.replaceAll(`"${id}"`, '"{id}"') : text;
  const target = step.target.split("/").map((segment) => segment === id ? "{id}" : segment).join("/");
  const isRead = step.reversibility === "reversible";
  const changes = step.changes?.map(({ field, before, after = "(removed)" }) =>
    before === undefined && !isRead ? `${field}: ${after}` : `${field}: ${before ?? "(none)"} → ${after}`
  );
  const sent = changes?.length ? changes : [changes ? isRead && "changes nothing" : step.body && general(step.body)];
  const detail = step.detail && !step.body?.includes(step.detail) ? step.detail : undefined;
  return {
    request: `${step.method} ${target}`,
    lines: [
      step.waitMs && `after a wait of ${Math.round(step.waitMs / 100) / 10} s`,
      detail,
      ...step.files ?? [],
      ...sent,
      step.headers,
      step.note,
    ].filter(Boolean) as string[],
  };
}

export function deviceOf({ deviceId, deviceName }: Pick<ShownStep, "deviceId" | "deviceName">): string[] {
  if (!deviceId) return [];
  const step = isStandIn(deviceId) && stepOfStandIn(deviceId);
  return [step ? `(made in step ${step})` : deviceName ? `${oneLine(deviceName, 80)} (${deviceId})` : deviceId];
}

/** What a step does to which fields, apart from the values. */
const effectsOf = ({ changes = [] }: ShownStep): string[] =>
  changes.map(({ field, after }) => `${after === undefined ? "removes" : "sets"} ${field}`);

const WEIGHTS: Record<Reversibility, number> = { irreversible: 0, cancellable: 1, reversible: 2 };

/** What cannot be undone comes first, so that a long plan cannot push it out of sight. */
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
    // Where every step has values of its own, the one that touches other fields must still come first.
    const effects = Map.groupBy(members.flatMap(effectsOf), (effect) => effect);
    const rarity = ({ steps }: Variant): number =>
      effectsOf(steps[0]!).reduce((least, effect) => Math.min(least, effects.get(effect)!.length), members.length);
    const rarestFirst = variants.toArray().sort((a, b) => rarity(a) - rarity(b) || a.steps.length - b.steps.length);
    const tally = [...effects].sort(([, a], [, b]) => a.length - b.length).map(([effect, { length }]) =>
      `${effect} × ${grouped(length)}`
    );
    return {
      kind,
      risk,
      reversibility,
      count: members.length,
      reach: reachOf(members),
      effects: tally,
      variants: rarestFirst,
    };
  }).toArray().sort((a, b) => WEIGHTS[a.reversibility] - WEIGHTS[b.reversibility]);
}

/** The plan as text. Unless it is `whole`, long lists are cut and the text says where the rest can be seen. */
export function renderPlan(plan: PlanDetail, { whole = false } = {}): string {
  const [maxVariants, maxDevices, maxLines, maxChars] = whole
    ? [Infinity, Infinity, Infinity, Infinity]
    : [6, 8, 8, 300];
  let isCut = false;
  const cut = <Item>(items: Item[], max: number, noun: string): [shown: Item[], rest: string[]] => {
    isCut ||= items.length > max;
    return [items.slice(0, max), items.length > max ? [`… and ${counted(items.length - max, `more ${noun}`)}`] : []];
  };
  const [groups, otherKinds] = cut(groupSteps(plan.steps), whole ? Infinity : 20, "kind");
  const blocks = groups.map(({ kind, count, risk, reversibility, reach, effects, variants }) => {
    const heading = [`${kind} × ${grouped(count)}`, reach, `${risk} risk`, REVERSIBILITY_WORDS[reversibility]];
    const [shown, others] = cut(variants, groups.length > 4 && !whole ? 2 : maxVariants, "different step");
    const body = shown.flatMap(({ request, lines, devices }) => {
      const names = cut(devices, maxDevices, "device").flat().join(", ");
      isCut ||= lines.some((line) => line.length > maxChars);
      const details = cut(lines, maxLines, "line").flat().map((line) => `    ${oneLine(line, maxChars)}`);
      return [`  ${request}${names && ` on ${names}`}`, ...details];
    });
    if (others.length && effects.length) others.push(`In all: ${cut(effects, 12, "field").flat().join(", ")}`);
    return [heading.filter(Boolean).join(" · "), ...body, ...others.map((line) => `  ${line}`)].join("\n");
  });
  const title = `${plan.id}: ${counted(plan.steps.length, "write")} on ${plan.tenant} as ${oneLine(plan.user)}`;
  const warnings = plan.warnings.map((warning) => `Note: ${warning}`);
  return [
    title,
    ...plan.rollouts ? [describeRollouts(plan).join("\n")] : [],
    ...warnings,
    ...blocks,
    ...otherKinds,
    ...isCut ? [`All of it: mc8yp plans show ${plan.id}`] : [],
  ]
    .join("\n\n");
}
