export type { Outcome, Result, Value } from "./outcome.ts";
export { briefPlan, describeTrouble, reportPlan } from "./plan_report.ts";
export { PROVISIONAL, type Report, reportApply, reportRun } from "./report.ts";
export { type FitOptions, fitValue } from "./truncate.ts";
export { MAX_LISTED_WRITES } from "./write_list.ts";
