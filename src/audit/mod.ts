export { type AuditDeps, type AuditSink, type CallFacts, Journal } from "./journal.ts";
export * from "./records.ts";
export { fieldName, labelOf, redact, redactBody, redactTarget } from "./redact.ts";
export { withoutSecrets } from "./redact_text.ts";
