export type { Outcome, Result, Value } from "./outcome.ts";
export { MAX_LISTED_WRITES, type Report, reportApply, reportPlan, reportRun } from "./report.ts";
export { type FitOptions, fitValue } from "./truncate.ts";
