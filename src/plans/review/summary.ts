/** A plan arranged for a person. The page, the terminal and the client's question all show this. */
import { redact } from "../../audit/mod.ts";
import { counted, grouped, oneLine, replaceStandIns, type Risk, stepOfStandIn } from "../../core/mod.ts";
import type { Reversibility } from "../../platforms/mod.ts";
import { HELD_UP } from "../../store/mod.ts";
import type { Plan, PlanDetail, ShownStep } from "../plan.ts";
import { describeRollouts } from "../rollout/describe.ts";
import { deviceOf, type Devices, devicesOf, labelOf, reachedBy, reachOf } from "./reach.ts";
import { type NumberedStep, shortened, talliesOf, type Tally } from "./values.ts";

/** Steps that differ in nothing but their device, so that one which differs in anything else stands out. */
export interface Variant {
  /** Such as `POST /devicecontrol/operations`. */
  request: string;
  /** What it sends beside its `changes`, and what is known around it, a line each. */
  lines: string[];
  /** Such as `Pump 3 (1042)`. */
  devices: string[];
  steps: NumberedStep[];
}

export interface Group {
  kind: string;
  risk: Risk;
  reversibility: Reversibility;
  steps: NumberedStep[];
  /** Such as `reaches 240 devices, 12 alarms`; empty when there is nothing to say. */
  reach: string;
  /** The devices that it reaches through groups. */
  reached: string[];
  tallies: Tally[];
  /** Those with an odd value first, and then the rarest. */
  variants: Variant[];
}

/** Something to look at twice. */
export interface Finding {
  text: string;
  steps: NumberedStep[];
}

export interface Summary {
  devices: Devices;
  /** How many of the writes cannot be undone. */
  lasting: number;
  /** How many can be taken back only until their device begins. */
  cancellable: number;
  /** What the run sent before it held these, if anything. */
  sent?: string;
  /** Sentences about the plan as a whole. */
  notes: string[];
  /** How it is paced, a line each. */
  pace: string[];
  findings: Finding[];
  /** What cannot be undone comes first, so that a long plan cannot push it out of sight. */
  groups: Group[];
}

export const REVERSIBILITY_WORDS: Record<Reversibility, string> = {
  reversible: "reversible",
  cancellable: "cancellable while pending",
  irreversible: "IRREVERSIBLE",
};
const MAX_ALIKE = 3;
const WEIGHTS: Record<Reversibility, number> = { irreversible: 0, cancellable: 1, reversible: 2 };

export const withStepNumbers = (text: string): string =>
  replaceStandIns(text, (standIn) => `(made in step ${stepOfStandIn(standIn)})`);

function variantOf(step: ShownStep): Pick<Variant, "request" | "lines"> {
  const { deviceId: id, changes, body, waitMs } = step;
  const target = step.target.split("/").map((segment) => segment === id ? "{id}" : segment).join("/");
  const lines = [
    waitMs && `after a wait of ${Math.round(waitMs / 100) / 10} s`,
    step.detail && !body?.includes(step.detail) && step.detail,
    ...step.files ?? [],
    changes
      ? changes.length === 0 && step.reversibility === "reversible" && "changes nothing"
      : body && (id ? body.replaceAll(`"${id}"`, '"{id}"') : body),
    step.headers,
    ...step.facts ?? [],
  ];
  return { request: withStepNumbers(`${step.method} ${target}`), lines: lines.filter(Boolean) as string[] };
}

function groupOf(steps: NumberedStep[]): Group {
  const tallies = talliesOf(steps);
  const odd = new Set(tallies.flatMap(({ values }) => values.flatMap(({ oddity, steps }) => oddity ? steps : [])));
  const alike = Map.groupBy(steps, (step) => JSON.stringify([variantOf(step), step.changes, step.note]));
  const variants = [...alike.values()].map((steps) => {
    return { ...variantOf(steps[0]!), devices: steps.flatMap(deviceOf), steps };
  }).sort((a, b) => +odd.has(b.steps[0]!) - +odd.has(a.steps[0]!) || a.steps.length - b.steps.length);
  const { kind, risk, reversibility } = steps[0]!;
  const indirect = steps.filter(({ deviceId, reached }) => reached?.devices?.some(({ id }) => id !== deviceId));
  const reached = reachedBy(indirect, "devices").map(labelOf);
  return { kind, risk, reversibility, steps, reach: reachOf(steps), reached, tallies, variants };
}

function findingsOf(groups: Group[]): Finding[] {
  const odd = groups.flatMap(({ tallies }) => tallies).flatMap(({ field, values }) =>
    [...Map.groupBy(values.filter(({ oddity }) => oddity), ({ oddity }) => oddity!)].flatMap(([oddity, alike]) =>
      // Many values with one fault would push other findings out of sight.
      (alike.length > MAX_ALIKE ? [alike] : alike.map((value) => [value])).map((some) => {
        const others = some.length > 1 ? ` and ${counted(some.length - 1, "more value")}` : "";
        const text = `${field} → ${shortened(some[0]!.after, 120)}${others}: ${shortened(oddity, 160)}`;
        return { text, steps: some.flatMap(({ steps }) => steps) };
      })
    )
  );
  const cautions = groups.flatMap(({ steps }) =>
    steps.flatMap((step) => step.cautions?.map((text) => ({ text, step })) ?? [])
  );
  const repeated = groups.flatMap(({ variants }) => variants).filter(({ steps }) => steps[0]!.risk === "high")
    .flatMap(({ steps }) =>
      [...Map.groupBy(steps, ({ deviceId }) => deviceId)].flatMap(([id, own]) => id ? own.slice(1) : [])
    ).map((step) => ({ text: "It repeats an earlier step on the same device", step }));
  const alike = [...Map.groupBy([...cautions, ...repeated], ({ text }) => text)]
    .map(([text, all]) => ({ text, steps: all.map(({ step }) => step) }));
  return [...odd, ...alike.sort((a, b) => a.steps.length - b.steps.length)];
}

export const kindsOf = (writes: { kind?: string }[]): [kind: string, count: number][] =>
  [...Map.groupBy(writes, ({ kind = "Write" }) => kind)].map(([kind, { length }]) => [kind, length]);

export const kindsText = (kinds: Plan["kinds"]): string =>
  kinds.slice(0, 3).map(([kind, count]) => `${kind} × ${grouped(count)}`).join(", ") +
  (kinds.length > 3 ? ` and ${counted(kinds.length - 3, "more kind")}` : "");

/** Whether its owner's yes does not count. */
export const needsSecondPerson = ({ twoPerson, risk }: Pick<Plan, "twoPerson" | "risk">): boolean =>
  Boolean(twoPerson) && risk === "high";

export function sentBeside({ sentBefore, sentKinds, runId }: Plan): string | undefined {
  const what = `${counted(sentBefore, "write")} that needed no approval${sentKinds ? `: ${kindsText(sentKinds)}` : ""}`;
  return sentBefore ? `Apart from this plan, ${runId} has ALREADY SENT ${what}.` : undefined;
}

/** `steps` are those of the plan that the person has not left out. */
export function summarize(plan: PlanDetail, steps: NumberedStep[] = plan.steps): Summary {
  const groups = [...Map.groupBy(steps, (step) => `${step.kind} ${step.risk} ${step.reversibility}`).values()]
    .map(groupOf).sort((a, b) => WEIGHTS[a.reversibility] - WEIGHTS[b.reversibility]);
  const second = needsSecondPerson(plan) && ["pending", ...HELD_UP].includes(plan.status)
    ? [`It is high risk, so it needs a holder of the approver role other than ${oneLine(plan.user)}.`]
    : [];
  return {
    devices: devicesOf(steps),
    lasting: steps.filter((step) => step.reversibility === "irreversible").length,
    cancellable: steps.filter((step) => step.reversibility === "cancellable").length,
    sent: sentBeside(plan),
    notes: [...plan.warnings, ...second],
    pace: describeRollouts(plan),
    findings: findingsOf(groups),
    groups,
  };
}

/**
 * What and where, such as `sets interval · 300 devices at Hamburg, Lyon`. It is stored unsealed, so it has only such
 * values as cannot be a secret's text.
 */
export function headlineOf(steps: ShownStep[]): string {
  const few = (names: string[]): string =>
    names.slice(0, 3).join(", ") + (names.length > 3 ? ` and ${grouped(names.length - 3)} more` : "");
  const updates = steps.filter(({ method }) => method !== "POST").map((step) => ({ ...step, number: 0 }));
  const fields = talliesOf(updates).map(({ field, values }) => {
    const usual = values.find(({ steps }) => steps.length * 2 > updates.length)?.after ?? "";
    const isPlain = /^(true|false|\(removed\)|-?[\d.]+)$/.test(usual) && redact(usual, field) === usual;
    return shortened(field, 60) + (isPlain ? ` → ${values.length > 1 ? "mostly " : ""}${usual}` : "");
  });
  const { count, sites } = devicesOf(steps);
  const names = [...new Set(steps.flatMap(({ deviceName }) => deviceName ? shortened(deviceName, 60) : []))];
  const who = names.length > 0 && names.length <= 3 ? few(names) : count;
  const where = few(sites.map(({ name }) => shortened(name, 60)));
  return [few(fields), who, where].filter(Boolean).join(" · ");
}
