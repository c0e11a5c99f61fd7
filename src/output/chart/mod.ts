export { CHART_GUIDE } from "./guide.ts";

/** Draws what a script passed to `chart()` as a PNG. Throws an `INVALID` failure that shows the right form. */
export async function drawChart(input: unknown, onNotice?: (text: string) => void): Promise<Uint8Array> {
  // The painter must be imported dynamically: that gives it a file of its own in a bundle, for its Worker to load.
  const [{ readChart }, { paint }] = await Promise.all([import("./input.ts"), import("./painter.ts")]);
  const chart = await readChart(input);
  for (const notice of chart.notices) onNotice?.(notice);
  return await paint(chart);
}
