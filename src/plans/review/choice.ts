/** Finding steps, and leaving some out before a yes. */
import { standInsIn, stepOfStandIn } from "../../core/mod.ts";
import type { Step } from "../plan.ts";
import { deviceOf, devicesIn, NO_SITE } from "./reach.ts";

export interface LeftOut {
  /** As it was given. */
  choice: string;
  /** Such as `Pump 3 (1042)`. */
  label: string;
  steps: number[];
  /** Steps that stay and reach the same device through a group. */
  stillReachedBy: number[];
}

const plain = (text: string): string => text.normalize("NFKD").replace(/\p{M}/gu, "").toLowerCase();

function textOf(step: Step): string {
  const { kind, method, target, detail, body, outcome, status, changes, facts, cautions } = step;
  const devices = devicesIn(step).flatMap(({ id, name, places = [] }) => [id, name, ...places.flat()]);
  const values = changes?.flatMap(({ field, before, after }) => [field, before, after]);
  const own = [kind, method, target, detail, body, outcome, status];
  return plain([own, deviceOf(step), step.places?.flat(), devices, values, facts, cautions].flat().join("\n"));
}

/** The steps that have this text, or else those that have each of its words. `#7` is the seventh, and `is:done` a status. */
export function searchSteps(steps: Step[], search: string): Step[] {
  const wanted = plain(search).trim().replace(/\s+/g, " ");
  if (!wanted) return steps;
  if (/^#\d+$/.test(wanted)) return steps.filter(({ number }) => number === Number(wanted.slice(1)));
  if (wanted.startsWith("is:")) return steps.filter(({ status }) => status === wanted.slice(3).trim());
  if (wanted === NO_SITE) return steps.filter((step) => devicesIn(step).some(({ places }) => !places));
  const texts = steps.map(textOf);
  const having = (words: string[]): Step[] =>
    steps.filter((_, index) => words.every((word) => texts[index]!.includes(word)));
  const exact = having([wanted]);
  return exact.length ? exact : having(wanted.split(" "));
}

function chosenBy(choice: string, steps: Step[]): [label: string, steps: Step[]] {
  const [, sort, value = ""] = /^(\w+):(.*)$/s.exec(choice) ?? [];
  const step = sort === "step" && /^\d+$/.test(value) && steps[Number(value) - 1];
  if (step) return [[`Step ${value}`, ...deviceOf(step)].join(": "), [step]];
  if (sort === "kind") return [value, steps.filter(({ kind }) => kind === value)];
  if (sort === "search") return [`All that match “${value}”`, searchSteps(steps, value)];
  const own = sort === "device" ? steps.filter(({ deviceId }) => deviceId === value) : [];
  return [deviceOf(own[0] ?? {})[0] ?? choice, own];
}

/**
 * Each choice is `step:7`, `device:ID`, `kind:NAME` or `search:TEXT`. A step that needs the result of one that is left
 * out goes with it.
 */
export function leaveOut(steps: Step[], choices: string[]): { left: LeftOut[]; numbers: Set<number>; kept: Step[] } {
  const chosen = [...new Set(choices)].map((choice) => [choice, ...chosenBy(choice, steps)] as const);
  const numbers = new Set(chosen.flatMap(([, , own]) => own.map(({ number }) => number)));
  for (const { number, target, body } of numbers.size ? steps : []) {
    if (standInsIn([target, body]).some((standIn) => numbers.has(stepOfStandIn(standIn)))) numbers.add(number);
  }
  const kept = steps.filter(({ number }) => !numbers.has(number));
  const left = chosen.map(([choice, label, own]): LeftOut => {
    const reaching = kept.filter(({ reached }) => reached?.devices?.some(({ id }) => choice === `device:${id}`));
    const [steps, stillReachedBy] = [own, reaching].map((each) => each.map(({ number }) => number));
    return { choice, label, steps: steps!, stillReachedBy: stillReachedBy! };
  });
  return { left, numbers, kept };
}
