/** Counts what a write reaches. `null` stands for a count that the tenant would not give. */

import { type ApiRequest, PlatformError, type QueryPairs } from "../../../core/mod.ts";
import type { Read } from "../../platform.ts";
import { MAX_PAGE_SIZE } from "../requests/collections.ts";
import { listAt, objectPath, OBJECTS, textAt, valueAt } from "../routes.ts";

const MAX_GROUPS = 500;

/** A tenant that is too old for a query function, or too busy to count, must not keep a plan from being shown. */
function readOrNothing(read: Read, path: string, query: QueryPairs): Promise<unknown> {
  return read({ path, query }).catch((error) => {
    if (!(error instanceof PlatformError)) throw error;
  });
}

export async function count(read: Read, path: string, filters: QueryPairs): Promise<number | null> {
  // With one item a page, the pages are the items. More collections and versions offer this than `withTotalElements`.
  const totals: QueryPairs = path.startsWith("/service/") ? [] : [["withTotalPages", "true"]];
  const page = await readOrNothing(read, path, [...filters, ["pageSize", "1"], ...totals]);
  const total = valueAt(page, "statistics", "totalPages");
  return typeof total === "number" ? total : null;
}

/** The records that a write with these filters matches. They are listed where they fit a page. */
export async function matches(
  { path, query }: ApiRequest,
  read: Read,
): Promise<{ count: number | null; records?: unknown[] }> {
  const isMeasurements = /^\/measurement\//i.test(path);
  const filters = query.map((
    [name, value],
  ): QueryPairs[number] => [isMeasurements && name === "fragmentType" ? "valueFragmentType" : name, value]);
  const total = await count(read, path, filters);
  if (total === null || total > MAX_PAGE_SIZE || isMeasurements || path.startsWith("/service/")) {
    return { count: total };
  }
  const page = await readOrNothing(read, path, [...filters, ["pageSize", String(MAX_PAGE_SIZE)]]);
  const records = listAt(page, path.split("/").at(-1)!);
  // The tenant remembers a total for some seconds, and records come and go between two requests.
  return { count: records && records.length < MAX_PAGE_SIZE ? records.length : total, records };
}

export interface Selection {
  count: number | null;
  /** Absent when there are more than fit a page. */
  members?: string[];
}

/** The objects that an inventory query selects. */
export async function select(read: Read, query: string, parameter: "query" | "q" = "query"): Promise<Selection> {
  const filters: QueryPairs = [[parameter, query], ["withChildren", "false"]];
  const total = await count(read, OBJECTS, filters);
  if (total === null || total > MAX_PAGE_SIZE) return { count: total };
  const page = await readOrNothing(read, OBJECTS, [...filters, ["pageSize", String(MAX_PAGE_SIZE)]]);
  return { count: total, members: listAt(page, "managedObjects")?.flatMap((object) => textAt(object, "id") ?? []) };
}

export function readObject(read: Read, id: string): Promise<unknown> {
  return read({ path: objectPath(id), query: { withChildren: "false" } });
}

/** The ids of a group and of all groups below it. */
export async function groupTree(read: Read, groupId: string): Promise<string[] | undefined> {
  const groups = new Set([groupId]);
  for (let level = [groupId]; level.length > 0;) {
    const page = await readOrNothing(read, OBJECTS, [
      ["query", `$filter=bygroupid(${level.join(",")}) and has(c8y_IsDeviceGroup)`],
      ["withChildren", "false"],
      ["pageSize", String(MAX_GROUPS)],
      ["withTotalPages", "true"],
    ]);
    const found = listAt(page, "managedObjects");
    // A user with only inventory roles gets no total, and a page that may leave groups out.
    if (!found || typeof valueAt(page, "statistics", "totalPages") !== "number") return undefined;
    level = found.map((group) => textAt(group, "id") ?? "").filter((id) => !groups.has(id));
    for (const id of level) groups.add(id);
    if (groups.size >= MAX_GROUPS) return undefined;
  }
  return [...groups];
}

/** The devices in a group and its subgroups, or those that a smart group's query selects. */
export async function membersOf(read: Read, groupId: string): Promise<Selection> {
  const group = /^\d+$/.test(groupId) ? await readObject(read, groupId) : undefined;
  const smartQuery = textAt(group, "c8y_DeviceQueryString");
  if (smartQuery) return select(read, smartQuery, "q");
  const groups = group ? await groupTree(read, groupId) : undefined;
  return groups
    ? select(read, `$filter=bygroupid(${groups.join(",")}) and not has(c8y_IsDeviceGroup)`)
    : { count: null };
}
