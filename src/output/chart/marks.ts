import { element, text, widthOf } from "./svg.ts";
import type { Series } from "./types.ts";

/** Turns a value into a pixel position. */
export type Scale = (value: number) => number;

const MAX_DOTTED_POINTS = 60;
const MAX_BAR_PX = 90;
const VALUE_FONT_PX = 12;

export function line(series: Series, color: string, x: Scale, y: Scale): string {
  const points = thinned(series, x).map((index) => ({ cx: x(series.xs[index]!), value: series.ys[index]! }));
  const isDense = points.length > 600;
  const isGap = (index: number) => Number.isNaN(points[index]?.value ?? NaN);
  let [path, dots] = ["", ""];
  points.forEach(({ cx, value }, index) => {
    if (isGap(index)) return;
    const cy = y(value);
    path += `${isGap(index - 1) ? "M" : "L"}${cx.toFixed(1)} ${cy.toFixed(1)}`;
    // A point between two gaps has no line to show it.
    if (points.length <= MAX_DOTTED_POINTS || (isGap(index - 1) && isGap(index + 1))) {
      dots += element("circle", { cx, cy, r: isDense ? 1.5 : 3.2, fill: color });
    }
  });
  const stroke = { stroke: color, "stroke-width": isDense ? 1.2 : 2, "stroke-linejoin": "bevel" };
  return element("path", { d: path, fill: "none", ...stroke }) + dots;
}

/** The points to draw, by index and from left to right: the first, lowest, highest and last of each pixel column. */
function thinned({ xs, ys }: Series, x: Scale): number[] {
  const order = Array.from(xs.keys()).sort((a, b) => xs[a]! - xs[b]!);
  const columns = Map.groupBy(order, (index) => Math.floor(x(xs[index]!)));
  return [...columns.values()].flatMap((column) => {
    let [lowest, highest] = [column[0]!, column[0]!];
    for (const index of column) {
      if (ys[index]! < ys[lowest]! || Number.isNaN(ys[lowest])) lowest = index;
      if (ys[index]! > ys[highest]! || Number.isNaN(ys[highest])) highest = index;
    }
    return column.filter((index, at) => at === 0 || at === column.length - 1 || index === lowest || index === highest);
  });
}

export interface BarPlacing {
  x: Scale;
  y: Scale;
  /** The room of one group of bars, the number of bars in it, and this series' place among them. */
  groupPx: number;
  count: number;
  place: number;
  isSideways: boolean;
}

function barThickness({ groupPx, count }: BarPlacing): number {
  return Math.max(1, Math.min(groupPx * 0.78 / count, MAX_BAR_PX));
}

/** Bars with their values at their ends, where there is room for all of those. */
export function bars({ xs, ys }: Series, color: string, placing: BarPlacing): string {
  const { x, y, groupPx, count, place, isSideways } = placing;
  const thickness = barThickness(placing);
  const roomPx = count === 1 ? groupPx - 4 : thickness;
  const showsValues = ys.every((value) =>
    (isSideways ? VALUE_FONT_PX : widthOf(valueLabel(value), VALUE_FONT_PX)) <= roomPx
  );
  return Array.from(ys, (value, index) => {
    if (Number.isNaN(value)) return "";
    const middle = x(xs[index]!) + (place - (count - 1) / 2) * thickness;
    const [side, start, length] = [middle - thickness / 2, Math.min(y(0), y(value)), Math.abs(y(value) - y(0))];
    const box = isSideways
      ? { x: start, y: side, width: length, height: thickness }
      : { x: side, y: start, width: thickness, height: length };
    const bar = element("rect", { ...box, fill: color });
    if (!showsValues) return bar;
    const sign = value < 0 ? -1 : 1;
    return bar +
      (isSideways
        ? text(valueLabel(value), y(value) + 5 * sign, middle, value < 0 ? "end" : "start", VALUE_FONT_PX)
        : text(valueLabel(value), middle, y(value) - 10 * sign, "middle", VALUE_FONT_PX));
  }).join("");
}

export function valueLabel(value: number): string {
  if (Number.isNaN(value)) return "";
  const size = Math.abs(value);
  const label = size >= 1e13 || (size > 0 && size < 1e-4)
    ? value.toExponential(2)
    : String(size < 1000 ? +value.toPrecision(4) : Math.round(value)).replace(/(?<!\.\d*)\B(?=(\d{3})+$)/g, ",");
  return label.replace(/^-/, "−");
}
