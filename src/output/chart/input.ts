import { setImmediate } from "node:timers/promises";
import { z } from "zod";
import { Failure, isObject } from "../../core/mod.ts";
import { CHART_FORM, LIMITS } from "./guide.ts";
import { type Chart, extentOf, type Series, unitsOf } from "./types.ts";

const text = z.string().max(LIMITS.textChars).trim().nullish();
// Points are read by hand below, which is much quicker for this many.
const points = z.custom<unknown[]>(Array.isArray, "expected a list of points").optional();
const oneSeries = z.strictObject({ name: text, unit: text, points, data: points })
  .refine((series) => !series.points !== !series.data, 'expected one list, named "points"');
const request = z.strictObject({
  title: text,
  type: z.string().toLowerCase().pipe(z.enum(["line", "bar"])).nullish(),
  unit: text,
  series: z.custom<unknown[]>(Array.isArray, "expected a list of series")
    .refine((list) => list.length <= LIMITS.series, `the limit is ${LIMITS.series} series`)
    .pipe(z.array(oneSeries)),
});

const ISO_TIME = /^\d{4}-\d\d-\d\d(?:[T ]\d\d:\d\d(?::\d\d(?:\.\d{1,9})?)?(Z|[+-]\d\d:?\d\d)?)?$/i;
/** Numbers in this range, the years 1973 to 2286, are taken for epoch milliseconds. */
const [FIRST_EPOCH_MS, LAST_EPOCH_MS] = [1e11, 1e13];
const MAX_MAGNITUDE = 1e100;
const BATCH_POINTS = 20_000;

/** Checks a script's input, and works out what its x values are. */
export async function readChart(input: unknown): Promise<Chart> {
  const parsed = request.safeParse(input);
  if (!parsed.success) {
    const { path, message } = parsed.error.issues[0]!;
    throw refusal(`${z.core.toDotPath(path) || "its argument"} is wrong (${message.slice(0, 200)})`);
  }
  const { title, type, unit, series: given } = parsed.data;
  const lists = given.map((series) => series.points ?? series.data ?? []);
  const total = lists.reduce((sum, list) => sum + list.length, 0);
  if (total > LIMITS.points) throw refusal(`it has ${total} points and the limit is ${LIMITS.points}`);

  const columns = lists.map(readPoints);
  const { xKind, labels, place } = readAxis(columns);
  const series: Series[] = [];
  for (const [index, { xs, ys }] of columns.entries()) {
    const name = given[index]!.name || (given.length > 1 ? `Series ${index + 1}` : "");
    series.push({ name, unit: given[index]!.unit ?? unit ?? "", xs: await placeAll(xs, place), ys });
  }
  const chart = { title: title ?? "", type: type ?? (xKind === "label" ? "bar" : "line"), xKind, labels, series };
  checkDrawable(chart, total);
  return chart;
}

/** Reading times is the slow part, so the server gets a turn between batches. */
async function placeAll(xs: Columns["xs"], place: (x: string | number) => number): Promise<Float64Array> {
  const placed = new Float64Array(xs.length);
  for (let start = 0; start < xs.length; start += BATCH_POINTS) {
    await setImmediate();
    placed.set(xs.slice(start, start + BATCH_POINTS).map(place), start);
  }
  return placed;
}

function checkDrawable({ type, xKind, labels, series }: Chart, pointCount: number): void {
  if (extentOf(series.map(({ ys }) => ys))[0] === Infinity) throw refusal("it has no values");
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
}

function readPoints(list: unknown[], seriesIndex: number): Columns {
  const columns: Columns = { xs: [], ys: new Float64Array(list.length), isLabelled: false };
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

function readAxis(columns: Columns[]): Pick<Chart, "xKind" | "labels"> & { place: (x: string | number) => number } {
  const some = (test: (x: string | number) => boolean) => columns.some(({ xs }) => xs.some(test));
  if (!columns.some(({ isLabelled }) => isLabelled)) {
    if (some((x) => typeof x === "string" && ISO_TIME.test(x)) || !some((x) => !isEpochMs(x))) {
      return { xKind: "time", labels: [], place: readTime };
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

function readTime(x: string | number): number {
  if (isEpochMs(x)) return Number(x);
  const match = typeof x === "string" ? ISO_TIME.exec(x) : null;
  if (match) {
    const [written, zone] = match;
    // Without a zone, Date.parse would use the machine's. It also takes February 30 for a day in March.
    const time = Date.parse(zone || written.length === 10 ? written : `${written}Z`);
    const day = Number(written.slice(8, 10));
    if (!Number.isNaN(time) && (day < 29 || new Date(written.slice(0, 10)).getUTCDate() === day)) return time;
  }
  throw refusal(`${JSON.stringify(x)} stands among times but is neither a valid ISO time nor epoch milliseconds`);
}

function isEpochMs(x: string | number): boolean {
  return typeof x === "number" && x >= FIRST_EPOCH_MS && x < LAST_EPOCH_MS;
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
