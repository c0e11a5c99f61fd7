export { type Caller, callerFor, fingerprintOf } from "./caller.ts";
export { prepare } from "./canonical.ts";
export { type Admission, Gate, type GateContext } from "./gate.ts";
export { type AuditSink, type CallFacts, Journal } from "./journal.ts";
export { DEFAULT_LIMITS, type Limits } from "./limits.ts";
export { canonicalPath, readingsOf } from "./path.ts";
export * from "./policy.ts";
export { fieldName, labelOf, redact, redactBody, redactTarget } from "./redact.ts";
export { type Court, isServicePath, judge, type Verdict } from "./verdict.ts";
