import { oneLine } from "../../core/mod.ts";
import type { AuditSink } from "../../gate/mod.ts";
import type { Subscriptions } from "../../platforms/cumulocity/microservice/subscriptions.ts";

/** With no lasting disk, whole records go to the log, and each write to its tenant's audit log before it is sent. */
export function microserviceAudit(subscriptions: Subscriptions, writeLine: (line: string) => void): AuditSink {
  return {
    beforeWrite({ principal: { tenantId, user } }, { id: run, plan, client }, write) {
      // Without the body, which not every reader of the audit log may see.
      const { method, target, risk, rule, approver, kind, deviceId } = write;
      return subscriptions.audit(tenantId, {
        user,
        deviceId,
        text: `Sending ${method} ${target} (${approver ? `approved by ${approver}` : rule})`,
        details: { run, plan, client, kind, method, target, risk, rule, approver },
      });
    },
    onCall: (call, caller) =>
      writeLine(oneLine(JSON.stringify({ audit: { tenantId: caller?.principal.tenantId, ...call } }), Infinity)),
  };
}
