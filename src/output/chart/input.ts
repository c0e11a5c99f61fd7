import { setTimeout as letOthersRun } from "node:timers/promises";
import { z } from "zod";
import { Failure, isObject, oneLine } from "../../core/mod.ts";
import { CHART_FORM, LIMITS } from "./guide.ts";
import { isEpochMs, ISO_TIME, timeOf, zoneNamed } from "./time.ts";
import { type Chart, extentOf, type Marker, type Series, type Threshold, unitsOf } from "./types.ts";

const text = z.string().max(LIMITS.textChars).trim().nullish();
// Points are read by hand below, which is much quicker for this many.
const points = z.custom<unknown[]>(Array.isArray, "expected a list of points").optional();
const oneSeries = z.strictObject({ name: text, unit: text, points, data: points })
  .refine((series) => !series.points !== !series.data, 'expected one list, named "points"');
const position = z.union([z.string().max(LIMITS.textChars), z.number()]).nullish();
// Other fields pass, and so does a long text, so that a platform's records can be given as they are.
const label = z.string().transform((words) => words.trim().slice(0, LIMITS.textChars)).nullish();
const marker = z.object({ time: position, x: position, until: position, label, text: label })
  .refine(({ time, x }) => (time ?? x ?? null) !== null, 'expected a "time"');
const level = z.number().min(-1e100).max(1e100);
const threshold = z.preprocess(
  (given) => typeof given === "number" ? { value: given } : given,
  z.strictObject({ value: level, label: text, unit: text }),
);
const request = z.strictObject({
  title: text,
  type: z.string().toLowerCase().pipe(z.enum(["line", "bar"])).nullish(),
  unit: text,
  series: z.custom<unknown[]>(Array.isArray, "expected a list of series")
    .refine((list) => list.length <= LIMITS.series, `the limit is ${LIMITS.series} series`)
    .pipe(z.array(oneSeries)),
  markers: z.array(marker).max(LIMITS.markers).nullish(),
  thresholds: z.array(threshold).max(LIMITS.thresholds).nullish(),
  timeZone: text,
});

const MAX_MAGNITUDE = 1e100;
/** As they come from the sandbox, since JSON has no such values. */
const NOT_NUMBERS: unknown[] = ["NaN", "Infinity", "-Infinity", "Invalid Date"];
const BATCH_POINTS = 20_000;

/** Checks a script's input, and works out what its x values are. */
export async function readChart(input: unknown): Promise<Chart> {
  const parsed = request.safeParse(input);
  if (!parsed.success) {
    const { path, message } = parsed.error.issues[0]!;
    throw refusal(`${z.core.toDotPath(path) || "its argument"} is wrong (${message.slice(0, 200)})`);
  }
  const { title, type, unit, series: given } = parsed.data;
  const timeZone = zoneNamed(parsed.data.timeZone || "UTC");
  if (!timeZone) throw refusal(`${JSON.stringify(parsed.data.timeZone)} is not a time zone such as "Europe/Berlin"`);
  const lists = given.map((series) => series.points ?? series.data ?? []);
  const total = lists.reduce((sum, list) => sum + list.length, 0);
  if (total > LIMITS.points) throw refusal(`it has ${total} points and the limit is ${LIMITS.points}`);

  const columns = lists.map(readPoints);
  const { xKind, labels, place } = readAxis(columns, timeZone);
  const series: Series[] = [];
  for (const [index, { xs, ys }] of columns.entries()) {
    const name = given[index]!.name || (given.length > 1 ? `Series ${index + 1}` : "");
    series.push({ name, unit: given[index]!.unit ?? unit ?? "", xs: await placeAll(xs, place), ys });
  }
  const plot = { title: title ?? "", type: type ?? (xKind === "label" ? "bar" : "line"), xKind, labels, series };
  const [firstGap, ...otherGaps] = columns.flatMap(({ notNumbers }) => notNumbers);
  const gaps = firstGap && firstGap + (otherGaps.length ? ` (like ${otherGaps.length} more)` : "");
  checkDrawable(plot, total, gaps);
  const asked = parsed.data.markers ?? [];
  const markers = readMarkers(asked, plot, place);
  const thresholds = (parsed.data.thresholds ?? []).map((given) => readThreshold(given, series));
  const notices = [
    gaps && `In the chart ${gaps}, and is drawn as a gap`,
    markers.length < asked.length &&
    `${
      asked.length - markers.length
    } of the chart's ${asked.length} markers lie far outside its points, and are left out`,
  ];
  return { ...plot, timeZone, markers, thresholds, notices: notices.filter((notice) => typeof notice === "string") };
}

type Plot = Pick<Chart, "type" | "xKind" | "labels" | "series">;
type Place = (x: string | number) => number;

/** The axis grows to take in a marker near the points, such as the alarm that follows a device's last reading. */
function readMarkers(given: z.infer<typeof marker>[], { xKind, series }: Plot, place: Place): Marker[] {
  if (given.length > 0 && xKind === "label") throw refusal("markers need times or numbers along x, not labels");
  const [first, last] = extentOf(series.map(({ xs }) => xs));
  const reach = (last - first) / 2 || Infinity;
  const markers = given.map(({ time, x, until = null, label, text }, index) => {
    const [at, end] = [place((time ?? x)!), until === null ? undefined : place(until)];
    if (!isNumber(at) || !((end ?? at) >= at)) {
      throw refusal(`markers[${index}] has no place, or ends before it begins`);
    }
    return { at, until: end, label: label ?? text ?? "" };
  }).filter(({ at, until = at }) => until >= first - reach && at <= last + reach)
    .map((each) => ({ ...each, at: each.at < first - reach ? Math.min(first, each.until!) : each.at }));
  if (new Set(markers.map(({ label }) => label)).size > LIMITS.markerLabels) {
    throw refusal(`its markers pass the limit of ${LIMITS.markerLabels} different labels, so label them by kind`);
  }
  return markers;
}

function readThreshold({ value, label, unit }: z.infer<typeof threshold>, series: Series[]): Threshold {
  const units = unitsOf(series);
  const axis = units.length === 1 && (!unit || !units[0]) ? units[0] : units.find((each) => each === unit);
  if (axis !== undefined) return { value, unit: axis, label: label ?? "" };
  throw refusal(
    `the threshold at ${value} needs the unit of an axis: ${units.map((each) => `"${each}"`).join(" or ")}`,
  );
}

/** Reading times is the slow part, so the server gets a turn between batches. */
async function placeAll(xs: Columns["xs"], place: Place): Promise<Float64Array> {
  const placed = new Float64Array(xs.length);
  for (let start = 0; start < xs.length; start += BATCH_POINTS) {
    await letOthersRun();
    placed.set(xs.slice(start, start + BATCH_POINTS).map(place), start);
  }
  return placed;
}

function checkDrawable({ type, xKind, labels, series }: Plot, pointCount: number, gaps?: string): void {
  if (extentOf(series.map(({ ys }) => ys))[0] === Infinity) throw refusal(`it has no values${gaps ? `: ${gaps}` : ""}`);
  if (unitsOf(series).length > 2) throw refusal("its series have more than two units, counting none as one");
  if (type === "line") return;
  const bars = xKind === "label" ? Math.max(pointCount, labels.length * series.length) : pointCount;
  if (bars > LIMITS.bars) throw refusal(`it has ${bars} bars and the limit is ${LIMITS.bars}`);
  series.forEach(({ xs }, index) => {
    const repeat = xs.findIndex((x, at) => xs.indexOf(x) < at);
    if (repeat < 0) return;
    throw refusal(`${pointName(index, repeat)} would hide an earlier bar with the same x, so merge or rename them`);
  });
}

interface Columns {
  xs: (string | number)[];
  ys: Float64Array;
  /** The script itself called the x values labels. */
  isLabelled: boolean;
  /** Says of each value that is `NaN` or infinite where it is. */
  notNumbers: string[];
}

function readPoints(list: unknown[], seriesIndex: number): Columns {
  const columns: Columns = { xs: [], ys: new Float64Array(list.length), isLabelled: false, notNumbers: [] };
  list.forEach((point, index) => {
    let x: unknown, y: unknown;
    if (Array.isArray(point) && point.length === 2) [x, y] = point;
    else if (isObject(point)) {
      x = point.x ?? point.time ?? point.label;
      y = point.y === undefined ? point.value : point.y;
      if (x === point.label) columns.isLabelled = true;
      // JSON drops an undefined value, which leaves the x alone: a gap.
      if (Object.keys(point).length === 1) y ??= null;
    }
    if (NOT_NUMBERS.includes(x)) throw refusal(`the x of ${pointName(seriesIndex, index)} is ${x}`);
    if (NOT_NUMBERS.includes(y)) {
      columns.notNumbers.push(`the value of ${pointName(seriesIndex, index)}, at ${oneLine(String(x), 40)}, is ${y}`);
      y = null;
    }
    if (typeof y === "string" && y.trim()) y = Number(y);
    if (!(isNumber(x) || typeof x === "string") || !(isNumber(y) || y === null)) {
      throw refusal(
        `${pointName(seriesIndex, index)} must be [x, y], { x, y }, { time, value } or { label, value }, ` +
          "with a time, number or label first and then a number or null",
      );
    }
    if (typeof x === "string" && x.length > LIMITS.textChars) {
      throw refusal(`the label of ${pointName(seriesIndex, index)} passes the limit of ${LIMITS.textChars} characters`);
    }
    columns.xs.push(x);
    columns.ys[index] = y ?? NaN;
  });
  return columns;
}

function readAxis(columns: Columns[], timeZone: string): Pick<Chart, "xKind" | "labels"> & { place: Place } {
  const some = (test: (x: string | number) => boolean) => columns.some(({ xs }) => xs.some(test));
  if (!columns.some(({ isLabelled }) => isLabelled)) {
    if (some((x) => typeof x === "string" && ISO_TIME.test(x)) || !some((x) => !isEpochMs(x))) {
      return { xKind: "time", labels: [], place: (x) => readTime(x, timeZone) };
    }
    if (!some((x) => typeof x === "string")) return { xKind: "number", labels: [], place: Number };
  }
  const labels: string[] = [];
  const place = (x: string | number) => {
    const known = labels.indexOf(String(x));
    if (known >= 0) return known;
    if (labels.length < LIMITS.labels) return labels.push(String(x)) - 1;
    throw refusal(`it passes the limit of ${LIMITS.labels} labels, so keep the largest or write times as ISO times`);
  };
  return { xKind: "label", labels, place };
}

function readTime(x: string | number, timeZone: string): number {
  const time = timeOf(x, timeZone);
  if (!Number.isNaN(time)) return time;
  throw refusal(`${JSON.stringify(x)} stands among times but is neither a valid ISO time nor epoch milliseconds`);
}

function isNumber(value: unknown): value is number {
  return typeof value === "number" && Math.abs(value) <= MAX_MAGNITUDE;
}

function pointName(seriesIndex: number, index: number): string {
  return `series[${seriesIndex}].points[${index}]`;
}

function refusal(reason: string): Failure {
  return new Failure("INVALID", `Cannot draw the chart: ${reason}. The form is ${CHART_FORM}`);
}
