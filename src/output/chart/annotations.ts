/** Draws markers and thresholds. */

import { type Scale, valueLabel } from "./marks.ts";
import { element, INK, shorten, text, widthOf } from "./svg.ts";
import type { Marker, Threshold } from "./types.ts";

const THRESHOLD_COLOR = "#b3261e";
const [BADGE_PX, LANES] = [16, 3];

/** The plot's edges, in pixels. */
export interface Box {
  left: number;
  right: number;
  top: number;
  bottom: number;
}

/** Markers with the same label share a letter, which the legend explains. */
export function markerKeys(markers: Marker[]): Map<string, string> {
  const labels = new Set(markers.map(({ label }) => label).filter(Boolean));
  return new Map([...labels].map((label, index) => [label, String.fromCharCode(65 + index)]));
}

export function badge(letter: string, x: number, y: number): string {
  const circle = element("circle", { cx: x, cy: y, r: BADGE_PX / 2 - 0.5, fill: "#ffffff", stroke: INK });
  return circle + text(letter, x, y, "middle", 10);
}

function dashed(x1: number, y1: number, x2: number, y2: number, stroke: string): string {
  return element("line", { x1, y1, x2, y2, stroke, "shape-rendering": "crispEdges", "stroke-dasharray": "5 4" });
}

/** A line for each, or a band for one that lasts. Letters that would collide are stacked. */
export function drawMarkers(markers: Marker[], x: Scale, { left, right, top, bottom }: Box): string {
  const letters = markerKeys(markers);
  const lanes: { endPx: number; letter?: string }[] = Array.from({ length: LANES }, () => ({ endPx: -Infinity }));
  const within = (value: number) => Math.min(Math.max(x(value), left), right);
  let [lines, badges] = ["", ""];
  for (const { at, until = at, label } of markers.toSorted((a, b) => a.at - b.at)) {
    const [from, width, letter] = [within(at), within(until) - within(at), letters.get(label)];
    if (width > 0) lines += element("rect", { x: from, y: top, width, height: bottom - top, fill: INK, opacity: 0.1 });
    lines += dashed(from, top, from, bottom, "#6b737c");
    const lane = lanes.findIndex(({ endPx }) => endPx <= from);
    if (!letter || lane < 0 || lanes.some((other) => other.endPx > from && other.letter === letter)) continue;
    lanes[lane] = { endPx: from + BADGE_PX, letter };
    badges += badge(letter, from, top + lane * BADGE_PX);
  }
  return lines + badges;
}

export function drawThreshold({ value, unit, label }: Threshold, y: Scale, box: Box, isSideways: boolean): string {
  const { left, right, top, bottom } = box;
  const words = [shorten(label, 300), valueLabel(value), shorten(unit, 100)].filter(Boolean).join(" ");
  const [at, width] = [y(value), widthOf(words) + 8];
  const [start, middle] = isSideways ? [Math.max(at - width - 2, 0), bottom - 12] : [right - width, at - 11];
  return (isSideways ? dashed(at, top, at, bottom, THRESHOLD_COLOR) : dashed(left, at, right, at, THRESHOLD_COLOR)) +
    element("rect", { x: start, y: middle - 9, width, height: 18, fill: "#ffffff", opacity: 0.85 }) +
    text(words, start + width - 4, middle, "end");
}
