import { type ApiRequest, requestJson, segmentsOf } from "../../core/mod.ts";
import { deviceOf } from "./writes/effect.ts";
import { listAt, OBJECTS, textAt } from "./routes.ts";
import type { Read } from "../platform.ts";
import { MAX_PAGE_SIZE } from "./requests/collections.ts";
import { quote } from "./requests/query_language.ts";
import { isForeign } from "./requests/shape.ts";

const OBJECT_PATH =
  /^\/(inventory\/managedObjects|identity\/globalIds|user\/devicePermissions|service\/dtm\/assets)\//i;
const OBJECT_PARAMETERS = ["source", "deviceId", "agentId", "ids"];

/** The managed objects that a request names in its path, its filters or its body. */
export function devicesIn(request: ApiRequest): string[] {
  if (isForeign(request)) return [];
  const body = requestJson(request);
  const ids = [
    ...OBJECT_PATH.test(request.path) ? segmentsOf(request.path) : [],
    ...request.query.flatMap(([name, value]) => OBJECT_PARAMETERS.includes(name) ? value.split(",") : []),
    ...(listAt(body, "measurements") ?? [body]).map(deviceOf),
    ...(listAt(body, "references") ?? [body]).map((reference) => textAt(reference, "managedObject", "id")),
    ...(listAt(body, "managedObjects") ?? []).map((object) => textAt(object, "id")),
    textAt(body, "groupId"),
  ];
  return [...new Set(ids)].filter((id): id is string => /^\d+$/.test(id ?? ""));
}

export async function devicesNamed(name: string, read: Read): Promise<string[]> {
  // Only a match with a wildcard ignores letter case.
  const query = { query: `name eq ${quote(`${name}*`)}`, withChildren: false, pageSize: MAX_PAGE_SIZE };
  const objects = listAt(await read({ path: OBJECTS, query }), "managedObjects") ?? [];
  return objects.flatMap((object) =>
    textAt(object, "name")?.toLowerCase() === name.toLowerCase() && textAt(object, "id") || []
  );
}
