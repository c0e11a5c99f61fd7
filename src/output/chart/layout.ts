import { scaleLinear } from "d3-scale";
import { badge, type Box, drawMarkers, drawThreshold, markerKeys } from "./annotations.ts";
import { type Axis, barStep, LABEL_GAP_PX, valueAxes, xAxis } from "./axes.ts";
import { bars, line, type Scale, valueLabel } from "./marks.ts";
import { element, rule, shorten, text, widest, widthOf } from "./svg.ts";
import { type Chart, unitsOf } from "./types.ts";

/** Okabe and Ito's colours, which colour-blind readers can tell apart, and then some more. */
const COLORS = "#0072b2 #d55e00 #009e73 #cc79a7 #e69f00 #56b4e9 #332288 #882255 #999933 #777777".split(" ");
const [GRID, BASELINE] = ["#e4e7eb", "#8a929b"];
const WIDTH = 960;
const PLOT_HEIGHT = 400;
const MAX_PLOT_HEIGHT = 1800;
const MARGIN = 24;
const TITLE_PX = 19;

/** The plot's axes as drawn, and how values map into it. */
interface Frame {
  svg: string;
  height: number;
  box: Box;
  x: Scale;
  /** One scale for each unit. */
  ys: Scale[];
}

/** The whole chart as an SVG document. */
export function layOut(chart: Chart): string {
  const axes = valueAxes(chart);
  // Every bar needs its label, so labels that do not fit side by side are stacked.
  const isSideways = chart.type === "bar" && chart.xKind === "label" &&
    (widest(chart.labels) + LABEL_GAP_PX) * chart.labels.length > WIDTH - sideMargin(axes[0]) - sideMargin(axes[1]);
  const head = heading(chart, isSideways ? ["bottom", "top"] : ["left", "right"]);
  const { svg, height, box, x, ys } = (isSideways ? sidewaysFrame : uprightFrame)(chart, axes, head.bottom);

  const units = unitsOf(chart.series);
  const groupPx = chart.type === "bar" ? x(barStep(chart)) - x(0) : 0;
  const marks = chart.series.map((series, place) => {
    const [color, y] = [COLORS[place]!, ys[units.indexOf(series.unit)]!];
    if (chart.type === "line") return line(series, color, x, y);
    return bars(series, color, { x, y, groupPx, count: chart.series.length, place, isSideways });
  });
  marks.push(drawMarkers(chart.markers, x, box));
  for (const threshold of chart.thresholds) {
    marks.push(drawThreshold(threshold, ys[units.indexOf(threshold.unit)]!, box, isSideways));
  }
  const document = { xmlns: "http://www.w3.org/2000/svg", width: WIDTH, height: Math.ceil(height) };
  return element("svg", document, head.svg + svg + marks.join(""));
}

/** The title, and under it the legend in as many rows as it takes. */
function heading({ title, series, markers }: Chart, sides: string[]): { svg: string; bottom: number } {
  let svg = text(shorten(title, WIDTH - 2 * MARGIN, TITLE_PX), MARGIN, 28, "start", TITLE_PX);
  let [x, y] = [MARGIN, title ? 58 : 24];
  function addEntry(label: string, symbol: () => string): void {
    const width = 18 + widthOf(label);
    if (x + width > WIDTH - MARGIN) [x, y] = [MARGIN, y + 21];
    svg += symbol() + text(label, x + 18, y, "start");
    x += width + 18;
  }
  const units = unitsOf(series);
  for (const [index, { name, unit, ys }] of series.some(({ name }) => name) ? series.entries() : []) {
    const notes = units.length > 1 ? [shorten(unit, 100), `${sides[units.indexOf(unit)]} axis`] : [];
    if (ys.every(Number.isNaN)) notes.push("no data");
    const label = shorten(name, 380) + (notes.length > 0 ? ` (${notes.filter(Boolean).join(", ")})` : "");
    addEntry(label, () => element("rect", { x, y: y - 6, width: 12, height: 12, rx: 2, fill: COLORS[index]! }));
  }
  for (const [label, letter] of markerKeys(markers)) addEntry(shorten(label, 380), () => badge(letter, x + 6, y));
  return { svg, bottom: x === MARGIN ? y - 10 : y + 12 };
}

function sideMargin(axis: Axis | undefined): number {
  return Math.max(56, MARGIN + 8 + widest(axis?.ticks.map(({ label }) => label) ?? []));
}

function scaleOf({ domain }: Pick<Axis, "domain">, from: number, to: number): Scale {
  return scaleLinear().domain(domain).range([from, to]);
}

function uprightFrame(chart: Chart, axes: Axis[], headBottom: number): Frame {
  const [left, right] = [sideMargin(axes[0]), WIDTH - sideMargin(axes[1])];
  const top = headBottom + (axes.some(({ title }) => title) ? 38 : 18);
  const bottom = top + PLOT_HEIGHT;
  // The value of a negative bar is written under it.
  const inset = chart.type === "bar" && axes.some(({ domain }) => domain[0] < 0) ? 22 : 0;
  const ys = axes.map((axis) => scaleOf(axis, bottom - inset, top));
  const across = xAxis(chart, right - left);
  const x = scaleOf(across, left, right);

  // Lines on two axes have no zero in common.
  const zeroColor = chart.type === "line" && axes.length > 1 ? GRID : BASELINE;
  const parts = axes.flatMap(({ title, ticks }, index) => {
    const [y, isFirst] = [ys[index]!, index === 0];
    return [
      text(shorten(title, 400), isFirst ? MARGIN : WIDTH - MARGIN, top - 24, isFirst ? "start" : "end"),
      ...ticks.map(({ at, label }) =>
        isFirst
          ? rule(left, y(at), right, y(at), at === 0 ? zeroColor : GRID) + text(label, left - 8, y(at), "end")
          : rule(right, y(at), right + 4, y(at), BASELINE) + text(label, right + 8, y(at), "start")
      ),
    ];
  });
  for (const { at, label, below } of across.ticks) {
    parts.push(rule(x(at), bottom, x(at), bottom + 5, BASELINE), centered(label, x(at), bottom + 17));
    parts.push(centered(below ?? "", x(at), bottom + 34));
  }
  parts.push(rule(left, bottom, right, bottom, BASELINE), centered(across.title, (left + right) / 2, bottom + 56));
  return { svg: parts.join(""), height: bottom + (across.title ? 76 : 42), box: { left, right, top, bottom }, x, ys };
}

function sidewaysFrame({ labels, series }: Chart, axes: Axis[], headBottom: number): Frame {
  const names = labels.map((label) => shorten(label, 320));
  const values = series.flatMap(({ ys }) => Array.from(ys, valueLabel));
  const negatives = values.filter((value) => value.startsWith("−"));
  const namesEnd = MARGIN + widest(names);
  const [left, right] = [namesEnd + 10 + widest(negatives), WIDTH - MARGIN - widest(values)];
  const top = headBottom + (axes.length > 1 ? 50 : 10);
  const rowPx = Math.max(labels.length > 15 ? 20 : 34, 17 * series.length);
  const bottom = top + Math.min(rowPx * labels.length, MAX_PLOT_HEIGHT);
  const x = scaleOf({ domain: [-0.5, labels.length - 0.5] }, top, bottom);
  const ys = axes.map((axis) => scaleOf(axis, left, right));

  const parts = axes.flatMap(({ title, ticks }, index) => {
    const y = ys[index]!;
    const [edge, outward] = index === 0 ? [bottom, 1] : [top, -1];
    const every = Math.ceil((widest(ticks.map(({ label }) => label)) + 10) * ticks.length / (right - left));
    return [
      centered(shorten(title, 400), (left + right) / 2, edge + 37 * outward),
      ...ticks.map(({ at, label }, place) =>
        rule(y(at), top - 4 * index, y(at), edge, at === 0 || index > 0 ? BASELINE : GRID) +
        (place % every === 0 ? centered(label, y(at), edge + 15 * outward) : "")
      ),
    ];
  });
  parts.push(...names.map((name, index) => text(name, namesEnd, x(index), "end")));
  return { svg: parts.join(""), height: bottom + (axes[0]?.title ? 58 : 38), box: { left, right, top, bottom }, x, ys };
}

/** Text centred on `x`, or as near to it as the picture's edges allow. */
function centered(words: string, x: number, y: number): string {
  const half = widthOf(words) / 2 + 4;
  return text(words, Math.min(Math.max(x, half), WIDTH - half), y, "middle");
}
