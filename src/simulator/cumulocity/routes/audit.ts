import { requireAccess, requireRole, visibility } from "../access.ts";
import { bodyOf } from "../body.ts";
import { type Call, linkTo, route } from "../call.ts";
import { isWithin, parseTime, passes, periodOf, sortByTime } from "../parameters.ts";
import { byId } from "../refusal.ts";
import { pageOf } from "../paging.ts";
import { type AuditRecord, iso } from "../state.ts";

/** Records one of the changes that the platform audits by itself. */
export function audit({ state, user }: Call, type: string, activity: string, sourceId: string): void {
  const time = iso(state.now());
  const what = { type, activity, text: `${activity}: ${sourceId}`, source: { id: sourceId } };
  state.auditRecords.push({ id: state.nextId(), ...what, time, creationTime: time, user: user.userName });
}

const view = (call: Call, record: AuditRecord) => ({
  ...record,
  self: linkTo(call, `/audit/auditRecords/${record.id}`),
});

export const auditRoutes = [
  route("GET /audit/auditRecords", "auditrecordcollection", (call) => {
    const period = periodOf(call);
    const records = call.state.auditRecords.filter((record) =>
      ["type", "user", "application"].every((name) => passes(call, name, record[name])) &&
      passes(call, "source", record.source?.id) && isWithin(period, record.time)
    );
    const items = sortByTime(records, period !== undefined);
    const visible = visibility<AuditRecord>(call, "AUDIT", ({ source }) => source?.id ?? "");
    return pageOf(call, "auditRecords", items, (record) => view(call, record), { visible });
  }),
  route("POST /audit/auditRecords", "auditrecord", (call) => {
    const { state, user } = call;
    requireRole(call, "ROLE_AUDIT_ADMIN", "ROLE_SYSTEM");
    const body = bodyOf(call, "type", "time", "text", "activity");
    parseTime(body.time);
    const given = { user: user.userName, ...body, type: String(body.type), time: String(body.time) };
    const record = { ...given, id: state.nextId(), creationTime: iso(state.now()) };
    state.auditRecords.push(record);
    return view(call, record);
  }),
  route("GET /audit/auditRecords/{id}", "auditrecord", (call) => {
    const record = byId(call.state.auditRecords, "audit", call.params[0]);
    requireAccess(call, "READ", "AUDIT", record.source?.id ?? "");
    return view(call, record);
  }),
];
