/** A tenant's measurements: those that were posted, merged with those computed from its sensors. */

import { isObject, type JsonObject } from "../../../core/mod.ts";
import { noise } from "../../random.ts";
import { isWithin, type Period, sortByTime } from "../parameters.ts";
import { iso, removeWhere, type Report, type Sensor, type TenantState } from "../state.ts";

const SAMPLE_MS = 5 * 60_000;
const SAMPLES_PER_DAY = 24 * 12;

export interface ReadingFilter extends Partial<Period> {
  source?: string;
  type?: string;
  fragment?: string;
  series?: string;
}

export interface SeriesValue {
  fragment: string;
  series: string;
  value: number;
  unit?: string;
}

/** A measurement that is built only if it is needed, since a page deep in a list skips many. */
export interface Reading {
  source: string;
  timeMs: number;
  build(): Report;
}

export function valuesOf(measurement: JsonObject): SeriesValue[] {
  return Object.entries(measurement).flatMap(([fragment, content]) =>
    Object.entries(isObject(content) ? content : {}).flatMap(([series, entry]) =>
      isObject(entry) && "value" in entry ? [{ ...entry, fragment, series } as SeriesValue] : []
    )
  );
}

function sample({ source, signal, seed }: Sensor, tick: number): Report {
  const { type, fragment, series, unit, typical, swing } = signal;
  const daily = Math.sin(2 * Math.PI * (tick / SAMPLES_PER_DAY - 0.3));
  const spike = noise(seed + 1, tick) > 0.999 ? 3 * noise(seed + 2, tick) : 0;
  const level = typical + swing * (2 * noise(seed, 0) - 1 + daily + 0.4 * (noise(seed, tick) - 0.5) + spike);
  return {
    id: [tick, seed, Number(source)].map((part) => (part >>> 0).toString(16).padStart(8, "0")).join(""),
    source: { id: source },
    time: iso(tick * SAMPLE_MS),
    type,
    [fragment]: { [series]: { value: Math.round(level * 100) / 100, unit } },
  };
}

const fits = (wanted: string | undefined, value: string) => !wanted || wanted === value;

function covers(filter: ReadingFilter, { source, signal }: Sensor): boolean {
  return fits(filter.source, source) && fits(filter.type, signal.type) && fits(filter.fragment, signal.fragment) &&
    fits(filter.series, signal.series);
}

function matches(filter: ReadingFilter, measurement: Report): boolean {
  const { source, type, fragment, series, fromMs = -Infinity, toMs = Infinity } = filter;
  return fits(source, measurement.source.id) && fits(type, measurement.type) &&
    isWithin({ fromMs, toMs }, measurement.time) &&
    (!(fragment || series) ||
      valuesOf(measurement).some((value) => fits(fragment, value.fragment) && fits(series, value.series)));
}

/** For each sensor with samples that pass, the numbers of the first of them and of the one after the last. */
function spansOf(state: TenantState, filter: ReadingFilter): { sensor: Sensor; start: number; end: number }[] {
  return state.sensors.filter((sensor) => covers(filter, sensor)).map((sensor) => ({
    sensor,
    start: Math.ceil(Math.max(sensor.fromMs, filter.fromMs ?? -Infinity) / SAMPLE_MS),
    end: Math.ceil(Math.min(sensor.toMs, filter.toMs ?? Infinity) / SAMPLE_MS),
  })).filter(({ start, end }) => start < end);
}

function* samples(state: TenantState, filter: ReadingFilter, newestFirst: boolean): Generator<Reading> {
  const spans = spansOf(state, filter);
  const first = spans.reduce((tick, { start }) => Math.min(tick, start), Infinity);
  const last = spans.reduce((tick, { end }) => Math.max(tick, end - 1), -Infinity);
  for (let step = 0; step <= last - first; step++) {
    const tick = newestFirst ? last - step : first + step;
    for (const { sensor, start, end } of spans) {
      if (tick < start || tick >= end) continue;
      yield { source: sensor.source, timeMs: tick * SAMPLE_MS, build: () => sample(sensor, tick) };
    }
  }
}

export function* readings(state: TenantState, filter: ReadingFilter, newestFirst: boolean): Generator<Reading> {
  // In the opposite order, so that the next one is at the end.
  const posted = sortByTime(state.measurements.filter((measurement) => matches(filter, measurement)), !newestFirst)
    .map((report) => ({ source: report.source.id, timeMs: Date.parse(report.time), build: () => report }));
  const direction = newestFirst ? -1 : 1;
  for (const reading of samples(state, filter, newestFirst)) {
    while (posted.length > 0 && (posted.at(-1)!.timeMs - reading.timeMs) * direction <= 0) yield posted.pop()!;
    yield reading;
  }
  yield* posted.reverse();
}

export function countReadings(state: TenantState, filter: ReadingFilter): number {
  const posted = state.measurements.filter((measurement) => matches(filter, measurement)).length;
  return spansOf(state, filter).reduce((count, { start, end }) => count + end - start, posted);
}

export function deleteReadings(state: TenantState, filter: ReadingFilter): void {
  removeWhere(state.measurements, (measurement) => matches(filter, measurement));
  for (const { sensor, start, end } of spansOf(state, filter)) {
    state.sensors.push({ ...sensor, fromMs: end * SAMPLE_MS });
    Object.assign(sensor, { toMs: (start - 1) * SAMPLE_MS + 1, hasEnded: true });
  }
  removeWhere(state.sensors, ({ fromMs, toMs }) => fromMs >= toMs);
}

/** Each series that a device has reported, once. */
export function signalsOf(state: TenantState, source: string): Omit<SeriesValue, "value">[] {
  const all = [
    ...state.sensors.filter((sensor) => sensor.source === source).map(({ signal }) => signal),
    ...state.measurements.filter((measurement) => measurement.source.id === source).flatMap(valuesOf),
  ];
  return [...new Map(all.map((signal) => [`${signal.fragment}.${signal.series}`, signal])).values()];
}

export function latestValues(state: TenantState, source: string): JsonObject | undefined {
  const latest: Record<string, JsonObject> = {};
  for (const { fragment, series } of signalsOf(state, source)) {
    const measurement = readings(state, { source, fragment, series }, true).next().value?.build();
    if (!measurement) continue;
    const { id, time, type } = measurement;
    (latest[fragment] ??= {})[series] = { id, time, type, ...measurement[fragment][series] };
  }
  return Object.keys(latest).length > 0 ? latest : undefined;
}
