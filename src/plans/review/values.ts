/** The new values of steps of one kind: how often each occurs, and which do not fit the rest. */
import { grouped, isObject, oneLine, parseJson, rawNumber } from "../../core/mod.ts";
import type { ShownStep } from "../plan.ts";

export type NumberedStep = ShownStep & { number: number };

export interface Value {
  /** JSON, or `REMOVED`. */
  after: string;
  steps: NumberedStep[];
  /** Why it does not fit, such as `the other 299 get 60`. */
  oddity?: string;
}

export interface Tally {
  field: string;
  count: number;
  /** The odd ones first, and then the most common. */
  values: Value[];
  /** What it is now, the most common first. Empty where that was not read. */
  befores: [value: string, count: number][];
}

export const REMOVED = "(removed)";
/** With fewer steps there is no rule to be an exception to. */
const MIN_STEPS = 5;
/** What JavaScript makes of a missing value in a text. */
const MISHAP = /undefined|NaN(?![a-z])|\[object Object\]|Invalid Date|(?<![a-z:,[])null(?![a-z])/;

const typeOf = (json: string): string =>
  json === REMOVED
    ? "nothing"
    : { '"': "text", "{": "an object", "[": "a list", t: "true or false", f: "true or false" }[
      json[0]!
    ] ?? "a number";
const shapeOf = (json: string): string => json.replace(/\p{L}+([ '-]\p{L}+)*/gu, "a").replace(/\d+/g, "9");

/** Gives, for a value, what nine in ten steps have in its place, if it is not one of those. */
function exceptionsBy(
  values: Value[],
  count: number,
  keyOf: (json: string) => string,
): (json: string) => string | false {
  const counts = new Map<string, number>();
  for (const { after, steps } of values) counts.set(keyOf(after), (counts.get(keyOf(after)) ?? 0) + steps.length);
  const usual = [...counts].find(([, each]) => count - each <= fewOf(count))?.[0];
  return (json) => usual !== undefined && keyOf(json) !== usual && usual;
}

const fewOf = (count: number): number => Math.max(1, count / 10);

/** Gives, for a number that is far outside the middle four fifths of them, that range. */
function farNumbers(values: Value[]): (json: string) => string | false {
  const numbers = values.flatMap(({ after, steps }) => steps.map(() => Number(after))).filter(Number.isFinite)
    .sort((a, b) => a - b);
  const skipped = Math.floor(fewOf(numbers.length));
  const [low, high] = [numbers[skipped]!, numbers.at(-1 - skipped)!];
  const isFar = (value: number): boolean =>
    value > high + 3 * (high - low) || value < low - 3 * (high - low) ||
    (low > 0 && high <= 3 * low && value <= low / 10);
  return (json) => numbers.length >= MIN_STEPS && isFar(Number(json)) && `${low} to ${high}`;
}

/** `count` steps set this field, of the `all` of their kind. */
function markOddities(field: string, values: Value[], count: number, all: number): void {
  const [usual] = values;
  const [otherType, otherShape] = [typeOf, shapeOf].map((keyOf) => exceptionsBy(values, count, keyOf));
  const isFar = farNumbers(values);
  const areUnique = count - values.length <= count / 10;
  function oddityOf({ after, steps }: Value): string | false {
    const isNew = (step: NumberedStep): boolean =>
      !MISHAP.test(step.changes?.find((change) => change.field === field)?.before ?? "");
    if (MISHAP.test(after) && steps.some(isNew)) return "it looks like a missing value in the script";
    if (all >= MIN_STEPS && count <= fewOf(all)) return `the other ${grouped(all - count)} leave this field alone`;
    if (count < MIN_STEPS || steps.length > Math.max(2, count / 10)) return false;
    if (count - usual!.steps.length <= fewOf(count)) {
      return after !== usual!.after && `${grouped(usual!.steps.length)} others get ${usual!.after}`;
    }
    if (otherType!(after)) return `the others get ${otherType!(after)}`;
    if (isFar(after)) return `most others get ${isFar(after)}`;
    if (typeOf(after) !== "text") return false;
    if (areUnique && steps.length > 1) return "each of the others gets a value of its own";
    return otherShape!(after) && `the others look like ${values.find((each) => !otherShape!(each.after))!.after}`;
  }
  for (const value of values) value.oddity = oddityOf(value) || undefined;
}

/** What a body sets, where the adapter lists no changes. Ids say where it goes, and not what it does. */
function fieldsOf({ body = "" }: ShownStep): NonNullable<ShownStep["changes"]> {
  let sent;
  try {
    sent = body.startsWith("{") && parseJson(body, rawNumber);
  } catch {
    return [];
  }
  return Object.entries(isObject(sent) ? sent : {}).filter(([field]) => !/(^id|Id|_id)$/.test(field))
    .map(([field, value]) => ({ field: oneLine(field), after: oneLine(JSON.stringify(value), Infinity) }));
}

/** The fields with an odd value come first. */
export function talliesOf(steps: NumberedStep[]): Tally[] {
  const changes = steps.flatMap((step) => (step.changes ?? fieldsOf(step)).map((change) => ({ ...change, step })));
  return [...Map.groupBy(changes, ({ field }) => field)].map(([field, changes]): Tally => {
    const values = [...Map.groupBy(changes, ({ after = REMOVED }) => after)]
      .map(([after, alike]): Value => ({ after, steps: alike.map(({ step }) => step) }))
      .sort((a, b) => b.steps.length - a.steps.length);
    markOddities(field, values, changes.length, steps.length);
    const befores = [...Map.groupBy(changes.flatMap(({ before }) => before ?? []), (before) => before)]
      .map(([before, { length }]): [string, number] => [before, length]).sort(([, a], [, b]) => b - a);
    return { field, count: changes.length, values: values.sort((a, b) => +!a.oddity - +!b.oddity), befores };
  }).sort((a, b) => +!a.values[0]!.oddity - +!b.values[0]!.oddity);
}

/** Two values, each as what they begin with, where it differs, and what they end with. */
export function splitAtDifference(before: string, after: string): [[string, string, string], [string, string, string]] {
  const [a, b] = [[...before], [...after]];
  const most = Math.min(a.length, b.length);
  let [start, end] = [0, 0];
  while (start < most && a[start] === b[start]) start++;
  while (end < most - start && a.at(-1 - end) === b.at(-1 - end)) end++;
  const split = (all: string[]): [string, string, string] =>
    [all.slice(0, start), all.slice(start, all.length - end), all.slice(all.length - end)].map((part) =>
      part.join("")
    ) as [string, string, string];
  return [split(a), split(b)];
}

/** Both ends of a long text, since the end of a command matters as much as its start. */
export const shortened = (text: string, maxChars: number): string =>
  text.length <= maxChars ? text : `${text.slice(0, maxChars / 2)}…${text.slice(-maxChars / 2)}`.toWellFormed();
