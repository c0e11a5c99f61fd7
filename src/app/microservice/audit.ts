import type { AuditSink } from "../../audit/mod.ts";
import { toolLabel } from "../../http/mod.ts";
import type { Subscriptions } from "../../platforms/cumulocity/microservice/subscriptions.ts";

/**
 * Each write goes to its tenant's audit log before it is sent. The service's own log is read by people of the tenant
 * that owns it, so it gets only ids, numbers and words from fixed lists.
 */
export function microserviceAudit(subscriptions: Subscriptions, writeLine: (line: string) => void): AuditSink {
  return {
    beforeWrite({ tenantId, user }, { id: run, plan, client }, write) {
      // Without the body, which not every reader of the audit log may see.
      const { method, target, risk, rule, approver, kind, deviceId } = write;
      return subscriptions.audit(tenantId, {
        user,
        deviceId,
        text: `Sending ${method} ${target} (${approver ? `approved by ${approver}` : rule})`,
        details: { run, plan, client, kind, method, target, risk, rule, approver },
      });
    },
    onCall({ id, at, tool, status, plan, durationMs, requests: all }, principal) {
      const requests = all.map(({ method, risk, status, httpStatus }) => ({ method, risk, status, httpStatus }));
      const tenantId = principal?.tenantId;
      const audit = { tenantId, id, at, tool: toolLabel(tool), status, plan, durationMs, requests };
      writeLine(JSON.stringify({ audit }));
    },
  };
}
