/** A rollout's options, from what a script gives to what the executor follows. */
import { Failure, isObject, oneLine } from "../../core/mod.ts";
import { parseWindow, type Window } from "./window.ts";

/** A number of items, or a share of them. */
type Amount = { count: number } | { percent: number };

export interface RolloutOptions {
  waves: Amount[];
  maxFailures: Amount;
  timeoutMs: number;
  soakMs: number;
  haltOnAlarm?: string;
  perMinute?: number;
  window?: Window;
}

export interface Rollout extends RolloutOptions {
  /** Its steps are those from `first` to `last`. */
  first: number;
  last: number;
  /** How many items each wave has. */
  sizes: number[];
  /** How long the script waited before it. */
  waitMs?: number;
}

const FORMS = {
  waves: '[5, "25%"], the sizes of the first waves',
  maxFailures: '3 or "2%"',
  timeout: '"1h", "10m" or "90s", up to "30d"',
  soak: '"10m", "1h" or "90s", up to "30d"',
  haltOnAlarm: "",
  perMinute: "a number above 0, such as 60",
  window: '"22:00-05:00 Europe/Berlin", with the time zone',
};

const UNITS = { d: 86_400_000, h: 3_600_000, m: 60_000, s: 1000, ms: 1 };
const DURATION = /(\d+(?:\.\d+)?)(?:(ms)|(d)(?:ays?)?|(h)(?:ours?|rs?)?|(m)(?:inutes?|ins?)?|(s)(?:econds?|ecs?)?)/gy;

function durationOf(given: unknown): number | undefined {
  const text = typeof given === "string" ? given.replace(/\s/g, "").toLowerCase() : "";
  const parts = [...text.matchAll(DURATION)];
  if (!text || parts.map(([part]) => part).join("") !== text) return given === 0 ? 0 : undefined;
  const ms = parts.reduce((sum, [, count, ...unit]) => sum + Number(count) * UNITS[unit.join("") as "s"], 0);
  return ms <= 30 * UNITS.d ? Math.round(ms) : undefined;
}

export function showDuration(ms: number): string {
  const [unit, size] = Object.entries(UNITS).find(([, size]) => ms % size === 0)!;
  return `${ms / size}${unit}`;
}

function amountOf(given: unknown): Amount | undefined {
  const text = typeof given === "string" || typeof given === "number" ? String(given).replace(/\s/g, "") : "";
  if (/^\d+$/.test(text)) return { count: Number(text) };
  const percent = Number(/^(\d+(?:[.,]\d+)?)%$/.exec(text)?.[1]?.replace(",", "."));
  return percent <= 100 ? { percent } : undefined;
}

function wavesOf(given: unknown): Amount[] | undefined {
  const waves = Array.isArray(given) && given.length <= 100 ? given.map(amountOf) : [undefined];
  return waves.every((wave) => wave && Object.values(wave)[0]! > 0) ? waves as Amount[] : undefined;
}

/** `severities` are the platform's, worst first. Throws `INVALID`, with the right form. */
export function parseOptions(given: unknown, severities: readonly string[] = []): RolloutOptions {
  const refuse = (reason: string): never => {
    throw new Failure("INVALID", `No rollout was planned: ${reason}`);
  };
  const names = `{ ${Object.keys(FORMS).join(", ")} }`;
  if (!isObject(given)) return refuse(`its options are ${names}`);
  const unknown = Object.keys(given).find((name) => !Object.hasOwn(FORMS, name));
  if (unknown) refuse(`there is no option "${oneLine(unknown, 40)}". They are ${names}`);
  const severity = severities.length
    ? `one of ${severities.join(", ")}`
    : "left out, since a rollout cannot watch for alarms on this platform";
  const read = <Value>(name: keyof typeof FORMS, parse: (value: unknown) => Value | undefined): Value | undefined =>
    given[name] === undefined || given[name] === null ? undefined : parse(given[name]) ??
      refuse(`${name} is ${oneLine(JSON.stringify(given[name]), 60)}, and must be ${FORMS[name] || severity}`);
  return {
    waves: read("waves", wavesOf) ?? [],
    maxFailures: read("maxFailures", amountOf) ?? { count: 0 },
    timeoutMs: read("timeout", (value) => durationOf(value) || undefined) ?? UNITS.h,
    soakMs: read("soak", durationOf) ?? 0,
    haltOnAlarm: read("haltOnAlarm", (value) => severities.find((each) => each === String(value).trim().toUpperCase())),
    perMinute: read(
      "perMinute",
      (value) => typeof value !== "boolean" && Number(value) > 0 ? Number(value) : undefined,
    ),
    window: read("window", parseWindow),
  };
}

export function waveSizes({ waves }: RolloutOptions, items: number): number[] {
  let left = items;
  return [...waves, { count: items }].flatMap((wave) => {
    const size = Math.min(left, "count" in wave ? wave.count : Math.ceil(items * wave.percent / 100));
    left -= size;
    return size || [];
  });
}

/** A share is of the items in the waves so far, so that a small first wave which fails whole still halts it. */
export function failuresAllowed({ maxFailures }: RolloutOptions, begun: unknown[][]): number {
  if ("count" in maxFailures) return maxFailures.count;
  return Math.floor(begun.reduce((sum, { length }) => sum + length, 0) * maxFailures.percent / 100);
}
