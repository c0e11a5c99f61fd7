export { applyClaimed, claimPlan, stepOutcomes } from "./apply.ts";
export { Draft } from "./draft.ts";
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
export { standInsIn } from "./stand_in.ts";
export { type Group, groupSteps, renderPlan, REVERSIBILITY_WORDS, type Variant } from "./summary.ts";
export { planUndo } from "./undo.ts";
