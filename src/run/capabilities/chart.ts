import * as z from "zod/mini";
import { Failure } from "../../core/mod.ts";
import { CHART_GUIDE, drawChart } from "../../output/chart/mod.ts";
import { capability } from "./capability.ts";

const MAX_CHARTS = 4;

export const chart = capability({
  name: "chart",
  stub: "global",
  // `drawChart` checks it, and names the point that is wrong.
  input: z.array(z.unknown()),
  guide: () => CHART_GUIDE,
  async handle([input = null], { images, notices }) {
    if (images.length >= MAX_CHARTS) throw new Failure("LIMIT", `A run may draw at most ${MAX_CHARTS} charts`);
    images.push(await drawChart(input, (text) => notices.add(text)));
    return {};
  },
});
