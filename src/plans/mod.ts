export { decide, type Decider, type Decision, obstacleTo, versionOf } from "./decisions.ts";
export { createPlan } from "./draft/create.ts";
export { Draft } from "./draft/draft.ts";
export { Executor } from "./executor/executor.ts";
export { watchPlan } from "./executor/watch.ts";
export { getPlan, listPlans, runNamedBy, withSteps } from "./plan.ts";
export type { Lent, Plan, PlanDetail, ShownStep, Step, Undone } from "./plan.ts";
export { deviceOf, type Group, groupSteps, renderPlan, REVERSIBILITY_WORDS, type Variant } from "./review/summary.ts";
export { planUndo } from "./undo.ts";
