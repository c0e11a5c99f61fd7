import { requireAccess } from "../access.ts";
import { oneOf, requireFields } from "../body.ts";
import type { Call } from "../call.ts";
import { periodOf } from "../parameters.ts";
import { invalid } from "../refusal.ts";
import { readings, signalsOf, valuesOf } from "../fleet/readings.ts";
import { iso } from "../state.ts";

const MAX_TIMES = 5000;
const UNIT_MS: Record<string, number> = { s: 1000, m: 60_000, h: 3_600_000, d: 86_400_000, w: 604_800_000 };
const UNIT_MONTHS: Record<string, number> = { M: 1, q: 3, y: 12 };
const INTERVALS: Record<string, string> = { MINUTELY: "1m", HOURLY: "1h", DAILY: "1d" };
const FIRST_MONDAY_MS = Date.UTC(1970, 0, 5);

const sum = (values: number[]) => values.reduce((total, value) => total + value, 0);
const avg = (values: number[]) => sum(values) / values.length;

function deviation(values: number[], divisor: number): number {
  const mean = avg(values);
  return Math.sqrt(sum(values.map((value) => (value - mean) ** 2)) / divisor);
}

const FUNCTIONS: Record<string, (values: number[]) => number> = {
  min: (values) => values.reduce((a, b) => Math.min(a, b)),
  max: (values) => values.reduce((a, b) => Math.max(a, b)),
  avg,
  sum,
  count: (values) => values.length,
  stdDevPop: (values) => deviation(values, values.length),
  stdDevSamp: (values) => deviation(values, values.length - 1),
};

/** Gives the start of a time's bucket. Buckets follow the UTC calendar, whatever `dateFrom` is. */
function bucketing({ query }: Call): (timeMs: number) => number {
  const type = query.get("aggregationType");
  const interval = query.get("aggregationInterval") ||
    (type && INTERVALS[oneOf(type, "aggregationType", Object.keys(INTERVALS))]);
  if (!interval) return (timeMs) => timeMs;
  const [, amount, unit] = /^([1-9]\d{0,2})([smhdwMqy])$/.exec(interval) ?? [];
  if (!unit) throw invalid(`The aggregationInterval ${interval} is not valid`);
  const floor = (value: number, step: number) => Math.floor(value / (step * Number(amount))) * step * Number(amount);
  const originMs = unit === "w" ? FIRST_MONDAY_MS : 0;
  if (unit in UNIT_MS) return (timeMs) => originMs + floor(timeMs - originMs, UNIT_MS[unit]!);
  return (timeMs) => {
    const date = new Date(timeMs);
    return Date.UTC(1970, floor((date.getUTCFullYear() - 1970) * 12 + date.getUTCMonth(), UNIT_MONTHS[unit]!));
  };
}

export function seriesOf(call: Call): object {
  const { state, query } = call;
  requireFields(Object.fromEntries(query), "source", "dateFrom", "dateTo");
  const source = query.get("source")!;
  requireAccess(call, "READ", "MEASUREMENT", source);
  const asked = query.get("aggregationInterval") ? query.getAll("aggregationFunction") : [];
  const functions = (asked.length > 0 ? asked : ["min", "max"])
    .map((name) => oneOf(name, "aggregationFunction", Object.keys(FUNCTIONS)));
  // The columns keep the device's order, not that of the request.
  const columns = signalsOf(state, source)
    .filter(({ fragment, series }) => !query.has("series") || query.has("series", `${fragment}.${series}`));

  const bucketOf = bucketing(call);
  const buckets = new Map<number, number[][]>();
  for (const reading of readings(state, { source, ...periodOf(call) }, true)) {
    for (const { fragment, series, value } of valuesOf(reading.build())) {
      const column = columns.findIndex((signal) => signal.fragment === fragment && signal.series === series);
      if (column < 0) continue;
      const startMs = bucketOf(reading.timeMs);
      buckets.getOrInsertComputed(startMs, () => columns.map(() => []))[column]!.push(value);
    }
    if (buckets.size > MAX_TIMES) break;
  }
  const summarize = (values: number[]) =>
    values.length === 0 ? null : Object.fromEntries(functions.map((name) => [name, FUNCTIONS[name]!(values)]));
  const rows = [...buckets].slice(0, MAX_TIMES).map(([startMs, cells]) => [iso(startMs), cells.map(summarize)]);
  return {
    values: Object.fromEntries(query.get("revert") === "false" ? rows.reverse() : rows),
    series: columns.map(({ fragment, series, unit }) => ({ type: fragment, name: series, unit })),
    truncated: buckets.size > MAX_TIMES,
  };
}
