/** Reads that came back empty because of what they asked for, which the tenant answers with 200 all the same. */

import { type ApiRequest, oneLine, outlinedLength, queryValue } from "../../../core/mod.ts";
import type { CollectionPage, EmptyAnswers, Read } from "../../platform.ts";
import { listAt, objectPath, OBJECTS, Routes, textAt, valueAt } from "../routes.ts";
import { WIDENERS } from "./filters.ts";

/** What it costs to explain is bounded by these: objects in one request, such requests, and devices' series. */
const [IDS_AT_ONCE, MAX_LOOKUPS, MAX_DEVICES] = [100, 10, 3];

interface Subject {
  /** The key of the answer's list. */
  key?: string;
  /** The filter that names the device. */
  by: string;
  /** How to ask about a group's members. */
  forGroups: string;
}

const WIDEN = "Add withSourceAssets: true and withSourceDevices: true for its members'";
const ONE_BY_ONE = "Ask for each of its devices";
const SUBJECTS = new Routes<Subject>({
  "GET /alarm/alarms": { key: "alarms", by: "source", forGroups: WIDEN },
  "GET /alarm/alarms/count": { by: "source", forGroups: WIDEN },
  "GET /event/events": { key: "events", by: "source", forGroups: WIDEN },
  "GET /measurement/measurements": { key: "measurements", by: "source", forGroups: ONE_BY_ONE },
  "GET /measurement/measurements/series": { key: "series", by: "source", forGroups: ONE_BY_ONE },
  "GET /devicecontrol/operations": { key: "operations", by: "deviceId", forGroups: ONE_BY_ONE },
});

const idIn = (request: ApiRequest): string | undefined => queryValue(request, SUBJECTS.find(request)?.by ?? "");

/** The series that a request names, as `fragment.series` with `*` for a part that it leaves open. */
function seriesIn(request: ApiRequest): string[] {
  const [fragment, series] = ["Type", "Series"].map((part) => queryValue(request, `valueFragment${part}`));
  if (fragment || series) return [`${fragment ?? "*"}.${series ?? "*"}`];
  return [...new Set(request.query.flatMap(([name, value]) => name === "series" ? [value] : []))];
}

function isEmpty({ request, outline }: CollectionPage): boolean {
  const subject = SUBJECTS.find(request);
  if (!subject || !idIn(request) || (queryValue(request, "currentPage") ?? "1") !== "1") return false;
  const count = subject.key ? outlinedLength(valueAt(outline, subject.key)) : outline;
  return typeof count === "number" && count < (subject.key === "series" && seriesIn(request).length || 1);
}

/** By id: the object, or `null` for one that the tenant does not show. Those that were not looked up are absent. */
async function lookUp(ids: string[], read: Read): Promise<Map<string, unknown>> {
  const objects = new Map<string, unknown>(ids.filter((id) => !/^\d+$/.test(id)).map((id) => [id, null]));
  const valid = ids.filter((id) => !objects.has(id)).slice(0, IDS_AT_ONCE * MAX_LOOKUPS);
  await Promise.all(
    Map.groupBy(valid, (_, index) => Math.floor(index / IDS_AT_ONCE)).values().map(async (batch) => {
      const query = { ids: batch, pageSize: IDS_AT_ONCE, withChildren: false };
      const found = listAt(await read({ path: OBJECTS, query }), "managedObjects");
      for (const id of found ? batch : []) objects.set(id, found!.find((each) => textAt(each, "id") === id) ?? null);
    }),
  );
  return objects;
}

async function missingSeries(id: string, requests: ApiRequest[], read: Read): Promise<string | undefined> {
  const known = listAt(await read({ path: `${objectPath(id)}/supportedSeries` }), "c8y_SupportedSeries")?.map(String);
  const fits = (asked: string, name: string): boolean =>
    asked === name || (asked.endsWith(".*") && name.startsWith(asked.slice(0, -1))) ||
    (asked.startsWith("*.") && name.endsWith(asked.slice(1)));
  const missing = known && requests.flatMap(seriesIn).find((asked) => !known.some((name) => fits(asked, name)));
  return missing &&
    `Device ${id} has no series "${oneLine(missing, 80)}". It has ${oneLine(known.join(", "), 400) || "none"}`;
}

async function explain(requests: ApiRequest[], read: Read): Promise<string[]> {
  const byId = Map.groupBy(requests, (request) => idIn(request)!);
  const notices: (string | undefined | Promise<string | undefined>)[] = [];
  let devices = 0;
  for (const [id, object] of await lookUp([...byId.keys()], read)) {
    const asked = byId.get(id)!;
    if (object === null) {
      notices.push(`"${oneLine(id, 80)}" is not the id of an object that you can see, so nothing was found for it`);
    } else if (valueAt(object, "c8y_IsDeviceGroup")) {
      const narrow = asked.find((request) => WIDENERS.every((name) => queryValue(request, name) !== "true"));
      const name = `${oneLine(textAt(object, "name") ?? "", 80)} (${id})`;
      notices.push(
        narrow && `${name} is a group, and ${narrow.path} gave only its own. ${SUBJECTS.find(narrow)!.forGroups}`,
      );
    } else if (asked.flatMap(seriesIn).length > 0 && ++devices <= MAX_DEVICES) {
      notices.push(missingSeries(id, asked, read));
    }
  }
  return (await Promise.all(notices)).filter((notice) => notice !== undefined);
}

export const emptyAnswers: EmptyAnswers = { isEmpty, explain };
