export interface Series {
  name: string;
  unit: string;
  /** Epoch milliseconds, plain numbers, or positions in the chart's `labels`. In any order. */
  xs: Float64Array;
  /** `NaN` is a gap. */
  ys: Float64Array;
}

/** A place on the x axis, or a stretch of it. */
export interface Marker {
  at: number;
  until?: number;
  label: string;
}

export interface Threshold {
  value: number;
  /** That of the axis that it is on. */
  unit: string;
  label: string;
}

/** A checked chart, with at least one value and at most two units. */
export interface Chart {
  title: string;
  type: "line" | "bar";
  xKind: "time" | "number" | "label";
  labels: string[];
  series: Series[];
  timeZone: string;
  markers: Marker[];
  thresholds: Threshold[];
  /** What was left out, for the agent. */
  notices: string[];
}

/** The least and greatest of the numbers, without the gaps. */
export function extentOf(lists: readonly Float64Array[]): [number, number] {
  let [least, greatest] = [Infinity, -Infinity];
  for (const list of lists) {
    for (const value of list) {
      if (value < least) least = value;
      if (value > greatest) greatest = value;
    }
  }
  return [least, greatest];
}

export function unitsOf(series: readonly Series[]): string[] {
  return [...new Set(series.map(({ unit }) => unit))];
}
