export { chooseCaller } from "./callers.ts";
export { accessTo } from "./spec_tools.ts";
export { guideFor } from "./guide.ts";
export { formatOf, visibleHeaders } from "./reply.ts";
export { type Report, reportApply, reportPlan, reportRun } from "../output/report.ts";
export { Runner } from "./runner.ts";
export type { CallOptions, Connection, Outcome, RunOptions } from "./types.ts";
