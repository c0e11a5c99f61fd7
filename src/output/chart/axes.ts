import { scaleLinear, scaleUtc } from "d3-scale";
import { shorten, widest } from "./svg.ts";
import { fromClock, toClock } from "./time.ts";
import { type Chart, extentOf, unitsOf } from "./types.ts";

export interface Tick {
  at: number;
  label: string;
  /** A second line: the date under a time of day, or the year under a date. */
  below?: string;
}

export interface Axis {
  title: string;
  domain: [number, number];
  ticks: Tick[];
}

const MONTHS = "Jan Feb Mar Apr May Jun Jul Aug Sep Oct Nov Dec".split(" ");
const HOUR_MS = 3_600_000;
export const LABEL_GAP_PX = 14;
const MIN_TIME_TICK_PX = 62;
const MAX_OWN_TIMES = 60;

/** One axis for each unit, titled with it. */
export function valueAxes({ type, series, thresholds }: Chart): Axis[] {
  const units = unitsOf(series);
  const values = units.map((unit) => [
    ...series.filter((one) => one.unit === unit).map(({ ys }) => ys),
    Float64Array.from(thresholds.filter((one) => one.unit === unit), ({ value }) => value),
  ]);
  let domains = values.map((lists): [number, number] => {
    const [least, greatest] = extentOf(lists);
    if (least > greatest || (least === 0 && greatest === 0)) return [0, 1];
    return niceDomain(type === "bar" ? [Math.min(least, 0), Math.max(greatest, 0)] : [least, greatest]);
  });
  if (type === "bar") domains = withSharedZero(domains);
  return domains.map((domain, index) => ({
    title: units[index]!,
    domain,
    ticks: wholeLike(values[index]!, numberTicks(domain, 6)),
  }));
}

/** Counts get no ticks between whole numbers. */
function wholeLike(lists: Float64Array[], ticks: Tick[]): Tick[] {
  const isWhole = lists.every((list) => list.every((value) => Number.isInteger(value) || Number.isNaN(value)));
  return isWhole ? ticks.filter(({ at }) => Number.isInteger(at)) : ticks;
}

function niceDomain(extent: [number, number]): [number, number] {
  return scaleLinear().domain(widened(extent)).nice(6).domain() as [number, number];
}

/** Bars on two axes must grow from the same line. */
function withSharedZero(domains: [number, number][]): [number, number][] {
  const reach = ([low, high]: [number, number]) => Math.max(-low, high);
  const below = Math.min(...domains.map((domain) => domain[0] / reach(domain)));
  const above = Math.max(...domains.map((domain) => domain[1] / reach(domain)));
  return domains.length < 2 ? domains : domains.map((domain) => [below * reach(domain), above * reach(domain)]);
}

/** Gives some length to an extent that has none, or none beyond rounding error. */
function widened([low, high]: [number, number]): [number, number] {
  if (high - low > Math.max(Math.abs(high) * 1e-12, 1e-100)) return [low, high];
  const margin = Math.max(Math.abs(high) / 10, 1);
  return [low - margin, high + margin];
}

function numberTicks(domain: [number, number], count: number, plainFormat = ",~f"): Tick[] {
  const scale = scaleLinear().domain(domain);
  const magnitude = Math.max(...domain.map(Math.abs));
  const format = scale.tickFormat(count, magnitude < 1e-4 || magnitude >= 1e13 ? "~e" : plainFormat);
  return scale.ticks(count).map((at) => ({ at, label: at === 0 ? "0" : format(at) }));
}

/** The least distance between two x values, which is the room that a group of bars has. */
export function barStep({ xKind, series }: Chart): number {
  const xs = distinctXs(series);
  if (xKind === "label" || xs.length < 2) return xKind === "time" ? HOUR_MS : 1;
  return Math.min(...xs.slice(1).map((x, index) => x - xs[index]!));
}

function distinctXs(series: Chart["series"]): number[] {
  return [...new Set(series.flatMap(({ xs }) => [...xs]))].sort((a, b) => a - b);
}

/** The axis of times, numbers or labels, with as many ticks as can be read along `lengthPx`. */
export function xAxis(chart: Chart, lengthPx: number): Axis {
  const { type, xKind, labels, series, markers, timeZone } = chart;
  if (xKind === "label") {
    const short = labels.map((label) => shorten(label, Math.max(140, lengthPx / labels.length - LABEL_GAP_PX)));
    const every = Math.ceil((widest(short) + LABEL_GAP_PX) * labels.length / lengthPx - 1e-9);
    const ticks = short.map((label, at) => ({ at, label })).filter(({ at }) => at % every === 0);
    return { title: "", domain: [-0.5, labels.length - 0.5], ticks };
  }
  const [first, last] = extentOf([...series.map(({ xs }) => xs), Float64Array.from(markers, ({ at }) => at)]);
  const margin = type === "bar" ? barStep(chart) * 0.6 : first === last && xKind === "time" ? HOUR_MS : 0;
  const padded: [number, number] = [first - margin, last + margin];
  if (xKind === "number") {
    const domain = widened(padded);
    const ticks = numberTicks(domain, widest(numberTicks(domain, 8).map(({ label }) => label)) > 70 ? 4 : 8, "~f");
    return { title: "", domain, ticks: wholeLike(series.map(({ xs }) => xs), ticks) };
  }
  // A few bars at round times, or a lone point, are labelled with their own times.
  const own = type === "bar" || first === last ? distinctXs(series) : [];
  const usesOwn = own.length > 0 && own.length <= MAX_OWN_TIMES && own.every((time) => time % 60_000 === 0);
  const times = usesOwn ? own : roundTimes(padded, timeZone);
  const leastApartMs = (padded[1] - padded[0]) * MIN_TIME_TICK_PX / lengthPx;
  const spaced: number[] = [];
  for (const time of times) if (time - (spaced.at(-1) ?? -Infinity) >= leastApartMs) spaced.push(time);
  return { title: `Time (${timeZone})`, domain: padded, ticks: timeTicks(spaced, timeZone) };
}

/** Times at which the zone's clocks show round values. */
function roundTimes([from, to]: [number, number], zone: string): number[] {
  const ticks = (shift: (time: number) => number) => scaleUtc().domain([from, to].map(shift)).ticks(8).map(Number);
  if (to - from > 12 * HOUR_MS) {
    return ticks((time) => toClock(time, zone)).map((clock) => fromClock(clock, zone))
      .filter((time) => time >= from && time <= to);
  }
  // Clocks that are put back show an hour twice, and both need ticks.
  const offset = toClock(from, zone) - from;
  return ticks((time) => time + offset).map((clock) => clock - offset);
}

/** Labels as fine as the ticks are, with the rest of the date underneath wherever it changes. */
function timeTicks(times: number[], zone: string): Tick[] {
  const stamps = times.map((time) => new Date(toClock(time, zone)).toISOString());
  const allEnd = (ending: string) => stamps.every((stamp) => stamp.endsWith(ending));
  const split = (stamp: string): [string, string] => {
    const [year, month, day] = [stamp.slice(0, 4), MONTHS[Number(stamp.slice(5, 7)) - 1]!, Number(stamp.slice(8, 10))];
    if (stamps.length > 1 && allEnd("-01-01T00:00:00.000Z")) return [year, ""];
    if (stamps.length > 1 && allEnd("-01T00:00:00.000Z")) return [month, year];
    if (allEnd("T00:00:00.000Z")) return [`${day} ${month}`, year];
    if (!allEnd(".000Z")) return [stamp.slice(17, 23), `${day} ${month} ${year} ${stamp.slice(11, 16)}`];
    return [stamp.slice(11, allEnd(":00.000Z") ? 16 : 19), `${day} ${month} ${year}`];
  };
  const parts = stamps.map(split);
  return parts.map(([label, below], index) => ({
    at: times[index]!,
    label,
    below: below === parts[index - 1]?.[1] ? "" : below,
  }));
}
