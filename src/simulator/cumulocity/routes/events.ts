import type { Permission } from "../access.ts";
import { applyChanges, bodyOf } from "../body.ts";
import { type Call, isStored, route } from "../call.ts";
import { isOn, passes, periodOf, sortByTime } from "../parameters.ts";
import { pageOf } from "../paging.ts";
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
import { iso, removeWhere, type Report } from "../state.ts";

/** A delete knows fewer filters than the list, and ignores the rest. */
function eventFilter(call: Call, isList: boolean): (event: Report) => boolean {
  const inScope = reportFilter(call, isList ? ["date", "created", "lastUpdated"] : ["date", "created"], isList);
  const fragment = call.query.get("fragmentType");
  return (event) =>
    inScope(event) && passes(call, "type", event.type) &&
    (!fragment || (fragment in event && (!isList || passes(call, "fragmentValue", event[fragment]))));
}

export function eventFor(call: Call, permission: Permission): Report {
  return reportFor(call, permission, "EVENT", call.state.events);
}

const view = (call: Call, event: Report) => reportView(call, "EVENT", event);

export const eventRoutes = [
  route("GET /event/events", "eventcollection", (call) => {
    const newestFirst = !(periodOf(call) && isOn(call, "revert"));
    const items = sortByTime(candidates(call, call.state.events).filter(eventFilter(call, true)), newestFirst);
    return pageOf(call, "events", items, (event) => view(call, event), { visible: visibleReports(call, "EVENT") });
  }),
  route("POST /event/events", "event", (call) => {
    const now = iso(call.state.now());
    const event = { ...newReport(call, "EVENT", bodyOf(call), "text"), creationTime: now, lastUpdated: now };
    if (isStored(call)) call.state.events.push(event);
    return view(call, event);
  }),
  route("DELETE /event/events", "*", (call) => {
    guardBulkChange(call, "EVENT", SOURCE_OR_DATE);
    removeWhere(call.state.events, eventFilter(call, false));
  }),
  route("GET /event/events/{id}", "event", (call) => view(call, eventFor(call, "READ"))),
  route("PUT /event/events/{id}", "event", (call) => {
    const event = eventFor(call, "ADMIN");
    applyChanges(event, bodyOf(call), "source", "type", "time");
    event.lastUpdated = iso(call.state.now());
    return view(call, event);
  }),
  route("DELETE /event/events/{id}", "*", (call) => {
    const doomed = eventFor(call, "ADMIN");
    removeWhere(call.state.events, (event) => event === doomed);
    call.state.files.delete(doomed.id);
  }),
];
