/** What a tenant holds, small enough to begin a conversation with. */

import { Buffer } from "node:buffer";
import { grouped, isObject, type JsonObject, oneLine } from "../../../core/mod.ts";
import type { Read } from "../../platform.ts";
import { countAt, listAt, textAt, valueAt } from "../../shared/values.ts";
import { type Kind, MAX_KINDS, type Sample, type Survey, survey } from "./survey.ts";

/** Under 1,500 tokens as JSON, even where names are codes, which take a token for each two bytes. */
const MAX_BYTES = 2900;
const MAX_NAME_CHARS = 60;
const MAX_LISTED = 12;

/** Every device has these, or the overview shows them in another place. */
const USUAL_FRAGMENT = /^(child[A-Z]|\w+Parents$|c8y_(IsDevice|Firmware|Supported(Operations|Measurements))$)/;

type Names = (string | undefined)[];

/** The most common first. */
function tally(names: Names): [string, number][] {
  const groups = Map.groupBy(names.filter((name) => name !== undefined), (name) => oneLine(name, MAX_NAME_CHARS));
  return [...groups].map(([name, each]): [string, number] => [name, each.length]).sort((a, b) => b[1] - a[1]);
}

function listed(entries: string[], most: number, total = entries.length): string {
  const shown = entries.slice(0, most);
  return [...shown, ...total > shown.length ? [`${grouped(total - shown.length)} more`] : []].join(", ");
}

const common = (names: Names, most: number): string => listed(tally(names).map(([name]) => name), most);
/** Counts are given only where they are of all. */
const withCounts = (names: Names, most: number, isOfAll: boolean): string =>
  listed(tally(names).map(([name, count]) => isOfAll ? `${name} ×${count}` : name), most);

function describeKind({ type, devices, total, series }: Kind, most: number): JsonObject {
  const seriesNames = series?.map((each) => {
    const unit = textAt(each, "unit");
    return `${textAt(each, "type")}.${textAt(each, "name")}${unit ? ` (${unit})` : ""}`;
  });
  const fragments = devices.filter(isObject)
    .flatMap((device) => Object.keys(device).filter((name) => isObject(device[name]) && !USUAL_FRAGMENT.test(name)));
  return {
    type: type === undefined ? null : oneLine(type, MAX_NAME_CHARS),
    count: total ?? `at least ${devices.length}`,
    example: `${oneLine(textAt(devices[0], "name") ?? "", MAX_NAME_CHARS)} (${textAt(devices[0], "id")})`,
    firmware: withCounts(
      devices.map((device) => textAt(device, "c8y_Firmware", "version")),
      most,
      devices.length === total,
    ),
    series: seriesNames ? common(seriesNames, most) : "unreadable",
    operations: common(devices.flatMap((device) => listAt(device, "c8y_SupportedOperations") ?? []).map(String), most),
    fragments: common(fragments, most),
  };
}

const isWhole = (sample: Sample): boolean => sample.items.length === sample.total;
const sizeOf = ({ items, total }: Sample): number | string => total ?? `at least ${items.length}`;

/** These are never counted as unavailable, however long they are silent. */
function unmonitored(devices: Sample): number | string | undefined {
  const { length } = devices.items.filter((device) => !countAt(device, "c8y_RequiredAvailability", "responseInterval"));
  return length === 0 ? undefined : isWhole(devices) ? length : `at least ${length}`;
}

function sampling({ devices, kinds, alarms, events }: Survey): string[] {
  return [
    devices && !isWhole(devices) &&
    `kinds are from ${grouped(devices.items.length)} devices, so rare ones may be missing`,
    kinds.length > 0 && "series are those of one device of the kind in its last two days",
    alarms && !isWhole(alarms) && `alarm types are of the newest ${alarms.items.length}`,
    events && `event types are of the newest ${events.items.length}`,
    devices && devices.total === undefined && "the tenant gives this account no totals",
  ].filter((note) => typeof note === "string");
}

function summarize(found: Survey, most: number): JsonObject {
  const { devices, kinds, sites, alarms, events, unavailable, pending } = found;
  const shown = kinds.slice(0, Math.min(most + 1, MAX_KINDS));
  const described = shown.map((kind) => describeKind(kind, most));
  // What all kinds have alike is said once.
  const alike = ["operations", "fragments"].flatMap((field) => {
    const lists = described.map((kind) => String(kind[field]).split(", "));
    const shared = lists.length > 1
      ? lists[0]!.filter((name) => !/ more$|^$/.test(name) && lists.every((list) => list.includes(name)))
      : [];
    described.forEach((kind, index) => kind[field] = lists[index]!.filter((name) => !shared.includes(name)).join(", "));
    return shared.length > 0 ? [[field, shared.join(", ")]] : [];
  });
  const siteNames = sites?.items.map((site) =>
    `${oneLine(textAt(site, "name") ?? "", MAX_NAME_CHARS)} (${textAt(site, "id")})`
  );
  const unreadable = Object.entries({ devices, sites, alarms, events }).flatMap(([name, part]) => part ? [] : name);
  return {
    devices: devices && sizeOf(devices),
    unavailable,
    availabilityNotMonitored: devices && unmonitored(devices),
    kinds: described,
    eachKindAlsoHas: alike.length > 0 ? Object.fromEntries(alike) : undefined,
    otherKinds: common(kinds.slice(shown.length).map(({ type }) => type ?? "(no type)"), most) || undefined,
    sites: siteNames && listed(siteNames, most, sites!.total),
    openAlarms: alarms && sizeOf(alarms),
    alarmTypes: alarms &&
      withCounts(
        alarms.items.map((alarm) => `${valueAt(alarm, "type")} ${valueAt(alarm, "severity")}`),
        most,
        isWhole(alarms),
      ),
    eventTypes: events && common(events.items.map((event) => textAt(event, "type")), most),
    pendingOperations: pending,
    sampled: sampling(found).join("; ") || undefined,
    unreadable: unreadable.join(", ") || undefined,
  };
}

/** Lists are shortened until the whole fits. */
export async function overview(read: Read): Promise<JsonObject> {
  const found = await survey(read);
  for (let most = MAX_LISTED;; most--) {
    const summary = summarize(found, most);
    if (most === 0 || Buffer.byteLength(JSON.stringify(summary)) <= MAX_BYTES) return summary;
  }
}
