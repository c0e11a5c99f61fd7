/** Reads what an overview needs, in the same few requests on a tenant of any size. */

import type { Read } from "../../platform.ts";
import { countAt, listAt, textAt } from "../../shared/values.ts";
import { quote } from "../requests/query_language.ts";
import { OBJECTS } from "../routes.ts";

const DEVICE_PAGE = 200;
/** Devices that were registered together are alike, so the sample comes from this many places in the list. */
const DEVICE_PAGES = 5;
const LATEST = 500;
export const MAX_KINDS = 6;
/** How far before a device's last message its series are looked for. */
const SERIES_MS = 2 * 86_400_000;

export interface Sample {
  items: unknown[];
  /** Absent for a user with only inventory roles, who is given no totals. */
  total?: number;
}

export interface Kind {
  type?: string;
  /** Those in the sample. */
  devices: unknown[];
  total?: number;
  /** Of one of the devices. */
  series?: unknown[];
}

/** A part that cannot be read is absent. */
export interface Survey {
  devices?: Sample;
  /** The most common first. Only the first `MAX_KINDS` have totals and series. */
  kinds: Kind[];
  sites?: Sample;
  alarms?: Sample;
  events?: Sample;
  unavailable?: number;
  pending?: number;
}

async function sample(read: Read, path: string, query: Record<string, unknown>): Promise<Sample | undefined> {
  const page = await read({ path, query: { withTotalElements: true, ...query } });
  const items = listAt(page, path.split("/").at(-1)!);
  return items && { items, total: countAt(page, "statistics", "totalElements") };
}

const count = async (read: Read, path: string, query: Record<string, unknown>) =>
  (await sample(read, path, { ...query, pageSize: 1 }))?.total;

async function sampleDevices(read: Read): Promise<Sample | undefined> {
  const query = { fragmentType: "c8y_IsDevice", withChildren: false, pageSize: DEVICE_PAGE };
  const first = await sample(read, OBJECTS, query);
  // Without a total there are no page numbers either, and one large scan reaches furthest.
  if (first?.total === undefined) {
    return first && sample(read, OBJECTS, { ...query, pageSize: DEVICE_PAGE * DEVICE_PAGES });
  }
  const pageCount = Math.ceil(first.total / DEVICE_PAGE);
  const more = Math.min(pageCount, DEVICE_PAGES) - 1;
  const pages = await Promise.all(Array.from({ length: more }, (_, index) => {
    const currentPage = 1 + Math.round((index + 1) * (pageCount - 1) / more);
    return sample(read, OBJECTS, { ...query, currentPage, withTotalElements: false });
  }));
  return { total: first.total, items: [first, ...pages].flatMap((page) => page?.items ?? []) };
}

const lastMessageOf = (device: unknown): number =>
  Date.parse(textAt(device, "c8y_Availability", "lastMessage") ?? "") || 0;

async function seriesOf(read: Read, devices: unknown[]): Promise<unknown[] | undefined> {
  const device = devices.reduce((latest, each) => lastMessageOf(each) > lastMessageOf(latest) ? each : latest);
  const toMs = (lastMessageOf(device) || Date.now()) + 1000;
  const [dateFrom, dateTo] = [toMs - SERIES_MS, toMs].map((timeMs) => new Date(timeMs).toISOString());
  const query = { source: textAt(device, "id"), dateFrom, dateTo, aggregationType: "DAILY" };
  return listAt(await read({ path: "/measurement/measurements/series", query }), "series");
}

async function surveyDevices(read: Read): Promise<Pick<Survey, "devices" | "kinds">> {
  const devices = await sampleDevices(read);
  const isWhole = devices?.items.length === devices?.total;
  const groups = [...Map.groupBy(devices?.items ?? [], (device) => textAt(device, "type"))]
    .sort(([, a], [, b]) => b.length - a.length);
  const kinds = await Promise.all(groups.map(async ([type, members], index): Promise<Kind> => {
    if (index >= MAX_KINDS) return { type, devices: members };
    // A star would be read as a wildcard.
    const canCount = !isWhole && devices?.total !== undefined && type && !type.includes("*");
    const [total, series] = await Promise.all([
      canCount ? count(read, OBJECTS, { q: `type eq ${quote(type)}`, withChildren: false }) : undefined,
      seriesOf(read, members),
    ]);
    return { type, devices: members, total: isWhole ? members.length : total, series };
  }));
  return { devices, kinds };
}

export async function survey(read: Read): Promise<Survey> {
  const [fleet, sites, alarms, events, unavailable, pending] = await Promise.all([
    surveyDevices(read),
    sample(read, OBJECTS, { fragmentType: "c8y_IsDeviceGroup", onlyRoots: true, withChildren: false, pageSize: 100 }),
    sample(read, "/alarm/alarms", { resolved: false, pageSize: LATEST }),
    // Counting all events can take a tenant minutes.
    sample(read, "/event/events", { pageSize: LATEST, withTotalElements: false }),
    count(read, OBJECTS, { q: "c8y_Availability.status eq 'UNAVAILABLE'", withChildren: false }),
    count(read, "/devicecontrol/operations", { status: "PENDING" }),
  ]);
  return { ...fleet, sites, alarms, events, unavailable, pending };
}
