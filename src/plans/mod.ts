export { decide, type Decider, obstacleTo } from "./decisions.ts";
export { createPlan } from "./draft/create.ts";
export { Draft } from "./draft/draft.ts";
export { applyClaimed, claimPlan, stepOutcomes } from "./executor/apply.ts";
export { getPlan, listPlans, type Plan, runNamedBy, type ShownStep, type Undone } from "./plan.ts";
export { type Group, groupSteps, renderPlan, REVERSIBILITY_WORDS, type Variant } from "./review/summary.ts";
export { planUndo } from "./undo.ts";
