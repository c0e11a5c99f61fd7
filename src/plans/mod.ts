export { applyClaimed, claimPlan, stepOutcomes } from "./apply.ts";
export { Draft } from "./draft.ts";
export { approvePlan, createPlan, getPlan, listPlans, type Plan, rejectPlan, type ShownStep } from "./plan.ts";
export { type Group, groupSteps, renderPlan, REVERSIBILITY_WORDS, type Variant } from "./summary.ts";
export { planUndo } from "./undo.ts";
