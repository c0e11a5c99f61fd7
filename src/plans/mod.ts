export { applyClaimed, claimPlan, stepOutcomes } from "./executor/apply.ts";
export { Draft } from "./draft/draft.ts";
export {
  approvePlan,
  createPlan,
  getPlan,
  listPlans,
  type Plan,
  rejectPlan,
  runNamedBy,
  type ShownStep,
} from "./plan.ts";
export { type Group, groupSteps, renderPlan, REVERSIBILITY_WORDS, type Variant } from "./review/summary.ts";
export { planUndo } from "./undo.ts";
