export { type Caller, callerFor, fingerprintOf, tenantLabelOf } from "./caller.ts";
export { type Admission, type CatalogSource, type GateContext, policyContextOf } from "./context.ts";
export { Gate } from "./gate.ts";
export { DEFAULT_LIMITS, type Limits } from "./limits.ts";
export { overBudget, possibleHolds } from "./policy/holds.ts";
export * from "./policy/policy.ts";
export { isService, judge, mayReadUnder, type PolicyContext } from "./policy/verdict.ts";
export { valueCount } from "./request/body.ts";
export { prepare } from "./request/canonical.ts";
export { STANDARD_HEADERS } from "./request/headers.ts";
export { readingsOf } from "./request/path.ts";
export { fixedCatalog, hasPaths, TenantServices } from "./tenant_services.ts";
export { LargeIntegers } from "./send/large_integers.ts";
export {
  describeClash,
  holdsMask,
  isChange,
  overlay,
  refuseImpossible,
  refuseMask,
  withChanges,
  withoutMasks,
} from "./send/overlay.ts";
export { ReadValues } from "./send/read_values.ts";
export { retryAfterMs } from "./send/transmit.ts";
export { type Inspection, samenessOf, type Written } from "./send/write.ts";
