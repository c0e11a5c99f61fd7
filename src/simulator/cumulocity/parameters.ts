import type { Call } from "./call.ts";
import { invalid } from "./refusal.ts";

export const isOn = ({ query }: Call, name: string): boolean => query.get(name)?.toLowerCase() === "true";

export const commaList = ({ query }: Call, name: string): string[] | undefined =>
  query.get(name) ? query.get(name)!.split(",") : undefined;

/** Whether a value passes a filter parameter. An empty parameter filters nothing. */
export function passes({ query }: Call, name: string, value: unknown): boolean {
  const wanted = query.get(name);
  return !wanted || wanted === String(value);
}

/** A bare date, or a time with seconds and a zone. */
export function parseTime(text: unknown): number {
  const isTime = typeof text === "string" && /^\d{4}-\d\d-\d\d(T\d\d:\d\d:\d\d(\.\d+)?(Z|[+-]\d\d:?\d\d))?$/.test(text);
  const timeMs = isTime ? Date.parse(text) : NaN;
  if (Number.isNaN(timeMs)) throw invalid();
  return timeMs;
}

export interface Period {
  fromMs: number;
  toMs: number;
}

/** The bounds in `<prefix>From` and `<prefix>To`, or `undefined` when neither is given. */
export function periodOf({ query }: Call, prefix = "date"): Period | undefined {
  const [from, to] = [query.get(`${prefix}From`), query.get(`${prefix}To`)];
  if (!from && !to) return undefined;
  return { fromMs: from ? parseTime(from) : -Infinity, toMs: to ? parseTime(to) : Infinity };
}

export function isWithin(period: Period | undefined, time: string | undefined): boolean {
  if (!period) return true;
  const timeMs = Date.parse(time ?? "");
  return timeMs >= period.fromMs && timeMs < period.toMs;
}

export function sortByTime<T extends { time: string }>(records: T[], newestFirst: boolean): T[] {
  const sorted = records.map((record) => ({ record, timeMs: Date.parse(record.time) }))
    .sort((a, b) => a.timeMs - b.timeMs).map(({ record }) => record);
  return newestFirst ? sorted.reverse() : sorted;
}
