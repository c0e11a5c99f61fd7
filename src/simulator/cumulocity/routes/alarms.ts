import { audit } from "./audit.ts";
import { applyChanges, bodyOf, oneOf } from "../body.ts";
import { type Call, emptyResponse, isStored, route } from "../call.ts";
import { isInMaintenance, openAlarm } from "../devices/behaviour.ts";
import { commaList, isOn, sortByTime } from "../parameters.ts";
import { pageOf } from "../paging.ts";
import { invalid } from "../refusal.ts";
import {
  candidates,
  guardBulkChange,
  newReport,
  reportFilter,
  reportFor,
  reportView,
  SOURCE_OR_DATE,
  visibleReports,
} from "../reports.ts";
import { type Alarm, iso, removeWhere } from "../state.ts";

const STATUSES = ["ACTIVE", "ACKNOWLEDGED", "CLEARED"];
const SEVERITIES = ["CRITICAL", "MAJOR", "MINOR", "WARNING"];
/** A bulk update of more alarms than this answers 202, and finishes in the background. */
const UPDATED_AT_ONCE = 1000;
/** Where the count stops for a user without the global role. */
const MAX_RESTRICTED_COUNT = 100;
/** An alarm that maintenance mode has dropped has no id, and its link ends in this. */
const DROPPED = "null";
const FIXED = ["source", "type", "time", "count", "firstOccurrenceTime"];

/** The dates that each call reads. */
const DATES = {
  list: ["date", "created", "lastUpdated"],
  count: ["date"],
  update: ["date", "created"],
  delete: ["date", "created"],
};

function alarmFilter(call: Call, use: keyof typeof DATES): (alarm: Alarm) => boolean {
  const inScope = reportFilter(call, DATES[use]);
  const resolved = isOn(call, "resolved") ? ["CLEARED"] : ["ACTIVE", "ACKNOWLEDGED"];
  const statuses = call.query.get("resolved") ? resolved : commaList(call, "status");
  const severities = commaList(call, "severity");
  const types = use === "update" ? undefined : commaList(call, "type");
  statuses?.forEach((status) => oneOf(status, "status", STATUSES));
  severities?.forEach((severity) => oneOf(severity, "severity", SEVERITIES));
  if (use !== "list" && severities && severities.length > 1) return () => false;
  return (alarm) =>
    (statuses?.includes(alarm.status) ?? true) && (severities?.includes(alarm.severity) ?? true) &&
    (types?.includes(alarm.type) ?? true) && inScope(alarm);
}

function raise(call: Call): Alarm {
  const { state } = call;
  const report = newReport(call, "ALARM", bodyOf(call), "text", "severity");
  const severity = oneOf(report.severity, "severity", SEVERITIES);
  const status = oneOf(report.status ?? "ACTIVE", "status", STATUSES);
  const now = iso(state.now());
  const times = { firstOccurrenceTime: report.time, creationTime: now, lastUpdated: now };
  const alarm = { ...report, ...times, text: String(report.text), severity, status, count: 1 };
  if (isInMaintenance(state.managedObjects.get(report.source.id)!)) return { ...alarm, id: DROPPED };
  const open = isStored(call) && openAlarm(state, report.source.id, report.type);
  if (open) return Object.assign(open, { count: open.count + 1, time: report.time, lastUpdated: now });
  if (isStored(call)) {
    state.alarms.push(alarm);
    audit(call, "Alarm", "Alarm created", alarm.id);
  }
  return alarm;
}

function update(call: Call, alarm: Alarm, changes: Record<string, unknown>): void {
  if ("status" in changes) oneOf(changes.status, "status", STATUSES);
  if ("severity" in changes) oneOf(changes.severity, "severity", SEVERITIES);
  const fixed = FIXED.find((name) => name in changes);
  if (fixed) throw invalid(`The field ${fixed} cannot be updated`);
  applyChanges(alarm, changes);
  alarm.lastUpdated = iso(call.state.now());
  audit(call, "Alarm", "Alarm updated", alarm.id);
}

const view = (call: Call, alarm: Alarm) => reportView(call, "ALARM", alarm);

export const alarmRoutes = [
  route("GET /alarm/alarms", "alarmcollection", (call) => {
    const items = sortByTime(candidates(call, call.state.alarms).filter(alarmFilter(call, "list")), true);
    const visible = visibleReports(call, "ALARM");
    return pageOf<Alarm>(call, "alarms", items, (alarm) => view(call, alarm), { visible });
  }),
  route("GET /alarm/alarms/count", "*", (call) => {
    const alarms = candidates(call, call.state.alarms).filter(alarmFilter(call, "count"));
    const visible = visibleReports(call, "ALARM");
    return new Response(
      String(visible ? Math.min(alarms.filter(visible).length, MAX_RESTRICTED_COUNT) : alarms.length),
    );
  }),
  route("POST /alarm/alarms", "alarm", (call) => {
    const alarm = raise(call);
    return { ...view(call, alarm), id: alarm.id === DROPPED ? undefined : alarm.id };
  }),
  route("PUT /alarm/alarms", "alarm", (call) => {
    guardBulkChange(call, "ALARM", [...SOURCE_OR_DATE, "status", "severity", "resolved"]);
    const status = oneOf(bodyOf(call, "status").status, "status", STATUSES);
    const alarms = call.state.alarms.filter(alarmFilter(call, "update"));
    const change = (batch: Alarm[]) => batch.forEach((alarm) => update(call, alarm, { status }));
    change(alarms.splice(0, UPDATED_AT_ONCE));
    if (alarms.length === 0) return emptyResponse(200);
    call.later(500, () => change(alarms));
    return emptyResponse(202);
  }),
  route("DELETE /alarm/alarms", "*", (call) => {
    guardBulkChange(call, "ALARM", SOURCE_OR_DATE);
    removeWhere(call.state.alarms, alarmFilter(call, "delete"));
  }),
  route("GET /alarm/alarms/{id}", "alarm", (call) => view(call, reportFor(call, "READ", "ALARM", call.state.alarms))),
  route("PUT /alarm/alarms/{id}", "alarm", (call) => {
    const alarm = reportFor(call, "ADMIN", "ALARM", call.state.alarms);
    update(call, alarm, bodyOf(call));
    return view(call, alarm);
  }),
];
