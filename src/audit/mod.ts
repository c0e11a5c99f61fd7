export * from "./details.ts";
export { type AuditDeps, type AuditSink, type CallFacts, Journal, type WriteEntry } from "./journal.ts";
export { devicesMeantBy } from "./device_names.ts";
export { leafChanges } from "./leaf_changes.ts";
export { settleOutcomes } from "./outcomes.ts";
export * from "./search.ts";
export * from "./records.ts";
export { bodyText, fieldName, labelOf, redact, redactBody, redactTarget } from "./redact.ts";
export { withoutSecrets } from "./redact_text.ts";
