/** What the alarm, event and measurement APIs share. */

import type { JsonObject } from "../../core/mod.ts";
import { mayEverywhere, type Permission, requireAccess, type Scope, visibility } from "./access.ts";
import { requireFields } from "./body.ts";
import { type Call, linkTo } from "./call.ts";
import { setAvailable } from "./devices/behaviour.ts";
import { isOn, isWithin, parseTime, periodOf } from "./parameters.ts";
import { byId, invalid } from "./refusal.ts";
import { CHILD_KINDS } from "./hierarchy.ts";
import { ofSource } from "./lookup.ts";
import { objectReference } from "./object_view.ts";
import type { Report } from "./state.ts";

export function reportView(call: Call, scope: Scope, report: Report): JsonObject {
  const area = scope.toLowerCase();
  const source = objectReference(call, report.source.id, scope !== "MEASUREMENT");
  return { ...report, self: linkTo(call, `/${area}/${area}s/${report.id}`), source };
}

export const visibleReports = (call: Call, scope: Scope) => visibility<Report>(call, scope, ({ source }) => source.id);

export function reportFor<T extends Report>(call: Call, permission: Permission, scope: Scope, reports: T[]): T {
  const report = byId(reports, scope.toLowerCase(), call.params[0]);
  requireAccess(call, permission, scope, report.source.id, report);
  return report;
}

/** Without an application's key, the platform takes a request for a sign of life from the device. */
export function hearFrom({ state, request }: Call, deviceId: string): void {
  const device = state.managedObjects.get(deviceId);
  if (device?.c8y_Availability && !request.headers.has("x-cumulocity-application-key")) {
    setAvailable(state, device, true);
  }
}

/** Checks a posted record and gives it an id. */
export function newReport(call: Call, scope: Scope, body: unknown, ...mandatory: string[]): Report {
  const { self: _, ...fields } = requireFields(body, "source", "type", "time", ...mandatory);
  const id = String(requireFields(fields.source, "id").id);
  if (!call.state.managedObjects.has(id)) throw invalid(`The source ${id} does not exist`);
  requireAccess(call, "ADMIN", scope, id, fields);
  parseTime(fields.time);
  hearFrom(call, id);
  return { ...fields, id: call.state.nextId(), source: { id }, type: String(fields.type), time: String(fields.time) };
}

/** Spares a scan of all reports where the request names one source. */
export function candidates<T extends Report>({ query }: Call, reports: T[]): readonly T[] {
  const isOneSource = query.get("source") && !query.keys().some((name) => name.startsWith("withSource"));
  return isOneSource ? ofSource(reports, query.get("source")) : reports;
}

/** Tests `source`, and the dates under each prefix. `withSource…` widens the source where the call knows it. */
export function reportFilter(call: Call, prefixes: string[], widens = true): (report: Report) => boolean {
  const source = call.query.get("source");
  const kinds = CHILD_KINDS.filter((kind) =>
    widens && (isOn(call, "withSourceChildren") || isOn(call, kind.replace("child", "withSource")))
  );
  if (kinds.length > 0 && !source) throw invalid("The parameter source is needed to include its children");
  const sources = source ? call.state.hierarchy.subtreeOf(source, kinds) : undefined;
  const [date, created, updated] = ["date", "created", "lastUpdated"]
    .map((prefix) => prefixes.includes(prefix) ? periodOf(call, prefix) : undefined);
  return (report) =>
    (sources?.has(report.source.id) ?? true) && isWithin(date, report.time) &&
    isWithin(created, report.creationTime) && isWithin(updated, report.lastUpdated);
}

/** The platform's only guard on a bulk change: one of these parameters, however wide. */
export function guardBulkChange(call: Call, scope: Scope, parameters: string[]): void {
  if (!mayEverywhere(call, "ADMIN", scope)) requireAccess(call, "ADMIN", scope, call.query.get("source") ?? "");
  if (!parameters.some((name) => call.query.get(name))) {
    throw invalid(`At least one of these parameters is required: ${parameters.join(", ")}`);
  }
}

export const SOURCE_OR_DATE = ["source", "dateFrom", "dateTo", "createdFrom", "createdTo"];
